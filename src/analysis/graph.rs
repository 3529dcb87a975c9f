//! The machine's stops as a graph. Machines that will play alike are one node, and what follows a
//! node is worked out once, when play first gets there.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::budget::{Budget, Interruption};
use super::packed_weight::PackedWeight;
use super::plan::{Planner, Strategy};
use super::ranking::Ranking;
use super::solution::Observable;
use super::summaries::{Summaries, Summary};
use super::{Query, changes, trial};
use crate::FxIndexMap;
use crate::compile::Reported;
use crate::diagnostic::Diagnostic;
use crate::dice::DiceOdds;
use crate::source::Span;
use crate::vm::{
    CounterQuery, Omitted, PendingRoll, PoolSolver, Prompt, Shift, Solving, Sorting, Stop,
    SymbolicMachine, UNBOUNDED, Value, fingerprint,
};

pub(super) type NodeId = u32;
pub(super) type Shifts = SmallVec<[Shift; 2]>;
pub(super) type Reports = SmallVec<[(Observable, Value); 1]>;
pub(super) type ProgramPoint = SmallVec<[u32; 8]>;

/// About what a machine holds beyond its stack, and what a node does.
const MACHINE_BYTES: usize = 1_500;
const NODE_BYTES: usize = 200;
/// What it takes to put one creature or application in its place.
const RENAMING_EFFORT: usize = 300;
/// The most orders of one sort.
const MAX_ORDERS: usize = 50_000;
/// What solving a pool may take, for each outcome that a roll is allowed.
const POOL_EFFORT: u64 = 1_000;

pub(super) struct Graph<'a, A> {
    pub query: &'a Query<'a>,
    pub nodes: Vec<GraphNode<'a, A>>,
    pub shifts: Interner<Shifts>,
    pub reports: Interner<Reports>,
    positions: Interner<ProgramPoint>,
    pub budget: Budget<'a>,
    /// The most probability that exploding dice may lose.
    cut_off: f64,
    /// For each roll and read in the source, how many nodes it has added beyond one way on.
    pub forks: FxHashMap<(Span, Fork), usize>,
    /// Where like creatures are merged: the rolls and the ends of passes that are in no sweep.
    pub anchors: FxHashSet<NodeId>,
    /// The latest sort that had too many orders, with how many items it has.
    pub ranked: Option<(NodeId, usize)>,
    /// For each read, those of more than one value, in order.
    stretches: FxHashMap<NodeId, Vec<Stretch>>,
    /// The values that the latest edge is for, if it is a read's and there are several.
    stretch: Option<(i64, i64)>,
    /// The program points of rolls for a sort whose keys have proved not to be independent.
    entangled: FxHashSet<u32>,
    /// For each loop over a list.
    merges: FxHashMap<usize, Merges>,
    /// For each program point of a roll, how its outcomes have merged on their stacks alone.
    stack_merges: FxHashMap<u32, Merges>,
    identities: FxHashMap<u128, NodeId>,
    tables: FxHashMap<PendingRoll, Option<Arc<RollTable<A>>>>,
    pools: PoolSolver,
    pub summaries: Summaries<A>,
}

/// How often looking for a like machine at some place has found one. Where it seldom does, the looking
/// is given up, and they merge at the next stop.
#[derive(Clone, Copy, Default)]
struct Merges {
    new: u32,
    found: u32,
}

impl Merges {
    fn note(&mut self, is_new: bool) {
        let count = if is_new { &mut self.new } else { &mut self.found };
        *count = count.saturating_add(1);
    }

    fn is_idle(&self) -> bool {
        self.new / 4 > self.found.saturating_add(32)
    }
}

/// Values of a counter for which a read leads along one edge.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub least: i64,
    pub most: i64,
    pub edge: Edge,
}

/// What makes play go several ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fork {
    Roll,
    /// The exact value of this counter.
    Read(usize),
}

/// What happens between two stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    /// In `Graph::shifts`, where 0 changes nothing.
    pub shifts: u32,
    /// In `Graph::reports`, where 0 is none.
    pub reports: u32,
    pub to: NodeId,
}

