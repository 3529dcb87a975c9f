//! Building a circuit. Every constructor simplifies, by constants and by the bounds of its inputs,
//! and equal gates are one gate.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use smallvec::SmallVec;

use super::store::Store;
use crate::FxIndexMap;

/// Beyond this, a number or a chain of gates is left to the interpreter.
const LARGEST: i64 = 1 << 30;
const DEEPEST: u32 = 600;

/// The value of a gate, plus a constant. Gate 0 is always 0. A condition is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wire {
    pub(super) gate: u32,
    pub(super) offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Zero,
    /// A variable, by its number.
    Count(u32),
    /// Its inputs are in order and are not sums, and each offset stands for a coefficient.
    Sum,
    Product,
    /// Rounded down, by a positive number.
    Quotient(i32),
    NotNegative,
    IsZero,
    Highest,
    Lowest,
    /// `[condition, then, otherwise]`
    Choice,
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    low: i32,
    high: i32,
    depth: u32,
    /// The least variable that it depends on.
    pub first: u32,
    /// The `bit` of each group that it depends on.
    pub groups: u64,
}

/// Variables that share out some dice among them.
#[derive(Clone)]
pub(super) struct Group {
    pub most: i64,
    /// What the variables add up to, and their gates. Unknown once some are revealed.
    pub whole: Option<(Wire, Range<u32>)>,
}

pub(crate) struct Circuit {
    pub(super) gates: Store,
    pub(super) groups: Vec<Group>,
    /// The group of each variable.
    group_of: Vec<u32>,
    /// Whether something was too large, which makes every wire since then meaningless.
    pub has_overflowed: bool,
    /// In about nanoseconds.
    pub effort: u64,
    /// Room to work in, which is kept from one gate to the next.
    spare_terms: Terms,
    spare_wires: Vec<Wire>,
}

type Terms = Vec<(u32, i64)>;

impl Hash for Wire {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.gate) << 32 | u64::from(self.offset as u32));
    }
}

impl Wire {
    pub(crate) const ZERO: Self = Self::small(0);
    pub(crate) const ONE: Self = Self::small(1);

    pub(super) const fn small(offset: i32) -> Self {
        Self { gate: 0, offset }
    }

    pub(super) fn of(gate: u32) -> Self {
        Self { gate, offset: 0 }
    }

    #[inline]
    pub(crate) fn constant(self) -> Option<i64> {
        (self.gate == 0).then_some(self.offset.into())
    }
}

/// Groups may share a bit, so a mask can only rule a group out.
pub(super) fn bit(group: usize) -> u64 {
    1 << (group % 64)
}

impl Default for Circuit {
    fn default() -> Self {
        let gates = Store::new(Facts { low: 0, high: 0, depth: 0, first: u32::MAX, groups: 0 });
        let (groups, group_of, has_overflowed, effort, spare_terms, spare_wires) =
            Default::default();
        Self { gates, groups, group_of, has_overflowed, effort, spare_terms, spare_wires }
    }
}

impl Circuit {
    pub(super) fn len(&self) -> usize {
        self.gates.len()
    }

    #[inline]
    pub(super) fn facts(&self, gate: u32) -> &Facts {
        self.gates.facts(gate)
    }

    #[inline]
    pub(super) fn gate(&self, gate: u32) -> (Kind, &[Wire]) {
        (self.gates.kind(gate), self.gates.inputs(gate))
    }

    pub(super) fn group_of(&self, variable: u32) -> usize {
        self.group_of[variable as usize] as usize
    }

    /// The least and the most that a wire can be.
    #[inline]
    pub(crate) fn bounds(&self, wire: Wire) -> (i64, i64) {
        let (facts, offset) = (self.facts(wire.gate), i64::from(wire.offset));
        (i64::from(facts.low) + offset, i64::from(facts.high) + offset)
    }

