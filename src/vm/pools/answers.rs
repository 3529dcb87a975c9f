//! From what has been traced to the odds of the answers.

use std::rc::Rc;

use super::Deferred;
use super::symbol::{Runs, Symbol};
use super::tracer::{Halt, Traced, Tracer};
use crate::FxIndexMap;
use crate::compile::Question;
use crate::dice::circuit::{self, Wire};
use crate::dice::{DiceOdds, Weight};
use crate::vm::Value;

/// For each question, the condition of its being asked, and its answer then.
pub(super) type Asked = Vec<(Wire, Symbol)>;

impl Tracer<'_> {
    /// The odds of each list of answers, unless some roll makes a mistake.
    pub(super) fn answers<W: Weight>(&mut self, asked: Asked) -> Traced<DiceOdds<Value, W>> {
        let answers = self.optional(asked, Wire::ONE)?;
        self.allowance = self.allowance.min(self.circuit.effort.saturating_add(self.worth()));
        let DiceOdds { outcomes, cut_off, total } = self.solve(&answers)?;
        let outcomes = outcomes.into_iter().map(|(it, weight)| (given(&it), weight)).collect();
        Ok(DiceOdds { outcomes, cut_off, total })
    }

    /// A call's part of a `joint`, with names in the place of the answers that have them.
    pub(super) fn row(&mut self, mut asked: Asked, names: &[Option<Deferred>]) -> Traced<Symbol> {
        for ((_, answer), name) in asked.iter_mut().zip(names) {
            if let Some(it) = *name {
                let list = std::mem::replace(answer, Symbol::Fixed(Value::Deferred(it)));
                self.deferred.insert(it.name, list);
            }
        }
        let is_wrong = self.circuit.any(&self.mistakes);
        let is_right = self.circuit.not(is_wrong);
        Ok(only(self.optional(asked, is_right)?, is_right))
    }

    /// The odds of the answers to some calls. Those from a mistake on are `Void`.
    pub(super) fn joint<W: Weight>(
        &mut self,
        rows: Vec<Symbol>,
    ) -> Traced<DiceOdds<Vec<Value>, W>> {
        self.mistakes.clear();
        let DiceOdds { outcomes, cut_off, total } =
            self.solve(&Symbol::List(Runs::of(rows).into()))?;
        let answers = |row: &Value| row.items().first().map(given).unwrap_or_default();
        let outcome =
            |(rows, weight): (Value, W)| (rows.items().iter().map(answers).collect(), weight);
        Ok(DiceOdds { outcomes: outcomes.into_iter().map(outcome).collect(), cut_off, total })
    }

    /// For each answer, a list that holds it if it is asked for and `is_seen`.
    fn optional(&mut self, asked: Asked, is_seen: Wire) -> Traced<Symbol> {
        let mut answers = Vec::new();
        for (is_asked, answer) in asked {
            let is_asked = self.circuit.all(&[is_asked, is_seen]);
            answers.push(only(self.exported(answer, is_asked)?, is_asked));
        }
        Ok(Symbol::List(Runs::of(answers).into()))
    }

    /// The condition of a question's being asked, and its answer then.
    pub(super) fn answer(&mut self, Question { when, value }: &Question) -> Traced<(Wire, Symbol)> {
        let mut is_asked = Wire::ONE;
        for (condition, holds) in when {
            let truth = self.under(is_asked, |this| this.wire(condition))?.unwrap_or(Wire::ZERO);
            let truth = if *holds { truth } else { self.circuit.not(truth) };
            is_asked = self.circuit.all(&[is_asked, truth]);
        }
        let answer = self.under(is_asked, |this| this.inline(value))?;
        Ok((is_asked, answer.unwrap_or(Symbol::NOTHING)))
    }

    /// The same value with every list in order, and with wires that stay still unless it `is_seen`.
    pub(super) fn exported(&mut self, symbol: Symbol, is_seen: Wire) -> Traced<Symbol> {
        let seen = |this: &mut Self, wire: Wire| match wire.constant() {
            Some(_) => wire,
            None => this.circuit.choice(is_seen, wire, Wire::ZERO),
        };
        Ok(match symbol {
            Symbol::Int(wire) => Symbol::Int(seen(self, wire)),
            Symbol::Fixed(_) => symbol,
            Symbol::Cases(cases) => Symbol::Cases(
                cases.iter().map(|(value, holds)| (value.clone(), seen(self, *holds))).collect(),
            ),
            Symbol::List(list) => {
                let mut list = self.listed(Rc::unwrap_or_clone(list))?;
                for (item, times) in &mut list.runs {
                    *times = seen(self, *times);
                    let is_there = self.circuit.at_least(*times, 1);
                    *item = self.exported(item.clone(), is_there)?;
                }
                Symbol::List(Rc::new(list))
            }
        })
    }

    /// The odds of an exported symbol, unless some roll makes a mistake.
    pub(super) fn solve<W: Weight>(&mut self, symbol: &Symbol) -> Traced<DiceOdds<Value, W>> {
        let mut outputs = vec![self.circuit.any(&self.mistakes)];
        symbol.wires(&mut outputs);
        // Only those that vary need a place in each state.
        let varying: Vec<_> = outputs
            .iter()
            .copied()
            .filter(|it| it.constant().is_none())
            .chain([Wire::ZERO])
            .collect();
        let odds = circuit::solve::<W>(&mut self.circuit, &self.sources, &varying, self.allowance)?;
        let mut outcomes = FxIndexMap::<Value, W>::default();
        for (values, weight) in odds.outcomes {
            let mut found = values.into_iter();
            let mut values = outputs.iter().filter_map(|it| it.constant().or_else(|| found.next()));
            if values.next() != Some(0) {
                return Err(Halt::Declined);
            }
            *outcomes.entry(symbol.value(&mut values)).or_default() += &weight;
            self.circuit.effort += 300;
        }
        Ok(DiceOdds {
            outcomes: outcomes.into_iter().collect(),
            cut_off: odds.cut_off,
            total: odds.total,
        })
    }
}

/// A list that holds one item on a condition.
fn only(item: Symbol, is_there: Wire) -> Symbol {
    Symbol::List(Rc::new(Runs { runs: vec![(item, is_there)], ..Runs::of([]) }))
}

/// The answers in a value of `optional`, with `Void` for those that were not asked for.
fn given(answers: &Value) -> Value {
    Value::list(answers.items().iter().map(|it| it.items().first().cloned().unwrap_or_default()))
}
