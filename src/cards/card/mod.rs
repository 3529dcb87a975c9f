//! What a card says, whatever it is shown in.

mod chances;
mod demands;
mod glossary;
mod lasting;
mod modes;
mod power;
mod sheet;
mod using;

use super::{Block, Line, Phrase, Reader};
use crate::check::Item;

/// The most lines that explain the names on one card.
const MAX_NOTES: usize = 12;

/// A power's rules in words, or those of a condition, a trait or a character.
#[derive(Clone, Debug)]
pub struct Card {
    pub(crate) item: Item,
    pub(crate) title: String,
    /// The type line.
    pub(crate) kind: Phrase,
    /// Its lines, its doc comment, the lines that explain their names, and its modes.
    pub(crate) blocks: Vec<Block>,
    /// Where it comes from, which goes at the foot.
    pub(crate) source: Phrase,
}

impl Card {
    /// Each line's mode, label and text. The rest of its words have no label.
    pub(crate) fn rows(&self) -> Vec<(Option<String>, Option<String>, String)> {
        let (mut rows, mut mode) = (Vec::new(), None);
        for block in &self.blocks {
            let row = |label, text: &Phrase| (mode.clone(), label, text.to_string());
            let line = |it: &Line| row(Some(it.label.to_string()), &it.value);
            match block {
                Block::Heading(name) => mode = Some(name.to_string()),
                Block::Lines(all) => rows.extend(all.iter().map(line)),
                _ => rows.push(row(None, &block.words(", "))),
            }
        }
        let source = (None, Some("Source".into()), self.source.to_string());
        rows.into_iter().chain([source]).filter(|it| !it.2.is_empty()).collect()
    }
}

impl Reader<'_> {
    /// The card with these lines, then its doc comment, then `more`.
    fn assemble(&self, item: Item, kind: Phrase, mut lines: Vec<Line>, more: Vec<Block>) -> Card {
        let heading = self.program.heading(item);
        let source = lines.extract_if(.., |it| it.is("Source")).last().map(|it| it.value);
        let prose = self.prose(heading, heading.doc.as_deref());
        let mut all = [vec![Block::Lines(lines)], prose, more].concat();
        let (mut blocks, mut said) = (Vec::new(), Vec::new());
        let merged = |all: &[Line]| Line::of(&all[0].label, all.iter().map(|it| it.value.clone()));
        // The head and each mode end with the lines that explain their own names.
        for section in all.chunk_by_mut(|_, next| !matches!(next, Block::Heading(_))) {
            let mut notes = said.clone();
            for block in section.iter_mut() {
                if let Block::Lines(lines) = block {
                    *lines = lines.chunk_by(|a, b| a.label == b.label).filter_map(merged).collect();
                }
                block.phrases().into_iter().for_each(|it| gather_notes(it, &mut notes));
            }
            notes.drain(..said.len());
            if blocks.is_empty() {
                said.clone_from(&notes);
                notes.extend(Line::of("Assumes", self.assumed.take()));
            }
            blocks.extend(section.iter().cloned().chain([Block::Lines(notes)]));
        }
        blocks.retain(|it| !matches!(it, Block::Lines(lines) if lines.is_empty()));
        let title = self.press.entry(item).capitalised().to_string();
        Card { item, title, kind, blocks, source: source.unwrap_or_default() }
    }
}

fn gather_notes(phrase: &Phrase, notes: &mut Vec<Line>) {
    for note in phrase.runs().iter().filter_map(|run| run.style.note.as_deref()) {
        if notes.len() < MAX_NOTES && !notes.contains(note) {
            notes.push(note.clone());
            gather_notes(&note.value, notes);
        }
    }
}