pub(super) struct GraphNode<'a, A> {
    pub kind: NodeKind<A>,
    /// Kept for as long as some edge from here is not worked out.
    pub machine: Option<Box<SymbolicMachine<'a>>>,
    pub position: u32,
    pub span: Span,
    /// How many edges of rolls lead to it.
    pub entries: u32,
}

pub(super) enum NodeKind<A> {
    /// Dice whose outcomes have not been tried.
    Unrolled,
    Roll(Arc<ChanceNode<A>>),
    /// Dice with too many outcomes to try.
    Vast,
    Loop(Option<Edge>),
    /// Each different creature that may be next, by its place, with its edge. See `commutation`.
    Order(Box<[(usize, Option<Edge>)]>),
    /// Only best play meets one, and it keeps the edges.
    Decision(Box<Prompt>),
    /// The edges for a counter that is at most the bound, and above it.
    Test {
        counter: usize,
        bound: i64,
        sides: [Option<Edge>; 2],
    },
    Read {
        counter: usize,
        edges: FxHashMap<i64, Edge>,
    },
    /// With what has changed, if that is asked for. A value may be a `Value::Counter`.
    End(Reports),
    Fault(Box<Diagnostic>),
    Missed(Omitted),
}

pub(super) struct ChanceNode<A> {
    pub outcomes: Outcomes<A>,
    /// Each with its weight, and one of the outcomes that leads along it.
    pub edges: Vec<(Edge, A, u32)>,
    pub cut_off: A,
    pub total: A,
}

pub(super) enum Outcomes<A> {
    Dice(Arc<RollTable<A>>),
    /// The ways through a segment.
    Ways(Arc<Summary<A>>),
    /// The orders of a sort.
    Orders,
}

pub(super) struct RollTable<A> {
    pub request: PendingRoll,
    pub odds: DiceOdds<Value, A>,
}

impl<A: PackedWeight> RollTable<A> {
    /// The position and the weight of each outcome. In a draw from a deck, like cards are one.
    fn distinct(&self, deck: Option<&[Value]>) -> Vec<(u32, A)> {
        let outcomes = (0..).zip(&self.odds.outcomes);
        let Some(deck) = deck else {
            return outcomes.map(|(at, (_, weight))| (at, weight.clone())).collect();
        };
        let mut cards = FxIndexMap::default();
        for (at, (place, weight)) in outcomes {
            cards.entry(&deck[place.int() as usize - 1]).or_insert((at, A::default())).1 += weight;
        }
        cards.into_values().collect()
    }
}

/// Numbers values as they are first met.
#[derive(Clone)]
pub(super) struct Interner<T> {
    pub all: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Clone + Eq + std::hash::Hash> Interner<T> {
    pub(super) fn starting_with(first: T) -> Self {
        Self { all: vec![first], numbers: FxHashMap::default() }
    }

    pub(super) fn number(&mut self, value: T) -> u32 {
        if value == self.all[0] {
            return 0;
        }
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            self.all.len() as u32 - 1
        })
    }
}

impl<'a, A: PackedWeight> Graph<'a, A> {
    /// A graph, and the edge into its first node.
    pub(super) fn new(query: &'a Query<'a>, strategy: &'a Strategy) -> (Self, Edge) {
        let Strategy { plan, options, .. } = strategy;
        let solving = match options.planner {
            Planner::Empty => Solving::Never,
            Planner::Usual | Planner::Merging => Solving::Usual,
            Planner::CountingAll | Planner::OmittingAll => Solving::Deferring,
        };
        let mut graph = Self {
            query,
            nodes: Vec::new(),
            shifts: Interner::starting_with(plan.counters.iter().map(|_| Shift::NONE).collect()),
            reports: Interner::starting_with(Reports::new()),
            positions: Interner::starting_with(ProgramPoint::from_slice(&[u32::MAX])),
            budget: Budget::new(options.allowance, query.interrupt),
            cut_off: options.cut_off,
            forks: FxHashMap::default(),
            stretches: FxHashMap::default(),
            anchors: FxHashSet::default(),
            ranked: None,
            stretch: None,
            entangled: FxHashSet::default(),
            merges: FxHashMap::default(),
            stack_merges: FxHashMap::default(),
            identities: FxHashMap::default(),
            tables: FxHashMap::default(),
            summaries: Summaries::new(options),
            pools: PoolSolver::new(solving, options.cut_off),
        };
        let mut machine = query.start(plan);
        let entry = if machine.merges() && !machine.enlist(&query.compiled.creatures) {
            Edge { shifts: 0, reports: 0, to: graph.missed(Omitted::Order) }
        } else {
            graph.advance(&mut machine)
        };
        (graph, entry)
    }

