//! Saying why best play was not found, from the game as far as it was built.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::explore::Explorer;
use super::game::{Kind, START, StateId};
use super::goal::Aim;
use super::roles::Role;
use super::stops::Stops;
use crate::analysis::budget::Interruption;
use crate::analysis::graph::{NodeId, NodeKind};
use crate::analysis::{Abort, witness};
use crate::check::typed::Type;
use crate::diagnostic::best::BestMistake;
use crate::diagnostic::{Mistake, listed};
use crate::source::Span;
use crate::vm::Value;

const SHOWN_STEPS: usize = 12;
const FEWER: &str =
    "ask about smaller totals, fewer creatures or fewer rounds, and give each loop a limit";
const SHORTER: &str =
    "keep a list `sorted` if its order does not matter, or keep only its total or its count";

fn refuse(mistake: BestMistake, span: impl Into<Option<Span>>) -> Abort {
    Abort::Mistake(mistake.at(span.into().filter(|it| it.start != it.end)).into())
}

fn span(explorer: &Explorer, state: StateId) -> Span {
    explorer.stops.graph.nodes[explorer.place(state).0 as usize].span
}

/// A mistake in play, with dice and answers that lead to it.
pub(super) fn fault(explorer: &Explorer, state: StateId, node: NodeId) -> Abort {
    let NodeKind::Fault(diagnostic) = explorer.stops.graph.kind(node) else {
        unreachable!("only a fault has no way on")
    };
    let mut diagnostic = diagnostic.clone();
    diagnostic.message += &way_to(explorer, state);
    Abort::Mistake(diagnostic)
}

pub(super) fn endless(explorer: &Explorer, state: StateId) -> Abort {
    refuse(BestMistake::EndlessPlay(way_to(explorer, state)), span(explorer, state))
}

pub(super) fn unbounded(explorer: &Explorer, state: StateId, aim: &Aim) -> Abort {
    let question = explorer.stops.choices[&explorer.place(state).0].decision.question.clone();
    refuse(BestMistake::NoBest { question, report: aim.name.clone() }, span(explorer, state))
}

/// `, as when ...`, or nothing if play goes straight there.
fn way_to(explorer: &Explorer, state: StateId) -> String {
    let Explorer { game, stops, .. } = explorer;
    let step = |(state, edge): (StateId, usize)| {
        let shape = game.at(state).0;
        if let Kind::Choice(_) = shape.kind {
            let decision = &stops.choices[&shape.node].decision;
            let answer = decision.words(stops.graph.query.engine, edge);
            return Some(format!("\"{}\" is answered {answer}", decision.question));
        }
        let NodeKind::Roll(roll) = &stops.graph.nodes.get(shape.node as usize)?.kind else {
            return None;
        };
        Some(witness::rolled(&stops.graph, roll, roll.edges.get(edge)?.2).join(", "))
    };
    let mut steps: Vec<_> = game.way_to(state).into_iter().filter_map(step).collect();
    if steps.len() > SHOWN_STEPS + 1 {
        let more = steps.drain(SHOWN_STEPS..).count();
        steps.push(format!("{more} more rolls and answers"));
    }
    if steps.is_empty() {
        String::new()
    } else {
        format!(", as when {}", listed(steps, "and then"))
    }
}

pub(super) fn unscouted(stops: &Stops, why: Interruption) -> Abort {
    too_large(stops, why, stops.graph.nodes.len(), Vec::new())
}

pub(super) fn unexplored(explorer: &Explorer, why: Interruption) -> Abort {
    let count = explorer.game.states.len();
    let kept = (0..).zip(&explorer.roles.all).filter(|(_, it)| matches!(it, Role::Kept { .. }));
    let spread = |(counter, _)| {
        let sample = (START + 1..count as StateId).step_by(count / 100_000 + 1);
        let values: FxHashSet<_> = sample.map(|it| explorer.place(it).1(counter)).collect();
        let name = counter_name(explorer.stops, counter);
        (values.len() > 1).then(|| format!("{name} (about {} values)", values.len()))
    };
    too_large(explorer.stops, why, count, kept.filter_map(spread).collect())
}

fn too_large(stops: &Stops, why: Interruption, count: usize, mut names: Vec<String>) -> Abort {
    if let Interruption::Abort(abort) = why {
        return abort;
    }
    let vast = stops.graph.nodes.iter().find(|it| matches!(it.kind, NodeKind::Vast));
    if let Some((machine, span)) = vast.and_then(|it| Some((it.machine.as_ref()?, it.span))) {
        let what = format!("`{}` can come out in too many ways", machine.request().notation());
        let rewrite = "roll fewer dice, or count or add them where they are rolled";
        return refuse(BestMistake::TooManySituations { what, rewrite }, span);
    }
    names.extend(witness::differences(&stops.graph));
    let lists = varied_lists(stops);
    let rewrite = if lists.is_empty() { FEWER } else { SHORTER };
    names.extend(lists);
    let names = if names.is_empty() {
        "the rolls and variables still in use".into()
    } else {
        listed(names, "and")
    };
    let what = format!("play reaches more than {count} situations, which differ in {names}");
    refuse(BestMistake::TooManySituations { what, rewrite }, stops.graph.query.compiled.span)
}

/// The lists that decisions have come up with very many values of.
fn varied_lists(stops: &Stops) -> Vec<String> {
    const SAMPLE: usize = 2_000;
    let mut values = BTreeMap::<_, FxHashSet<_>>::new();
    for &node in stops.choices.keys().take(SAMPLE) {
        for (name, ty, value) in stops.machine(node).bindings() {
            if let Type::List(_) = ty {
                values.entry(name).or_default().insert(value);
            }
        }
    }
    values.retain(|_, values| values.len() > SAMPLE / 10);
    values.into_keys().map(|name| format!("`{name}`")).collect()
}

/// The game was explored, and then could not be solved or followed.
pub(super) fn unsolved(explorer: &Explorer, has_loops: bool) -> Abort {
    let (count, stops) = (explorer.game.states.len(), &explorer.stops);
    let (what, rewrite) = match (has_loops, stops.strategy.options.exact) {
        (true, _) => (
            "play can go round its {} situations for too long",
            "give each loop a limit, as in `while ... and rounds < 50`",
        ),
        (_, true) => ("each of its {} situations needs a long fraction", "leave out `--exact`"),
        _ => ("its reports take too many values in its {} situations", FEWER),
    };
    let what = what.replace("{}", &count.to_string());
    refuse(BestMistake::TooManySituations { what, rewrite }, stops.graph.query.compiled.span)
}

/// As for any odds, but that a `var` has its name here.
fn counter_name(stops: &Stops, counter: usize) -> String {
    let machines = stops.graph.nodes.iter().filter_map(|it| it.machine.as_ref()).take(1_000);
    let mut bindings = machines.flat_map(|machine| machine.bindings());
    match bindings.find(|(.., value)| *value == Value::Counter(counter as u8)) {
        Some((title, ..)) if title.contains(' ') => title,
        Some((name, ..)) => format!("`{name}`"),
        None => {
            witness::counter_name(stops.graph.query.engine, stops.strategy.plan.counters[counter])
        }
    }
}
