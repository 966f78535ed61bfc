//! The `radix-heap` crate.

use std::cmp::Reverse;

use hecs_desk::hecs::Entity;
use radix_heap::{Radix, RadixHeapMap};

use crate::model::{
    game::{Entry, Sink},
    queue::Queue,
    workload::Stamp,
};

/// `u64` is the time alone, which is faster, and leaves ties in no useful order. `u128` is the
/// time and then the order of scheduling.
pub(crate) trait Key: Radix + Ord + Copy {
    fn new(due: u64, order: u64) -> Self;
    fn due(self) -> u64;
}

impl Key for u64 {
    fn new(due: u64, _: u64) -> Self {
        due
    }

    fn due(self) -> u64 {
        self
    }
}

impl Key for u128 {
    fn new(due: u64, order: u64) -> Self {
        u128::from(due) << 64 | u128::from(order)
    }

    fn due(self) -> u64 {
        (self >> 64) as u64
    }
}

pub(crate) struct RadixQueue<K, S> {
    entries: RadixHeapMap<Reverse<K>, (Entity, S)>,
    /// The crate cannot peek, so an entry that was popped too early waits here.
    early: Option<Entry<S>>,
    order: u64,
}

impl<K: Key, S> RadixQueue<K, S> {
    pub(crate) fn new() -> Self {
        Self {
            entries: RadixHeapMap::new_at(Reverse(K::new(0, 0))),
            early: None,
            order: 0,
        }
    }
}

impl<K: Key, S> Sink<S> for RadixQueue<K, S> {
    #[inline]
    fn push(&mut self, (due, entity, stamp): Entry<S>) {
        self.order += 1;
        let key = Reverse(K::new(due, self.order));
        self.entries.push(key, (entity, stamp));
    }
}

impl<K: Key, S: Stamp> Queue<S> for RadixQueue<K, S> {
    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry<S>> {
        let entry = self.early.take().or_else(|| {
            let (Reverse(key), (entity, stamp)) = self.entries.pop()?;
            Some((key.due(), entity, stamp))
        })?;
        if entry.0 > limit {
            self.early = Some(entry);
            return None;
        }
        Some(entry)
    }
}
