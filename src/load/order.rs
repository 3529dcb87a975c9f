//! The order declared: imports first, depth first, each file once, then the file itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::store::Store;
use crate::source::FileId;

#[derive(Default)]
pub(super) struct LoadOrder {
    pub files: Vec<FileId>,
    /// Each length at which the files so far import nothing that comes later, and so can be
    /// checked by themselves. Rising; the last is the whole.
    pub cuts: Vec<u32>,
    /// Each of the cuts at which the files so far are the order of the last of them, which is in no
    /// circle. Rising.
    pub starts: Vec<u32>,
}

struct Visit<'s> {
    file: FileId,
    imports: &'s [FileId],
    /// How many of them have been followed.
    followed: usize,
    /// Whether the order so far is the one that it would have given by itself.
    leads: bool,
}

pub(super) fn of(store: &Store, roots: &[FileId]) -> LoadOrder {
    after(store, roots, |_| false)
}

/// Leaves out the files that `come_before`, whose imports do too. Keeps its own stack, since a chain
/// of imports may be any length.
pub(super) fn after(
    store: &Store,
    roots: &[FileId],
    come_before: impl Fn(FileId) -> bool,
) -> LoadOrder {
    let imports = |file| &store.module(file).unit.imports[..];
    let mut order = LoadOrder::default();
    // Whether each file that has been met is in the order yet.
    let mut placed = FxHashMap::default();
    // Files still on the stack that something imports: no cut can come before they are placed.
    let mut awaited = FxHashSet::default();
    for &root in roots {
        if placed.contains_key(&root) {
            continue;
        }
        placed.insert(root, false);
        let leads = order.files.is_empty();
        let mut stack = vec![Visit { file: root, imports: imports(root), followed: 0, leads }];
        while let Some(visit) = stack.last_mut() {
            let (earlier, rest) = visit.imports.split_at(visit.followed);
            let Some(&import) = rest.first() else {
                placed.insert(visit.file, true);
                let is_in_circle = awaited.remove(&visit.file);
                order.files.push(visit.file);
                if awaited.is_empty() {
                    let length = order.files.len() as u32;
                    order.cuts.push(length);
                    order.starts.extend((visit.leads && !is_in_circle).then_some(length));
                }
                stack.pop();
                continue;
            };
            visit.followed += 1;
            match placed.get(&import) {
                Some(true) => {}
                Some(false) => _ = awaited.insert(import),
                None if come_before(import) => {}
                None => {
                    placed.insert(import, false);
                    let imports = imports(import);
                    let leads = visit.leads && imports.starts_with(earlier);
                    stack.push(Visit { file: import, imports, followed: 0, leads });
                }
            }
        }
    }
    order
}

impl LoadOrder {
    /// The first cut past `length`, or the end.
    pub(super) fn cut_after(&self, length: usize) -> usize {
        let next = self.cuts.partition_point(|&cut| cut as usize <= length);
        self.cuts.get(next).map_or(self.files.len(), |&cut| cut as usize)
    }

    /// The last cut before the end, or 0.
    pub(super) fn last_cut(&self) -> usize {
        self.cuts.iter().rev().nth(1).map_or(0, |&cut| cut as usize)
    }

    /// How long a chain of imports hangs from each file, without the imports that close a circle.
    pub(super) fn heights(&self, store: &Store) -> FxHashMap<FileId, usize> {
        let mut heights = FxHashMap::default();
        for &file in &self.files {
            let below = store.module(file).unit.imports.iter().filter_map(|it| heights.get(it));
            heights.insert(file, below.max().map_or(0, |most| most + 1));
        }
        heights
    }

    /// The last file, and those that it imports which import it in turn.
    pub(super) fn circle(&self, store: &Store) -> Vec<FileId> {
        let mut importers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for &file in &self.files[self.last_cut()..] {
            for &import in &store.module(file).unit.imports {
                importers.entry(import).or_default().push(file);
            }
        }
        let mut circle = Vec::from_iter(self.files.last().copied());
        let mut seen = FxHashSet::from_iter(circle.clone());
        let mut next = 0;
        while let Some(file) = circle.get(next) {
            let importers = importers.remove(file).unwrap_or_default();
            circle.extend(importers.into_iter().filter(|&importer| seen.insert(importer)));
            next += 1;
        }
        circle
    }
}
