//! What functions and fields do, through all that they run, and whether each place allows it.

use rustc_hash::FxHashMap;

use super::Assembly;
use crate::check::Item;
use crate::check::facts::{Facts, Owner};
use crate::check::notes::{Effect, Note, Obligation, Routine};
use crate::check::typed::*;
use crate::diagnostic::check::{NameMistake, Purpose, RuleMistake, TypeMistake};
use crate::diagnostic::{Diagnostic, Mistake};
use crate::source::Span;

/// For each `Effect`, one place that causes it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::check) struct Effects([Option<Span>; 6]);

impl Effects {
    pub(super) fn cause(&self, effect: Effect) -> Option<Span> {
        self.0[effect as usize]
    }

    fn only(effect: Effect, span: Span) -> Self {
        let mut effects = Self::default();
        effects.0[effect as usize] = Some(span);
        effects
    }

    fn without(mut self, effect: Effect) -> Self {
        self.0[effect as usize] = None;
        self
    }

    /// Yields whether that added anything.
    fn absorb(&mut self, other: Self) -> bool {
        let before = *self;
        self.0.iter_mut().zip(other.0).for_each(|(cause, other)| *cause = cause.or(other));
        *self != before
    }

    /// What a note says by itself.
    fn of(note: Note, span: Span) -> Self {
        match note {
            Note::Does(effect) => Self::only(effect, span),
            Note::Reads { .. } => Self::only(Effect::ReadsPlay, span),
            Note::Wants(_) => Self::only(Effect::NeedsUse, span),
            _ => Self::default(),
        }
    }
}

/// How one routine runs another.
#[derive(Clone, Copy)]
enum Link {
    /// As part of itself.
    Within,
    /// Outside any use, with the same `self` or another.
    Call { own: bool },
}

impl Link {
    fn passes(self, effects: Effects) -> Effects {
        match self {
            Link::Within => effects,
            Link::Call { own: true } => effects.without(Effect::NeedsUse),
            Link::Call { own: false } => {
                effects.without(Effect::NeedsUse).without(Effect::NeedsSelf)
            }
        }
    }
}

impl Purpose {
    pub(super) fn forbids(self) -> &'static [Effect] {
        use Effect::*;
        match self {
            Purpose::Play => &[],
            Purpose::Const => &[Changes, Asks, Rolls, ReadsPlay],
            Purpose::Roll | Purpose::RollModifier | Purpose::EventDefault | Purpose::Card => {
                &[Changes, Asks]
            }
            _ => &[Changes, Asks, Rolls],
        }
    }

    pub(super) fn refusal(self, effect: Effect, cause: Span) -> RuleMistake {
        match effect {
            Effect::Rolls => RuleMistake::DiceNotAllowed { purpose: self, cause },
            Effect::Changes | Effect::Asks => {
                RuleMistake::ChangeNotAllowed { purpose: self, cause, asks: effect == Effect::Asks }
            }
            _ => RuleMistake::NotConstant { purpose: self, cause },
        }
    }
}

/// Works out effects as they are asked for.
pub(super) struct Inference<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    found: FxHashMap<Routine, Effects>,
    /// The powers that have each trait.
    holders: Option<FxHashMap<TraitId, Vec<PowerId>>>,
}

impl<'a> Inference<'a> {
    pub(super) fn new(program: &'a Program, facts: &'a Facts) -> Self {
        Self { program, facts, found: FxHashMap::default(), holders: None }
    }

    fn known(&self, routine: Routine) -> Option<Effects> {
        self.found.get(&routine).or_else(|| self.facts.effects.get(&routine)).copied()
    }

