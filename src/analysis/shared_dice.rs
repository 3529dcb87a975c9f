//! Walking the graph with common random numbers, for questions that are compared.
//!
//! A sampler's tables join rolls and shuffle their outcomes, so two questions on one seed would
//! still roll apart. Here each roll is its own quantile: the same number gives both a high roll.

use super::graph::{Edge, Graph, NodeId, NodeKind, Outcomes};
use super::state_distribution::Key;
use crate::dice::Generator;

/// As `Sampler::play`.
pub(super) fn play(
    graph: &Graph<f64>,
    mut edge: Edge,
    generator: &mut Generator,
    reports: &mut [u64],
    limit: u64,
) -> Option<(NodeId, Key)> {
    let mut values = Key::from_elem(0, graph.shifts.all[0].len());
    for _ in 0..limit {
        if edge.shifts != 0 {
            let shifts = &graph.shifts.all[edge.shifts as usize];
            values.iter_mut().zip(shifts).for_each(|(value, shift)| *value = shift.apply(*value));
        }
        reports[edge.reports as usize] += 1;
        let next = match graph.kind(edge.to) {
            NodeKind::Roll(roll) => {
                if let Outcomes::Dice(table) = &roll.outcomes {
                    table.request.begin(generator);
                }
                let mut left = generator.fraction() * (roll.total - roll.cut_off);
                let reached = roll.edges.iter().find(|(_, weight, _)| {
                    left -= weight;
                    left < 0.0
                });
                reached.or(roll.edges.last()).map(|it| it.0)
            }
            NodeKind::Loop(next) => *next,
            NodeKind::Test { counter, bound, sides } => {
                sides[usize::from(values[*counter] > *bound)]
            }
            NodeKind::Read { counter, edges } => edges.get(&values[*counter]).copied(),
            _ => None,
        };
        let Some(next) = next else { return Some((edge.to, values)) };
        edge = next;
    }
    None
}
