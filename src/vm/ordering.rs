//! Lists as pools and decks: sorting, matching and taking from them.

use rustc_hash::FxHashMap;

use super::{Flow, Machine, Value, fingerprint};

/// Equal for values that `==` finds equal.
fn likeness(value: &Value) -> u128 {
    match value {
        Value::List(items) => fingerprint(&items.iter().map(likeness).collect::<Vec<_>>()),
        Value::Power(it) => fingerprint(&it.power),
        Value::Dice(dice) => fingerprint(&(
            dice.bonus,
            dice.sets.iter().map(|it| (it.sign, &it.term)).collect::<Vec<_>>(),
        )),
        Value::Int(_) | Value::Symbol(_) => value.int() as u128,
        _ => fingerprint(value),
    }
}

fn tally(items: &[Value]) -> FxHashMap<u128, i64> {
    let mut counts = FxHashMap::default();
    items.iter().for_each(|item| *counts.entry(likeness(item)).or_default() += 1);
    counts
}

impl<'a> Machine<'a> {
    /// `left - right`.
    pub(super) fn difference(&mut self, left: &[Value], right: &[Value]) -> Flow<'a, Value> {
        self.charge(4 * (left.len() + right.len()))?;
        // Taking one card from a deck needs no tally.
        if let [card @ Value::Int(_)] = right
            && left.iter().all(|it| matches!(it, Value::Int(_)))
        {
            let (before, after) = left.split_at(left.iter().take_while(|it| *it != card).count());
            return self.list(before.iter().chain(after.iter().skip(1)).map(Value::copy).collect());
        }
        let mut owed = tally(right);
        let stays = |item: &&Value| {
            owed.get_mut(&likeness(item)).is_none_or(|count| {
                *count -= 1;
                *count < 0
            })
        };
        self.list(left.iter().filter(stays).cloned().collect())
    }

    pub(super) fn without(&mut self, list: &Value, position: i64) -> Flow<'a, Value> {
        let mut items = list.items().to_vec();
        items.remove(position as usize - 1);
        self.list(items)
    }

    pub(super) fn matches(&mut self, items: &[Value]) -> Flow<'a, Value> {
        let counts: Vec<_> = tally(items).into_values().map(Value::Int).collect();
        self.sorted(&counts, |it| it, |it| it)
    }

    /// Highest first, with equal ones in the order that they had.
    pub(super) fn sorted(
        &mut self,
        all: &[Value],
        item: fn(&Value) -> &Value,
        key: fn(&Value) -> &Value,
    ) -> Flow<'a, Value> {
        self.charge(all.len() * all.len().max(1).ilog2() as usize)?;
        let mut all: Vec<_> = all.iter().collect();
        all.sort_by(|a, b| key(b).compare(key(a)));
        self.list(all.into_iter().map(|it| item(it).clone()).collect())
    }
}
