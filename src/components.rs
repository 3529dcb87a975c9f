//! An order for the nodes of a graph: each after all that it leads to, but for loops.
//!
//! This is Pearce's form of Tarjan's search for strongly connected components, without recursion.
//! It leaves each component in post-order, so the only edges that point ahead are the search's back
//! edges. Their targets are the component's *feedback* nodes: with those known, one sweep finds the rest.

use std::ops::Range;

const DONE: u32 = u32::MAX;

pub(crate) struct Order {
    pub nodes: Vec<u32>,
    /// In ascending order.
    pub cycles: Vec<Cycle>,
}

/// A component in which a path can come back to where it was.
pub(crate) struct Cycle {
    /// In `Order::nodes`.
    pub span: Range<usize>,
    pub feedback: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Off,
    OnPath,
    Feedback,
}

struct Visit<E> {
    node: u32,
    index: u32,
    rest: E,
}

impl Order {
    /// Of all that the roots lead to. Nodes are numbered from 0, and `edges` is asked once for each,
    /// when the search enters it.
    pub(crate) fn of<E: Iterator<Item = u32>>(
        roots: impl IntoIterator<Item = u32>,
        mut edges: impl FnMut(u32) -> E,
    ) -> Self {
        let mut order = Self { nodes: Vec::new(), cycles: Vec::new() };
        // The least index that each node is known to reach, from 1.
        let (mut lowest, mut marks) = (Vec::<u32>::new(), Vec::<Mark>::new());
        let (mut path, mut finished) = (Vec::<Visit<E>>::new(), Vec::<u32>::new());
        let (mut roots, mut entered, mut index) = (roots.into_iter(), None, 0);
        loop {
            if path.is_empty() {
                entered = roots.find(|&it| lowest.get(it as usize) != Some(&DONE));
            }
            if let Some(node) = entered.take() {
                let count = lowest.len().max(node as usize + 1);
                lowest.resize(count, 0);
                marks.resize(count, Mark::Off);
                index += 1;
                (lowest[node as usize], marks[node as usize]) = (index, Mark::OnPath);
                path.push(Visit { node, index, rest: edges(node) });
            }
            let Some(visit) = path.last_mut() else { return order };
            let (node, own) = (visit.node as usize, visit.index);
            for target in &mut visit.rest {
                match lowest.get(target as usize).copied().unwrap_or(0) {
                    DONE => {}
                    0 => {
                        entered = Some(target);
                        break;
                    }
                    reached => {
                        lowest[node] = lowest[node].min(reached);
                        if marks[target as usize] == Mark::OnPath {
                            marks[target as usize] = Mark::Feedback;
                        }
                    }
                }
            }
            if entered.is_some() {
                continue;
            }
            path.pop();
            if marks[node] == Mark::OnPath {
                marks[node] = Mark::Off;
            }
            finished.push(node as u32);
            if let Some(parent) = path.last().filter(|_| lowest[node] < own) {
                lowest[parent.node as usize] = lowest[parent.node as usize].min(lowest[node]);
                continue;
            }
            let first =
                finished.iter().rposition(|&it| lowest[it as usize] < own).map_or(0, |it| it + 1);
            let members = &finished[first..];
            members.iter().for_each(|&it| lowest[it as usize] = DONE);
            if marks[node] == Mark::Feedback {
                let feedback = members.iter().filter(|&&it| marks[it as usize] == Mark::Feedback);
                let span = order.nodes.len()..order.nodes.len() + members.len();
                order.cycles.push(Cycle { span, feedback: feedback.copied().collect() });
            }
            order.nodes.extend(finished.drain(first..));
        }
    }
}
