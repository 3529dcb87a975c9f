//! Simulation. Some first trials build as much of the graph as is worth it; the rest walk it on
//! every thread, and hand over to the interpreter where they leave it.
//!
//! Each block of trials has its own stream of dice, and the graph is fixed before any is played, so
//! neither the number of threads nor how a run is cut into parts changes a result.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::budget::Interruption;
use super::graph::{Edge, Graph, NodeId, NodeKind};
use super::plan::{MAX_COUNTERS, Strategy};
use super::sampler::Sampler;
use super::solution::Observable;
use super::state_distribution::Key;
use super::{Abort, Frequencies, Query, shared_dice, trial};
use crate::diagnostic::Mistake;
use crate::diagnostic::run::RunMistake;
use crate::dice::Generator;
use crate::parallel;
use crate::vm::{Creatures, MAX_STEPS, Value};

const BLOCK: u64 = 256;
/// Progress is told about this often in a run, and at least once in so many blocks.
const TELLINGS: u64 = 1_024;
const FIRST_BATCH: u64 = 64;
/// The graph is enough once this many trials in a row have stayed inside it.
const SETTLED: u64 = 2_048;
const OPEN_EFFORT: u64 = 20_000_000;
const MAX_GRAPH_BYTES: usize = 60 << 20;
/// Dice with more outcomes than this are rolled, and not tabulated.
const MAX_OUTCOMES: usize = 20_000;

pub(crate) struct Sampling<'a> {
    /// The numbers of those to play.
    pub trials: Range<u64>,
    /// How many the whole run has, which settles how much of the graph is built.
    pub planned: u64,
    pub seed: u64,
    pub threads: usize,
    /// Whether to use common random numbers, so that other questions get the same dice.
    pub shared: bool,
    /// Is told of each batch of trials as it is done.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// What one thread has counted.
struct Counts {
    trials: u64,
    /// By position in `Graph::reports`.
    reports: Vec<u64>,
    values: FxHashMap<(Observable, Value), u64>,
    /// The first trial that went wrong.
    aborted: Option<(u64, Abort)>,
    player: Option<trial::Player>,
    /// As the latest trial left them.
    spare: Option<Creatures>,
}

struct Job<'g, 'a, const N: usize> {
    graph: &'g Graph<'a, f64>,
    entry: Edge,
    /// None for shared dice.
    sampler: Option<Sampler<N>>,
    sampling: &'g Sampling<'g>,
    next_block: AtomicU64,
    /// No block from this one on need be played.
    last_block: AtomicU64,
}

pub(super) fn sample(
    query: &Query,
    strategy: &Strategy,
    sampling: &Sampling,
) -> Result<Frequencies, Abort> {
    let plain = strategy.for_lone_trials();
    let (mut graph, mut entry) = Graph::new(query, strategy);
    if explore(&mut graph, entry, strategy, sampling.planned) == Closure::Open {
        (graph, entry) = Graph::new(query, &plain);
        play_opening(&mut graph, entry);
    }
    let mut all = match graph.shifts.all[0].len() {
        0..=2 => play::<2>(&graph, entry, sampling),
        3..=4 => play::<4>(&graph, entry, sampling),
        _ => play::<MAX_COUNTERS>(&graph, entry, sampling),
    };
    if let Some((trial, abort)) =
        all.iter_mut().filter_map(|counts| counts.aborted.take()).min_by_key(|(trial, _)| *trial)
    {
        let Abort::Mistake(mut diagnostic) = abort else { return Err(abort) };
        diagnostic.message += &format!(", in trial {}", trial + 1);
        return Err(diagnostic.into());
    }
    let mut frequencies = Frequencies::default();
    for Counts { trials, reports, values, .. } in all {
        frequencies.add(Frequencies { trials, counts: values, missed: Vec::new() });
        for (made, count) in graph.reports.all.iter().zip(reports).filter(|&(_, count)| count > 0) {
            made.iter().for_each(|(column, it)| frequencies.record(*column, it.clone(), count));
        }
    }
    Ok(frequencies)
}

