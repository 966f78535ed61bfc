//! Sorts opened entries in linear time: one counting pass puts each near its place.

use super::Entry;

/// Insertion alone is fastest up to this many entries.
const FEW: usize = 24;

pub(super) struct Sorter<T> {
    unsorted: Vec<Entry<T>>,
    bins: Vec<u32>,
}

impl<T: Copy> Sorter<T> {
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

    #[inline]
    pub(super) fn sort(&mut self, entries: &mut [Entry<T>]) {
        if entries.len() > FEW {
            if entries.is_sorted() {
                return;
            }
            self.presort(entries);
        }
        insertion_sort(entries);
    }

    /// Leaves no entry more than `FEW` places from its own.
    fn presort(&mut self, entries: &mut [Entry<T>]) {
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
                    bin.sort_unstable();
                }
                start = end as usize;
            }
        }
    }

    /// A stable counting sort on the leading bits of `value`. Leaves the end of each bin in `bins`,
    /// and returns the size of the largest.
    #[inline]
    fn count(
        &mut self,
        entries: &mut [Entry<T>],
        (min, max): (u64, u64),
        value: impl Fn(&Entry<T>) -> u64,
    ) -> usize {
        let bits = u64::BITS - (max - min).leading_zeros();
        let shift = bits.saturating_sub(bins_for(entries.len()).ilog2());
        let bin = |entry: &Entry<T>| ((value(entry) - min) >> shift) as usize;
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
        for entry in &self.unsorted {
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
fn bounds<T>(entries: &[Entry<T>], value: impl Fn(&Entry<T>) -> u64) -> (u64, u64) {
    let widen = |(min, max): (u64, u64), value: u64| (min.min(value), max.max(value));
    entries.iter().map(value).fold((u64::MAX, 0), widen)
}

#[inline]
fn insertion_sort<T: Copy>(entries: &mut [Entry<T>]) {
    for sorted in 1..entries.len() {
        let entry = entries[sorted];
        let mut place = sorted;
        while place > 0 && entry.key() < entries[place - 1].key() {
            entries[place] = entries[place - 1];
            place -= 1;
        }
        entries[place] = entry;
    }
}
