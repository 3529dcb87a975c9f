//! The odds of a region that takes or gives a deferred list: see `ledger`.
//!
//! A *call* is a region with its inputs, and an *entry* is a call with the answers that it had. The
//! entries that bear on a new call are its history. Their calls are traced again, in order, into one
//! circuit with the new one, which gives the joint odds of all their answers. The rows that agree
//! with the history, over their sum, are the odds that are wanted. The answers are no part of the
//! circuit, so it is solved once for all the histories with the same calls.
//!
//! Histories do not merge as equal lists would, so a list that is changed over and over is better
//! rolled whole. A call declines once its dice have taken more work than trying every hand would.

use std::sync::Arc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::Call;
use super::tracer::{Halt, Traced, Tracer};
use crate::FxIndexMap;
use crate::dice::{DiceOdds, Weight};
use crate::vm::Value;

const LONGEST_HISTORY: usize = 24;
/// About what it costs to play one hand, and to play one answer.
const HAND_EFFORT: f64 = 5_000.0;
const ANSWER_EFFORT: u64 = 1_500;
/// What any dice may take, however few their hands.
const FREE_EFFORT: f64 = 5_000_000.0;

#[derive(Default)]
pub(super) struct Archive {
    calls: FxIndexMap<Call, Account>,
    entries: FxIndexMap<(usize, Value), ()>,
    /// By calls.
    joints: FxHashMap<Vec<usize>, Arc<Joint>>,
}

struct Account {
    /// How many hands it can roll, if it takes no deferred list, and else 1.
    hands: f64,
    /// The work on the histories that start with it.
    effort: u64,
}

struct Joint {
    /// By the answers to all but the last call: the ways of each answer to that, or `Void` for a mistake.
    rows: FxHashMap<Vec<Value>, Vec<(Value, UBig)>>,
    total: UBig,
    is_cut: bool,
}

impl Archive {
    /// The odds of a call's answers, each followed by the number of its entry, if it needs one.
    pub(super) fn odds<W: Weight>(
        &mut self,
        (call, hands): (&mut Call, f64),
        history: &[u32],
        tracer: &mut Tracer,
    ) -> Traced<DiceOdds<Value, W>> {
        let entry = |&at: &u32| self.entries.get_index(at as usize).expect("an entry").0.clone();
        let (mut calls, known): (Vec<_>, Vec<_>) = history.iter().map(entry).unzip();
        let all_hands: f64 = calls.iter().map(|&it| self.calls[it].hands).product();
        let spent = calls.first().map_or(0, |&it| self.calls[it].effort);
        if calls.len() >= LONGEST_HISTORY || spent as f64 > FREE_EFFORT + HAND_EFFORT * all_hands {
            return Err(Halt::Declined);
        }
        let before = tracer.circuit.effort;
        let joint = self.joint(&mut calls, Some((call, hands)), tracer)?;
        let mut rows = joint.rows.get(&known).ok_or(Halt::Declined)?.clone();
        if rows.iter().any(|(answers, _)| *answers == Value::Void) {
            return Err(Halt::Declined);
        }
        let mut found: UBig = rows.iter().map(|(_, ways)| ways).sum();
        let mut total = found.clone();
        // What is cut off has no row, so the history's own chance must be found without this call.
        if joint.is_cut {
            let (ways, all) = self.chance(&calls[..known.len()], &known, tracer)?;
            rows.iter_mut().for_each(|(_, it)| *it *= &all);
            (found, total) = (found * all, ways * &joint.total);
        }
        if found > total {
            return Err(Halt::Declined);
        }
        let is_telling = rows.len() > 1 || found < total || rows[0].0.deferred().is_some();
        let weighed = |ways: &UBig| {
            let mut weight = W::counted(ways);
            weight *= &W::chance(ways, &total);
            weight
        };
        let outcome = |(answers, ways): (Value, UBig)| {
            let key = (calls[known.len()], answers.clone());
            let entry = is_telling.then(|| self.entries.insert_full(key, ()).0 as i64);
            (
                Value::list(answers.items().iter().cloned().chain(entry.map(Value::Int))),
                weighed(&ways),
            )
        };
        let outcomes: Vec<_> = rows.into_iter().map(outcome).collect();
        self.calls[calls[0]].effort +=
            tracer.circuit.effort - before + ANSWER_EFFORT * outcomes.len() as u64;
        let cut_off = if found < total { weighed(&(&total - found)) } else { W::default() };
        Ok(DiceOdds { outcomes, cut_off, total: W::counted(&total) })
    }

    /// The ways in which some calls have these answers, and all the ways.
    fn chance(
        &mut self,
        calls: &[usize],
        known: &[Value],
        tracer: &mut Tracer,
    ) -> Traced<(UBig, UBig)> {
        let Some((last, earlier)) = known.split_last() else { return Ok((UBig::ONE, UBig::ONE)) };
        let joint = self.joint(&mut calls.to_vec(), None, tracer)?;
        let mut rows = joint.rows.get(earlier).into_iter().flatten();
        let (_, ways) = rows.find(|(answers, _)| answers == last).ok_or(Halt::Declined)?;
        Ok((ways.clone(), joint.total.clone()))
    }

    /// Of some calls, and of a new one that is added to them.
    fn joint(
        &mut self,
        calls: &mut Vec<usize>,
        new: Option<(&mut Call, f64)>,
        tracer: &mut Tracer,
    ) -> Traced<Arc<Joint>> {
        let earlier = calls.len();
        calls.extend(new.as_ref().map(|(call, hands)| self.number(call, *hands)));
        if let Some(joint) = self.joints.get(calls) {
            return Ok(joint.clone());
        }
        tracer.restart();
        let mut rows = Vec::new();
        for &at in &calls[..earlier] {
            let call = self.calls.get_index(at).expect("a call").0;
            let asked = tracer.replay(call)?;
            rows.push(tracer.row(asked, &call.names)?);
        }
        if let Some((call, hands)) = new {
            let asked = tracer.trace(call)?;
            rows.push(tracer.row(asked, &call.names)?);
            // Its lookups are now known.
            calls[earlier] = self.number(call, hands);
        }
        let odds = tracer.joint::<UBig>(rows)?;
        let mut joint = Joint {
            rows: FxHashMap::default(),
            is_cut: !odds.cut_off.is_zero(),
            total: odds.total,
        };
        for (mut answers, ways) in odds.outcomes {
            let last = answers.pop().unwrap_or_default();
            joint.rows.entry(answers).or_default().push((last, ways));
        }
        Ok(self.joints.entry(calls.clone()).or_insert(Arc::new(joint)).clone())
    }

    fn number(&mut self, call: &Call, hands: f64) -> usize {
        let entry = self.calls.entry(call.clone());
        let number = entry.index();
        entry.or_insert(Account { hands, effort: 0 });
        number
    }
}
