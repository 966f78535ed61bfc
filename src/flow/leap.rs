//! The step to where every level would be in balance, if each flow were still held by the same level.

use std::cmp::Reverse;

use super::linear;
use super::solve::{LEAST, Network};

/// No one way solves every network, so they take turns.
#[derive(Clone, Copy)]
pub(super) struct Way {
    /// All rations stop when the first has come to 0 or 1.
    pub(super) is_short: bool,
    /// It may end at a balance that a loop would run away from.
    pub(super) is_bold: bool,
}

impl Network {
    /// Does nothing if the equations use up the `budget` of steps.
    pub(super) fn leap(&mut self, way: Way, budget: &mut u64) {
        let holders = Vec::from_iter(self.links.iter().enumerate().map(|(number, link)| {
            let node = link.ports[self.limit(number, None).1?].0;
            (self.nodes[node].ration.priority == link.priority).then_some(node)
        }));
        // Grids go last, and the far end of a branch first, so that the equations stay sparse.
        let order = |&node: &usize| {
            (
                (self.nodes[node].ports.len() / 32).checked_ilog2(),
                Reverse(node),
            )
        };
        let mut unknowns = Vec::from_iter(holders.iter().flatten().copied());
        unknowns.sort_by_key(order);
        unknowns.dedup();
        let mut columns = vec![0; self.nodes.len()];
        (unknowns.iter().enumerate()).for_each(|(column, &node)| columns[node] = column);

        let equations = unknowns.iter().map(|&node| {
            let sign = self.nodes[node].ration.side.sign();
            let ports = self.nodes[node].ports.iter();
            let terms =
                ports.filter_map(|&(link, rate)| Some((columns[holders[link]?], -sign * rate)));
            (terms.collect(), sign * self.gain(node))
        });
        let Some(steps) = linear::solve(equations, way.is_bold, budget) else {
            return;
        };
        let fits = unknowns.iter().zip(&steps).map(|(&node, &step)| {
            let share = self.nodes[node].ration.share;
            (if step > 0.0 { 1.0 - share } else { share }) / step.abs()
        });
        let part = fits
            .filter(|&it| way.is_short && it > 0.0)
            .fold(1.0, f64::min);
        for (node, step) in unknowns.into_iter().zip(steps) {
            let share = &mut self.nodes[node].ration.share;
            let new = (*share + step * part).min(1.0);
            // Or a loop that dies out would go on at the size of a rounding error.
            *share = if new > LEAST.max(*share * 1e-9) {
                new
            } else {
                0.0
            };
        }
        self.share_out();
    }
}
