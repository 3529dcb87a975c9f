//! What can keep exact odds from being worked out.

use strum::{IntoStaticStr, VariantNames};

use super::{Diagnostic, Mistake, listed};

#[derive(Clone, Debug, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum OddsMistake {
    TooMuchWork(Growth),
}

/// What there is too much of.
#[derive(Clone, Debug)]
pub(crate) enum Growth {
    Dice(String),
    /// With the passes that it has made.
    Loop(u64),
    Counters {
        names: Vec<String>,
        exact: bool,
    },
    Situations {
        count: usize,
        names: Vec<String>,
    },
}

impl OddsMistake {
    /// Names the command that would estimate what these errors say is too much work.
    pub(crate) fn offer_instead(errors: &mut [Diagnostic], command: &str) {
        for error in errors.iter_mut().filter(|error| error.code == "too-much-work") {
            error.help = Some(format!("estimate it with: {command}"));
        }
    }
}

impl Mistake for OddsMistake {
    fn word(self, it: Diagnostic) -> Diagnostic {
        let Self::TooMuchWork(growth) = self;
        let what = match growth {
            Growth::Dice(dice) => format!("`{dice}` can come out in too many ways"),
            Growth::Loop(passes) => format!("this loop may still be going after {passes} passes"),
            Growth::Counters { names, exact } => {
                let names =
                    if names.is_empty() { "the totals".into() } else { listed(names, "and") };
                let length = if exact { ", each with a long fraction" } else { "" };
                format!("there are too many combinations of {names}{length}")
            }
            Growth::Situations { count, names } => {
                let names = if names.is_empty() {
                    "the rolls and variables still in use".into()
                } else {
                    listed(names, "and")
                };
                format!(
                    "play reaches more than {count} different situations, which differ in {names}"
                )
            }
        };
        it.says(format!("this is too much work for exact odds: {what}"))
            .label("the work ran out here")
            .help("estimate it with `pow sim`, or take the odds of a shorter or smaller scene")
    }
}
