//! Sorts opened entries in linear time, the first one last: one counting pass puts each near its
//! place.

use std::cmp::Reverse;

use super::Entry;

/// Insertion alone is fastest up to this many entries.
pub(super) const FEW: usize = 12;

pub(super) struct Sorter {
    unsorted: Vec<Entry>,
    bins: Vec<u32>,
}

impl Sorter {
    pub(super) fn new() -> Self {
        Self {
            unsorted: Vec::new(),
            bins: Vec::new(),
        }
    }

    pub(super) fn reserve(&mut self, entries: usize) {
        self.unsorted.clear();
        self.unsorted.reserve(entries);
        self.bins.clear();
        self.bins.reserve(bins_for(entries));
    }

    /// The entries come from buckets in rising order, none of more than `largest`.
    pub(super) fn sort(&mut self, entries: &mut [Entry], largest: usize) {
        if largest <= 3 || entries.len() <= 6 || entries.is_sorted_by_key(Entry::key) {
            entries.reverse();
        } else {
            self.presort(entries);
        }
        for last in 1..entries.len() {
            if entries[last - 1].time <= entries[last].time {
                let entry = entries[last];
                settle_last(&mut entries[..=last], entry);
            }
        }
    }

    /// Leaves no entry more than `FEW` places from its own.
    pub(super) fn presort(&mut self, entries: &mut [Entry]) {
        // Times tell most entries apart, and are cheaper than whole keys.
        let (first, last) = bounds(entries, |entry| entry.time);
        let largest = if first == last {
            self.count(entries, bounds(entries, |entry| entry.rank), |entry| {
                entry.rank
            })
        } else {
            self.count(entries, (first, last), |entry| entry.time)
        };
        if largest > FEW {
            let mut start = 0;
            for &end in &self.bins {
                let bin = &mut entries[start..end as usize];
                if bin.len() > FEW {
                    bin.sort_unstable_by_key(|entry| Reverse(entry.key()));
                }
                start = end as usize;
            }
        }
    }

    /// A counting sort, falling, on the leading bits of `value`. It reverses ties, leaves the end of
    /// each bin in `bins`, and returns the size of the largest.
    #[inline]
    fn count(
        &mut self,
        entries: &mut [Entry],
        (min, max): (u64, u64),
        value: impl Fn(&Entry) -> u64,
    ) -> usize {
        let bits = u64::BITS - (max - min).leading_zeros();
        let shift = bits.saturating_sub(bins_for(entries.len()).ilog2());
        let bin = |entry: &Entry| ((max - value(entry)) >> shift) as usize;
        self.bins.clear();
        self.bins.resize(((max - min) >> shift) as usize + 1, 0);
        let bins = self.bins.as_mut_slice();
        for entry in &*entries {
            bins[bin(entry)] += 1;
        }
        let (mut start, mut largest) = (0, 0);
        for count in &mut *bins {
            largest = largest.max(*count);
            start += std::mem::replace(count, start);
        }
        self.unsorted.clear();
        self.unsorted.extend_from_slice(entries);
        for entry in self.unsorted.iter().rev() {
            let place = &mut bins[bin(entry)];
            entries[*place as usize] = *entry;
            *place += 1;
        }
        largest as usize
    }
}

/// More bins than entries: an empty bin costs less than a mispredicted insertion.
fn bins_for(entries: usize) -> usize {
    entries.next_power_of_two() * 2
}

#[inline]
fn bounds(entries: &[Entry], value: impl Fn(&Entry) -> u64) -> (u64, u64) {
    let widen = |(min, max): (u64, u64), value: u64| (min.min(value), max.max(value));
    entries.iter().map(value).fold((u64::MAX, 0), widen)
}

/// Moves `entry`, the last, to its place among the others. Returns how many it passed.
#[inline]
pub(super) fn settle_last(entries: &mut [Entry], entry: Entry) -> usize {
    let last = entries.len() - 1;
    let mut place = last;
    while place > 0 && entries[place - 1].key() < entry.key() {
        entries[place] = entries[place - 1];
        place -= 1;
    }
    entries[place] = entry;
    last - place
}
