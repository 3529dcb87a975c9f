//! A doc comment's Markdown as paragraphs, lists and tables, with its formulas worked out. Raw HTML
//! in it is only text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Line, Link, Phrase, Reader, Style, name_in, title, title_of};
use crate::check::Item;
use crate::check::typed::{Body, Context, ExprKind, Heading, Type, braces};
use crate::source::Span;

/// Lists that are nested deeper are shown at this depth.
const MAX_DEPTH: usize = 4;
/// While the Markdown is read, each figure is one character of this private plane, so that a `*` in
/// its formula is not taken for emphasis.
const FIRST_STAND_IN: u32 = 0x10_0000;

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Lines(Vec<Line>),
    /// The name of a mode.
    Heading(Phrase),
    Paragraph(Phrase),
    /// An item of a list, with its number if it has one. The outermost are at depth 0.
    Item {
        depth: usize,
        number: Option<u64>,
        text: Phrase,
    },
    /// The first row is the heading.
    Table(Vec<Vec<Phrase>>),
}

impl Block {
    /// Each block with the blank line that goes before it, which the items of one list do without.
    pub(crate) fn spaced(blocks: &[Self]) -> impl Iterator<Item = (&'static str, &Self)> {
        let is_item = |at: usize| matches!(blocks[at], Self::Item { .. });
        let gap = move |at: usize| if at > 0 && is_item(at) && is_item(at - 1) { "" } else { "\n" };
        blocks.iter().enumerate().map(move |(at, block)| (gap(at), block))
    }

    pub(crate) fn words(&self, between: &str) -> Phrase {
        Phrase::joined(self.phrases().into_iter().cloned(), between)
    }

    pub(crate) fn phrases(&self) -> Vec<&Phrase> {
        match self {
            Self::Lines(lines) => lines.iter().flat_map(|it| [&it.label, &it.value]).collect(),
            Self::Heading(text) | Self::Paragraph(text) | Self::Item { text, .. } => vec![text],
            Self::Table(rows) => rows.iter().flatten().collect(),
        }
    }
}

#[derive(Default)]
struct Prose {
    blocks: Vec<Block>,
    text: Phrase,
    /// That of each open tag.
    styles: Vec<Style>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Whether the text begins an item.
    marked: bool,
    rows: Vec<Vec<Phrase>>,
    figures: Vec<Block>,
}

impl<'a> Reader<'a> {
    /// A doc comment that is that of the declaration `of`, or stands inside it.
    pub(super) fn prose(&self, of: &Heading, doc: Option<&str>) -> Vec<Block> {
        let (mut prose, mut markdown) = (Prose::default(), String::new());
        let mut fenced = false;
        for line in doc.iter().flat_map(|doc| doc.split_inclusive('\n')) {
            let mut copied = 0;
            fenced ^= line.trim().starts_with("```");
            for place in braces(line).into_iter().filter(|_| !fenced) {
                let stand_in = char::from_u32(FIRST_STAND_IN + prose.figures.len() as u32);
                let figure = self.figure_in(of, &line[place.clone()]);
                if let Some((figure, stand_in)) = figure.zip(stand_in) {
                    prose.figures.push(figure);
                    markdown += &format!("{}{stand_in}", &line[copied..place.start]);
                    copied = place.end;
                }
            }
            markdown += &line[copied..];
        }
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            let style = prose.styles.last().cloned().unwrap_or_default();
            match event {
                Event::Start(tag) => prose.open(&tag, style),
                Event::End(tag) => prose.close(tag),
                Event::Code(code) => prose.text.push(self.code(&code, style)),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    prose.write(&text, &style)
                }
                Event::SoftBreak => prose.text.push(Phrase::styled(" ", style)),
                _ => prose.flush(),
            }
        }
        prose.blocks
    }

    /// A `{formula}` as a table, or else as the words of a paragraph.
    fn figure_in(&self, of: &Heading, written: &str) -> Option<Block> {
        let formulas = self.press.formulas(of.span, written);
        let read = |reader: &Self| {
            let body = formulas.iter().find(|it| reader.this.is_none() || reader.declares(it))?;
            Some(reader.read_with(body, self.blanks(body)))
        };
        let is_list = matches!(formulas.first()?.expr.ty, Type::List(_));
        let table = is_list.then(|| self.records(&read(self)?)).flatten();
        // A condition's parameter stands where its value would: "DC *dc*".
        let blank = match formulas[0].expr.kind {
            ExprKind::Context(of @ Context::Argument(_)) => self.name(of).map(Phrase::slanted),
            _ => None,
        };
        let words = || blank.or_else(|| self.by_mode(|it| Some(it.words(&read(it)?))));
        table.or_else(|| words().map(Block::Paragraph))
    }

    /// Whether it has every input and `let` that a formula reads.
    pub(super) fn declares(&self, Body { expr, .. }: &Body) -> bool {
        let has = |id| self.clause_of(Context::UseVar(id)).is_some();
        !expr.any(|it| matches!(it.kind, ExprKind::Context(Context::UseVar(id)) if !has(id)))
    }

    /// The first paragraph of a doc comment that stands with what is written at `span`.
    pub(super) fn summary(&self, span: Span, doc: &Option<String>) -> Option<Phrase> {
        let first = self.prose(self.author(span)?, doc.as_ref()?.split("\n\n").next());
        Some(Phrase::joined(first.iter().map(|it| it.words(" ")), " "))
    }

    /// A declared name between backticks reads as its title, and leads to its card.
    fn code(&self, code: &str, style: Style) -> Phrase {
        let parameters = match self.item {
            Some(Item::Condition(id)) => &self.program.conditions[id].parameters[..],
            Some(Item::Function(id)) => &self.program.functions[id].parameters,
            _ => &[],
        };
        let members = self.kinds().filter_map(|it| self.heading(name_in(it)?));
        let inner =
            members.chain(parameters.iter().map(|it| &it.heading)).find(|it| it.name == code);
        match (inner, self.press.names.get(code)) {
            (Some(heading), _) => Phrase::styled(title(heading), Style { emphasis: true, ..style }),
            (_, Some(&item)) => {
                let link = style.link.or(Some(Link::Entry(item)));
                Phrase::styled(title_of(self.program, item), Style { link, ..style })
            }
            _ => Phrase::styled(code, Style { code: true, ..style }),
        }
    }
}

