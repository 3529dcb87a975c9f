//! Checking many files, each against only what it imports.
//!
//! Each file's program is a list of files in the order declared. Programs that start alike form a
//! tree, and each stretch of that tree is checked once, on top of the stretch before it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::loaded::{CheckedPrefix, Loaded};
use super::order::{self, LoadOrder};
use super::store::{MUCH_TEXT, Store};
use crate::diagnostic::runaways::Runaways;
use crate::diagnostic::{self, Diagnostic};
use crate::parallel;
use crate::source::{FileId, library};

/// How many programs one circle or one chain of imports is worth.
const MOST_PROGRAMS: usize = 64;

/// Programs that are each a start of one order.
pub(super) struct Lineage {
    order: LoadOrder,
    /// The length and the roots of each, longest first.
    ends: Vec<(usize, Vec<FileId>)>,
}

/// Programs that share their first `length` files, which `stage` has checked, and the cut after.
struct Branch {
    stage: CheckedPrefix,
    length: usize,
    programs: Vec<Lineage>,
}

/// One program for each file, or for each circle of imports, except that a file that stands `alone`
/// has its own. A circle is entered at its `main.pow`, as its importers enter it.
///
/// Each program costs as much as all its files. So past `MOST_PROGRAMS`, the files of one circle
/// share a program after all, and those high in a chain of imports are checked in the topmost's.
pub(super) fn programs(
    store: &Store,
    roots: &[FileId],
    alone: impl Fn(FileId) -> bool,
) -> Vec<Lineage> {
    let heights = order::of(store, roots).heights(store);
    let is_high = |file| heights[&file] > MOST_PROGRAMS;
    let is_main = |file| Path::new(store.sources.get(file).name()).ends_with(library::MAIN);
    let mut roots = roots.to_vec();
    roots.sort_by_cached_key(|&it| (!is_main(it), Reverse(is_high(it).then(|| heights[&it]))));
    let mut waiting = FxHashSet::from_iter(roots.iter().copied());
    let mut programs = Vec::new();
    for root in roots {
        if waiting.contains(&root) {
            let order = order::of(store, &[root]);
            let mut roots = order.circle(store);
            let apart = roots.iter().filter(|&file| waiting.contains(file) && alone(*file));
            let is_crowded = apart.count() > MOST_PROGRAMS;
            roots.retain(|&it| (it == root || is_crowded || !alone(it)) && waiting.remove(&it));
            // An override could hide a mistake that the files below have by themselves.
            if is_high(root) && !store.overrides(&order.files) {
                let chain = order.files.iter().filter(|&&it| is_high(it) && !alone(it));
                roots.extend(chain.filter(|it| waiting.remove(it)));
            }
            let mut ends = vec![(order.files.len(), roots)];
            for length in order.starts.iter().rev().map(|&it| it as usize) {
                let file = order.files[length - 1];
                if alone(file) && waiting.remove(&file) {
                    ends.push((length, vec![file]));
                }
            }
            programs.push(Lineage { order, ends });
        }
    }
    programs
}

pub(super) fn visit<T: Send>(
    store: &Store,
    programs: Vec<Lineage>,
    visit: impl Fn(&Loaded) -> T + Send + Sync,
) -> (Vec<T>, Vec<Diagnostic>) {
    let large =
        store.modules.values().map(|it| it.unit.source.text.len()).sum::<usize>() > MUCH_TEXT;
    let (mut visited, mut diagnostics) = (Vec::new(), Vec::new());
    let runaways = Runaways::default();
    let mut branches = fork(&CheckedPrefix::default(), 0, programs);
    while !branches.is_empty() {
        let growths =
            parallel::map(branches, large, |branch| branch.grow(store, &runaways, &visit));
        branches = Vec::new();
        for (ended, found, longer) in growths {
            visited.extend(ended);
            diagnostics.extend(found);
            branches.extend(longer);
        }
    }
    (visited, diagnostic::sorted(diagnostics, &store.sources))
}

/// Groups programs by the files that come next after `length`.
fn fork(stage: &CheckedPrefix, length: usize, programs: Vec<Lineage>) -> Vec<Branch> {
    let mut groups: BTreeMap<Vec<FileId>, Vec<Lineage>> = BTreeMap::new();
    for program in programs {
        groups.entry(program.next_files(length).to_vec()).or_default().push(program);
    }
    groups.into_values().map(|programs| Branch { stage: stage.clone(), length, programs }).collect()
}

impl Lineage {
    fn ends_at(&self, length: usize) -> bool {
        self.ends.last().is_some_and(|it| it.0 == length)
    }

    fn next_files(&self, length: usize) -> &[FileId] {
        &self.order.files[length..self.order.cut_after(length)]
    }
}

impl Branch {
    /// Checks as far as the programs agree, and visits the one that ends there. Once too many
    /// programs have had consts or sheets that never end, no more are evaluated or visited.
    fn grow<T>(
        self,
        store: &Store,
        runaways: &Runaways,
        visit: impl Fn(&Loaded) -> T,
    ) -> (Vec<T>, Vec<Diagnostic>, Vec<Branch>) {
        let end = self.shared_length();
        let files = &self.programs[0].order.files[self.length..end];
        let (stage, mut diagnostics) = self.stage.extend(store, files);
        let mut longer = self.programs;
        let ended: Vec<_> =
            longer.iter_mut().filter_map(|it| it.ends.pop_if(|it| it.0 == end)).collect();
        longer.retain(|it| !it.ends.is_empty());
        let mut visited = Vec::new();
        for (_, roots) in ended.into_iter().take_while(|_| !runaways.are_too_many()) {
            let loaded = Loaded::new(stage.clone(), &store.sources, roots, diagnostics);
            runaways.note(&loaded.diagnostics);
            visited.push(visit(&loaded));
            diagnostics = loaded.diagnostics;
        }
        (visited, diagnostics, fork(&stage, end, longer))
    }

    fn shared_length(&self) -> usize {
        let mut length = self.length;
        loop {
            let next = self.programs[0].next_files(length);
            if self.programs.iter().any(|it| it.ends_at(length) || it.next_files(length) != next) {
                return length;
            }
            length += next.len();
        }
    }
}
