//! The record of what play has written on the sheets, which a saved play keeps whatever the rules
//! come to declare.
//!
//! It is part of the world, so that whatever undoes a change undoes its record. It never affects
//! play, so it is no part of a world's hash, and a machine that keeps no log keeps no record.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use super::{Address, Machine, Order, PowerValue, Shared, Slot, Value};
use crate::check::typed::{CreatureId, Id, PowerId};
use crate::shared::{PAGE, Paged};

#[derive(Clone, Debug, Default)]
pub(crate) struct Written(Option<Shared<Paged<Option<Shared<Record>>>>>);

type Lessons = BTreeMap<(PowerId, u16), Lesson>;

/// What play has written on one sheet. An order that it readied needs no entry: it is any that the
/// starting world does not share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Each with the value to save, if a passing setting has put another in its place.
    pub figures: BTreeMap<Slot, Option<Value>>,
    /// By power and copy, in pages of neighbouring powers.
    lessons: BTreeMap<usize, Shared<Lessons>>,
    pub unreadied: Vec<Order>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lesson {
    /// Whether play added the copy, and did not only train it.
    pub is_new: bool,
    /// The training to save, if a passing setting has put another in its place.
    pub withheld: Option<u32>,
}

impl Record {
    pub(crate) fn lessons(&self) -> impl Iterator<Item = (&(PowerId, u16), &Lesson)> {
        self.lessons.values().flat_map(|page| page.iter())
    }

    pub(crate) fn lesson(&mut self, power: PowerId, copy: u16) -> &mut Lesson {
        let page = self.lessons.entry(power.index() / PAGE).or_default();
        page.edit().entry((power, copy)).or_default()
    }
}

impl Hash for Written {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Written {
    pub(crate) fn of(&self, who: CreatureId) -> Option<&Record> {
        self.0.as_ref()?.get(who.index())?.as_deref()
    }

    pub(crate) fn edit(&mut self, who: CreatureId) -> &mut Record {
        let all = self.0.get_or_insert_default().edit();
        all.reach(who.index()).get_or_insert_default().edit()
    }

    /// Notes that a slot holds what play put there.
    pub(crate) fn figure(&mut self, slot: Slot) {
        if self.of(slot.of).and_then(|it| it.figures.get(&slot)) != Some(&None) {
            self.edit(slot.of).figures.insert(slot, None);
        }
    }

    pub(crate) fn unready(&mut self, who: CreatureId, order: &Order) {
        let is_it = |it: &Order| it.power == order.power && it.choices == order.choices;
        if !self.of(who).is_some_and(|it| it.unreadied.iter().any(is_it)) {
            self.edit(who).unreadied.push(order.clone());
        }
    }

    /// Whether neither has changed since one was cloned from the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => own.is_same(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn record_figure(&mut self, address: Address) {
        if let (Some(_), Address::Slot(_, slot)) = (&self.log, address) {
            self.world.written.figure(slot);
        }
    }

    pub(super) fn record_lesson(&mut self, this: PowerValue, is_new: bool) {
        if self.log.is_some() {
            let lesson = self.world.written.edit(this.owner).lesson(this.power, this.copy);
            *lesson = Lesson { is_new: is_new || lesson.is_new, withheld: None };
        }
    }
}
