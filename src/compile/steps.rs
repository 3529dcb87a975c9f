//! The steps of a use and of a learning, with a power's traits laid out in line.

use super::builder::{Builder, Mark, registers};
use super::explain::Sentence;
use super::power::maintains;
use super::{Aim, Arg, Code, NOBODY, Note, Op, PowerFrame, Register, Role, SELF};
use crate::check::typed::{
    Body, Clause, ClauseKind, Comparison, Cost, ExprKind, Local, Parameter, Period, Power,
    RollKind, Stage, Step, Targeting, Type, UseOrder, UseVarId,
};
use crate::check::typed::{Context, Cue, PowerId, contexts_read, contexts_used};
use std::sync::Arc;

const TARGETS: Arg = Arg::Register(PowerFrame::TARGETS);
const DONE: Arg = Arg::Int(0);
const FAILED: Arg = Arg::Int(1);

impl<'a> Builder<'a> {
    pub(super) fn use_steps(&mut self, power: &'a Power, kept: Vec<Register>) {
        let order = power.use_order();
        if power.mode.is_none() {
            self.answer(power.cues());
        }
        if let Some(choice) =
            power.clauses.iter().find(|it| matches!(it.kind, ClauseKind::Modes(_)))
        {
            return self.choose_mode(power, choice);
        }
        self.admit(power, &order);
        self.reach(power.heading.span);
        self.pay(power, &order);

        let (outcome, failure, after) = (self.copy(DONE), self.mark(), self.mark());
        self.exits.failure = Some(failure);
        (PowerFrame::SAVED..PowerFrame::VARIABLES)
            .for_each(|register| self.assign(register, Arg::Int(0)));
        self.blocks(power, Step::Before);
        self.check(power, failure);
        self.affect(power);
        self.maintain(power, kept);
        self.jump(after);

        self.place(failure);
        self.exits.failure = None;
        self.assign(outcome, FAILED);
        self.blocks(power, Step::Failure);
        self.place(after);
        self.blocks(power, Step::After);
        self.span = power.heading.span;
        self.release();
        self.emit(Op::Commit, [Arg::Register(outcome)]);
        self.emit(Op::Settle, []);
    }

    /// Passes a triggered power over, unless one of its cues holds.
    fn answer(&mut self, cues: &'a [Cue]) {
        if matches!(cues, [] | [Cue { when: None, .. }]) {
            return;
        }
        let applies = self.mark();
        for cue in cues {
            let next = self.mark();
            if cues.len() > 1 {
                let is_it = self.value(Op::Answering(cue.event), []);
                self.branch(Op::Unless, [is_it], next);
            }
            if !cue.any && cues.iter().any(|it| it.any && it.event == cue.event) {
                let subject =
                    Op::EventField(cue.event, self.program.events[cue.event].fields.len() as u32);
                let subject = self.value(subject, []);
                let is_own = self.value(Op::Compare(Comparison::Equal), [subject, SELF]);
                self.branch(Op::Unless, [is_own], next);
            }
            self.unless(cue.when.as_ref(), next);
            self.jump(applies);
            self.place(next);
        }
        self.emit(Op::Refuse, []);
        self.place(applies);
    }

    /// Settles the inputs that the mode depends on, and goes on in that mode's code.
    fn choose_mode(&mut self, power: &'a Power, choice: &'a Clause) {
        let needed = contexts_used(&power.clauses, |it| std::ptr::eq(it, choice));
        for clause in &power.clauses {
            if let ClauseKind::Input { var, default, .. } = &clause.kind
                && needed.contains(&Context::UseVar(*var))
            {
                self.span = clause.span;
                self.input(*var, None, default.as_ref());
            }
        }
        let mode = self.body(choice.kind.bodies()[0], &[]);
        self.emit(
            Op::Mode,
            [mode, TARGETS].into_iter().chain(registers(PowerFrame::VARIABLES, power.inputs.len())),
        );
    }

    /// Its `frequency`, with the outermost of the power and its modes that has that clause.
    fn frequency(&self, power: &'a Power) -> Option<(&'a Clause, PowerId)> {
        let clause =
            power.clauses.iter().find(|it| matches!(it.kind, ClauseKind::Frequency { .. }))?;
        let has_it = |&id: &PowerId| {
            self.program.powers[id].clauses.iter().any(|it| Arc::ptr_eq(it, clause))
        };
        Some((clause, self.program.lineage(self.power?.power).take_while(has_it).last()?))
    }

