//! Symmetry reduction: machines that differ only by a renaming of like creatures are one.
//!
//! A *crowd* is some creatures that were spawned in a row from one template. The id of a *member*
//! has a mark, and its value is a `Value::Member`, so every reference to one can be found and renamed.
//! A renaming changes nothing but the members' names and the order in which they stand, so those are
//! what the machine forgets:
//!
//! - A *run* is a stretch of a list that holds members of one crowd, or of the waiting tasks that
//!   do one thing for each. **The order within a run is unknown.** A machine stands for all that have
//!   its runs in any order, and keeps them sorted.
//! - At each stop, `canonical` renames the members in the order of their *signatures*. Two with one
//!   signature are *interchangeable*: to swap them leaves the machine as it is.
//!
//! Before each step, `order` sees what it would make of a run's order:
//!
//! | The step | Goes on |
//! |---|---|
//! | counts, joins, filters, sorts, draws from or folds a list | as it is: any order gives the same |
//! | takes one by its place, or breaks a tie | if those that it could take are interchangeable |
//! | starts a pass of any other loop, or a task, for the next of a run | if none of them changes anything; else after a `Stop::Order`, at which the driver says who is next |
//! | compares two runs, or tells a member's name | never |
//!
//! Where it cannot go on, the plan has missed `Omitted::Order`. Such a loop or run of tasks is a *sweep*,
//! and `analysis::commutation` proves that each comes to the same whoever is next.

mod canonical;
mod order;
mod references;

use std::ops::Range;

pub(super) use references::Visitor;

use super::{Machine, Value};
use crate::check::typed::{CreatureId, Id, SheetId};

/// The positions in the world that each crowd may fill.
#[derive(Clone, Copy, Default)]
pub(super) struct Crowds<'a>(pub &'a [Range<usize>]);

/// Of the member that the next step of a sweep is for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    #[default]
    Unasked,
    /// The driver has a node for it.
    Asked,
    Made,
}

impl Crowds<'_> {
    /// Which crowd a creature is a member of.
    fn of(self, id: CreatureId) -> Option<usize> {
        id.is_member().then(|| self.0.iter().position(|it| it.contains(&id.index())))?
    }

    /// Whether both are members of one crowd.
    fn adjoin(self, left: &Value, right: &Value) -> bool {
        matches!((left, right), (&Value::Member(a), &Value::Member(b)) if self.of(a) == self.of(b))
    }

    /// The places of the run that an item is in.
    fn run(self, items: &[Value], at: usize) -> Range<usize> {
        let joins = |it: &&Value| self.adjoin(it, &items[at]);
        let before = items[..at].iter().rev().take_while(joins).count();
        at - before..at + 1 + items[at + 1..].iter().take_while(joins).count()
    }

    /// Whether a value has any order that is unknown.
    pub(super) fn blur(self, value: &Value) -> bool {
        matches!(value, Value::List(items) if items.iter().any(|it| self.blur(it))
            || items.windows(2).any(|pair| self.adjoin(&pair[0], &pair[1])))
    }
}

impl Machine<'_> {
    /// Whether its plan has any crowd.
    #[inline]
    pub(crate) fn merges(&self) -> bool {
        !self.counters.crowds.0.is_empty()
    }

    /// Parts some positions: one for each of a member's crowd, since any may be next, and then the rest.
    pub(super) fn shares(
        &self,
        member: CreatureId,
        among: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let crowds = self.counters.crowds;
        let is_like = |&at: &usize| crowds.of(self.world.creatures[at].id) == crowds.of(member);
        let crowd: Vec<_> = among.clone().filter(is_like).collect();
        let rest = crowd.last().map(|last| last + 1..among.end);
        crowd.into_iter().map(|at| at..at + 1).chain(rest)
    }

    /// The id that a new creature takes: a member's, if it starts or continues a crowd.
    pub(super) fn recruit(&self, id: CreatureId, sheet: SheetId) -> CreatureId {
        let follows = |crowd: &Range<usize>| {
            let last = || &self.world.creatures[id.index() - 1];
            crowd.start == id.index() || (last().id.is_member() && last().sheet == sheet)
        };
        let crowd = self.counters.crowds.0.iter().find(|it| it.contains(&id.index()));
        if crowd.is_some_and(follows) { id.as_member() } else { id }
    }
}
