//! When to stop following a loop that may never end.
//!
//! A loop is cut only once almost no probability is left in it. Even then, one that may be bounded
//! is followed for a good while more, so that its odds stay exact.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, NodeId};
use super::mass::{Mass, Portion};
use crate::dice::Weight;
use crate::source::Span;
use crate::vm::{Plan, fingerprint};

/// The most probability that one cut loses.
const NEGLIGIBLE: f64 = 1e-15;
/// How far a loop is followed past that while it may still be bounded.
const EXTRA_PASSES: u64 = 2_000;
const EXTRA_EFFORT: u64 = 200_000_000;

pub(super) struct Loops {
    by_position: FxHashMap<u32, Loop>,
    /// For each counter, the least and the most that tests tell apart.
    tested: Vec<Option<(i64, i64)>>,
    /// The first counter, if it is there only to watch the horizon.
    watches_horizon: bool,
}

#[derive(Default)]
struct Loop {
    passes: u64,
    span: Span,
    /// The pass and the effort at which what is left in it became negligible.
    faded: Option<(u64, u64)>,
    /// What was possible at each pass since then. If that repeats, it always will.
    supports: FxHashSet<u128>,
}

impl Loops {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            by_position: FxHashMap::default(),
            tested: vec![None; plan.counters.len()],
            watches_horizon: plan.horizon.is_some(),
        }
    }

    #[inline]
    pub(super) fn note_test(&mut self, counter: usize, bound: i64) {
        if counter > 0 || !self.watches_horizon {
            let (least, most) = self.tested[counter].unwrap_or((bound, bound));
            self.tested[counter] = Some((least.min(bound), most.max(bound + 1)));
        }
    }

    /// The most passes that any loop has made, and where it stands.
    pub(super) fn longest(&self) -> Option<(u64, Span)> {
        self.by_position.values().map(|it| (it.passes, it.span)).max()
    }

    /// Whether a pass through a loop, with these masses at its end, should not be made.
    pub(super) fn is_spent<M: Mass>(
        &mut self,
        graph: &Graph<M::Amount>,
        batch: &[(NodeId, M)],
    ) -> bool {
        let (one, counters, node) =
            (M::Amount::one(), self.tested.len(), &graph.nodes[batch[0].0 as usize]);
        let mut left = batch
            .iter()
            .map(|(_, mass)| Portion::of(mass, mass.parts(), counters, &one).share().probability());
        let is_faint = left
            .try_fold(0.0, |sum, more| Some(sum + more).filter(|sum| *sum < NEGLIGIBLE))
            .is_some();
        let support = is_faint.then(|| self.support(batch));
        let it = self.by_position.entry(node.position).or_default();
        (it.passes, it.span) = (it.passes + 1, node.span);
        let Some(support) = support else {
            it.faded = None;
            it.supports.clear();
            return false;
        };
        let (pass, effort) = *it.faded.get_or_insert((it.passes, graph.budget.effort));
        !it.supports.insert(support)
            || it.passes > pass + EXTRA_PASSES
            || graph.budget.effort > 2 * effort + EXTRA_EFFORT
    }

    /// Which nodes and values are possible, as far as any test can tell.
    fn support<M: Mass>(&self, batch: &[(NodeId, M)]) -> u128 {
        let mut parts = FxHashSet::default();
        for (node, mass) in batch {
            for part in mass.parts() {
                let blurred = self.tested.iter().enumerate().filter_map(|(counter, tested)| {
                    let (span, (least, most)) = (mass.span(part, counter), (*tested)?);
                    Some([span.start, span.end - 1].map(|value| value.clamp(least, most)))
                });
                parts.insert(fingerprint(&(node, blurred.collect::<Vec<_>>())));
            }
        }
        parts.into_iter().fold(0, u128::wrapping_add)
    }
}
