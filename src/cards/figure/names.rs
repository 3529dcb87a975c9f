//! Names. One that comes to numbers and dice is worked out. Otherwise a title keeps it a name, and
//! a short formula without one is spelt out. A name that stays is explained by a line of the card,
//! or by the compendium's entry that it links to.

use super::{Figure, Manner, Reader, Scope, Shape, Sum};
use crate::cards::{Link, Phrase, Style, phrase, title};
use crate::check::Item;
use crate::check::typed::{
    self, Body, Clause, ClauseKind, Context, Expr, ExprKind, Heading, Local, Member, Targeting,
    TraitId, Type,
};
use crate::source::Span;
use crate::vm::Value;

/// The most letters that are put in place of a name.
const SHORT: usize = 70;

impl<'a> Reader<'a> {
    /// The trait in which something is written, unless it is in the power itself.
    pub(crate) fn owner(&self, span: Span) -> Option<TraitId> {
        self.press.owner(self.item?, span)
    }

    /// The trait or the power in which it is written.
    pub(crate) fn author(&self, span: Span) -> Option<&'a Heading> {
        Some(self.program.heading(self.owner(span).map_or(self.item?, Item::Trait)))
    }

    pub(crate) fn heading(&self, context: Context) -> Option<&'a Heading> {
        let program = self.program;
        Some(match (context, self.item?) {
            (Context::UseVar(id), _) => &program.use_vars[id].heading,
            (Context::Member(Member::Field(id)), _) => &program.fields[id].heading,
            (Context::Member(Member::Choice(id)), _) => &program.choices[id].heading,
            (Context::Argument(at), Item::Condition(id)) => {
                &program.conditions[id].parameters.get(at as usize)?.heading
            }
            (Context::Event(event, at), Item::Power(_)) => {
                &program.events[event].fields.get(at as usize)?.heading
            }
            _ => return None,
        })
    }

    /// The clause that declares or sets a name.
    pub(crate) fn clause_of(&self, context: Context) -> Option<&'a Clause> {
        self.clauses.iter().map(|it| &**it).find(|it| name_in(&it.kind) == Some(context))
    }

    /// That of a field or a `let`, or an input's default.
    pub(crate) fn formula(&self, context: Context) -> Option<&'a Body> {
        match &self.clause_of(context)?.kind {
            ClauseKind::Field(_, body) => self.this.map(|_| body),
            ClauseKind::Let(id, body) if !self.program.use_vars[*id].mutable => Some(body),
            ClauseKind::Input { default, .. } if !self.variable(context)?.is_mode => {
                default.as_ref()
            }
            _ => None,
        }
    }

    /// What a card calls a field, an input, a `let` or a choice. One that a trait explains links to
    /// that trait, and the power's own has its doc comment as a note.
    pub(crate) fn name(&self, context: Context) -> Option<Phrase> {
        let heading = self.heading(context)?;
        let (emphasis, owner) = (self.variable(context).is_some(), self.owner(heading.span));
        let is_explained = matches!(context, Context::UseVar(_)) && heading.doc.is_some();
        let link = owner.filter(|&id| is_explained || self.press.is_shared(id));
        let link = link.map(|id| Link::Entry(Item::Trait(id)));
        let name = Phrase::styled(title(heading), Style { emphasis, link, ..Style::default() });
        let note = || self.summary(heading.span, &heading.doc).filter(|_| is_explained);
        Some(name.noted(owner.is_none().then(|| self.deeper(note)).flatten()))
    }

    /// The names of a function's parameters, or of an attribute's index, for reading its formula.
    pub(crate) fn blanks(&self, body: &Body) -> Vec<Figure> {
        let count = match self.item {
            Some(Item::Function(id)) => self.program.functions[id].parameters.len(),
            Some(Item::Attribute(id)) => self.program.attributes[id].index.iter().count(),
            _ => 0,
        };
        let blank =
            |it: &Local| named(phrase![title(&it.heading)].slanted(), &it.ty, Shape::Variable);
        body.locals.iter().take(count).map(blank).collect()
    }

    /// "slot 3", "not widened".
    pub(crate) fn chosen(&self, context: Context, value: &Value) -> Phrase {
        let name = self.name(context).unwrap_or_default();
        match self.variable(context).map_or(&Type::Int, |it| &it.ty) {
            Type::Bool => phrase![if value.is_true() { "" } else { "not " }, name],
            ty => phrase![name, " ", self.value_words(value, ty)],
        }
    }

    pub(super) fn context(&self, context: Context, ty: &Type) -> Option<Figure> {
        let known = |value: Value| Some(Figure::Known(value, ty.clone()));
        let words = match context {
            _ if let Some(value) = self.bound_value(context) => return known(value.clone()),
            _ if self.variable(context).is_some() => return self.input(context, ty),
            Context::UseVar(_) | Context::Member(Member::Field(_)) => {
                return self.defined(context, ty);
            }
            Context::This if let Some(this) = self.this => return known(this.into()),
            Context::Event(..) | Context::Argument(_) if *ty == Type::Bool => {
                return Some(self.flag(&Sum::named("it".into()).into(), &self.name(context)?));
            }
            Context::Event(..) => self.name(context).map_or("its subject".into(), Phrase::definite),
            Context::Argument(_) => phrase!["its ", self.name(context)?],
            Context::Member(Member::Training) => "your training in it".into(),
            Context::This => "this power".into(),
            Context::Target => "the target".into(),
            Context::Targets => "the targets".into(),
            Context::Check(typed::Figure::Total) => "the check’s total".into(),
            Context::Check(typed::Figure::Margin) => "the check’s margin".into(),
            Context::Source => "its source".into(),
            _ => return None,
        };
        Some(named(words, ty, Shape::Variable))
    }

    /// An input or a choice. One whose default may be the least that it can be counts from there.
    fn input(&self, context: Context, ty: &Type) -> Option<Figure> {
        let (name, values) = (self.name(context)?, self.variable(context)?.values.as_ref());
        let usual = || self.open(self.formula(context)?, Figure::You, Vec::new());
        if self.manner == Manner::Usual {
            let usual = usual()?;
            self.assumed.borrow_mut().push(self.chosen(context, usual.value()?));
            return Some(usual);
        }
        let least = values.filter(|_| *ty == Type::Int).into_iter().flatten().map(Value::int).min();
        let is_usual = |it| usual().is_some_and(|usual| usual.int().is_none_or(|at| at == it));
        let least = least.filter(|&it| it > 0 && is_usual(it));
        let count = |it| Shape::Count(it, phrase!["per ", &name, format!(" above {it}")]);
        Some(named(name.clone(), ty, least.map_or(Shape::Variable, count)))
    }

    pub(super) fn target_count(&self) -> Figure {
        let aim = |it: &'a _| if let ClauseKind::Target(it) = it { Some(it) } else { None };
        let shape = match self.this.map(|_| self.kinds().find_map(aim)) {
            Some(None) => return Figure::whole(0),
            Some(Some(it)) if it.is_single() => return Figure::whole(1),
            Some(Some(Targeting::Many { .. })) if self.manner == Manner::Usual => {
                self.assumed.borrow_mut().push("one target".into());
                return Figure::whole(1);
            }
            Some(Some(Targeting::Many { optional: false, .. })) => {
                Shape::Count(1, "per target after the first".into())
            }
            _ => Shape::Variable,
        };
        named("the number of targets".into(), &Type::Int, shape)
    }

    /// A field, a `let` or a `var`.
    fn defined(&self, context: Context, ty: &Type) -> Option<Figure> {
        let (heading, is_field) = (self.heading(context)?, matches!(context, Context::Member(_)));
        let is_bare = is_field || heading.title.is_none();
        let (span, doc) = (heading.span, &heading.doc);
        let is_shared = !is_field && self.owner(span).is_some_and(|it| self.press.is_shared(it));
        let mut name = self.name(context)?;
        if let Some(body) = self.formula(context) {
            // A `let` rolls its dice once, and they would read as rolled anew wherever it stands.
            let value = self.open(body, Figure::You, Vec::new());
            let told = |span, doc| name.clone().noted(self.deeper(|| self.summary(span, doc)));
            match value.filter(|it| is_field || *ty == Type::Dice || !it.is_rolled()) {
                Some(it) if it.is_worked_out() => return Some(it),
                _ if let Some(it) = self.clause_of(context).filter(|it| it.doc.is_some()) => {
                    name = told(it.span, &it.doc)
                }
                Some(it) if self.can_replace(&it, is_bare) => return Some(it),
                _ if is_shared && let Some(usual) = self.usually(body) => return Some(usual),
                None if is_field && doc.is_some() => name = told(span, doc),
                _ if is_shared || !is_field && doc.is_some() => {}
                _ => name = name.noted(self.deeper(|| Some(self.say(body)))),
            }
        }
        // On a trait's card, a field stands where its value would.
        let is_blank = is_field && self.this.is_none();
        let name = if is_blank { name.slanted() } else { name };
        let name = if is_bare && !is_blank { name.definite() } else { name };
        (!is_bare || *ty != Type::Bool).then(|| named(name, ty, Shape::Simple))
    }

    /// A field or a `let` with no title that is the whole of a formula is spelt out, however long.
    pub(super) fn unnamed(&self, expr: &'a Expr) -> Option<Figure> {
        let ExprKind::Context(context) = expr.kind else { return None };
        let is_bare =
            matches!(context, Context::Member(_)) || self.heading(context)?.title.is_none();
        self.clause_of(context).filter(|it| it.doc.is_none())?;
        let body = self.formula(context).filter(|_| is_bare && self.variable(context).is_none())?;
        self.deeper(|| self.unnamed(&body.expr).or_else(|| self.open(body, Figure::You, vec![])))
    }

    /// A character's number for the usual choices, which the card then owns up to.
    fn usually(&self, body: &'a Body) -> Option<Figure> {
        let usual = Self { manner: Manner::Usual, assumed: Default::default(), ..self.clone() };
        let figure = usual.open(self.character.map(|_| body)?, Figure::You, Vec::new())?;
        figure.value()?;
        self.assumed.borrow_mut().extend(usual.assumed.take());
        Some(figure)
    }

    pub(super) fn can_replace(&self, figure: &Figure, is_bare: bool) -> bool {
        figure.is_worked_out() || is_bare && !figure.is_loose() && self.words(figure).len() <= SHORT
    }

    pub(super) fn call(&self, whole: &'a Expr, scope: &mut Scope<'a>) -> Option<Figure> {
        let ExprKind::Call { function: id, receiver, arguments } = &whole.kind else { return None };
        let function = &self.program.functions[*id];
        let me = receiver.as_ref().map_or(Some(scope.me.clone()), |it| self.figure(it, scope))?;
        let given: Option<Vec<_>> = arguments.iter().map(|it| self.figure(&it.1, scope)).collect();
        let value = given.as_ref().and_then(|given| self.result(whole, &me, given, scope));
        let is_bare = function.heading.title.is_none();
        let is_note = |it: &Figure| it.is_loose() && arguments.is_empty() && me == Figure::You;
        let value = value.filter(|it| self.can_replace(it, is_bare) || is_note(it));
        let (name, given) = (self.press.entry(Item::Function(*id)), given.unwrap_or_default());
        Some(match (value.or_else(|| self.cases(whole, scope)), &whole.ty, &given[..]) {
            (Some(it), ..) if !it.is_loose() => it,
            (Some(it), ..) => Sum::named(name.noted(Some(self.words(&it))).definite()).into(),
            // With one value of an input put in, the name would hide what that comes to.
            _ if self.manner == Manner::Named && !arguments.is_empty() => return None,
            (_, Type::Bool, _) if arguments.is_empty() => self.flag(&me, &name),
            (_, Type::Bool, [who]) if arguments[0].1.ty == Type::Creature => {
                (me == Figure::You).then(|| self.flag(who, &name))?
            }
            (_, ty, _) if *ty == Type::Bool || me != Figure::You => return None,
            _ => {
                let given = Phrase::listed(given.iter().map(|it| self.operand(it)), "and");
                let given = Some(given).filter(|it| it.len() <= SHORT / 2).unwrap_or_default();
                Sum::named(Phrase::joined([name.definite(), given], " for ")).into()
            }
        })
    }

    /// What a call comes to, by the interpreter or else by reading the function.
    fn result(&self, whole: &Expr, me: &Figure, given: &[Figure], scope: &Scope) -> Option<Figure> {
        let mut call = whole.clone();
        let ExprKind::Call { function, receiver, arguments } = &mut call.kind else { return None };
        let (function, mut all) = (&self.program.functions[*function], Vec::new());
        for (position, parameter) in (0..).zip(&function.parameters) {
            all.push(match arguments.iter().position(|it| it.0 == position) {
                Some(at) if given[at].is_rolled() && parameter.ty != Type::Dice => return None,
                Some(at) => given[at].clone(),
                None => self.open(parameter.default.as_ref()?, me.clone(), all.clone())?,
            });
        }
        let you = self.character.filter(|_| *me == Figure::You).map(|_| Figure::You);
        *receiver = you.as_ref().map(|_| Box::new(Expr { ty: Type::Creature, ..whole.clone() }));
        let known: Vec<_> = you.into_iter().chain(given.iter().cloned()).collect();
        self.evaluate(&call, &known, scope).or_else(|| self.open(&function.body, me.clone(), all))
    }
}

/// The input, `let`, field or choice that a clause declares or sets.
pub(crate) fn name_in(clause: &ClauseKind) -> Option<Context> {
    match *clause {
        ClauseKind::Input { var: id, .. } | ClauseKind::Let(id, _) => Some(Context::UseVar(id)),
        ClauseKind::Field(id, _) => Some(Context::Member(Member::Field(id))),
        ClauseKind::Choice(id) => Some(Context::Member(Member::Choice(id))),
        _ => None,
    }
}

/// A name that stands for a value of any type.
fn named(name: Phrase, ty: &Type, shape: Shape) -> Figure {
    match ty {
        Type::Bool => Figure::claim(name.clone(), phrase!["not ", name]),
        Type::Dice => Sum::term(name, Shape::Simple, true, true).into(),
        _ => Sum::term(name, shape, true, false).into(),
    }
}