    fn allow(&mut self, power: &'a Power, is_aimed: bool) {
        if let Some((
            Clause { kind: ClauseKind::Frequency { uses, per_target, .. }, span, .. },
            counted,
        )) = self.frequency(power)
            && *per_target == is_aimed
        {
            let uses = self.body(uses, &[]);
            self.span = *span;
            self.emit(Op::Allow(counted), [uses, if is_aimed { TARGETS } else { NOBODY }]);
        }
    }

    /// Step 1: its uses left, its inputs and its targets.
    fn admit(&mut self, power: &'a Power, order: &UseOrder<'a>) {
        self.allow(power, false);
        let targeting = power.clauses.iter().find(|it| it.stage == Stage::Aiming).map(|it| &**it);
        if order.targets_first {
            self.aim(targeting, power);
        }
        for clause in &order.inputs {
            match &clause.kind {
                ClauseKind::Input { var, within, default } => {
                    self.span = clause.span;
                    self.input(*var, within.as_ref(), default.as_ref());
                }
                ClauseKind::Let(variable, value) => self.set(*variable, value),
                other => unreachable!("no code for {other:?} among the inputs"),
            }
        }
        if !order.targets_first {
            self.aim(targeting, power);
        }
        self.allow(power, true);
        let (Some(frame), true) = (self.power, self.logged) else { return };
        let inputs = registers(PowerFrame::VARIABLES, power.inputs.len());
        self.note(Note::Begin(frame.power), inputs.into_iter().chain([TARGETS]));
    }

    /// A formula after the defaults and `let`s that it reads, unless they roll or change something.
    pub(super) fn at_rest(mut self, power: &'a Power, formula: &'a Body) -> Option<Code> {
        let needed = contexts_read(&power.clauses, vec![&formula.expr]);
        for clause in power.kinds() {
            if let ClauseKind::Input { var, default: Some(value), .. } | ClauseKind::Let(var, value) =
                clause
                && needed.contains(&Context::UseVar(*var))
            {
                if self.may_roll(&value.expr) || self.may_change(&value.expr) {
                    return None;
                }
                self.set(*var, value);
            }
        }
        let role = Role::Power(self.power?.power);
        Some(self.formula(formula, role))
    }

    fn use_register(&self, variable: UseVarId) -> Register {
        self.power
            .and_then(|frame| frame.register(variable))
            .expect("a power's frame holds its variables")
    }

    fn set(&mut self, variable: UseVarId, value: &'a Body) {
        self.temporary(|this| {
            let value = this.within(value, &[], |this| this.handed_on(&value.expr));
            this.assign(this.use_register(variable), value);
        });
    }

    fn input(&mut self, variable: UseVarId, within: Option<&'a Body>, default: Option<&'a Body>) {
        let (register, given, span) = (self.use_register(variable), self.mark(), self.span);
        self.branch(Op::IfGiven, [Arg::Register(register)], given);
        match default {
            Some(default) => self.set(variable, default),
            None => {
                let allowed = self.allowed_inputs(within);
                self.instruction(Op::Missing(variable), allowed, register, None)
            }
        }
        self.place(given);
        let Some(within) = within else { return };
        let Local { heading, ty, .. } = &self.program.use_vars[variable];
        let (value, allowed) = (Arg::Register(register), self.mark());
        let must = Sentence::default().words(format!("`{}` must be ", heading.name));
        let (inside, must) = self.within(within, &[], |this| match &within.expr.kind {
            ExprKind::Range(first, last) => {
                let (first, last) = (this.expr(first), this.expr(last));
                let must = must.words("from ").figure(first, ty).words(" to ").figure(last, ty);
                (this.between(value, Some(first), Some(last)), must)
            }
            _ => {
                let list = this.expr(&within.expr);
                (
                    this.value(Op::Contains, [list, value]),
                    must.words("one of ").figure(list, &within.expr.ty),
                )
            }
        });
        let outside = self.value(Op::Not, [inside]);
        self.branch(Op::Unless, [outside], allowed);
        self.span = span;
        self.refuse(|this| this.sentence(must.words(", but is ").figure(value, ty)));
        self.place(allowed);
    }

