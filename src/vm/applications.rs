//! Every application in play, in a row for each bearer, so that a change to a copy of the world
//! copies one creature's applications.

use std::hash::{Hash, Hasher};
use std::ops::{Index, Range};
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::memo::is_portable;
use super::{Applied, Beat, Handle, Shared, Timers, Until, Value};
use crate::check::typed::{CreatureId, EventId, Id};
use crate::compile::{Bit, Feature, Features, Layout};
use crate::shared::Paged;

/// A position counts this many for each earlier bearer, which is more than can be in play.
const ROW_ROOM: usize = 1 << 18;
/// Only a browser's 32 bits make this small enough to matter.
pub(super) const MAX_BEARERS: usize = usize::MAX / ROW_ROOM;

/// Up to this many, a search through the applications is too short to be counted as work.
pub(super) const CROWD: usize = 1_024;

/// Up to this many in a row, its features are worked out again when one is taken out.
pub(super) const SHORT_ROW: usize = 64;

/// The features whose rows are listed: `Rows::alert` and `Rows::timed`.
const LISTED: [Feature; 2] = [Feature::Alert, Feature::Timed];

/// In the order of their bearers, of `Applied::place`, and then as applied. A position holds until
/// one is added or taken out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Applications(Shared<Rows>);

#[derive(Clone, Debug, Default)]
struct Rows {
    all: Paged<Option<Shared<Row>>>,
    len: usize,
    /// The rows that what happens to other creatures can concern, sorted.
    alert: SmallVec<[u32; 12]>,
    /// The rows that the passing of time can concern, sorted.
    timed: SmallVec<[u32; 12]>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub list: Vec<Applied>,
    pub features: Features,
    /// See `memo::probe`. Timers have no part in it.
    pub signature: OnceLock<u64>,
}

impl Applied {
    /// Conditions are sorted as declared, except that the latest `=` modifier must be told.
    fn place(&self, layout: &Layout) -> u32 {
        if layout.status(self.status).replaces { u32::MAX } else { self.status.0 }
    }

    pub(super) fn features(&self, layout: &Layout) -> Features {
        let mut features = layout.status(self.status).features;
        self.note(&mut features);
        features
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value> {
        self.guards.iter().flat_map(|it| &it.values).chain(&self.arguments)
    }

    /// Adds the features that it has besides those of its status.
    fn note(&self, features: &mut Features) {
        for Until { event, of, .. } in &self.until {
            let event = event.unwrap_or(EventId::TURN_END);
            features.add(Feature::Awaits(event, *of));
            features.add(Feature::Awaits(event, CreatureId::NOBODY));
            features.add(Feature::Alert);
        }
        let alerts = [
            (Feature::Guarded, !self.guards.is_empty()),
            (Feature::Tied, self.tied != Handle::NONE),
        ];
        for (feature, _) in alerts.into_iter().filter(|it| it.1) {
            features.add(feature);
            features.add(Feature::Alert);
        }
        if !self.values().all(is_portable) {
            features.add(Feature::Holds);
        }
        self.timers.note(features);
    }
}

impl Timers {
    #[inline]
    pub(super) fn note(&self, features: &mut Features) {
        if self.expiry.is_some() || !self.beats.is_empty() {
            features.add(Feature::Timed);
        }
        if self.expiry.is_some_and(|it| it.left == 0) {
            features.add(Feature::RunOut);
            features.add(Feature::Alert);
        }
    }
}

impl Applications {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len
    }

    /// For counting work, so that few traces are told apart by it.
    pub(super) fn rough_len(&self) -> usize {
        self.len() / 64 * 64
    }

    #[inline]
    pub(super) fn row(&self, bearer: usize) -> Option<&Row> {
        self.0.all.get(bearer)?.as_deref()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.0.all.iter().flatten().map(|row| &**row)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Applied> {
        self.rows().flat_map(|row| &row.list)
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.0.all.len()).flat_map(|bearer| self.span(bearer))
    }

    /// The bearers that may be timed, or have a feature which makes a row alert.
    #[inline]
    pub(super) fn bearers(&self, feature: Bit) -> impl Iterator<Item = usize> {
        let Rows { alert, timed, .. } = &*self.0;
        let listed = if feature == Feature::Timed.into() { &timed[..] } else { &alert[..] };
        listed
            .iter()
            .map(|&at| at as usize)
            .filter(move |&at| self.row(at).is_some_and(|it| it.features.has(feature)))
    }

    /// With their positions: all that those `bearers` bear.
    #[inline]
    pub(super) fn near(&self, feature: Feature) -> impl Iterator<Item = (usize, &Applied)> {
        self.bearers(feature.into()).flat_map(|bearer| self.placed(bearer))
    }

    /// One bearer's, with their positions.
    #[inline]
    pub(super) fn placed(&self, bearer: usize) -> impl Iterator<Item = (usize, &Applied)> {
        (bearer * ROW_ROOM..).zip(self.row(bearer).map_or(&[][..], |row| &row.list))
    }

    /// The bearers whose rows have been changed since one was cloned from the other.
    pub(super) fn changed(&self, other: &Self) -> impl Iterator<Item = usize> {
        let address = |it: &Self, at| it.row(at).map(std::ptr::from_ref);
        let rows = if self.is_same(other) { 0 } else { self.0.all.len().max(other.0.all.len()) };
        (0..rows).filter(move |&at| address(self, at) != address(other, at))
    }

    /// The steps that it takes to look through the alert rows, unless they are sure to be few.
    pub(super) fn watching_steps(&self) -> usize {
        if self.len() > CROWD {
            self.0.alert.iter().map(|&at| 1 + self.span(at as usize).len()).sum::<usize>() / 8
        } else {
            0
        }
    }

