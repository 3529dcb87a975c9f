//! The members' signatures, and renaming them into that order.
//!
//! A signature has two hashes. One is of the *records* that a member owns: its sheet, its applications,
//! what it has spent and its tasks, each with itself left nameless. The other is of the places that
//! refer to it from anywhere else. Each place has a number of its own, but a run is one place. So two
//! members with one signature are named only in the same runs, and own the same.
//!
//! Any renaming is sound. Where members name each other in their records, two machines that a renaming
//! would make one may stay apart.

use std::cmp::Reverse;
use std::hash::Hash;

use smallvec::SmallVec;

use super::Crowds;
use super::references::Visitor;
use crate::check::typed::{CreatureId, Id};
use crate::compile::Layout;
use crate::shared::fingerprint;
use crate::vm::identity::Handles;
use crate::vm::task::Holder;
use crate::vm::{Applied, Creature, Handle, Machine, Task, Value, World};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signature {
    places: u128,
    records: u128,
    /// The uses that its records name. Their numbers are arbitrary, so only their order may count.
    uses: SmallVec<[u32; 2]>,
}

/// Works out signatures on a copy of a machine, which it spoils.
struct Census<'a> {
    crowds: Crowds<'a>,
    /// By position in the world.
    signatures: Vec<Signature>,
    places: u32,
    /// The member whose record is in hand, or else `nobody`.
    owner: CreatureId,
}

/// What a record calls its owner.
const NAMELESS: CreatureId = CreatureId(u32::MAX >> 1);

impl Visitor for Census<'_> {
    fn crowds(&self) -> Crowds<'_> {
        self.crowds
    }

    fn one(&mut self, id: &mut CreatureId) {
        if id.is_member() && *id == self.owner {
            *id = NAMELESS;
        } else if id.is_member() {
            self.run(&mut [*id]);
        }
    }

    fn run(&mut self, ids: &mut [CreatureId]) {
        self.places += 1;
        for id in ids.iter().filter(|it| it.is_member()) {
            let places = &mut self.signatures[id.index()].places;
            *places = fingerprint(&(*places, self.places));
        }
    }
}

impl Census<'_> {
    /// Adds to the owner's signature a record, with the pattern of its handles. Those of the owner's own
    /// applications go by their places in its row.
    fn record(&mut self, record: impl Hash, row: &[Applied], meet: impl FnOnce(&mut Handles)) {
        if !self.owner.is_member() {
            return;
        }
        let own = row.iter().map(|it| it.handle).chain([Handle::NONE]);
        let mut handles = Handles { seen: own.collect(), ..Handles::default() };
        meet(&mut handles);
        let signature = &mut self.signatures[self.owner.index()];
        signature.records = fingerprint(&(signature.records, record, &handles.met));
        signature.uses.extend(handles.seen[row.len() + 1..].iter().map(|it| it.0));
    }

    /// `None` if it names a member where no renaming reaches.
    fn records(&mut self, world: &World, layout: &Layout) -> Option<()> {
        for creature in world.creatures.iter() {
            let mut keys = creature.keyed.keys().filter_map(|it| u32::try_from(it.1).ok());
            let mut choices = creature.known.iter().flat_map(|it| &it.choices);
            if keys.any(|key| CreatureId(key).is_member()) || choices.any(|it| self.is_in(it)) {
                return None;
            }
            let (mut sheet, mut row) = (creature.clone(), row(world, creature.id));
            self.owner = creature.id;
            if self.is_on_sheet(&sheet, layout) {
                self.sheet(sheet.edit());
            }
            row.iter_mut().for_each(|it| self.applied(it));
            self.record((&sheet, &row), &row, |handles| {
                handles.creature(&sheet, &layout.power_slots);
                sheet.readied.iter().for_each(|it| handles.order(it));
                row.iter().for_each(|it| handles.applied(it));
            });
        }
        for mut spent in world.spent.iter().copied() {
            self.owner = if spent.owner.is_member() { spent.owner } else { spent.target };
            self.spent(&mut spent);
            self.record(spent, &[], |_| ());
        }
        Some(())
    }
}

fn row(world: &World, bearer: CreatureId) -> Vec<Applied> {
    world.conditions[world.borne(bearer)].into()
}

/// Gives creatures other ids.
struct Renaming<'a> {
    crowds: Crowds<'a>,
    /// By position in the world: the old id and the new.
    ids: Vec<(CreatureId, CreatureId)>,
    /// Whether any id has changed since this was last cleared.
    has_changed: bool,
}

