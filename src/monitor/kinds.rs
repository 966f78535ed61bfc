use std::{cmp::Reverse, collections::HashMap, time::Duration};

use hecs::World;

use super::sampler::{Sampler, nanos};
use crate::event::MANY_KINDS;
use crate::{Event, Scheduled};

/// A kind may carry data, so there can be any number of them.
const MOST_KINDS: usize = 256;

/// How often one kind of event fired, and the wall time it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KindCost<K> {
    /// The kind.
    pub kind: K,
    /// Events fired.
    pub events: u64,
    /// Time in their handlers, and in the step that followed each. For a common kind that takes
    /// under 5 µs, a `Sim` estimates it from a sample.
    pub cost: Duration,
}

/// The costs of each kind, in the order first seen.
#[derive(Clone, Debug)]
pub(super) struct Kinds<K> {
    pub(super) total: Vec<KindCost<K>>,
    pub(super) last_frame: Vec<KindCost<K>>,
    at_frame_start: Vec<KindCost<K>>,
    /// One for each row of `total`.
    pub(super) samplers: Vec<Sampler>,
    /// The row last found for each [variant](Event::variant_number).
    recent: [u8; MANY_KINDS as usize + 1],
}

impl<K: Copy + Eq> Kinds<K> {
    pub(super) fn new() -> Self {
        Self {
            total: Vec::new(),
            last_frame: Vec::new(),
            at_frame_start: Vec::new(),
            samplers: Vec::new(),
            recent: [0; _],
        }
    }

    /// Counts one event, and returns its row in `total` if the table has room for it.
    #[inline]
    pub(super) fn count(&mut self, event: &impl Event<Kind = K>) -> Option<usize> {
        let (kind, variant) = (
            event.kind(),
            usize::from(event.variant_number().min(MANY_KINDS)),
        );
        let row = match usize::from(self.recent[variant]) {
            row if self.total.get(row).is_some_and(|it| it.kind == kind) => row,
            _ => self.search(kind, variant)?,
        };
        self.total[row].events += 1;
        Some(row)
    }

    #[inline(never)]
    fn search(&mut self, kind: K, variant: usize) -> Option<usize> {
        let row = self.total.iter().position(|row| row.kind == kind);
        let row = row.or_else(|| self.add(kind))?;
        self.recent[variant] = row as u8;
        Some(row)
    }

    fn add(&mut self, kind: K) -> Option<usize> {
        let row = self.total.len();
        (row < MOST_KINDS).then(|| {
            let empty = KindCost {
                kind,
                events: 0,
                cost: Duration::ZERO,
            };
            self.total.push(empty);
            self.at_frame_start.push(empty);
            self.samplers.push(Sampler::new());
            row
        })
    }

    /// Charges `spent` to the one event since the last reading, which has this number.
    pub(super) fn charge(&mut self, row: usize, number: u64, spent: Duration) {
        self.total[row].cost += spent;
        self.samplers[row].timed(number, spent);
    }

    /// Shares all of `spent` among the untimed events since the last reading.
    pub(super) fn share(&mut self, spent: Duration) {
        let whole: f64 = self.samplers.iter().map(Sampler::weight).sum();
        let (mut weighed, mut shared) = (0.0, Duration::ZERO);
        for (sampler, row) in self.samplers.iter_mut().zip(&mut self.total) {
            if sampler.weight() > 0.0 {
                // From running sums, so that rounding loses nothing.
                weighed += sampler.weight();
                let so_far = Duration::from_nanos((weighed / whole * nanos(spent)) as u64);
                row.cost += so_far - shared;
                sampler.settle(so_far - shared);
                shared = so_far;
            }
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.last_frame.clear();
        for (now, before) in self.total.iter().zip(&mut self.at_frame_start) {
            if now.events > before.events {
                self.last_frame.push(KindCost {
                    kind: now.kind,
                    events: now.events - before.events,
                    cost: now.cost - before.cost,
                });
            }
            *before = *now;
        }
    }
}

/// Counts the pending events of each kind, the commonest first.
///
/// This visits every entity that has a [`Scheduled`], so in a large world call it now and then,
/// not in every frame.
///
/// ```
/// use hecs_desk::{monitor::pending_by_kind, prelude::*};
///
/// #[derive(Clone, Event)]
/// enum Game { Think }
///
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).send(Game::Think);
/// assert_eq!(pending_by_kind::<Game>(sim.world()), [(GameKind::Think, 1)]);
/// ```
///
/// # Panics
///
/// If a `Scheduled<E>` is borrowed mutably.
pub fn pending_by_kind<E: Event>(world: &World) -> Vec<(E::Kind, usize)> {
    let mut rows = HashMap::new();
    let mut counts = Vec::new();
    for scheduled in &mut world.query::<&Scheduled<E>>() {
        for pending in scheduled.iter() {
            let kind = pending.event.kind();
            let row = *rows.entry(kind).or_insert_with(|| {
                counts.push((kind, 0));
                counts.len() - 1
            });
            counts[row].1 += 1;
        }
    }
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}
