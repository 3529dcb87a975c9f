//! What a region asks of play as it is traced: a named roll, or a stat that a function reads.
//!
//! A region changes nothing, so the interpreter can answer on a copy of the machine that waits for
//! it. The answers are a part of the region's key: its odds hold wherever they are the same.

use dashu_base::Gcd;
use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::FxIndexMap;
use crate::check::typed::{AttributeId, ConditionId, CreatureId};
use crate::compile::{NONE, SELF};
use crate::dice::DiceOdds;
use crate::vm::{Machine, Signal, Slot, Stop, Value};

/// The most outcomes that are tried for one named roll.
const MOST_WAYS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lookup {
    /// The region's own `self`.
    Me,
    /// With its modifiers, given a creature and an index.
    Attribute(AttributeId, i64, i64),
    /// How many applications a creature has.
    Stacks(ConditionId, i64),
}

/// The chance of each value. It is empty if the machine cannot tell, as of a counter.
pub(super) type Finding = Vec<(Value, RBig)>;

impl Lookup {
    pub(super) fn find(self, machine: &Machine, cut_off: f64, effort: &mut u64) -> Finding {
        let certain = |value: Value| vec![(value, RBig::ONE)];
        *effort += 100;
        let found = match self {
            Self::Me => Some(certain(machine.get(SELF))),
            Self::Attribute(id, of, key) => read(machine, id, [of, key], cut_off, effort),
            Self::Stacks(id, of) => {
                let of = Some(CreatureId(of as u32)).filter(|&it| machine.world.holds(it));
                of.map(|of| {
                    certain((machine.world.applications(of, id.into()).count() as i64).into())
                })
            }
        };
        // The tracer would read an order that a machine which merges does not keep.
        let is_ordered = |it: &Finding| !it.iter().any(|it| machine.counters.crowds.blur(&it.0));
        found.filter(is_ordered).unwrap_or_default()
    }
}

/// Follows a read through every way that its dice can fall.
fn read(
    waiting: &Machine,
    id: AttributeId,
    [of, key]: [i64; 2],
    cut_off: f64,
    effort: &mut u64,
) -> Option<Finding> {
    let (mut machine, depth) = (waiting.clone(), waiting.stack.callers.len());
    machine.go_alone();
    let given = machine.slot_frame(Slot { of: CreatureId(of as u32), attribute: id, key });
    machine.call(machine.image.reader(id), NONE, given).ok()?;
    let (mut pending, mut found) = (vec![(machine, RBig::ONE)], FxIndexMap::<_, RBig>::default());
    let mut ways = 0;
    while let Some((mut machine, chance)) = pending.pop() {
        let mut stepped = Ok(());
        while stepped.is_ok() && machine.stack.callers.len() > depth {
            stepped = machine.advance_by_steps();
        }
        *effort += 1_000 + 8 * machine.take_steps();
        match stepped {
            Ok(()) => {
                let value = Some(machine.take_result()).filter(|it| it.deferred().is_none())?;
                *found.entry(value).or_default() += chance;
            }
            Err(Signal::Stop(Stop::Roll)) => {
                let request =
                    Some(machine.request()).filter(|it| it.breadth() <= MOST_WAYS as f64)?;
                let odds = request.odds::<UBig>(cut_off).ok()?;
                ways += odds.outcomes.len();
                if ways > MOST_WAYS {
                    return None;
                }
                for (value, weight) in odds.outcomes {
                    let mut machine = machine.clone();
                    machine.rolled(value);
                    pending.push((
                        machine,
                        &chance * RBig::from_parts(weight.into(), odds.total.clone()),
                    ));
                }
            }
            Err(_) => return None,
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    if found.len() > 1 {
        found.sort_by(|a, b| a.0.compare(&b.0));
    }
    Some(found)
}

/// The same chances over one total.
pub(super) fn as_odds(finding: &Finding) -> DiceOdds<Value, UBig> {
    let widen = |total: UBig, (_, chance): &(Value, RBig)| {
        chance.denominator() / (&total).gcd(chance.denominator()) * total
    };
    let total = finding.iter().fold(UBig::ONE, widen);
    let ways = |(value, chance): &(Value, RBig)| {
        (value.clone(), (chance * &total).into_parts().0.into_parts().1)
    };
    let outcomes: Vec<_> = finding.iter().map(ways).collect();
    let cut_off = &total - outcomes.iter().map(|(_, ways)| ways).sum::<UBig>();
    DiceOdds { outcomes, cut_off, total }
}