    #[inline]
    fn narrow(&mut self, value: i64) -> i32 {
        let fits = (-LARGEST..=LARGEST).contains(&value);
        self.has_overflowed |= !fits;
        if fits { value as i32 } else { 0 }
    }

    pub(crate) fn number(&mut self, value: i64) -> Wire {
        Wire::small(self.narrow(value))
    }

    #[inline]
    pub(crate) fn plus(&mut self, wire: Wire, value: i64) -> Wire {
        Wire { offset: self.narrow(value.saturating_add(wire.offset.into())), ..wire }
    }

    /// A new variable, from 0 to `most`.
    pub(super) fn variable(&mut self, group: usize, most: i64) -> Wire {
        let first = self.group_of.len() as u32;
        self.group_of.push(group as u32);
        let facts = Facts { low: 0, high: self.narrow(most), depth: 0, first, groups: bit(group) };
        self.effort += 80;
        Wire::of(self.gates.push(Kind::Count(first), &[], facts))
    }

    /// The variables of the next source. They add up to `size`, which is from 0 to `most` whatever
    /// its bounds say, and each has its own limit.
    pub(crate) fn counts(&mut self, size: Wire, most: i64, limits: &[i64]) -> Vec<Wire> {
        let (group, most, start) =
            (self.groups.len(), self.bounds(size).1.min(most), self.len() as u32);
        let whole = Some((size, start..start + limits.len() as u32));
        self.groups.push(Group { most, whole });
        limits.iter().map(|&limit| self.variable(group, limit.min(most))).collect()
    }

    /// The gates of a source's variables.
    pub(super) fn variables(&self, source: usize) -> Range<u32> {
        self.groups[source].whole.clone().expect("nothing is revealed yet").1
    }

    /// A wire of another circuit, given what each of that one's gates is here.
    pub(super) fn moved(&mut self, wire: Wire, wires: &[Wire]) -> Wire {
        self.plus(wires[wire.gate as usize], wire.offset.into())
    }

    /// Likewise a gate that is not a variable.
    pub(super) fn copy(&mut self, from: &Self, gate: u32, wires: &[Wire]) -> Wire {
        let (kind, inputs) = from.gate(gate);
        if kind == Kind::Sum {
            return self.sum(inputs.iter().map(|it| (wires[it.gate as usize], it.offset.into())));
        }
        let inputs: Vec<_> = inputs.iter().map(|&input| self.moved(input, wires)).collect();
        self.build(kind, &inputs)
    }

    /// Whether the sources are still whole. Some rewrites pay only then.
    fn is_whole(&self) -> bool {
        self.groups.first().is_some_and(|group| group.whole.is_some())
    }

    /// A gate that has these bounds, and so may be a constant.
    #[inline]
    fn intern(&mut self, kind: Kind, inputs: &[Wire], (low, high): (i64, i64)) -> Wire {
        if low == high { self.number(low) } else { self.found(kind, inputs, |_| (low, high)) }
    }

    /// The same, if the bounds are worth working out only for a new gate.
    #[inline]
    fn found(
        &mut self,
        kind: Kind,
        inputs: &[Wire],
        bounds: impl FnOnce(&Self) -> (i64, i64),
    ) -> Wire {
        self.effort += 25 + 6 * inputs.len() as u64;
        let absent = match self.gates.find(kind, inputs) {
            Ok(gate) => return Wire::of(gate),
            Err(absent) => absent,
        };
        let (low, high) = bounds(self);
        if low == high {
            return self.number(low);
        }
        if kind != Kind::Sum
            && self.is_whole()
            && let Some(table) = self.tabulated(kind, inputs)
        {
            return table;
        }
        let (low, high) = (self.narrow(low), self.narrow(high));
        let mut facts = Facts { low, high, depth: 0, first: u32::MAX, groups: 0 };
        for input in inputs.iter().map(|input| self.facts(input.gate)) {
            facts.depth = facts.depth.max(input.depth + 1);
            facts.first = facts.first.min(input.first);
            facts.groups |= input.groups;
        }
        self.has_overflowed |= facts.depth > DEEPEST;
        self.effort += 60;
        Wire::of(self.gates.insert(absent, kind, inputs, facts))
    }

