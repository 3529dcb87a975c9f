//! What each piece of a file is, for an editor that has no grammar of its own to colour by.

use super::Assistant;
use crate::source::{FileId, Span};
use crate::syntax::{Class, highlight};

impl Assistant {
    /// In order, and none over a line end. A declared name has its noun, such as "stat"; the rest
    /// are "keyword", "number", "text", "comment" or "operator".
    pub fn colours(&mut self, file: FileId) -> Vec<(Span, &'static str)> {
        let resolution = self.resolution(file);
        let text = self.source(file).text();
        let pieces = highlight(text).into_iter().filter_map(|(range, class)| {
            let declared =
                resolution.at(file, range.start as u32).filter(|it| it.span.range() == range);
            let noun = match class {
                Class::Name | Class::Keyword if declared.is_some() => declared?.noun,
                Class::Keyword => "keyword",
                Class::Number | Class::Dice => "number",
                Class::Text => "text",
                Class::Comment => "comment",
                Class::Operator => "operator",
                Class::Name | Class::Punctuation | Class::Invalid => return None,
            };
            let length = text[range.clone()].find(['\r', '\n']).unwrap_or(range.len());
            Some((Span::new(file, range.start..range.start + length), noun))
        });
        pieces.collect()
    }
}
