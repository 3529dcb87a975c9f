//! A language for tabletop powers: check them, play them against characters, and get their exact odds.

mod check;
mod diagnostic;
mod dice;
mod parallel;
mod source;
mod syntax;
