//! Says where each construct is spaced and where it may break. A line breaks only where the
//! language lets it go on: after an operator or a comma, inside brackets, or before `then` or `else`.

use pretty::{Arena, DocAllocator, DocBuilder};

use super::cursor::{Between, Cursor};
use crate::syntax::grammar::{Node, Nodes, Rule};
use crate::syntax::token::Token;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

const INDENT: isize = 2;

/// A list of items no longer than this fills its lines.
const SHORT_ITEM: u32 = 16;

pub(super) struct Printer<'a> {
    arena: &'a Arena<'a>,
    text: &'a str,
    cursor: Cursor<'a>,
    /// Whether what goes before the next token has been written.
    spaced: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(arena: &'a Arena<'a>, text: &'a str, tokens: &'a [Token]) -> Self {
        Self { arena, text, cursor: Cursor::new(text, tokens), spaced: false }
    }

    pub(super) fn file(&mut self, mut lines: Nodes) -> Doc<'a> {
        let mut between = self.cursor.between();
        let mut doc = self.arena.nil();
        if !between.comments.is_empty() {
            doc += between.comments.remove(0).1;
            doc += self.comments(&between);
            doc += lines.peek().map(|_| self.line_ends(between.line_ends));
        }
        self.spaced = true;
        doc += lines.next().map(|first| self.node(first));
        doc + self.lines(lines, self.arena.hardline()) + self.last_comments().0
    }

    // ---- What goes between tokens

    /// One line end, or two where the author left a blank line.
    fn line_ends(&self, count: usize) -> Doc<'a> {
        let line_end = self.arena.hardline();
        if count > 1 { line_end.clone() + line_end } else { line_end }
    }

    /// The comments, without the line end that must follow the last.
    fn comments(&self, between: &Between<'a>) -> Doc<'a> {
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
    fn last_comments(&mut self) -> (Doc<'a>, bool) {
        let between = self.cursor.between();
        self.spaced = true;
        (self.comments(&between), !between.comments.is_empty())
    }

    /// `wanted`, unless comments stand here, which end the line.
    fn gap(&mut self, wanted: Doc<'a>) -> Doc<'a> {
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

    fn glue(&mut self) -> Doc<'a> {
        self.gap(self.arena.nil()).nest(INDENT)
    }

    /// The gap before the next token where its construct asks for no other.
    fn usual_gap(&mut self) -> Doc<'a> {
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
        gap.nest(INDENT)
    }

    fn token(&mut self) -> Doc<'a> {
        let gap = self.usual_gap();
        self.spaced = false;
        gap + self.arena.text(self.cursor.take())
    }

    fn tokens_until(&mut self, offset: u32) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while self.cursor.peek(offset).is_some() {
            doc += self.token();
        }
        doc
    }

    // ---- Constructs

    fn node(&mut self, node: Node) -> Doc<'a> {
        if node.rule() == Rule::dice {
            return self.dice(node);
        }
        let gap = match node.rule() {
            Rule::arguments | Rule::parameters | Rule::index | Rule::domain => self.glue(),
            _ => self.usual_gap(),
        };
        gap + match node.rule() {
            rule if is_body(rule) => self.body(node).group(),
            Rule::arguments | Rule::parameters | Rule::list => self.list(node),
            Rule::bracketed => self.bracketed(node),
            Rule::expr | Rule::item => self.chain(node, INDENT),
            // Deeper than the block that follows.
            Rule::header => self.chain(node, 2 * INDENT),
            Rule::conditional => self.conditional(node, INDENT),
            Rule::pattern => self.pattern(node),
            Rule::negate => self.token() + self.glue(),
            Rule::text => {
                self.spaced = false;
                self.arena.text(self.cursor.take_text(node.span().end))
            }
            _ => self.sequence(node),
        }
    }

    /// Words and parts in a row, which may break after an `=` or before an `else`.
    fn sequence(&mut self, node: Node) -> Doc<'a> {
        let mut doc = self.arena.nil();
        for child in node.children() {
            let start = child.span().start;
            if self.cursor.peek(start) == Some("else") {
                let reason = self.gap(self.arena.line()) + self.token() + self.node(child);
                doc += reason.nest(INDENT).group();
                continue;
            }
            doc += self.tokens_until(start);
            let is_value = matches!(self.cursor.previous, "=" | "=>") && child.rule() == Rule::expr;
            doc += if is_value && !hangs(child) {
                (self.gap(self.arena.line()) + self.chain(child, 0)).nest(INDENT).group()
            } else {
                self.node(child)
            };
        }
        doc + self.tokens_until(node.span().end)
    }

    fn spans_lines(&self, node: Node) -> bool {
        self.text[node.span().range()].contains(['\n', '\r'])
    }

    /// Lines in braces. They stay on one line if they were written so and their group fits.
    fn body(&mut self, node: Node) -> Doc<'a> {
        let arena = self.arena;
        let mut lines = node.children();
        let line = if self.spans_lines(node) && lines.peek().is_some() {
            arena.hardline()
        } else {
            arena.line()
        };
        let commas = matches!(node.rule(), Rule::variants | Rule::arms);
        let open = self.token();
        let mut inside = arena.nil();
        if let Some(first) = lines.next() {
            inside += self.first_gap(line.clone()) + self.node(first);
            inside += self
                .lines(lines, arena.nil().flat_alt(if commas { "," } else { ";" }) + line.clone());
        }
        let (comments, commented) = self.last_comments();
        let last = if commented {
            arena.hardline()
        } else if node.children().peek().is_none() {
            arena.space()
        } else {
            line
        };
        open + (inside + comments).nest(INDENT) + last + self.token()
    }

    /// The gap after a `{`, where a blank line is dropped unless it follows a comment's own line.
    fn first_gap(&mut self, line: Doc<'a>) -> Doc<'a> {
        let mut between = self.cursor.between();
        self.spaced = true;
        let Some(first) = between.comments.first_mut() else { return line };
        first.0 = first.0.min(1);
        self.comments(&between) + self.line_ends(between.line_ends)
    }

    /// Each line with what goes before it.
    fn lines<'t>(&mut self, lines: impl Iterator<Item = Node<'t>>, separator: Doc<'a>) -> Doc<'a> {
        let mut doc = self.arena.nil();
        for line in lines {
            let between = self.cursor.between();
            self.spaced = true;
            doc += match between.line_ends {
                0 => separator.clone(),
                count => self.comments(&between) + self.line_ends(count),
            };
            doc += self.node(line);
        }
        doc
    }

    /// Items in brackets: all on one line, or else each on its own, with a last comma.
    fn list(&mut self, node: Node) -> Doc<'a> {
        let arena = self.arena;
        let is_short = |item: Node| item.span().end - item.span().start <= SHORT_ITEM;
        let fills = node.rule() == Rule::list && node.children().all(is_short);
        let open = self.token();
        let (mut inside, mut last) = (arena.nil(), None);
        for child in node.children() {
            inside += match (last.replace(child.rule()), child.rule()) {
                (None, _) => self.gap(arena.line_()),
                (Some(Rule::name), _) => self.token(),
                (_, Rule::source) => self.gap(arena.line()),
                _ => {
                    arena.text(",") + self.gap(if fills { arena.softline() } else { arena.line() })
                }
            };
            inside += self.node(child);
        }
        if last.is_some_and(|rule| rule != Rule::source) {
            inside += arena.text(",").flat_alt(arena.nil());
        }
        self.closed(open, inside, last.is_some())
    }

    fn bracketed(&mut self, node: Node) -> Doc<'a> {
        let open = self.token();
        let inside = self.gap(self.arena.line_()) + self.chain(node.first(), 0);
        self.closed(open, inside, true)
    }

    fn closed(&mut self, open: Doc<'a>, inside: Doc<'a>, may_break: bool) -> Doc<'a> {
        let (comments, commented) = self.last_comments();
        let last = match (commented, may_break) {
            (true, _) => self.arena.hardline(),
            (false, true) => self.arena.line_(),
            (false, false) => self.arena.nil(),
        };
        (open + (inside + comments).nest(INDENT) + last + self.token()).group()
    }

    fn chain(&mut self, node: Node, indent: isize) -> Doc<'a> {
        let nodes: Vec<Node> = node.children().collect();
        match nodes[..] {
            [only] if only.rule() == Rule::conditional => self.conditional(only, indent),
            // What ends in a block stays beside it.
            _ if hangs(node) => self.operands(&nodes),
            _ => self.operation(&nodes, indent),
        }
    }

    /// Breaks after the loosest operators first.
    fn operation(&mut self, nodes: &[Node], indent: isize) -> Doc<'a> {
        const LOOSEST_FIRST: [&[&str]; 5] = [
            &["or"],
            &["and"],
            &["==", "!=", "<", "<=", ">", ">=", "≠", "≤", "≥", "in"],
            &["+", "-", "−", "–"],
            &["*", "/", "×", "÷"],
        ];
        let text = self.text;
        let is_among = |node: &Node, signs: &[&str]| {
            node.rule() == Rule::operator && signs.contains(&&text[node.span().range()])
        };
        let present = |signs: &&[&str]| nodes.iter().any(|node| is_among(node, signs));
        let Some(signs) = LOOSEST_FIRST.into_iter().find(present) else {
            return self.operands(nodes);
        };
        let mut doc = self.arena.nil();
        for (index, side) in nodes.split(|node| is_among(node, signs)).enumerate() {
            doc += match index {
                0 => self.operation(side, indent.max(INDENT)),
                _ => {
                    let sign = self.token();
                    sign + (self.gap(self.arena.line()) + self.operation(side, INDENT)).nest(indent)
                }
            };
        }
        doc.group()
    }

    fn operands(&mut self, nodes: &[Node]) -> Doc<'a> {
        let mut doc = self.arena.nil();
        for &node in nodes {
            doc += match &self.text[node.span().range()] {
                ".." => self.glue() + self.token() + self.glue(),
                _ => self.node(node),
            };
        }
        doc
    }

    fn pattern(&mut self, node: Node) -> Doc<'a> {
        let mut doc = self.arena.nil();
        for child in node.children() {
            doc += self.glue() + self.node(child);
        }
        doc + self.tokens_until(node.span().end)
    }

    fn conditional(&mut self, node: Node, indent: isize) -> Doc<'a> {
        // Blocks written on one line open out together.
        let together = !self.spans_lines(node);
        let (mut doc, mut last_value) = (self.arena.nil(), None);
        for part in node.children() {
            let value =
                if part.rule() == Rule::branch { part.children().last() } else { Some(part) };
            let branch = |this: &mut Self| this.branch(part, together);
            doc += match std::mem::replace(&mut last_value, value) {
                None => branch(self),
                Some(block) if block.rule() == Rule::block => {
                    let stacked = self.cursor.at_line_end() && !self.spans_lines(block);
                    let gap = if stacked { self.arena.hardline() } else { self.arena.space() };
                    self.gap(gap) + self.token() + branch(self)
                }
                Some(_) => (self.gap(self.arena.line()) + self.token() + branch(self)).nest(indent),
            };
        }
        doc.group()
    }

    fn branch(&mut self, node: Node, together: bool) -> Doc<'a> {
        let (mut doc, mut value) = (self.arena.nil(), node);
        if node.rule() == Rule::branch {
            let mut parts = node.children();
            doc += self.token() + self.node(parts.presume());
            value = parts.presume();
        }
        doc + match value.rule() {
            Rule::block if together => self.usual_gap() + self.body(value),
            Rule::expr => {
                let then = self.gap(self.arena.line()) + self.token() + self.node(value);
                then.nest(INDENT).group()
            }
            _ => self.node(value),
        }
    }

    /// Dice hold no spaces, but for those inside their brackets. Their first token may have gone
    /// with the count.
    fn dice(&mut self, node: Node) -> Doc<'a> {
        let span = node.span();
        let has_count =
            self.text[..span.start as usize].ends_with(|c: char| c == ')' || c.is_ascii_digit());
        let mut doc = if has_count { self.arena.nil() } else { self.usual_gap() };
        let parts = node.children().flat_map(|part| match part.rule() {
            Rule::dice_modifier | Rule::faces => part.children().collect(),
            _ => vec![part],
        });
        for inner in parts.filter(|part| matches!(part.rule(), Rule::bracketed | Rule::item)) {
            doc += self.glued_until(inner.span().start);
            if inner.rule() == Rule::bracketed || self.cursor.previous == "{" {
                doc += self.glue();
            }
            doc += self.node(inner);
        }
        doc + self.glued_until(span.end)
    }

    fn glued_until(&mut self, offset: u32) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while self.cursor.peek(offset).is_some() {
            doc += self.glue() + self.token();
        }
        doc
    }
}

fn is_body(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::block
            | Rule::clauses
            | Rule::parts
            | Rule::sheet
            | Rule::settings
            | Rule::variants
            | Rule::arms
    )
}

/// Whether a value has braces of its own to open out, or is one list.
fn hangs(value: Node) -> bool {
    let has_braces = |node: Node| match node.rule() {
        Rule::conditional => node.first().children().any(|part| part.rule() == Rule::block),
        rule => matches!(rule, Rule::selection | Rule::odds),
    };
    let mut nodes = value.children();
    nodes.clone().any(has_braces) || nodes.maybe(Rule::list).is_some() && nodes.peek().is_none()
}
