//! The oracle: playing a script with every sequence of faces, as `pow run --dice` would.

use std::collections::{BTreeMap, VecDeque};

use dashu_ratio::RBig;
use powlang::Session;
use powlang::odds::Distribution;
use serde_json::Value as Json;

pub struct Enumeration {
    /// The last value and the probability of each path that was followed to its end.
    paths: Vec<(Json, RBig)>,
    /// The probability of all the others.
    pub unexplored: RBig,
    /// Of any path.
    pub error: Option<String>,
}

impl Enumeration {
    /// Goes through the shortest sequences first, and stops after `most_plays`.
    pub fn new(session: &Session, script: &str, most_plays: usize) -> Self {
        let mut waiting = VecDeque::from([(Vec::new(), RBig::ONE)]);
        let (mut paths, mut error) = (Vec::new(), None);
        for _ in 0..most_plays {
            let Some((faces, p)) = waiting.pop_front() else { break };
            let mut session = session.clone();
            session.supply_dice(&faces);
            if let Some(die) = session.next_die(script) {
                let next: Vec<_> = die.collect();
                let each = p / RBig::from(next.len());
                waiting.extend(next.iter().map(|&it| ([&faces[..], &[it]].concat(), each.clone())));
                continue;
            }
            let played = session.run(script);
            match played.error() {
                None => paths.push((serde_json::to_value(&played.value).unwrap(), p)),
                Some(found) => error = Some(found.message.clone()),
            }
        }
        let unexplored = waiting.into_iter().fold(RBig::ZERO, |sum, (_, p)| sum + p);
        Self { paths, unexplored, error }
    }

    /// The chance of each value of some part of the last value.
    pub fn chances(&self, part: impl Fn(&Json) -> Json) -> BTreeMap<String, RBig> {
        let mut chances = BTreeMap::<_, RBig>::new();
        for (value, p) in &self.paths {
            *chances.entry(part(value).to_string()).or_default() += p;
        }
        chances
    }

    /// Asserts that a report has just those chances, but for what either side left unexplored.
    #[track_caller]
    pub fn confirm(&self, report: &Distribution, unresolved: f64, part: impl Fn(&Json) -> Json) {
        let (expected, found) = (self.chances(part), fractions(report));
        if self.unexplored.is_zero() && unresolved == 0.0 {
            return assert_eq!(found, expected, "`{}`: odds, and then enumeration", report.name);
        }
        for value in expected.keys().chain(found.keys()) {
            let of = |chances: &BTreeMap<_, RBig>| chances.get(value).cloned().unwrap_or_default();
            let excess = (of(&found) - of(&expected)).to_f64().value();
            let allowed = -unresolved * 1.001..=self.unexplored.to_f64().value();
            assert!(allowed.contains(&excess), "`{}` = {value} is off by {excess}", report.name);
        }
    }
}

pub fn fractions(report: &Distribution) -> BTreeMap<String, RBig> {
    let each = report.outcomes.iter().map(|it| {
        let fraction = it.exact.as_ref().unwrap().to_string().parse().unwrap();
        (serde_json::to_string(&it.value).unwrap(), fraction)
    });
    each.collect()
}