    /// Finds all that the routine can run, and then passes effects back to callers until none is new.
    pub(super) fn effects(&mut self, root: Routine) -> Effects {
        if let Some(effects) = self.known(root) {
            return effects;
        }
        let mut callers: FxHashMap<Routine, Vec<(Routine, Link)>> = FxHashMap::default();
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
            let effects = self.known(routine).unwrap_or_default();
            for &(caller, link) in callers.get(&routine).into_iter().flatten() {
                if self.found.entry(caller).or_default().absorb(link.passes(effects)) {
                    changed.push(caller);
                }
            }
        }
        self.known(root).unwrap_or_default()
    }

    /// What a routine does by itself, and what it runs.
    fn explore(&mut self, routine: Routine) -> (Effects, Vec<(Routine, Link)>) {
        let (notes, owner) = match routine {
            Routine::Function(id) => (self.facts.notes_of(Item::Function(id)), None),
            Routine::Field(owner, field) => (self.facts.formula(owner, field), Some(owner)),
            Routine::AnyField(id, field) => {
                let fields = self
                    .holders(id)
                    .iter()
                    .map(|&power| (Routine::Field(Owner::Power(power), field), Link::Within));
                return (Effects::default(), fields.collect());
            }
        };
        let (mut effects, mut callees) = (Effects::default(), Vec::new());
        for &(note, span) in notes {
            match (note, owner) {
                (Note::Runs { routine, own }, _) => callees.push((routine, Link::Call { own })),
                (Note::OwnField(field), Some(owner)) => {
                    callees.push((Routine::Field(owner, field), Link::Within))
                }
                _ => _ = effects.absorb(Effects::of(note, span)),
            }
        }
        (effects, callees)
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

    pub(super) fn judge<'t>(
        &mut self,
        obligation: &Obligation,
        text: impl Fn(Span) -> &'t str,
        found: &mut Vec<Diagnostic>,
    ) {
        let &Obligation { purpose, selfless, ref notes } = obligation;
        let mut forbidden = purpose.forbids();
        for &(note, span) in notes.iter() {
            let effects = match note {
                Note::Runs { routine: Routine::Function(_), .. }
                    if forbidden.is_empty() && selfless.is_none() =>
                {
                    continue;
                }
                Note::Runs { routine, own: true } => self.effects(routine),
                Note::Runs { routine, own: false } => {
                    self.effects(routine).without(Effect::NeedsSelf)
                }
                Note::Discards(id) => {
                    let effects = self.effects(Routine::Function(id));
                    if effects.cause(Effect::Changes).or(effects.cause(Effect::Asks)).is_none() {
                        found.push(TypeMistake::UnusedValue { text: text(span).into() }.at(span));
                    }
                    continue;
                }
                _ if forbidden.is_empty() => continue,
                _ => Effects::of(note, span).without(Effect::NeedsUse).without(Effect::NeedsSelf),
            };
            if let Some(cause) = effects.cause(Effect::NeedsUse) {
                found.push(RuleMistake::OutsideUse { text: text(span).into(), cause }.at(span));
            } else if let Some((place, cause)) = selfless.zip(effects.cause(Effect::NeedsSelf)) {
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
            } else if let Some((effect, cause)) =
                forbidden.iter().find_map(|&it| Some((it, effects.cause(it)?)))
            {
                found.push(purpose.refusal(effect, cause).at(span));
                forbidden = &[];
            }
        }
    }

    /// Whether a new power gives a field an effect that older code, reading it of any power, was judged without.
    pub(super) fn overturns_base(&mut self, assemblies: &[Assembly]) -> bool {
        let (program, facts) = (self.program, self.facts);
        facts.effects.iter().any(|(&routine, &before)| {
            let Routine::AnyField(id, field) = routine else { return false };
            let holders = assemblies
                .iter()
                .map(|it| it.owner)
                .filter(|it| matches!(it, Owner::Power(_)) && it.traits(program).contains(&id));
            holders.into_iter().any(|owner| {
                { before }
                    .absorb(self.effects(Routine::Field(owner, field)).without(Effect::NeedsSelf))
            })
        })
    }

    /// What later files and scripts will want to know without working it out again.
    pub(super) fn into_lasting(mut self, items: &[Item]) -> Vec<(Routine, Effects)> {
        for item in items {
            if let Item::Function(id) = *item {
                self.effects(Routine::Function(id));
            }
        }
        self.found
            .into_iter()
            .filter(|(routine, _)| !matches!(routine, Routine::Field(..)))
            .collect()
    }
}
