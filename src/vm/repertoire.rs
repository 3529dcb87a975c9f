//! The powers that one creature has learned, in that order, and quick to look up.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use super::Known;
use crate::check::typed::PowerId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Repertoire {
    learned: Vec<Known>,
    /// Each power with its position in `learned`, sorted.
    index: Vec<(PowerId, usize)>,
}

impl Repertoire {
    /// Where each copy of a power stands.
    pub(super) fn copies(&self, power: PowerId) -> impl Iterator<Item = usize> {
        let from = &self.index[self.index.partition_point(|&(it, _)| it < power)..];
        from[..from.partition_point(|&(it, _)| it == power)].iter().map(|&(_, at)| at)
    }

    pub(super) fn push(&mut self, known: Known) {
        let at = self.index.partition_point(|&(it, _)| it <= known.power);
        self.index.insert(at, (known.power, self.learned.len()));
        self.learned.push(known);
    }

    /// For changing its training or choices, never its power.
    pub(super) fn at_mut(&mut self, at: usize) -> &mut Known {
        &mut self.learned[at]
    }
}

impl FromIterator<Known> for Repertoire {
    fn from_iter<I: IntoIterator<Item = Known>>(all: I) -> Self {
        let learned = Vec::from_iter(all);
        let mut index: Vec<_> = learned.iter().map(|known| known.power).zip(0..).collect();
        index.sort_unstable();
        Self { learned, index }
    }
}

impl Deref for Repertoire {
    type Target = [Known];

    fn deref(&self) -> &[Known] {
        &self.learned
    }
}

impl Hash for Repertoire {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.learned.hash(state);
    }
}
