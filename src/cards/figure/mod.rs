//! Formulas as a rulebook would print them, where that can be done plainly.
//!
//! A `Reader` is a partial evaluator. The interpreter works out whatever is settled (`evaluate`).
//! What is left must take one of a few shapes, a `sum` or a short `claim`, or else have a value for
//! each of a few `cases` of one input. Anything else gives `None`, and the nearest name around it
//! stands in, with its author's words to explain it (`names`). So an expression that this module
//! does not know is never put into words.

mod attributes;
mod cases;
mod claim;
mod dice;
mod evaluate;
mod names;
mod sum;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub(super) use cases::grouped;
pub(super) use evaluate::local;
pub(super) use names::name_in;
pub(super) use sum::{Shape, Sum};

use super::{Phrase, Press, Rehearsal, phrase, title};
use crate::check::Item;
use crate::check::typed::{
    Arithmetic, Arm, AttributeKind, Body, Builtin, Clause, ClauseKind, Comparison, Context,
    CreatureId, Expr, ExprKind, Id, Local, PowerId, Program, Type,
};
use crate::vm::{PowerValue, Value};

/// How deep one name's formula may lead into another's.
const MAX_DEPTH: usize = 16;
/// How many expressions may be looked at for one figure.
const FUEL: u32 = 30_000;
/// Up to this many variants are named even if they are all that there are.
const FEW: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Figure {
    Known(Value, Type),
    /// The power's user, or the condition's bearer.
    You,
    /// Also any other value that is only named, as a sum of one term.
    Sum(Sum),
    Claim(claim::Claim),
}

/// Reads the formulas of one card.
#[derive(Clone)]
pub(super) struct Reader<'a> {
    pub press: &'a Press<'a>,
    pub program: &'a Program,
    /// Whose card it is.
    pub item: Option<Item>,
    pub clauses: &'a [Arc<Clause>],
    /// The power. On a trait's card there is none, and so its fields are only names.
    pub this: Option<PowerValue>,
    /// The character whose sheet gives the numbers.
    pub character: Option<CreatureId>,
    /// Gives the sheet as the use leaves it at its roll. Without it, nothing has been paid yet.
    pub rehearsal: Option<&'a Rehearsal<'a>>,
    variables: Rc<[cases::Variable<'a>]>,
    /// On a power's whole card: each mode, or else the power itself.
    pub modes: &'a [(PowerId, Phrase, Reader<'a>)],
    /// The inputs and choices whose values are known.
    pub bound: Vec<(Context, Value)>,
    /// The usual choices that some figure has been worked out for.
    pub assumed: Rc<RefCell<Vec<Phrase>>>,
    manner: Manner,
    depth: Cell<usize>,
    fuel: Rc<Cell<u32>>,
}

/// What is done with an input whose value is not known.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// It is named, or else each of its values is tried.
    Cases,
    Named,
    /// It stands at its default, and there is one target.
    Usual,
}

/// The locals of one body, and who `self` is there.
#[derive(Clone)]
struct Scope<'a> {
    locals: &'a [Local],
    bound: Vec<Option<Figure>>,
    me: Figure,
}

impl Figure {
    pub(super) fn whole(value: i64) -> Self {
        Self::Known(value.into(), Type::Int)
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Self::Known(value, _) = self { Some(value) } else { None }
    }

    pub(super) fn int(&self) -> Option<i64> {
        if let Self::Known(Value::Int(value), _) = self { Some(*value) } else { None }
    }

    pub(super) fn truth(&self) -> Option<bool> {
        if let Self::Known(value, Type::Bool) = self { Some(value.is_true()) } else { None }
    }

    fn has_term(&self, test: fn(&sum::Term) -> bool) -> bool {
        matches!(self, Self::Sum(sum) if sum.terms.iter().any(test))
    }

    pub(super) fn is_rolled(&self) -> bool {
        self.has_term(|it| it.rolled)
    }

    fn is_loose(&self) -> bool {
        self.has_term(|it| it.shape == Shape::Loose)
    }

