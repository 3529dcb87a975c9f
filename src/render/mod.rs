//! What is made from a program for people and other programs to read: tables, charts and exports.

mod chart;
#[cfg(feature = "cli")]
mod export;
mod odds;

#[cfg(feature = "cli")]
pub(crate) use export::export;
pub use odds::Listing;
#[cfg(feature = "cli")]
pub(crate) use odds::grouped_digits;
