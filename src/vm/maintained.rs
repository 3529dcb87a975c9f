//! The uses that are being maintained. Where there are many, an index finds those that a step
//! concerns.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use super::Active;
use crate::check::typed::{CreatureId, Id};
use crate::compile::Layout;

/// Up to this many are looked through sooner than an index is kept.
const FEW: usize = 32;

/// Oldest first. A use's power and owner never change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Maintained {
    all: Vec<Active>,
    /// Each key of each use, with its position, sorted. Empty while there are few.
    index: Vec<(Key, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    /// It has a `while`.
    Guarded,
    /// It has a handler for events on other creatures.
    Overhears,
    /// It has upkeep that is due on an event.
    Billed,
    Owner(CreatureId),
}

impl Maintained {
    pub(crate) fn push(&mut self, active: Active, layout: &Layout) {
        self.all.push(active);
        if !self.index.is_empty() {
            self.enter(self.all.len() - 1, layout);
        } else if self.all.len() > FEW {
            (0..self.all.len()).for_each(|at| self.enter(at, layout));
        }
    }

    fn enter(&mut self, at: usize, layout: &Layout) {
        let this = self.all[at].this;
        let maintenance = layout.maintenance[this.mode.index()];
        let keys = [
            (Key::Guarded, maintenance.guarded),
            (Key::Overhears, maintenance.overhears),
            (Key::Billed, maintenance.billed),
            (Key::Owner(this.owner), true),
        ];
        for (key, _) in keys.into_iter().filter(|it| it.1) {
            self.index.insert(self.index.partition_point(|it| it.0 <= key), (key, at as u32));
        }
    }

    pub(super) fn remove(&mut self, at: usize) -> Active {
        self.index.retain(|it| it.1 != at as u32);
        self.index.iter_mut().for_each(|it| it.1 -= u32::from(it.1 > at as u32));
        self.all.remove(at)
    }

    /// It changes the steps that a search is counted as.
    pub(super) fn is_indexed(&self) -> bool {
        !self.index.is_empty()
    }

    /// The steps that it takes to look at those with a `while`.
    pub(super) fn watching_steps(&self) -> usize {
        self.index.partition_point(|it| it.0 == Key::Guarded) / 8
    }

    /// The first position, from `from` on, that may have one of the keys.
    #[inline]
    pub(super) fn next(&self, keys: &[Key], from: usize) -> Option<usize> {
        if self.index.is_empty() {
            (from < self.all.len()).then_some(from)
        } else {
            self.look_up(keys, from)
        }
    }

    #[inline(never)]
    fn look_up(&self, keys: &[Key], from: usize) -> Option<usize> {
        let first = |&key: &Key| {
            let found = self.index.get(self.index.partition_point(|&it| it < (key, from as u32)));
            found.filter(|it| it.0 == key).map(|it| it.1 as usize)
        };
        keys.iter().filter_map(first).min()
    }

    /// With their positions, oldest first: all that have one of the keys, and perhaps others.
    #[inline]
    pub(super) fn near<const N: usize>(
        &self,
        keys: [Key; N],
    ) -> impl Iterator<Item = (usize, &Active)> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let at = self.next(&keys, from)?;
            from = at + 1;
            Some((at, &self.all[at]))
        })
    }

    #[inline]
    pub(super) fn of(&self, owner: CreatureId) -> impl Iterator<Item = &Active> {
        self.near([Key::Owner(owner)]).map(|(_, it)| it).filter(move |it| it.this.owner == owner)
    }
}

impl Deref for Maintained {
    type Target = [Active];

    #[inline]
    fn deref(&self) -> &[Active] {
        &self.all
    }
}

impl DerefMut for Maintained {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Active] {
        &mut self.all
    }
}

impl Hash for Maintained {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.all.hash(state);
    }
}
