//! What functions and fields do, through all that they run, and whether each place allows it.
//!
//! A routine's summary is the least fixed point over the call graph, found on demand with a work
//! list. Summaries only gain effects, of which there are few kinds, so recursion ends.

use rustc_hash::{FxHashMap, FxHashSet};

use super::FlatPower;
use crate::check::Item;
use crate::check::effects::{Effect, EffectKind, EffectSummary, Obligation, Routine};
use crate::check::item::Owner;
use crate::check::tables::Tables;
use crate::check::typed::{FieldId, PowerId, Program, TraitId};
use crate::diagnostic::check::{NameMistake, Purpose, RuleMistake, TypeMistake};
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::Span;

/// How one routine runs another.
#[derive(Clone, Copy)]
enum CallEdge {
    /// As part of itself.
    Within,
    /// Outside any use, with the same `self` or another.
    Call { own: bool },
}

impl CallEdge {
    fn passes(self, summary: EffectSummary) -> EffectSummary {
        match self {
            CallEdge::Within => summary,
            CallEdge::Call { own: true } => summary.without(EffectKind::NeedsUse),
            CallEdge::Call { own: false } => {
                summary.without(EffectKind::NeedsUse).without(EffectKind::NeedsSelf)
            }
        }
    }
}

impl Purpose {
    pub(super) fn forbids(self) -> &'static [EffectKind] {
        use EffectKind::{Asks, Changes, ReadsPlay, Rolls};
        match self {
            Purpose::Play => &[],
            Purpose::Const | Purpose::Ranking => &[Changes, Asks, Rolls, ReadsPlay],
            Purpose::Roll | Purpose::RollModifier | Purpose::EventDefault | Purpose::Card => {
                &[Changes, Asks]
            }
            _ => &[Changes, Asks, Rolls],
        }
    }

    pub(super) fn refusal(self, kind: EffectKind, cause: Span) -> RuleMistake {
        match kind {
            EffectKind::Rolls => RuleMistake::DiceNotAllowed { purpose: self, cause },
            EffectKind::Changes | EffectKind::Asks => RuleMistake::ChangeNotAllowed {
                purpose: self,
                cause,
                asks: kind == EffectKind::Asks,
            },
            _ => RuleMistake::NotConstant { purpose: self, cause },
        }
    }
}

/// Works out effects as they are asked for.
pub(super) struct Inference<'a> {
    pub program: &'a Program,
    pub tables: &'a Tables,
    found: FxHashMap<Routine, EffectSummary>,
    /// The powers that have each trait.
    holders: Option<FxHashMap<TraitId, Vec<PowerId>>>,
}

impl<'a> Inference<'a> {
    pub(super) fn new(program: &'a Program, tables: &'a Tables) -> Self {
        Self { program, tables, found: FxHashMap::default(), holders: None }
    }

    fn known(&self, routine: Routine) -> Option<EffectSummary> {
        self.found.get(&routine).or_else(|| self.tables.summaries.get(&routine)).copied()
    }

    /// Finds all that the routine can run, and then passes effects back to callers until none is new.
    pub(super) fn summary(&mut self, root: Routine) -> EffectSummary {
        if let Some(summary) = self.known(root) {
            return summary;
        }
        let mut callers: FxHashMap<Routine, Vec<(Routine, CallEdge)>> = FxHashMap::default();
        let (mut unexplored, mut changed) = (vec![root], Vec::new());
        while let Some(routine) = unexplored.pop() {
            changed.push(routine);
            if self.known(routine).is_none() {
                let (own, callees) = self.explore(routine);
                self.found.insert(routine, own);
                for (callee, link) in callees {
                    let callers = callers.entry(callee).or_default();
                    unexplored.extend(callers.is_empty().then_some(callee));
                    callers.push((routine, link));
                }
            }
        }
        while let Some(routine) = changed.pop() {
            let summary = self.known(routine).unwrap_or_default();
            for &(caller, link) in callers.get(&routine).into_iter().flatten() {
                if self.found.entry(caller).or_default().absorb(link.passes(summary)) {
                    changed.push(caller);
                }
            }
        }
        self.known(root).unwrap_or_default()
    }

    /// What a routine does by itself, and what it runs.
    fn explore(&mut self, routine: Routine) -> (EffectSummary, Vec<(Routine, CallEdge)>) {
        let tables = self.tables;
        let (formulas, owner) = match routine {
            Routine::Function(id) => (vec![tables.effects_of(Item::Function(id))], None),
            Routine::Field(owner, field) => (vec![tables.formula(owner, field)], Some(owner)),
            Routine::AnyField(id, field) => {
                (formulas_behind(tables, self.holders(id), field), None)
            }
        };
        let (mut summary, mut callees) = (EffectSummary::default(), Vec::new());
        for &(effect, span) in formulas.into_iter().flatten() {
            match (effect, owner) {
                (Effect::Runs { routine, own }, _) => {
                    callees.push((routine, CallEdge::Call { own }))
                }
                (Effect::OwnField(field), Some(owner)) => {
                    callees.push((Routine::Field(owner, field), CallEdge::Within))
                }
                _ => _ = summary.absorb(EffectSummary::of(effect, span)),
            }
        }
        (summary, callees)
    }

    fn holders(&mut self, id: TraitId) -> &[PowerId] {
        let holders = self.holders.get_or_insert_with(|| {
            let mut holders: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (id, power) in self.program.powers.iter() {
                power.traits.iter().for_each(|&it| holders.entry(it).or_default().push(id));
            }
            holders
        });
        holders.get(&id).map_or(&[], |powers| powers)
    }

