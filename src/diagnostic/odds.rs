//! What can keep exact odds from being worked out.

use strum::VariantNames;

use super::{Diagnostic, listed, mistakes};

mistakes! {
    OddsMistake with OddsCode: Error = |it| {
        TooMuchWork(growth: Growth) => {
            let (what, label, rewrite) = growth.words();
            it.says(format!("this is too much work for exact odds: {what}"))
                .label(label)
                .help(format!("{rewrite}\nor {ESTIMATE}"))
        },
        /// With the name of the report, if it is one of several.
        UnsettledMean(name: Option<String>) => it
            .says(format!("the mean of {} does not settle: rarer and rarer results keep adding to it", name.map_or("this".into(), |it| format!("`{it}`"))))
            .label("it may have no mean at all")
            .help("put a ceiling on it, as in `min(winnings, 1000)`, or ask for a chance, as in `winnings >= 1000`"),
    }
}

/// What there is too much of.
#[derive(Clone, Debug)]
pub(crate) enum Growth {
    Dice {
        dice: String,
        /// Whether their faces are kept as a list.
        listed: bool,
    },
    /// With how many items are sorted.
    Orders(usize),
    /// With the passes that it has made.
    Loop(u64),
    Counters {
        names: Vec<String>,
        exact: bool,
    },
    Situations {
        count: usize,
        names: Vec<String>,
        cause: Cause,
    },
}

/// What makes the most situations.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Roll,
    /// Rolls that are kept in stats for a while.
    Stored,
    /// Of this total.
    Read(String),
    /// This power can be refused after its dice.
    Undoing(String),
}

const ESTIMATE: &str = "estimate it with `pow sim`";

impl OddsMistake {
    pub(crate) fn is_one(diagnostic: &Diagnostic) -> bool {
        Self::VARIANTS.contains(&diagnostic.code)
    }

    /// What to do about work that was interrupted before it had any answer.
    pub(crate) fn after_interruption(is_best_play: bool) -> String {
        match is_best_play {
            true => "best play is known only once every situation has been found\nask about smaller totals or fewer rounds, or compare tactics with `pow sim`".into(),
            false => format!("exact odds are all or nothing; {ESTIMATE}"),
        }
    }

    /// Names the command that would estimate what these errors say is too much work.
    pub(crate) fn offer_instead(errors: &mut [Diagnostic], command: &str) {
        for help in errors.iter_mut().flat_map(|it| &mut it.help) {
            *help = help.replace(ESTIMATE, &format!("estimate it with: {command}"));
        }
    }
}

impl Growth {
    /// What there is too much of, what the place has to do with it, and how to have less.
    fn words(self) -> (String, String, String) {
        let (what, label, rewrite) = match self {
            Self::Dice { dice, listed } => (
                format!("`{dice}` can come out in too many ways"),
                "rolled here".into(),
                match listed {
                    true => {
                        "ask for a figure, such as a `count` or a `sum`, without reporting the whole list or changing play for each die, or keep fewer with `kh`"
                    }
                    false => "roll fewer dice, or dice with fewer sides",
                },
            ),
            Self::Orders(items) => (
                format!("these rolls can put {items} items in too many orders"),
                "rolled here, for `sorted`".into(),
                "roll once for each side or group, or fix the order",
            ),
            Self::Loop(passes) => (
                format!("this loop may still be going after {passes} passes"),
                "it may never end".into(),
                "give the loop a limit, as in `while ... and rounds < 50`",
            ),
            Self::Counters { names, exact } => {
                let names =
                    if names.is_empty() { "the totals".into() } else { listed(names, "and") };
                let length = if exact { ", each with a long fraction" } else { "" };
                (
                    format!("there are too many combinations of {names}{length}"),
                    "the work ran out here".into(),
                    match exact {
                        true => {
                            "do without fractions (`pow odds` with no `--exact`), or try smaller totals"
                        }
                        false => "try smaller totals, or let fewer of them change",
                    },
                )
            }
            Self::Situations { count, names, cause } => {
                let rewrite = match (&cause, names.is_empty()) {
                    (Cause::Undoing(_), _) => {
                        "every way through a use is kept apart while it may be undone: `refuse` before the first roll, or `fail` in its place"
                    }
                    (Cause::Stored, _) => {
                        "if they only settle an order, roll them where it is made, as in `sorted(c for c in creatures by d20 + c.speed)`. Otherwise ask about fewer creatures at a time"
                    }
                    (Cause::Read(_), _) => {
                        "a total is cheap to add to and to compare, as in `hp <= 10`, but not to put in a formula: compare it as it stands, or read it once at the end"
                    }
                    (Cause::Roll, true) => {
                        "each roll is remembered until it is last used: use it up before the next, as in `best = max(best, 3d6)`, in place of a list or many `let`s"
                    }
                    (Cause::Roll, false) => {
                        "each combination of those is worked out apart: ask about fewer creatures at a time, or fewer rounds"
                    }
                };
                let names = match names.is_empty() {
                    true => "the rolls and variables still in use".into(),
                    false => listed(names, "and"),
                };
                (
                    format!(
                        "play reaches more than {count} different situations, which differ in {names}"
                    ),
                    match cause {
                        Cause::Roll | Cause::Stored => "most come of this roll".into(),
                        Cause::Read(total) => format!("most come of reading {total} here"),
                        Cause::Undoing(power) => {
                            format!("most come from here, while `{power}` may still be refused")
                        }
                    },
                    rewrite,
                )
            }
        };
        (what, label, rewrite.into())
    }
}
