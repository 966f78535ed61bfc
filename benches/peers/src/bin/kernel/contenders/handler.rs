//! The handler alone: the same events in the same order, read from a list that was made untimed.

use std::{collections::VecDeque, hint::black_box};

use super::radix::RadixQueue;
use crate::model::{
    queue::{Entry, Queue, Queued},
    runner::{Contender, Tally},
    workload::Workload,
};

pub(crate) struct Handler {
    recorder: Queued<RadixQueue>,
    player: Queued<Tape>,
}

impl Handler {
    pub(crate) fn new(workload: Workload) -> Self {
        Self {
            recorder: Queued::new(workload.clone(), RadixQueue::new()),
            player: Queued::new(workload, Tape(VecDeque::new())),
        }
    }
}

impl Contender for Handler {
    fn prepare(&mut self, limit: u64) {
        let Queued { game, queue } = &mut self.recorder;
        while let Some(entry) = queue.pop(limit) {
            queue.push(game.fire(entry));
            self.player.queue.0.push_back(entry);
        }
    }

    fn run_until(&mut self, limit: u64) {
        self.player.run_until(limit);
    }

    fn tally(&mut self) -> Tally {
        self.player.tally()
    }
}

struct Tape(VecDeque<Entry>);

impl Queue for Tape {
    /// The delay is still drawn.
    #[inline]
    fn push(&mut self, (due, _): Entry) {
        black_box(due);
    }

    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry> {
        self.0.pop_front_if(|entry| entry.0 <= limit)
    }
}
