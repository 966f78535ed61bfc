//! The handler alone: the same events in the same order, read from a list that was made untimed.

use std::{collections::VecDeque, hint::black_box};

use super::radix::RadixQueue;
use crate::model::{
    game::{Entry, Sink},
    queue::{Queue, Queued},
    runner::{Contender, Tally},
    workload::Workload,
};

pub(crate) struct Handler<W: Workload> {
    recorder: Queued<W, RadixQueue<u64, W::Stamp>>,
    player: Queued<W, Tape<W::Stamp>>,
}

impl<W: Workload> Handler<W> {
    pub(crate) fn new(workload: W) -> Self {
        Self {
            recorder: Queued::new(workload.clone(), RadixQueue::new()),
            player: Queued::new(workload, Tape(VecDeque::new())),
        }
    }
}

impl<W: Workload> Contender for Handler<W> {
    fn prepare(&mut self, limit: u64) {
        let Queued { game, queue } = &mut self.recorder;
        while let Some(entry) = queue.pop(limit) {
            if game.fire(entry, queue) {
                self.player.queue.0.push_back(entry);
            }
        }
    }

    fn run_until(&mut self, limit: u64) {
        self.player.run_until(limit);
    }

    fn tally(&mut self) -> Tally {
        self.player.tally()
    }
}

struct Tape<S>(VecDeque<Entry<S>>);

impl<S> Sink<S> for Tape<S> {
    /// The delay is still drawn.
    #[inline]
    fn push(&mut self, (due, ..): Entry<S>) {
        black_box(due);
    }
}

impl<S> Queue<S> for Tape<S> {
    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry<S>> {
        self.0.pop_front_if(|entry| entry.0 <= limit)
    }
}
