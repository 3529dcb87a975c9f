//! Estimates of how many ways the interpreter would have to try, in the place of a region.
//!
//! A loop is unfolded into a circuit, all of whose later passes are rebuilt for each state of an
//! earlier one. The interpreter plays a pass once for each value of the loop's variables. So where
//! those have few values, the circuit gets no more time than the interpreter would take.

use super::symbol::{Order, Symbol};
use super::tracer::Tracer;
use crate::dice::circuit::{Source, Supply};

/// What the circuit may take for each path that it spares, and whatever their number.
const PATH_EFFORT: f64 = 300.0;
const FREE_EFFORT: f64 = 1_000_000.0;

#[derive(Default)]
pub(super) struct Paths {
    /// How many sources there were at the end of the latest pass that rolled.
    sources: usize,
    /// How many values the variables could have then, and the most paths through any pass.
    carried: f64,
    widest: f64,
}

impl Tracer<'_> {
    /// About how many ways the dice so far can fall.
    pub(super) fn hands(&self) -> f64 {
        self.ways(&self.sources)
    }

    fn ways(&self, sources: &[Source]) -> f64 {
        let ways = |Source { size, ranks, supply }: &Source| {
            let (dice, faces) = (self.circuit.bounds(*size).1.min(1_000), ranks.len() as f64);
            // A pool comes sorted, and a deal does not.
            let each = |nth: i64| match supply {
                Supply::Dice(_) => 1.0 + (faces - 1.0) / nth as f64,
                Supply::Deck(..) => faces,
            };
            (1..=dice).map(each).product::<f64>()
        };
        sources.iter().map(ways).product()
    }

    fn paths_since_pass(&self) -> f64 {
        self.paths.carried.max(1.0) * self.ways(&self.sources[self.paths.sources..])
    }

    /// It counts only for a loop that is one of the region's own statements.
    pub(super) fn end_pass(&mut self) {
        if self.depth == 1 && self.sources.len() > self.paths.sources {
            let paths = self.paths_since_pass();
            let values: f64 = self.frame.locals.iter().map(|it| self.values_of(it)).product();
            let (carried, widest) = (paths.min(values), paths.max(self.paths.widest));
            self.paths = Paths { sources: self.sources.len(), carried, widest };
        }
    }

    fn values_of(&self, symbol: &Symbol) -> f64 {
        let breadth = |(least, most): (i64, i64)| (most - least + 1) as f64;
        match symbol {
            Symbol::Int(wire) => breadth(self.circuit.bounds(*wire)),
            Symbol::Fixed(_) => 1.0,
            Symbol::Cases(cases) => cases.len() as f64,
            Symbol::List(list) if list.order == Order::Lost => f64::INFINITY,
            Symbol::List(list) => (list.runs.iter())
                .map(|(item, times)| self.values_of(item) * breadth(self.circuit.bounds(*times)))
                .product(),
        }
    }

    /// The effort that solving the circuit is worth.
    pub(super) fn worth(&self) -> u64 {
        if self.paths.sources == 0 {
            return u64::MAX;
        }
        (FREE_EFFORT + PATH_EFFORT * self.paths.widest.max(self.paths_since_pass())) as u64
    }
}
