//! What scripts have declared or imported on top of the files. It is kept as text, so that it can
//! be saved with the play and checked again against edited files.

use std::sync::Arc;

use compact_str::CompactString;

use super::rules::Rules;
use crate::diagnostic::state::StateWarning;
use crate::diagnostic::{Diagnostic, Mistake};
use crate::shared::{Layered, Paged, Shared};
use crate::source::SourceFile;
use crate::syntax::{self, ast};

/// What messages call the declarations when they are checked together.
const SOURCE: &str = "<declared in play>";

#[derive(Clone)]
pub(crate) struct ScriptDeclarations {
    /// The rules without any of it.
    pub files: Rules,
    all: Shared<Declarations>,
}

#[derive(Clone, Default)]
struct Declarations {
    texts: Paged<Arc<DeclarationText>>,
    /// Where each key first stands.
    positions: Layered<CompactString, usize>,
    /// The position of each that the latest script made, and whether it replaced another.
    latest: Vec<(usize, bool)>,
}

#[derive(Clone)]
struct DeclarationText {
    /// A later one with the same key replaces it: its name, or its text if it has no name.
    key: CompactString,
    doc: String,
    overrides: bool,
    /// From its keyword on.
    text: String,
}

/// Rules, unless they hold an error, and what was found in checking them.
type CheckedRules = (Option<Rules>, Vec<Diagnostic>);

impl Declarations {
    fn push(&mut self, new: DeclarationText) {
        if self.positions.get(&new.key).is_none() {
            self.positions.insert(new.key.clone(), self.texts.len());
        }
        self.texts.push(Arc::new(new));
    }
}

impl ScriptDeclarations {
    pub(super) fn new(files: &Rules) -> Self {
        Self { files: files.clone(), all: Shared::default() }
    }

    /// Checks saved declarations on top of `files`. One whose name the files now declare gives way.
    pub(super) fn read(files: &Rules, texts: &[String]) -> (Self, CheckedRules) {
        let (mut declared, mut found) = (Self::new(files), Vec::new());
        for text in texts {
            let source = files.sources().add(SOURCE, text);
            let (file, mistakes) = syntax::parse(&source);
            found.extend(mistakes);
            for declaration in declarations(&source, &file) {
                if !declaration.overrides && files.loaded.checked.find(&declaration.key).is_some() {
                    let name = declaration.key.to_string();
                    found.push(StateWarning::DeclaredInFilesNow { name }.at(None));
                } else {
                    declared.all.edit().push(declaration);
                }
            }
        }
        if found.iter().any(Diagnostic::is_error) {
            return (declared, (None, found));
        }
        let (rules, more) = declared.check();
        found.extend(more);
        (declared, (rules, found))
    }

    pub(super) fn texts(&self) -> Vec<String> {
        let text = |it: &Arc<DeclarationText>| {
            format!("{}{}{}", it.doc, if it.overrides { "override " } else { "" }, it.text)
        };
        self.all.texts.iter().map(text).collect()
    }

    /// The key of each declaration of the latest script that had any, and whether it replaces another.
    pub(crate) fn latest(&self) -> impl Iterator<Item = (&str, bool)> {
        self.all.latest.iter().map(|&(at, replaces)| (self.all.texts[at].key.as_str(), replaces))
    }

    /// Adds a script's declarations to those that `rules` has. Each replaces an earlier one of its name.
    pub(super) fn add(
        &mut self,
        rules: &Rules,
        source: &Arc<SourceFile>,
        file: ast::File,
    ) -> CheckedRules {
        let all = self.all.edit();
        let earlier = all.texts.len();
        all.latest.clear();
        for new in declarations(source, &file) {
            let same = all.positions.get(&new.key).copied();
            match same.filter(|&at| at < earlier && !all.latest.contains(&(at, true))) {
                Some(at) => {
                    let overrides = all.texts[at].overrides;
                    all.texts[at] = Arc::new(DeclarationText { overrides, ..new });
                    all.latest.push((at, true));
                }
                None => {
                    all.latest.push((all.texts.len(), false));
                    all.push(new);
                }
            }
        }
        let replaces = all.latest.iter().any(|&(_, replaces)| replaces);
        if replaces { self.check() } else { rules.extended(source.clone(), file) }
    }

    fn check(&self) -> CheckedRules {
        if self.all.texts.len() == 0 {
            return (Some(self.files.clone()), Vec::new());
        }
        let source = self.files.sources().add(SOURCE, self.texts().join("\n"));
        let (file, _) = syntax::parse(&source);
        self.files.extended(source, file)
    }
}

fn declarations(source: &SourceFile, file: &ast::File) -> Vec<DeclarationText> {
    let imports = file.imports.iter().map(|import| {
        let text = source.snippet(import.span).trim();
        DeclarationText {
            key: text.into(),
            doc: String::new(),
            overrides: false,
            text: text.into(),
        }
    });
    let others = file.declarations.iter().map(|declaration| {
        let ast::Declaration { heading, overrides, kind, span, .. } = declaration;
        let text = source.snippet(*span).trim();
        let text = text.strip_prefix("override").unwrap_or(text).trim_start();
        let key = match kind {
            ast::DeclarationKind::System { .. } => "the system".into(),
            ast::DeclarationKind::Test { .. } => format!("test {}", heading.name.text).into(),
            _ if heading.name.text.is_empty() => text.into(),
            _ => heading.name.text.clone(),
        };
        let doc = heading.doc.iter().flat_map(|doc| doc.lines()).map(|line| format!("## {line}\n"));
        DeclarationText { key, doc: doc.collect(), overrides: *overrides, text: text.into() }
    });
    imports.chain(others).collect()
}
