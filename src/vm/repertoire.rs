//! The powers that one creature has learned, in that order, and quick to look up.

use std::hash::{Hash, Hasher};
use std::ops::Index;

use super::Known;
use crate::check::typed::PowerId;
use crate::shared::Paged;

#[derive(Clone, Debug, Default)]
pub(crate) struct Repertoire {
    all: Paged<Known>,
    /// Each power with its position, sorted.
    index: Vec<(PowerId, u32)>,
}

impl Repertoire {
    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Known> + Clone {
        self.all.iter()
    }

    /// Where each copy of a power stands.
    pub(super) fn copies(&self, power: PowerId) -> impl Iterator<Item = usize> {
        let from = &self.index[self.index.partition_point(|&(it, _)| it < power)..];
        from[..from.partition_point(|&(it, _)| it == power)].iter().map(|&(_, at)| at as usize)
    }

    pub(super) fn push(&mut self, known: Known) {
        let (position, power) = (self.len(), known.power);
        self.all.push(known);
        let at = self.index.partition_point(|&(it, _)| it <= power);
        self.index.insert(at, (power, position as u32));
    }

    /// For changing its training or choices, never its power.
    pub(super) fn at_mut(&mut self, at: usize) -> &mut Known {
        &mut self.all[at]
    }
}

impl FromIterator<Known> for Repertoire {
    fn from_iter<I: IntoIterator<Item = Known>>(all: I) -> Self {
        let all = Paged::from_iter(all);
        let mut index: Vec<_> = all.iter().map(|known| known.power).zip(0..).collect();
        index.sort_unstable();
        Self { all, index }
    }
}

impl Index<usize> for Repertoire {
    type Output = Known;

    #[inline]
    fn index(&self, at: usize) -> &Known {
        &self.all[at]
    }
}

impl Hash for Repertoire {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.all.hash(state);
    }
}
