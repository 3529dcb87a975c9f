//! Things that hold or not: comparisons, conditions and flags.

use super::*;
use crate::check::typed::*;

/// Words that open a statement about someone with no verb of their own: "in cover".
const PREPOSITIONS: [&str; 10] =
    ["in", "on", "at", "under", "near", "within", "out", "off", "able", "free"];
/// The endings of words that describe: "stunned", "burning", "invisible".
const ADJECTIVES: [&str; 14] = [
    "ed", "ing", "ous", "ble", "less", "ful", "ive", "den", "ken", "zen", "asleep", "aware",
    "awake", "ready",
];

impl Formula {
    pub(crate) fn all(claims: impl IntoIterator<Item = Self>) -> Self {
        let mut open = Vec::new();
        for claim in claims {
            match claim {
                Self::All(parts) => open.extend(parts),
                _ if claim.truth() == Some(false) => return claim,
                _ if claim.truth() == Some(true) => {}
                _ => open.push(claim),
            }
        }
        match open.len() {
            0 => Self::yes_or_no(true),
            1 => open.remove(0),
            _ => Self::All(open),
        }
    }

    pub(crate) fn any(claims: impl IntoIterator<Item = Self>) -> Self {
        Self::all(claims.into_iter().map(Self::negated)).negated()
    }
}

/// "`who` is `what`", and its opposite.
pub(super) fn is(who: &Formula, what: Phrase) -> Formula {
    let opening = phrase![who.term(), who.verb(" are ", " is ")];
    Formula::claim(phrase![&opening, &what], phrase![opening, "not ", what])
}

/// "`who` knows `what`", and its opposite, from the verb as it is for you and for another.
pub(super) fn does(who: &Formula, [yours, theirs]: [&str; 2], what: Phrase) -> Formula {
    let yes = phrase![who.term(), " ", who.verb(yours, theirs), " ", &what];
    Formula::claim(yes, phrase![who.term(), who.verb(" do not ", " does not "), yours, " ", what])
}

fn describes(name: &Phrase) -> bool {
    let name = name.to_string().to_lowercase();
    let (first, last) =
        (name.split(' ').next().unwrap_or(""), name.rsplit([' ', '-']).next().unwrap_or(""));
    let is_adjective = |word: &str| ADJECTIVES.iter().any(|ending| word.ends_with(ending));
    PREPOSITIONS.contains(&first)
        || is_adjective(last)
        || (first.ends_with("ed") && is_adjective(first))
}

/// A yes-or-no fact about someone, by how its name reads: "can fly", "hidden", "a torch".
pub(super) fn flag(who: &Formula, name: Phrase) -> Formula {
    if let Some(deed) = name.after("can ") {
        return Formula::claim(
            phrase![who.term(), " can ", &deed],
            phrase![who.term(), " cannot ", deed],
        );
    }
    match (name.after("is "), name.after("has ")) {
        (Some(what), _) => is(who, what),
        (_, Some(what)) => does(who, ["have", "has"], what),
        _ if describes(&name) => is(who, name),
        _ => does(who, ["count", "counts"], phrase!["as ", name]),
    }
}

pub(super) fn condition(who: &Formula, name: Phrase, by: Option<&Formula>) -> Formula {
    let source = |word: &str| by.map(|by| phrase![word, by.term()]).unwrap_or_default();
    if describes(&name) {
        return is(who, phrase![name, source(" by ")]);
    }
    does(who, ["have", "has"], phrase!["the ", name, " condition", source(" from ")])
}

pub(super) fn comparison(
    comparison: Comparison,
    left: &Formula,
    right: &Formula,
    ty: &Type,
) -> Formula {
    use Comparison as C;
    match (comparison, left) {
        (_, Formula::Known(..)) if right.value().is_none() => {
            self::comparison(mirrored(comparison), right, left, ty)
        }
        (C::NotEqual | C::Less | C::LessOrEqual, _) => {
            self::comparison(opposite(comparison), left, right, ty).negated()
        }
        (_, Formula::Count(Group { some: Some(some), .. }))
            if let Some(holds) = presence(comparison, right) =>
        {
            let some = Formula::Claim(some.clone());
            if holds { some } else { some.negated() }
        }
        (C::Equal, _)
            if *ty == Type::Bool
                && let Some(holds) = right.truth() =>
        {
            if holds {
                left.clone()
            } else {
                left.clone().negated()
            }
        }
        (C::Equal, _) => is(left, right.term()),
        _ => {
            let (yes, no) = match (comparison, ty) {
                (C::Greater, Type::Enum(_)) => (" is above ", " is at most "),
                (C::Greater, _) => (" is more than ", " is at most "),
                (_, Type::Enum(_)) => (" is at least ", " is below "),
                _ => (" is at least ", " is less than "),
            };
            Formula::claim(
                phrase![left.term(), yes, right.term()],
                phrase![left.term(), no, right.term()],
            )
        }
    }
}

/// Whether comparing a count asks that there be some, or that there be none.
fn presence(comparison: Comparison, limit: &Formula) -> Option<bool> {
    match (comparison, limit.int()?) {
        (Comparison::Greater, 0) | (Comparison::GreaterOrEqual, 1) => Some(true),
        (Comparison::Equal, 0) => Some(false),
        _ => None,
    }
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

/// Of the three comparisons that read as the denial of another.
fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        _ => Comparison::Equal,
    }
}
