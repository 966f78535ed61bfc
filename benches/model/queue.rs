//! A peer that is a priority queue beside the world, and the one that most people write.

use std::{cmp::Reverse, collections::BinaryHeap};

use hecs_desk::hecs::Entity;

use super::{
    game::{Entry, Game, Sink},
    runner::{Contender, Tally},
    workload::{Stamp, Workload},
};

pub(crate) trait Queue<S>: Sink<S> {
    /// The next entry, if it is due by `limit`.
    fn pop(&mut self, limit: u64) -> Option<Entry<S>>;
}

pub(crate) struct Queued<W, Q> {
    pub(crate) game: Game<W>,
    pub(crate) queue: Q,
}

impl<W: Workload, Q: Queue<W::Stamp>> Queued<W, Q> {
    pub(crate) fn new(workload: W, mut queue: Q) -> Self {
        let game = Game::new(workload, &mut queue);
        Self { game, queue }
    }
}

impl<W: Workload, Q: Queue<W::Stamp>> Contender for Queued<W, Q> {
    fn run_until(&mut self, limit: u64) {
        while let Some(entry) = self.queue.pop(limit) {
            self.game.fire(entry, &mut self.queue);
        }
    }

    fn tally(&mut self) -> Tally {
        self.game.tally
    }
}

/// `BinaryHeap` of time, order and entity.
pub(crate) struct Heap<S> {
    entries: BinaryHeap<Reverse<(u64, u64, Entity, S)>>,
    order: u64,
}

impl<S: Stamp> Heap<S> {
    pub(crate) fn new() -> Self {
        Self {
            entries: BinaryHeap::new(),
            order: 0,
        }
    }
}

impl<S: Stamp> Sink<S> for Heap<S> {
    #[inline]
    fn push(&mut self, (due, entity, stamp): Entry<S>) {
        self.order += 1;
        self.entries.push(Reverse((due, self.order, entity, stamp)));
    }
}

impl<S: Stamp> Queue<S> for Heap<S> {
    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry<S>> {
        self.entries.peek().filter(|next| next.0.0 <= limit)?;
        let Reverse((due, _, entity, stamp)) = self.entries.pop()?;
        Some((due, entity, stamp))
    }
}