#[derive(PartialEq, Eq)]
enum Closure {
    /// Nearly every trial leaves the graph, which is then of no use.
    Open,
    Closing,
}

/// Builds the graph where trials go. It doubles their number until those that still leave the
/// graph would cost the interpreter less than all the building so far.
fn explore(graph: &mut Graph<f64>, entry: Edge, strategy: &Strategy, trials: u64) -> Closure {
    let plain = trials.saturating_mul(200 + strategy.steps);
    let (mut generator, mut batch) = (Generator::new(0), FIRST_BATCH.min(trials / 8));
    let mut closure = Closure::Open;
    while batch > 0 {
        let mut left = 0;
        for _ in 0..batch {
            let size = graph.budget.graph_bytes;
            if explore_once(graph, entry, &mut generator, plain / 4).is_err() {
                return closure;
            }
            left += u64::from(graph.budget.graph_bytes != size);
        }
        closure = if 16 * left > 15 * batch { Closure::Open } else { Closure::Closing };
        // Even if none left it, the next one might have.
        let worth = (plain / batch).saturating_mul(2 * left + 1) / 4;
        let is_settled = left == 0 && batch >= SETTLED;
        let is_open = closure == Closure::Open && graph.budget.effort > OPEN_EFFORT;
        batch = if worth > graph.budget.effort && !is_settled && !is_open { 2 * batch } else { 0 };
    }
    closure
}

/// Builds what comes before the first die, which is the same in every trial.
fn play_opening(graph: &mut Graph<f64>, mut edge: Edge) {
    while let (NodeKind::Loop(None), ..OPEN_EFFORT) = (graph.kind(edge.to), graph.budget.effort) {
        edge = graph.next_pass(edge.to);
    }
}

/// One trial that builds what it needs of the graph.
fn explore_once(
    graph: &mut Graph<f64>,
    mut edge: Edge,
    generator: &mut Generator,
    allowance: u64,
) -> Result<(), Interruption> {
    let mut values = Key::from_elem(0, graph.shifts.all[0].len());
    loop {
        graph.budget.spend(50);
        graph.budget.check()?;
        if graph.budget.effort > allowance || graph.budget.graph_bytes > MAX_GRAPH_BYTES {
            return Err(Interruption::Spent);
        }
        let (node, shifts) = (edge.to, &graph.shifts.all[edge.shifts as usize]);
        values.iter_mut().zip(shifts).for_each(|(value, shift)| *value = shift.apply(*value));
        if let NodeKind::Unrolled = graph.kind(node) {
            graph.unroll(node, MAX_OUTCOMES)?;
        }
        edge = match graph.kind(node) {
            NodeKind::Roll(roll) => {
                let mut left = generator.fraction();
                let mut passed = |weight: f64| {
                    left -= weight;
                    left < 0.0
                };
                roll.edges.iter().find(|(_, weight, _)| passed(*weight)).unwrap_or(&roll.edges[0]).0
            }
            NodeKind::Loop(_) => graph.next_pass(node),
            &NodeKind::Test { counter, bound, .. } => graph.side(node, values[counter] > bound),
            &NodeKind::Read { counter, .. } => graph.reading(node, values[counter]),
            _ => return Ok(()),
        };
    }
}

fn play<const N: usize>(graph: &Graph<f64>, entry: Edge, sampling: &Sampling) -> Vec<Counts> {
    let blocks = sampling.trials.start / BLOCK..sampling.trials.end.div_ceil(BLOCK);
    let job = Job::<N> {
        graph,
        entry,
        sampler: (!sampling.shared).then(|| Sampler::new(graph, entry)),
        sampling,
        next_block: blocks.start.into(),
        last_block: blocks.end.into(),
    };
    let count = blocks.end.saturating_sub(blocks.start).try_into().unwrap_or(usize::MAX);
    parallel::on_threads(sampling.threads.min(count), || job.work())
}

