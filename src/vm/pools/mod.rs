//! The odds of a region: code that rolls lists, which the compiler marks with `Op::Pools`.
//!
//! The region is *traced*: run once on values that stand for every roll. A number is then a wire of a
//! `dice::circuit`, and a list is some runs of equal items whose lengths are wires, so that `12d6` is
//! six runs and never a hand. Both sides of a branch are run and merged. Solving the circuit gives the
//! joint odds of the region's answers.
//!
//! Tracing is only a shortcut. It declines if a list's order is read where it has not been kept, if
//! any roll makes a mistake, or if the work is too much, and the interpreter then runs the code.
//!
//! An answer that is a list may be deferred, and be asked about by later regions: see `ledger`.

mod answers;
mod archive;
mod control;
mod deals;
mod dice;
mod ledger;
mod lists;
mod lookups;
mod operators;
mod paths;
mod sorting;
mod symbol;
mod tracer;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Engine, Flow, Machine, Stop, Value};
use crate::compile::{Instruction, Op, Region};
use crate::dice::{DiceOdds, Weight};
use archive::Archive;
pub(crate) use ledger::Deferred;
pub(super) use ledger::Ledger;
use lookups::{Finding, Lookup};
use tracer::{Halt, Traced, Tracer};

/// The most effort for one region, and the most that is spent on one in vain before it is left alone.
const MOST_EFFORT: u64 = 1_500_000_000;
const MOST_WASTED: u64 = 10_000_000;

/// A list with no more values than this is cheaper to roll than to defer.
const FEW_HANDS: f64 = 50.0;

/// A region that the machine has stopped at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PendingPools {
    call: Call,
    /// The ledger's entries about its inputs.
    history: Vec<u32>,
}

/// A region with its inputs.
#[derive(Clone, Debug)]
struct Call {
    region: Arc<Region>,
    inputs: Vec<Value>,
    /// What play has answered to each lookup that the region is known to make.
    findings: Vec<(Lookup, Finding)>,
    /// By question: what would stand for the answer, if that may be deferred.
    names: Vec<Option<Deferred>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Solving {
    Never,
    Usual,
    /// Even the smallest list is deferred.
    Deferring,
}

/// Answers the regions of one question.
pub(crate) struct PoolSolver {
    solving: Solving,
    cut_off: f64,
    /// By the address of a region.
    wasted: FxHashMap<usize, u64>,
    /// By that and its inputs: all that it has looked up, wherever it has been traced.
    lookups: FxHashMap<(usize, Vec<Value>), Vec<Lookup>>,
    archive: Archive,
}

impl Call {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.region).addr()
    }

    fn key(&self) -> impl Eq + Hash {
        (self.address(), &self.inputs, &self.findings, &self.names)
    }
}