    /// The gate of that kind on other inputs. For a sum, use `sum`.
    pub(super) fn build(&mut self, kind: Kind, inputs: &[Wire]) -> Wire {
        match kind {
            Kind::Product => self.product(inputs[0], inputs[1]),
            Kind::Quotient(by) => self.quotient(inputs[0], by.into()),
            Kind::NotNegative => self.at_least(inputs[0], 0),
            Kind::IsZero => self.is_zero(inputs[0]),
            Kind::Highest | Kind::Lowest => self.extreme(kind == Kind::Highest, inputs),
            Kind::Choice => self.choice(inputs[0], inputs[1], inputs[2]),
            Kind::Zero | Kind::Count(_) | Kind::Sum => unreachable!("{kind:?} is built apart"),
        }
    }

    /// The group of a gate that is a variable.
    pub(super) fn counted(&self, gate: u32) -> Option<usize> {
        let Kind::Count(variable) = self.gates.kind(gate) else { return None };
        Some(self.group_of(variable))
    }

    /// The gates of the one die that decides a wire, if there is such a die.
    fn die_of(&self, wire: Wire) -> Option<Range<u32>> {
        let (first, last) = match self.gate(wire.gate) {
            (Kind::Sum, terms) => (terms[0].gate, terms[terms.len() - 1].gate),
            _ => (wire.gate, wire.gate),
        };
        let (size, faces) = self.groups[self.counted(first)?].whole.as_ref()?;
        (*size == Wire::ONE && faces.contains(&last)).then(|| faces.clone())
    }

    /// What a wire is for each face of the die that decides it.
    fn table(&self, wire: Wire, faces: &Range<u32>) -> Vec<i64> {
        let mut table = vec![i64::from(wire.offset); faces.len()];
        for (gate, times) in self.terms([(wire, 1)]).0 {
            table[(gate - faces.start) as usize] += times;
        }
        table
    }

    /// If one die decides a wire: whether each face shows, and the wire's value then.
    pub(crate) fn by_face(&self, wire: Wire) -> Option<impl Iterator<Item = (Wire, i64)> + use<>> {
        let faces = self.die_of(wire)?;
        Some(faces.clone().map(Wire::of).zip(self.table(wire, &faces)))
    }

    /// Any function of one die is a sum over its faces. Like dice then show as like sums.
    fn tabulated(&mut self, kind: Kind, inputs: &[Wire]) -> Option<Wire> {
        let mut varying = inputs.iter().filter(|input| input.gate != 0);
        let faces = self.die_of(*varying.next()?)?;
        if !varying.all(|&input| self.die_of(input).as_ref() == Some(&faces)) {
            return None;
        }
        let tables: Vec<_> = inputs.iter().map(|&input| self.table(input, &faces)).collect();
        let mut terms = Vec::with_capacity(faces.len());
        for (at, face) in faces.enumerate() {
            let values: SmallVec<[_; 4]> = tables.iter().map(|it| self.number(it[at])).collect();
            terms.push((Wire::of(face), self.build(kind, &values).offset.into()));
        }
        Some(self.sum(terms))
    }

    /// A sum's gates in order, each once with its coefficient, and its constant.
    pub(super) fn terms(&self, parts: impl IntoIterator<Item = (Wire, i64)>) -> (Terms, i64) {
        let mut terms = Terms::new();
        let constant = self.gather(parts, &mut terms);
        (terms, constant)
    }

