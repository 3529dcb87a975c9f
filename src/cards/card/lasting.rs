//! What a power leaves behind: conditions, duration, upkeep and passive effects.

use crate::cards::{Figure, Line, Phrase, Reader, grouped, phrase};
use crate::check::Item;
use crate::check::typed::{
    Body, ClauseKind, Condition, Context, Expr, ExprKind, Limit, Maintain, Modification, Modifier,
    Parts, Step, Type,
};

/// How much of a word is looked for in a doc comment, so that "resists" stands for "resistances".
const STEM: usize = 5;

impl<'a> Reader<'a> {
    pub(super) fn lasting(&self) -> [Option<Line>; 4] {
        let (general, mut applied, mut kept) = (self.in_general(), Vec::new(), Vec::new());
        for clause in self.clauses {
            let owner = self.owner(clause.span).map(|id| &self.program.traits[id].heading);
            match &clause.kind {
                // What a trait applies is for its own words to tell, if it has any.
                ClauseKind::Step(step, body) if owner.is_none_or(|it| it.doc.is_none()) => {
                    let when = if *step == Step::Failure { "on a failure" } else { "" };
                    self.applied(body, &body.expr, when, &mut applied)
                }
                ClauseKind::Maintain(it) => kept.push(it),
                _ => {}
            }
        }
        if kept.iter().flat_map(|it| &it.guards).any(|it| general.truth(it) == Some(false)) {
            kept.clear();
        }
        let upkeep = kept.iter().flat_map(|it| &it.upkeep);
        let upkeep = upkeep.filter_map(|it| general.cost(&it.0, phrase![" ", self.period(&it.1)]));
        let passive = self.line("Passive", |clause| {
            let ClauseKind::Passive { when, parts } = clause else { return None };
            let effects = Some(general.effects(parts)).filter(|it| !it.is_empty());
            general.provided(effects?, when.as_ref())
        });
        let upkeep = Line::of("Upkeep", [Phrase::joined(upkeep, "; ")]);
        [Line::of("Can apply", applied), self.duration(&kept), upkeep, passive]
    }

    fn duration(&self, kept: &[&'a Maintain]) -> Option<Line> {
        let spans = kept.iter().flat_map(|it| &it.durations).map(|it| self.say(it));
        let guards = kept.iter().flat_map(|it| &it.guards).map(|it| self.in_general().plainly(it));
        let guards = guards.map(|guard| match guard {
            Some(test @ Figure::Claim(_)) => phrase!["while ", self.words(&test)],
            Some(it) if it.truth() == Some(true) => phrase![],
            _ => "unless it ends early".into(),
        });
        let parts = spans.map(|it| phrase!["up to ", it]).chain(guards);
        Line::of("Duration", kept.first().map(|_| "maintained".into()).into_iter().chain(parts))
    }

    /// Each condition that a block can apply, with what little is plain of when and for how long.
    fn applied(&self, body: &'a Body, expr: &'a Expr, when: &str, all: &mut Vec<Phrase>) {
        let is = |it: &Expr, wanted| matches!(it.kind, ExprKind::Context(it) if it == wanted);
        match &expr.kind {
            ExprKind::Apply(apply) => {
                let is_shown = |id: &_| !self.program.conditions[*id].heading.hidden;
                let Some(id) = apply.condition.as_condition().filter(is_shown) else { return };
                let lasts = match &apply.lasting.limits[..] {
                    [Limit::For(span)] => self.in_general().part(body, span, Vec::new()),
                    _ => None,
                };
                let lasts = lasts.map(|it| phrase![" for ", self.words(&it)]).unwrap_or_default();
                let whom = if is(&apply.to, Context::SelfCreature) { "on you" } else { "" };
                let remark = Phrase::joined([whom.into(), when.into()], ", ");
                let name = self.press.entry(Item::Condition(id));
                all.push(name.then(lasts).remarking(remark));
            }
            ExprKind::If { condition, then, otherwise } => {
                let holds = self.in_general().part(body, condition, Vec::new());
                let holds = holds.and_then(|it| it.truth());
                let fails = matches!(&condition.kind, ExprKind::Not(it) if is(it, Context::Saved));
                if holds != Some(false) {
                    self.applied(body, then, if fails { "on a failed save" } else { when }, all);
                }
                if let Some(otherwise) = otherwise.as_ref().filter(|_| holds != Some(true)) {
                    self.applied(body, otherwise, when, all);
                }
            }
            _ => expr.children(&mut |child| self.applied(body, child, when, all)),
        }
    }

    /// What a condition or a passive does, but for its handlers.
    pub(super) fn effects(&self, parts: &'a Parts) -> Phrase {
        let is_shown = |it: &&'a Modifier| {
            !self.program.attributes[it.attribute].heading.hidden && !self.is_described(it)
        };
        // Each flag is a sentence of its own.
        let flag = |it: &Modifier| (it.amount.expr.ty == Type::Bool).then_some(it.span);
        let when = |it: &'a Modifier| self.provided(phrase![], it.when.as_ref());
        let change = |it: &'a Modifier| (it.operator, self.read(&it.amount), when(it), flag(it));
        let alike = grouped(parts.modifiers.iter().filter(is_shown).map(|it| (it, change(it))));
        let modifiers = alike.into_iter().filter_map(|it| self.modifier(&it.0));
        let granted = parts.grants.iter().map(|&id| self.press.entry(Item::Power(id)));
        let granted = Some(Phrase::listed(granted, "and")).filter(|it| !it.is_empty());
        let is_ruled = self.comment().is_some_and(|it| it.1);
        let prevented = parts.prevents.iter().filter(|_| !is_ruled).filter_map(|it| {
            let names = it.powers.iter().map(|it| self.sort(it));
            self.provided(phrase!["prevents ", Phrase::listed(names, "and")], it.when.as_ref())
        });
        let all = modifiers.chain(granted.map(|it| phrase!["grants ", it])).chain(prevented);
        Phrase::joined(all, "; ")
    }

