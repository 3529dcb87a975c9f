//! Every state that play can reach, with nothing left of the interpreter: a stochastic game.

use std::ops::Range;

use dashu_int::UBig;
use smallvec::SmallVec;

use super::real::Real;
use crate::analysis::graph::{Interner, NodeId, Reports};
use crate::components::Order;

pub(super) type StateId = u32;

pub(super) const END: StateId = 0;
/// Where the cut-off of exploding dice leads.
pub(super) const CUT: StateId = 1;
pub(super) const START: StateId = 2;

/// The shape of a state that has not been explored.
pub(super) const OPEN: u32 = 0;
const ENDED: u32 = 1;

pub(super) struct Game {
    pub states: Vec<State>,
    /// Where each edge of each state leads.
    pub targets: Vec<StateId>,
    /// That of a choice is followed by one for each of its options, as a state with one way on.
    pub shapes: Vec<Shape>,
}

/// What the edges of the shapes stand for.
pub(super) struct Labels {
    pub edges: Vec<Branch>,
    /// The first changes nothing.
    pub effects: Interner<Effect>,
}

#[derive(Clone, Copy)]
pub(super) struct State {
    pub shape: u32,
    /// In `Game::targets`.
    pub first: u32,
}

/// All of a state but for where its edges lead. Many states share one.
#[derive(Clone)]
pub(super) struct Shape {
    pub kind: Kind,
    pub node: NodeId,
    /// In `Labels::edges`.
    pub edges: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Open,
    End,
    /// Also a state with one way on.
    Chance,
    /// Its first edge is the `else`.
    Choice(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    For,
    Against,
}

pub(super) struct Branch {
    /// Its ways and their total. Each edge of a choice has 1 out of 1.
    pub chance: (UBig, UBig),
    pub effect: u32,
}

/// What an edge does that no later state depends on.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Effect {
    pub reports: Reports,
    /// What it adds to each tally, by counter.
    pub additions: SmallVec<[(usize, i64); 1]>,
}

impl Side {
    pub(super) fn other(self) -> Self {
        if self == Self::For { Self::Against } else { Self::For }
    }
}

impl Effect {
    pub(super) fn added_to(&self, tally: usize) -> i64 {
        self.additions.iter().filter(|(counter, _)| *counter == tally).map(|(_, it)| it).sum()
    }
}

impl Labels {
    pub(super) fn new() -> Self {
        Self { edges: Vec::new(), effects: Interner::starting_with(Effect::default()) }
    }

    /// One for each of `edges`.
    pub(super) fn chances<N: Real>(&self) -> Vec<N> {
        self.edges.iter().map(|it| N::chance(&it.chance.0, &it.chance.1)).collect()
    }
}

impl Game {
    /// With `END`, `CUT` and `START`.
    pub(super) fn new() -> Self {
        let shape = |kind| Shape { kind, node: 0, edges: 0..0 };
        Self {
            states: [ENDED, OPEN, OPEN].map(|shape| State { shape, first: 0 }).into(),
            targets: Vec::new(),
            shapes: vec![shape(Kind::Open), shape(Kind::End)],
        }
    }

    pub(super) fn add_shape(&mut self, shape: Shape) -> u32 {
        let (id, node) = (self.shapes.len() as u32, shape.node);
        let options = if let Kind::Choice(_) = shape.kind { shape.edges.clone() } else { 0..0 };
        self.shapes.push(shape);
        self.shapes.extend(options.map(|at| Shape { kind: Kind::Chance, node, edges: at..at + 1 }));
        id
    }

    /// A state's shape, and where its edges lead.
    #[inline]
    pub(super) fn at(&self, state: StateId) -> (&Shape, &[StateId]) {
        let State { shape, first } = self.states[state as usize];
        let shape = &self.shapes[shape as usize];
        (shape, &self.targets[first as usize..][..shape.edges.len()])
    }

    /// The order in which states are solved.
    pub(super) fn order(&self) -> Order {
        Order::of([START], |state| self.at(state).1.iter().copied())
    }

    /// Each state on a shortest way from the start to this one, with the edge that it takes.
    pub(super) fn way_to(&self, mut goal: StateId) -> Vec<(StateId, usize)> {
        let mut way = Vec::new();
        // States are numbered breadth first, so the first to lead to one is the one that found it.
        let mut finders = vec![None; goal as usize + 1];
        for state in START..goal {
            for (edge, &target) in self.at(state).1.iter().enumerate() {
                if let Some(finder @ None) = finders.get_mut(target as usize) {
                    *finder = Some((state, edge));
                }
            }
        }
        while let Some(step) = finders[goal as usize].filter(|_| goal != START) {
            way.push(step);
            goal = step.0;
        }
        way.reverse();
        way
    }
}