    /// Whether it holds only numbers and dice.
    fn is_worked_out(&self) -> bool {
        matches!(self, Self::Known(..) | Self::Sum(_)) && !self.has_term(|it| it.named)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(press: &'a Press, item: Option<Item>, clauses: &'a [Arc<Clause>]) -> Self {
        let variables = clauses.iter().filter_map(|it| cases::declared(press.program, &it.kind));
        Self {
            press,
            program: press.program,
            item,
            clauses,
            this: None,
            character: None,
            rehearsal: None,
            variables: variables.collect(),
            modes: &[],
            bound: Vec::new(),
            assumed: Rc::default(),
            manner: Manner::Cases,
            depth: Cell::new(0),
            fuel: Rc::new(FUEL.into()),
        }
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = &'a ClauseKind> + use<'a> {
        self.clauses.iter().map(|it| &it.kind)
    }

    pub(super) fn of(self, who: CreatureId) -> Self {
        Self { character: Some(who), ..self }
    }

    /// With the character's stats left as names.
    pub(super) fn in_general(&self) -> Self {
        Self { character: None, rehearsal: None, ..self.clone() }
    }

    /// With the sheet as it is before the use has paid.
    pub(super) fn unpaid(&self) -> Self {
        Self { rehearsal: None, ..self.clone() }
    }

    /// The formula, if it can be said plainly.
    pub(super) fn plainly(&self, body: &'a Body) -> Option<Figure> {
        self.part(body, &body.expr, Vec::new())
    }

    pub(super) fn truth(&self, test: &'a Body) -> Option<bool> {
        self.plainly(test)?.truth()
    }

    /// As `plainly`, for any expression in a body whose first locals are `given`.
    pub(super) fn part(&self, of: &'a Body, part: &'a Expr, given: Vec<Figure>) -> Option<Figure> {
        self.figure(part, &mut self.scope(of, Figure::You, given))
    }

    /// The formula, with what it depends on in place of any part that cannot be said.
    pub(super) fn read(&self, body: &'a Body) -> Figure {
        self.read_with(body, Vec::new())
    }

    pub(super) fn read_with(&self, body: &'a Body, given: Vec<Figure>) -> Figure {
        let scope = &mut self.scope(body, Figure::You, given);
        self.unnamed(&body.expr).unwrap_or_else(|| self.loosely(&body.expr, scope))
    }

    pub(super) fn say(&self, body: &'a Body) -> Phrase {
        self.words(&self.read(body))
    }

    /// Starts on a body. Unless it is inside another, that is a new figure with fuel of its own.
    fn scope(&self, body: &'a Body, me: Figure, given: Vec<Figure>) -> Scope<'a> {
        self.fuel.set(if self.depth.get() == 0 { FUEL } else { self.fuel.get() });
        let mut bound: Vec<_> = given.into_iter().map(Some).collect();
        bound.resize(body.locals.len(), None);
        Scope { locals: &body.locals, bound, me }
    }

    /// Reads the formula behind a name.
    fn open(&self, body: &'a Body, me: Figure, given: Vec<Figure>) -> Option<Figure> {
        self.deeper(|| self.figure(&body.expr, &mut self.scope(body, me, given)))
    }

    fn deeper<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let found = (depth < MAX_DEPTH && self.fuel.get() > 0).then(read).flatten();
        self.depth.set(depth);
        found
    }

    fn loosely(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Figure {
        self.figure(expr, scope).unwrap_or_else(|| match &expr.kind {
            ExprKind::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract), left, right)
                if expr.ty.is_numeric() =>
            {
                let [left, right] = [left, right].map(|it| self.sum(&self.loosely(it, scope)));
                left.plus(right, *sign == Arithmetic::Subtract).into()
            }
            _ => {
                let words = if expr.ty.is_amount() { "a varying amount" } else { "varies" };
                Sum::term(words.into(), Shape::Loose, true, false).into()
            }
        })
    }

    fn figure(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Option<Figure> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let figure = self.shaped(expr, scope).or_else(|| self.cases(expr, scope));
        figure.or_else(|| self.ladder(expr, scope))
    }

    fn shaped(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Option<Figure> {
        use ExprKind as K;
        let known = |value: Value| Some(Figure::Known(value, expr.ty.clone()));
        let whole = |value| Expr { kind: K::Int(value), ty: Type::Int, span: expr.span };
        match &expr.kind {
            K::Int(value) => known((*value).into()),
            K::Literal(text) => known(Value::text(&**text)),
            K::Power { power, .. } => known(PowerValue::unowned(*power).into()),
            K::Local(id) => scope.bound[id.index()].clone(),
            K::Context(Context::SelfCreature) => Some(scope.me.clone()),
            K::Context(context) => self.context(*context, &expr.ty),
            K::Text(pieces) => {
                let piece = |it| self.unnamed(it).unwrap_or_else(|| self.loosely(it, scope));
                let pieces: Vec<_> = pieces.iter().map(piece).collect();
                let words = pieces.iter().fold(phrase![], |all, it| all.leading(self.words(it)));
                let is_known = pieces.iter().all(|it| it.value().is_some());
                let text = || Value::text(words.to_string());
                if is_known { known(text()) } else { Some(Sum::named(words).into()) }
            }
            K::And(left, right) => self.join(false, [left, right], scope),
            K::Or(left, right) => self.join(true, [left, right], scope),
            K::If { condition, then, otherwise: Some(other) } => {
                match self.figure(condition, scope)? {
                    Figure::Claim(claim) if expr.ty.is_numeric() => {
                        self.either(claim, self.figure(then, scope)?, self.figure(other, scope)?)
                    }
                    it => self.figure(if it.truth()? { then } else { other }, scope),
                }
            }
            K::Match(subject, arms) => {
                // The interpreter is asked which arm is taken.
                let numbered = |(arm, at): (&Arm, _)| Arm { value: whole(at), ..arm.clone() };
                let which = K::Match(subject.clone(), arms.iter().zip(0..).map(numbered).collect());
                let subject = self.figure(subject, scope).filter(|it| it.value().is_some())?;
                let at = self.evaluate(&Expr { kind: which, ..whole(0) }, &[subject], scope)?;
                self.figure(&arms[at.int()? as usize].value, scope)
            }
            K::Block(statements) => {
                let (last, rest) = statements.split_last()?;
                for statement in rest {
                    let K::Let(id, value) = &statement.kind else { return None };
                    // Dice that are rolled once would read as rolled anew wherever the name stands.
                    scope.bound[id.index()] =
                        Some(self.figure(value, scope).filter(|it| !it.is_rolled())?);
                }
                self.figure(last, scope)
            }
            K::Dice(term) | K::KeptDice(term) => self.dice(term, &expr.ty, scope),
            K::Builtin(Builtin::Roll, it) => Some(self.sum(&self.figure(&it[0], scope)?).into()),
            K::IsRoll(it) if it.index.is_none() => {
                Some(self.is(&Sum::named("the roll".into()).into(), &self.indexed(it.roll, None)))
            }
            K::Builtin(Builtin::Count, it) if let K::Context(Context::Targets) = it[0].kind => {
                Some(self.target_count())
            }
            K::Call { .. } => self.call(expr, scope),
            _ => self.operation(expr, scope),
        }
    }

    /// An expression that works out all its operands, and then its own value from theirs.
    fn operation(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Option<Figure> {
        let mut parts = Vec::new();
        if !evaluate::operands(&mut expr.kind.clone()).is_empty() {
            expr.children(&mut |child| parts.push(self.figure(child, scope)));
        }
        let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        self.evaluate(expr, &parts, scope).or_else(|| match &expr.kind {
            ExprKind::Read(slot) => self.attribute(slot.attribute, &parts),
            ExprKind::Maximum(slot) | ExprKind::Base(slot) if expr.ty.is_numeric() => {
                let which = if let ExprKind::Base(_) = expr.kind { "base " } else { "maximum " };
                let name = self.indexed(slot.attribute, parts.get(1));
                let words = phrase![self.possessive(&parts[0]), which, name];
                let kind = &self.program.attributes[slot.attribute].kind;
                (!matches!(kind, AttributeKind::Roll(_))).then(|| Sum::named(words).into())
            }
            // The variants of an input are better named than ranked, and a mode may settle them.
            ExprKind::Compare(how, it, _)
                if matches!(it.ty, Type::Enum(_))
                    && !matches!(how, Comparison::Equal | Comparison::NotEqual)
                    && let Some(listed) = self.cases(expr, scope) =>
            {
                Some(listed)
            }
            _ if expr.ty == Type::Bool => self.claim(expr, &parts),
            _ => self.arithmetic(expr, &parts).map(Figure::from),
        })
    }

    pub(super) fn words(&self, figure: &Figure) -> Phrase {
        match figure {
            Figure::Known(value, ty) => self.value_words(value, ty),
            Figure::You => "you".into(),
            Figure::Sum(sum) => self.sum_words(sum, &phrase![]),
            Figure::Claim(claim) => claim.yes.clone(),
        }
    }

    pub(super) fn value_words(&self, value: &Value, ty: &Type) -> Phrase {
        let variant = |id| &self.program.enums[id].variants[value.int() as usize];
        let all = |ty| self.domain(ty, None).filter(|it| it.len() > FEW);
        match (ty, value) {
            (Type::Bool, _) => if value.is_true() { "yes" } else { "no" }.into(),
            (Type::Enum(id), _) => title(variant(*id)).into(),
            (Type::List(it), _) if all(it).as_deref() == Some(value.items()) => "all kinds".into(),
            (Type::List(item), _) => self.list_words(value.items(), item, "and"),
            (_, Value::Power(it)) => self.press.entry(Item::Power(it.power)),
            // "1/4", and not "0.25".
            (Type::Number, Value::Ratio(it)) if it.numerator().is_one() => it.to_string().into(),
            _ if ty.is_numeric() => self.press.engine.prose(value, ty).replace('-', "−").into(),
            _ => self.press.engine.prose(value, ty).into(),
        }
    }

    /// Three or more whole numbers in a row are given by their ends.
    pub(super) fn list_words(&self, items: &[Value], ty: &Type, last: &str) -> Phrase {
        let (words, mut runs) = (|item| self.value_words(item, ty), Vec::new());
        let follows = |a: &Value, b: &Value| *ty == Type::Int && b.ratio() - a.ratio() == 1.into();
        for run in items.chunk_by(follows) {
            match run {
                [first, _, .., end] => runs.push(phrase![words(first), " to ", words(end)]),
                _ => runs.extend(run.iter().map(words)),
            }
        }
        if runs.is_empty() { "none".into() } else { Phrase::listed(runs, last) }
    }
}
