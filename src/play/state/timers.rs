//! Timers. One that repeats is known by the words of its rule, since it has no name.

use smallvec::SmallVec;

use super::fault::{Fault, Read, Within};
use super::format;
use super::restore::Restorer;
use super::save::Saver;
use super::values::{read_ticks, write_ticks};
use crate::check::typed::*;
use crate::compile::{Code, StatusId};
use crate::vm::{Beat, Engine, Expiry, Value, ticks};

/// Whether two pieces of source differ at most in their spacing.
pub(super) fn reads_alike(one: &str, other: &str) -> bool {
    let visible = |character: &char| !character.is_whitespace();
    one.chars().filter(visible).eq(other.chars().filter(visible))
}

fn every_rules<'a>(engine: &'a Engine, parts: &'a Parts) -> impl Iterator<Item = String> {
    parts.every.iter().map(|every| format!("every {}", engine.quote(every.span.expr.span)))
}

/// The rule of each of an application's beats.
pub(super) fn status_rules(engine: &Engine, status: StatusId) -> Vec<String> {
    every_rules(engine, engine.layout.status(status).origin.parts(&engine.program).1).collect()
}

/// The rule of each of a maintained use's beats.
pub(super) fn use_rules(engine: &Engine, power: PowerId) -> Vec<String> {
    let maintains = engine.program.powers[power].clauses.iter().filter_map(|it| match &it.kind {
        ClauseKind::Maintain(maintain) => Some(maintain),
        _ => None,
    });
    let upkeep = maintains.clone().flat_map(|it| &it.upkeep).filter_map(|(cost, period)| {
        let Period::Span(span) = period else { return None };
        let resource = &engine.program.attributes[cost.resource].heading.name;
        Some(format!("{resource} per {}", engine.quote(span.expr.span)))
    });
    maintains.flat_map(|it| every_rules(engine, &it.parts)).chain(upkeep).collect()
}

pub(super) fn write_beats(rules: Vec<String>, beats: &[Beat]) -> Vec<format::Timer> {
    let timer = |(rule, beat): (String, &Beat)| format::Timer {
        rule,
        span: write_ticks(beat.span),
        left: write_ticks(beat.left),
    };
    rules.into_iter().zip(beats).map(timer).collect()
}

impl Saver<'_> {
    pub(super) fn expiry(&self, expiry: Option<Expiry>) -> Option<format::Expiry> {
        let Expiry { left, anchor } = expiry?;
        Some(format::Expiry { left: write_ticks(left), turn: anchor.map(|id| self.name(id)) })
    }
}

impl Restorer<'_> {
    pub(super) fn expiry(&self, saved: Option<&format::Expiry>) -> Read<Option<Expiry>> {
        let read = |saved: &format::Expiry| {
            let anchor = saved.turn.as_deref().map(|name| self.creature(name)).transpose()?;
            Ok(Expiry { left: read_ticks(&saved.left, 0)?, anchor })
        };
        saved.map(read).transpose().within("for")
    }

    /// A beat for each rule: taken out of `saved`, or else started now from the code of its span.
    pub(super) fn beats<'c>(
        &self,
        rules: impl Iterator<Item = (String, &'c Code)>,
        given: &[Value],
        saved: &mut Vec<&format::Timer>,
    ) -> Read<SmallVec<[Beat; 1]>> {
        let beat = |(rule, code): (String, &Code)| {
            if let Some(at) = saved.iter().position(|it| reads_alike(&it.rule, &rule)) {
                let timer = saved.remove(at);
                return Ok(Beat {
                    left: read_ticks(&timer.left, 1)?,
                    span: read_ticks(&timer.span, 1)?,
                });
            }
            let span = ticks(&self.engine.work_out(self.world(), code, given)?).ok();
            let span = span.filter(|&span| span > 0).ok_or_else(|| Fault::missing(&rule))?;
            Ok(Beat { left: span, span })
        };
        rules.map(beat).collect::<Read<_>>().within("timers")
    }
}
