//! Choosing the like creatures to merge, and giving that up if play tells them apart. See
//! `vm::symmetry`.
//!
//! Merging makes each node dearer, and tries every order, so it takes turns with plain odds. The crowds
//! are tried whole; without the last of each, whose turn is still under way when a round's loop ends;
//! and without the first too, which a script may take for a leader.

use std::ops::Range;

use super::plan::{MAX_COUNTERS, Options, Planner};
use super::{Abort, Query};
use crate::check::typed::{Id, SheetId};
use crate::compile::Reported;
use crate::diagnostic::odds::OddsMistake;
use crate::vm::{Address, Omitted, Profile};

/// Fewer like creatures than this gain too little.
const FEWEST: usize = 3;
/// How many are left out at each end of a crowd.
const TRIMS: [(usize, usize); 3] = [(0, 0), (0, 1), (1, 1)];

/// Whether an attempt merges, and the hundredths of the allowance that may be spent by its end.
type Turn = (bool, u64);
const AMONG_MANY: [Turn; 3] = [(false, 1), (true, 85), (false, 120)];
/// So few may each have a counter, which often does better.
const AMONG_FEW: [Turn; 4] = [(false, 1), (true, 7), (false, 100), (true, 120)];

/// How far the attempts at one question have come.
#[derive(Default)]
pub(super) struct Merging {
    turn: usize,
    trim: usize,
}

impl Merging {
    /// `play` is given the crowds to merge, and its options.
    pub(super) fn attempt<T>(
        &mut self,
        query: &Query,
        profile: &Profile,
        options: Options,
        mut play: impl FnMut(Vec<Range<usize>>, Options) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        let crowds = |trim: usize| {
            TRIMS.get(trim).map_or(Vec::new(), |&trim| crowds(query, profile, options, trim))
        };
        let turns = match crowds(0).iter().map(Range::len).sum() {
            _ if options.planner == Planner::Merging => &[(true, 100)][..],
            ..=MAX_COUNTERS => &AMONG_FEW,
            _ => &AMONG_MANY,
        };
        let mut refusal = None;
        loop {
            let crowds = crowds(self.trim);
            let Some(&(merges, share)) = turns.get(self.turn).filter(|_| !crowds.is_empty()) else {
                // Only an attempt that merges nothing can tell why, in the creatures' own names.
                return refusal.map_or_else(|| play(Vec::new(), options), Err);
            };
            let options = Options { allowance: options.allowance / 100 * share, ..options };
            match play(if merges { crowds } else { Vec::new() }, options) {
                Err(Abort::Missed(Omitted::Order)) => self.trim += 1,
                Err(Abort::Mistake(mistake)) if OddsMistake::is_one(&mistake) => {
                    refusal = refusal.or((!merges && share >= 100).then_some(mistake.into()));
                    self.turn += 1;
                }
                Err(Abort::Mistake(_)) if merges => self.trim = TRIMS.len(),
                result => return result,
            }
        }
    }
}

pub(super) fn is_of_member(address: &Address, crowds: &[Range<usize>]) -> bool {
    matches!(address, Address::Slot(_, slot) if crowds.iter().any(|it| it.contains(&slot.of.index())))
}

/// The positions that are filled in a row from one template, at the start or in the trial runs.
fn crowds(
    query: &Query,
    profile: &Profile,
    options: Options,
    (first, last): (usize, usize),
) -> Vec<Range<usize>> {
    let fewest = match options.planner {
        _ if !options.propagates => return Vec::new(),
        _ if let Reported::Changes { .. } = query.compiled.subject => return Vec::new(),
        Planner::Usual => FEWEST,
        Planner::Merging => 2,
        _ => return Vec::new(),
    };
    let sheets = query.world.creatures.iter().map(|it| it.sheet);
    let sheets: Vec<_> = sheets.chain(profile.spawned.values().copied()).collect();
    let (mut crowds, mut end) = (Vec::new(), 0);
    for alike in sheets.chunk_by(SheetId::eq) {
        end += alike.len();
        let crowd = end - alike.len() + first..end - last;
        crowds.extend(Some(crowd).filter(|it| it.len() >= fewest));
    }
    crowds
}