    fn aim(&mut self, clause: Option<&'a Clause>, power: &Power) {
        let span = clause.map_or(power.heading.span, |clause| clause.span);
        let repeats = matches!(power.targeting(), Some(Targeting::Many { repeats: true, .. }));
        let aim = |this: &mut Self, aim, most: Option<Arg>| {
            this.span = span;
            this.instruction(
                Op::Aim { aim, repeats },
                [TARGETS].into_iter().chain(most),
                PowerFrame::TARGETS,
                None,
            );
        };
        match clause.map(|clause| &clause.kind) {
            Some(ClauseKind::Target(Targeting::One { filter })) => {
                aim(self, Aim::One, None);
                self.admit_target(TARGETS, filter.as_ref());
            }
            Some(ClauseKind::Target(Targeting::Many { optional, max, filter, .. })) => {
                let most = max.as_ref().map(|max| self.body(max, &[]));
                aim(self, if *optional { Aim::Any } else { Aim::Many }, most);
                if filter.is_some() {
                    self.for_items(TARGETS, false, |this, target, _| {
                        this.admit_target(target, filter.as_ref())
                    });
                }
                self.assign(PowerFrame::TARGET, NOBODY);
            }
            Some(ClauseKind::Target(Targeting::Fixed(picked))) => {
                aim(self, Aim::Unaimed, None);
                let picked = self.body(picked, &[]);
                self.assign(PowerFrame::TARGETS, picked);
                let single = self.is_single();
                aim(self, if single { Aim::One } else { Aim::Picked }, None);
                self.assign(PowerFrame::TARGET, if single { TARGETS } else { NOBODY });
            }
            _ => {
                aim(self, Aim::Unaimed, None);
                self.assign(PowerFrame::TARGET, NOBODY);
            }
        }
    }

    fn is_single(&self) -> bool {
        self.power.is_some_and(|frame| frame.single)
    }

    fn admit_target(&mut self, target: Arg, filter: Option<&'a Body>) {
        self.assign(PowerFrame::TARGET, target);
        let Some(filter) = filter else { return };
        let allowed = self.mark();
        self.within(filter, &[], |this| this.jump_if(&filter.expr, true, allowed));
        let opening = Sentence::default()
            .figure(target, &Type::Creature)
            .words(" cannot be its target: it needs");
        self.refuse(|this| this.unmet(opening, filter));
        self.place(allowed);
    }

    /// Step 2: `let`, `needs` and `cost` in order, and then the payment.
    fn pay(&mut self, power: &'a Power, order: &UseOrder<'a>) {
        let (mut resources, mut prices, mut span) = (Vec::new(), Vec::new(), power.heading.span);
        for clause in &order.payment {
            match &clause.kind {
                ClauseKind::Let(variable, value) => self.set(*variable, value),
                ClauseKind::Needs(demand) => self.demand(demand, |this| {
                    this.reach(demand.condition.expr.span);
                    this.refuse_demand("needs", demand);
                }),
                ClauseKind::Cost(cost) => {
                    resources.push(cost.resource);
                    prices.extend(self.price(cost));
                    span = clause.span;
                }
                // Listed, so that a new kind of clause must be given its code here or in its own step.
                other @ (ClauseKind::Requires(_)
                | ClauseKind::Choice(_)
                | ClauseKind::Training(_)
                | ClauseKind::Repeatable
                | ClauseKind::Learning(_)
                | ClauseKind::Field(..)
                | ClauseKind::Input { .. }
                | ClauseKind::Target(_)
                | ClauseKind::Frequency { .. }
                | ClauseKind::Trigger { .. }
                | ClauseKind::Modes(_)
                | ClauseKind::Check { .. }
                | ClauseKind::Save { .. }
                | ClauseKind::Step(..)
                | ClauseKind::Maintain(_)
                | ClauseKind::Passive { .. }
                | ClauseKind::Card { .. }) => unreachable!("no code for {other:?} in the payment"),
            }
        }
        self.span = span;
        if !resources.is_empty() {
            self.emit(Op::Afford(resources.clone().into()), prices.clone());
        }
        if (self.logged || self.decides) && !power.cues().is_empty() {
            self.emit(Op::Confirm, []);
        }
        if !resources.is_empty() {
            self.emit(Op::Pay(resources.into()), prices);
        }
        if let Some((
            Clause { kind: ClauseKind::Frequency { per, any, per_target, .. }, .. },
            counted,
        )) = self.frequency(power)
        {
            let (until, span) = match per {
                Period::Event(event) => (Some(*event), None),
                Period::Span(span) => (None, Some(self.body(span, &[]))),
            };
            self.emit(
                Op::Spend { counted, until, any: *any },
                [if *per_target { TARGETS } else { NOBODY }].into_iter().chain(span),
            );
        }
    }

    /// `[amount, index]`. A cost that its `if` skips is 0, whatever the index.
    pub(super) fn price(&mut self, cost: &'a Cost) -> [Arg; 2] {
        let parts = |this: &mut Self| {
            this.reach(cost.amount.expr.span);
            [
                this.body(&cost.amount, &[]),
                cost.index.as_ref().map_or(Arg::Int(0), |it| this.body(it, &[])),
            ]
        };
        if cost.when.is_none() {
            return parts(self);
        }
        let (price, skipped) = ([self.copy(Arg::Int(0)), self.copy(Arg::Int(0))], self.mark());
        self.unless(cost.when.as_ref(), skipped);
        for (register, value) in price.into_iter().zip(parts(self)) {
            self.assign(register, value);
        }
        self.place(skipped);
        price.map(Arg::Register)
    }

