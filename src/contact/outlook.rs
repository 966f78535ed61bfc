//! What a sensor in a crowd foresees, kept in order so that it need not search at each event.
//!
//! It is never saved, and gives just what a new search would. While neither body changes, a
//! prospect can only move later or lapse, so the first is checked before it is used. Bodies that do
//! change are noted in a log, which each outlook reads when it is next used.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Moment, Tag};

/// When a body next meets or parts from another, and which.
pub(super) type Prospect = (Moment, Tag);

/// Up to this many prospects, a new search is as cheap.
pub(super) const CROWD: usize = 16;

/// Ordered so that the earliest is the greatest. No moment of a prospect is NaN.
#[derive(Debug, PartialEq)]
struct Entry(Prospect);

impl Eq for Entry {}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.partial_cmp(&self.0).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug)]
pub(super) struct Outlook {
    entries: BinaryHeap<Entry>,
    /// How much of the log it has read.
    read: usize,
    /// How much more it may read before a new search is cheaper. This also bounds `entries`.
    credit: usize,
}

impl Outlook {
    pub(super) fn new(prospects: Vec<Prospect>) -> Self {
        Self {
            credit: 2 * prospects.len(),
            entries: prospects.into_iter().map(Entry).collect(),
            read: 0,
        }
    }

    /// The earliest prospect. `check` gives a body's as it now stands.
    pub(super) fn first(
        &mut self,
        mut check: impl FnMut(Tag) -> Option<Prospect>,
    ) -> Option<Prospect> {
        loop {
            let held = self.entries.peek()?.0;
            let found = check(held.1);
            if found == Some(held) {
                return found;
            }
            self.entries.pop();
            self.entries.extend(found.map(Entry));
        }
    }
}

/// The outlooks of a space's sensors, by entity id.
#[derive(Debug, Default)]
pub(super) struct Outlooks {
    kept: BTreeMap<u32, Outlook>,
    /// The ids of the bodies that have changed.
    log: Vec<u32>,
}

impl Outlooks {
    #[inline]
    pub(super) fn has(&self, id: u32) -> bool {
        self.kept.contains_key(&id)
    }

    #[inline]
    pub(super) fn forget(&mut self, id: u32) {
        if !self.kept.is_empty() {
            self.kept.remove(&id);
        }
    }

    /// Notes a change to one of so many `bodies`.
    #[inline]
    pub(super) fn note(&mut self, id: u32, bodies: usize) {
        if self.kept.is_empty() {
            return;
        }
        self.kept.remove(&id);
        self.log.push(id);
        if self.log.len() > 4 * bodies {
            self.kept.clear();
        }
    }

    /// A sensor's outlook, if it is worth an `update`.
    pub(super) fn take(&mut self, id: u32) -> Option<Outlook> {
        let outlook = self.kept.remove(&id)?;
        (self.log.len() - outlook.read <= outlook.credit).then_some(outlook)
    }

    pub(super) fn update(
        &self,
        mut old: Outlook,
        check: impl Fn(u32) -> Option<Prospect>,
    ) -> Outlook {
        let changed = &self.log[old.read..];
        old.credit -= changed.len();
        (old.entries).extend(changed.iter().filter_map(|&id| check(id)).map(Entry));
        old
    }

    pub(super) fn keep(&mut self, id: u32, mut outlook: Outlook) {
        if self.kept.is_empty() {
            self.log.clear();
        }
        outlook.read = self.log.len();
        self.kept.insert(id, outlook);
    }
}