    /// A trait's field may be read if any of its powers has it outside a use, so that one power
    /// cannot stop the code that ranks them all. The others are tested in play.
    fn as_called(&mut self, routine: Routine) -> EffectSummary {
        let summary = self.summary(routine);
        let Routine::AnyField(id, field) = routine else { return summary };
        if summary.cause(EffectKind::NeedsUse).is_none() {
            return summary;
        }
        let holders = self.holders(id).to_vec();
        let mut each =
            holders.into_iter().map(|it| self.summary(Routine::Field(Owner::Power(it), field)));
        match each.any(|it| it.cause(EffectKind::NeedsUse).is_none()) {
            true => summary.without(EffectKind::NeedsUse),
            false => summary,
        }
    }

    pub(super) fn enforce<'t>(
        &mut self,
        obligation: &Obligation,
        text: impl Fn(Span) -> &'t str,
        found: &mut Vec<Diagnostic>,
    ) {
        let &Obligation { purpose, selfless, may_move_clock, ref effects } = obligation;
        let mut forbidden = purpose.forbids();
        for &(effect, span) in effects.iter() {
            let summary = match effect {
                Effect::Runs { routine: Routine::Function(_), .. }
                    if forbidden.is_empty() && selfless.is_none() && may_move_clock =>
                {
                    continue;
                }
                Effect::Runs { routine, own: true } => self.as_called(routine),
                Effect::Runs { routine, own: false } => {
                    self.as_called(routine).without(EffectKind::NeedsSelf)
                }
                Effect::Discards(id) => {
                    let summary = self.summary(Routine::Function(id));
                    if summary
                        .cause(EffectKind::Changes)
                        .or(summary.cause(EffectKind::Asks))
                        .or(summary.cause(EffectKind::MovesClock))
                        .is_none()
                    {
                        found.push(TypeMistake::UnusedValue { text: text(span).into() }.at(span));
                    }
                    continue;
                }
                _ if forbidden.is_empty() => continue,
                _ => EffectSummary::of(effect, span)
                    .without(EffectKind::NeedsUse)
                    .without(EffectKind::NeedsSelf),
            };
            if let Some(cause) = summary.cause(EffectKind::NeedsUse) {
                found.push(RuleMistake::OutsideUse { text: text(span).into(), cause }.at(span));
            } else if let Some(cause) =
                summary.cause(EffectKind::MovesClock).filter(|_| !may_move_clock)
            {
                let what = format!("`{}`, which moves the clock,", text(span));
                let belongs = "in a test, a scenario, a script or another function: the rules themselves do not move the clock".into();
                found.push(
                    RuleMistake::OutOfPlace { what, belongs }
                        .at(span)
                        .related(cause, "the clock is moved here"),
                );
            } else if let Some((place, cause)) = selfless.zip(summary.cause(EffectKind::NeedsSelf))
            {
                let repaired = self
                    .program
                    .someone()
                    .filter(|_| purpose != Purpose::Const)
                    .map(|who| format!("{who}.{}", text(span)));
                found.push(
                    NameMistake::NoSelf {
                        text: text(span).into(),
                        place,
                        cause: Some(cause),
                        repaired,
                    }
                    .at(span),
                );
            } else if let Some((kind, cause)) =
                forbidden.iter().find_map(|&it| Some((it, summary.cause(it)?)))
            {
                found.push(purpose.refusal(kind, cause).at(span));
                forbidden = &[];
            }
        }
    }

    /// Whether a new power gives a field an effect that older code, reading it of any power, was validated without.
    pub(super) fn overturns_base(&mut self, flattened: &[FlatPower]) -> bool {
        let (program, tables) = (self.program, self.tables);
        tables.any_fields.iter().any(|&(id, field)| {
            let before = self.known(Routine::AnyField(id, field)).unwrap_or_default();
            let holders = flattened
                .iter()
                .map(|it| it.owner)
                .filter(|it| matches!(it, Owner::Power(_)) && it.traits(program).contains(&id));
            holders.into_iter().any(|owner| {
                { before }.absorb(
                    self.summary(Routine::Field(owner, field)).without(EffectKind::NeedsSelf),
                )
            })
        })
    }

    /// What later files and scripts will want to know without working it out again.
    pub(super) fn into_lasting(mut self, items: &[Item]) -> Vec<(Routine, EffectSummary)> {
        for item in items {
            if let Item::Function(id) = *item {
                self.summary(Routine::Function(id));
            }
        }
        self.found
            .into_iter()
            .filter(|(routine, _)| !matches!(routine, Routine::Field(..)))
            .collect()
    }
}

/// The effects of each distinct formula that a field of these powers is worked out from. Most are
/// a trait's, so they are far fewer than the powers times the fields.
fn formulas_behind<'a>(
    tables: &'a Tables,
    powers: &[PowerId],
    field: FieldId,
) -> Vec<&'a [(Effect, Span)]> {
    let (mut formulas, mut distinct) = (Vec::new(), FxHashSet::default());
    let (mut pending, mut reached) = (Vec::new(), FxHashSet::default());
    for &power in powers {
        reached.clear();
        pending.push(field);
        while let Some(field) = pending.pop() {
            let effects = tables.formula(Owner::Power(power), field);
            if !effects.is_empty() && distinct.insert(effects.as_ptr()) {
                formulas.push(effects);
            }
            pending.extend(effects.iter().filter_map(|&(effect, _)| match effect {
                Effect::OwnField(next) if reached.insert(next) => Some(next),
                _ => None,
            }));
        }
    }
    formulas
}
