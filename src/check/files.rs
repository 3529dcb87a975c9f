//! Which files each file can see through its imports.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Unit, graph};
use crate::source::{FileId, Span};

/// A file's place in the order declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Position(usize);

#[derive(Clone, Default)]
pub(super) struct Files {
    units: Vec<Arc<Unit>>,
    sights: Vec<Arc<Sight>>,
    positions: FxHashMap<FileId, Position>,
}

/// The files that one file sees, itself among them.
#[derive(Default)]
pub(super) struct Sight {
    bits: Vec<u64>,
    /// One of them has an import that could not be read.
    pub partial: bool,
}

impl Sight {
    pub(super) fn sees(&self, Position(file): Position) -> bool {
        self.bits.get(file / 64).is_some_and(|word| word >> (file % 64) & 1 == 1)
    }

    fn include(&mut self, other: &Sight) {
        self.partial |= other.partial;
        self.bits.iter_mut().zip(&other.bits).for_each(|(word, other)| *word |= other);
    }
}

impl Files {
    pub(super) fn add(&mut self, units: &[Unit]) {
        let first = self.units.len();
        for unit in units {
            self.positions.insert(unit.source.id, Position(self.units.len()));
            self.units.push(Arc::new(unit.clone()));
        }
        let count = self.units.len();
        self.sights.resize(count, Arc::default());
        let new_imports = |file| self.imports(file).filter(|&import| import >= first).collect();
        for component in graph::components(first..count, new_imports) {
            let mut sight = Sight { bits: vec![0; count.div_ceil(64)], partial: false };
            for &file in &component.nodes {
                sight.bits[file / 64] |= 1 << (file % 64);
                sight.partial |= self.units[file].broken_import;
                self.imports(file).for_each(|import| sight.include(&self.sights[import]));
            }
            let sight = Arc::new(sight);
            component.nodes.iter().for_each(|&file| self.sights[file] = sight.clone());
        }
    }

    fn imports(&self, file: usize) -> impl Iterator<Item = usize> {
        self.units[file].imports.iter().filter_map(|id| Some(self.positions.get(id)?.0))
    }

    pub(super) fn position(&self, file: FileId) -> Option<Position> {
        self.positions.get(&file).copied()
    }

    pub(super) fn unit(&self, Position(file): Position) -> &Unit {
        &self.units[file]
    }

    pub(super) fn sight(&self, Position(file): Position) -> &Sight {
        &self.sights[file]
    }

    pub(super) fn units(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().map(|unit| &**unit)
    }

    pub(super) fn snippet(&self, span: Span) -> &str {
        self.position(span.file).map_or("", |file| self.unit(file).source.snippet(span))
    }
}
