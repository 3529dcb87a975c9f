//! The exact chance that a character's power succeeds, and that it gets past a target's save.

use dashu_ratio::RBig;

use crate::cards::rehearsal::Use;
use crate::cards::{Line, Phrase, Reader, grouped, phrase};
use crate::check::typed::{Context, CreatureId, Stage, contexts_used};

impl Reader<'_> {
    /// `lines` are those of its rolls.
    pub(super) fn chances(&self, lines: &[Line]) -> Option<[Option<Line>; 2]> {
        let (rehearsal, has) = (self.rehearsal?, |label| lines.iter().any(|it| it.is(label)));
        let (uses, mut rows) = (rehearsal.uses(self), [Vec::new(), Vec::new()]);
        // If none is allowed as things stand, the chances are for when one is.
        let is_allowed = |how: &&Use| rehearsal.chance(Stage::Paying, how).is_some();
        let allowed: Vec<_> = uses.iter().filter(is_allowed).cloned().collect();
        let proviso = if allowed.is_empty() { ", were it allowed" } else { "" };
        let mut can_fail = has("Check");
        for how in if allowed.is_empty() { uses } else { allowed } {
            let Some(succeeds) = rehearsal.chance(Stage::Each, &how) else { continue };
            let is_resisted = has("Save") && how.target.is_some();
            let resisted = is_resisted.then(|| rehearsal.chance(Stage::Save, &how)).flatten();
            can_fail |= !succeeds.is_one();
            let lands = resisted.map(|it| &succeeds - it);
            for (row, chance) in rows.iter_mut().zip([Some(succeeds), lands]) {
                let chance = chance.map(|it| percentage(&it, rehearsal.is_cut_off.get()));
                row.extend(chance.map(|it| ((how.target, it), how.tried.clone())));
            }
        }
        let stages = Stage::Before..=Stage::Each;
        let read = contexts_used(self.clauses, |it| stages.contains(&it.stage));
        let is_usual = self.unbound().any(|it| self.formula(it.context).is_some());
        let line = |label, at: usize, is_personal| {
            let cases = grouped(rows[at].iter().cloned()).into_iter().map(|(chances, tried)| {
                let tried = tried.map(|it| self.chosen(it.0, &it.1)).unwrap_or_default();
                Phrase::joined([self.by_target(chances, is_personal), tried], " with ")
            });
            let usual = if is_usual { ", with the usual choices" } else { "" };
            Line::of(label, cases).map(|it| Line { value: phrase![it.value, usual, proviso], ..it })
        };
        let success = line("Chance", 0, read.contains(&Context::Target)).filter(|_| can_fail);
        Some([success, line("Chance to land", 1, true)])
    }

    /// "65% against Brute, 40% against Chief". If the rolls read the target, one chance for all is
    /// a coincidence.
    fn by_target(&self, chances: Vec<(Option<CreatureId>, String)>, is_personal: bool) -> Phrase {
        let groups = grouped(chances);
        let each = groups.iter().map(|(targets, chance)| {
            let named = targets.iter().flatten().filter(|_| is_personal || groups.len() > 1);
            let names = named.map(|&id| self.press.engine.name(id).into());
            Phrase::joined([phrase![&**chance], Phrase::listed(names, "or")], " against ")
        });
        Phrase::joined(each, ", ")
    }
}

/// Only what is certain is 0% or 100%.
fn percentage(chance: &RBig, is_cut_off: bool) -> String {
    let tenths = chance * RBig::from(1_000);
    match format!("{:.1}", tenths.to_f64().value() / 10.0).trim_end_matches(".0") {
        near if tenths.is_int() && !is_cut_off => format!("{near}%"),
        "0" => "under 0.1%".into(),
        "100" => "over 99.9%".into(),
        near => format!("about {near}%"),
    }
}