    fn blocks(&mut self, power: &'a Power, step: Step) {
        for clause in power.kinds() {
            if let ClauseKind::Step(its, body) = clause
                && *its == step
            {
                self.reach(body.expr.span);
                self.temporary(|this| _ = this.body(body, &[]));
            }
        }
    }

    fn check(&mut self, power: &'a Power, failure: Mark) {
        for clause in power.kinds() {
            if let ClauseKind::Check { roll, against, when } = clause {
                let skipped = self.mark();
                self.unless(when.as_ref(), skipped);
                let passed =
                    self.contest_clause(RollKind::Check, SELF, PowerFrame::CHECK, [roll, against]);
                self.branch(Op::Unless, [passed], failure);
                self.place(skipped);
            }
        }
    }

    fn save(&mut self, power: &'a Power) {
        for clause in power.kinds() {
            if let ClauseKind::Save { roll, against, when } = clause {
                let skipped = self.mark();
                self.unless(when.as_ref(), skipped);
                let target = Arg::Register(PowerFrame::TARGET);
                let saved =
                    self.contest_clause(RollKind::Save, target, PowerFrame::SAVE, [roll, against]);
                self.assign(PowerFrame::SAVED, saved);
                self.place(skipped);
            }
        }
    }

    fn contest_clause(
        &mut self,
        kind: RollKind,
        roller: Arg,
        first: Register,
        sides: [&'a Body; 2],
    ) -> Arg {
        self.reach(sides[0].expr.span);
        let reads_natural = self.power.is_some_and(|frame| frame.footprint.natural);
        self.contest(kind, roller, first, sides.map(super::contest::Operand::Clause), reads_natural)
    }

    /// Step 4.
    fn affect(&mut self, power: &'a Power) {
        let once = |this: &mut Self, next: Mark| {
            this.exits.next_target = Some(next);
            this.blocks(power, Step::Each);
            this.save(power);
            this.blocks(power, Step::Effect);
            this.exits.next_target = None;
        };
        if self.is_single() || power.targeting().is_none() {
            let done = self.mark();
            once(self, done);
            return self.place(done);
        }
        self.for_items(TARGETS, true, |this, target, next| {
            this.assign(PowerFrame::TARGET, target);
            this.assign(PowerFrame::SAVED, Arg::Int(0));
            (PowerFrame::SAVE..PowerFrame::VARIABLES)
                .for_each(|register| this.assign(register, Arg::Int(0)));
            once(this, next);
        });
        self.assign(PowerFrame::TARGET, NOBODY);
    }

    /// Step 5.
    fn maintain(&mut self, power: &'a Power, kept: Vec<Register>) {
        if maintains(power).next().is_none() {
            return;
        }
        let spans = maintains(power).flat_map(|maintain| &maintain.durations);
        let mut args: Vec<Arg> = spans.map(|span| self.body(span, &[])).collect();
        let durations = args.len() as u32;
        args.extend(kept.iter().copied().map(Arg::Register));
        self.emit(Op::Maintain { durations, kept: kept.into() }, args);
    }

    pub(super) fn release(&mut self) {
        if self.power.is_some_and(|frame| frame.footprint.ties) {
            self.emit(Op::Release, [Arg::Register(PowerFrame::THIS)]);
        }
    }

    pub(super) fn learning_steps(&mut self, power: &'a Power) {
        for &choice in &power.choices {
            let (Parameter { heading, default, .. }, chosen) =
                (&self.program.choices[choice], self.mark());
            self.span = heading.span;
            self.branch(Op::IfChosen(choice), [], chosen);
            match default {
                Some(default) => {
                    let value = self.body(default, &[]);
                    self.emit(Op::Choose(choice), [value]);
                }
                None => {
                    self.refuse(|this| this.literal(&format!("`{}` must be chosen", heading.name)))
                }
            }
            self.place(chosen);
        }
        for clause in power.kinds() {
            if let ClauseKind::Requires(demand) = clause {
                self.reach(demand.condition.expr.span);
                self.demand(demand, |this| this.refuse_demand("requires", demand));
            }
        }
        self.span = power.heading.span;
        self.emit(Op::Acquire, []);
        for clause in power.kinds() {
            if let ClauseKind::Learning(body) = clause {
                self.reach(body.expr.span);
                self.temporary(|this| _ = this.body(body, &[]));
            }
        }
        self.emit(Op::Commit, []);
    }
}
