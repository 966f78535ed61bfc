mod effort;

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Calendar, Cursor, Entry, MIN_OPENING};

/// The calendar beside a sorted set of (time, rank, item).
struct Pair {
    calendar: Calendar,
    model: BTreeSet<(u64, u64, u64)>,
    pushed: u64,
}

impl Pair {
    fn new() -> Self {
        Self {
            calendar: Calendar::new(),
            model: BTreeSet::new(),
            pushed: 0,
        }
    }

    fn push(&mut self, time: u64, rank: u64) {
        self.pushed += 1;
        self.calendar.push(Entry {
            time,
            rank,
            item: self.pushed,
        });
        self.model.insert((time, rank, self.pushed));
    }

    fn push_periodic(&mut self, now: u64, period: u64, rank: u64) {
        self.pushed += 1;
        let (time, item) = (now + period, self.pushed);
        (self.calendar).push_periodic(Entry { time, rank, item }, period);
        self.model.insert((time, rank, item));
    }

    fn peek(&mut self) -> Option<Entry> {
        let entry = self.calendar.peek();
        let expected = self.model.first().map(|&(time, rank, _)| (time, rank));
        assert_eq!(entry.map(|entry| (entry.time, entry.rank)), expected);
        assert_eq!(self.calendar.len(), self.model.len());
        entry
    }

    fn pop(&mut self) -> Option<u64> {
        let entry = self.peek()?;
        self.calendar.advance();
        assert!(self.model.remove(&(entry.time, entry.rank, entry.item)));
        Some(entry.time)
    }

    /// Sweeps out the items that are multiples of `divisor`.
    fn sweep(&mut self, cursor: Cursor, divisor: u64) -> Option<Cursor> {
        self.calendar.sweep(cursor, |entries| {
            let mut kept = 0;
            for index in 0..entries.len() {
                let Entry { time, rank, item } = entries[index];
                if item % divisor == 0 {
                    assert!(self.model.remove(&(time, rank, item)));
                } else {
                    entries[kept] = entries[index];
                    kept += 1;
                }
            }
            kept
        })
    }

    fn drain(&mut self) {
        while self.pop().is_some() {}
    }
}

/// A number of up to `bits` bits, each length as likely as another.
fn skewed(rng: &mut Pcg64, bits: u32) -> u64 {
    let length = rng.random_range(0..=bits);
    rng.random::<u64>().checked_shr(64 - length).unwrap_or(0)
}

#[test]
fn random_operations_agree_with_a_sorted_set_over_the_whole_range() {
    for seed in 0..120 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let (time_bits, rank_bits) = (rng.random_range(0..=64), rng.random_range(0..=64));
        let mut now = [0, rng.random(), u64::MAX - 1000][seed as usize % 3];
        let (mut pair, mut cursor) = (Pair::new(), Cursor::default());
        for _ in 0..150 {
            let operation = rng.random_range(0..100);
            for _ in 0..=skewed(&mut rng, 9) {
                let (delay, rank) = (skewed(&mut rng, time_bits), skewed(&mut rng, rank_bits));
                match operation {
                    0..30 => pair.push(now.saturating_add(delay), rank),
                    30..35 => pair.push(now.saturating_sub(delay), !rank),
                    35..40 => pair.push(rng.random(), rank),
                    40..60 => {
                        now = pair.pop().unwrap_or(now);
                        pair.push(now.saturating_add(delay), rank);
                    }
                    60..90 => now = pair.pop().unwrap_or(now),
                    90..94 => _ = pair.peek(),
                    94..99 => cursor = pair.sweep(cursor, 3).unwrap_or_default(),
                    _ => {
                        pair.calendar.clear();
                        pair.model.clear();
                    }
                }
            }
        }
        pair.drain();
    }
}

#[test]
fn periodic_entries_agree_with_a_sorted_set_in_lanes_and_out() {
    for seed in 0..40 {
        let mut rng = Pcg64::seed_from_u64(seed);
        // Up to twice as many periods as lanes. Short ones make times tie.
        let periods: Vec<u64> = (0..=seed % 16).map(|_| 1 + skewed(&mut rng, 12)).collect();
        let (mut pair, mut cursor, mut now) = (Pair::new(), Cursor::default(), 0);
        for _ in 0..200 {
            let operation = rng.random_range(0..100);
            let period = periods[rng.random_range(0..periods.len())];
            for _ in 0..=skewed(&mut rng, 8) {
                // One in eight is out of order among its ties.
                let rank = pair.pushed | u64::from(rng.random_ratio(1, 8)) << 63;
                match operation {
                    0..30 => pair.push_periodic(now, period, rank),
                    30..40 => pair.push(now + skewed(&mut rng, 12), rank),
                    40..70 => {
                        now = pair.pop().unwrap_or(now);
                        pair.push_periodic(now, period, rank);
                    }
                    70..92 => now = pair.pop().unwrap_or(now),
                    92..99 => cursor = pair.sweep(cursor, 5).unwrap_or_default(),
                    _ => {
                        pair.calendar.clear();
                        pair.model.clear();
                    }
                }
            }
        }
        pair.drain();
    }
}

#[test]
fn entries_of_one_period_pass_the_tiers_by() {
    let mut pair = Pair::new();
    (0..1000).for_each(|now| pair.push_periodic(now, 1000, 0));
    // The first had no company yet.
    pair.pop();
    assert!(pair.calendar.waiting.is_empty() && pair.calendar.open.entries.is_empty());
    pair.drain();
}

#[test]
fn every_entry_is_shown_once_before_it_comes_out() {
    let mut pair = Pair::new();
    for now in 0..500 {
        pair.push_periodic(now, 1000, 0);
        pair.push_periodic(now, 1000, 1);
        pair.push(900 + 2 * now, 2);
    }
    let mut shown = BTreeSet::new();
    while let Some(first) = pair.calendar.peek_and_show(|batch| {
        assert!(batch.iter().all(|entry| shown.insert(entry.item)));
    }) {
        assert!(shown.contains(&first.item));
        pair.pop();
    }
    assert_eq!(shown.len(), 1500);
}

#[test]
fn a_whole_sweep_sees_every_waiting_entry() {
    for seed in 0..40 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut pair = Pair::new();
        for _ in 0..3000 {
            pair.push(skewed(&mut rng, 64), skewed(&mut rng, 64));
        }
        let mut cursor = Some(Cursor::default());
        while let Some(from) = cursor {
            cursor = pair.sweep(from, 2);
        }
        assert_eq!(pair.calendar.len(), 1500);
        pair.drain();
    }
}

#[test]
fn earlier_entries_after_a_far_one_was_peeked_do_not_pile_up_among_the_open_ones() {
    let mut pair = Pair::new();
    pair.push(u64::MAX - 1, 0);
    pair.peek();
    for time in (0..10_000).rev() {
        pair.push(time, 0);
        assert!(pair.calendar.upcoming().len() <= 2 * MIN_OPENING);
    }
    pair.drain();
}

#[test]
fn many_equal_keys_all_come_out() {
    let mut pair = Pair::new();
    for _ in 0..10_000 {
        pair.push(7, 7);
    }
    pair.push(7, 6);
    pair.push(8, 0);
    pair.drain();
}
