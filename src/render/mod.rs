//! What is made from a program for people and other programs to read: cards, charts and exports.

mod card;
mod chart;
mod compendium;
mod export;
mod html;
mod markdown;
mod odds;
mod text;
mod words;

pub use card::Card;
pub(crate) use card::Press;
pub(crate) use compendium::{Compendium, Selection};
pub(crate) use export::export;
pub use odds::Listing;
pub(crate) use odds::grouped_digits;
