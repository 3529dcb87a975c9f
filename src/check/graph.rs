//! Finding loops in a graph without recursion, so that no chain of declarations is too long.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::FxIndexSet;
use crate::components::Order;
use crate::source::Span;

/// Nodes that can all reach each other.
pub(super) struct Component<N> {
    pub nodes: Vec<N>,
    pub circular: bool,
}

/// Each component comes after all those that it leads to, and has its nodes in the order met.
pub(super) fn components<N: Copy + Eq + Hash>(
    roots: impl IntoIterator<Item = N>,
    mut edges: impl FnMut(N) -> Vec<N>,
) -> Vec<Component<N>> {
    let mut named: FxIndexSet<N> = roots.into_iter().collect();
    let (mut ranks, mut entered) = (Vec::new(), 0);
    let order = Order::of(0..named.len() as u32, |node| {
        ranks.resize(named.len(), 0);
        (ranks[node as usize], entered) = (entered, entered + 1);
        let targets = edges(named[node as usize]).into_iter();
        targets.map(|it| named.insert_full(it).0 as u32).collect::<Vec<_>>().into_iter()
    });
    let Order { mut nodes, cycles } = order;
    let (mut cycles, mut found, mut next) = (cycles.into_iter().peekable(), Vec::new(), 0);
    while next < nodes.len() {
        let cycle = cycles.next_if(|it| it.span.start == next);
        let members = &mut nodes[next..cycle.as_ref().map_or(next + 1, |it| it.span.end)];
        members.sort_unstable_by_key(|&it| ranks[it as usize]);
        next += members.len();
        let nodes = members.iter().map(|&it| named[it as usize]).collect();
        found.push(Component { nodes, circular: cycle.is_some() });
    }
    found
}

impl<N: Copy + Eq + Hash> Component<N> {
    /// A shortest loop from `start`: each node, with the place where it leads to the next.
    pub(super) fn shortest_loop(
        &self,
        start: N,
        mut edges: impl FnMut(N) -> Vec<(N, Span)>,
    ) -> Vec<(N, Span)> {
        let mut unreached: FxHashSet<N> = self.nodes.iter().copied().collect();
        let mut reached_from = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for (next, span) in edges(node).into_iter().filter(|(next, _)| unreached.remove(next)) {
                reached_from.insert(next, (node, span));
                queue.push_back(next);
            }
        }
        let (mut steps, mut node) = (Vec::new(), start);
        while let Some(step) = reached_from.remove(&node) {
            steps.push(step);
            node = step.0;
        }
        steps.reverse();
        steps
    }
}
