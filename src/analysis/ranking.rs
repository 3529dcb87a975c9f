//! `sorted(x for x in LIST by DICE)` as one roll, whose outcomes are the orders.
//!
//! Rolled in turn, `n` keys of `d20` make 20^n situations, though only n! orders come of them. So each
//! key is followed alone through all its dice. If every way leaves the same machine but for the key,
//! the keys are independent, and one machine goes on to the next. If not, or if anything stops it
//! but dice, the rolls are made in turn after all.
//!
//! The weight of an order is then found from the top down: for each value of the latest key, the
//! weight of all so far falling in that order. Orders that start alike share that work.
//!
//! Where like creatures are merged, orders that differ only among interchangeable items are one. So an
//! order is extended by several of one *group* at a time. They are some blocks of equal keys, each lower
//! than the last, and a block of `j` from the `r` that are left can be chosen in `C(r, j)` ways.

use std::ops::Range;

use super::budget::{Budget, Interruption};
use super::graph::Graph;
use super::packed_weight::{PackedWeight, Quotient};
use crate::FxIndexMap;
use crate::vm::{Keying, Sorting, SymbolicMachine, Value};

/// The most outcomes that are tried for one key.
const MAX_WAYS: usize = 20_000;

/// The weight of each value that a key can have.
type Key<A> = FxIndexMap<Value, Quotient<A>>;

/// The items' places from the first, with the weight of that order.
type Orders<A> = Vec<(Vec<usize>, A)>;

pub(super) struct Ranking<'a, A> {
    /// It is about to sort.
    pub machine: SymbolicMachine<'a>,
    /// For each item, the weight of each value that any key can have, highest first.
    keys: Vec<Vec<A>>,
    /// The places of the items, in groups that are interchangeable and have the same odds.
    groups: Vec<Range<usize>>,
    /// What the weights of the orders are over.
    pub total: A,
}

impl<'a, A: PackedWeight> Ranking<'a, A> {
    /// `None` unless the keys are independent.
    pub(super) fn of(
        graph: &mut Graph<'a, A>,
        mut machine: SymbolicMachine<'a>,
        sorting: Sorting,
    ) -> Option<Self> {
        let certain = |key: &Value| Key::from_iter([(key.clone(), Quotient::certain())]);
        let mut keys: Vec<_> = machine.keys(sorting).map(certain).collect();
        loop {
            let (key, next, keying) = follow_key(graph, machine, sorting, keys.len())?;
            keys.extend(Some(key).filter(|it| !it.is_empty()));
            machine = next;
            if keying == Keying::Finished {
                break;
            }
            machine.answer(Value::Void);
        }
        let mut values: Vec<_> = keys.iter().flat_map(Key::keys).collect();
        if !values.iter().all(|it| it.is_exact()) {
            return None;
        }
        values.sort_by(|a, b| b.compare(a));
        values.dedup_by(|a, b| a.compare(b).is_eq());
        graph.budget.spend(10 * keys.len() * values.len());
        graph.budget.check().ok()?;
        let mut total = A::one();
        let tabulate = |key: &Key<A>| {
            let (own, mut row) =
                (Quotient::common_total(key.values()), vec![A::default(); values.len()]);
            for (value, share) in key {
                row[values.partition_point(|it| it.compare(value).is_gt())] +=
                    &share.amount_over(&own);
            }
            total *= &own;
            row
        };
        let keys: Vec<_> = keys.iter().map(tabulate).collect();
        let mut groups = Vec::<Range<usize>>::new();
        for (at, is_like) in machine.like_items(sorting)?.into_iter().enumerate() {
            match groups.last_mut().filter(|_| is_like && keys[at] == keys[at - 1]) {
                Some(group) => group.end += 1,
                None => groups.push(at..at + 1),
            }
        }
        Some(Self { machine, keys, groups, total })
    }

    pub(super) fn items(&self) -> usize {
        self.keys.len()
    }