    pub(super) fn kind(&self, node: NodeId) -> &NodeKind<A> {
        &self.nodes[node as usize].kind
    }

    pub(super) fn position(&self, node: NodeId) -> &ProgramPoint {
        &self.positions.all[self.nodes[node as usize].position as usize]
    }

    /// Runs a machine to its next stop.
    fn advance(&mut self, machine: &mut SymbolicMachine<'a>) -> Edge {
        let mut reports = Reports::new();
        let stop = loop {
            match trial::run(machine, &mut |column, value| reports.push((column, value))) {
                Ok(Stop::Loop) if self.merges_at(machine).is_some_and(|it| it.is_idle()) => {
                    machine.answer(Value::Void);
                }
                stop => break stop,
            }
        };
        self.charge(machine);
        if let Ok(Stop::Roll) = stop {
            machine.forgo_undoing();
        }
        if let Ok(Stop::Roll | Stop::Loop) = stop {
            machine.enter_phases();
            machine.lapse();
        }
        machine.forget();
        let shifts = machine.hand_over(matches!(stop, Ok(Stop::CounterQuery(_))));
        self.stretch = machine.end_reading().filter(|_| stop.is_ok());
        let to = match stop {
            Ok(Stop::Order | Stop::Loop) if machine.merges() => self.merged(machine),
            // Within a sweep, they meet soon enough.
            Ok(Stop::Roll) if machine.merges() && !machine.is_sweeping() => self.merged(machine),
            Ok(Stop::Loop) => {
                let (before, node) = (self.nodes.len(), self.waiting(machine));
                let is_new = self.nodes.len() > before;
                self.merges_at(machine).into_iter().for_each(|it| it.note(is_new));
                node
            }
            Ok(Stop::Roll | Stop::CounterQuery(_) | Stop::Prompt(_)) => self.waiting(machine),
            Ok(Stop::Missed(part)) => self.missed(part),
            Ok(_) => match self.query.compiled.subject {
                Reported::Changes { .. } => self.ending(changes::list(self.query, &machine.world)),
                _ => self.last(0, || NodeKind::End(Reports::new())),
            },
            Err(diagnostic) => self.fault(diagnostic),
        };
        Edge { shifts: self.shifts.number(shifts), reports: self.reports.number(reports), to }
    }

    fn missed(&mut self, part: Omitted) -> NodeId {
        self.last(fingerprint(&part), || NodeKind::Missed(part))
    }

    /// The node for a waiting machine and for all its renamings.
    fn merged(&mut self, machine: &mut SymbolicMachine<'a>) -> NodeId {
        let world = &machine.world;
        self.budget.spend(RENAMING_EFFORT * (4 + world.creatures.len() + world.conditions.len()));
        let Some(contenders) = machine.merge() else { return self.missed(Omitted::Order) };
        let (before, node) = (self.nodes.len(), self.waiting(machine));
        if self.nodes.len() > before && !contenders.is_empty() {
            let edges = contenders.into_iter().map(|place| (place, None));
            self.nodes[node as usize].kind = NodeKind::Order(edges.collect());
        } else if self.nodes.len() > before && !machine.is_sweeping() {
            self.anchors.insert(node);
        }
        node
    }

