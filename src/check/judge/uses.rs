//! Whether each formula of a power has what it reads, at the point in a use where it runs.
//!
//! A trait's formula may rely on clauses and fields that its powers supply, so this is asked anew
//! of each power. What is wrong in a trait by itself is reported there, and not again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Assembly;
use super::effects::Inference;
use crate::check::facts::{Facts, Owner, Piece};
use crate::check::notes::{Note, Reading, Routine, Stage, Want};
use crate::check::typed::*;
use crate::diagnostic::check::{NameMistake, RuleMistake};
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::Span;

const AFTER_SAVE: &str =
    "in `effect`, which runs after each target's save; a `var` can keep it for later";

/// The clauses that give a use its words.
#[derive(Default)]
struct Supply<'a> {
    /// Each input and `let`, with its position among the clauses.
    vars: FxHashMap<UseVarId, (usize, &'a Piece)>,
    /// Whether there can be only one, and the clause.
    target: Option<(bool, Span)>,
    /// The `target` clause reads an input or a `let`, so the targets are chosen after the inputs.
    aims_late: bool,
    trigger: Option<EventId>,
    check: bool,
    save: bool,
    maintain: bool,
}

/// Why something that a formula wants is not there.
enum Lack {
    /// The power has no such clause: its keyword, and an example.
    Clause(&'static str, String),
    OutsideUse,
    /// It belongs elsewhere in a use.
    Place(&'static str),
    Later(UseVarId),
    ManyTargets(Span),
}

/// Code that a formula runs on the way, which need be followed only once for each stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Detour {
    Field(FieldId),
    Hoisted(UseVarId),
}

struct Judge<'a, 'b> {
    assembly: &'a Assembly,
    supply: Supply<'a>,
    inference: &'a mut Inference<'b>,
    blamed: &'a mut FxHashSet<(Span, Span)>,
    followed: FxHashSet<(Stage, Detour)>,
    /// The clauses that it has been told to add.
    missed: Vec<&'static str>,
    found: Vec<Diagnostic>,
}

pub(super) fn judge(
    assembly: &Assembly,
    inference: &mut Inference,
    blamed: &mut FxHashSet<(Span, Span)>,
) -> Vec<Diagnostic> {
    let supply = Supply::of(assembly, inference.facts);
    let mut judge = Judge {
        assembly,
        supply,
        inference,
        blamed,
        followed: FxHashSet::default(),
        missed: Vec::new(),
        found: Vec::new(),
    };
    for (position, piece) in assembly.pieces.iter().enumerate() {
        for reading in &piece.readings {
            judge.field_effects(reading);
            for &(note, site) in reading.notes.iter().filter(|_| reading.stage != Stage::Field) {
                judge.follow(note, site, reading.stage, position);
            }
        }
    }
    judge.found
}

impl<'a> Supply<'a> {
    fn of(assembly: &'a Assembly, facts: &Facts) -> Self {
        let mut supply = Self::default();
        for (position, piece) in assembly.pieces.iter().enumerate() {
            match &piece.clause.kind {
                ClauseKind::Input { var, .. } | ClauseKind::Let(var, _) => {
                    _ = supply.vars.insert(*var, (position, piece))
                }
                ClauseKind::Target(targeting) => {
                    let single = match targeting {
                        Targeting::One { .. } => true,
                        Targeting::Many { .. } => false,
                        Targeting::Fixed(who) => !matches!(who.expr.ty, Type::List(_)),
                    };
                    supply.target = Some((single, piece.clause.span));
                    supply.aims_late = piece.reads_variable(assembly.owner, facts);
                }
                ClauseKind::Trigger { event, .. } => supply.trigger = Some(*event),
                ClauseKind::Check { .. } => supply.check = true,
                ClauseKind::Save { .. } => supply.save = true,
                ClauseKind::Maintain(_) => supply.maintain = true,
                _ => {}
            }
        }
        supply
    }

