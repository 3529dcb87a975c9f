//! The kinds of line, by where they stand.

use crate::syntax::grammar::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    File,
    Script,
    Settings,
    Variants,
    Sheet,
    Clauses,
    Parts,
    Statements,
    Arms,
}

impl Place {
    /// The rule for one such line and nothing more.
    pub(crate) fn lone_rule(self) -> Rule {
        match self {
            Self::File => Rule::lone_declaration,
            Self::Script => Rule::lone_top,
            Self::Settings => Rule::lone_setting,
            Self::Variants => Rule::lone_variant,
            Self::Sheet => Rule::lone_sheet,
            Self::Clauses => Rule::lone_clause,
            Self::Parts => Rule::lone_part,
            Self::Statements => Rule::lone_statement,
            Self::Arms => Rule::lone_arm,
        }
    }

    /// The rule for such lines in their braces.
    pub(crate) fn body_rule(self) -> Rule {
        match self {
            Self::Clauses => Rule::clauses,
            Self::Parts => Rule::parts,
            Self::Sheet => Rule::sheet,
            Self::Arms => Rule::arms,
            _ => Rule::block,
        }
    }

    /// What the braces hold of a line that opens with `keyword`.
    pub(super) fn inside(keyword: &str) -> Option<Self> {
        match keyword {
            "power" | "trait" | "action" => Some(Self::Clauses),
            "condition" | "maintain" | "passive" => Some(Self::Parts),
            "character" | "object" => Some(Self::Sheet),
            "match" => Some(Self::Arms),
            "fn" | "test" | "scenario" | "on" | "rule" | "if" | "for" | "while" | "repeat"
            | "before" | "each" | "effect" | "failure" | "after" | "learning" | "every" | "end" => {
                Some(Self::Statements)
            }
            _ => None,
        }
    }
}
