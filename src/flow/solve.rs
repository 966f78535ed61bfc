//! The shares of a network's flows. It knows nothing of entities or time.
//!
//! The unknowns are the levels' [rations](Ration), which start as they were. That stands for the trace of
//! goods that a game that ticks leaves in an empty level, by which a loop goes on but does not start.
//!
//! One level at a time sets its ration to what it has, and wakes those that this upsets. In a loop that may
//! never end, so now and then a [`leap`](Network::leap) solves the linear equations of the present guess.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::leap::Way;
use crate::sleep::{Ration, Side};

/// A level is in balance if what is left over is at most this part of what passes through.
const ROUNDING: f64 = 1e-12;
/// So that a flow that has just enough, or just nothing, reads as exactly that.
const SLACK: f64 = ROUNDING / 8.0;
/// A lower share is none.
pub(super) const LEAST: f64 = 1e-24;
/// The work of a solution is linear in the size of the network, but for the spare steps that a mesh needs.
const ATTEMPTS: usize = 100;
const PASSES: u64 = 4;
const SPARE_STEPS: u64 = 1 << 31;

/// A level.
#[derive(Default)]
pub(super) struct Node {
    pub(super) slope: f64,
    /// Each flow, with what it adds in a second at a share of 1.
    pub(super) ports: SmallVec<[(usize, f64); 4]>,
    pub(super) ration: Ration,
    /// Whether it is at each [`Side`].
    pub(super) is_at: [bool; 2],
    /// Its limits are equal. It is at one of them until the rest is solved, as a very small tank would be.
    pub(super) is_pipe: bool,
}

/// A flow.
pub(super) struct Link {
    pub(super) priority: i8,
    /// Its share where no level holds it back.
    pub(super) most: f64,
    /// The levels that may do so, each with the rate of its port.
    pub(super) ports: SmallVec<[(usize, f64); 3]>,
    pub(super) share: f64,
}

#[derive(Default)]
pub(super) struct Network {
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<Link>,
    /// Each is due when as much work has been done as it costs, so that a grid waits for the small levels.
    upset: BinaryHeap<Reverse<(u64, usize)>>,
    is_upset: Vec<bool>,
    work: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Moves {
    Raise,
    /// Up or down, this part of the way.
    Ration(f64),
    /// The flows that overdraw a level are cut for good: to what it has, or else to nothing.
    Cut {
        is_whole: bool,
    },
}

impl Network {
    /// Says whether it has found the shares. If not, some are too low, but no level gives what it lacks.
    pub(super) fn solve(&mut self) -> bool {
        self.is_upset = vec![false; self.nodes.len()];
        self.share_out();
        let size: u64 = self.nodes.iter().map(|it| it.ports.len() as u64 + 1).sum();
        let (budget, mut spare) = (PASSES * size + 64, SPARE_STEPS);
        // Lowering first could starve a loop that was about to get enough.
        self.relax(Moves::Raise, budget);
        for attempt in 0..ATTEMPTS {
            if self.relax(
                Moves::Ration([1.0, 0.5, 0.2, 0.05][attempt / 3 % 4]),
                budget,
            ) {
                return true;
            }
            let is_stubborn = attempt >= ATTEMPTS / 4;
            let way = Way {
                is_short: attempt % 3 != 0,
                is_bold: is_stubborn && attempt % 2 == 1,
            };
            for _ in 0..=if is_stubborn { attempt % 5 } else { 0 } {
                let extra = spare.min(budget << (2 * attempt).min(24));
                let mut steps = 4 * budget + extra;
                self.leap(way, &mut steps);
                spare -= extra.saturating_sub(steps);
            }
        }
        self.relax(Moves::Cut { is_whole: false }, budget * ATTEMPTS as u64);
        self.relax(Moves::Cut { is_whole: true }, u64::MAX);
        false
    }

    /// What the level gains in a second, limits aside. It is 0 in balance.
    pub(super) fn gain(&self, node: usize) -> f64 {
        let Node { slope, ports, .. } = &self.nodes[node];
        let rates = ports.iter().map(|&(it, rate)| rate * self.links[it].share);
        let (gain, passing) = rates.fold((*slope, slope.abs()), |sums, rate| {
            (sums.0 + rate, sums.1 + rate.abs())
        });
        if gain.abs() > ROUNDING * passing {
            gain
        } else {
            0.0
        }
    }

    /// The flow's share if the level `except` allowed all, and the port that holds it to that.
    pub(super) fn limit(&self, link: usize, except: Option<usize>) -> (f64, Option<usize>) {
        let link = &self.links[link];
        let mut limit = (link.most, None);
        for (port, &(node, rate)) in link.ports.iter().enumerate() {
            let allowed = self.nodes[node].ration.allows(link.priority, rate);
            if allowed < limit.0 && Some(node) != except {
                limit = (allowed, Some(port));
            }
        }
        limit
    }

    pub(super) fn share_out(&mut self) {
        for link in 0..self.links.len() {
            self.links[link].share = self.limit(link, None).0;
        }
    }

