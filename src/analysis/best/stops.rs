//! The graph of the machine's stops, with its decisions: whose each is, and where each answer leads.

use std::rc::Rc;
use std::sync::Arc;

use dashu_int::UBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::game::Side;
use super::goal::Sides;
use crate::analysis::budget::Interruption;
use crate::analysis::graph::{ChanceNode, Edge, Graph, NodeId, NodeKind, Stretch};
use crate::analysis::plan::Strategy;
use crate::analysis::{Abort, Query};
use crate::check::typed::CreatureId;
use crate::diagnostic::Mistake;
use crate::diagnostic::best::BestMistake;
use crate::dice::Generator;
use crate::source::Span;
use crate::vm::{Address, CLOCK_REACH, Decision, SymbolicMachine, Value};

const WALKS: usize = 8;
const WALKED_EDGES: usize = 30_000;

pub(super) struct Stops<'a> {
    pub graph: Graph<'a, UBig>,
    pub entry: Edge,
    pub strategy: &'a Strategy,
    sides: &'a Sides,
    pub choices: FxHashMap<NodeId, Rc<Choice>>,
    /// The one way on from a decision that takes its `else`, or from a tally's report.
    passes: FxHashMap<NodeId, Edge>,
    /// With no sides named, the one creature that decides, and where it first did.
    decider: Option<(CreatureId, Span)>,
}

/// A decision that is on one side or the other. Its node keeps its machine.
pub(super) struct Choice {
    pub decision: Decision,
    pub decider: Option<CreatureId>,
    pub side: Side,
    /// One for each option.
    pub edges: Vec<Edge>,
}

/// What decides the way on from a node.
pub(super) enum Turn {
    Roll(Arc<ChanceNode<UBig>>),
    Choice(Rc<Choice>),
    Pass(Edge),
    /// The value of this one: see `Stops::given`.
    Counter(usize),
    /// Play ends here, well or badly.
    Last,
}

impl<'a> Stops<'a> {
    pub(super) fn new(query: &'a Query<'a>, strategy: &'a Strategy, sides: &'a Sides) -> Self {
        let (graph, entry) = Graph::new(query, strategy);
        let (choices, passes) = Default::default();
        Self { graph, entry, strategy, sides, choices, passes, decider: None }
    }

