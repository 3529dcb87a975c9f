//! Counters: cells whose values the driver keeps, so that one run of the machine stands for all.
//!
//! Hit points, say, are mostly added to and compared. The machine holds only what has been done to
//! such a cell since the driver last took over, as a `Shift`. Additions and clamps compose into one
//! `Shift`, and a `Shift` never reverses the order of two values, so any comparison of the new value is
//! one of the old value with a bound. The machine answers from what it has learned if it can, and
//! otherwise stops with a `CounterQuery`. `symbolic` has the driver's side.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::slots::Slot;
use super::symmetry::{Choice, Crowds};
use super::tracing::Reading;
use super::{Epoch, Flow, Machine, Omissions, Omitted, Phase, Signal, Stop, Value, execute};
use crate::check::typed::{AttributeId, Comparison, SheetId};

/// Beyond any value that a counter or a timer takes.
pub(crate) const UNBOUNDED: i64 = 1 << 62;

/// The largest step of a counter. With the limit on steps, it keeps every counter from overflowing.
const LARGEST_STEP: u64 = 1 << 32;

/// Where an `int` is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Address {
    /// In the world that this many scenarios have been entered from.
    Slot(usize, Slot),
    Clock(usize),
    /// Counting from the bottom of the stack.
    Register(u32),
    /// The time left to any one timer that had more than this. See `countdowns`.
    Timer(i64),
}

/// `x` becomes `clamp(x + add, low, high)`. Any run of additions and bounds is one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shift {
    pub add: i64,
    pub low: i64,
    pub high: i64,
}

/// About a counter's value before its shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CounterQuery {
    AtMost { counter: usize, bound: i64 },
    Exactly { counter: usize },
}

/// What a driver of many runs has decided about them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub counters: Vec<Address>,
    pub omissions: Omissions,
    /// What the clock shows at the start.
    pub started: i64,
    pub later: Option<Box<Phase>>,
    /// The positions of the like creatures that are merged.
    pub crowds: Vec<Range<usize>>,
}

/// What trial runs have seen, from which a plan is made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// Each cell that is added to.
    pub cells: FxHashMap<Address, CellStatistics>,
    /// How many passes of loops this trial has made.
    pub pass: u32,
    /// The most time that has passed in a world, in ticks.
    pub latest: i64,
    /// The ticks in a round, if any time has passed.
    pub round: i64,
    /// The span of each timer.
    pub timers: FxHashSet<i64>,
    /// The stats and resources that are assigned with `=`.
    pub stored: FxHashSet<Omitted>,
    /// How late each of those, and the clock, is read.
    pub last_reads: FxHashMap<Omitted, Epoch>,
    /// Those that are read of a creature whose turn it is not.
    pub read_off_turn: FxHashSet<AttributeId>,
    /// How late dice are rolled.
    pub last_roll: Epoch,
    /// What is first spawned at each position.
    pub spawned: BTreeMap<usize, SheetId>,
}

/// The values that additions have left in a cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellStatistics {
    pub values: FxHashSet<i64>,
    /// Whether it has had two values in one pass, unlike a count of rounds.
    pub varies: bool,
    pub additions: u64,
    /// Those that were made to what the last one left.
    pub accumulations: u64,
    /// How often its exact value was read.
    pub reads: u64,
    /// For a `var`, how many rolls were made while it was in use.
    pub rolls: u64,
    pub(super) latest: i64,
    by_pass: FxHashMap<u32, i64>,
}

#[derive(Clone, Default)]
pub(super) struct Counters<'a> {
    pub plan: Option<&'a Plan>,
    pub shifts: SmallVec<[Shift; 2]>,
    /// What answers have told of the values before the shifts: a counter, its least and its most.
    pub learned: Vec<(usize, i64, i64)>,
    /// Whether the step that asked the last question has still to be completed.
    pub is_retrying: bool,
    /// What the `chance` and `mean` blocks that it has stopped at have taken.
    pub nested_effort: u64,
    /// The read that is being traced.
    pub reading: Option<Reading>,
    /// Whether one play goes on by itself, though it keeps to the plan.
    pub is_alone: bool,
    pub profile: Option<Box<Profile>>,
    /// While a segment is explored, the stats and resources that it has read or written.
    pub touched: Option<Vec<AttributeId>>,
    pub crowds: Crowds<'a>,
    pub choice: Choice,
}

impl Shift {
    pub(crate) const NONE: Self = Self { add: 0, low: -UNBOUNDED, high: UNBOUNDED };

    pub(crate) fn to(value: i64) -> Self {
        Self { add: 0, low: value, high: value }
    }

    #[inline]
    pub(crate) fn apply(self, value: i64) -> i64 {
        (value + self.add).max(self.low).min(self.high)
    }

    /// This, and then `next`.
    #[inline]
    pub(crate) fn then(self, next: Self) -> Self {
        let end = |end: i64, open: i64| if end.abs() == UNBOUNDED { open } else { next.apply(end) };
        let (low, high) = (end(self.low, next.low), end(self.high, next.high));
        if low == high { Self::to(low) } else { Self { add: self.add + next.add, low, high } }
    }
}

