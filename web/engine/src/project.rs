//! The page's files, and the rules that they make.

use powlang::{LoadError, MemoryFiles, Rules};
use serde::Deserialize;

use crate::problem::{Answer, Problem};

/// Files in one folder, which may import each other.
#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Project {
    pub files: Vec<File>,
    /// The name of the file in the editor, which is the one that is played.
    pub open: String,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct File {
    pub name: String,
    pub text: String,
}

/// Keeps the rules of the latest project.
#[derive(Default)]
pub(crate) struct Loader(Option<(Project, Rules)>);

impl Loader {
    pub(crate) fn rules(&mut self, project: &Project) -> Answer<Rules> {
        if let Some((_, rules)) = self.0.as_ref().filter(|(latest, _)| latest == project) {
            return Ok(rules.clone());
        }
        let mut files = MemoryFiles::default();
        project.files.iter().for_each(|file| files.insert(&file.name, file.text.clone()));
        let rules = Rules::from_paths(files, &[&project.open]).map_err(|error| match error {
            LoadError::Path(error) => Problem::plain(error.message),
            LoadError::Mistakes { mut diagnostics, sources } => {
                diagnostics.retain(|it| it.is_error());
                Problem::all(&diagnostics, &sources)
            }
        })?;
        self.0 = Some((project.clone(), rules.clone()));
        Ok(rules)
    }
}
