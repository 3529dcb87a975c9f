//! A book of cards: the rules that the powers share, the powers, and everything that they mention.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Block, Card, Link, Phrase, Press, Reader, title};
use crate::check::Item;
use crate::check::typed::{CreatureId, Heading, Parameter, PowerId, Type};
use crate::load::Licence;
use crate::parallel;
use crate::source::FileId;
use crate::vm::{Engine, PowerValue};

/// Up to this many cards are made sooner than threads are started.
const MANY_CARDS: usize = 100;
/// The chapters whose cards go on paper unless the reader says otherwise, and then the rest.
pub(super) const PRINTED: [&str; 5] = ["Sheet", "Shared rules", "Powers", "Actions", "Stat blocks"];
const REFERENCE: [&str; 3] = ["Conditions", "Traits", "Terms"];

pub(crate) enum Selection<'a> {
    /// Every power, and the templates in the folders of these files.
    All(&'a [FileId]),
    /// What these files declare.
    Files(&'a [FileId]),
    Character(CreatureId),
}

pub(crate) struct Compendium<'a> {
    pub(crate) press: Press<'a>,
    pub(super) title: String,
    pub(super) introduction: Vec<Block>,
    /// Each one's title and cards.
    pub(super) chapters: Vec<(&'static str, Vec<Card>)>,
    /// Each one's heading and paragraphs.
    pub(super) licences: Vec<(String, Vec<Block>)>,
}

impl<'a> Compendium<'a> {
    pub(crate) fn new(engine: &'a Engine, selection: &Selection, licences: &[Licence]) -> Self {
        let (press, program) = (Press::new(engine), &*engine.program);
        let system = program.system.as_ref().map(|it| &it.heading);
        // A power that takes its figures from stat blocks would be all blanks without them.
        let asks = |id: PowerId| program.powers[id].choices.iter().map(|&id| &program.choices[id]);
        let is_figure = |it: &Parameter| !matches!(it.ty, Type::Enum(_) | Type::Bool);
        let is_blank = |id: &_| asks(*id).any(|it| it.default.is_none() && is_figure(it));
        let known = program.templates.iter().flat_map(|it| &it.1.knows).map(|it| it.power);
        let blanks = FxHashSet::from_iter(known.filter(is_blank));
        let declared = program.shown_powers().filter(|it| selection.takes(&it.1.heading));
        let powers = declared.filter(|it| !blanks.contains(&it.0));
        let powers = Vec::from_iter(powers.map(|it| PowerValue::unowned(it.0)));
        let large = powers.len() > MANY_CARDS;
        let (mut heading, mut cards) = (system, parallel::map(powers, large, |it| press.power(it)));
        if let Selection::Character(who) = *selection {
            heading = Some(&program.creatures[who].heading);
            cards = [vec![press.sheet(who)], press.hand(who, |_| true)].concat();
        }
        let templates = program.templates.iter().filter(|it| selection.owns(engine, &it.1.heading));
        let templates: Vec<_> = templates.map(|it| it.0).collect();
        let large = templates.len() > MANY_CARDS;
        cards.extend(parallel::map(templates, large, |id| press.stat_block(id)));
        let order = |card: &Card| (card.title.to_lowercase(), program.heading(card.item).order);
        cards.extend(glossary(&press, &cards, selection));
        cards.sort_by_cached_key(order);
        let mut chapters = Vec::from_iter(PRINTED.iter().chain(&REFERENCE).map(|&it| (it, vec![])));
        for card in cards {
            let chapter = match card.item {
                Item::Creature(_) => 0,
                Item::Trait(id) if press.is_shared(id) => 1,
                Item::Power(id) => 2 + usize::from(program.powers[id].action),
                Item::Template(_) => 4,
                Item::Condition(_) => 5,
                Item::Trait(_) => 6,
                _ => 7,
            };
            chapters[chapter].1.push(card);
        }
        let intro = system.map(|it| Reader::new(&press, None, &[]).prose(it, it.doc.as_deref()));
        Self {
            title: heading.map_or("Compendium".into(), title),
            introduction: intro.unwrap_or_default(),
            chapters: chapters.into_iter().filter(|it| !it.1.is_empty()).collect(),
            licences: licences.iter().map(|it| (heading_of(it), paragraphs(&it.text))).collect(),
            press,
        }
    }

    pub(crate) fn cards(&self) -> impl Iterator<Item = &Card> {
        self.chapters.iter().flat_map(|chapter| &chapter.1)
    }
}

impl Selection<'_> {
    fn takes(&self, heading: &Heading) -> bool {
        matches!(self, Self::All(_))
            || matches!(self, Self::Files(it) if it.contains(&heading.span.file))
    }

    /// Whether a template is the author's own, and not from a bestiary that they only draw on. A
    /// roster cannot be named, so one in the folder counts as named.
    fn owns(&self, engine: &Engine, heading: &Heading) -> bool {
        let (Self::All(files) | Self::Files(files)) = self else { return false };
        let own = engine.sources.get(heading.span.file);
        let is_near = files.iter().any(|&it| own.is_in_folder_of(engine.sources.get(it)));
        let is_roster = Path::new(own.name()).extension().is_some_and(|it| it != "pow");
        !heading.hidden && is_near && (is_roster || self.takes(heading))
    }
}

/// Its folder and name. The rest of its path on the author's disk is not for publishing.
fn heading_of(Licence { file, .. }: &Licence) -> String {
    file[file.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1)..].into()
}

/// Plain text, in which only a blank line has a meaning.
fn paragraphs(text: &str) -> Vec<Block> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let runs = lines.split(|line| line.is_empty()).filter(|run| !run.is_empty());
    runs.map(|run| Block::Paragraph(run.join(" ").into())).collect()
}

/// The traits that a card has, and the declarations that it links to, other than powers.
fn mentions(press: &Press, card: &Card) -> FxHashSet<Item> {
    let phrases = card.blocks.iter().flat_map(Block::phrases).chain([&card.kind]);
    let entry = |link: &Link| if let Link::Entry(item) = link { Some(*item) } else { None };
    let links = phrases.flat_map(Phrase::runs).flat_map(|run| &run.style.link).filter_map(entry);
    let links = links.filter(|it| !matches!(it, Item::Power(_)));
    links.chain(press.traits_of(card.item).iter().map(|&id| Item::Trait(id))).collect()
}

/// The selection's conditions, and whatever any card mentions. Of the powers, that is only those
/// that such a condition grants to a character.
fn glossary(press: &Press, known: &[Card], selection: &Selection) -> Vec<Card> {
    let (program, mut cards) = (press.program, Vec::new());
    let selected = program.conditions.iter().skip(1).filter(|it| selection.takes(&it.1.heading));
    let mut pending = Vec::from_iter(selected.map(|it| Item::Condition(it.0)));
    pending.extend(known.iter().flat_map(|it| mentions(press, it)));
    let mut seen = FxHashSet::from_iter(known.iter().map(|it| it.item));
    while let Some(item) = pending.pop() {
        if !program.heading(item).hidden
            && seen.insert(item)
            && let Some(card) = press.card(item)
            && (!card.blocks.is_empty() || matches!(item, Item::Condition(_)))
        {
            pending.extend(mentions(press, &card));
            if let (Item::Condition(id), Selection::Character(_)) = (item, selection) {
                pending.extend(program.conditions[id].parts.grants.iter().map(|&p| Item::Power(p)));
            }
            cards.push(card);
        }
    }
    cards
}
