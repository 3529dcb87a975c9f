//! Summaries of the rolls that many situations make alike.
//!
//! A blow with three kinds of damage has thousands of ways to fall and sixty totals. A save has twenty
//! faces and two results. Which ways come to the same seldom depends on more than a few stats, but a
//! graph would try them all again for each mix of slots, wounds and orders of initiative.
//!
//! So the `Segment` that starts at a roll is explored once, through any further rolls, and the ways
//! that end in equal machines are merged. Its *summary* keeps one way to each ending, with the weight
//! of them all. It is filed under the segment's identity, which holds only what the exploration
//! touched. Any node with that identity then plays just those ways, on its own machine, and is one roll
//! with an edge for each. The stops in between never become nodes.
//!
//! Each program point keeps accounts, and is left to the graph if its summaries do not pay.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Interruption;
use super::graph::{Graph, RollTable};
use super::packed_weight::{PackedWeight, Quotient};
use super::plan::{Options, Planner};
use crate::FxIndexMap;
use crate::check::typed::AttributeId;
use crate::vm::{Segment, Stop, SymbolicMachine, Value};

/// A program point is summarised once the graph has made this many runs from it, and this many for
/// each node.
const BUSY_RUNS: usize = 24;
const RUNS_A_NODE: usize = 4;
/// How many more runs its summaries may cost than they save.
const CREDIT: usize = 2_000;
/// A node costs about this many runs, with the probability that passes through it.
const NODE_RUNS: usize = 2;
/// Past these, the rolls that are still to come are endings.
const MAX_ROLLS: usize = 6;
const MAX_RUNS: usize = 30_000;
const MAX_OUTCOMES: usize = 1_000;

pub(super) struct Summaries<A> {
    points: FxHashMap<u32, Point<A>>,
    /// Whether to summarise all that can be, for the audit. `None` if nothing is to be.
    is_eager: Option<bool>,
}

#[derive(Default)]
struct Point<A> {
    /// The nodes that the graph has unrolled by itself, and the runs that it made.
    nodes: usize,
    runs: usize,
    /// In runs.
    wasted: usize,
    saved: usize,
    /// By any of its segments.
    touched: Vec<AttributeId>,
    known: FxHashMap<u128, Arc<Summary<A>>>,
}

pub(super) struct Summary<A> {
    pub ways: Vec<(Way<A>, A)>,
    pub total: A,
    /// The runs that it took to explore, and the stops that they went by.
    runs: usize,
    stops: usize,
}

#[derive(Clone, Default)]
pub(super) struct Way<A>(SmallVec<[Throw<A>; 3]>);

/// A roll, its outcome, and the passes through lists that follow it.
type Throw<A> = (Arc<RollTable<A>>, u32, u32);

impl<A> Way<A> {
    pub(super) fn rolls(&self) -> impl Iterator<Item = (&RollTable<A>, u32)> {
        self.0.iter().map(|(table, outcome, _)| (&**table, *outcome))
    }

    /// Takes a machine from the start of the segment to just past the last stop on the way.
    pub(super) fn play(&self, machine: &mut SymbolicMachine) {
        const ASTRAY: &str = "segments with one identity go alike";
        for (at, (table, outcome, passes)) in self.0.iter().enumerate() {
            assert!(at == 0 || matches!(machine.run(), Ok(Stop::Roll)), "{ASTRAY}");
            debug_assert_eq!(machine.request(), table.request, "{ASTRAY}");
            machine.rolled(table.odds.outcomes[*outcome as usize].0.clone());
            for _ in 0..*passes {
                assert!(matches!(machine.run(), Ok(Stop::Loop)), "{ASTRAY}");
                machine.answer(Value::Void);
            }
        }
    }
}

impl<A: PackedWeight> Summaries<A> {
    pub(super) fn new(options: &Options) -> Self {
        let is_wanted = options.propagates && options.planner != Planner::Empty;
        let is_eager = is_wanted.then_some(options.planner != Planner::Usual);
        Self { points: FxHashMap::default(), is_eager }
    }

    /// The graph has unrolled a node at a program point, in this many runs.
    pub(super) fn note_runs(&mut self, position: u32, runs: usize) {
        let point = self.points.entry(position).or_default();
        (point.nodes, point.runs) = (point.nodes + 1, point.runs + runs);
    }