    /// The same, into some room.
    #[inline]
    fn gather(&self, parts: impl IntoIterator<Item = (Wire, i64)>, terms: &mut Terms) -> i64 {
        let mut constant = 0i64;
        terms.clear();
        for (wire, times) in parts {
            constant = constant.saturating_add(times.saturating_mul(wire.offset.into()));
            let scaled = |it: &Wire| (it.gate, times.saturating_mul(it.offset.into()));
            match self.gates.kind(wire.gate) {
                _ if times == 0 => {}
                Kind::Zero => {}
                Kind::Sum => terms.extend(self.gates.inputs(wire.gate).iter().map(scaled)),
                _ => terms.push((wire.gate, times)),
            }
        }
        if !terms.is_sorted_by(|a, b| a.0 < b.0) {
            terms.sort_unstable_by_key(|&(gate, _)| gate);
            terms.dedup_by(|later, first| {
                let is_same = later.0 == first.0;
                first.1 = first.1.saturating_add(if is_same { later.1 } else { 0 });
                is_same
            });
            terms.retain(|(_, times)| *times != 0);
        }
        constant
    }

    /// Each wire times its number, added up.
    pub(crate) fn sum(&mut self, parts: impl IntoIterator<Item = (Wire, i64)>) -> Wire {
        let mut terms = std::mem::take(&mut self.spare_terms);
        let constant = self.gather(parts, &mut terms);
        let total = self.sum_of_terms(&terms);
        self.spare_terms = terms;
        self.plus(total, constant)
    }

    fn sum_of_terms(&mut self, terms: &[(u32, i64)]) -> Wire {
        match *terms {
            [] => Wire::ZERO,
            _ if let Some(shorter) = self.is_whole().then(|| self.factored(terms)).flatten() => {
                self.sum(shorter)
            }
            [(gate, 1)] => Wire::of(gate),
            _ => {
                let mut inputs = std::mem::take(&mut self.spare_wires);
                inputs.clear();
                inputs.extend(
                    terms.iter().map(|&(gate, times)| Wire { gate, offset: self.narrow(times) }),
                );
                let total = self.found(Kind::Sum, &inputs, |this| this.sum_bounds(&inputs));
                self.spare_wires = inputs;
                total
            }
        }
    }

    /// The same sum in fewer terms, if it counts all of a source or has two terms on one condition.
    fn factored(&mut self, terms: &[(u32, i64)]) -> Option<Vec<(Wire, i64)>> {
        let mut parts = Vec::new();
        let mut guarded = FxIndexMap::<Wire, Vec<(Wire, i64)>>::default();
        let mut is_shorter = false;
        let together = |a: &(u32, i64), b: &(u32, i64)| {
            a.1 == b.1 && self.counted(a.0).is_some_and(|group| self.counted(b.0) == Some(group))
        };
        for run in terms.chunk_by(together) {
            let (gate, times) = run[0];
            let whole = self.counted(gate).and_then(|group| self.groups[group].whole.as_ref());
            match (whole, self.gate(gate)) {
                (Some((size, faces)), _) if faces.len() == run.len() => {
                    is_shorter = true;
                    parts.push((*size, times));
                }
                (_, (Kind::Choice, inputs)) if inputs[2] == Wire::ZERO => {
                    is_shorter |= guarded.contains_key(&inputs[0]);
                    guarded.entry(inputs[0]).or_default().push((inputs[1], times));
                }
                _ => parts.extend(run.iter().map(|&(gate, times)| (Wire::of(gate), times))),
            }
        }
        if !is_shorter {
            return None;
        }
        for (condition, amounts) in guarded {
            let (amount, times) =
                if let [only] = amounts[..] { only } else { (self.sum(amounts), 1) };
            parts.push((self.choice(condition, amount, Wire::ZERO), times));
        }
        Some(parts)
    }

