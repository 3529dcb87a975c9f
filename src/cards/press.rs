//! What all the cards of one program have in common.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::understudy::Understudies;
use super::{Card, Phrase, title_of};
use crate::check::typed::{
    AttributeId, Body, ClauseKind, CreatureId, Description, Expr, ExprKind, PowerId, Program,
    TraitId,
};
use crate::check::{Follow, Footprint, Item};
use crate::parallel;
use crate::source::Span;
use crate::vm::{Engine, PowerValue, World};

/// With fewer powers than this, it is no matter that they all have a trait.
const FEW_POWERS: usize = 5;

/// Makes the cards of one program.
#[derive(Clone)]
pub(crate) struct Press<'a> {
    pub(super) engine: &'a Engine,
    pub(super) program: &'a Program,
    pub(super) world: &'a World,
    /// Whether the system says which fields show.
    pub(super) has_card_lines: bool,
    /// Whether it plays powers. A bestiary has too many, so what only play could tell stays a name.
    pub(super) rehearses: bool,
    /// What a name in a doc comment can lead to.
    pub(super) names: FxHashMap<&'a str, Item>,
    descriptions: FxHashMap<Span, &'a Description>,
    shared: FxHashSet<TraitId>,
    assigned: Arc<OnceLock<FxHashSet<AttributeId>>>,
    understudies: Arc<OnceLock<Understudies>>,
}

impl<'a> Press<'a> {
    /// For the characters as they are declared.
    pub(crate) fn new(engine: &'a Engine) -> Self {
        let program = &*engine.program;
        let items = (program.declared_powers().map(|(id, _)| Item::Power(id)))
            .chain(program.conditions.iter().skip(1).map(|(id, _)| Item::Condition(id)))
            .chain(program.traits.iter().map(|(id, _)| Item::Trait(id)))
            .chain(program.attributes.iter().map(|(id, _)| Item::Attribute(id)))
            .chain(program.events.iter().map(|(id, _)| Item::Event(id)))
            .chain(program.consts.iter().map(|(id, _)| Item::Const(id)))
            .chain(program.functions.iter().map(|(id, _)| Item::Function(id)));
        let mut press = Self {
            engine,
            program,
            world: &engine.start,
            has_card_lines: false,
            rehearses: true,
            names: items.map(|item| (&*program.heading(item).name, item)).collect(),
            descriptions: program.descriptions.iter().map(|it| (it.of, &**it)).collect(),
            shared: FxHashSet::default(),
            assigned: Arc::default(),
            understudies: Arc::default(),
        };
        press.find_shared_traits();
        press
    }

    fn find_shared_traits(&mut self) {
        let program = self.program;
        let powers: Vec<_> =
            program.declared_powers().map(|it| it.1).filter(|it| !it.action).collect();
        if powers.len() >= FEW_POWERS {
            let is_common = |id: &&TraitId| powers.iter().all(|it| it.traits.contains(id));
            self.shared.extend(powers[0].traits.iter().filter(is_common));
        }
        for (id, power) in program.declared_powers() {
            for (kind, span) in power.clauses.iter().map(|it| (&it.kind, it.span)) {
                let ClauseKind::Card { label: Some(label), value, when } = kind else { continue };
                self.has_card_lines = true;
                if when.is_none()
                    && matches!(&value.expr.kind, ExprKind::Literal(text) if text.is_empty())
                    && let Some(owner) = self.owner(Item::Power(id), span)
                    && title_of(program, Item::Trait(owner)).eq_ignore_ascii_case(label)
                {
                    self.shared.insert(owner);
                }
            }
        }
    }

    /// Whether a trait's rules are said once, and not on each card: every power has it, or it hides
    /// its own line.
    pub(super) fn is_shared(&self, id: TraitId) -> bool {
        self.shared.contains(&id)
    }

    pub(super) fn understudies(&self) -> &Understudies {
        self.understudies.get_or_init(|| Understudies::new(self.engine))
    }

    /// Whether nothing in the game puts a modifier on it.
    pub(super) fn is_fixed(&self, id: AttributeId) -> bool {
        self.engine.layout.storage(id).modifiers.is_empty()
    }