/// Whether play, within its limit on steps, could never make enough like it to overflow an `int`.
pub(super) fn is_safe_shift(Shift { add, low, high }: Shift) -> bool {
    let modest = |end: i64| end.unsigned_abs() <= LARGEST_STEP << 16;
    add.unsigned_abs() <= LARGEST_STEP
        && (low <= -UNBOUNDED || modest(low))
        && (high >= UNBOUNDED || modest(high))
}

impl Counters<'_> {
    /// Whether the driver follows many paths at once.
    pub(super) fn is_forking(&self) -> bool {
        self.plan.is_some() && !self.is_alone
    }

    pub(super) fn range(&self, counter: usize) -> (i64, i64) {
        let learned = self.learned.iter().rfind(|(about, ..)| *about == counter);
        learned.map_or((-UNBOUNDED, UNBOUNDED), |&(_, least, most)| (least, most))
    }

    fn at_most(&mut self, counter: usize, limit: i64) -> Result<bool, CounterQuery> {
        let (shift, (least, most)) = (self.shifts[counter], self.range(counter));
        let bound = limit.clamp(-UNBOUNDED, UNBOUNDED) - shift.add;
        if shift.high <= limit || shift.low > limit {
            Ok(shift.high <= limit)
        } else if most <= bound || least > bound {
            if let Some(reading) = self.reading.as_mut().filter(|it| it.counter == counter) {
                reading.keep_side(bound);
            }
            Ok(most <= bound)
        } else {
            Err(CounterQuery::AtMost { counter, bound })
        }
    }

    pub(super) fn exactly(&mut self, counter: usize) -> Result<i64, CounterQuery> {
        self.reading.iter_mut().filter(|it| it.counter == counter).for_each(Reading::pin);
        let (shift, (least, most)) = (self.shifts[counter], self.range(counter));
        let value = shift.apply(least);
        if value == shift.apply(most) { Ok(value) } else { Err(CounterQuery::Exactly { counter }) }
    }

    /// Finds out no more than the comparison needs.
    pub(super) fn compare(
        &mut self,
        counter: usize,
        comparison: Comparison,
        with: i64,
    ) -> Result<bool, CounterQuery> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let below = with.saturating_sub(1);
        let order = match comparison {
            Less | GreaterOrEqual => {
                if self.at_most(counter, below)? {
                    Ordering::Less
                } else {
                    Ordering::Greater
                }
            }
            _ if !self.at_most(counter, with)? => Ordering::Greater,
            LessOrEqual | Greater => Ordering::Less,
            Equal | NotEqual => {
                if self.at_most(counter, below)? {
                    Ordering::Less
                } else {
                    Ordering::Equal
                }
            }
        };
        Ok(execute::holds(comparison, order))
    }

    /// Adds and clamps, unless the numbers are too large to be sure of not overflowing.
    pub(super) fn shift(&mut self, counter: usize, add: i64, low: i64, high: i64) -> bool {
        let shift = Shift { add, low: low.max(-UNBOUNDED), high: high.min(UNBOUNDED) };
        let fits = is_safe_shift(shift);
        // What has lapsed has no shift to keep.
        if let Some(own) = self.shifts.get_mut(counter).filter(|_| fits) {
            *own = own.then(shift);
        }
        fits
    }

    #[inline]
    pub(super) fn record_read(&mut self, address: Address) {
        if let Some(seen) =
            self.profile.as_mut().and_then(|profile| profile.cells.get_mut(&address))
        {
            seen.reads += 1;
        }
    }

    #[inline]
    pub(super) fn record(&mut self, address: Address, old: i64, value: i64) {
        if let Some(profile) = &mut self.profile {
            let seen = profile.cells.entry(address).or_default();
            seen.accumulations += u64::from(seen.additions > 0 && old == seen.latest);
            (seen.additions, seen.latest) = (seen.additions + 1, value);
            if seen.values.len() < 1024 {
                seen.values.insert(value);
                seen.varies |=
                    *seen.by_pass.entry(profile.pass.min(1024)).or_insert(value) != value;
            }
        }
    }
}

impl From<CounterQuery> for Signal<'_> {
    fn from(question: CounterQuery) -> Self {
        Self::Stop(Stop::CounterQuery(question))
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn add_nested_effort(&mut self, effort: u64) {
        self.counters.nested_effort += effort;
    }

    pub(crate) fn take_nested_effort(&mut self) -> u64 {
        std::mem::take(&mut self.counters.nested_effort)
    }

    /// Puts the exact value of each timer, and of each chosen counter, back in its cell.
    pub(super) fn pin_counters(&mut self, chosen: impl Fn(Address) -> bool) -> Flow<'a> {
        self.pin_timers(UNBOUNDED)?;
        for &address in self.counters.plan.map_or(&[][..], |plan| &plan.counters) {
            if let Some(&Value::Counter(counter)) = self.cell(address).filter(|_| chosen(address)) {
                let value = self.counters.exactly(counter.into())?;
                *self.cell_mut(address) = Value::Int(value);
            }
        }
        Ok(())
    }
}