    /// The variables of one group cannot all be large at once.
    fn sum_bounds(&self, terms: &[Wire]) -> (i64, i64) {
        let (mut low, mut high, mut rest) = (0i64, 0i64, terms);
        while let Some(first) = rest.first() {
            let group = self.counted(first.gate);
            let is_alike = |it: &&Wire| group.is_some() && self.counted(it.gate) == group;
            let run;
            (run, rest) = rest.split_at(1 + rest[1..].iter().take_while(is_alike).count());
            let (mut least, mut most) = (0i64, 0i64);
            let (mut smallest, mut largest) = (i64::MAX, i64::MIN);
            for term in run {
                let (facts, times) = (self.facts(term.gate), i64::from(term.offset));
                let (a, b) = (times * i64::from(facts.low), times * i64::from(facts.high));
                (least, most) = (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)));
                (smallest, largest) = (smallest.min(times), largest.max(times));
            }
            if let Some(Group { most: dice, whole }) = group.map(|group| &self.groups[group]) {
                let all = whole.as_ref().filter(|(_, faces)| faces.len() == run.len());
                let fewest = all.map_or(0, |(size, _)| self.bounds(*size).0.max(0));
                least = least.max((smallest * fewest).min(smallest * dice));
                most = most.min((largest * fewest).max(largest * dice));
            }
            (low, high) = (low.saturating_add(least), high.saturating_add(most));
        }
        (low, high)
    }

    pub(crate) fn add(&mut self, left: Wire, right: Wire) -> Wire {
        self.sum([(left, 1), (right, 1)])
    }

    pub(crate) fn subtract(&mut self, left: Wire, right: Wire) -> Wire {
        self.sum([(left, 1), (right, -1)])
    }

    pub(crate) fn not(&mut self, condition: Wire) -> Wire {
        self.subtract(Wire::ONE, condition)
    }

    pub(crate) fn product(&mut self, left: Wire, right: Wire) -> Wire {
        let ((a, b), (c, d)) = (self.bounds(left), self.bounds(right));
        match (left.constant(), right.constant()) {
            (Some(times), _) => self.sum([(right, times)]),
            (_, Some(times)) => self.sum([(left, times)]),
            _ if (a, b) == (0, 1) => self.choice(left, right, Wire::ZERO),
            _ if (c, d) == (0, 1) => self.choice(right, left, Wire::ZERO),
            _ => {
                let ends = [a * c, a * d, b * c, b * d];
                let bounds = (
                    ends.into_iter().fold(a * c, i64::min),
                    ends.into_iter().fold(a * c, i64::max),
                );
                self.intern(Kind::Product, &[left.min(right), left.max(right)], bounds)
            }
        }
    }

    /// Rounded down, by a positive number.
    pub(crate) fn quotient(&mut self, wire: Wire, by: i64) -> Wire {
        let (whole, part) =
            (i64::from(wire.offset).div_euclid(by), i64::from(wire.offset).rem_euclid(by));
        let (wire, kind) = (self.plus(Wire::of(wire.gate), part), Kind::Quotient(self.narrow(by)));
        let (low, high) = self.bounds(wire);
        let rest = self.intern(kind, &[wire], (low.div_euclid(by), high.div_euclid(by)));
        self.plus(rest, whole)
    }

    pub(crate) fn at_least(&mut self, wire: Wire, least: i64) -> Wire {
        let margin = self.plus(wire, -least);
        match self.bounds(margin) {
            (-1, 0) => self.plus(margin, 1),
            (low, high) => {
                self.intern(Kind::NotNegative, &[margin], ((low >= 0).into(), (high >= 0).into()))
            }
        }
    }

    pub(crate) fn is_zero(&mut self, wire: Wire) -> Wire {
        match self.bounds(wire) {
            (1.., _) | (_, ..0) => Wire::ZERO,
            (_, 0) => self.at_least(wire, 0),
            (0, _) => {
                let is_more = self.at_least(wire, 1);
                self.not(is_more)
            }
            // Which of some numbers is chosen is settled sooner than the number is.
            _ if let (Kind::Choice, &[condition, then, otherwise]) = self.gate(wire.gate)
                && then.gate == 0
                && self.is_whole() =>
            {
                let [then, otherwise] = [then, otherwise].map(|side| {
                    let side = self.plus(side, wire.offset.into());
                    self.is_zero(side)
                });
                self.choice(condition, then, otherwise)
            }
            _ => self.intern(Kind::IsZero, &[wire], (0, 1)),
        }
    }

    pub(crate) fn all(&mut self, conditions: &[Wire]) -> Wire {
        if conditions.is_empty() { Wire::ONE } else { self.extreme(false, conditions) }
    }

    pub(crate) fn any(&mut self, conditions: &[Wire]) -> Wire {
        if conditions.is_empty() { Wire::ZERO } else { self.extreme(true, conditions) }
    }

    /// The highest or the lowest of at least one wire.
    pub(crate) fn extreme(&mut self, is_highest: bool, wires: &[Wire]) -> Wire {
        let mut rivals = std::mem::take(&mut self.spare_wires);
        rivals.clear();
        let kind = if is_highest { Kind::Highest } else { Kind::Lowest };
        for &wire in wires {
            if self.gates.kind(wire.gate) != kind {
                rivals.push(wire);
                continue;
            }
            let places = self.gates.places(wire.gate);
            rivals.extend(places.map(|at| self.plus(self.gates.input(at), wire.offset.into())));
        }
        let best = self.best(kind, &mut rivals);
        self.spare_wires = rivals;
        best
    }

    /// The same, of rivals that are not of that kind themselves.
    fn best(&mut self, kind: Kind, rivals: &mut Vec<Wire>) -> Wire {
        let (is_highest, sign) = if kind == Kind::Highest { (true, 1) } else { (false, -1) };
        // The worst and the best that a rival can do, with more being better.
        let reach = |this: &Self, wire: Wire| match this.bounds(wire) {
            (low, high) if is_highest => (low, high),
            (low, high) => (-high, -low),
        };
        let each = rivals.iter().map(|&wire| reach(self, wire));
        let (sure, best) = each.fold((i64::MIN, i64::MIN), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        rivals.retain(|wire| reach(self, *wire).1 > sure);
        if !rivals.iter().any(|&wire| reach(self, wire).0 == sure) {
            rivals.push(self.number(sign * sure));
        }
        rivals.sort_unstable_by_key(|wire| (wire.gate, -sign * i64::from(wire.offset)));
        rivals.dedup_by_key(|wire| wire.gate);
        if let [only] = rivals[..] {
            return only;
        }
        let shift = i64::from(rivals[0].offset);
        rivals.iter_mut().for_each(|wire| *wire = self.plus(*wire, -shift));
        let (low, high) = if is_highest { (sure, best) } else { (-best, -sure) };
        let shifted = self.intern(kind, rivals, (low - shift, high - shift));
        self.plus(shifted, shift)
    }

    pub(crate) fn choice(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        if let Some(holds) = condition.constant() {
            return if holds != 0 { then } else { otherwise };
        }
        if then.gate == otherwise.gate {
            let gain = i64::from(then.offset) - i64::from(otherwise.offset);
            return self.sum([(otherwise, 1), (condition, gain)]);
        }
        // `if c { total += x }` adds one term to the total, and does not make two totals.
        let length = |part: &[(Wire, i64)]| self.terms(part.iter().copied()).0.len();
        if otherwise.gate != 0
            && self.is_whole()
            && length(&[(then, 1), (otherwise, -1)]) < length(&[(then, 1)])
        {
            let gain = self.subtract(then, otherwise);
            let gain = self.choice(condition, gain, Wire::ZERO);
            return self.add(otherwise, gain);
        }
        let shift = i64::from(otherwise.offset);
        let (then, otherwise) = (self.plus(then, -shift), Wire::of(otherwise.gate));
        let ((a, b), (c, d)) = (self.bounds(then), self.bounds(otherwise));
        let shifted =
            self.intern(Kind::Choice, &[condition, then, otherwise], (a.min(c), b.max(d)));
        self.plus(shifted, shift)
    }
}
