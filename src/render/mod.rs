//! What is made from a program for people and other programs to read: tables, charts and exports.

mod chart;
mod export;
mod odds;

pub(crate) use export::export;
pub use odds::Listing;
pub(crate) use odds::grouped_digits;
