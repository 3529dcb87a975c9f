//! Explaining a failure from the graph: dice that lead to a mistake, and what makes it so large.

use rustc_hash::FxHashSet;

use super::changes;
use super::graph::{ChanceNode, Edge, Fork, Graph, NodeId, NodeKind, Outcomes, RollTable};
use super::packed_weight::{PackedWeight, Quotient};
use super::solution::Observable;
use super::state_distribution::{Key, shifted};
use crate::check::typed::Type;
use crate::diagnostic::odds::{Cause, Growth};
use crate::diagnostic::{Diagnostic, listed};
use crate::dice;
use crate::source::Span;
use crate::vm::{Address, Engine, Omitted, PendingRoll, Plan, SymbolicMachine, Value};

/// The most states searched for dice that lead to a mistake.
const SEARCH: usize = 1_000_000;
const SHOWN_ROLLS: usize = 12;

struct Visit {
    node: NodeId,
    values: Key,
    /// The visit before, and the outcome that was rolled there.
    from: Option<(usize, Option<u32>)>,
}

/// Adds its probability, and dice that lead to it, to a mistake made on some paths.
pub(super) fn explained<A: PackedWeight>(
    graph: &Graph<A>,
    entry: Edge,
    fault: NodeId,
    mut diagnostic: Diagnostic,
    share: &Quotient<A>,
    is_complete: bool,
) -> Box<Diagnostic> {
    let rolls = rolls(graph, entry, fault).unwrap_or_default();
    if rolls.is_empty() && share.probability() > 1.0 - 1e-12 {
        return Box::new(diagnostic);
    }
    let fraction = share.amount.exact().zip(share.total.exact()).and_then(|(amount, total)| {
        let (numerator, denominator) =
            dice::lowest_terms(std::slice::from_ref(amount), total).pop()?;
        Some(format!("{numerator}/{denominator}")).filter(|fraction| fraction.len() <= 20)
    });
    let percent = match 100.0 * share.probability() {
        percent @ 0.01.. => format!("{percent:.2}%"),
        percent => format!("{percent:.1e}%"),
    };
    let chance = fraction.map_or(percent.clone(), |fraction| format!("{fraction} ({percent})"));
    diagnostic.message +=
        &format!(", with probability {}{chance}", if is_complete { "" } else { "at least " });
    if !rolls.is_empty() {
        let more =
            rolls.len().checked_sub(SHOWN_ROLLS + 1).map(|more| format!("{} more rolls", more + 1));
        let dice = listed(rolls.into_iter().take(SHOWN_ROLLS).chain(more), "and then");
        diagnostic.message += &format!(", as when {dice}");
    }
    Box::new(diagnostic)
}

/// The shortest run of rolls that leads to a node.
fn rolls<A: PackedWeight>(graph: &Graph<A>, entry: Edge, goal: NodeId) -> Option<Vec<String>> {
    let follow = |edge: Edge, values: &Key, from| {
        let values = shifted(values, &graph.shifts.all[edge.shifts as usize]);
        Visit { node: edge.to, values, from }
    };
    let mut visits = vec![follow(entry, &Key::from_elem(0, graph.shifts.all[0].len()), None)];
    // Breadth first: the visits are their own queue.
    let (mut seen, mut found) = (FxHashSet::default(), 0);
    while visits.get(found).filter(|_| visits.len() < SEARCH)?.node != goal {
        for (edge, example) in edges(graph, &visits[found]) {
            let next = follow(edge, &visits[found].values, Some((found, example)));
            if seen.insert((next.node, next.values.clone())) {
                visits.push(next);
            }
        }
        found += 1;
    }
    let mut rolls = Vec::new();
    while let Some((before, example)) = visits[found].from {
        if let (NodeKind::Roll(roll), Some(example)) = (graph.kind(visits[before].node), example) {
            // A region that declines or defers has nothing to tell.
            rolls
                .extend(rolled(graph, roll, example).into_iter().rev().filter(|it| !it.is_empty()));
        }
        found = before;
    }
    rolls.reverse();
    Some(rolls)
}