    /// Says whether every level is content, before so much work is done.
    fn relax(&mut self, moves: Moves, budget: u64) -> bool {
        let (end, mut pipes) = (self.work.saturating_add(budget), Vec::new());
        (0..self.nodes.len()).for_each(|node| self.upset(node));
        while self.work < end {
            if let Some(Reverse((_, node))) = self.upset.pop() {
                self.is_upset[node] = false;
                self.work += self.nodes[node].ports.len() as u64 + 1;
                self.balance(node, moves, &mut pipes);
            } else if pipes.is_empty() {
                return true;
            } else {
                for node in std::mem::take(&mut pipes) {
                    let gain = self.gain(node);
                    self.nodes[node].is_at[Side::ahead(gain) as usize] |= gain != 0.0;
                    self.upset(node);
                }
            }
        }
        false
    }

    fn upset(&mut self, node: usize) {
        let Node {
            ports,
            is_at,
            is_pipe,
            ..
        } = &self.nodes[node];
        if (is_at.contains(&true) || *is_pipe) && !std::mem::replace(&mut self.is_upset[node], true)
        {
            self.upset
                .push(Reverse((self.work + ports.len() as u64, node)));
        }
    }

    /// Has the level gain nothing, if it can. A pipe that is heading for its other limit joins `pipes`.
    fn balance(&mut self, node: usize, moves: Moves, pipes: &mut Vec<usize>) {
        let (gain, it) = (self.gain(node), &self.nodes[node]);
        let (old, ahead) = (it.ration, Side::ahead(gain));
        let has_more = ahead != old.side && !old.is_all();
        let new = match moves {
            _ if gain == 0.0 => return,
            Moves::Raise if has_more => self.ration(node, old.side, 1.0, true),
            Moves::Ration(part) if has_more => self.ration(node, old.side, part, false),
            Moves::Raise => return,
            _ if !it.is_at[ahead as usize] => return pipes.extend(it.is_pipe.then_some(node)),
            Moves::Ration(part) => self.ration(node, ahead, part, false),
            Moves::Cut { is_whole } => {
                let (supply, drawn) = self.supply(node, ahead);
                let part = if is_whole { 0.0 } else { supply / drawn };
                for (link, rate) in self.nodes[node].ports.clone() {
                    if Side::ahead(rate) == ahead && drawn > 0.0 {
                        let most = self.links[link].share * part;
                        self.links[link].most = if most < LEAST { 0.0 } else { most };
                    }
                }
                return self.pass_on(node);
            }
        };
        if new != old {
            self.nodes[node].ration = new;
            self.upset(node);
            self.pass_on(node);
        }
    }

    /// Works out the shares of the level's flows again.
    fn pass_on(&mut self, node: usize) {
        for port in 0..self.nodes[node].ports.len() {
            let link = self.nodes[node].ports[port].0;
            let share = self.limit(link, None).0;
            if std::mem::replace(&mut self.links[link].share, share) != share {
                for port in 0..self.links[link].ports.len() {
                    self.upset(self.links[link].ports[port].0);
                }
            }
        }
    }

    /// What there is for the flows that push against this limit, and what they draw. The level's own slope
    /// is served before them.
    fn supply(&self, node: usize, side: Side) -> (f64, f64) {
        let (slope, mut inflow, mut drawn) = (side.sign() * self.nodes[node].slope, 0.0, 0.0);
        for &(link, rate) in &self.nodes[node].ports {
            let sum = if Side::ahead(rate) == side {
                &mut drawn
            } else {
                &mut inflow
            };
            *sum += rate.abs() * self.links[link].share;
        }
        (rest(inflow, -slope, inflow), drawn)
    }

    /// The highest ration at which the draw has gone this part of the way to the supply. One that `is_gradual`
    /// rises by one priority at most, so that a higher one that is about to ask is not passed over.
    fn ration(&self, node: usize, side: Side, part: f64, is_gradual: bool) -> Ration {
        let (supply, drawn) = self.supply(node, side);
        if supply == 0.0 {
            return Ration::none(side);
        }
        let ports = self.nodes[node]
            .ports
            .iter()
            .filter(|it| Side::ahead(it.1) == side);
        let mut askers: SmallVec<[(i8, f64, f64); 8]> = ports
            .map(|&(link, rate)| {
                (
                    self.links[link].priority,
                    self.limit(link, Some(node)).0,
                    rate.abs(),
                )
            })
            .collect();
        askers.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
        let last = askers.last().map(|it| it.0);
        let mut left = supply * part + drawn * (1.0 - part);
        for equals in askers.chunk_by_mut(|a, b| a.0 == b.0) {
            // Summed from the end, since taking each from the total would lose the small ones.
            let mut sums: SmallVec<[f64; 8]> = SmallVec::new();
            for &(_, _, rate) in equals.iter().rev() {
                sums.push(sums.last().unwrap_or(&0.0) + rate);
            }
            for (&(priority, most, rate), &sum) in equals.iter().zip(sums.iter().rev()) {
                let share = left / sum;
                if share < most * (1.0 - SLACK) {
                    let share = if share < LEAST { 0.0 } else { share };
                    return Ration {
                        side,
                        priority,
                        share,
                    };
                }
                left = rest(left, most * rate, supply);
            }
            let (old, priority) = (self.nodes[node].ration, equals[0].0);
            if is_gradual && old.allows(priority, -side.sign()) < 1.0 && Some(priority) != last {
                return Ration {
                    side,
                    priority,
                    share: 1.0,
                };
            }
        }
        Ration::all(side)
    }
}

/// What `used` leaves of `amount`, unless that is a rounding error of `whole`.
fn rest(amount: f64, used: f64, whole: f64) -> f64 {
    if amount - used > SLACK * whole {
        amount - used
    } else {
        0.0
    }
}
