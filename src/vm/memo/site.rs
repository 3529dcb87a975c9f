//! When a place in the code is worth recording, and worth looking up at all. None of this changes
//! a result. Costs are in the time of one quick instruction.

/// What a step of the interpreter costs on average, a step of a dry run, and a look in the memo.
pub(super) const STEP: u32 = 3;
const DRY_STEP: u32 = 12;
pub(super) const LOOK: u32 = 16;
/// About what a walk has spent on the segment in which it fails.
const SEGMENT: u32 = 8;
/// The cost of starting a dry run and grafting its tape.
const RECORDING: u32 = 600;
const GRANT: i32 = 10_000;

#[derive(Clone, Copy)]
pub(super) struct Site {
    /// What replays have saved, less what walks have cost.
    credit: i32,
    /// How many more times it is passed over. That doubles each time that its credit runs out.
    rest: u32,
    failures: u32,
    tapes: u32,
    /// About what a dry run costs, and what is lost when its first instruction is not replayed.
    cost: u32,
    worth: u32,
}

impl Site {
    pub(super) const NEW: Self =
        Self { credit: GRANT, rest: 0, failures: 0, tapes: 0, cost: 0, worth: 0 };

    #[inline(always)]
    pub(super) fn is_awake(&mut self) -> bool {
        let is_awake = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        is_awake
    }

    /// A branch is recorded once its misses have cost a good part of that. Past a checkpoint, a miss
    /// costs only another look, and the more tapes there are, the rarer the next must be.
    #[inline]
    pub(super) fn is_worth_recording(&self, meetings: u32, is_past_checkpoint: bool) -> bool {
        match is_past_checkpoint {
            true => meetings >= 12 + self.tapes / 2,
            false => meetings >= 2 + self.cost / (1 + 2 * self.worth) + self.tapes / 256,
        }
    }

    pub(super) fn recorded(&mut self, work: u32, worth: u32) {
        let mean = |old: u32, new: u32| if self.tapes == 0 { new } else { (3 * old + new) / 4 };
        (self.cost, self.worth) =
            (mean(self.cost, RECORDING + DRY_STEP * work), mean(self.worth, worth));
        self.tapes += 1;
    }

    /// After a walk that passed no checkpoint, and had filled some registers. It may yet be learning.
    pub(super) fn missed(&mut self, registers: u32) {
        self.walked((self.worth / 16) as i32 - (SEGMENT + 2 * registers) as i32);
    }

    /// After a walk that saved this much more than its nodes cost.
    #[inline]
    pub(super) fn walked(&mut self, saved: i32) {
        self.credit = (self.credit + saved - LOOK as i32).min(20 * GRANT);
        if self.credit < 0 {
            self.failures = (self.failures + 1).min(16);
            (self.credit, self.rest) = (GRANT / 2, 512 << self.failures);
        }
    }
}
