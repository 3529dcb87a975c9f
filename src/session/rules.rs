//! A checked program that can be played.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::Override;
use crate::cards::{Card, Press};
use crate::diagnostic::state::StateMistake;
use crate::diagnostic::{Diagnosed, Diagnostic, Look, Mistake};
use crate::load::{LibraryFiles, Licence, Loaded, PathError, Workspace};
use crate::source::{FileId, Files, MemoryFiles, SourceFile, Sources};
use crate::state::Migrations;
use crate::syntax::ast;
use crate::vm::Engine;

/// A program with no errors. Clones share it, on any thread.
#[derive(Clone)]
pub struct Rules {
    pub(crate) loaded: Arc<Loaded>,
    pub(crate) engine: Arc<Engine>,
    /// Where a script's imports and declarations are added.
    pub(crate) workspace: Arc<Mutex<Workspace>>,
    /// What the engine's sheets have that the files' do not.
    pub(super) lines: Arc<[Override]>,
}

/// Why rules could not be loaded. It displays as the command would print it.
#[derive(Debug)]
pub enum LoadError {
    /// A path leads to nothing that can be read.
    Path(PathError),
    /// The files have errors. Their warnings are listed too.
    Mistakes { diagnostics: Vec<Diagnostic>, sources: Sources },
}

impl Rules {
    /// Loads files, folders and built-in libraries as one program, as `pow run` does.
    pub fn from_paths(
        files: impl Files + 'static,
        paths: &[impl AsRef<Path>],
    ) -> Result<Self, LoadError> {
        let mut workspace = Workspace::new(files);
        let libraries = LibraryFiles::among(paths.len());
        let roots = workspace.add_paths(paths, libraries).map_err(LoadError::Path)?;
        Self::from_workspace(workspace, &roots)
    }

    /// Loads one text, which may import the built-in libraries. Messages call it `name`.
    pub fn from_text(name: &str, text: &str) -> Result<Self, LoadError> {
        let mut workspace = Workspace::new(MemoryFiles::default());
        let root = workspace.add_text(name, text, &[]);
        Self::from_workspace(workspace, &[root])
    }

    /// Loads some of a workspace's files, with all that they import.
    pub fn from_workspace(mut workspace: Workspace, roots: &[FileId]) -> Result<Self, LoadError> {
        let loaded = workspace.load(roots);
        if loaded.has_errors {
            let Loaded { diagnostics, sources, .. } = loaded;
            return Err(LoadError::Mistakes { diagnostics, sources });
        }
        Ok(Self::new(workspace, loaded))
    }

    /// For what the workspace has loaded without an error.
    pub(crate) fn new(workspace: Workspace, loaded: Loaded) -> Self {
        let workspace = Arc::new(Mutex::new(workspace));
        Self { engine: loaded.engine(), loaded: Arc::new(loaded), workspace, lines: Arc::default() }
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.loaded.diagnostics
    }

    /// The card of the power, condition or trait with this name or title.
    pub fn card(&self, name: &str) -> Option<Card> {
        let press = Press::new(&self.engine);
        press.card(press.find(name)?)
    }

    /// The licences to pass on with these rules, or with their cards.
    pub fn licences(&self) -> Result<Vec<Licence>, PathError> {
        self.workspace.lock().unwrap_or_else(PoisonError::into_inner).licences(&self.loaded.roots)
    }

    pub(super) fn migrations(&self) -> Diagnosed<Migrations> {
        let workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let files = workspace
            .migrations(&self.loaded.roots)
            .map_err(|error| vec![StateMistake::WrongMigration { why: error.message }.at(None)])?;
        let mut migrations = Migrations::default();
        for (name, text) in files {
            migrations.add(&self.sources().add(name, text))?;
        }
        Ok(migrations)
    }

    /// The texts that diagnostics point into, scripts included.
    pub fn sources(&self) -> &Sources {
        &self.loaded.sources
    }

    /// Whether one is a clone of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.engine, &other.engine)
    }

    /// These rules with a script's imports and declarations, unless they hold an error, and what
    /// was found in them.
    pub(crate) fn extended(
        &self,
        source: Arc<SourceFile>,
        declarations: ast::File,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let mut workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let file = workspace.add_parsed(source, declarations, &self.loaded.roots);
        let loaded = workspace.load_after(&self.loaded, file);
        drop(workspace);
        let mut found = loaded.diagnostics.clone();
        found.retain(|it| !self.warnings().contains(it));
        if loaded.has_errors {
            return (None, found);
        }
        let extended = Self {
            engine: loaded.engine(),
            loaded: Arc::new(loaded),
            workspace: self.workspace.clone(),
            lines: Arc::default(),
        };
        let with_override = |rules: Self, line| rules.with_override(line).map(|(rules, _)| rules);
        match self.lines.iter().try_fold(extended, with_override) {
            Ok(extended) => (Some(extended), found),
            Err(errors) => (None, [found, errors].concat()),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(error) => out.write_str(&error.message),
            Self::Mistakes { diagnostics, sources } => diagnostics
                .iter()
                .try_for_each(|it| writeln!(out, "{}", it.render(sources, Look::default()))),
        }
    }
}

impl std::error::Error for LoadError {}

impl fmt::Debug for Rules {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = self.loaded.roots.iter().map(|&file| self.sources().get(file).name());
        out.debug_tuple("Rules").field(&names.collect::<Vec<_>>()).finish()
    }
}
