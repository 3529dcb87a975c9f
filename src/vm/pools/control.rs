//! Tracing branches, loops and calls. Both sides of a branch are run, and their locals merged.

use super::symbol::{Order, Runs, Symbol};
use super::tracer::{Frame, Halt, Traced, Tracer};
use crate::check::typed::{
    Arguments, Arithmetic, Arm, Assign, Comparison, Expr, ExprKind, Function, LocalId, Parameter,
    Pattern, Place, Type,
};
use crate::dice::circuit::Wire;
use crate::vm::Value;

/// The most passes of a loop whose end depends on the dice.
const MOST_PASSES: usize = 200;

impl Tracer<'_> {
    pub(super) fn branch(
        &mut self,
        condition: Wire,
        then: impl FnOnce(&mut Self) -> Traced<Symbol>,
        otherwise: impl FnOnce(&mut Self) -> Traced<Symbol>,
    ) -> Traced<Symbol> {
        if let Some(holds) = condition.constant() {
            return if holds != 0 { then(self) } else { otherwise(self) };
        }
        self.spend(100 + 10 * self.frame.locals.len())?;
        let (before, opposite) = (self.frame.clone(), self.circuit.not(condition));
        let then = self.under(condition, then)?;
        let taken = std::mem::replace(&mut self.frame, before);
        match (then, self.under(opposite, otherwise)?) {
            (Some(then), Some(otherwise)) => {
                for (at, local) in
                    taken.locals.into_iter().enumerate().take(self.frame.locals.len())
                {
                    self.frame.locals[at] =
                        self.select(condition, local, self.frame.locals[at].clone())?;
                }
                self.frame.is_going =
                    self.circuit.choice(condition, taken.is_going, self.frame.is_going);
                self.select(condition, then, otherwise)
            }
            (Some(then), None) => {
                self.frame = taken;
                Ok(then)
            }
            (None, otherwise) => otherwise.ok_or(Halt::Mistake),
        }
    }

    /// Runs something only on a condition, and unless the loop has been left.
    fn only_if(
        &mut self,
        condition: Wire,
        run: impl FnOnce(&mut Self) -> Traced<Symbol>,
    ) -> Traced<()> {
        let (was_going, both) =
            (self.frame.is_going, self.circuit.all(&[self.frame.is_going, condition]));
        self.frame.is_going = Wire::ONE;
        self.branch(both, run, |_| Ok(Symbol::NOTHING))?;
        self.frame.is_going = self.circuit.all(&[was_going, self.frame.is_going]);
        Ok(())
    }

    pub(super) fn block(&mut self, statements: &[Expr]) -> Traced<Symbol> {
        let value = self.statements(statements);
        for statement in statements {
            if let ExprKind::Let(id, _) = statement.kind {
                self.frame.set(id, Symbol::NOTHING);
            }
        }
        value
    }

    fn statements(&mut self, statements: &[Expr]) -> Traced<Symbol> {
        let mut value = Symbol::NOTHING;
        for (at, statement) in statements.iter().enumerate() {
            if self.frame.is_going != Wire::ONE {
                return self
                    .only_if(Wire::ONE, |this| this.block(&statements[at..]))
                    .map(|()| Symbol::NOTHING);
            }
            value = self.value(statement)?;
        }
        Ok(value)
    }

    pub(super) fn matching(&mut self, subject: &Symbol, arms: &[Arm]) -> Traced<Symbol> {
        let (arm, rest) = arms.split_first().ok_or(Halt::Mistake)?;
        let mut hits = Vec::new();
        for pattern in &arm.patterns {
            let tests = match pattern {
                Pattern::Value(value) => [Some((Comparison::Equal, value)), None],
                Pattern::Range(first, last) => [
                    first.as_ref().map(|it| (Comparison::GreaterOrEqual, it)),
                    last.as_ref().map(|it| (Comparison::LessOrEqual, it)),
                ],
            };
            let mut passes = Vec::new();
            for (comparison, value) in tests.into_iter().flatten() {
                let value = self.value(value)?;
                passes.push(self.compare(comparison, subject, &value)?);
            }
            hits.push(self.circuit.all(&passes));
        }
        let hit = if hits.is_empty() { Wire::ONE } else { self.circuit.any(&hits) };
        self.branch(hit, |this| this.value(&arm.value), |this| this.matching(subject, rest))
    }

    pub(super) fn assign(&mut self, id: LocalId, operator: Assign, value: &Expr) -> Traced<()> {
        let (value, old) = (self.value(value)?, self.frame.get(id).clone());
        let new = match operator {
            Assign::Set => value,
            Assign::Add => self.arithmetic(Arithmetic::Add, old, value)?,
            Assign::Subtract => self.arithmetic(Arithmetic::Subtract, old, value)?,
        };
        self.frame.set(id, new);
        Ok(())
    }

    /// Runs a loop, which any `break` in it leaves.
    pub(super) fn looping(&mut self, run: impl FnOnce(&mut Self) -> Traced<()>) -> Traced<()> {
        let ran = run(self);
        self.frame.is_going = Wire::ONE;
        ran
    }

    pub(super) fn repeat(&mut self, times: Wire, body: &Expr) -> Traced<()> {
        for pass in 1..=self.circuit.bounds(times).1 {
            let is_due = self.circuit.at_least(times, pass);
            self.spend(30)?;
            self.only_if(is_due, |this| this.value(body))?;
            self.end_pass();
        }
        Ok(())
    }

    pub(super) fn while_loop(&mut self, condition: &Expr, body: &Expr) -> Traced<()> {
        let mut unsure = 0;
        while self.frame.is_going != Wire::ZERO {
            unsure += usize::from(self.frame.is_going != Wire::ONE);
            if unsure > MOST_PASSES {
                return Err(Halt::Declined);
            }
            self.only_if(Wire::ONE, |this| {
                this.frame.is_going = this.wire(condition)?;
                this.only_if(Wire::ONE, |this| this.value(body)).map(|()| Symbol::NOTHING)
            })?;
        }
        Ok(())
    }

    pub(super) fn for_loop(&mut self, item: LocalId, over: &Symbol, body: &Expr) -> Traced<()> {
        let list = self.runs(over)?;
        let totals = self.totals(body).filter(|_| over.known().is_none());
        let ran = match totals {
            Some(totals) => self.add_up(item, list, body, &totals),
            None if let Some(whole) = self.deals.stretch_of(over) => {
                whole.places.clone().try_for_each(|place| {
                    let card = self.card_at(&whole, place)?;
                    self.frame.set(item, card);
                    self.only_if(Wire::ONE, |this| this.value(body))
                })
            }
            None => self.listed(list).and_then(|list| {
                self.one_by_one(list)?.into_iter().try_for_each(|(value, is_there)| {
                    self.frame.set(item, value);
                    self.only_if(is_there, |this| this.value(body)).map(|()| self.end_pass())
                })
            }),
        };
        self.frame.set(item, Symbol::NOTHING);
        ran
    }

    /// The `var`s that a loop's body adds to, if it does nothing else and does not read them.
    fn totals(&mut self, body: &Expr) -> Option<Vec<LocalId>> {
        let (mut totals, mut others, mut is_plain) = (Vec::new(), Vec::new(), !self.rolls(body));
        body.walk(&mut |it| match &it.kind {
            ExprKind::Assign(place, operator, value) if let Place::Local(id) = **place => {
                match (operator, &value.ty) {
                    _ if *self.frame.get(id) == Symbol::NOTHING => {}
                    (Assign::Add | Assign::Subtract, Type::Int) | (Assign::Add, Type::List(_)) => {
                        totals.push(id)
                    }
                    _ => is_plain = false,
                }
            }
            ExprKind::Local(id) => others.push(*id),
            ExprKind::Break => is_plain = false,
            _ => {}
        });
        totals.sort_unstable();
        totals.dedup();
        (is_plain && !others.iter().any(|id| totals.contains(id))).then_some(totals)
    }

    /// Runs such a body once for each run, and multiplies what it adds.
    fn add_up(&mut self, item: LocalId, list: Runs, body: &Expr, totals: &[LocalId]) -> Traced<()> {
        let mut sums: Vec<_> = totals.iter().map(|&id| self.frame.get(id).clone()).collect();
        let is_list = |it: &Symbol| matches!(it, Symbol::List(_) | Symbol::Fixed(Value::List(_)));
        let makes_lists = sums.iter().any(is_list);
        let list = if makes_lists { self.settled(list)? } else { self.merged(list)? };
        for (value, times) in list.runs {
            self.frame.set(item, value);
            for (&id, sum) in totals.iter().zip(&sums) {
                self.frame.set(
                    id,
                    if is_list(sum) { Runs::of([]).into() } else { Symbol::Int(Wire::ZERO) },
                );
            }
            let is_there = self.circuit.at_least(times, 1);
            if self.under(is_there, |this| this.value(body))?.is_none() {
                continue;
            }
            for (&id, sum) in totals.iter().zip(&mut sums) {
                let added = match self.frame.get(id).clone() {
                    Symbol::Int(amount) => Symbol::Int(self.circuit.product(amount, times)),
                    items => {
                        let mut items = self.runs(&items)?;
                        let repeats = items.runs.len() > 1 && self.circuit.bounds(times).1 > 1;
                        items
                            .runs
                            .iter_mut()
                            .for_each(|(_, each)| *each = self.circuit.product(*each, times));
                        let order = if repeats || list.order == Order::Lost {
                            Order::Lost
                        } else {
                            items.order
                        };
                        Symbol::List(Runs { runs: items.runs, order, fewest: 0 }.into())
                    }
                };
                *sum = self.arithmetic(Arithmetic::Add, sum.clone(), added)?;
            }
        }
        totals.iter().zip(sums).for_each(|(&id, sum)| self.frame.set(id, sum));
        Ok(())
    }

    /// One value for each parameter.
    pub(super) fn arguments(
        &mut self,
        parameters: &[Parameter],
        given: &Arguments,
    ) -> Traced<Vec<Symbol>> {
        let mut values = vec![None; parameters.len()];
        for (position, expr) in given {
            values[*position as usize] = Some(self.value(expr)?);
        }
        let mut all = Vec::new();
        for (parameter, value) in parameters.iter().zip(values) {
            all.push(match (value, &parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.within(all.clone(), &default.expr)?,
                (None, None) => return Err(Halt::Declined),
            });
        }
        Ok(all)
    }

    pub(super) fn call(
        &mut self,
        function: &Function,
        receiver: Option<&Expr>,
        given: &Arguments,
    ) -> Traced<Symbol> {
        let receiver = receiver.map(|it| self.value(it)).transpose()?;
        let arguments = self.arguments(&function.parameters, given)?;
        let Some(receiver) = receiver else { return self.within(arguments, &function.body.expr) };
        self.for_each_case(&[receiver], |this, me| {
            let outer = this.me.replace(me[0].clone());
            let value = this.within(arguments.clone(), &function.body.expr);
            this.me = outer;
            value
        })
    }

    fn within(&mut self, locals: Vec<Symbol>, body: &Expr) -> Traced<Symbol> {
        let outer = std::mem::replace(&mut self.frame, Frame::of(locals));
        let value = self.value(body);
        self.frame = outer;
        value
    }
}
