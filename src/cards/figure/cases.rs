//! Inputs and choices: the values that a power allows, and a figure for each of them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Figure, Manner, Reader, Scope, Shape, Sum, name_in};
use crate::cards::{Line, Phrase, phrase};
use crate::check::typed::{
    Body, ClauseKind, Context, Expr, ExprKind, Pattern, Power, Program, Type, contexts_read,
};
use crate::vm::Value;

/// The most values of one input that are tried, and the most different figures that are listed.
const MAX_VALUES: usize = 300;
const MAX_CASES: usize = 12;
/// The most values that are tried to see whether a test always holds.
const MAX_TESTED: usize = 1_000;

/// An input or a choice.
#[derive(Clone)]
pub(crate) struct Variable<'a> {
    pub context: Context,
    pub ty: Type,
    within: Option<&'a Body>,
    /// Those that no `needs` or `requires` is sure to refuse, if they are few.
    pub values: Option<Vec<Value>>,
    /// Whether it chooses the mode, and so has no default within one.
    pub is_mode: bool,
}

pub(super) fn declared<'a>(program: &Program, clause: &'a ClauseKind) -> Option<Variable<'a>> {
    let (ty, within) = match clause {
        ClauseKind::Input { var, within, .. } => (&program.use_vars[*var].ty, within.as_ref()),
        ClauseKind::Choice(id) => (&program.choices[*id].ty, None),
        _ => return None,
    };
    let context = name_in(clause)?;
    Some(Variable { context, ty: ty.clone(), within, values: None, is_mode: false })
}

