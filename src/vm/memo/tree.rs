//! The segments of every root, as trees that share the steps on which they agree.

use rustc_hash::FxHashMap;

use super::dry_run::DryRun;
use super::effects::Effects;
use super::node::{Link, Node, Op, Tables};
use super::probe::Signatures;
use super::tape::{Segment, Step};
use super::walk::TRUST;
use crate::FxIndexMap;
use crate::compile::Features;
use crate::vm::{Machine, fingerprint};

/// With these, one thread's forest stays under about 60 MB.
const MAX_NODES: usize = 1_000_000;
const MAX_EFFECTS: usize = 50_000;
const MAX_BRANCHES: usize = 400_000;

/// What the key of a root or of a join is a branch of.
pub(super) const ROOT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Forest {
    /// Each run of steps is stored in order.
    pub nodes: Vec<Node>,
    /// For guards that have many answers.
    pub branches: FxHashMap<Fork, Link>,
    /// The first node for each key of a root. `branches` has them too, among far more.
    pub roots: FxHashMap<u64, usize>,
    /// By fingerprint, since many paths come to the same.
    pub effects: FxIndexMap<u128, Effects>,
    pub tables: Tables,
    /// By its first node, what each tree takes to be absent.
    assumed: FxHashMap<usize, Features>,
}

/// A node and an answer.
pub(super) type Fork = (u32, u64);

impl Forest {
    pub(super) fn link(&mut self, (at, answer): Fork) -> &mut Link {
        match self.nodes.get_mut(at as usize) {
            Some(node) if !node.op.has_many_answers() => &mut node.link,
            _ => self.branches.entry((at, answer)).or_insert(Link::UNRECORDED),
        }
    }

    /// Counts a meeting with an unrecorded branch, if there is room to record it.
    pub(super) fn meet(&mut self, fork: Fork) -> u32 {
        if self.nodes.len() >= MAX_NODES || self.effects.len() >= MAX_EFFECTS {
            return 0;
        }
        if self.branches.len() > MAX_BRANCHES {
            self.branches.retain(|_, it| it.place().is_some());
        }
        self.link(fork).meet()
    }

    /// Drops each tree that took one of some features to be absent.
    #[cold]
    pub(super) fn allow_for(&mut self, features: &Features) {
        for (first, _) in self.assumed.extract_if(|_, it| it.meets(features)) {
            self.nodes[first] = Node { op: Op::Moved, link: Link::UNRECORDED };
        }
    }

    /// Adds each segment of a tape to the tree of its key.
    pub(super) fn graft(&mut self, run: DryRun, machine: &Machine, signatures: &mut Signatures) {
        let DryRun { segments, mut checkpoints, .. } = run;
        let (mut join, mut kept) = (None, 0);
        for (nth, Segment { key, mut steps, assumed }) in segments.into_iter().enumerate() {
            for (step, answer) in &mut steps {
                if let Step::Probe(probe) = step {
                    *answer = probe.answer(machine, signatures);
                }
            }
            let ops = self.tables.lower(steps, kept);
            let end = match self.follow((ROOT, key), &ops) {
                Some((shared, fork)) if shared < ops.len() => {
                    Some(self.grow(fork, &ops[shared..], &mut checkpoints))
                }
                found => found.map(|(_, (at, _))| at as usize),
            };
            let Some(mut first) = self.link((ROOT, key)).place() else { return };
            if let Node { op: Op::Moved, link } = self.nodes[first] {
                // Only the joins that were made before it was dropped need go the long way.
                (first, *self.link((ROOT, key))) = (link.place().unwrap_or(first), link);
            }
            self.roots.extend((nth == 0).then_some((key, first)));
            *self.assumed.entry(first).or_default() |= &assumed;
            if let Some(earlier) = std::mem::replace(&mut join, end) {
                self.nodes[earlier].link = Link::to(first);
            }
            let Some((Op::Join { kept: count, .. }, _)) = ops.last() else { return };
            kept = *count;
        }
    }

    /// How many of a segment's steps its tree has, and the fork after the last of them, unless the
    /// tree goes on in another way.
    fn follow(&mut self, mut fork: Fork, ops: &[(Op, u64)]) -> Option<(usize, Fork)> {
        let mut shared = 0;
        while let Some(first) = self.link(fork).place() {
            for at in first.. {
                let (had, (op, answer)) = (self.nodes[at].op, ops[shared]);
                fork = (at as u32, answer);
                if had == Op::Moved {
                    break;
                }
                (had.answering(0) == op).then_some(())?;
                shared += 1;
                if shared == ops.len() {
                    return Some((shared, fork));
                }
                if had != op.answering(answer) && !matches!(op, Op::Checkpoint { .. }) {
                    break;
                }
            }
        }
        Some((shared, fork))
    }

    /// Tells the last of the new nodes.
    fn grow(&mut self, fork: Fork, ops: &[(Op, u64)], effects: &mut [Option<Effects>]) -> usize {
        *self.link(fork) = Link::to(self.nodes.len());
        for &(op, answer) in ops {
            let node = if let Op::Checkpoint { .. } = op {
                let effects =
                    effects[answer as usize].take().expect("a tape passes a checkpoint once");
                let entry = self.effects.entry(fingerprint(&effects));
                let link = Link::to(entry.index());
                entry.or_insert(effects);
                Node { op: op.answering(TRUST.into()), link }
            } else {
                Node { op: op.answering(answer), link: Link::UNRECORDED }
            };
            self.nodes.push(node);
        }
        self.nodes.len() - 1
    }
}