impl Visitor for Renaming<'_> {
    fn crowds(&self) -> Crowds<'_> {
        self.crowds
    }

    fn one(&mut self, id: &mut CreatureId) {
        if self.minds(*id) {
            (*id, self.has_changed) = (self.ids[id.index()].1, true);
        }
    }

    fn minds(&self, id: CreatureId) -> bool {
        self.ids.get(id.index()).is_some_and(|&(old, new)| old == id && new != id)
    }
}

impl<'a> Machine<'a> {
    /// By position in the world. `None` if the members cannot be renamed. It spoils the machine.
    pub(super) fn into_signatures(mut self) -> Option<Vec<Signature>> {
        let (crowds, layout) = (self.counters.crowds, self.layout());
        let (world, owner) = (self.world.clone(), CreatureId::NOBODY);
        let signatures = vec![Signature::default(); world.creatures.len()];
        let mut census = Census { crowds, signatures, places: 0, owner };
        // Positions on both sides of the end of some world, or of a broadcast, cannot be swapped.
        let splits = |end: usize| {
            let next = world.creatures.get(end).and_then(|it| crowds.of(it.id));
            next.is_some_and(|crowd| crowds.0[crowd].start < end)
        };
        self.forget_registers();
        self.visit(&mut census);
        for run in self.task_runs() {
            for task in &mut self.tasks[run.clone()] {
                if let Task::Broadcast { among, .. } = task
                    && among.len() > 1
                    && splits(among.end)
                {
                    return None;
                }
                census.owner = task.member(&world).unwrap_or(owner);
                let row = match task {
                    Task::Handle(holder, _) | Task::End(holder, _) | Task::Beat(holder, _)
                        if let Holder::Condition(bearer, _) = *holder =>
                    {
                        &world.conditions[world.borne(bearer)]
                    }
                    _ => &[],
                };
                census.task(task, &world);
                census.record((run.start, &*task), row, |handles| handles.task(task));
            }
        }
        for world in self.worlds() {
            if splits(world.creatures.len()) {
                return None;
            }
            census.owner = owner;
            census.world(world);
            census.records(world, layout)?;
        }
        Some(census.signatures)
    }

    /// Renames the members in the order of their signatures, and gives those. `None` if it cannot.
    pub(super) fn canonicalise(&mut self) -> Option<Vec<Signature>> {
        let (crowds, signatures) = (self.counters.crowds, self.clone().into_signatures()?);
        let mut ids: Vec<_> = self.world.creatures.iter().map(|it| (it.id, it.id)).collect();
        let mut order: Vec<_> = (0..ids.len()).collect();
        let together = |a: &usize, b: &usize| crowds.adjoin(&ids[*a].0.into(), &ids[*b].0.into());
        order.chunk_by_mut(together).for_each(|crowd| crowd.sort_by_key(|&at| &signatures[at]));
        // Those that stand among their like already stay where they are.
        let is_new = |&(new, old): &(usize, usize)| signatures[new] != signatures[old];
        let places = order.iter().copied().enumerate().filter(is_new).map(|it| it.0);
        let movers = order.iter().copied().filter(|&old| is_new(&(old, order[old])));
        places.zip(movers).for_each(|(new, old)| ids[old].1 = ids[new].0);
        self.rename(ids);
        Some(order.into_iter().map(|at| signatures[at].clone()).collect())
    }

    /// Makes members of the creatures that are in the crowds from the start. `creatures` are the
    /// registers that hold creatures, or lists of them. False if anything else may hold one.
    pub(crate) fn enlist(&mut self, creatures: &[u32]) -> bool {
        let crowds = self.counters.crowds;
        let enlisted = |id: CreatureId| {
            let is_in = crowds.0.iter().any(|it| it.contains(&id.index()));
            (id, if is_in { id.as_member() } else { id })
        };
        let ids: Vec<_> = self.world.creatures.iter().map(|it| enlisted(it.id)).collect();
        let renaming = Renaming { crowds, ids, has_changed: false };
        self.forget_registers();
        creatures.iter().for_each(|&at| renaming.retype(&mut self.stack.registers[at as usize]));
        let is_clear = renaming.finds_all(self);
        self.rename(renaming.ids);
        is_clear
    }

