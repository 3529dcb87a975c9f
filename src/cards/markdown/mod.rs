//! Cards as Markdown. An author's text in it is only ever text.

mod homebrewery;
mod page;

use rustc_hash::FxHashMap;

use super::{Block, Card, Line, Link, Phrase, TextRun, phrase};
use crate::check::Item;
use crate::diagnostic::printable_line;
use crate::text::markdown_escaped as escaped;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Dialect {
    #[default]
    GitHub,
    Obsidian,
    Homebrewery,
}

#[derive(Default)]
struct MarkdownWriter {
    dialect: Dialect,
    /// What follows the `#` in a link to each card on the page.
    anchors: FxHashMap<Item, String>,
    /// How often each heading has been repeated.
    counts: FxHashMap<String, usize>,
}

impl Card {
    /// The card under a third-level heading. An author's text in it is only ever text.
    pub fn markdown(&self) -> String {
        format!("### {}\n{}", escaped(&self.title), MarkdownWriter::default().blocks(&self.body()))
    }

    /// All that goes under its title.
    fn body(&self) -> Vec<Block> {
        let aside = |text: Phrase| Block::Paragraph(text.slanted());
        let kind = (!self.kind.is_empty()).then(|| aside(self.kind.clone()));
        let source = (!self.source.is_empty()).then(|| aside(phrase!["Source: ", &self.source]));
        kind.into_iter().chain(self.blocks.iter().cloned()).chain(source).collect()
    }
}

impl MarkdownWriter {
    fn blocks(&self, blocks: &[Block]) -> String {
        let (mut out, mut was_list) = (String::new(), false);
        for (gap, block) in Block::spaced(blocks) {
            let is_list = matches!(block, Block::Lines(_) | Block::Item { .. });
            // Without a rule, one list would run on from another.
            let rule = if is_list && was_list && !gap.is_empty() { "\n***\n" } else { "" };
            out.extend([rule, gap, &self.block(block)]);
            was_list = is_list;
        }
        out
    }

    fn block(&self, block: &Block) -> String {
        let is_brew = self.dialect == Dialect::Homebrewery;
        let row = |cells: &Vec<Phrase>| {
            cells.iter().fold("|".to_string(), |row, it| row + " " + &self.phrase(it) + " |") + "\n"
        };
        let line = |Line { label, value }: &Line| {
            let label = self.phrase(&label.clone().restyled(|it| it.emphasis = false));
            let (bullet, between) = if is_brew { ("", " ::") } else { ("- ", "") };
            format!("{bullet}**{}:**{between} {}\n", label.trim(), self.phrase(value))
        };
        match block {
            Block::Lines(lines) => lines.iter().map(line).collect(),
            Block::Heading(text) => {
                format!("{} {}\n", "#".repeat(4 + usize::from(is_brew)), self.phrase(text))
            }
            Block::Paragraph(text) => self.paragraph(text),
            Block::Item { depth, number, text } => {
                let marker = number.map_or("-".into(), |number| format!("{number}."));
                format!("{}{marker} {}", "    ".repeat(*depth), self.paragraph(text))
            }
            Block::Table(rows) => {
                let rule = |top: &Vec<Phrase>| row(top) + &"|---".repeat(top.len()) + "|\n";
                rows.iter().take(1).map(rule).chain(rows.iter().skip(1).map(row)).collect()
            }
        }
    }

    /// Text that starts a line, where more characters have a meaning.
    fn paragraph(&self, text: &Phrase) -> String {
        let text = self.phrase(text);
        let rest = text.trim().trim_start_matches(|it: char| it.is_ascii_digit());
        let digits = text.trim().strip_suffix(rest).unwrap_or_default();
        let markers = if digits.is_empty() { "-+=:" } else { ".)" };
        let escape = if rest.starts_with(|it| markers.contains(it)) { "\\" } else { "" };
        format!("{digits}{escape}{rest}\n")
    }

    /// Runs that have the same emphasis share its marks, which would otherwise run together.
    fn phrase(&self, phrase: &Phrase) -> String {
        let stars =
            |it: &TextRun| usize::from(it.style.emphasis) + 2 * usize::from(it.style.strong);
        let words = |runs: &[TextRun]| runs.iter().map(|it| self.run(it)).collect::<String>();
        let marked = |runs: &[TextRun]| around(&"*".repeat(stars(&runs[0])), &words(runs));
        phrase.runs().chunk_by(|one, next| stars(one) == stars(next)).map(marked).collect()
    }

    fn run(&self, TextRun { text, style }: &TextRun) -> String {
        let is_plain_code = style.code && !text.contains(['`', '<', '|', '{', '\\', '$', '=', ':']);
        let words = if is_plain_code { around("`", &printable_line(text)) } else { escaped(text) };
        match &style.link {
            Some(Link::Entry(item)) if let Some(anchor) = self.anchors.get(item) => {
                format!("[{words}](#{anchor})")
            }
            Some(Link::Web(address)) => format!("[{words}]({})", encoded(address)),
            _ => words,
        }
    }
}

/// Marks go inside any space at the ends, where alone they count.
fn around(mark: &str, text: &str) -> String {
    match text.trim() {
        "" => text.into(),
        words => text.replacen(words, &format!("{mark}{words}{mark}"), 1),
    }
}

/// An address with nothing in it that could end the link.
fn encoded(address: &str) -> String {
    let is_safe = |it: u8| it.is_ascii_alphanumeric() || b"-._~:/?#@!&+,;=%".contains(&it);
    let byte = |it| if is_safe(it) { char::from(it).to_string() } else { format!("%{it:02X}") };
    address.bytes().map(byte).collect()
}
