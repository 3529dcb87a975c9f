//! Amounts: a number and some terms, and the words that keep their order of working clear.

use dashu_base::{Abs, Signed};
use dashu_ratio::RBig;

use super::{Figure, Reader};
use crate::cards::{Phrase, phrase};
use crate::check::typed::{Arithmetic, Builtin, Expr, ExprKind, Type};
use crate::dice::{DiceFormula, DiceSet};
use crate::vm::Value;

/// The most letters in a product, a rounding or a bound.
const MAX_COMPOUND: usize = 80;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sum {
    pub constant: RBig,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub factor: RBig,
    pub words: Phrase,
    pub shape: Shape,
    /// Whether it holds a name, and not only numbers and dice.
    pub named: bool,
    pub rolled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// Dice, or a name that may stand for another value each time.
    Simple,
    /// A stat or an input, which is one value however often it is read.
    Variable,
    /// A variable that is usually at this, its least, with the words for each step above it.
    Count(i64, Phrase),
    /// A product, or one term and how it is rounded: bracketed before it is multiplied.
    Compound,
    /// What the factor, or so many of these dice, are added for: "if you are Hidden".
    Rider(Option<Phrase>),
    /// Alternatives, which need brackets beside anything else.
    Loose,
}

impl Sum {
    pub(crate) fn term(words: Phrase, shape: Shape, named: bool, rolled: bool) -> Self {
        let terms = vec![Term { factor: RBig::ONE, words, shape, named, rolled }];
        Self { constant: RBig::ZERO, terms }
    }

    pub(crate) fn named(words: Phrase) -> Self {
        Self::term(words, Shape::Simple, true, false)
    }

    /// One term in place of the parts that its words hold, unless it would be hard to read.
    pub(super) fn around(parts: &[&Self], words: Phrase, shape: Shape) -> Option<Self> {
        let any = |test: fn(&Term) -> bool| parts.iter().flat_map(|it| &it.terms).any(test);
        (words.len() <= MAX_COMPOUND && !any(|it| it.shape == Shape::Loose))
            .then(|| Self::term(words, shape, any(|it| it.named), any(|it| it.rolled)))
    }

    pub(crate) fn plus(mut self, other: Self, subtract: bool) -> Self {
        let other = if subtract { other.times(&RBig::NEG_ONE) } else { other };
        self.constant += other.constant;
        for term in other.terms {
            let is_one_value = matches!(term.shape, Shape::Variable | Shape::Count(..));
            let like = self.terms.iter_mut().find(|it| is_one_value && it.words == term.words);
            match like {
                Some(like) => like.factor += term.factor,
                None => self.terms.push(term),
            }
        }
        self.times(&RBig::ONE)
    }

    pub(crate) fn times(mut self, factor: &RBig) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|it| it.factor *= factor);
        self.terms.retain(|it| !it.factor.is_zero());
        self
    }

    /// Its one term, if it has no number beside it.
    pub(crate) fn alone(&self) -> Option<&Term> {
        self.terms.first().filter(|_| self.terms.len() == 1 && self.constant.is_zero())
    }

    /// With each count as its usual amount, and a rider for what each further one adds.
    pub(crate) fn at_least(mut self) -> Self {
        for term in self.terms.iter_mut().filter(|it| it.factor.is_int()) {
            if let Shape::Count(least, per) = term.shape.clone() {
                self.constant += &term.factor * RBig::from(least);
                (term.words, term.shape) = (per, Shape::Rider(None));
            }
        }
        self
    }
}

impl From<Sum> for Figure {
    fn from(sum: Sum) -> Self {
        let ty = if sum.constant.is_int() { Type::Int } else { Type::Number };
        if sum.terms.is_empty() { Self::Known(sum.constant.into(), ty) } else { Self::Sum(sum) }
    }
}