    /// An edge out of a `NodeKind::Order`.
    pub(super) fn next_up(&mut self, node: NodeId, nth: usize) -> Edge {
        let NodeKind::Order(edges) = self.kind(node) else {
            unreachable!("only an order has these")
        };
        let (place, None) = edges[nth] else { return edges[nth].1.expect("it is known") };
        let mut machine = self.machine(node, edges.iter().filter(|it| it.1.is_none()).count() == 1);
        machine.go_next(place);
        let edge = self.advance(&mut machine);
        if let NodeKind::Order(edges) = &mut self.nodes[node as usize].kind {
            edges[nth].1 = Some(edge);
        }
        edge
    }

    fn merges_at(&mut self, machine: &SymbolicMachine) -> Option<&mut Merges> {
        Some(self.merges.entry(machine.list_loop()?).or_default())
    }

    /// Counts the work of copying a machine, running it and telling what it has come to.
    pub(super) fn charge(&mut self, machine: &mut SymbolicMachine) {
        let copied = 8 * machine.size() + 3 * machine.engine.layout.slots as usize;
        self.budget.spend(600 + 8 * machine.take_steps() as usize + copied);
        self.budget.effort += machine.take_nested_effort();
    }

    /// Mistakes of one kind at one place share a node.
    fn fault(&mut self, diagnostic: Box<Diagnostic>) -> NodeId {
        let identity = fingerprint(&(diagnostic.code, diagnostic.span, &diagnostic.message));
        self.last(identity, || NodeKind::Fault(diagnostic))
    }

    fn ending(&mut self, changes: Reports) -> NodeId {
        if let Some(list) = changes.iter().find_map(|(_, value)| value.deferred()) {
            return self.missed(Omitted::List(list.site));
        }
        let identity = 2 + u128::from(self.reports.number(changes.clone()));
        self.last(identity, || NodeKind::End(changes))
    }

    /// The node for a way that play ends.
    fn last(&mut self, identity: u128, kind: impl FnOnce() -> NodeKind<A>) -> NodeId {
        *self.identities.entry(identity).or_insert_with(|| {
            self.budget.graph_bytes += NODE_BYTES;
            let (kind, span) = (kind(), Span::default());
            self.nodes.push(GraphNode { kind, machine: None, position: 0, span, entries: 0 });
            self.nodes.len() as NodeId - 1
        })
    }

    /// The node for a machine that is waiting for an answer.
    fn waiting(&mut self, machine: &SymbolicMachine<'a>) -> NodeId {
        let identity = machine.identity();
        *self.identities.entry(identity).or_insert_with(|| {
            self.budget.graph_bytes += NODE_BYTES + bytes(machine);
            self.budget.spend(500);
            let (position, span) =
                (self.positions.number(machine.position()), machine.stopped_at());
            // It asks again, since handing over its shifts has changed what it needs to know.
            let mut machine = Box::new(machine.clone());
            let kind = match machine.run() {
                Ok(Stop::Loop) => NodeKind::Loop(None),
                Ok(Stop::Prompt(prompt)) => NodeKind::Decision(prompt),
                Ok(Stop::CounterQuery(CounterQuery::AtMost { counter, bound })) => {
                    NodeKind::Test { counter, bound, sides: [None; 2] }
                }
                Ok(Stop::CounterQuery(CounterQuery::Exactly { counter })) => {
                    NodeKind::Read { counter, edges: FxHashMap::default() }
                }
                _ => NodeKind::Unrolled,
            };
            if cfg!(debug_assertions) {
                machine.forget();
                assert_eq!(
                    machine.identity(),
                    identity,
                    "a step changed something before it stopped"
                );
            }
            self.nodes.push(GraphNode { kind, machine: Some(machine), position, span, entries: 0 });
            self.nodes.len() as NodeId - 1
        })
    }