    /// What is wrong whatever clauses the power has.
    fn untimely(&self, want: Want, stage: Stage, position: usize) -> Option<Lack> {
        Some(match want {
            Want::Event(_) if stage == Stage::Trigger => return None,
            _ if stage < Stage::Input => Lack::OutsideUse,
            Want::Var(var) => {
                let (declared, piece) = self.vars.get(&var)?;
                let ordered_until = if piece.is_let() { Stage::Paying } else { Stage::Input };
                (stage <= ordered_until && *declared >= position).then_some(Lack::Later(var))?
            }
            Want::Target | Want::Targets if stage == Stage::Input && !self.aims_late => {
                return None;
            }
            Want::Target if stage < Stage::Where => {
                Lack::Place("in `where`, or after the inputs and targets are chosen")
            }
            Want::Targets if stage <= Stage::Where => {
                Lack::Place("after the inputs and targets are chosen")
            }
            Want::Check if stage <= Stage::Check => Lack::Place(
                "after the `check` is rolled: in `each`, `save`, `effect`, `failure`, `after` or `maintain`",
            ),
            Want::Save if !matches!(stage, Stage::Effect | Stage::Failure | Stage::After) => {
                Lack::Place(AFTER_SAVE)
            }
            Want::Event(_) if stage == Stage::Maintain => Lack::Place(
                "outside `maintain`, which outlasts the event; a `let` can keep it for later",
            ),
            _ => return None,
        })
    }

    fn unsupplied(&self, want: Want, stage: Stage, program: &Program) -> Option<Lack> {
        let lacks = |clause, example: &str| Some(Lack::Clause(clause, example.into()));
        let has_current = matches!(stage, Stage::Where | Stage::Each | Stage::Save | Stage::Effect);
        match (want, self.target) {
            (Want::Target | Want::Saver, None) => lacks("target", "target one"),
            (Want::Target, Some((false, clause))) if !has_current => {
                Some(Lack::ManyTargets(clause))
            }
            (Want::Check, _) if !self.check => lacks("check", "check d20 vs 10"),
            (Want::Save, _) if !self.save => {
                lacks("save", &format!("save {} vs 10", some_roll(program)))
            }
            (Want::Save, Some((false, _))) if !has_current => Some(Lack::Place(AFTER_SAVE)),
            (Want::Maintain, _) if !self.maintain => lacks("maintain", "maintain"),
            (Want::Event(id), _) if self.trigger != Some(id) => {
                lacks("trigger", &format!("trigger {}", program.events[id].heading.name))
            }
            _ => None,
        }
    }
}

fn some_roll(program: &Program) -> &str {
    let roll = program.attributes.iter().find(|(_, it)| matches!(it.kind, AttributeKind::Roll(_)));
    roll.map_or("Dodge", |(_, roll)| &roll.heading.name)
}

impl Piece {
    /// Whether it reads an input or a `let`, itself or through fields.
    fn reads_variable(&self, owner: Owner, facts: &Facts) -> bool {
        let mut pending: Vec<_> = self.readings.iter().flat_map(|it| it.notes.iter()).collect();
        let mut fields = FxHashSet::default();
        while let Some((note, _)) = pending.pop() {
            match *note {
                Note::Wants(Want::Var(_)) => return true,
                Note::OwnField(field) if fields.insert(field) => {
                    pending.extend(facts.formula(owner, field))
                }
                _ => {}
            }
        }
        false
    }

    fn is_let(&self) -> bool {
        matches!(self.clause.kind, ClauseKind::Let(..))
    }
}

impl Judge<'_, '_> {
    /// Whether the fields that a formula reads do only what its place allows.
    fn field_effects(&mut self, reading: &Reading) {
        let (owner, purpose) = (self.assembly.owner, reading.purpose);
        for &(note, site) in reading.notes.iter().filter(|_| !purpose.forbids().is_empty()) {
            let Note::OwnField(field) = note else { continue };
            let effects = self.inference.effects(Routine::Field(owner, field));
            let Some((effect, cause)) =
                purpose.forbids().iter().find_map(|&it| Some((it, effects.cause(it)?)))
            else {
                continue;
            };
            let formula = self
                .inference
                .facts
                .shape(owner)
                .formulas
                .get(&field)
                .map(|piece| piece.clause.span);
            let nearest = formula
                .filter(|&formula| {
                    !self.assembly.span.contains(cause) && self.assembly.span.contains(formula)
                })
                .unwrap_or(cause);
            if let Some(span) = self.blame(site, nearest) {
                self.push(purpose.refusal(effect, cause).at(span), site);
            }
        }
    }