    /// The summary for a machine that waits for dice, if one is worth having and can be had.
    pub(super) fn of<'a>(
        graph: &mut Graph<'a, A>,
        position: u32,
        machine: &SymbolicMachine<'a>,
    ) -> Result<Option<Arc<Summary<A>>>, Interruption> {
        let Some(is_eager) = graph.summaries.is_eager else { return Ok(None) };
        let point = graph.summaries.points.entry(position).or_default();
        let is_busy = point.runs >= BUSY_RUNS.max(RUNS_A_NODE * point.nodes);
        let pays = is_busy && point.wasted <= point.saved + CREDIT;
        if !(is_eager || pays) || !machine.rolls_plainly() {
            return Ok(None);
        }
        let segment = Segment::at(machine);
        graph.budget.spend(2_000 + 16 * machine.size());
        if let Some(known) = point.known.get(&segment.identity(&point.touched)) {
            point.saved += known.runs - known.ways.len() + NODE_RUNS * known.stops;
            return Ok(Some(known.clone()));
        }
        let (mut touched, mut runs) = (point.touched.clone(), 0);
        let summary = Summary::explore(graph, &segment, &mut touched, &mut runs)?.map(Arc::new);
        let point = graph.summaries.points.entry(position).or_default();
        point.wasted += 1 + runs;
        if let Some(summary) = &summary {
            point.saved +=
                (NODE_RUNS * summary.stops + runs / 2).saturating_sub(summary.ways.len());
            point.known.insert(segment.identity(&touched), summary.clone());
            point.touched = touched;
            graph.budget.graph_bytes += summary.ways.len() * (100 + 8 * summary.total.width());
        }
        Ok(summary)
    }
}

impl<A: PackedWeight> Summary<A> {
    /// Breadth first, a roll at a time. `None` if some way makes a mistake, or the first dice are unsuited.
    fn explore<'a>(
        graph: &mut Graph<'a, A>,
        segment: &Segment<'a>,
        touched: &mut Vec<AttributeId>,
        runs: &mut usize,
    ) -> Result<Option<Self>, Interruption> {
        let mut waiting = vec![(segment.start.clone(), Way::default(), Quotient::<A>::certain())];
        let (mut endings, mut stops) = (FxIndexMap::<u128, (Way<A>, Quotient<A>)>::default(), 0);
        while !waiting.is_empty() {
            let mut next = FxIndexMap::<u128, (_, _, Quotient<A>)>::default();
            for (machine, way, share) in waiting {
                let may_roll = way.0.len() < MAX_ROLLS && *runs < MAX_RUNS;
                let table = (may_roll && machine.request().breadth() <= MAX_OUTCOMES as f64)
                    .then(|| graph.table(&machine, MAX_OUTCOMES))
                    .flatten();
                let Some(table) = table.filter(|it| it.odds.cut_off == A::default()) else {
                    if way.0.is_empty() {
                        return Ok(None);
                    }
                    let ending = endings.entry(machine.identity());
                    ending.or_insert((way, Quotient::default())).1.add(&share);
                    continue;
                };
                for (outcome, (value, weight)) in (0..).zip(&table.odds.outcomes) {
                    graph.budget.check()?;
                    *runs += 1;
                    let mut machine = machine.clone();
                    machine.rolled(value.clone());
                    let leg = segment.run(&mut machine, touched);
                    graph.charge(&mut machine);
                    let Some(leg) = leg else { return Ok(None) };
                    let mut longer = || {
                        let mut way = way.clone();
                        way.0.push((table.clone(), outcome, leg.passes));
                        stops += leg.passes as usize + usize::from(leg.rolls_on);
                        way
                    };
                    let (identity, none) = (machine.identity(), Quotient::default());
                    let share = share.times(weight, &table.odds.total);
                    if leg.rolls_on {
                        next.entry(identity)
                            .or_insert_with(|| (machine, longer(), none))
                            .2
                            .add(&share);
                    } else {
                        endings.entry(identity).or_insert_with(|| (longer(), none)).1.add(&share);
                    }
                }
            }
            waiting = next.into_values().collect();
        }
        let total = Quotient::common_total(endings.values().map(|it| &it.1));
        let weighed = |(way, share): (_, Quotient<A>)| (way, share.amount_over(&total).possible());
        let ways = endings.into_values().map(weighed).collect();
        Ok(Some(Self { ways, total, runs: *runs, stops }))
    }
}