    fn rename(&mut self, ids: Vec<(CreatureId, CreatureId)>) {
        let (crowds, layout) = (self.counters.crowds, self.layout());
        let mut renaming = Renaming { crowds, ids, has_changed: false };
        self.visit(&mut renaming);
        self.tasks.iter_mut().for_each(|task| renaming.task(task, &self.world));
        for world in self.worlds() {
            renaming.world(world);
            let old = world.clone();
            let mut arrivals = Vec::new();
            for creature in old.creatures.iter() {
                let (mut id, mut sheet) = (creature.id, creature.clone());
                renaming.one(&mut id);
                if renaming.is_on_sheet(&sheet, layout) {
                    renaming.sheet(sheet.edit());
                }
                // A sheet's hash leaves out its id, so one that is the same can stay.
                let there = &old.creatures[id.index()];
                let is_same = || {
                    fingerprint(there) == fingerprint(&sheet)
                        && [there, &sheet].iter().all(|it| is_plain(it, layout))
                };
                if there.id != id || !(there.is_same(&sheet) || is_same()) {
                    if sheet.id != id {
                        sheet.edit().id = id;
                    }
                    world.creatures.edit()[id.index()] = sheet;
                }
                let mut row = row(&old, creature.id);
                renaming.has_changed = false;
                row.iter_mut().for_each(|it| renaming.applied(it));
                if renaming.has_changed {
                    old.borne(creature.id)
                        .rev()
                        .for_each(|at| _ = world.conditions.remove(at, layout));
                    arrivals.extend(row);
                }
            }
            arrivals.into_iter().for_each(|it| _ = world.add_application(it, layout));
            renaming.run(world.roster.edit());
            if !world.spent.is_empty() {
                world.spent.edit().iter_mut().for_each(|it| renaming.spent(it));
                world.spent.edit().sort_unstable();
            }
        }
        for run in self.task_runs() {
            self.tasks[run].sort_by_key(|task| Reverse(task.member(&self.world)));
        }
    }
}

/// Whether a sheet's hash tells all about it, as it does not of a handle.
fn is_plain(creature: &Creature, layout: &Layout) -> bool {
    let mut handles = Handles::default();
    handles.creature(creature, &layout.power_slots);
    creature.readied.is_empty() && handles.seen.iter().all(|&it| it == Handle::NONE)
}

impl Renaming<'_> {
    /// Makes members of a creature, or of those in a list.
    fn retype(&self, value: &mut Value) {
        match value {
            Value::List(items) => {
                let mut items = items.to_vec();
                items.iter_mut().for_each(|it| self.retype(it));
                *value = Value::list(items);
            }
            _ if self.may_hide(value) => *value = CreatureId(value.int() as u32).as_member().into(),
            _ => {}
        }
    }

    /// Whether no value that may be a number names any of the creatures, and none maintains a use.
    fn finds_all(&self, machine: &Machine) -> bool {
        let World { creatures, conditions, uses, .. } = &machine.world;
        let keys = creatures.iter().flat_map(|it| it.keyed.keys()).map(|it| Value::Int(it.1));
        let orders = creatures.iter().flat_map(|it| &it.readied);
        let guards = (conditions.iter().flat_map(|it| &it.guards))
            .chain(orders.clone().flat_map(|it| &it.when));
        let mut values = (machine.stack.registers.iter())
            .chain(creatures.iter().flat_map(|it| it.slots.iter().chain(it.keyed.values())))
            .chain(creatures.iter().flat_map(|it| it.known.iter()).flat_map(|it| &it.choices))
            .chain(orders.clone().flat_map(|it| it.inputs.iter().map(|it| &it.1)))
            .chain(orders.clone().flat_map(|it| it.choices.iter().map(|it| &it.1)))
            .chain(orders.map(|it| &it.targets))
            .chain(conditions.iter().flat_map(|it| &it.arguments))
            .chain(guards.flat_map(|it| &it.values))
            .chain(uses.iter().flat_map(|it| &it.kept));
        !values.any(|it| self.may_hide(it))
            && !keys.into_iter().any(|it| self.may_hide(&it))
            && !uses.iter().any(|it| self.minds(it.this.owner))
    }

    /// Whether a value has a number that may be one of the creatures.
    fn may_hide(&self, value: &Value) -> bool {
        match value {
            &Value::Int(id) => u32::try_from(id).is_ok_and(|id| self.minds(CreatureId(id))),
            Value::List(items) => items.iter().any(|it| self.may_hide(it)),
            _ => false,
        }
    }
}
