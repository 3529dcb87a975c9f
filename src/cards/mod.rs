//! Cards. `words` puts formulas into words, `card` gathers them into the one model, and the rest
//! lay that out.

mod card;
#[cfg(feature = "cli")]
mod compendium;
mod html;
mod markdown;
mod text;
mod words;

pub use card::Card;
pub(crate) use card::Press;
#[cfg(feature = "cli")]
pub(crate) use compendium::{Compendium, Selection};
#[cfg(feature = "cli")]
pub(crate) use words::title;
