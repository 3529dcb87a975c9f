//! Lists as runs of equal items. Most of what is asked of one is a sum over its runs.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::symbol::{Order, Runs, Symbol, is_plain};
use super::tracer::{Halt, Traced, Tracer};
use crate::check::typed::{Arithmetic, Builtin, Comparison, Comprehension, Expr, ExprKind};
use crate::dice::circuit::Wire;
use crate::vm::Value;

impl Tracer<'_> {
    pub(super) fn runs(&mut self, list: &Symbol) -> Traced<Runs> {
        let list = match list {
            Symbol::List(list) => (**list).clone(),
            Symbol::Fixed(Value::List(items)) => {
                Runs::of(items.iter().map(|item| self.symbol(item.clone())))
            }
            Symbol::Cases(cases) => {
                let mut list = Runs { fewest: i64::MAX, ..Runs::of([]) };
                for (case, holds) in cases.iter() {
                    let Value::List(items) = case else { return Err(Halt::Declined) };
                    list.fewest = list.fewest.min(items.len() as i64);
                    list.runs.extend(items.iter().map(|item| (self.symbol(item.clone()), *holds)));
                }
                list
            }
            _ => return Err(Halt::Declined),
        };
        self.spend(20 * list.runs.len()).map(|()| list)
    }

    /// The same list, with each item that one die decides in a run for each value. If `is_forced`,
    /// so is every other item.
    pub(super) fn spread(&mut self, list: Runs, is_forced: bool) -> Traced<Runs> {
        let mut runs = Vec::with_capacity(list.runs.len());
        for (item, times) in list.runs {
            let is_split = match item {
                Symbol::Int(wire) => {
                    wire.constant().is_none() && (is_forced || self.circuit.by_face(wire).is_some())
                }
                Symbol::Fixed(_) => false,
                Symbol::Cases(_) => true,
                Symbol::List(_) => is_forced,
            };
            if !is_split {
                runs.push((item, times));
                continue;
            }
            for (value, holds) in self.cases(&item)? {
                let times = self.circuit.product(times, holds);
                runs.extend((times != Wire::ZERO).then(|| (self.symbol(value), times)));
            }
            self.spend(0)?;
        }
        Ok(Runs { runs, ..list })
    }

    /// The same items in any order, with those that are known to be equal in one run.
    pub(super) fn merged(&mut self, list: Runs) -> Traced<Runs> {
        let list = self.spread(list, false)?;
        let (known, mut runs): (Vec<_>, Vec<_>) =
            list.runs.into_iter().partition(|(item, _)| item.known().is_some());
        let known = self
            .grouped(known.into_iter().filter_map(|(item, times)| Some((item.known()?, times))));
        runs.extend(known.into_iter().map(|(value, times)| (self.symbol(value), times)));
        Ok(Runs { runs, order: Order::Lost, fewest: list.fewest })
    }

    /// How many times each value comes, highest first.
    pub(super) fn tally(&mut self, list: Runs) -> Traced<Vec<(Value, Wire)>> {
        let runs = self.spread(list, true)?.runs;
        let plain = |(item, times): (Symbol, Wire)| Some((item.known().filter(is_plain)?, times));
        let runs: Option<Vec<_>> = runs.into_iter().map(plain).collect();
        let mut tally = self.grouped(runs.ok_or(Halt::Declined)?);
        tally.sort_by(|a, b| b.0.compare(&a.0));
        Ok(tally)
    }

    /// The same list, with its runs sorted if they were waiting to be.
    pub(super) fn settled(&mut self, list: Runs) -> Traced<Runs> {
        if list.order != Order::Descending {
            return Ok(list);
        }
        let (fewest, tally) = (list.fewest, self.tally(list)?);
        let runs = tally.into_iter().map(|(value, times)| (self.symbol(value), times)).collect();
        Ok(Runs { runs, order: Order::Listed, fewest })
    }

    /// The same list, with its runs in order.
    pub(super) fn listed(&mut self, list: Runs) -> Traced<Runs> {
        if list.order == Order::Lost { Err(Halt::Declined) } else { self.settled(list) }
    }

    /// Each item that a list may have, with the condition of its being there.
    pub(super) fn one_by_one(&mut self, list: Runs) -> Traced<Vec<(Symbol, Wire)>> {
        let mut items = Vec::new();
        let (length, most) =
            (self.length(&list), list.runs.iter().map(|it| self.circuit.bounds(it.1).1).max());
        let longest = self.circuit.bounds(length).1;
        // A pool has fewer places than its runs have room for.
        if list.order == Order::Listed && most > Some(1) && list.runs.len() > 1 {
            for position in 1..=longest {
                let (is_there, position) =
                    (self.circuit.at_least(length, position), self.circuit.number(position));
                items.push((self.nth(&list, position)?, is_there));
            }
            return Ok(items);
        }
        for (item, times) in list.runs {
            for nth in 1..=self.circuit.bounds(times).1.min(longest) {
                self.spend(30)?;
                items.push((item.clone(), self.circuit.at_least(times, nth)));
            }
        }
        Ok(items)
    }

    pub(super) fn length(&mut self, list: &Runs) -> Wire {
        self.circuit.sum(list.runs.iter().map(|(_, times)| (*times, 1)))
    }

    pub(super) fn longest(&mut self, list: &Runs) -> i64 {
        let length = self.length(list);
        self.circuit.bounds(length).1
    }

    /// Notes the mistake of a list's being shorter than this.
    pub(super) fn require(&mut self, list: &Runs, items: Wire) {
        if self.circuit.bounds(items).1 > list.fewest {
            let length = self.length(list);
            let lack = self.circuit.subtract(items, length);
            let is_short = self.circuit.at_least(lack, 1);
            self.mistake_if(is_short);
        }
    }

    /// `list[position]`.
    pub(super) fn item(&mut self, list: Runs, position: Wire) -> Traced<Symbol> {
        if list.order == Order::Descending && position == Wire::ONE {
            return self.best(list, true);
        }
        let list = self.listed(list)?;
        let is_counted = self.circuit.at_least(position, 1);
        let is_before = self.circuit.not(is_counted);
        self.mistake_if(is_before);
        self.require(&list, position);
        self.nth(&list, position)
    }

    /// The item at a position, or the last item if the runs are too short.
    pub(super) fn nth(&mut self, list: &Runs, position: Wire) -> Traced<Symbol> {
        let (mut beyond, mut candidates) =
            (self.circuit.subtract(Wire::ZERO, position), Vec::new());
        for (item, times) in &list.runs {
            beyond = self.circuit.add(beyond, *times);
            let is_reached = self.circuit.at_least(beyond, 0);
            candidates.push((item, is_reached));
            if is_reached == Wire::ONE {
                break;
            }
        }
        self.spend(0)?;
        let last = candidates.pop().ok_or(Halt::Mistake)?.0.clone();
        candidates.into_iter().try_rfold(last, |later, (item, is_reached)| {
            self.select(is_reached, item.clone(), later)
        })
    }

    /// The first or the last items, up to a number that is not negative.
    pub(super) fn end(&mut self, list: Runs, wanted: Wire, is_first: bool) -> Traced<Runs> {
        let mut list = self.listed(list)?;
        let (mut passed, mut taken, count) = (Wire::ZERO, Wire::ZERO, list.runs.len());
        for at in (0..count).map(|at| if is_first { at } else { count - 1 - at }) {
            passed = self.circuit.add(passed, list.runs[at].1);
            let so_far = self.circuit.extreme(false, &[passed, wanted]);
            list.runs[at].1 = self.circuit.subtract(so_far, std::mem::replace(&mut taken, so_far));
        }
        list.fewest = list.fewest.min(self.circuit.bounds(wanted).0);
        self.spend(0).map(|()| list)
    }

    pub(super) fn joined(&mut self, left: Runs, right: Runs) -> Traced<Runs> {
        let (mut left, right) = (self.settled(left)?, self.settled(right)?);
        left.runs.extend(right.runs);
        left.fewest += right.fewest;
        left.order = if right.order == Order::Lost { Order::Lost } else { left.order };
        Ok(left)
    }

    /// Each item of `right` takes away the first that is left of those equal to it.
    pub(super) fn difference(&mut self, left: Runs, right: Runs) -> Traced<Runs> {
        let (mut left, length) = (self.spread(left, true)?, self.length(&right));
        let owed = self.tally(right)?;
        // For each value, the surplus so far, and how many have stayed.
        let mut accounts: FxHashMap<_, _> = owed
            .into_iter()
            .map(|(value, times)| (value, (self.circuit.subtract(Wire::ZERO, times), Wire::ZERO)))
            .collect();
        for (item, times) in &mut left.runs {
            let value = item.known().filter(is_plain).ok_or(Halt::Declined)?;
            let Some((surplus, stayed)) = accounts.get_mut(&value) else { continue };
            *surplus = self.circuit.add(*surplus, *times);
            let so_far = match self.deals.remainders.contains(surplus) {
                true => *surplus,
                false => self.circuit.extreme(true, &[*surplus, Wire::ZERO]),
            };
            *times = self.circuit.subtract(so_far, std::mem::replace(stayed, so_far));
        }
        left.fewest = (left.fewest - self.circuit.bounds(length).1).max(0);
        self.spend(0).map(|()| left)
    }

    /// One list or the other. Only one has any items, so their runs may be shuffled together.
    pub(super) fn select_list(
        &mut self,
        condition: Wire,
        then: &Symbol,
        otherwise: &Symbol,
    ) -> Traced<Symbol> {
        let (mut then, mut otherwise) = (self.runs(then)?, self.runs(otherwise)?);
        if then.order != otherwise.order {
            (then, otherwise) = (self.settled(then)?, self.settled(otherwise)?);
        }
        let (mut runs, mut rest) = (Vec::new(), &then.runs[..]);
        for (item, times) in &otherwise.runs {
            self.spend(2 * rest.len())?;
            let Some(at) = rest.iter().position(|(other, _)| other == item) else {
                runs.push((item, Wire::ZERO, *times));
                continue;
            };
            runs.extend(rest[..at].iter().map(|(item, times)| (item, *times, Wire::ZERO)));
            runs.push((item, rest[at].1, *times));
            rest = &rest[at + 1..];
        }
        runs.extend(rest.iter().map(|(item, times)| (item, *times, Wire::ZERO)));
        let runs = runs
            .into_iter()
            .map(|(item, a, b)| (item.clone(), self.circuit.choice(condition, a, b)))
            .collect();
        let order = if then.order == otherwise.order { then.order } else { Order::Lost };
        Ok(Runs { runs, order, fewest: then.fewest.min(otherwise.fewest) }.into())
    }

    pub(super) fn are_equal_lists(&mut self, left: &Symbol, right: &Symbol) -> Traced<Wire> {
        for (list, other) in [(left, right), (right, left)] {
            if let (Symbol::List(list), Symbol::Fixed(Value::List(items))) = (list, other)
                && list.order == Order::Descending
                && items.iter().all(is_plain)
            {
                return self.sorts_to(list, items);
            }
        }
        let [left, right] = [self.runs(left)?, self.runs(right)?];
        let [left, right] = [self.listed(left)?, self.listed(right)?];
        let lengths = [self.length(&left), self.length(&right)];
        let gap = self.circuit.subtract(lengths[0], lengths[1]);
        let mut tests = vec![self.circuit.is_zero(gap)];
        for position in 1..=self.circuit.bounds(lengths[0]).1.min(self.circuit.bounds(lengths[1]).1)
        {
            let (is_there, position) =
                (self.circuit.at_least(lengths[0], position), self.circuit.number(position));
            let (left, right) = (self.nth(&left, position)?, self.nth(&right, position)?);
            let is_same = self.compare(Comparison::Equal, &left, &right)?;
            tests.push(self.circuit.choice(is_there, is_same, Wire::ONE));
        }
        Ok(self.circuit.all(&tests))
    }

    pub(super) fn range(&mut self, first: Wire, last: Wire) -> Traced<Symbol> {
        let mut list = Runs::of([]);
        for value in self.circuit.bounds(first).0..=self.circuit.bounds(last).1 {
            self.spend(30)?;
            let value = self.circuit.number(value);
            list.runs.push((Symbol::Int(value), self.is_between(value, first, last)));
        }
        Ok(list.into())
    }

    fn is_between(&mut self, value: Wire, first: Wire, last: Wire) -> Wire {
        let margins = [self.circuit.subtract(value, first), self.circuit.subtract(last, value)];
        let sides = margins.map(|margin| self.circuit.at_least(margin, 0));
        self.circuit.all(&sides)
    }

    pub(super) fn contains(&mut self, list: &Expr, item: &Symbol) -> Traced<Wire> {
        if let (ExprKind::Range(first, last), Symbol::Int(value)) = (&list.kind, item) {
            let (first, last) = (self.wire(first)?, self.wire(last)?);
            return Ok(self.is_between(*value, first, last));
        }
        let list = self.value(list)?;
        let list = self.runs(&list)?;
        let found = self.occurrences(list, item)?;
        Ok(self.circuit.at_least(found, 1))
    }

    pub(super) fn occurrences(&mut self, list: Runs, item: &Symbol) -> Traced<Wire> {
        let mut found = Vec::new();
        for (other, times) in self.merged(list)?.runs {
            let is_same = self.compare(Comparison::Equal, &other, item)?;
            found.push((self.circuit.choice(is_same, times, Wire::ZERO), 1));
        }
        Ok(self.circuit.sum(found))
    }

    pub(super) fn comprehension(&mut self, it: &Comprehension) -> Traced<Symbol> {
        let over = self.value(&it.over)?;
        let mut list = self.runs(&over)?;
        if !matches!(it.item.kind, ExprKind::Local(id) if id == it.local) {
            list = self.settled(list)?;
        }
        let list = self.spread(list, false)?;
        let made = match it.filter.iter().chain([&it.item]).any(|part| self.rolls(part)) {
            true => self.rolled_for_each(it, list),
            false => self.mapped(it, list),
        };
        self.frame.set(it.local, Symbol::NOTHING);
        let made = made?;
        if it.filter.is_none()
            && !self.rolls(&it.item)
            && let Some(deal) = self.mapped_deal(&over, &made)
        {
            return deal;
        }
        Ok(Runs { fewest: if it.filter.is_some() { 0 } else { made.fewest }, ..made }.into())
    }

    /// A comprehension with no dice in it, which is worked out once for each different item.
    fn mapped(&mut self, it: &Comprehension, list: Runs) -> Traced<Runs> {
        let known = list.runs.iter().filter_map(|(item, times)| Some((item.known()?, *times)));
        let mut results = FxHashMap::default();
        for (value, times) in self.grouped(known) {
            let item = self.symbol(value.clone());
            results.insert(value, self.map_one(it, item, times)?);
        }
        let mut runs = Vec::new();
        for (item, times) in list.runs {
            let result = match item.known() {
                Some(value) => results[&value].clone(),
                None => self.map_one(it, item, times)?,
            };
            runs.extend(
                result.map(|(passes, item)| (item, self.circuit.choice(passes, times, Wire::ZERO))),
            );
        }
        Ok(Runs { runs, ..list })
    }

    /// Whether an item passes a comprehension's filter, and what is made of it.
    pub(super) fn map_one(
        &mut self,
        it: &Comprehension,
        item: Symbol,
        times: Wire,
    ) -> Traced<Option<(Wire, Symbol)>> {
        self.frame.set(it.local, item);
        let is_there = self.circuit.at_least(times, 1);
        let made = self.under(is_there, |this| {
            let passes = it.filter.as_ref().map_or(Ok(Wire::ONE), |filter| this.wire(filter))?;
            Ok(this.under(passes, |this| this.value(&it.item))?.map(|item| (passes, item)))
        });
        Ok(made?.flatten())
    }

    /// A built-in function whose first argument is a list.
    pub(super) fn of_list(
        &mut self,
        builtin: Builtin,
        arguments: &[Symbol],
        is_int: bool,
    ) -> Traced<Symbol> {
        let list = self.runs(&arguments[0])?;
        let number = arguments.get(1).map(Symbol::wire).transpose()?;
        Ok(match (builtin, number) {
            (Builtin::Count, _) => Symbol::Int(self.length(&list)),
            (Builtin::Draw, None) => self.draw_one(list)?,
            (Builtin::Draw, Some(wanted)) => self.draw_several(list, wanted)?,
            (Builtin::First | Builtin::Last, Some(wanted))
                if let Some((whole, wanted)) =
                    self.deals.stretch_of(&arguments[0]).zip(wanted.constant()) =>
            {
                let Range { start, end } = whole.places;
                let taken = wanted.clamp(0, end - start);
                let places =
                    if builtin == Builtin::First { start..start + taken } else { end - taken..end };
                self.part_of(&whole, places)?
            }
            (Builtin::First | Builtin::Last, Some(wanted)) => {
                let wanted = self.circuit.extreme(true, &[wanted, Wire::ZERO]);
                self.end(list, wanted, builtin == Builtin::First)?.into()
            }
            _ if let Some(known) = arguments[0].known().filter(is_plain) => {
                self.lift(&[], |machine, _| machine.apply_builtin(builtin, known.items(), is_int))?
            }
            (Builtin::Sum, _) => self.sum(list)?,
            (Builtin::Min | Builtin::Max, _) => self.best(list, builtin == Builtin::Max)?,
            (Builtin::Any | Builtin::All, _) => {
                let (length, held) = (self.length(&list), self.sum(list)?.wire()?);
                Symbol::Int(match builtin {
                    Builtin::Any => self.circuit.at_least(held, 1),
                    _ => {
                        let margin = self.circuit.subtract(held, length);
                        self.circuit.at_least(margin, 0)
                    }
                })
            }
            (Builtin::Sorted, _) => {
                Symbol::List(Rc::new(Runs { order: Order::Descending, ..list }))
            }
            (Builtin::Matches, _) => {
                let (fewest, most) = (list.fewest.min(1), self.longest(&list));
                let runs = self.tally(list)?.into_iter().map(|(_, times)| {
                    (Symbol::Int(self.clamped(times, 0, most)), self.circuit.at_least(times, 1))
                });
                Symbol::List(Rc::new(Runs {
                    runs: runs.collect(),
                    order: Order::Descending,
                    fewest,
                }))
            }
            (Builtin::SortedBy, _) => self.sorted_by(list, true)?.into(),
            (Builtin::HighestBy | Builtin::LowestBy, _) => {
                self.best_by(list, builtin == Builtin::HighestBy)?
            }
            _ => return Err(Halt::Declined),
        })
    }

    fn sum(&mut self, list: Runs) -> Traced<Symbol> {
        let (mut whole, mut total) = (Vec::new(), Symbol::Int(Wire::ZERO));
        for (item, times) in list.runs {
            if item.wire().is_err() && !self.cases(&item)?.iter().all(|(it, _)| is_plain(it)) {
                return Err(Halt::Declined);
            }
            match self.arithmetic(Arithmetic::Multiply, item, Symbol::Int(times))? {
                Symbol::Int(part) => whole.push((part, 1)),
                part => total = self.arithmetic(Arithmetic::Add, total, part)?,
            }
        }
        let whole = Symbol::Int(self.circuit.sum(whole));
        self.arithmetic(Arithmetic::Add, total, whole)
    }
}
