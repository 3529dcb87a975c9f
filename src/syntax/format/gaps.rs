//! What goes between two tokens: a space, nothing, a place to break, or comments.

use pretty::{DocAllocator, DocBuilder};

use super::cursor::Between;
use super::printer::{Doc, INDENT, Printer};

impl<'a> Printer<'a> {
    /// One line end, or two where the author left a blank line.
    pub(super) fn line_ends(&self, count: usize) -> Doc<'a> {
        let line_end = self.arena.hardline();
        if count > 1 { line_end.clone() + line_end } else { line_end }
    }

    /// The comments, without the line end that must follow the last.
    pub(super) fn comments(&self, between: &Between<'a>) -> Doc<'a> {
        self.arena.concat(between.comments.iter().map(|&(line_ends, comment)| match line_ends {
            // It takes no room, so that a long comment never breaks the code before it.
            0 => {
                let comment = self.arena.text(format!("  {comment}")).into_doc();
                let comment = match &*comment {
                    pretty::Doc::RenderLen(_, text) => *text,
                    _ => comment,
                };
                DocBuilder(self.arena, pretty::Doc::RenderLen(0, comment).into())
            }
            _ => self.line_ends(line_ends) + comment,
        }))
    }

    /// The comments before a closing bracket or the end of the file, and whether there are any.
    pub(super) fn last_comments(&mut self) -> (Doc<'a>, bool) {
        let between = self.cursor.between();
        self.spaced = true;
        (self.comments(&between), !between.comments.is_empty())
    }

    /// `wanted`, unless comments stand here, which end the line.
    pub(super) fn gap(&mut self, wanted: Doc<'a>) -> Doc<'a> {
        if std::mem::replace(&mut self.spaced, true) {
            return self.arena.nil();
        }
        let between = self.cursor.between();
        self.gap_with(&between, wanted)
    }

    fn gap_with(&self, between: &Between<'a>, wanted: Doc<'a>) -> Doc<'a> {
        if between.comments.is_empty() {
            wanted
        } else {
            self.comments(between) + self.arena.hardline()
        }
    }

    pub(super) fn glue(&mut self) -> Doc<'a> {
        let gap = self.gap(self.arena.nil());
        self.indented(gap)
    }

    /// The gap before the next token where its construct asks for no other.
    pub(super) fn usual_gap(&mut self) -> Doc<'a> {
        if std::mem::replace(&mut self.spaced, true) {
            return self.arena.nil();
        }
        let between = self.cursor.between();
        let gap = match (self.cursor.previous, self.cursor.peek(u32::MAX)) {
            ("(" | "[" | ".", _) | (_, Some(")" | "]" | ":" | ".")) => {
                self.gap_with(&between, self.arena.nil())
            }
            _ if between.comma => {
                self.arena.text(",") + self.gap_with(&between, self.arena.softline())
            }
            _ => self.gap_with(&between, self.arena.space()),
        };
        self.indented(gap)
    }

    /// `pretty` indents a new line as it would what follows, so something must follow in the nest.
    fn indented(&self, gap: Doc<'a>) -> Doc<'a> {
        (gap + DocBuilder(self.arena, pretty::Doc::BorrowedText("").into())).nest(INDENT)
    }

    pub(super) fn token(&mut self) -> Doc<'a> {
        let gap = self.usual_gap();
        self.spaced = false;
        gap + self.arena.text(self.cursor.take())
    }

    pub(super) fn tokens_until(&mut self, offset: u32) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while self.cursor.peek(offset).is_some() {
            doc += self.token();
        }
        doc
    }
}
