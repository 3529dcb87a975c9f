//! The uses and applications that a trace has begun and ended.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::effects::pinned;
use super::probe::{self, Probe};
use crate::check::typed::Id;
use crate::vm::{Active, Applied, Handle, Machine, Value, World};

/// A handle in them is a position, from 1, in `places`.
#[derive(Default)]
pub(super) struct Edits {
    places: Vec<Place>,
    handles_made: u32,
    ended: Vec<usize>,
    begun: Vec<Active>,
    /// The registers of those that have assigned one.
    kept: Vec<(usize, Vec<Value>)>,
    removed: Vec<usize>,
    applied: Vec<Applied>,
    /// Those with new arguments, or that were to last until the end of a next turn which has begun.
    changed: Vec<(usize, Applied)>,
    /// Of each part of the earlier world that they change.
    signatures: Vec<u64>,
}

/// What a handle is in any world that gives the same answers to a trace's probes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// With its position and the signature of all uses, when the trace began.
    Use(usize, u64),
    /// With its position and the signature of its row.
    Borne(usize, u64),
    /// The one that the trace made after so many others.
    New(u32),
}

impl Place {
    pub(super) fn of(handle: Handle, before: &World, after: &World) -> Option<Self> {
        if (before.handles.0..after.handles.0).contains(&handle.0.wrapping_sub(1)) {
            return Some(Self::New(handle.0 - 1 - before.handles.0));
        }
        if let Some(at) = before.find_use(handle) {
            return Some(Self::Use(at, read_uses(before, after)));
        }
        let at =
            before.conditions.positions().find(|&at| before.conditions[at].handle == handle)?;
        Some(Self::Borne(at, read_row(before.conditions[at].bearer.index(), before, after)))
    }

    /// Before any edit.
    fn handle(self, world: &World, made: &[Handle]) -> Handle {
        match self {
            Self::Use(at, _) => world.uses[at].this.active,
            Self::Borne(at, _) => world.conditions[at].handle,
            Self::New(at) => made[at as usize],
        }
    }
}

fn read_uses(before: &World, after: &World) -> u64 {
    after.probe(Probe::Uses);
    probe::of_uses(before)
}

fn read_row(bearer: usize, before: &World, after: &World) -> u64 {
    after.probe(Probe::Row(bearer as u32));
    probe::of_row(before, bearer)
}

impl Edits {
    /// Takes the probes that their positions depend on.
    pub(super) fn between(before: &World, after: &World) -> Option<Self> {
        let handles_made = after.handles.0.checked_sub(before.handles.0)?;
        let (mut edits, mut named) = (Self { handles_made, ..Self::default() }, Vec::new());
        let mut rename = |handle| match named.iter().position(|&it| it == handle) {
            _ if handle == Handle::NONE => handle,
            Some(at) => Handle(at as u32 + 1),
            None => {
                named.push(handle);
                Handle(named.len() as u32)
            }
        };
        let find = |uses: &[Active], it: &Active| uses.iter().position(|has| has.this == it.this);
        for (at, old) in before.uses.iter().enumerate() {
            match find(&after.uses, old).map(|it| &after.uses[it]) {
                None => edits.ended.push(at),
                Some(new) if new.kept != old.kept => {
                    after.read_kept(old, |_| true);
                    edits
                        .kept
                        .push((at, new.kept.iter().map(|it| pinned(it, &mut rename)).collect()));
                }
                Some(_) => {}
            }
        }
        let begun = after.uses.iter().filter(|it| find(&before.uses, it).is_none());
        edits.begun.extend(begun.map(|it| it.renamed(&mut rename)));
        if !edits.is_empty() {
            edits.signatures.push(read_uses(before, after));
        }
        for bearer in before.conditions.changed(&after.conditions) {
            let had = edits.len();
            for (at, old) in before.conditions.placed(bearer) {
                match after.conditions.find(old.bearer, old.handle).map(|it| &after.conditions[it])
                {
                    None => edits.removed.push(at),
                    Some(new)
                        if (&new.until, &new.arguments, &new.rank)
                            != (&old.until, &old.arguments, &old.rank) =>
                    {
                        let bare = Applied::new(Handle::NONE, new.status, new.bearer, new.source);
                        let Applied { until, arguments, rank, .. } = new.clone();
                        edits.changed.push((
                            at,
                            Applied { until, arguments, rank, ..bare }.renamed(&mut rename),
                        ));
                    }
                    Some(_) => {}
                }
            }
            let all = after.conditions.placed(bearer).map(|(_, it)| it);
            let new = all.filter(|it| before.conditions.find(it.bearer, it.handle).is_none());
            edits.applied.extend(new.map(|it| it.renamed(&mut rename)));
            if edits.len() > had {
                edits.signatures.push(read_row(bearer, before, after));
            }
        }
        edits.places =
            named.into_iter().map(|it| Place::of(it, before, after)).collect::<Option<_>>()?;
        Some(edits)
    }