    pub(super) fn machine(&self, node: NodeId) -> &SymbolicMachine<'a> {
        let machine = self.graph.nodes[node as usize].machine.as_deref();
        machine.expect("a choice and a read keep their machines")
    }

    /// Its counter, if it has one.
    pub(super) fn clock(&self) -> Option<usize> {
        self.strategy.plan.counters.iter().position(|it| matches!(it, Address::Clock(_)))
    }

    pub(super) fn turn(&mut self, node: NodeId) -> Result<Turn, Interruption> {
        if let NodeKind::Unrolled = self.graph.kind(node) {
            self.graph.unroll(node, usize::MAX)?;
        }
        Ok(match self.graph.kind(node) {
            NodeKind::Roll(roll) => Turn::Roll(roll.clone()),
            NodeKind::Loop(_) => Turn::Pass(self.graph.next_pass(node)),
            NodeKind::Decision(_) => self.decision(node)?,
            &NodeKind::Read { counter, .. } if Some(counter) == self.clock() => {
                // A time that is only noted down, where nothing reads it, leads one way.
                let Stretch { least, most, edge } =
                    self.graph.stretch(node, self.strategy.plan.started);
                if most - least == 2 * CLOCK_REACH {
                    Turn::Pass(edge)
                } else {
                    Turn::Counter(counter)
                }
            }
            &NodeKind::Test { counter, .. } | &NodeKind::Read { counter, .. } => {
                Turn::Counter(counter)
            }
            NodeKind::End(_) | NodeKind::Fault(_) | NodeKind::Missed(_) => Turn::Last,
            NodeKind::Order(_) => unreachable!("best play merges no creatures"),
            NodeKind::Unrolled | NodeKind::Vast => return Err(Interruption::Vast),
        })
    }

    /// The edge out of a test or a read, for a value of its counter.
    pub(super) fn given(&mut self, node: NodeId, value: i64) -> Edge {
        match *self.graph.kind(node) {
            NodeKind::Test { bound, .. } => self.graph.side(node, value > bound),
            _ => self.graph.reading(node, value),
        }
    }

    /// The edge past the read of a tally. Its first report stands in for the tally's.
    pub(super) fn past_report(&mut self, node: NodeId) -> Edge {
        let skip = || self.graph.answered(node, Some(Value::Int(0)), false);
        *self.passes.entry(node).or_insert_with(skip)
    }

    fn decision(&mut self, node: NodeId) -> Result<Turn, Interruption> {
        if let Some(choice) = self.choices.get(&node) {
            return Ok(Turn::Choice(choice.clone()));
        }
        if let Some(&edge) = self.passes.get(&node) {
            return Ok(Turn::Pass(edge));
        }
        let (decider, span) = (self.machine(node).decider(), self.graph.nodes[node as usize].span);
        let engine = self.graph.query.engine;
        let (Some(side), NodeKind::Decision(prompt)) =
            (self.sides.of(engine, decider), self.graph.kind(node))
        else {
            let edge = self.graph.answered(node, None, true);
            self.passes.insert(node, edge);
            return Ok(Turn::Pass(edge));
        };
        let decision = self.machine(node).decision(prompt);
        let refuse = |mistake: BestMistake| Err(Abort::Mistake(mistake.at(span).into()).into());
        if let Some(decider) = decider.filter(|_| self.sides.are_unnamed()) {
            let (earlier, first) = *self.decider.get_or_insert((decider, span));
            if earlier != decider {
                let names = [earlier, decider].map(|it| engine.heading(it).name.to_string());
                let parties = [earlier, decider].map(|it| Sides::name(engine, it));
                return refuse(BestMistake::SeveralDeciders { names, parties, first });
            }
        }
        if decision.answers.is_none() {
            return refuse(BestMistake::UnlistedAnswers(decision.question));
        }
        let edge = |option| {
            self.graph.budget.check()?;
            Ok(self.graph.answered(node, decision.answer(option), false))
        };
        let edges = (0..decision.options()).map(edge).collect::<Result<Vec<_>, Interruption>>()?;
        self.graph.budget.graph_bytes += 200 + 32 * edges.len();
        let choice = Rc::new(Choice { decision, decider, side, edges });
        self.choices.insert(node, choice.clone());
        Ok(Turn::Choice(choice))
    }

    /// Plays at random a few times, so that the graph shows how counters are used late in play too.
    /// Gives the values that each took.
    pub(super) fn scout(&mut self) -> Result<Vec<FxHashSet<i64>>, Interruption> {
        let counters = self.strategy.plan.counters.len();
        let (mut dice, mut seen) = (Generator::new(0), vec![FxHashSet::default(); counters]);
        let (mut edge, mut values, mut walks) = (self.entry, vec![0; counters], 0);
        for _ in 0..WALKED_EDGES {
            let shifts = &self.graph.shifts.all[edge.shifts as usize];
            for ((value, shift), seen) in values.iter_mut().zip(shifts).zip(&mut seen) {
                *value = shift.apply(*value);
                seen.insert(*value);
            }
            self.graph.budget.check()?;
            let mut any = |count: usize| dice.below(count as u64) as usize;
            edge = match self.turn(edge.to)? {
                Turn::Roll(roll) => roll.edges[any(roll.edges.len())].0,
                Turn::Choice(choice) => choice.edges[any(choice.edges.len())],
                Turn::Pass(next) => next,
                Turn::Counter(counter) => self.given(edge.to, values[counter]),
                Turn::Last if walks + 1 == WALKS => break,
                Turn::Last => {
                    (walks, values) = (walks + 1, vec![0; counters]);
                    self.entry
                }
            };
        }
        Ok(seen)
    }
}
