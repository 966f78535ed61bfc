//! The `radix-heap` crate.

use std::cmp::Reverse;

use hecs_desk::hecs::Entity;
use radix_heap::RadixHeapMap;

use crate::model::queue::{Entry, Queue};

/// Keyed by the time alone, which is fastest, and leaves ties in no useful order.
pub(crate) struct RadixQueue {
    entries: RadixHeapMap<Reverse<u64>, Entity>,
    /// The crate cannot peek, so an entry that was popped too early waits here.
    early: Option<Entry>,
}

impl RadixQueue {
    pub(crate) fn new() -> Self {
        Self {
            entries: RadixHeapMap::new_at(Reverse(0)),
            early: None,
        }
    }
}

impl Queue for RadixQueue {
    #[inline]
    fn push(&mut self, (due, entity): Entry) {
        self.entries.push(Reverse(due), entity);
    }

    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry> {
        let entry = self.early.take().or_else(|| {
            let (Reverse(due), entity) = self.entries.pop()?;
            Some((due, entity))
        })?;
        if entry.0 > limit {
            self.early = Some(entry);
            return None;
        }
        Some(entry)
    }
}