    /// Each possible order, unless there are more than `most`.
    pub(super) fn orders(
        &self,
        most: usize,
        budget: &mut Budget,
    ) -> Result<Option<Orders<A>>, Interruption> {
        let is_set = |weight: &A| *weight != A::default();
        let lowest: Vec<_> = self.keys.iter().map(|it| it.iter().rposition(is_set)).collect();
        let mut orders = Vec::new();
        // The start of an order, with its weight for each value of its last key.
        let mut pending = vec![(Vec::new(), Vec::new())];
        while let Some((start, weights)) = pending.pop() {
            budget.check()?;
            if start.len() == self.items() {
                let mut sum = A::default();
                weights.iter().for_each(|weight| sum += weight);
                orders.push((start, if weights.is_empty() { A::one() } else { sum }));
                if orders.len() > most {
                    return Ok(None);
                }
                continue;
            }
            let rest: Vec<_> = (0..self.items()).filter(|it| !start.contains(it)).collect();
            for group in &self.groups {
                let (left, last) = (rest.iter().filter(|it| group.contains(it)), start.last());
                let (Some(&item), left) = (left.clone().next(), left.count()) else { continue };
                if last.is_some_and(|it| group.contains(it)) {
                    continue;
                }
                // Each that is left must have a value that puts it later.
                let others = rest.iter().filter(|other| !group.contains(other));
                let room =
                    others.filter_map(|&other| Some(lowest[other]? + usize::from(item < other)));
                let key = &self.keys[item];
                let key = &key[..room.fold(key.len(), usize::min)];
                let arithmetic = 20 * self.keys[item].len() * self.total.width();
                budget.spend(100 + rest.len() + arithmetic * left * (left + 1) / 2);
                budget.check()?;
                // Equal keys keep the order of their items.
                let before = last.map(|&last| (&weights[..], last < item));
                for (end, next) in (item + 1..).zip(several(key, left, before)) {
                    if next.iter().any(is_set) {
                        pending.push((start.iter().copied().chain(item..end).collect(), next));
                    }
                }
            }
        }
        Ok(Some(orders))
    }
}

/// For each count of `left` like items, from 1: the weight of so many coming next, for each value of
/// the last. `before` is that of the item that they follow, and whether they may tie with it.
fn several<A: PackedWeight>(key: &[A], left: usize, before: Option<(&[A], bool)>) -> Vec<Vec<A>> {
    let mut all = vec![vec![A::default(); key.len()]; left];
    for taken in 0..left {
        let mut block = key.to_vec();
        match (taken, before) {
            (0, None) => {}
            (0, Some((before, may_tie))) => follow_on(&mut block, before, may_tie),
            _ => follow_on(&mut block, &all[taken - 1], false),
        }
        for (sums, ways) in all[taken..].iter_mut().zip(&binomials::<A>(left - taken)[1..]) {
            for ((sum, weight), own) in sums.iter_mut().zip(&mut block).zip(key) {
                if *weight != A::default() {
                    *sum += &weight.times(ways);
                    *weight = weight.times(own).possible();
                }
            }
        }
    }
    all
}

/// A row of Pascal's triangle.
fn binomials<A: PackedWeight>(row: usize) -> Vec<A> {
    let mut all = vec![A::one(); row + 1];
    for at in (1..row).flat_map(|end| (1..=end).rev()) {
        let left = all[at - 1].clone();
        all[at] += &left;
    }
    all
}

/// Multiplies the weight of each value of a key by that of the key before it being higher.
fn follow_on<A: PackedWeight>(key: &mut [A], before: &[A], may_tie: bool) {
    let (zero, mut higher) = (A::default(), A::default());
    for (at, weight) in key.iter_mut().enumerate() {
        let newly = if may_tie { Some(at) } else { at.checked_sub(1) };
        higher += newly.and_then(|at| before.get(at)).unwrap_or(&zero);
        let is_possible = *weight != zero && higher != zero;
        *weight = if is_possible { weight.times(&higher).possible() } else { zero.clone() };
    }
}

/// Every way to the end of a pass: the key of the item at `place`, and the one machine that is left.
fn follow_key<'a, A: PackedWeight>(
    graph: &mut Graph<'a, A>,
    machine: SymbolicMachine<'a>,
    sorting: Sorting,
    place: usize,
) -> Option<(Key<A>, SymbolicMachine<'a>, Keying)> {
    let (mut key, mut first, mut ways) = (Key::default(), None, 0);
    let mut pending = vec![(machine, Quotient::certain())];
    while let Some((mut machine, share)) = pending.pop() {
        let keying = machine.run_key(sorting);
        graph.charge(&mut machine);
        graph.budget.check().ok()?;
        if keying? == Keying::Roll {
            let table = graph.table(&machine, MAX_WAYS)?;
            ways += table.odds.outcomes.len();
            if ways > MAX_WAYS || table.odds.cut_off != A::default() {
                return None;
            }
            for (value, weight) in &table.odds.outcomes {
                let mut machine = machine.clone();
                machine.rolled(value.clone());
                pending.push((machine, share.times(weight, &table.odds.total)));
            }
            continue;
        }
        if let Some(value) = machine.keys(sorting).nth(place) {
            let sum = key.entry(value.clone()).or_default();
            sum.add(&Quotient { amount: share.amount.possible(), ..share });
        }
        machine.rekey(sorting, |_| 0);
        machine.forget();
        let identity = machine.identity();
        if first.get_or_insert((identity, machine, keying?)).0 != identity {
            return None;
        }
    }
    first.map(|(_, machine, keying)| (key, machine, keying))
}
