//! What is asked of a list by the rank of its items, without sorting it where that can be helped.

use super::symbol::{Order, Runs, Symbol, is_plain};
use super::tracer::{Halt, Traced, Tracer};
use crate::dice::circuit::Wire;
use crate::vm::Value;

impl Tracer<'_> {
    /// `max` or `min`.
    pub(super) fn best(&mut self, list: Runs, is_highest: bool) -> Traced<Symbol> {
        self.require(&list, Wire::ONE);
        let list = self.merged(list)?;
        let Ok(wires) = list.runs.iter().map(|(item, _)| item.wire()).collect::<Traced<Vec<_>>>()
        else {
            let mut list = self.settled(Runs { order: Order::Descending, ..list })?;
            if !is_highest {
                list.runs.reverse();
            }
            return self.nth(&list, Wire::ONE);
        };
        let ends = wires.iter().map(|&wire| self.circuit.bounds(wire));
        let worst = if is_highest { ends.map(|it| it.0).min() } else { ends.map(|it| it.1).max() };
        let worst = self.circuit.number(worst.ok_or(Halt::Mistake)?);
        let rival = |(wire, (_, times)): (Wire, &(Symbol, Wire))| {
            let is_there = self.circuit.at_least(*times, 1);
            self.circuit.choice(is_there, wire, worst)
        };
        let rivals: Vec<_> = wires.into_iter().zip(&list.runs).map(rival).collect();
        Ok(Symbol::Int(self.circuit.extreme(is_highest, &rivals)))
    }

    /// The first item with the best key, from a list of `[item, key]`.
    pub(super) fn best_by(&mut self, list: Runs, is_highest: bool) -> Traced<Symbol> {
        let mut rivals = Vec::new();
        for (pair, times) in &list.runs {
            if let [(item, Wire::ONE), (Symbol::Int(key), Wire::ONE)] = &self.runs(pair)?.runs[..] {
                let key = self.circuit.sum([(*key, if is_highest { 1 } else { -1 })]);
                rivals.push((item.clone(), key, *times));
            }
        }
        let is_open = rivals.iter().any(|(_, key, _)| key.constant().is_none());
        if !is_open || rivals.len() < list.runs.len() || list.order != Order::Listed {
            let list = self.sorted_by(list, is_highest)?;
            return self.item(list, Wire::ONE);
        }
        // It is the first that no later one beats, so only the best of those need be remembered.
        self.require(&list, Wire::ONE);
        let worst = rivals.iter().map(|(_, key, _)| self.circuit.bounds(*key).0).min();
        let absent = self.circuit.number(worst.unwrap_or(0) - 1);
        let (mut best, mut chosen) = (absent, None);
        for (item, key, times) in rivals.into_iter().rev() {
            let is_there = self.circuit.at_least(times, 1);
            let key = self.circuit.choice(is_there, key, absent);
            let margin = self.circuit.subtract(key, best);
            let is_best = self.circuit.at_least(margin, 0);
            best = self.circuit.extreme(true, &[best, key]);
            chosen = Some(match chosen {
                Some(later) => self.select(is_best, item, later)?,
                None => item,
            });
            self.spend(0)?;
        }
        chosen.ok_or(Halt::Mistake)
    }

    /// The items of a list of `[item, key]`, by their keys. Those with equal keys keep their order.
    pub(super) fn sorted_by(&mut self, list: Runs, is_descending: bool) -> Traced<Runs> {
        let list = self.spread(list, true)?;
        let plain = |(pair, times): (Symbol, Wire)| {
            Some((pair.known().filter(|it| is_plain(&it.items()[1]))?, times))
        };
        let mut pairs =
            list.runs.into_iter().map(plain).collect::<Option<Vec<_>>>().ok_or(Halt::Declined)?;
        pairs.sort_by(|(a, _), (b, _)| {
            let order = a.items()[1].compare(&b.items()[1]);
            if is_descending { order.reverse() } else { order }
        });
        let is_tied = |two: &[(Value, Wire)]| {
            two[0].0.items()[1] == two[1].0.items()[1] && two[0].0 != two[1].0
        };
        let order = if list.order != Order::Listed && pairs.windows(2).any(is_tied) {
            Order::Lost
        } else {
            Order::Listed
        };
        let mut runs = Vec::new();
        for alike in pairs.chunk_by(|a, b| a.0 == b.0) {
            let times = self.circuit.sum(alike.iter().map(|(_, times)| (*times, 1)));
            runs.push((self.symbol(alike[0].0.items()[0].clone()), times));
        }
        Ok(Runs { runs, order, fewest: list.fewest })
    }

    /// Whether a list that waits to be sorted will come to these items, which only needs them counted.
    pub(super) fn sorts_to(&mut self, list: &Runs, items: &[Value]) -> Traced<Wire> {
        if !items.is_sorted_by(|a, b| a.compare(b).is_ge()) {
            return Ok(Wire::ZERO);
        }
        let mut counts = vec![(self.length(list), items.len())];
        for alike in items.chunk_by(|a, b| a == b) {
            let item = self.symbol(alike[0].clone());
            counts.push((self.occurrences(list.clone(), &item)?, alike.len()));
        }
        let is_right = |(count, wanted): (Wire, usize)| {
            let gap = self.circuit.plus(count, -(wanted as i64));
            self.circuit.is_zero(gap)
        };
        let tests: Vec<_> = counts.into_iter().map(is_right).collect();
        Ok(self.circuit.all(&tests))
    }
}
