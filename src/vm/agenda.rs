//! The timers of a `wait` that has many moments.
//!
//! A timer holds the time that it has left, so each moment counts all of them down. Play, which
//! never compares one situation with another, puts that off until the wait's last moment. Meanwhile
//! the clock runs ahead by a *lag*: each running timer holds its time left plus the lag, and each use
//! its age less the lag. The agenda lists the holders by that figure, so a moment touches only those
//! that are due. An entry whose holder has ended, or was rolled back, is dropped when it comes up.
//!
//! Code that runs at a moment cannot move the clock. A copy of the world that it hands to another
//! machine has its agenda closed.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::clock::{Expiring, Place, is_running};
use super::task::{Holder, Reason};
use super::{Machine, Shared, Task, Timers, UNBOUNDED, World};

#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    lag: i64,
    entries: BTreeMap<i64, SmallVec<[Holder; 1]>>,
}

impl Agenda {
    /// What a timer holds for some time left. The clock stops short of the last such figure.
    fn enter(&mut self, holder: Holder, left: i64) -> i64 {
        let deadline = (left + self.lag).min(UNBOUNDED - 1);
        self.entries.entry(deadline).or_default().push(holder);
        deadline
    }

    /// For ticks that reach no further than the first deadline. Tells how many entries are due.
    pub(super) fn advance(&mut self, ticks: i64) -> usize {
        self.lag += ticks;
        self.entries.get(&self.lag).map_or(0, SmallVec::len)
    }
}

impl World {
    /// The time that has passed without the timers being counted down.
    #[inline]
    pub(super) fn lag(&self) -> i64 {
        self.history.agenda.as_ref().map_or(0, |it| it.lag)
    }

    pub(super) fn open_agenda(&mut self) {
        if self.history.agenda.is_some() {
            return;
        }
        let mut agenda = Agenda::default();
        for (holder, timers) in self.timers() {
            let running = timers.deadlines().filter(|&left| is_running(left));
            running.for_each(|left| _ = agenda.enter(holder, left));
        }
        self.history.agenda = Some(Shared::new(agenda));
    }

    /// Makes every timer hold the time that it has left again.
    #[inline]
    pub(crate) fn close_agenda(&mut self) {
        if let Some(agenda) = self.history.agenda.take() {
            self.count_down(agenda.lag, |_| true);
        }
    }

    /// For the timers of something that is about to be put in play.
    #[inline]
    pub(super) fn enter_timers(&mut self, holder: Holder, timers: &mut Timers) {
        if let Some(agenda) = &mut self.history.agenda {
            timers.running().for_each(|left| *left = agenda.edit().enter(holder, *left));
        }
    }

    /// The time until the agenda's first deadline. `None` if it is closed.
    pub(super) fn next_on_agenda(&mut self) -> Option<i64> {
        loop {
            let agenda = self.history.agenda.as_ref()?;
            let Some((&deadline, holders)) = agenda.entries.first_key_value() else {
                return Some(UNBOUNDED);
            };
            let mut places = holders.iter().filter_map(|&it| self.place(it));
            if places.any(|it| self.timers_at(it).deadlines().any(|left| left == deadline)) {
                return Some(deadline - agenda.lag);
            }
            self.history.agenda.as_mut()?.edit().entries.pop_first();
        }
    }
}

impl Machine<'_> {
    /// Schedules the end of what the agenda has running out now, and then its beats.
    pub(super) fn schedule_due(&mut self) {
        let Some(mut agenda) = self.world.history.agenda.take() else { return };
        let (world, edited) = (&mut self.world, agenda.edit());
        let (now, holders) = (edited.lag, edited.entries.remove(&edited.lag).unwrap_or_default());
        let mut due: Vec<(Place, Holder)> =
            holders.into_iter().filter_map(|it| Some((world.place(it)?, it))).collect();
        due.sort_unstable_by_key(|&(place, _)| place);
        due.dedup();
        let (mut ends, mut beats) = (SmallVec::new(), Vec::new());
        for (place, holder) in due {
            world.edit_timers_at(place, |timers| {
                timers.expiry.iter_mut().filter(|it| it.left == now).for_each(|it| it.left = 0);
                if timers.has_run_out(Expiring::All) {
                    ends.push(Task::End(holder, Reason::Expired));
                }
                for (at, beat) in timers.beats.iter_mut().enumerate().filter(|it| it.1.left == now)
                {
                    beat.left = edited.enter(holder, beat.span);
                    beats.push(Task::Beat(holder, at));
                }
            });
        }
        world.history.agenda = Some(agenda);
        self.schedule(beats);
        self.schedule_ends(ends);
    }
}