impl PendingPools {
    /// Some answers, in words.
    pub(crate) fn told(&self, engine: &Engine, answers: &Value) -> Vec<String> {
        let answers = if let Value::List(all) = answers { &all[..] } else { &[] };
        let asked = self.call.region.questions.iter().map(|it| &it.value).zip(answers);
        asked
            .filter(|(_, answer)| !matches!(answer, Value::Void | Value::Deferred(_)))
            .map(|(it, answer)| {
                format!("`{}` gives {}", engine.quote(it.span), engine.show(answer, &it.ty))
            })
            .collect()
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Call {}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PoolSolver {
    pub(crate) fn new(solving: Solving, cut_off: f64) -> Self {
        let (wasted, lookups, archive) = Default::default();
        Self { solving, cut_off, wasted, lookups, archive }
    }

    fn has_given_up(&self, call: &Call) -> bool {
        self.solving == Solving::Never
            || self.wasted.get(&call.address()).is_some_and(|&it| it > MOST_WASTED)
    }

    /// Makes the lookups that a region has made before, and gives the effort that it took.
    pub(crate) fn look_up(&self, pending: &mut PendingPools, machine: &Machine) -> u64 {
        let (call, mut effort) = (&mut pending.call, 0);
        if !self.lookups.is_empty() && !self.has_given_up(call) {
            let known = self.lookups.get(&(call.address(), call.inputs.clone()));
            let find = |&it: &Lookup| (it, it.find(machine, self.cut_off, &mut effort));
            call.findings = known.into_iter().flatten().map(find).collect();
        }
        effort
    }

    /// The odds of each list of answers, or a certain `Void` to decline; and the effort that it took.
    /// It adds any new lookups to `pending`.
    pub(crate) fn odds<W: Weight>(
        &mut self,
        pending: &mut PendingPools,
        machine: &Machine,
        allowance: u64,
    ) -> (DiceOdds<Value, W>, u64) {
        let PendingPools { call, history } = pending;
        if self.has_given_up(call) {
            return (declined(), 0);
        }
        let mut tracer = Tracer::new(machine, self.cut_off, MOST_EFFORT.min(allowance / 2));
        let looked_up = call.findings.len();
        let odds = self.solve(call, history, &mut tracer);
        let effort = 5_000 + tracer.circuit.effort;
        *self.wasted.entry(call.address()).or_default() += if odds.is_ok() { 0 } else { effort };
        if call.findings.len() > looked_up {
            let lookups = call.findings.iter().map(|(lookup, _)| *lookup).collect();
            self.lookups.insert((call.address(), call.inputs.clone()), lookups);
        }
        (odds.unwrap_or_else(|_| declined()), effort)
    }

    fn solve<W: Weight>(
        &mut self,
        call: &mut Call,
        history: &[u32],
        tracer: &mut Tracer,
    ) -> Traced<DiceOdds<Value, W>> {
        if !history.is_empty() {
            return self.archive.odds((call, 1.0), history, tracer);
        }
        let (asked, hands) = (tracer.trace(call)?, tracer.hands());
        let is_many = hands > FEW_HANDS || self.solving == Solving::Deferring;
        if is_many && call.names.iter().any(Option::is_some) {
            return self.archive.odds((call, hands), history, tracer);
        }
        if call.region.is_lazy { Err(Halt::Declined) } else { tracer.answers(asked) }
    }
}

/// The answer that has the interpreter run a region as it is written.
pub(super) fn declined<W: Weight>() -> DiceOdds<Value, W> {
    DiceOdds { outcomes: vec![(Value::Void, W::one())], cut_off: W::default(), total: W::one() }
}

impl<'a> Machine<'a> {
    pub(super) fn before_pools(&mut self, region: &Region, instruction: &Instruction) -> Flow<'a> {
        if self.counters.is_forking() && !self.is_nested() && self.may_solve(region, instruction) {
            return Err(Stop::Roll.into());
        }
        self.put(instruction.out, Value::Void);
        Ok(())
    }

    fn may_solve(&self, region: &Region, instruction: &Instruction) -> bool {
        let inputs = || instruction.args.iter().map(|&arg| self.get(arg));
        let takes = !self.stack.ledger.is_empty() && inputs().any(|it| it.deferred().is_some());
        let gives = || region.rolls && region.questions.iter().any(|it| self.may_defer(it));
        // The tracer opens no event.
        let is_inside = |it: Value| matches!(it, Value::List(_)) && it.deferred().is_some();
        if takes && inputs().any(is_inside) {
            return false;
        }
        // A natural roll must be rolled by itself.
        (!region.rolls || self.awaited().is_none()) && (!region.is_lazy || takes || gives())
    }

    /// At `Stop::Roll`.
    pub(super) fn pending_pools(&self) -> Option<PendingPools> {
        let Instruction { op: Op::Pools(region), args, .. } = self.current() else { return None };
        let (inputs, names): (Vec<_>, _) = (self.values(args), self.offered_names(region));
        Some(PendingPools {
            history: self.stack.ledger.history(&inputs),
            call: Call { region: region.clone(), inputs, findings: Vec::new(), names },
        })
    }
}