impl<const N: usize> Job<'_, '_, N> {
    fn counts(&self) -> Counts {
        let reports = vec![0; self.graph.reports.all.len()];
        let (values, aborted, player, spare) = Default::default();
        Counts { trials: 0, reports, values, aborted, player, spare }
    }

    fn work(&self) -> Counts {
        let (mut counts, mut told) = (self.counts(), 0);
        let stride = (self.sampling.planned / TELLINGS).min(TELLINGS * BLOCK);
        loop {
            let block = self.next_block.fetch_add(1, Ordering::Relaxed);
            let goes_on =
                block < self.last_block.load(Ordering::Relaxed) && self.block(block, &mut counts);
            if !goes_on || counts.trials - told > stride {
                (self.sampling.progress)(counts.trials - told);
                told = counts.trials;
            }
            if !goes_on {
                return counts;
            }
        }
    }

    /// Yields whether it was played to its end.
    fn block(&self, block: u64, counts: &mut Counts) -> bool {
        let Sampling { ref trials, seed, shared, .. } = *self.sampling;
        let (mut generator, first) = (Generator::for_block(seed, block), block * BLOCK);
        // Those of another part are played only to move the stream on.
        if first < trials.start && !shared {
            let mut others = self.counts();
            (first..trials.start).for_each(|_| _ = self.trial(&mut generator, &mut others));
        }
        for trial in trials.start.max(first)..trials.end.min(first.saturating_add(BLOCK)) {
            let interrupt = self.graph.query.interrupt.filter(|_| trial > 0);
            if interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return false;
            }
            if shared {
                generator = Generator::for_trial(seed, trial);
            }
            if let Err(abort) = self.trial(&mut generator, counts) {
                self.last_block.fetch_min(block, Ordering::Relaxed);
                counts.aborted = Some((trial, abort));
                return false;
            }
            counts.trials += 1;
        }
        true
    }

    #[inline]
    fn trial(&self, generator: &mut Generator, counts: &mut Counts) -> Result<(), Abort> {
        let reports = &mut counts.reports;
        let left = match &self.sampler {
            Some(sampler) => sampler.play(generator, reports, MAX_STEPS),
            None => shared_dice::play(self.graph, self.entry, generator, reports, MAX_STEPS).map(
                |(node, values)| (node, std::array::from_fn(|at| *values.get(at).unwrap_or(&0))),
            ),
        };
        match left {
            Some((node, _)) if matches!(self.graph.kind(node), NodeKind::End(changes) if changes.is_empty()) => {
                Ok(())
            }
            Some((node, values)) => self.finish(node, &values, generator, counts),
            None => Err(Box::new(RunMistake::NeverEnds { steps: MAX_STEPS }.at(None)).into()),
        }
    }

    /// Goes on from a node that the sampler has left at.
    fn finish(
        &self,
        node: NodeId,
        values: &[i64],
        generator: &mut Generator,
        counts: &mut Counts,
    ) -> Result<(), Abort> {
        let mut record = |column, value| *counts.values.entry((column, value)).or_default() += 1;
        let node = &self.graph.nodes[node as usize];
        match (&node.kind, &node.machine) {
            (NodeKind::Fault(diagnostic), _) => Err(diagnostic.clone().into()),
            (NodeKind::End(changes), _) => {
                for (column, value) in changes {
                    match *value {
                        Value::Counter(at) => record(*column, Value::Int(values[usize::from(at)])),
                        _ => record(*column, value.clone()),
                    }
                }
                Ok(())
            }
            (_, Some(machine)) => {
                let mut machine = (**machine).clone();
                counts.spare.take().into_iter().for_each(|it| machine.world.recycle(it));
                machine.take_back(values);
                // A trial that has begun is finished, so that every report has the same count.
                machine.interrupt = None;
                let player = counts.player.get_or_insert_default();
                player.play(self.graph.query, &mut machine, generator, record)?;
                counts.spare = Some(machine.world.creatures.clone());
                Ok(())
            }
            (&NodeKind::Missed(part), _) => Err(Abort::Missed(part)),
            (_, None) => unreachable!("a sampler leaves only where play ends or a machine waits"),
        }
    }
}
