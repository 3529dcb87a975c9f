//! Values that depend on the dice.

use std::rc::Rc;

use super::tracer::{Halt, Traced, Tracer};
use crate::FxIndexMap;
use crate::dice::circuit::Wire;
use crate::vm::{Flow, Machine, Value};

/// The most values that are tried one by one.
const MOST_CASES: usize = 5_000;

#[derive(Clone, PartialEq)]
pub(super) enum Symbol {
    /// A `Value::Int`.
    Int(Wire),
    /// Any other value that is the same whatever the dice.
    Fixed(Value),
    /// One of some values. Just one of the conditions holds.
    Cases(Rc<[(Value, Wire)]>),
    /// Also a record.
    List(Rc<Runs>),
}

/// A list, as runs of equal items. Any run may be empty.
#[derive(Clone, PartialEq)]
pub(super) struct Runs {
    /// Each item, and how many times it comes.
    pub runs: Vec<(Symbol, Wire)>,
    pub order: Order,
    /// It is sure to have this many items.
    pub fewest: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// That of the runs.
    Listed,
    /// Highest first. The runs are not sorted until that is needed.
    Descending,
    /// It has not been kept, so the list is only a multiset.
    Lost,
}

impl Symbol {
    pub(super) const NOTHING: Self = Self::Fixed(Value::Void);

    /// Its value, if that is the same whatever the dice.
    pub(super) fn known(&self) -> Option<Value> {
        match self {
            Self::Int(wire) => wire.constant().map(Value::Int),
            Self::Fixed(value) => Some(value.clone()),
            Self::Cases(_) | Self::List(_) => None,
        }
    }

    pub(super) fn wire(&self) -> Traced<Wire> {
        if let Self::Int(wire) = self { Ok(*wire) } else { Err(Halt::Declined) }
    }

    /// Appends the wires that decide its value.
    pub(super) fn wires(&self, wires: &mut Vec<Wire>) {
        match self {
            Self::Int(wire) => wires.push(*wire),
            Self::Fixed(_) => {}
            Self::Cases(cases) => wires.extend(cases.iter().map(|(_, holds)| holds)),
            Self::List(list) => list.runs.iter().for_each(|(item, times)| {
                wires.push(*times);
                item.wires(wires);
            }),
        }
    }

    /// Its value, given those of its `wires`.
    pub(super) fn value(&self, values: &mut impl Iterator<Item = i64>) -> Value {
        match self {
            Self::Int(_) => values.next().map_or(Value::Void, Value::Int),
            Self::Fixed(value) => value.clone(),
            Self::Cases(cases) => {
                let held = cases.iter().zip(values).filter(|(_, holds)| *holds != 0);
                held.fold(Value::Void, |_, ((value, _), _)| value.clone())
            }
            Self::List(list) => {
                let mut items = Vec::new();
                for (item, _) in &list.runs {
                    let times = values.next().unwrap_or(0) as usize;
                    items.extend(std::iter::repeat_n(item.value(values), times));
                }
                Value::list(items)
            }
        }
    }
}

impl Runs {
    pub(super) fn of(items: impl IntoIterator<Item = Symbol>) -> Self {
        let runs: Vec<_> = items.into_iter().map(|item| (item, Wire::ONE)).collect();
        Self { fewest: runs.len() as i64, runs, order: Order::Listed }
    }
}

impl From<Runs> for Symbol {
    fn from(mut list: Runs) -> Self {
        list.runs.retain(|(_, times)| *times != Wire::ZERO);
        if list.runs.len() <= 1 {
            list.order = Order::Listed;
        }
        let repeated = |(item, times): &(Symbol, Wire)| {
            let times = times.constant().filter(|times| *times <= MOST_CASES as i64)?;
            Some(std::iter::repeat_n(item.known()?, times as usize))
        };
        let known = (list.order == Order::Listed)
            .then(|| list.runs.iter().map(repeated).collect::<Option<Vec<_>>>());
        match known.flatten() {
            Some(runs) => Self::Fixed(Value::list(runs.into_iter().flatten())),
            None => Self::List(Rc::new(list)),
        }
    }
}

/// Whether `==` finds it equal to just the values that are the same as it.
pub(super) fn is_plain(value: &Value) -> bool {
    match value {
        Value::Int(_) | Value::Ratio(_) | Value::Text(_) => true,
        Value::List(items) => items.iter().all(is_plain),
        _ => false,
    }
}

impl<'t> Tracer<'t> {
    pub(super) fn symbol(&mut self, value: Value) -> Symbol {
        match value {
            // A spawned creature's number is too large for a wire.
            Value::Int(whole) if !(1 << 31..1 << 32).contains(&whole) => {
                Symbol::Int(self.circuit.number(whole))
            }
            _ => Symbol::Fixed(value),
        }
    }

