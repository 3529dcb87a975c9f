//! The compendium for the Homebrewery's V3 renderer, which breaks a page only at `\page` and hides
//! whatever overflows it.
//!
//! So heights are reckoned here, in lines of its usual theme: two columns of 58, each about 55
//! letters wide. The reckoning takes both as smaller, which leaves room for wide letters and for
//! the space lost at the foot of a column.

use unicode_width::UnicodeWidthStr;

use super::{Dialect, MarkdownWriter, escaped};
use crate::cards::{Block, Compendium, Line, Phrase};
use crate::check::Item;

const PAGE_LINES: usize = 104;
const LINE_LETTERS: usize = 46;
/// The most lines in a piece that is kept whole.
const PIECE_LINES: usize = 16;
/// An entry up to this tall starts a new page sooner than it is divided.
const WHOLE_LINES: usize = 36;

/// The markup that goes before some blocks: a heading, or the end of a page.
type Part = (String, Vec<Block>);

#[derive(Default)]
struct Pages {
    parts: Vec<Part>,
    footer: String,
    /// How many are full, and how many lines of the next are taken.
    full: usize,
    used: usize,
    anchors: Vec<(Item, String)>,
}

impl Compendium<'_> {
    pub(super) fn homebrewery(&self) -> String {
        let footer = ["{{pageNumber,auto}}\n{{footnote ", &escaped(&self.title), "}}\n"].concat();
        let mut pages = Pages { footer, ..Pages::default() };
        for (level, title, blocks, item) in self.outline() {
            pages.add(if item.is_some() { 4 } else { level }, title, blocks, item);
        }
        let (dialect, anchors) = (Dialect::Homebrewery, pages.anchors.into_iter().rev().collect());
        let writer = MarkdownWriter { dialect, anchors, ..Default::default() };
        let part = |(opening, blocks): &Part| format!("{opening}{}\n", writer.blocks(blocks));
        pages.parts.iter().map(part).chain([pages.footer]).collect()
    }
}

impl Pages {
    fn add(&mut self, level: usize, title: &str, blocks: Vec<Block>, item: Option<Item>) {
        // The title spans both columns, and its first paragraph has a large initial.
        let (thirds, each, gap) = [(4, 6, 8), (6, 2, 1), (4, 2, 1), (4, 1, 1)][level - 1];
        let heading_lines = lines(title.width() * thirds / 3) * each + gap;
        let pieces: Vec<_> = blocks.into_iter().flat_map(pieces).collect();
        let whole = if pieces.is_empty() { WHOLE_LINES } else { pieces.iter().map(height).sum() };
        self.make_room(heading_lines + whole.min(WHOLE_LINES));
        self.used += heading_lines;
        self.anchors.extend(item.map(|it| (it, format!("p{}", self.full + 1))));
        self.parts.push((format!("{} {}\n", "#".repeat(level), escaped(title)), Vec::new()));
        for piece in pieces {
            self.make_room(height(&piece));
            self.used += height(&piece);
            self.parts.last_mut().expect("it has a heading").1.push(piece);
        }
    }

    fn make_room(&mut self, lines: usize) {
        if self.used > 0 && self.used + lines > PAGE_LINES {
            self.parts.push((format!("{}\n\\page\n", self.footer), Vec::new()));
            (self.full, self.used) = (self.full + 1, 0);
        }
    }
}

fn lines(letters: usize) -> usize {
    letters.div_ceil(LINE_LETTERS).max(1)
}

fn width(phrase: &Phrase) -> usize {
    phrase.to_string().width()
}

fn line_height(line: &Line) -> usize {
    lines(width(&line.label) + width(&line.value) + 4)
}

fn row_height(row: &[Phrase]) -> usize {
    row.iter().map(|it| lines((width(it) + 2) * row.len())).max().unwrap_or(1)
}

fn height(block: &Block) -> usize {
    match block {
        Block::Lines(all) => 1 + all.iter().map(line_height).sum::<usize>(),
        Block::Heading(text) => 1 + lines(2 * width(text)),
        Block::Paragraph(text) => lines(width(text) + 2),
        Block::Item { depth, text, .. } => lines(width(text) * (8 + depth) / 7) + 1,
        Block::Table(rows) => 2 + rows.iter().map(|it| row_height(it)).sum::<usize>(),
    }
}

/// A block in pieces that each fit anywhere. Each piece of a table has its heading.
fn pieces(block: Block) -> Vec<Block> {
    match block {
        _ if height(&block) <= PIECE_LINES => vec![block],
        Block::Lines(all) => {
            runs(&all, line_height, PIECE_LINES).map(|it| Block::Lines(it.into())).collect()
        }
        Block::Table(rows) => {
            let piece = |body| Block::Table([&rows[..1], body].concat());
            runs(&rows[1..], |it| row_height(it), PIECE_LINES).map(piece).collect()
        }
        Block::Paragraph(text) | Block::Item { text, .. } if height(&block) > WHOLE_LINES => {
            let words = text.runs().iter().flat_map(|run| {
                run.text.split_inclusive(' ').map(|it| Phrase::styled(it, run.style.clone()))
            });
            let words: Vec<_> = words.collect();
            let paragraph = |it: &[Phrase]| Block::Paragraph(Phrase::joined(it.to_vec(), ""));
            runs(&words, width, PIECE_LINES * LINE_LETTERS).map(paragraph).collect()
        }
        _ => vec![block],
    }
}

/// Runs of items whose sizes add up to no more than `most`, or of one item.
fn runs<T>(items: &[T], size: impl Fn(&T) -> usize, most: usize) -> impl Iterator<Item = &[T]> {
    let mut total = items.first().map_or(0, &size);
    items.chunk_by(move |_, next| {
        let fits = total + size(next) <= most;
        total = size(next) + if fits { total } else { 0 };
        fits
    })
}
