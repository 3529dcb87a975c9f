//! Adding up what is reported, and the tables that come of it.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::amount::{Amount, Share};
use super::graph::NodeId;
use super::{Query, changes};
use crate::check::typed::*;
use crate::compile::Subject;
use crate::dice;
use crate::vm::{Engine, Slot, Value, World};

pub(crate) struct Findings {
    pub reports: Vec<Report>,
    /// The probability cut off from unbounded dice and loops.
    pub unresolved: f64,
    /// How many were played, if it is a simulation.
    pub trials: Option<u64>,
}

pub(crate) struct Report {
    pub column: Column,
    pub name: String,
    pub ty: Type,
    /// Ascending.
    pub outcomes: Vec<Outcome>,
    /// Of the paths that were followed to their end.
    pub exact_mean: Option<RBig>,
}

pub(crate) struct Outcome {
    pub value: Value,
    pub p: f64,
    /// In lowest terms.
    pub exact: Option<(UBig, UBig)>,
}

/// Something that is tabulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Column {
    Report(u32),
    Outcome,
    Slot(Slot),
    Condition(CreatureId, ConditionId),
    Maintains(CreatureId, PowerId),
    Knows(CreatureId, PowerId),
}

pub(super) struct Tally<A> {
    columns: BTreeMap<Column, FxHashMap<Value, Share<A>>>,
    /// Of the paths that reached the end.
    pub ended: Share<A>,
    pub unresolved: Share<A>,
    pub faults: BTreeMap<NodeId, Share<A>>,
}

impl<A: Amount> Default for Tally<A> {
    fn default() -> Self {
        let (columns, ended, unresolved, faults) = Default::default();
        Self { columns, ended, unresolved, faults }
    }
}

impl Column {
    /// The report on a part of the world that a script leaves as it was.
    pub(crate) fn unchanged(self, engine: &Engine, world: &World) -> Option<Report> {
        if let Column::Report(_) | Column::Outcome = self {
            return None;
        }
        let ((name, ty), value) = (self.describe(engine), changes::value(engine, world, self));
        Some(report(self, name, ty, vec![(value, UBig::ONE)], &UBig::ONE))
    }

    /// Its name and type, unless it is a report.
    pub(super) fn describe(self, engine: &Engine) -> (String, Type) {
        let program = &engine.program;
        let name = |id: CreatureId| &program.creatures[id].heading.name;
        match self {
            Column::Report(_) | Column::Outcome => ("outcome".into(), Type::Enum(EnumId::OUTCOME)),
            Column::Slot(slot) => {
                (engine.slot_path(slot), program.attributes[slot.attribute].ty.clone())
            }
            Column::Condition(bearer, id) => match &program.conditions[id] {
                Condition { stacks: true, heading, .. } => {
                    (format!("stacks({}, {})", name(bearer), heading.name), Type::Int)
                }
                Condition { heading, .. } => {
                    (format!("{} has {}", name(bearer), heading.name), Type::Bool)
                }
            },
            Column::Maintains(owner, id) => (
                format!("{} maintains {}", name(owner), program.powers[id].heading.name),
                Type::Bool,
            ),
            Column::Knows(owner, id) => {
                (format!("{} knows {}", name(owner), program.powers[id].heading.name), Type::Bool)
            }
        }
    }
}

impl<A: Amount> Tally<A> {
    pub(super) fn record(&mut self, column: Column, value: Value, share: &Share<A>) {
        // Which use of a power it is does not show.
        let value =
            if let Value::Power(power) = value { Value::Power(power.without_use()) } else { value };
        let values = self.columns.entry(column).or_default();
        values.entry(value).and_modify(|had| had.add(share)).or_insert_with(|| share.clone());
    }

    pub(super) fn findings(mut self, query: &Query, trials: Option<u64>) -> Findings {
        let mut reports = Vec::new();
        for (column, values) in std::mem::take(&mut self.columns) {
            let (name, ty) = match (column, &query.inquiry.subject) {
                (Column::Report(_), Subject::Value(ty)) => ("value".into(), ty.clone()),
                (Column::Report(position), Subject::Reports(id)) => {
                    let report = &query.engine.program.scenarios[*id].reports[position as usize];
                    (report.heading.name.to_string(), report.ty.clone())
                }
                _ => column.describe(query.engine),
            };
            // What a path leaves as it was, it does not report.
            let usual = !matches!(column, Column::Report(_) | Column::Outcome);
            let usual = usual.then(|| changes::value(query.engine, &query.world, column));
            let (weights, total) = self.weights(values, usual.clone());
            if usual.is_none() || weights.iter().any(|(value, _)| Some(value) != usual.as_ref()) {
                reports.push(report(column, name, ty, weights, &total));
            }
        }
        // However little was cut off, it must not pass for nothing.
        let least = if self.unresolved.is_zero() { 0.0 } else { f64::MIN_POSITIVE };
        Findings { reports, unresolved: self.unresolved.probability().max(least), trials }
    }

    /// A column's values in order, over one total.
    fn weights(
        &self,
        mut values: FxHashMap<Value, Share<A>>,
        usual: Option<Value>,
    ) -> (Vec<(Value, A)>, A) {
        usual.iter().for_each(|usual| _ = values.remove(usual));
        let mut total = Share::common_total(values.values().chain([&self.ended]));
        let scaled = |share: &Share<A>| share.amount_over(&total);
        let mut weights: Vec<_> =
            values.iter().map(|(value, share)| (value.clone(), scaled(share))).collect();
        weights.sort_by(|a, b| a.0.compare(&b.0));
        if let Some(usual) = usual {
            let mut changed = A::default();
            weights.iter().for_each(|(_, weight)| changed += weight);
            if let Some(rest) = scaled(&self.ended).less(&changed) {
                weights.insert(
                    weights.partition_point(|(value, _)| value.compare(&usual).is_lt()),
                    (usual, rest),
                );
            }
        }
        // Floats are taken over their own sum, so that rounding leaves a certainty at exactly 1.
        if total.exact().is_none() {
            total = self.unresolved.amount.clone();
            weights.iter().for_each(|(_, weight)| total += weight);
        }
        (weights, total)
    }
}

fn report<A: Amount>(
    column: Column,
    name: String,
    ty: Type,
    weights: Vec<(Value, A)>,
    total: &A,
) -> Report {
    let whole: Vec<UBig> =
        weights.iter().filter_map(|(_, weight)| weight.exact().cloned()).collect();
    let mut fractions = total
        .exact()
        .map(|total| dice::lowest_terms(&whole, total))
        .unwrap_or_default()
        .into_iter();
    let is_numeric = matches!(ty, Type::Int | Type::Number | Type::Bool | Type::Duration);
    let exact_mean = (is_numeric && !whole.is_empty()).then(|| {
        let terms = weights.iter().zip(&whole).map(|((value, _), weight)| value.ratio() * weight);
        terms.fold(RBig::ZERO, |sum, term| sum + term) / whole.iter().sum::<UBig>()
    });
    let outcome = |(value, weight): (Value, A)| Outcome {
        value,
        p: weight.over(total).min(1.0),
        exact: fractions.next(),
    };
    Report { column, name, ty, outcomes: weights.into_iter().map(outcome).collect(), exact_mean }
}