    /// Whether neither has changed since one was cloned from the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }

    #[inline]
    pub(super) fn has(&self, bearer: CreatureId, feature: Bit) -> bool {
        self.row(bearer.index()).is_some_and(|row| row.features.has(feature))
    }

    /// The positions of one creature's applications.
    #[inline]
    pub(super) fn borne(&self, bearer: CreatureId) -> Range<usize> {
        self.span(bearer.index())
    }

    #[inline]
    fn span(&self, bearer: usize) -> Range<usize> {
        self.row(bearer).map_or(0..0, |row| bearer * ROW_ROOM..bearer * ROW_ROOM + row.list.len())
    }

    /// Changes one row, and keeps the count and the lists of rows true.
    fn edit<T>(&mut self, bearer: usize, change: impl FnOnce(&mut Row) -> T) -> T {
        let Rows { all, len, alert, timed } = self.0.edit();
        let row = all.reach(bearer).get_or_insert_default().edit();
        *len -= row.list.len();
        let were_listed = LISTED.map(|feature| row.features.has(feature));
        let result = change(row);
        *len += row.list.len();
        for ((list, feature), was) in [alert, timed].into_iter().zip(LISTED).zip(were_listed) {
            if row.features.has(feature) != was {
                match list.binary_search(&(bearer as u32)) {
                    Err(at) => list.insert(at, bearer as u32),
                    Ok(at) => _ = list.remove(at),
                }
            }
        }
        all[bearer].take_if(|row| row.list.is_empty());
        result
    }

    /// Adds an application as the latest of its kind, and tells how many it has moved along.
    pub(super) fn insert(&mut self, applied: Applied, layout: &Layout) -> usize {
        self.edit(applied.bearer.index(), |row| {
            let at = row.list.partition_point(|it| it.place(layout) <= applied.place(layout));
            row.features |= &applied.features(layout);
            row.list.insert(at, applied);
            row.signature.take();
            row.list.len() - at
        })
    }

    pub(super) fn remove(&mut self, at: usize, layout: &Layout) -> Applied {
        self.edit(at / ROW_ROOM, |row| {
            let applied = row.list.remove(at % ROW_ROOM);
            row.signature.take();
            // A long row keeps features that it may have lost, which costs less than a search.
            if row.list.len() <= SHORT_ROW {
                row.features = Features::default();
                row.list.iter().for_each(|it| row.features |= &it.features(layout));
            }
            applied
        })
    }

    /// Where an application stands, if it has not ended.
    pub(super) fn find(&self, bearer: CreatureId, handle: Handle) -> Option<usize> {
        let borne = self.borne(bearer);
        let mut first = borne.start;
        // Among those of one status, handles nearly always rise.
        while borne.end - first > 16 {
            let rest = &self[first..borne.end];
            let run = &rest[..rest.partition_point(|it| it.status == rest[0].status).max(1)];
            if let Ok(at) = run.binary_search_by_key(&handle.0, |it| it.handle.0) {
                return Some(first + at);
            }
            first += run.len();
        }
        self[borne.clone()].iter().rposition(|it| it.handle == handle).map(|at| borne.start + at)
    }

    /// Changes one application, but never its status.
    fn edit_at(&mut self, at: usize, change: impl FnOnce(&mut Applied)) {
        self.edit(at / ROW_ROOM, |row| {
            let applied = &mut row.list[at % ROW_ROOM];
            change(applied);
            applied.note(&mut row.features);
            row.signature.take();
        });
    }

    pub(crate) fn set_beats(&mut self, at: usize, beats: SmallVec<[Beat; 1]>) {
        self.edit_at(at, |it| it.timers.beats = beats);
    }

    pub(super) fn set_arguments(&mut self, at: usize, from: Applied) {
        self.edit_at(at, |it| (it.arguments, it.rank) = (from.arguments, from.rank));
    }

    pub(super) fn edit_until(&mut self, at: usize, change: impl FnOnce(&mut [Until])) {
        self.edit_at(at, |it| change(&mut it.until));
    }

    pub(super) fn edit_timers_at(&mut self, at: usize, change: impl FnOnce(&mut Timers)) {
        self.edit_at(at, |it| change(&mut it.timers));
    }

    /// Changes the timers of each row in which some are `wanted`.
    pub(super) fn edit_timers(
        &mut self,
        wanted: impl Fn(&Timers) -> bool,
        change: impl Fn(&mut Timers),
    ) {
        let rows = self.bearers(Feature::Timed.into());
        let rows = rows.filter(|&at| self.placed(at).any(|(_, it)| wanted(&it.timers)));
        for bearer in rows.collect::<SmallVec<[_; 8]>>() {
            self.edit(bearer, |row| {
                for applied in &mut row.list {
                    change(&mut applied.timers);
                    applied.timers.note(&mut row.features);
                }
            });
        }
    }
}

impl Index<usize> for Applications {
    type Output = Applied;

    #[inline]
    fn index(&self, at: usize) -> &Applied {
        &self[at..at + 1][0]
    }
}

/// For what `borne` gives.
impl Index<Range<usize>> for Applications {
    type Output = [Applied];

    #[inline]
    fn index(&self, range: Range<usize>) -> &[Applied] {
        let row = self.row(range.start / ROW_ROOM);
        row.map_or(&[], |row| &row.list[range.start % ROW_ROOM..][..range.len()])
    }
}

impl Hash for Applications {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// A row that has been emptied is as if it had never been.
impl Hash for Rows {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len.hash(state);
        self.all.iter().flatten().for_each(|row| row.hash(state));
    }
}

impl Hash for Row {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.list.hash(state);
    }
}
