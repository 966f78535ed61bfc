//! `BinaryHeap` as somebody would write it who had profiled it.

use std::{cmp::Ordering, collections::BinaryHeap, mem};

use crate::model::queue::{Entry, Queue};

/// Compares time and order as one number, which takes no branch, and writes a handler's first new
/// entry over the one that fired, which takes one sift in place of two.
#[derive(Default)]
pub(crate) struct KeyedHeap {
    entries: BinaryHeap<Keyed>,
    top_has_fired: bool,
    order: u64,
}

impl Queue for KeyedHeap {
    #[inline]
    fn push(&mut self, entry: Entry) {
        self.order += 1;
        let order = self.order;
        if mem::take(&mut self.top_has_fired) {
            *self.entries.peek_mut().expect("it has a top") = Keyed { entry, order };
        } else {
            self.entries.push(Keyed { entry, order });
        }
    }

    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry> {
        if mem::take(&mut self.top_has_fired) {
            self.entries.pop();
        }
        let top = self.entries.peek().filter(|top| top.entry.0 <= limit)?;
        self.top_has_fired = true;
        Some(top.entry)
    }
}

struct Keyed {
    entry: Entry,
    order: u64,
}

impl Keyed {
    fn key(&self) -> u128 {
        u128::from(self.entry.0) << 64 | u128::from(self.order)
    }
}

impl Ord for Keyed {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(&self.key())
    }
}

impl PartialOrd for Keyed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Keyed {}
