//! Code for one expression out of the middle of a declaration, so that a card can ask its value.

use super::builder::{Builder, Scope};
use super::*;
use crate::check::typed::*;

impl Image {
    /// The code is given `self`, or all the registers of `frame`, and then each of `locals`.
    pub(crate) fn probe(&self, frame: Option<&PowerFrame>, locals: &[Local], expr: &Expr) -> Code {
        let mut builder = frame.map_or_else(|| Builder::new(self, 1), |frame| frame.builder(self));
        let places = locals.iter().map(|_| Arg::Register(builder.register())).collect();
        builder.scope = Scope { locals, places };
        let value = builder.expr(expr);
        builder.finish(value, Role::Script)
    }
}
