//! Entries that are sorted and ready to come out.

use super::Entry;

/// How many entries are shown at once for reading ahead.
pub(crate) const BATCH: usize = 32;

#[derive(Default)]
pub(super) struct Open {
    /// Sorted, with the first entry last.
    pub(super) entries: Vec<Entry>,
    /// How many entries lay beyond the last batch that was shown.
    unshown: usize,
}

impl Open {
    #[inline]
    pub(super) fn first(&self) -> Option<&Entry> {
        self.entries.last()
    }

    /// The empty list, to be filled anew.
    #[inline]
    pub(super) fn refill(&mut self) -> &mut Vec<Entry> {
        self.unshown = usize::MAX;
        &mut self.entries
    }

    /// The next few entries, in reverse, once those that it last gave are gone.
    #[inline]
    pub(super) fn next_batch(&mut self) -> Option<&[Entry]> {
        if self.entries.len() > self.unshown {
            return None;
        }
        self.unshown = self.entries.len().saturating_sub(BATCH);
        Some(&self.entries[self.unshown..])
    }
}