    /// A condition's doc comment in small letters, and whether it is rules and not just flavour.
    pub(super) fn comment(&self) -> Option<(String, bool)> {
        let Item::Condition(id) = self.item? else { return None };
        let Condition { heading, parts, .. } = &self.program.conditions[id];
        let doc = heading.doc.as_ref()?;
        Some((doc.to_lowercase(), doc.contains(['{', '`']) || !parts.handlers.is_empty()))
    }

    /// Whether a condition's doc comment stands for a modifier that is no plain bonus or penalty: it
    /// must if no words will do, and else it may if it reads as a rule or speaks of the stat.
    pub(super) fn is_described(&self, it: &'a Modifier) -> bool {
        let Some((doc, is_rule)) = self.comment() else { return false };
        let name = self.indexed(it.attribute, None).to_string().to_lowercase();
        let stem = String::from_iter(name.rsplit(' ').take(1).flat_map(str::chars).take(STEM));
        let adds = matches!(it.operator, Modification::Add | Modification::Subtract);
        let is_plain = adds && it.when.is_none() && self.read(&it.amount).int().is_some();
        let is_vague = it.when.iter().chain([&it.amount]).any(|it| self.plainly(it).is_none());
        !is_plain && (is_vague || is_rule || doc.contains(&stem))
    }

    /// One clause for modifiers that make the same change.
    fn modifier(&self, alike: &[&'a Modifier]) -> Option<Phrase> {
        let index = |it: &'a Modifier| it.index.as_ref().map(|it| self.read(it));
        let names = alike.iter().map(|it| self.indexed(it.attribute, index(it).as_ref()));
        let (modifier, name) = (alike[0], Phrase::listed(names, "and"));
        let amount = self.read(&modifier.amount);
        let is_sum = self.sum(&amount).terms.len() > 1;
        let words = if is_sum { self.operand(&amount) } else { self.words(&amount) };
        let words = match (modifier.operator, amount.int(), words) {
            (Modification::Set, ..)
                if let (Some(holds), None) = (amount.truth(), index(modifier)) =>
            {
                let state = self.flag(&Figure::You, &name);
                self.words(&if holds { state } else { state.negated()? })
            }
            (Modification::Set, _, amount) => phrase!["sets ", name, " to ", amount],
            (Modification::Add, Some(1..), amount) => phrase!["+", amount, " ", name],
            (Modification::Subtract, Some(1..), amount) => phrase!["−", amount, " ", name],
            (Modification::Add, _, amount) => phrase!["adds ", amount, " to ", name],
            (Modification::Subtract, _, amount) => phrase!["takes ", amount, " from ", name],
            (Modification::Base, _, amount) => phrase!["makes base ", name, " ", amount],
            (Modification::Multiply, _, amount) => phrase!["multiplies ", name, " by ", amount],
            (Modification::AtLeast, _, amount) => phrase!["makes ", name, " at least ", amount],
            (Modification::AtMost, _, amount) => phrase!["makes ", name, " at most ", amount],
        };
        self.provided(words, modifier.when.as_ref())
    }
}
