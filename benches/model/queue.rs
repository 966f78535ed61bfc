//! The workloads as the peers run them, and the peer that most people write.

use std::{cmp::Reverse, collections::BinaryHeap};

use hecs_desk::hecs::{Entity, World};

use super::{
    runner::{Body, Contender, Tally},
    workload::Workload,
};

/// An event in a peer's queue: when it is due, and for whom.
pub(crate) type Entry = (u64, Entity);

/// Everything of a peer but its queue.
pub(crate) struct Game {
    world: World,
    workload: Workload,
    pub(crate) tally: Tally,
}

impl Game {
    /// Gives `schedule` the events that are pending at time zero.
    pub(crate) fn new(workload: Workload, mut schedule: impl FnMut(Entry)) -> Self {
        let mut world = World::new();
        for id in 0..workload.entities() {
            let entity = world.spawn((Body::default(),));
            workload.opening(id).for_each(|due| schedule((due, entity)));
        }
        Self {
            world,
            workload,
            tally: Tally::default(),
        }
    }

    /// Handles an entry that has come due, with one hecs look-up, and returns the one to schedule.
    #[inline(always)]
    pub(crate) fn fire(&mut self, (now, entity): Entry) -> Entry {
        let found = self.world.query_one_mut::<&mut Body>(entity);
        let body = found.expect("nothing is despawned");
        self.tally.visit(now, entity.id(), body);
        (now + self.workload.delay(now, entity.id()), entity)
    }
}

pub(crate) trait Queue {
    fn push(&mut self, entry: Entry);
    /// The next entry, if it is due by `limit`.
    fn pop(&mut self, limit: u64) -> Option<Entry>;
}

/// A peer that is a priority queue beside the world.
pub(crate) struct Queued<Q> {
    pub(crate) game: Game,
    pub(crate) queue: Q,
}

impl<Q: Queue> Queued<Q> {
    pub(crate) fn new(workload: Workload, mut queue: Q) -> Self {
        let game = Game::new(workload, |entry| queue.push(entry));
        Self { game, queue }
    }
}

impl<Q: Queue> Contender for Queued<Q> {
    fn run_until(&mut self, limit: u64) {
        while let Some(entry) = self.queue.pop(limit) {
            self.queue.push(self.game.fire(entry));
        }
    }

    fn tally(&mut self) -> Tally {
        self.game.tally
    }
}

/// `BinaryHeap` of time, order and entity.
#[derive(Default)]
pub(crate) struct Heap {
    entries: BinaryHeap<Reverse<(u64, u64, Entity)>>,
    order: u64,
}

impl Queue for Heap {
    #[inline]
    fn push(&mut self, (due, entity): Entry) {
        self.order += 1;
        self.entries.push(Reverse((due, self.order, entity)));
    }

    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry> {
        self.entries.peek().filter(|next| next.0.0 <= limit)?;
        let Reverse((due, _, entity)) = self.entries.pop()?;
        Some((due, entity))
    }
}
