//! The words of the language, by where they stand.

use super::unit::Unit;

pub(crate) const RESERVED: &[&str] = &[
    "and", "or", "not", "if", "then", "else", "match", "for", "in", "while", "let", "var", "true",
    "false", "self", "has",
];

pub(crate) const DECLARATIONS: &[&str] = &[
    "power",
    "trait",
    "action",
    "condition",
    "character",
    "object",
    "stat",
    "derived",
    "roll",
    "resource",
    "const",
    "fn",
    "enum",
    "event",
    "rule",
    "test",
    "scenario",
    "system",
    "import",
    "override",
];

pub(crate) const CLAUSES: &[&str] = &[
    "effect",
    "cost",
    "target",
    "save",
    "check",
    "needs",
    "requires",
    "input",
    "frequency",
    "trigger",
    "maintain",
    "passive",
    "before",
    "each",
    "failure",
    "after",
    "field",
    "choice",
    "training",
    "repeatable",
    "learning",
    "card",
];

/// What opens a line of a condition, a `passive` or a `maintain`.
pub(crate) const PARTS: &[&str] = &["on", "every", "end", "grants", "while", "for", "cost"];

pub(crate) const STATEMENTS: &[&str] = &[
    "let", "var", "say", "apply", "remove", "expect", "dice", "turn", "wait", "report", "repeat",
    "for", "while", "fail", "refuse", "answers", "break", "skip", "drop",
];

pub(crate) const VERBS: &[&str] = &["uses", "learns", "drops", "readies", "unreadies"];

/// What may follow a value and carry its expression on.
pub(crate) const INFIXES: &[&str] =
    &["and", "or", "in", "has", "mod", "knows", "tries", "then", "else"];

/// The other words that stand inside a line.
pub(crate) const CONNECTIVES: &[&str] = &[
    "vs",
    "per",
    "on",
    "to",
    "from",
    "by",
    "of",
    "as",
    "until",
    "when",
    "where",
    "within",
    "one",
    "many",
    "max",
    "min",
    "start",
    "refill",
    "any",
    "always",
    "stacks",
    "includes",
    "maintained",
    "learning",
];

/// What opens a value of its own kind.
pub(crate) const COMPOUNDS: &[&str] = &["if", "match", "not", "fire", "ask", "chance", "mean"];

pub(crate) const UNITS: &[&str] = Unit::NAMES;

pub(super) fn is_unit(word: &str) -> bool {
    Unit::named(word).is_some()
}

/// Whether some kind of line opens with this word.
pub(super) fn opens_line(word: &str) -> bool {
    [DECLARATIONS, CLAUSES, PARTS, STATEMENTS].iter().any(|words| words.contains(&word))
}
