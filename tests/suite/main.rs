//! The tests that run the `pow` binary, linked as one program.
#![cfg(test)]
#![cfg(feature = "cli")]

mod pow;
