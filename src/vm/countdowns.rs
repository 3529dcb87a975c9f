//! Timers as counters. A spell that lasts ten rounds would make ten machines of each, and nothing
//! looks at the time that it has left but the passing of time. So the driver keeps that, and the
//! timer holds a mark, which reads as a deadline that never comes. Just before enough time passes
//! for it to run out, it is given its value back.
//!
//! A plan has a few such counters, and each goes to whichever timer needs one next.

use super::clock::Place;
use super::counter::is_safe_shift;
use super::{Address, Flow, Machine, Shift, Timers, UNBOUNDED, Value, World};
use crate::check::typed::Comparison;
use crate::compile::Feature;

fn mark(counter: usize) -> i64 {
    UNBOUNDED + 1 + counter as i64
}

impl World {
    /// The first expiry with such time left. Those of `highest` conditions are passed over, since
    /// they are compared with each other.
    fn find_expiry(&self, wanted: impl Fn(i64) -> bool) -> Option<(Place, i64)> {
        let left = |timers: &Timers| Some(timers.expiry?.left).filter(|&left| wanted(left));
        let mut uses = self.uses.iter().enumerate();
        let mut unranked =
            self.conditions.near(Feature::Timed).filter(|(_, it)| it.rank == Value::Void);
        uses.find_map(|(at, it)| Some((Place::Use(at), left(&it.timers)?))).or_else(|| {
            unranked.find_map(|(at, it)| Some((Place::Condition(at), left(&it.timers)?)))
        })
    }

    fn set_time_left(&mut self, place: Place, left: i64) {
        self.edit_timers_at(place, |it| it.expiry.iter_mut().for_each(|it| it.left = left));
    }

    /// What to hand over for a timer's counter. A free one is taken by a timer with more than
    /// `shortest` left.
    pub(super) fn hand_over_timer(
        &mut self,
        counter: usize,
        shortest: i64,
        pending: Shift,
    ) -> Shift {
        if self.find_expiry(|left| left == mark(counter)).is_some() {
            return pending;
        }
        let is_long = |left| left > shortest && is_safe_shift(Shift { add: left, ..Shift::NONE });
        let Some((place, left)) = self.find_expiry(is_long) else { return Shift::to(0) };
        self.set_time_left(place, mark(counter));
        Shift::to(left)
    }
}

impl<'a> Machine<'a> {
    /// Each counter that a timer has, with the place of that timer.
    fn counted_timers(&self) -> impl Iterator<Item = (usize, Place)> {
        let addresses = self.counters.plan.map_or(&[][..], |plan| &plan.counters);
        let counters = addresses.iter().enumerate().filter(|it| matches!(it.1, Address::Timer(_)));
        counters.filter_map(|(counter, _)| {
            Some((counter, self.world.find_expiry(|left| left == mark(counter))?.0))
        })
    }

    /// Gives its value back to each timer that may run out within some ticks.
    pub(super) fn pin_timers(&mut self, within: i64) -> Flow<'a> {
        for (counter, place) in self.counted_timers().collect::<Vec<_>>() {
            if within >= UNBOUNDED
                || self.counters.compare(counter, Comparison::LessOrEqual, within)?
            {
                let left = self.counters.exactly(counter)?;
                self.world.set_time_left(place, left);
            }
        }
        Ok(())
    }

    /// For fewer ticks than any of them has left.
    pub(super) fn count_timers_down(&mut self, ticks: i64) {
        for (counter, _) in self.counted_timers().collect::<Vec<_>>() {
            self.counters.shift(counter, -ticks, -UNBOUNDED, UNBOUNDED);
        }
    }
}