/// The dice that give one outcome of a roll, in words.
pub(super) fn rolled<A>(graph: &Graph<A>, roll: &ChanceNode<A>, example: u32) -> Vec<String> {
    match &roll.outcomes {
        Outcomes::Dice(table) => vec![given(graph, table, example)],
        Outcomes::Ways(summary) => {
            let rolls = summary.ways[example as usize].0.rolls();
            rolls.map(|(table, outcome)| given(graph, table, outcome)).collect()
        }
        Outcomes::Orders => vec!["the rolls for `sorted` give one of its orders".into()],
    }
}

fn given<A>(graph: &Graph<A>, table: &RollTable<A>, example: u32) -> String {
    let value = &table.odds.outcomes[example as usize].0;
    if let PendingRoll::Pools(pools) = &table.request {
        return pools.told(graph.query.engine, value).join(", ");
    }
    let ty = if let Value::List(_) = value { Type::List(Type::Int.into()) } else { Type::Int };
    format!("{} gives {}", table.request.notation(), graph.query.engine.show(value, &ty))
}

fn edges<A: PackedWeight>(
    graph: &Graph<A>,
    Visit { node, values, .. }: &Visit,
) -> Vec<(Edge, Option<u32>)> {
    let only = match graph.kind(*node) {
        NodeKind::Roll(roll) => {
            return roll.edges.iter().map(|&(edge, _, example)| (edge, Some(example))).collect();
        }
        NodeKind::Loop(edge) => *edge,
        NodeKind::Test { counter, bound, sides } => sides[usize::from(values[*counter] > *bound)],
        NodeKind::Read { counter, .. } => {
            graph.known_stretch(*node, values[*counter]).map(|it| it.edge)
        }
        _ => None,
    };
    only.into_iter().map(|edge| (edge, None)).collect()
}

/// Some of the latest machines.
fn latest<'g, 'a, A>(graph: &'g Graph<'a, A>) -> Vec<&'g SymbolicMachine<'a>> {
    let all = graph.nodes.iter().rev().take(200_000).filter_map(|node| node.machine.as_deref());
    all.step_by(97).take(500).collect()
}

/// What the latest machines differ in, most varied first.
pub(super) fn differences<A: PackedWeight>(graph: &Graph<A>) -> Vec<String> {
    let engine = graph.query.engine;
    let columns = changes::differences(engine, &latest(graph));
    columns.iter().map(|it| format!("`{}`", it.describe(engine).0)).collect()
}

/// Why there are so many nodes, and the place in the source that has made the most of them.
pub(super) fn situations<A: PackedWeight>(graph: &Graph<A>, plan: &Plan) -> (Growth, Option<Span>) {
    let engine = graph.query.engine;
    let latest = latest(graph);
    let columns = changes::differences(engine, &latest);
    let forks = graph.forks.iter();
    let widest =
        forks.max_by_key(|&(&(span, fork), added)| (added, span.start, fork)).map(|it| it.0);
    let undone: Vec<_> = latest.iter().filter_map(|it| it.undoable_power()).collect();
    let last_plan = std::iter::successors(Some(plan), |it| Some(&it.later.as_ref()?.plan)).last();
    let is_passing = |column: &Observable| {
        matches!(column, Observable::Slot(slot)
            if last_plan.is_some_and(|it| it.omissions.contains(Omitted::Attribute(slot.attribute))))
    };
    let cause = match widest {
        _ if let Some(&power) = undone.first()
            && 2 * undone.len() > latest.len()
            && plan.omissions.refused_late.contains(&power) =>
        {
            Cause::Undoing(engine.program.powers[power].heading.name.to_string())
        }
        Some(&(_, Fork::Read(counter))) => {
            Cause::Read(counter_name(engine, plan.counters[counter]))
        }
        _ if columns.len() > 1 && columns.iter().all(is_passing) => Cause::Stored,
        _ => Cause::Roll,
    };
    let names = differences(graph);
    (Growth::Situations { count: graph.nodes.len(), names, cause }, widest.map(|it| it.0))
}

pub(super) fn counter_name(engine: &Engine, counter: Address) -> String {
    match counter {
        Address::Slot(_, slot) => format!("`{}`", engine.slot_path(slot)),
        Address::Clock(_) => "the clock".into(),
        Address::Register(_) => "a `var`".into(),
        Address::Timer(_) => "a timer".into(),
    }
}
