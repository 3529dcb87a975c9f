//! A card as plain text, for a terminal.

use unicode_width::UnicodeWidthStr;

use super::card::{Block, Card};
use super::words::Phrase;
use crate::diagnostic::printable_line;

const WIDTH: usize = 80;
/// A longer label does not push the other lines' values along.
const MAX_LABEL: usize = 18;

impl Card {
    /// The card as lines of plain text, with no control characters.
    pub fn text(&self) -> String {
        let mut out = wrapped("", &self.title) + &wrapped("", &self.kind.to_string());
        let column =
            self.lines.iter().map(|line| line.label.width()).filter(|&it| it <= MAX_LABEL).max();
        if !self.lines.is_empty() {
            out.push('\n');
        }
        for line in &self.lines {
            out += &wrapped(&padded(&line.label, column.unwrap_or(0)), &line.value.to_string());
        }
        for (gap, block) in Block::spaced(&self.text) {
            out += gap;
            out += &match block {
                Block::Paragraph(text) => wrapped("", &text.to_string()),
                Block::Item { depth, number, text } => {
                    let marker = number.map_or("-".into(), |number| format!("{number}."));
                    wrapped(&format!("{}{marker} ", "  ".repeat(*depth)), &text.to_string())
                }
                Block::Table(rows) => table(rows),
            };
        }
        out
    }
}

fn padded(text: &str, width: usize) -> String {
    let text = printable_line(text);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width()) + 2))
}

/// Later lines are indented as far as the opening.
fn wrapped(opening: &str, text: &str) -> String {
    let indent = opening.width().min(WIDTH / 2);
    let (mut out, mut column) = (opening.to_string(), opening.width());
    for (position, word) in text.split_whitespace().map(printable_line).enumerate() {
        if position > 0 && column + 1 + word.width() > WIDTH {
            (out, column) = (out + "\n" + &" ".repeat(indent), indent);
        } else if position > 0 {
            (out, column) = (out + " ", column + 1);
        }
        (out, column) = (out + &word, column + word.width());
    }
    out + "\n"
}

fn table(rows: &[Vec<Phrase>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.to_string().width())).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<Phrase>| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| padded(&cell.to_string(), width))
            .collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