    /// Goes from one note of a formula through the fields and hoisted `let`s that it reads.
    fn follow(&mut self, note: Note, site: Span, stage: Stage, position: usize) {
        if !matches!(note, Note::Wants(_) | Note::OwnField(_)) {
            return;
        }
        let mut pending = vec![(note, site, stage)];
        while let Some((note, span, stage)) = pending.pop() {
            match note {
                Note::OwnField(field) if self.followed.insert((stage, Detour::Field(field))) => {
                    let notes = self.inference.facts.formula(self.assembly.owner, field);
                    pending.extend(notes.iter().map(|&(note, span)| (note, span, stage)));
                }
                Note::Wants(want) => {
                    if let Some(lack) = self.lack(want, stage, position) {
                        return self.report(lack, want, site, span);
                    }
                    let Want::Var(var) = want else { continue };
                    // A `let` that `where` reads is worked out once, before any target is known.
                    let stage = if stage == Stage::Where { Stage::Aiming } else { stage };
                    let hoisted = self
                        .supply
                        .vars
                        .get(&var)
                        .filter(|(_, piece)| piece.is_let() && stage <= Stage::Aiming);
                    if let Some((_, piece)) =
                        hoisted.filter(|_| self.followed.insert((stage, Detour::Hoisted(var))))
                    {
                        let notes = piece.readings.iter().flat_map(|reading| reading.notes.iter());
                        pending.extend(notes.map(|&(note, span)| (note, span, stage)));
                    }
                }
                _ => {}
            }
        }
    }

    fn lack(&self, want: Want, stage: Stage, position: usize) -> Option<Lack> {
        let owner = self.assembly.owner;
        let whole =
            matches!(owner, Owner::Power(_)) && !self.inference.facts.shape(owner).incomplete;
        let unsupplied =
            || self.supply.unsupplied(want, stage, self.inference.program).filter(|_| whole);
        self.supply.untimely(want, stage, position).or_else(unsupplied)
    }

    /// `site` is in the formula being judged, and leads to `cause`, which wants what is lacking.
    fn report(&mut self, lack: Lack, want: Want, site: Span, cause: Span) {
        let (program, files) = (self.inference.program, &self.inference.facts.files);
        let Some(span) = self.blame(site, cause) else { return };
        let word = if want == Want::Saver { "save" } else { files.snippet(cause) };
        let mistake = match lack {
            Lack::Clause(clause, _) if self.missed.contains(&clause) => return,
            Lack::Clause(clause, example) => {
                self.missed.push(clause);
                let power = program.heading(self.assembly.owner.item()).name.to_string();
                let clause = if clause == "trigger" { example.clone() } else { clause.into() };
                return self.found.push(
                    RuleMistake::MissingClause { power, word: word.into(), clause, example, cause }
                        .at(span),
                );
            }
            Lack::OutsideUse => {
                RuleMistake::OutsideUse { text: files.snippet(site).into(), cause }.at(span)
            }
            Lack::Place(belongs) => {
                RuleMistake::OutOfPlace { what: format!("`{word}`"), belongs: belongs.into() }
                    .at(span)
            }
            Lack::ManyTargets(clause) => RuleMistake::ManyTargets { clause }.at(span),
            Lack::Later(var) => {
                let heading = &program.use_vars[var].heading;
                let mistake = NameMistake::UsedTooEarly {
                    name: heading.name.to_string(),
                    declared: heading.span,
                }
                .at(span);
                if self.assembly.span.contains(site) {
                    mistake
                } else {
                    mistake.help("a trait's clauses run before the power's `let`s: write the formula out here, or use a field")
                }
            }
        };
        let shown = span == cause || mistake.related.iter().any(|(span, _)| *span == cause);
        self.push(
            if shown {
                mistake
            } else {
                mistake.related(cause, format!("it depends on `{word}` here"))
            },
            site,
        );
    }

    fn push(&mut self, mistake: Diagnostic, site: Span) {
        let elsewhere =
            mistake.span != Some(site) && !mistake.related.iter().any(|(span, _)| *span == site);
        self.found.push(if elsewhere {
            mistake.related(site, "a trait reads it here")
        } else {
            mistake
        });
    }

    fn blame(&mut self, site: Span, cause: Span) -> Option<Span> {
        self.assembly.blame(site, cause, self.inference.program, self.blamed)
    }
}