impl Prose {
    fn open(&mut self, tag: &Tag, mut style: Style) {
        match tag {
            Tag::Emphasis => style.emphasis = true,
            Tag::Strong | Tag::Heading { .. } => style.strong = true,
            Tag::CodeBlock(_) => style.code = true,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                style.link = web_link(dest_url)
            }
            Tag::List(first) => {
                self.flush();
                self.lists.push(*first);
            }
            Tag::Item => self.marked = true,
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            _ => {}
        }
        self.styles.push(style);
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match (tag, self.rows.last_mut()) {
            (TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image, _) => {}
            (TagEnd::List(_), _) => _ = self.lists.pop(),
            (TagEnd::TableCell, Some(row)) => row.push(std::mem::take(&mut self.text)),
            (TagEnd::Table, _) => self.blocks.push(Block::Table(std::mem::take(&mut self.rows))),
            _ => self.flush(),
        }
    }

    /// Each line of a block of code is a paragraph.
    fn write(&mut self, text: &str, style: &Style) {
        for piece in text.split_inclusive(|it| it == '\n' || it as u32 >= FIRST_STAND_IN) {
            let at = piece.chars().last().and_then(|it| (it as u32).checked_sub(FIRST_STAND_IN));
            let figure = at.and_then(|at| self.figures.get(at as usize)).cloned();
            let words = &piece[..piece.len() - if figure.is_some() { 4 } else { 0 }];
            let words = words.replace('\n', if style.code { "" } else { " " });
            self.text.push(Phrase::styled(words, style.clone()));
            match figure {
                Some(Block::Paragraph(words)) => self.text.push(words.restyled(|it| {
                    (it.strong, it.emphasis) = (style.strong, it.emphasis || style.emphasis);
                })),
                Some(table) => {
                    self.flush();
                    self.blocks.push(table);
                }
                None => {}
            }
            if style.code && piece.ends_with('\n') {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if self.text.is_empty() {
            return;
        }
        let depth = self.lists.len().saturating_sub(1).min(MAX_DEPTH);
        let text = std::mem::take(&mut self.text);
        self.blocks.push(match self.lists.last_mut() {
            Some(next) if std::mem::take(&mut self.marked) => {
                Block::Item { depth, number: std::mem::replace(next, next.map(|it| it + 1)), text }
            }
            _ => Block::Paragraph(text),
        });
    }
}

/// Any other kind of address could run a script, or reach into the reader's own files.
fn web_link(address: &str) -> Option<Link> {
    let lower = address.to_ascii_lowercase();
    let is_safe = ["https://", "http://", "mailto:"].iter().any(|scheme| lower.starts_with(scheme));
    is_safe.then(|| Link::Web(address.into()))
}
