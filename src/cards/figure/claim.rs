//! Tests that are short enough to read, and amounts that depend on one.

use super::{Figure, Reader, Scope, Shape, Sum};
use crate::cards::{Phrase, phrase};
use crate::check::Item;
use crate::check::typed::{Body, Comparison, Expr, ExprKind, Type};

/// The most letters in a claim that joins several tests.
const MAX_JOINED: usize = 130;
const COUNTS: [&str; 4] = ["count", "counts", "do not count", "does not count"];

/// Something that holds or not, said both ways.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    pub yes: Phrase,
    no: Phrase,
    /// If it joins several tests: whether by "or".
    any: Option<bool>,
}

impl Figure {
    pub(super) fn claim(yes: Phrase, no: Phrase) -> Self {
        Self::Claim(Claim { yes, no, any: None })
    }

    pub(crate) fn negated(self) -> Option<Self> {
        let Self::Claim(Claim { yes, no, any }) = self else { return None };
        Some(Self::Claim(Claim { yes: no, no: yes, any: any.map(|it| !it) }))
    }
}

/// Whether words can follow "is", going by the first of them.
fn describes(words: &Phrase) -> bool {
    let words = words.to_string().to_lowercase();
    let first = words.split(' ').next().unwrap_or_default();
    ["a", "an", "in", "on", "out", "under"].contains(&first)
        || ["ed", "ing", "den", "ous", "ble", "less", "ive"].iter().any(|it| first.ends_with(it))
}

impl<'a> Reader<'a> {
    /// Words with their "if", unless it never holds.
    pub(crate) fn provided(&self, words: Phrase, when: Option<&'a Body>) -> Option<Phrase> {
        let Some(when) = when else { return Some(words) };
        let proviso = match self.plainly(when) {
            Some(Figure::Known(holds, _)) => return holds.is_true().then_some(words),
            _ if self.always_holds(when, |_| true) => return Some(words),
            Some(Figure::Claim(it)) if it.any.is_none() && it.yes.after("not ").is_some() => {
                phrase!["unless ", it.no]
            }
            Some(claim) => phrase!["only if ", self.words(&claim)],
            _ => "only in some cases".into(),
        };
        // After several sentences, it would seem to be of the last alone.
        let is_long = words.to_string().contains(". ");
        Some(if is_long { phrase![proviso, ": ", words] } else { words.remarking(proviso) })
    }

    /// "you `verb` `object`", where the verbs are yours, another's, and what negates each.
    fn states(&self, who: &Figure, verbs: [&str; 4], object: &Phrase) -> Figure {
        let words = self.words(who);
        let at = usize::from(*who != Figure::You && !words.is_plural());
        let said = |verb| phrase![&words, " ", verb, " ", object];
        Figure::claim(said(verbs[at]), said(verbs[2 + at]))
    }

    pub(super) fn is(&self, who: &Figure, what: &Phrase) -> Figure {
        self.states(who, ["are", "is", "are not", "is not"], what)
    }

    fn has(&self, who: &Figure, what: &Phrase) -> Figure {
        self.states(who, ["have", "has", "do not have", "does not have"], what)
    }

    /// That a named `bool` holds of someone. Its title says how to put that, or else it is quoted.
    pub(crate) fn flag(&self, who: &Figure, name: &Phrase) -> Figure {
        match [name.after("is "), name.after("has "), name.after("can ")] {
            [Some(rest), ..] => self.is(who, &rest),
            [_, Some(rest), _] => self.has(who, &rest),
            [.., Some(rest)] => self.states(who, ["can", "can", "cannot", "cannot"], &rest),
            _ if describes(name) => self.is(who, name),
            // A title with a capital is a thing's own name: a feat, a talent.
            _ if name.clone().capitalised() == *name => self.has(who, name),
            _ => self.states(who, COUNTS, &phrase!["as “", name, "”"]),
        }
    }