    fn len(&self) -> usize {
        self.ended.len()
            + self.kept.len()
            + self.begun.len()
            + self.removed.len()
            + self.applied.len()
            + self.changed.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn apply(&self, machine: &mut Machine) {
        let (layout, world) = (machine.layout(), &mut machine.world);
        let made: SmallVec<[_; 8]> = (0..self.handles_made).map(|_| world.new_handle()).collect();
        let known: SmallVec<[_; 8]> =
            self.places.iter().map(|it| it.handle(world, &made)).collect();
        let mut rename = |it: Handle| it.0.checked_sub(1).map_or(it, |at| known[at as usize]);
        for (at, new) in &self.changed {
            world.conditions.edit_until(*at, |it| it.copy_from_slice(&new.until));
            world.conditions.set_arguments(*at, new.renamed(&mut rename));
        }
        for (at, kept) in &self.kept {
            world.uses.edit()[*at].kept = kept.iter().map(|it| pinned(it, &mut rename)).collect();
        }
        self.ended.iter().rev().for_each(|&at| _ = world.uses.edit().remove(at));
        self.removed.iter().rev().for_each(|&at| _ = world.conditions.remove(at, layout));
        self.applied
            .iter()
            .for_each(|it| _ = world.add_application(it.renamed(&mut rename), layout));
        self.begun.iter().for_each(|it| machine.add_use(it.renamed(&mut rename)));
    }
}

/// A `Handle` hashes as nothing, so here the numbers that stand for places are hashed too.
impl Hash for Edits {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            places,
            handles_made,
            ended,
            begun,
            kept,
            removed,
            applied,
            changed,
            signatures,
        } = self;
        (places, handles_made, ended, begun, kept, removed, applied, changed, signatures)
            .hash(state);
        let mut note = |handle: Handle| {
            handle.0.hash(state);
            handle
        };
        begun.iter().for_each(|it| _ = it.renamed(&mut note));
        kept.iter().flat_map(|(_, it)| it).for_each(|it| _ = pinned(it, &mut note));
        applied
            .iter()
            .chain(changed.iter().map(|(_, it)| it))
            .for_each(|it| _ = it.renamed(&mut note));
    }
}

impl Active {
    fn renamed(&self, rename: &mut impl FnMut(Handle) -> Handle) -> Self {
        let mut copy = self.clone();
        copy.this.active = rename(self.this.active);
        copy.kept.iter_mut().for_each(|it| *it = pinned(it, rename));
        copy
    }
}

impl Applied {
    fn renamed(&self, rename: &mut impl FnMut(Handle) -> Handle) -> Self {
        let mut copy = self.clone();
        [copy.handle, copy.parent, copy.tied] =
            [self.handle, self.parent, self.tied].map(&mut *rename);
        let guarded = copy.guards.iter_mut().flat_map(|it| &mut it.values);
        let values = guarded.chain(&mut copy.arguments).chain([&mut copy.rank]);
        values.for_each(|it| *it = pinned(it, rename));
        copy
    }
}
