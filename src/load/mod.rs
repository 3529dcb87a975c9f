//! From paths to checked programs: reading, following imports, and checking each thing once.

mod bases;
mod each;
mod editor;
mod imports;
mod licences;
mod loaded;
mod order;
mod place;
mod roots;
mod store;

use std::path::Path;

use bases::Bases;
pub(crate) use editor::Resolution;
pub use licences::Licence;
pub(crate) use loaded::Loaded;
pub(crate) use place::FileLocation;
pub use roots::{LibraryFiles, PathError};
use store::Store;

use crate::check::ParsedFile;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Files, Sources};

/// Files that have been read and parsed, each once, with everything that they import.
///
/// Adding files gives their numbers. Those are then either loaded together as one program, or
/// checked each against what it imports.
pub struct Workspace {
    store: Store,
    bases: Bases,
}

impl Workspace {
    pub fn new(files: impl Files + 'static) -> Self {
        Self { store: Store::new(files), bases: Bases::default() }
    }

    pub fn sources(&self) -> &Sources {
        &self.store.sources
    }

    /// Adds a file that is at no path. It sees the files in `sees` as if it imported them, and its
    /// own imports start from the current folder.
    pub fn add_text(&mut self, name: &str, text: &str, sees: &[FileId]) -> FileId {
        self.add_bytes(name, text.as_bytes(), sees)
    }

    /// Checks the files and their imports as one program. What recent calls checked is reused.
    pub(crate) fn load(&mut self, roots: &[FileId]) -> Loaded {
        let (stage, diagnostics) = self.bases.check(&self.store, &order::of(&self.store, roots));
        Loaded::new(stage, self.sources(), roots.to_vec(), diagnostics)
    }

    /// As `load`, for a file whose first imports are the roots of `earlier`, at the cost of what it adds.
    pub(crate) fn load_after(&self, earlier: &Loaded, file: FileId) -> Loaded {
        let order = order::after(&self.store, &[file], |it| earlier.checked.file(it).is_some());
        earlier.extend(&self.store, &order.files, vec![file])
    }

    /// Checks each file against only what it imports. Gives each diagnostic once, sorted.
    pub fn check_each(&self, roots: &[FileId]) -> Vec<Diagnostic> {
        let programs = each::programs(&self.store, roots, |_| false);
        let claim = |loaded: &Loaded| loaded.checked.exported_names(&loaded.roots);
        let (exported_names, mut diagnostics) = each::visit(&self.store, programs, claim);
        diagnostics.extend(crate::check::clashes(exported_names.into_iter().flatten()));
        crate::diagnostic::sorted(diagnostics, self.sources())
    }

    /// As `check_each`, and hands each file's program to `visit`, on any thread and in any order.
    ///
    /// Files that import each other in a circle share one program, whose `roots` lists them. One
    /// that holds a test gets its own, since the order declared depends on where it starts,
    /// unless there are very many.
    #[cfg(feature = "cli")]
    pub(crate) fn visit_each<T: Send>(
        &self,
        roots: &[FileId],
        visit: impl Fn(&Loaded) -> T + Send + Sync,
    ) -> (Vec<T>, Vec<Diagnostic>) {
        use crate::syntax::ast::{Declaration, DeclarationKind};
        let is_test = |it: &Declaration| matches!(it.kind, DeclarationKind::Test { .. });
        let holds_test = |file| self.unit(file).ast.declarations.iter().any(is_test);
        each::visit(&self.store, each::programs(&self.store, roots, holds_test), visit)
    }

    /// Lays an editor's text over the file at `path`, or with `None` takes it away. The file keeps
    /// its number, and only what depends on it is checked again.
    ///
    /// A path that appears or vanishes may change any import, so that has the effect of `reload`.
    pub(crate) fn edit(&mut self, path: &Path, text: Option<String>) {
        let before = self.store.files.locate(path).ok();
        match text {
            Some(text) => self.store.files.insert(path, text),
            None => self.store.files.remove(path),
        }
        match before.filter(|entry| self.store.files.locate(path).is_ok_and(|now| now == *entry)) {
            Some(entry) => {
                if let Some(file) = self.store.read_again(entry.real_path) {
                    self.bases.forget(file);
                }
            }
            None => self.reload(),
        }
    }

    /// Forgets all that was read, other than an editor's texts. Earlier file numbers lapse.
    pub(crate) fn reload(&mut self) {
        self.store.clear();
        self.bases = Bases::default();
    }

    pub(crate) fn unit(&self, file: FileId) -> &ParsedFile {
        &self.store.module(file).unit
    }

    /// Where a file was read from.
    pub(crate) fn place(&self, file: FileId) -> Option<&FileLocation> {
        self.store.modules.get(&file)?.place.as_ref()
    }

    /// What kept a file from being decoded or parsed.
    pub(crate) fn reading_diagnostics(&self, file: FileId) -> &[Diagnostic] {
        &self.store.module(file).reading_diagnostics
    }

    /// The files and all that they import, in the order declared.
    pub(crate) fn closure(&self, roots: &[FileId]) -> Vec<FileId> {
        order::of(&self.store, roots).files
    }
}

#[cfg(test)]
mod tests;