    pub(super) fn claim(&self, expr: &Expr, operands: &[Figure]) -> Option<Figure> {
        const KNOWS: [&str; 4] = ["know", "knows", "do not know", "does not know"];
        Some(match (&expr.kind, operands) {
            _ if operands.iter().any(Figure::is_loose) => return None,
            (ExprKind::Not(_), [claim]) => claim.clone().negated()?,
            (ExprKind::Has { condition, .. }, [who, _]) => {
                let item = Item::Condition(condition.as_condition()?);
                let name = (!self.program.heading(item).hidden).then(|| self.press.entry(item))?;
                match describes(&name) || name.clone().capitalised() != name {
                    true => self.is(who, &name),
                    false => self.has(who, &phrase!["the ", name, " condition"]),
                }
            }
            (ExprKind::Command(_), [who, power]) => self.states(who, KNOWS, &self.words(power)),
            (ExprKind::In(..), [item, Figure::Known(list, Type::List(ty))]) => {
                self.is(item, &self.list_words(list.items(), ty, "or"))
            }
            (ExprKind::In(..), [item, list]) => self.is(item, &phrase!["among ", self.words(list)]),
            (ExprKind::Compare(how, it, _), [a, b]) => self.comparison(*how, &it.ty, a, b)?,
            _ => return None,
        })
    }

    fn comparison(&self, how: Comparison, ty: &Type, a: &Figure, b: &Figure) -> Option<Figure> {
        use Comparison as C;
        let (yes, no) = match how {
            _ if matches!(ty, Type::Bool | Type::Text | Type::List(_)) => return None,
            C::Equal => ("", "not "),
            C::NotEqual => ("not ", ""),
            _ if !ty.is_amount() && !matches!(ty, Type::Enum(_)) => return None,
            C::GreaterOrEqual => ("at least ", "less than "),
            C::Less => ("less than ", "at least "),
            C::Greater => ("more than ", "at most "),
            C::LessOrEqual => ("at most ", "more than "),
        };
        let said = |relation| self.words(&self.is(a, &phrase![relation, self.words(b)]));
        Some(Figure::claim(said(yes), said(no)))
    }

    /// `a or b`, or else `a and b`. The two are never mixed in one claim.
    pub(super) fn join(&self, any: bool, of: [&'a Expr; 2], at: &mut Scope<'a>) -> Option<Figure> {
        let (words, is_mixed) = ([" and ", " or "], |it: &Claim| it.any == Some(!any));
        match of.map(|side| self.figure(side, at)) {
            [Some(it), other] | [other, Some(it)] if let Some(holds) = it.truth() => {
                if holds == any { Some(it) } else { other }
            }
            [Some(Figure::Claim(a)), Some(Figure::Claim(b))] if !is_mixed(&a) && !is_mixed(&b) => {
                let is_single = a.any.is_none() && b.any.is_none();
                let joined = |a: Phrase, word, b: Phrase| {
                    let subject = |it: &&str| is_single && a.after(it).is_some();
                    let shared = ["the target ", "you "].into_iter().find(subject);
                    phrase![a, word, shared.and_then(|it| b.after(it)).unwrap_or(b)]
                };
                let yes = joined(a.yes, words[usize::from(any)], b.yes);
                let (no, any) = (joined(a.no, words[usize::from(!any)], b.no), Some(any));
                (yes.len() <= MAX_JOINED).then_some(Figure::Claim(Claim { yes, no, any }))
            }
            _ => None,
        }
    }

    /// An `if` whose test is not settled, and whose branches differ by a number or by dice.
    pub(super) fn either(&self, claim: Claim, then: Figure, otherwise: Figure) -> Option<Figure> {
        let (a, b) = (self.sum(&then), self.sum(&otherwise));
        let rider = |dice| Sum::term(phrase!["if ", &claim.yes], Shape::Rider(dice), true, false);
        Some(match a.alone() {
            _ if then == otherwise => then,
            _ if a.terms == b.terms => {
                let step = &a.constant - &b.constant;
                b.plus(rider(None).times(&step), false).into()
            }
            Some(_) if otherwise == Figure::whole(0) && then.is_worked_out() => {
                rider(Some(self.operand(&then))).into()
            }
            _ => return None,
        })
    }
}
