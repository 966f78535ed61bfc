//! `BinaryHeap` as somebody would write it who had profiled it.

use std::{cmp::Ordering, collections::BinaryHeap, mem};

use crate::model::{
    game::{Entry, Sink},
    queue::Queue,
    workload::Stamp,
};

/// Compares time and order as one number, which takes no branch, and writes a handler's first new
/// entry over the one that fired, which takes one sift in place of two.
pub(crate) struct KeyedHeap<S> {
    entries: BinaryHeap<Keyed<S>>,
    top_has_fired: bool,
    order: u64,
}

impl<S: Stamp> KeyedHeap<S> {
    pub(crate) fn new() -> Self {
        Self {
            entries: BinaryHeap::new(),
            top_has_fired: false,
            order: 0,
        }
    }
}

impl<S: Stamp> Sink<S> for KeyedHeap<S> {
    #[inline]
    fn push(&mut self, entry: Entry<S>) {
        self.order += 1;
        let order = self.order;
        if mem::take(&mut self.top_has_fired) {
            *self.entries.peek_mut().expect("it has a top") = Keyed { entry, order };
        } else {
            self.entries.push(Keyed { entry, order });
        }
    }
}

impl<S: Stamp> Queue<S> for KeyedHeap<S> {
    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry<S>> {
        if mem::take(&mut self.top_has_fired) {
            self.entries.pop();
        }
        let top = self.entries.peek().filter(|top| top.entry.0 <= limit)?;
        self.top_has_fired = true;
        Some(top.entry)
    }
}

struct Keyed<S> {
    entry: Entry<S>,
    order: u64,
}

impl<S> Keyed<S> {
    fn key(&self) -> u128 {
        u128::from(self.entry.0) << 64 | u128::from(self.order)
    }
}

impl<S> Ord for Keyed<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl<S> PartialOrd for Keyed<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<S> PartialEq for Keyed<S> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<S> Eq for Keyed<S> {}