impl Reader<'_> {
    pub(crate) fn sum(&self, figure: &Figure) -> Sum {
        match figure {
            Figure::Sum(sum) => sum.clone(),
            Figure::Known(Value::Dice(dice), _) => {
                dice.sets.iter().fold(self.sum(&Figure::whole(dice.bonus)), |sum, set| {
                    let sets = vec![DiceSet { sign: 1, ..set.clone() }];
                    let words = DiceFormula { sets, bonus: 0 }.to_string().into();
                    sum.plus(Sum::term(words, Shape::Simple, false, true), set.sign < 0)
                })
            }
            Figure::Known(it, Type::Int | Type::Number | Type::Dice) => {
                Sum { constant: it.ratio(), terms: vec![] }
            }
            _ => Sum::term(self.words(figure), Shape::Simple, figure.value().is_none(), false),
        }
    }

    pub(super) fn arithmetic(&self, expr: &Expr, operands: &[Figure]) -> Option<Sum> {
        use {Arithmetic as A, Builtin as B, ExprKind as K};
        let sums: Vec<_> = operands.iter().map(|it| self.sum(it)).collect();
        let (whole, part) = (|at| self.words(&operands[at]), |at| self.operand(&operands[at]));
        let around = |words, shape| Sum::around(&sums.iter().collect::<Vec<_>>(), words, shape);
        // Brackets show how far a remark reaches, unless that is plain.
        let remarked = |at, how: Phrase| match operands.len() == 1 && sums[0].alone().is_some() {
            true => around(whole(at).remarking(how), Shape::Compound),
            false => around(phrase!["(", whole(at), ", ", how, ")"], Shape::Simple),
        };
        match (&expr.kind, &sums[..]) {
            (K::Range(..), [_, _]) => {
                let words = phrase![whole(0), " to ", whole(1)];
                // A remark on one end would seem to be on the whole range.
                around(Some(words).filter(|it| !it.to_string().contains('('))?, Shape::Loose)
            }
            _ if !expr.ty.is_amount() => None,
            (K::Negate(_), [a]) => Some(a.clone().times(&RBig::NEG_ONE)),
            (K::Duration(_, unit), _) => {
                around(phrase![part(0), " ", unit.name(), "s"], Shape::Compound)
            }
            (K::Arithmetic(sign @ (A::Add | A::Subtract), ..), [a, b]) => {
                Some(a.clone().plus(b.clone(), *sign == A::Subtract))
            }
            (K::Arithmetic(A::Multiply, ..), [a, b] | [b, a]) if b.terms.is_empty() => {
                self.scaled(a, &b.constant)
            }
            (K::Arithmetic(A::Divide, ..), [a, b]) if b.terms.is_empty() => {
                self.scaled(a, &(RBig::ONE / Some(&b.constant).filter(|it| !it.is_zero())?))
            }
            (K::Arithmetic(A::Multiply, ..), _) => {
                around(phrase![part(0), " × ", part(1)], Shape::Compound)
            }
            (K::Builtin(B::Count, _), [_]) => {
                let items = whole(0).after("the ").unwrap_or(whole(0));
                around(phrase!["the number of ", items], Shape::Simple)
            }
            (K::Builtin(B::Floor, _), _) => remarked(0, "rounded down".into()),
            (K::Builtin(B::Ceil, _), _) => remarked(0, "rounded up".into()),
            (K::Builtin(it @ (B::Min | B::Max), _), [a, b]) => {
                let (most, which) =
                    if *it == B::Min { ("most", "lower") } else { ("least", "higher") };
                let either = phrase!["(the ", which, " of ", part(0), " and ", part(1), ")"];
                match [a, b].iter().position(|it| it.terms.is_empty()) {
                    Some(at) => remarked(1 - at, phrase!["at ", most, " ", part(at)]),
                    None => around(either, Shape::Simple),
                }
            }
            _ => None,
        }
    }

    /// A factor is shared out among the terms only if it is whole and none of them is rolled. Nor
    /// is it if that would hide the number in "2 × (level − 1)".
    fn scaled(&self, sum: &Sum, factor: &RBig) -> Option<Sum> {
        let is_offset = |it: &Term| it.shape == Shape::Variable && !sum.constant.is_zero();
        let is_whole = factor.is_int() && !sum.terms.iter().any(|it| it.rolled || is_offset(it));
        if is_whole || sum.alone().is_some() || factor.is_one() {
            return Some(sum.clone().times(factor));
        }
        Some(Sum::around(&[sum], self.operand(&sum.clone().into()), Shape::Simple)?.times(factor))
    }

    /// As it reads inside a product, or before a unit.
    pub(crate) fn operand(&self, figure: &Figure) -> Phrase {
        let sum = self.sum(figure);
        let is_simple = |it: &_| matches!(it, Shape::Simple | Shape::Variable | Shape::Count(..));
        let alone = sum.alone().filter(|it| it.factor.is_one() && is_simple(&it.shape));
        let is_bare = sum.terms.is_empty() || alone.is_some();
        if is_bare { self.words(figure) } else { phrase!["(", self.words(figure), ")"] }
    }

    /// "d20 + 4 `unit` (+2 if you are Hidden)".
    pub(crate) fn sum_words(&self, sum: &Sum, unit: &Phrase) -> Phrase {
        let sum = if sum.constant.is_zero() { sum.clone() } else { sum.clone().at_least() };
        let is_rider = |it: &&Term| matches!(it.shape, Shape::Rider(_));
        let (riders, mut terms): (Vec<_>, Vec<_>) = sum.terms.iter().partition(is_rider);
        terms.sort_by_key(|it| it.named || it.factor.is_negative());
        let is_alone = sum.alone().is_some_and(|it| it.factor.is_one());
        let mut parts =
            Vec::from_iter(terms.iter().map(|it| (&it.factor, self.amount(it, is_alone))));
        if !sum.constant.is_zero() || parts.is_empty() {
            let leads = sum.constant.is_positive() && !terms.iter().any(|it| it.rolled);
            let at = if leads { 0 } else { parts.len() };
            parts.insert(at, (&sum.constant, self.number(&sum.constant)));
        }
        let main = parts.into_iter().fold(phrase![], |all, (factor, words)| {
            let signs = if all.is_empty() { ["", "−"] } else { [" + ", " − "] };
            phrase![all, signs[usize::from(factor.is_negative())], words]
        });
        let sign = |it: &Term| if it.factor.is_negative() { "−" } else { "+" };
        let riders = riders.into_iter().map(|it| phrase![sign(it), self.amount(it, false)]);
        phrase![main, unit].remarking(Phrase::joined(riders, "; "))
    }

    /// A term without its sign.
    fn amount(&self, Term { factor, words, shape, .. }: &Term, is_alone: bool) -> Phrase {
        let size = factor.clone().abs();
        let words = match shape {
            Shape::Rider(None) => return phrase![self.number(factor), " ", words],
            Shape::Rider(Some(dice)) => phrase![dice, " ", words],
            Shape::Loose if !is_alone => phrase!["(", words, ")"],
            Shape::Compound if !size.is_one() => phrase!["(", words, ")"],
            _ => words.clone(),
        };
        match size.to_string().as_str() {
            "1" => words,
            "1/2" => phrase!["half ", words],
            text if let Some(divisor) = text.strip_prefix("1/") => phrase![words, " ÷ ", divisor],
            _ => phrase![self.number(factor), " × ", words],
        }
    }

    /// Without its sign.
    fn number(&self, number: &RBig) -> Phrase {
        self.value_words(&number.clone().abs().into(), &Type::Number)
    }
}
