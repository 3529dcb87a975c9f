//! Tests of rolling and of odds.

mod figures;
mod notation;
mod properties;
mod rolling;

use notation::term;
