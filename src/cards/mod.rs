//! Cards. `figure` puts into words whatever can be said plainly, `card` gathers that and the
//! author's own words into the one model, and the rest lay it out.

// Only the command makes a whole compendium.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod card;
mod compendium;
mod figure;
mod html;
mod markdown;
mod phrase;
mod press;
mod prose;
mod rehearsal;
#[cfg(test)]
#[path = "../../tests/cards/mod.rs"]
mod tests;
mod text;
mod understudy;

pub use card::Card;
pub(crate) use compendium::{Compendium, Selection};
use figure::{Figure, Reader, Shape, grouped, name_in};
use phrase::{Line, Link, Phrase, Style, TextRun, phrase, title_of};
pub(crate) use {markdown::Dialect, phrase::title, press::Press};
use {prose::Block, rehearsal::Rehearsal};