    /// Each value that it may have, with the condition of its having it.
    pub(super) fn cases(&mut self, symbol: &Symbol) -> Traced<Vec<(Value, Wire)>> {
        Ok(match symbol {
            _ if let Some(value) = symbol.known() => vec![(value, Wire::ONE)],
            Symbol::Int(wire) if let Some(faces) = self.circuit.by_face(*wire) => {
                self.grouped(faces.map(|(shows, value)| (Value::Int(value), shows)))
            }
            Symbol::Int(wire) => {
                let (least, most) = self.circuit.bounds(*wire);
                if most - least >= MOST_CASES as i64 {
                    return Err(Halt::Declined);
                }
                let case = |value: i64| {
                    let gap = self.circuit.plus(*wire, -value);
                    (Value::Int(value), self.circuit.is_zero(gap))
                };
                (least..=most).map(case).collect()
            }
            Symbol::Cases(cases) => cases.to_vec(),
            _ => {
                let list = self.runs(symbol)?;
                let list = self.listed(list)?;
                let mut parts = Vec::new();
                list.runs
                    .iter()
                    .for_each(|(item, times)| parts.extend([item.clone(), Symbol::Int(*times)]));
                let whole = |(parts, holds): (Vec<Value>, Wire)| {
                    let runs = parts.chunks(2).map(|run| {
                        std::iter::repeat_n(run[0].clone(), run[1].int().max(0) as usize)
                    });
                    (Value::list(runs.flatten()), holds)
                };
                let combinations = self.combinations(&parts)?;
                self.grouped(combinations.into_iter().map(whole))
            }
        })
    }

    /// Adds up the wires of equal values.
    pub(super) fn grouped(
        &mut self,
        each: impl IntoIterator<Item = (Value, Wire)>,
    ) -> Vec<(Value, Wire)> {
        let mut groups = FxIndexMap::<Value, Vec<_>>::default();
        each.into_iter().for_each(|(value, wire)| groups.entry(value).or_default().push((wire, 1)));
        self.circuit.effort += 100 * groups.len() as u64;
        groups.into_iter().map(|(value, wires)| (value, self.circuit.sum(wires))).collect()
    }

    /// Each row of values that some symbols may have, with the condition of their having it.
    pub(super) fn combinations(&mut self, symbols: &[Symbol]) -> Traced<Vec<(Vec<Value>, Wire)>> {
        let mut rows = vec![(Vec::new(), Wire::ONE)];
        for symbol in symbols {
            let cases = self.cases(symbol)?;
            if rows.len() * cases.len() > MOST_CASES {
                return Err(Halt::Declined);
            }
            for (row, holds) in std::mem::take(&mut rows) {
                for (value, also) in &cases {
                    let both = self.circuit.all(&[holds, *also]);
                    let longer = || ([&row[..], std::slice::from_ref(value)].concat(), both);
                    rows.extend((both != Wire::ZERO).then(longer));
                }
            }
            self.spend(100 * rows.len())?;
        }
        Ok(rows)
    }

    /// The symbol with these cases.
    pub(super) fn among(
        &mut self,
        cases: impl IntoIterator<Item = (Value, Wire)>,
    ) -> Traced<Symbol> {
        let cases = self.grouped(cases);
        let whole = |(value, holds): &(Value, Wire)| {
            if let Value::Int(value) = value { Some((*holds, *value)) } else { None }
        };
        Ok(match (&cases[..], cases.iter().map(whole).collect::<Option<Vec<_>>>()) {
            ([], _) => return Err(Halt::Mistake),
            ([(only, _)], _) => self.symbol(only.clone()),
            (_, None) => Symbol::Cases(cases.into()),
            (_, Some(terms)) => {
                let values = terms.iter().map(|(_, value)| *value);
                let (least, most) =
                    (values.clone().fold(i64::MAX, i64::min), values.fold(i64::MIN, i64::max));
                let sum = self.circuit.sum(terms);
                Symbol::Int(self.clamped(sum, least, most))
            }
        })
    }

    pub(super) fn clamped(&mut self, wire: Wire, least: i64, most: i64) -> Wire {
        let (least, most) = (self.circuit.number(least), self.circuit.number(most));
        let raised = self.circuit.extreme(true, &[wire, least]);
        self.circuit.extreme(false, &[raised, most])
    }

    /// Has the interpreter work something out for each row of values that the symbols may have.
    pub(super) fn lift(
        &mut self,
        symbols: &[Symbol],
        mut work: impl FnMut(&mut Machine<'t>, &[Value]) -> Flow<'t, Value>,
    ) -> Traced<Symbol> {
        let mut cases = Vec::new();
        for (values, holds) in self.combinations(symbols)? {
            if values.iter().any(Value::is_estimate) {
                return Err(Halt::Declined);
            }
            match work(&mut self.machine, &values) {
                Ok(value) => cases.push((value, holds)),
                Err(_) => self.mistake_if(holds),
            }
        }
        let steps = self.machine.take_steps();
        self.spend(8 * steps as usize)?;
        self.among(cases)
    }

    /// One symbol or the other.
    pub(super) fn select(
        &mut self,
        condition: Wire,
        then: Symbol,
        otherwise: Symbol,
    ) -> Traced<Symbol> {
        Ok(match (&then, &otherwise) {
            _ if then == otherwise || condition == Wire::ONE => then,
            _ if condition == Wire::ZERO => otherwise,
            (Symbol::Fixed(Value::Void), _) | (_, Symbol::Fixed(Value::Void)) => Symbol::NOTHING,
            (Symbol::Int(then), Symbol::Int(otherwise)) => {
                Symbol::Int(self.circuit.choice(condition, *then, *otherwise))
            }
            _ if let Some(deal) = self.either_deal(condition, [&then, &otherwise]) => deal?,
            (Symbol::List(_), _) | (_, Symbol::List(_)) => {
                self.select_list(condition, &then, &otherwise)?
            }
            _ => {
                let mut cases = Vec::new();
                for (side, taken) in [(&then, condition), (&otherwise, self.circuit.not(condition))]
                {
                    for (value, holds) in self.cases(side)? {
                        cases.push((value, self.circuit.all(&[taken, holds])));
                    }
                }
                self.among(cases)?
            }
        })
    }
}
