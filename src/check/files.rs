//! Which files each file can see through its imports.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph;
use crate::shared::{Layered, Paged};
use crate::source::{FileId, SourceFile, Span};
use crate::syntax::ast;

/// A parsed file, ready to be checked.
#[derive(Clone, Debug)]
pub(crate) struct ParsedFile {
    pub source: Arc<SourceFile>,
    pub ast: Arc<ast::File>,
    /// Its direct imports, with folders expanded.
    pub imports: Vec<FileId>,
    /// Those that are rosters, each with the template that its rows start from.
    pub rosters: Vec<(FileId, ast::Name)>,
    /// An import could not be read, so a name that seems unknown may well be declared.
    pub broken_import: bool,
    /// It is part of a built-in library, whose names an author's own may hide.
    pub built_in: bool,
}

/// A file's place in the order declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FileIndex(usize);

#[derive(Clone, Default)]
pub(super) struct ImportGraph {
    units: Paged<Arc<ParsedFile>>,
    visibilities: Paged<Arc<Visibility>>,
    positions: Layered<FileId, FileIndex>,
    /// The file that first imports each roster, and the template that it names.
    adopted: FxHashMap<FileId, (FileIndex, ast::Name)>,
}

/// The files that one file sees, itself among them.
#[derive(Default)]
pub(super) struct Visibility {
    bits: Vec<u64>,
    /// One of them has an import that could not be read.
    pub partial: bool,
}

impl Visibility {
    pub(super) fn sees(&self, FileIndex(file): FileIndex) -> bool {
        self.bits.get(file / 64).is_some_and(|word| word >> (file % 64) & 1 == 1)
    }

    fn include(&mut self, other: &Visibility) {
        self.partial |= other.partial;
        self.bits.iter_mut().zip(&other.bits).for_each(|(word, other)| *word |= other);
    }
}

impl super::Checked {
    /// In the order declared.
    pub(crate) fn files(&self) -> impl Iterator<Item = &ParsedFile> {
        self.tables.files.units()
    }

    pub(crate) fn file(&self, file: FileId) -> Option<&ParsedFile> {
        self.tables.files.position(file).map(|at| self.tables.files.unit(at))
    }

    /// A file, and all that it imports however indirectly.
    pub(crate) fn seen_from(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let files = &self.tables.files;
        let visibility = files.position(file).map(|at| files.visibility(at));
        let seen = files
            .units()
            .enumerate()
            .filter(move |(at, _)| visibility.is_some_and(|it| it.sees(FileIndex(*at))));
        seen.map(|(_, it)| it.source.id)
    }
}

impl ImportGraph {
    pub(super) fn add(&mut self, units: &[ParsedFile]) {
        let first = self.units.len();
        for unit in units {
            self.positions.insert(unit.source.id, FileIndex(self.units.len()));
            self.units.push(Arc::new(unit.clone()));
            self.visibilities.push(Arc::default());
        }
        let count = self.units.len();
        let new_imports = |file| self.imports(file).filter(|&import| import >= first).collect();
        for component in graph::components(first..count, new_imports) {
            let mut visibility = Visibility { bits: vec![0; count.div_ceil(64)], partial: false };
            for &file in &component.nodes {
                visibility.bits[file / 64] |= 1 << (file % 64);
                visibility.partial |= self.units[file].broken_import;
                self.imports(file)
                    .for_each(|import| visibility.include(&self.visibilities[import]));
            }
            let visibility = Arc::new(visibility);
            component.nodes.iter().for_each(|&file| self.visibilities[file] = visibility.clone());
        }
    }

    fn imports(&self, file: usize) -> impl Iterator<Item = usize> {
        self.units[file].imports.iter().filter_map(|id| Some(self.positions.get(id)?.0))
    }

    pub(super) fn position(&self, file: FileId) -> Option<FileIndex> {
        self.positions.get(&file).copied()
    }

    pub(super) fn unit(&self, FileIndex(file): FileIndex) -> &ParsedFile {
        &self.units[file]
    }

    /// Whether a name from this file, or from none, gives way to an author's own.
    pub(super) fn is_built_in(&self, file: Option<FileIndex>) -> bool {
        file.is_none_or(|file| self.unit(file).built_in)
    }

    /// A roster sees what its importer does, but does not pass that on to others that import it.
    pub(super) fn visibility(&self, file: FileIndex) -> &Visibility {
        let importer = self.adopted.get(&self.unit(file).source.id);
        &self.visibilities[importer.map_or(file, |(importer, _)| *importer).0]
    }

    pub(super) fn adopt(
        &mut self,
        roster: FileId,
        importer: FileId,
        template: &ast::Name,
    ) -> Option<&ParsedFile> {
        self.adopted.insert(roster, (self.position(importer)?, template.clone()));
        Some(self.unit(self.position(roster)?))
    }

    pub(super) fn template_of(&self, roster: FileId) -> Option<&ast::Name> {
        self.adopted.get(&roster).map(|(_, template)| template)
    }

    pub(super) fn units(&self) -> impl Iterator<Item = &ParsedFile> {
        self.units.iter().map(|unit| &**unit)
    }

    pub(super) fn snippet(&self, span: Span) -> &str {
        self.position(span.file).map_or("", |file| self.unit(file).source.snippet(span))
    }
}