impl<'a> Reader<'a> {
    pub(crate) fn variable(&self, context: Context) -> Option<&Variable<'a>> {
        self.variables.iter().find(|it| it.context == context)
    }

    pub(crate) fn bound_value(&self, context: Context) -> Option<&Value> {
        self.bound.iter().find(|it| it.0 == context).map(|it| &it.1)
    }

    pub(crate) fn unbound(&self) -> impl Iterator<Item = &Variable<'a>> {
        self.variables.iter().filter(|it| self.bound_value(it.context).is_none())
    }

    /// With each variable standing at the value that `pick` gives it, if any.
    pub(crate) fn binding(&self, pick: impl Fn(&Self, &Variable<'a>) -> Option<Value>) -> Self {
        self.unbound().fold(self.clone(), |mut reader, it| {
            reader.bound.extend(pick(&reader, it).map(|value| (it.context, value)));
            reader
        })
    }

    pub(crate) fn with(&self, context: Context, value: &Value) -> Self {
        self.binding(|_, it| (it.context == context).then(|| value.clone()))
    }

    /// With each input that is allowed only one value standing at that.
    pub(crate) fn settled(&self) -> Self {
        self.binding(|_, it| it.values.as_ref().filter(|all| all.len() == 1)?.first().cloned())
    }

    pub(crate) fn at_defaults(&self) -> Self {
        self.binding(|reader, it| reader.plainly(reader.formula(it.context)?)?.value().cloned())
    }

    /// The reader of a mode, unless no value leads to it. If no one variable
    /// chooses it, then neither can a rehearsal, and so no sheet is put in.
    pub(crate) fn choosing(&self, mode: &'a Power, by: &'a Body, at: i64) -> Option<Self> {
        let (read, reader) = (self.reads(&by.expr), self.settled());
        let leading = reader.unbound().filter(|it| read.contains(&it.context)).find_map(|it| {
            let mode = |value| Some((reader.with(it.context, value).plainly(by)?.int()?, value));
            let modes: Vec<_> = it.values.as_ref()?.iter().map(mode).collect::<Option<_>>()?;
            let values = modes.into_iter().filter(|it| it.0 == at).map(|it| it.1.clone());
            Some(Variable { values: Some(values.collect()), is_mode: true, ..it.clone() })
        });
        let known = |of| leading.iter().find(|it| it.context == of).or(self.variable(of)).cloned();
        let variables = mode.kinds().filter_map(|it| declared(self.program, it));
        let variables = variables.map(|it| known(it.context).unwrap_or(it)).collect();
        let is_fixed = reader.plainly(by).is_some_and(|it| it.int().is_some());
        let character = self.character.filter(|_| leading.is_some() || is_fixed);
        let inner = Self { clauses: &mode.clauses, character, variables, ..self.clone() };
        leading.is_none_or(|it| it.values != Some(Vec::new())).then(|| inner.narrowed())
    }

    /// Words that are the same in every mode, or else those of each.
    pub(crate) fn by_mode(&self, say: impl Fn(&Self) -> Option<Phrase>) -> Option<Phrase> {
        let each = self.modes.iter().filter_map(|it| Some((it.1.clone(), say(&it.2.settled())?)));
        let case = |(names, words): (_, Phrase)| {
            let names = Phrase::listed(names, "or");
            let marked = |it: Phrase| it.remarking(names.clone());
            let note = |it: Arc<Line>| Line::new(marked(it.label.clone()), it.value.clone());
            marked(words.restyled(|it| it.note = it.note.take().map(note).map(Arc::new)))
        };
        match &grouped(each)[..] {
            [] => say(self),
            [(names, only)] if names.len() == self.modes.len() => Some(only.clone()),
            all => Some(Phrase::listed(all.iter().cloned().map(case), "or")),
        }
    }

    /// With the values that each variable can take.
    pub(crate) fn narrowed(mut self) -> Self {
        let narrowed = self.variables.iter().map(|it| {
            let values = it.values.clone().or_else(|| self.domain(&it.ty, it.within));
            let values = values.filter(|all| all.len() <= MAX_VALUES);
            Variable { values: values.map(|all| self.allowed(it.context, all)), ..it.clone() }
        });
        self.variables = narrowed.collect();
        self
    }

    pub(crate) fn domain(&self, ty: &Type, within: Option<&'a Body>) -> Option<Vec<Value>> {
        let counted = |count: usize| (0..count as i64).map(Value::Int).collect();
        let values: Vec<_> = match (within, ty) {
            (Some(list), _) => self.plainly(list)?.value()?.items().into(),
            (None, Type::Bool) => counted(2),
            (None, Type::Enum(id)) => counted(self.program.enums[*id].variants.len()),
            _ => return None,
        };
        (values.len() <= MAX_TESTED).then_some(values)
    }

    /// For every use, or for every value of one of the chosen variables.
    pub(crate) fn always_holds(&self, test: &'a Body, is_chosen: fn(&Variable) -> bool) -> bool {
        let (holds, read) = (|it: &Self| it.truth(test) == Some(true), self.reads(&test.expr));
        let mut chosen = self.unbound().filter(|it| is_chosen(it) && read.contains(&it.context));
        holds(self)
            || chosen.any(|it| {
                let values = it.values.clone().or_else(|| self.domain(&it.ty, it.within));
                values.is_some_and(|all| all.iter().all(|to| holds(&self.with(it.context, to))))
            })
    }

    fn allowed(&self, context: Context, all: Vec<Value>) -> Vec<Value> {
        let mut allowed = all.clone();
        for clause in self.kinds() {
            let (ClauseKind::Needs(it) | ClauseKind::Requires(it)) = clause else { continue };
            if self.reads(&it.condition.expr).contains(&context) {
                allowed.retain(|to| self.with(context, to).truth(&it.condition) != Some(false));
            }
        }
        // If it refuses them all, the reason is not this input.
        if allowed.is_empty() { all } else { allowed }
    }

    /// What code reads of its use, itself or through fields and `let`s.
    pub(crate) fn reads(&self, expr: &'a Expr) -> FxHashSet<Context> {
        contexts_read(self.clauses, vec![expr])
    }

    /// A figure for each value of one variable.
    pub(super) fn cases(&self, expr: &'a Expr, scope: &Scope<'a>) -> Option<Figure> {
        let read = (self.manner == Manner::Cases).then(|| self.reads(expr))?;
        let plain = Self { manner: Manner::Named, ..self.clone() };
        self.unbound().filter(|it| read.contains(&it.context)).find_map(|variable| {
            let cases = variable.values.as_ref()?.iter().map(|value| {
                let figure = plain.with(variable.context, value).figure(expr, &mut scope.clone());
                Some((value.clone(), figure.filter(|it| !matches!(it, Figure::Claim(_)))?))
            });
            self.by_case(variable, grouped(cases.collect::<Option<Vec<_>>>()?))
        })
    }

    /// "10 (shallow) or 15 (deep), by depth".
    fn by_case(&self, of: &Variable, groups: Vec<(Vec<Value>, Figure)>) -> Option<Figure> {
        let (name, listed) = (self.name(of.context)?, |it| self.list_words(it, &of.ty, "or"));
        let words = match &groups[..] {
            [(_, only)] => return Some(only.clone()),
            [a, b] if let Figure::Known(holds, Type::Bool) = &a.1 => {
                let values = if holds.is_true() { &a.0 } else { &b.0 };
                return Some(self.is(&Sum::named(name).into(), &listed(values)));
            }
            [(_, no), (_, yes)] if of.ty == Type::Bool => {
                self.words(no).remarking(phrase![self.words(yes), " if ", name])
            }
            all => {
                let cases = all.iter().map(|(values, it)| self.words(it).remarking(listed(values)));
                (all.len() <= MAX_CASES).then_some(())?;
                phrase![Phrase::listed(cases, "or"), ", by ", name]
            }
        };
        Some(Sum::term(words, Shape::Loose, true, groups.iter().any(|it| it.1.is_rolled())).into())
    }

    /// "1d10 (up to 4) or 2d10 (5 or more), by your level": a `match` on rising ranges of a name.
    pub(super) fn ladder(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Option<Figure> {
        let ExprKind::Match(subject, arms) = &expr.kind else { return None };
        (subject.ty == Type::Int && expr.ty.is_amount() && arms.len() <= MAX_CASES).then_some(())?;
        let by = self.figure(subject, scope).filter(|it| !it.is_rolled() && !it.is_loose())?;
        let ends = arms.iter().flat_map(|it| &it.patterns).flat_map(Pattern::parts);
        let ends: Option<Vec<_>> = ends.map(|it| self.figure(it, scope)?.int()).collect();
        ends?.is_sorted_by(|one, next| one < next).then_some(())?;
        let (mut cases, mut rolled) = (Vec::new(), false);
        for arm in arms {
            let value = self.figure(&arm.value, scope).filter(|it| !it.is_loose())?;
            let when =
                arm.label(|it| self.words(&self.loosely(it, &mut scope.clone())).to_string());
            rolled |= value.is_rolled();
            cases.push(self.words(&value).remarking(when.into()));
        }
        let words = phrase![Phrase::listed(cases, "or"), ", by ", self.words(&by)];
        by.value().is_none().then(|| Sum::term(words, Shape::Loose, true, rolled).into())
    }
}

/// Each different result, with all that leads to it.
pub(crate) fn grouped<K, V: PartialEq>(all: impl IntoIterator<Item = (K, V)>) -> Vec<(Vec<K>, V)> {
    let mut groups: Vec<(Vec<K>, V)> = Vec::new();
    for (key, result) in all {
        match groups.iter_mut().find(|it| it.1 == result) {
            Some((keys, _)) => keys.push(key),
            None => groups.push((vec![key], result)),
        }
    }
    groups
}
