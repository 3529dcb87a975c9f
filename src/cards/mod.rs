//! Cards. `words` puts formulas into words, `card` gathers them into the one model, and the rest
//! lay that out.

mod card;
mod compendium;
mod html;
mod markdown;
mod text;
mod words;

pub use card::Card;
pub(crate) use card::Press;
pub(crate) use compendium::{Compendium, Selection};
pub(crate) use words::title;
