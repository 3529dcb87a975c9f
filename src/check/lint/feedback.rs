//! Triggers and handlers that set each other off, with no test, cost or frequency to stop them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::typed::*;
use crate::check::{Item, graph};
use crate::diagnostic::check::Warning;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::Span;

/// One event that always leads to another.
#[derive(Clone, Copy)]
pub(in crate::check) struct Feed {
    heard: EventId,
    fired: EventId,
    span: Span,
    /// The triggered power, which never answers itself; or `None` for a handler.
    power: Option<PowerId>,
}

/// Adds the feeds of the new declarations, and warns of the loops that they close.
pub(super) fn lint(program: &Program, feeds: &mut Vec<Feed>, items: &[Item]) -> Vec<Diagnostic> {
    let first_new = feeds.len();
    items.iter().for_each(|&item| add_feeds(program, item, feeds));
    if feeds.len() == first_new {
        return Vec::new();
    }
    let mut answers: FxHashMap<EventId, Vec<&Feed>> = FxHashMap::default();
    feeds.iter().for_each(|feed| answers.entry(feed.heard).or_default().push(feed));
    let from = |event| answers.get(&event).into_iter().flatten().copied();
    let roots = feeds[first_new..].iter().map(|feed| feed.heard);
    let new: FxHashSet<Span> = feeds[first_new..].iter().map(|feed| feed.span).collect();
    let tangles = graph::components(roots, |event| from(event).map(|feed| feed.fired).collect());
    let loops = tangles.into_iter().filter(|it| it.circular).filter_map(|tangle| {
        let events: FxHashSet<_> = tangle.nodes.iter().copied().collect();
        let mut inside: Vec<_> = tangle
            .nodes
            .iter()
            .flat_map(|&event| from(event))
            .filter(|it| events.contains(&it.fired))
            .collect();
        inside.sort_by_key(|feed| (!new.contains(&feed.span), feed.span));
        let first = inside.first().filter(|first| new.contains(&first.span))?;
        let lone_power =
            first.power.is_some() && inside.iter().all(|feed| feed.power == first.power);
        let name = |event: EventId| program.events[event].heading.name.to_string();
        let steps = inside.iter().map(|feed| (name(feed.heard), name(feed.fired), feed.span));
        (!lone_power).then(|| Warning::FeedbackLoop { steps: steps.collect() }.at(first.span))
    });
    loops.collect()
}

fn add_feeds(program: &Program, item: Item, feeds: &mut Vec<Feed>) {
    match item {
        Item::Rule(id) => {
            let Handler { event, when, body, .. } = &program.handlers[id].handler;
            if when.is_none() {
                fires(body, *event, None, feeds);
            }
        }
        Item::Power(id) => {
            let clauses = || program.powers[id].clauses.iter().map(|clause| &clause.kind);
            let trigger = clauses().find_map(|clause| match clause {
                ClauseKind::Trigger { event, when: None, .. } => Some(*event),
                _ => None,
            });
            let limits = |it: &ClauseKind| {
                matches!(
                    it,
                    ClauseKind::Frequency { .. }
                        | ClauseKind::Cost(_)
                        | ClauseKind::Needs(_)
                        | ClauseKind::Check { .. }
                )
            };
            let Some(heard) = trigger.filter(|_| !clauses().any(limits)) else { return };
            for clause in clauses() {
                if let ClauseKind::Step(
                    Step::Before | Step::Each | Step::Effect | Step::After,
                    body,
                ) = clause
                {
                    fires(body, heard, Some(id), feeds);
                }
            }
        }
        _ => {}
    }
}

/// The events that a block fires before anything in it can branch.
fn fires(body: &Body, heard: EventId, power: Option<PowerId>, feeds: &mut Vec<Feed>) {
    let ExprKind::Block(statements) = &body.expr.kind else { return };
    for statement in statements {
        match statement.kind {
            ExprKind::Fire { event, ref on, .. }
                if on.as_ref().is_none_or(|on| on.ty == Type::Creature) =>
            {
                feeds.push(Feed { heard, fired: event, span: statement.span, power });
            }
            ExprKind::If { .. } | ExprKind::Match(..) => return,
            _ => {}
        }
    }
}