    /// A node's machine: its own if this is the last edge to be worked out, and else a copy.
    fn machine(&mut self, node: NodeId, last: bool) -> Box<SymbolicMachine<'a>> {
        let held = &mut self.nodes[node as usize].machine;
        let machine = if last { held.take() } else { held.clone() };
        let machine = machine.expect("a node keeps its machine until every edge is worked out");
        self.budget.graph_bytes -= if last { bytes(&machine) } else { 0 };
        machine
    }

    /// The edge out of a `NodeKind::Loop`.
    pub(super) fn next_pass(&mut self, node: NodeId) -> Edge {
        if let NodeKind::Loop(Some(edge)) = self.kind(node) {
            return *edge;
        }
        let mut machine = self.machine(node, true);
        machine.answer(Value::Void);
        let edge = self.advance(&mut machine);
        self.nodes[node as usize].kind = NodeKind::Loop(Some(edge));
        edge
    }

    /// An edge out of a `NodeKind::Test`.
    pub(super) fn side(&mut self, node: NodeId, above: bool) -> Edge {
        let &NodeKind::Test { counter, bound, mut sides } = self.kind(node) else {
            unreachable!("only a test has sides")
        };
        if let Some(edge) = sides[usize::from(above)] {
            return edge;
        }
        let mut machine = self.machine(node, sides[usize::from(!above)].is_some());
        let (least, most) = if above { (bound + 1, UNBOUNDED) } else { (-UNBOUNDED, bound) };
        machine.learn(counter, least, most);
        let edge = *sides[usize::from(above)].insert(self.advance(&mut machine));
        self.nodes[node as usize].kind = NodeKind::Test { counter, bound, sides };
        edge
    }

    /// An edge out of a `NodeKind::Read`.
    pub(super) fn reading(&mut self, node: NodeId, value: i64) -> Edge {
        let edge = self.stretch(node, value).edge;
        self.note_reading(node, value, edge);
        edge
    }

    fn note_reading(&mut self, node: NodeId, value: i64, edge: Edge) {
        if let NodeKind::Read { edges, .. } = &mut self.nodes[node as usize].kind
            && edges.insert(value, edge).is_none()
        {
            self.budget.graph_bytes += 40;
        }
    }

    pub(super) fn stretches(&self, node: NodeId) -> &[Stretch] {
        self.stretches.get(&node).map_or(&[], |it| it)
    }

    /// The stretch that a value is in, if it has been worked out.
    pub(super) fn known_stretch(&self, node: NodeId, value: i64) -> Option<Stretch> {
        let NodeKind::Read { edges, .. } = self.kind(node) else { return None };
        let all = self.stretches(node);
        let wide =
            all.get(all.partition_point(|it| it.most < value)).filter(|it| it.least <= value);
        let single = || edges.get(&value).map(|&edge| Stretch { least: value, most: value, edge });
        wide.copied().or_else(single)
    }

    /// The same edge as `reading`, with all the values that are known to lead along it.
    pub(super) fn stretch(&mut self, node: NodeId, value: i64) -> Stretch {
        if let Some(known) = self.known_stretch(node, value) {
            return known;
        }
        let &NodeKind::Read { counter, .. } = self.kind(node) else {
            unreachable!("only a read has readings")
        };
        let (mut machine, before) = (self.machine(node, false), self.nodes.len());
        self.stretch = None;
        let edge = match machine.read(counter, value) {
            Ok(()) => self.advance(&mut machine),
            Err(diagnostic) => Edge { shifts: 0, reports: 0, to: self.fault(diagnostic) },
        };
        self.note_fork(node, Fork::Read(counter), before);
        let Some((least, most)) = self.stretch else {
            self.note_reading(node, value, edge);
            return Stretch { least: value, most: value, edge };
        };
        self.budget.graph_bytes += 100;
        let all = self.stretches.entry(node).or_default();
        let at = all.partition_point(|it| it.most < value);
        let least = all[..at].last().map_or(least, |it| least.max(it.most + 1));
        let most = all.get(at).map_or(most, |it| most.min(it.least - 1));
        all.insert(at, Stretch { least, most, edge });
        all[at]
    }

    /// The edge that follows an answer, or the lack of one. Unless it is the `last`, the node keeps
    /// its machine.
    pub(super) fn answered(&mut self, node: NodeId, answer: Option<Value>, last: bool) -> Edge {
        let mut machine = self.machine(node, last);
        match machine.decide(answer) {
            Ok(()) => self.advance(&mut machine),
            Err(diagnostic) => Edge { shifts: 0, reports: 0, to: self.fault(diagnostic) },
        }
    }

    fn note_fork(&mut self, node: NodeId, fork: Fork, before: usize) {
        let added = self.nodes.len().saturating_sub(before);
        *self.forks.entry((self.nodes[node as usize].span, fork)).or_default() += added;
    }

    /// Tries every outcome of a `NodeKind::Unrolled`, unless there are more than `most`.
    pub(super) fn unroll(&mut self, node: NodeId, most: usize) -> Result<(), Interruption> {
        let GraphNode { machine, position, .. } = &self.nodes[node as usize];
        if let (Some(sorting), position) = (machine.as_ref().and_then(|it| it.sorting()), *position)
            && !self.entangled.contains(&position)
        {
            let machine = *self.machine(node, false);
            match Ranking::of(self, machine, sorting) {
                Some(ranking) => return self.unroll_orders(node, &ranking, sorting, most),
                None => _ = self.entangled.insert(position),
            }
        }
        let (mut machine, before) = (self.machine(node, false), self.nodes.len());
        let position = self.nodes[node as usize].position;
        if let Some(summary) = Summaries::of(self, position, &machine)? {
            return self.unroll_ways(node, &machine, summary);
        }
        let Some(table) = self.table(&machine, most) else {
            self.nodes[node as usize].kind = NodeKind::Vast;
            return Ok(());
        };
        let stack = machine.stack().clone();
        let mut merges = self.stack_merges.get(&position).copied().unwrap_or_default();
        // Outcomes that leave the same stack, as a comparison's do, are run on only once.
        let (mut by_stack, mut edges) = (FxHashMap::default(), FxIndexMap::default());
        let is_idle = merges.is_idle();
        for (example, weight) in table.distinct(machine.deck()) {
            self.budget.check()?;
            let value = &table.odds.outcomes[example as usize].0;
            let edge = if is_idle {
                let mut machine = machine.clone();
                machine.rolled(value.clone());
                self.advance(&mut machine)
            } else {
                machine.restore_stack(&stack);
                machine.rolled(value.clone());
                self.run_outcome(&mut machine, &mut by_stack, &mut merges)
            };
            edges.entry(edge).or_insert((edge, A::default(), example)).1 += &weight;
        }
        self.stack_merges.insert(position, merges);
        let runs = if is_idle { table.odds.outcomes.len() } else { by_stack.len() };
        self.summaries.note_runs(position, runs);
        let (cut_off, total) = (table.odds.cut_off.clone(), table.odds.total.clone());
        let edges = edges.into_values().collect();
        self.finish_roll(
            node,
            ChanceNode { outcomes: Outcomes::Dice(table), edges, cut_off, total },
            before,
        );
        Ok(())
    }

    /// The edge for an outcome that a machine has just been given. Only its stack is changed.
    fn run_outcome(
        &mut self,
        machine: &mut SymbolicMachine<'a>,
        by_stack: &mut FxHashMap<u128, Edge>,
        merges: &mut Merges,
    ) -> Edge {
        let ran = machine.run_pure();
        self.budget.spend(150 + 8 * machine.take_steps() as usize + 4 * machine.size());
        let shifts = match ran {
            Ok(shifts) => shifts,
            Err(diagnostic) => return Edge { shifts: 0, reports: 0, to: self.fault(diagnostic) },
        };
        let (before, identity) = (by_stack.len(), machine.stack_identity());
        let edge = *by_stack.entry(identity).or_insert_with(|| self.advance(&mut machine.clone()));
        merges.note(by_stack.len() > before);
        shifts.map_or(edge, |shifts| self.preceded(edge, shifts))
    }

    /// An edge with some shifts made before its own.
    fn preceded(&mut self, edge: Edge, mut shifts: Shifts) -> Edge {
        let own = &self.shifts.all[edge.shifts as usize];
        shifts.iter_mut().zip(own).for_each(|(first, next)| *first = first.then(*next));
        Edge { shifts: self.shifts.number(shifts), ..edge }
    }

    fn unroll_ways(
        &mut self,
        node: NodeId,
        machine: &SymbolicMachine<'a>,
        summary: Arc<Summary<A>>,
    ) -> Result<(), Interruption> {
        let (before, mut edges) = (self.nodes.len(), FxIndexMap::default());
        for (example, (way, weight)) in (0..).zip(&summary.ways) {
            self.budget.check()?;
            let mut machine = machine.clone();
            way.play(&mut machine);
            let edge = self.advance(&mut machine);
            edges.entry(edge).or_insert((edge, A::default(), example)).1 += weight;
        }
        let (edges, total) = (edges.into_values().collect(), summary.total.clone());
        let outcomes = Outcomes::Ways(summary);
        self.finish_roll(
            node,
            ChanceNode { outcomes, edges, cut_off: A::default(), total },
            before,
        );
        Ok(())
    }

    fn unroll_orders(
        &mut self,
        node: NodeId,
        ranking: &Ranking<'a, A>,
        sorting: Sorting,
        most: usize,
    ) -> Result<(), Interruption> {
        let Some(orders) = ranking.orders(most.min(MAX_ORDERS), &mut self.budget)? else {
            self.nodes[node as usize].kind = NodeKind::Vast;
            self.ranked = Some((node, ranking.items()));
            return Ok(());
        };
        let (before, mut edges) = (self.nodes.len(), FxIndexMap::default());
        for (order, weight) in &orders {
            self.budget.check()?;
            let mut machine = ranking.machine.clone();
            machine
                .rekey(sorting, |item| order.iter().skip_while(|&&it| it != item).count() as i64);
            let edge = self.advance(&mut machine);
            edges.entry(edge).or_insert((edge, A::default(), 0)).1 += weight;
        }
        let (edges, total) = (edges.into_values().collect(), ranking.total.clone());
        self.finish_roll(
            node,
            ChanceNode { outcomes: Outcomes::Orders, edges, cut_off: A::default(), total },
            before,
        );
        Ok(())
    }

    /// `before` is how many nodes there were without its edges.
    fn finish_roll(&mut self, node: NodeId, mut roll: ChanceNode<A>, before: usize) {
        self.note_fork(node, Fork::Roll, before + 1);
        roll.edges.iter().for_each(|(edge, ..)| self.nodes[edge.to as usize].entries += 1);
        let weights = roll.edges.iter_mut().map(|it| &mut it.1);
        A::reduce(weights.chain([&mut roll.cut_off]), &mut roll.total);
        self.budget.graph_bytes += roll.edges.len() * (64 + 8 * roll.total.width());
        self.machine(node, true);
        self.nodes[node as usize].kind = NodeKind::Roll(Arc::new(roll));
    }

    /// The odds of the dice that a machine waits for, unless they have over `most` outcomes.
    pub(super) fn table(
        &mut self,
        machine: &SymbolicMachine<'a>,
        most: usize,
    ) -> Option<Arc<RollTable<A>>> {
        let mut request = machine.request();
        if let PendingRoll::Pools(pools) = &mut request {
            self.budget.effort += self.pools.look_up(pools, machine);
        }
        if let Some(known) = self.tables.get(&request) {
            return known.clone();
        }
        let odds = match &mut request {
            PendingRoll::Pools(pools) => {
                let allowance = self.budget.left().min((most as u64).saturating_mul(POOL_EFFORT));
                let (odds, effort) = self.pools.odds(pools, machine, allowance);
                self.budget.effort += effort;
                Some(odds)
            }
            dice => {
                (dice.breadth() <= most as f64).then(|| dice.odds::<A>(self.cut_off).ok()).flatten()
            }
        };
        let table = odds.map(|mut odds| {
            odds.outcomes.iter_mut().for_each(|(_, it)| *it = std::mem::take(it).possible());
            let words = odds.outcomes.len() * (8 + odds.total.width());
            self.budget.graph_bytes += 8 * words;
            self.budget.spend(40 * words);
            Arc::new(RollTable { request: request.clone(), odds })
        });
        self.tables.insert(request, table.clone());
        table
    }
}

fn bytes(machine: &SymbolicMachine) -> usize {
    // It has its own copy of about one sheet.
    MACHINE_BYTES + size_of::<Value>() * (machine.size() + machine.engine.layout.slots as usize)
}