    /// The stats that some rule of the game assigns.
    pub(super) fn assigned(&self) -> &FxHashSet<AttributeId> {
        self.assigned.get_or_init(|| {
            let program = self.program;
            let clauses = program.powers.iter().flat_map(|it| it.1.kinds());
            let bodies = clauses.flat_map(ClauseKind::bodies).chain(program.reactions());
            Footprint::of(program, bodies, Follow::Reads).assigns
        })
    }

    /// The trait in which one of an item's clauses is written.
    pub(crate) fn owner(&self, item: Item, span: Span) -> Option<TraitId> {
        let traits = self.traits_of(item).iter().map(|&id| Item::Trait(id));
        let place = |item: &Item| self.program.heading(*item).span;
        let precedes = |it: &Item| place(it).file == span.file && place(it).start <= span.start;
        let nearest = traits.chain([item]).filter(precedes).max_by_key(place)?;
        if let Item::Trait(id) = nearest { Some(id) } else { None }
    }

    pub(super) fn traits_of(&self, item: Item) -> &'a [TraitId] {
        match item {
            Item::Power(id) => &self.program.powers[id].traits,
            Item::Trait(id) => &self.program.traits[id].traits,
            _ => &[],
        }
    }

    /// Each reading of a `{formula}` in the doc comments of the declaration named at `of`. It has
    /// several if it names what each of several modes declares.
    pub(super) fn formulas(&self, of: Span, written: &str) -> Vec<&'a Body> {
        let all = self.descriptions.get(&of).into_iter().flat_map(|it| &it.formulas);
        all.filter(|it| it.0 == written).map(|it| &it.1).collect()
    }

    /// Whether code is just the name of a stat that is `hidden`, or else of one that is not.
    pub(super) fn reads_stat(&self, code: &Expr, hidden: bool) -> bool {
        let heading = |id| self.program.heading(Item::Attribute(id));
        matches!(&code.kind, ExprKind::Read(it) if heading(it.attribute).hidden == hidden)
    }

    /// A title that links to its entry.
    pub(super) fn entry(&self, item: Item) -> Phrase {
        Phrase::linked(title_of(self.program, item), item)
    }

    /// For the characters as they are in play.
    pub(crate) fn in_world(self, world: &'a World) -> Self {
        Self { world, ..self }
    }

    /// What has this name, or else this name or title but for capitals.
    pub(crate) fn find(&self, name: &str) -> Option<Item> {
        let (lower, heading) = (name.to_lowercase(), |item: &Item| self.program.heading(*item));
        let is_called = |item: &Item| {
            let names = [&*heading(item).name, heading(item).words()];
            names.iter().any(|it| it.to_lowercase() == lower)
        };
        let rank = |item: &Item| (!matches!(item, Item::Power(_)), heading(item).order);
        let others = || self.names.values().copied().filter(is_called).min_by_key(rank);
        self.names.get(name).copied().or_else(others)
    }

    /// The card of a power, a condition or a trait, or of a term that there is something to say about.
    pub(crate) fn card(&self, item: Item) -> Option<Card> {
        match item {
            Item::Power(id) => Some(self.power(PowerValue::unowned(id))),
            Item::Condition(id) => Some(self.condition(id)),
            Item::Trait(id) => Some(self.of_trait(id)),
            _ => self.term(item),
        }
    }

    /// Every copy of each wanted power that a character has, with their numbers and their chances.
    pub(crate) fn hand(&self, who: CreatureId, is_wanted: impl Fn(PowerId) -> bool) -> Vec<Card> {
        let known = self.engine.inspect(self.world.clone()).all_powers(who).unwrap_or_default();
        let powers = Vec::from_iter(known.into_iter().filter(|it| is_wanted(it.power)));
        let large = powers.len() > FEW_POWERS;
        parallel::map(powers, large, |this| self.power(this))
    }

    /// The value of a field, if it is the same for every user and every use.
    pub(crate) fn field_value(&self, id: PowerId, formula: &Body) -> Option<crate::vm::Value> {
        self.reader_of(PowerValue::unowned(id)).plainly(formula)?.value().cloned()
    }
}
