//! What may be typed next. The line is seldom whole, so `place` goes by tokens alone; `scope` adds
//! what the checker knows of the rest, and `expect` picks among the `offers`.

mod expect;
mod offers;
pub(super) mod place;
mod scope;

use std::path::Path;

use offers::Offers;
use place::Place;
use rustc_hash::FxHashSet;
use scope::Scope;

use super::tokens::{Token, tokens};
use super::{Assistant, Origin};
use crate::source::{EntryKind, FileId, Span, is_pow};
use crate::syntax::Class;

/// Past this, only those that hold what has been typed are listed, and no more than this of them.
const MOST_COMPLETIONS: usize = 1000;

/// Far deeper than brackets can be parsed. Each level costs a pass over the tokens.
const DEEPEST: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The half-typed word, up to the cursor.
    pub replaces: Span,
    /// Likeliest first. Narrowing them to what has been typed is left to the editor.
    pub items: Vec<Completion>,
    /// There were too many to list, so ask again after the next letter.
    pub partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    /// What to write: the label, and for a field or a named argument its ` = `.
    pub text: String,
    /// "stat", "variant", "keyword".
    pub noun: &'static str,
    /// Its type, or how it is written.
    pub detail: String,
    /// Markdown.
    pub doc: Option<String>,
}

impl Completion {
    fn plain(label: &str, noun: &'static str) -> Self {
        Self { label: label.into(), text: label.into(), noun, detail: noun.into(), doc: None }
    }
}

impl Assistant {
    pub fn complete(&mut self, file: FileId, offset: u32) -> Completions {
        let source = self.workspace.unit(file).source.clone();
        let cursor = source.text.floor_char_boundary(offset as usize);
        let mut tokens =
            tokens(&source.text, self.declaration_start(file, cursor)..source.text.len());
        let before = &tokens[..tokens.partition_point(|token| token.start < cursor)];
        let (start, items) = match before {
            [.., import, path] if import.text == "import" && is_inside_text(path, cursor) => {
                self.paths(file, path, cursor)
            }
            [.., last] if cursor <= last.end() && !admits_name(last, cursor) => {
                (cursor, Vec::new())
            }
            _ => {
                let word = before.last().filter(|last| cursor <= last.end() && last.is_word());
                let start = word.map_or(cursor, |word| word.start);
                tokens.retain(|token| token.class != Class::Comment);
                (start, self.names(file, &tokens, start))
            }
        };
        Completions::new(items, Span::new(file, start..cursor), &source.text[start..cursor])
    }

    /// Where the last declaration before an offset starts. Reading from there, a bracket left open
    /// higher up does no harm.
    pub(super) fn declaration_start(&self, file: FileId, offset: usize) -> usize {
        let declarations = self.workspace.unit(file).ast.declarations.iter();
        let starts = declarations.map(|declaration| declaration.span.start as usize);
        starts.filter(|&start| start <= offset).max().unwrap_or(0)
    }

    fn names(&mut self, file: FileId, tokens: &[Token], start: usize) -> Vec<Completion> {
        let resolution = self.resolution(file);
        let count = tokens.partition_point(|token| token.start < start);
        let gap = tokens[..count].last().map_or(start, Token::end)..start;
        let place = Place::after(tokens, count, self.source(file).text[gap].contains(['\n', '\r']));
        if place.frames.len() > DEEPEST {
            return Vec::new();
        }
        let scope = Scope::new(&resolution, file, &place);
        let mut offers = Offers { scope: &scope, list: Vec::new() };
        offers.gather();
        offers.list
    }

    /// The files and folders that can carry on the path of an `import`, and where its last step starts.
    fn paths(&self, file: FileId, path: &Token, cursor: usize) -> (usize, Vec<Completion>) {
        let typed = path.text[..cursor - path.start].trim_start_matches(['"', '“', '”']);
        let (steps, last) = typed.rsplit_once('/').unwrap_or(("", typed));
        let Origin::Own(own) = self.origin(file) else { return (cursor, Vec::new()) };
        let (files, folder) = (self.workspace.files(), own.with_file_name("").join(steps));
        let mut names = files.names_in(&folder);
        names.retain(|name| !name.starts_with('.') && folder.join(name) != own);
        let offer = |name: &String| match files.locate(&folder.join(name)).ok()?.kind {
            EntryKind::Folder => Some(Completion::plain(name, "folder")),
            _ => is_pow(Path::new(name)).then(|| Completion::plain(name, "file")),
        };
        (cursor - last.len(), names.iter().filter_map(offer).collect())
    }
}

impl Completions {
    fn new(mut items: Vec<Completion>, replaces: Span, typed: &str) -> Self {
        // An inner name hides an outer one.
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.text.clone()));
        let partial = items.len() > MOST_COMPLETIONS;
        if partial {
            let typed = typed.to_lowercase();
            items.retain(|item| item.label.to_lowercase().contains(&typed));
            items.sort_by_cached_key(|item| !item.label.to_lowercase().starts_with(&typed));
            items.truncate(MOST_COMPLETIONS);
        }
        Self { replaces, items, partial }
    }
}

fn is_inside_text(token: &Token, cursor: usize) -> bool {
    let is_closed = token.text.chars().skip(1).last().is_some_and(|last| matches!(last, '"' | '”'));
    token.class == Class::Text && (cursor < token.end() || cursor == token.end() && !is_closed)
}

/// Whether a name could be in the making where the cursor is within or at the end of a token.
fn admits_name(token: &Token, cursor: usize) -> bool {
    match token.class {
        Class::Text => cursor == token.end() && token.opens(),
        Class::Comment | Class::Dice | Class::Invalid => false,
        Class::Number => token.is_word(),
        _ => token.is_word() || cursor == token.end(),
    }
}
