//! How much work the calendar does for the same, correct, order.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::super::bucket::CHUNK;
use super::super::sort::{FEW, Sorter, settle_last};
use super::super::{Branch, Calendar, Cursor, Entry, FREE_MOVES, MAX_OPENING, MIN_OPENING};
use super::skewed;

fn entry(time: u64, rank: u64) -> Entry {
    Entry {
        time,
        rank,
        item: 0,
    }
}

/// A calendar's only entry is open from the start. This has had one, and keeps another.
fn with_one_waiting(time: u64) -> Calendar {
    let mut calendar = Calendar::new();
    calendar.push(entry(0, 0));
    calendar.push(entry(time, 0));
    calendar.advance();
    calendar
}

/// Entries a thousand ticks apart, with the first `opening` or so open.
fn opened(count: u64, opening: usize) -> Calendar {
    let mut calendar = with_one_waiting(1000);
    (2..=count).for_each(|n| calendar.push(entry(n * 1000, 0)));
    calendar.opening = opening;
    calendar.peek();
    calendar
}

/// Pops all that is open, and opens more.
fn reopen(calendar: &mut Calendar) {
    while !calendar.upcoming().is_empty() {
        calendar.advance();
    }
    calendar.peek();
}

/// Pushes an entry just behind this many open ones.
fn push_behind(calendar: &mut Calendar, passed: usize) {
    let open = calendar.upcoming();
    let ahead = open[open.len() - passed];
    calendar.push(entry(ahead.time, ahead.rank + 1));
}

#[test]
fn upcoming_shows_what_comes_next() {
    let mut calendar = opened(100, MIN_OPENING);
    let upcoming: Vec<u64> = calendar.upcoming().iter().map(|e| e.time).collect();
    assert!(upcoming.len() > MIN_OPENING / 2);
    for time in upcoming.into_iter().rev() {
        assert_eq!(calendar.peek().unwrap().time, time);
        calendar.advance();
    }
}

#[test]
fn undisturbed_openings_grow_gradually_up_to_the_most() {
    for (start, next) in [(1024, 1152), (MAX_OPENING - 1, MAX_OPENING)] {
        let mut calendar = with_one_waiting(1);
        // 64 buckets of 200.
        (1..12_800).for_each(|n| calendar.push(entry(((n % 64) << 20) + 1, n)));
        calendar.opening = start;
        for opening in [start, next] {
            reopen(&mut calendar);
            assert_eq!(calendar.opening, opening);
            assert_eq!(calendar.upcoming().len(), opening / 200 * 200);
        }
    }
}

#[test]
fn an_opening_grows_only_if_over_a_quarter_of_it_was_needed() {
    for (count, grows) in [(32, false), (33, true)] {
        let mut calendar = opened(count, 128);
        calendar.push(entry(u64::MAX, 0));
        reopen(&mut calendar);
        assert_eq!(calendar.opening > 128, grows);
    }
}

#[test]
fn the_next_opening_follows_how_much_was_moved_in_this_one() {
    use std::cmp::Ordering::{Equal, Greater, Less};
    for (eighths, change) in [(3, Greater), (4, Equal), (8, Equal), (9, Less)] {
        let mut calendar = opened(2000, 128);
        let before = calendar.opening;
        for _ in 0..eighths {
            push_behind(&mut calendar, FREE_MOVES + before / 8);
        }
        reopen(&mut calendar);
        assert_eq!(calendar.opening.cmp(&before), change, "{eighths}/8");
        assert!(calendar.opening > before / 2);
    }
}

#[test]
fn what_is_open_is_closed_once_moves_cost_more_than_opening_it_again() {
    let mut calendar = opened(2000, 128);
    let opening = calendar.opening;
    for _ in 0..16 {
        push_behind(&mut calendar, FREE_MOVES + opening / 4);
    }
    assert!(!calendar.upcoming().is_empty());
    push_behind(&mut calendar, FREE_MOVES + 1);
    assert!(calendar.upcoming().is_empty());
    assert_eq!(calendar.opening, opening / 2);
}

#[test]
fn pushes_at_the_very_front_are_free_until_they_double_the_opening() {
    let mut calendar = opened(2000, 128);
    while calendar.upcoming().len() < 2 * calendar.opening {
        let before = calendar.upcoming().len();
        calendar.push(entry(0, 0));
        assert_eq!(calendar.upcoming().len(), before + 1);
    }
    calendar.push(entry(0, 0));
    assert!(calendar.upcoming().is_empty());
}

#[test]
fn a_sweep_sees_each_entry_once_and_a_chunk_at_a_time() {
    let mut rng = Pcg64::seed_from_u64(1);
    for time_bits in [0, 10, 64] {
        let mut calendar = Calendar::new();
        for item in 0..3000 {
            let (time, rank) = (skewed(&mut rng, time_bits), skewed(&mut rng, 64));
            calendar.push(Entry { time, rank, item });
        }
        let (mut seen, mut cursor) = (vec![false; 3000], Some(Cursor::default()));
        while let Some(from) = cursor {
            let mut in_this_call = 0;
            cursor = calendar.sweep(from, |entries| {
                for entry in &*entries {
                    assert!(!std::mem::replace(&mut seen[entry.item as usize], true));
                }
                in_this_call += entries.len();
                entries.len()
            });
            assert!(in_this_call <= CHUNK);
        }
        assert!(seen.iter().all(|&seen| seen));
    }
}

#[test]
fn a_crowd_is_spread_as_it_arrives_so_that_no_peek_has_to() {
    let mut calendar = Calendar::new();
    (0..1000).for_each(|time| calendar.push(entry(time, 0)));
    assert!(matches!(calendar.waiting, Branch::Tier(_)));
}

#[test]
fn presorting_leaves_insertion_little_to_do() {
    let mut rng = Pcg64::seed_from_u64(2);
    let shapes: [fn(&mut Pcg64) -> Entry; 4] = [
        |rng| entry(rng.random(), 0),
        |rng| entry(7, rng.random()),
        |rng| entry(skewed(rng, 64), rng.random()),
        |rng| entry(rng.random_range(5..9), skewed(rng, 64)),
    ];
    for shape in shapes {
        let mut entries: Vec<Entry> = (0..500).map(|_| shape(&mut rng)).collect();
        Sorter::new().presort(&mut entries);
        for last in 0..entries.len() {
            let entry = entries[last];
            assert!(settle_last(&mut entries[..=last], entry) < FEW);
        }
    }
}

#[test]
fn a_long_chain_of_chunks_is_dropped_without_recursion() {
    let mut calendar = Calendar::new();
    (0..200_000).for_each(|_| calendar.push(entry(7, 7)));
    assert_eq!(calendar.len(), 200_000);
    let small_stack = std::thread::Builder::new().stack_size(32 * 1024);
    small_stack
        .spawn(|| drop(calendar))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_sweep_that_empties_the_tiers_gives_them_back() {
    let mut calendar = with_one_waiting(1);
    (2..1000).for_each(|time| calendar.push(entry(time, 0)));
    let mut cursor = Some(Cursor::default());
    while let Some(from) = cursor {
        cursor = calendar.sweep(from, |_| 0);
    }
    assert_eq!(calendar.len(), 0);
    assert!(matches!(calendar.waiting, Branch::Bucket(_)));
}

#[test]
fn room_for_all_that_can_be_open_is_reserved_at_the_peak() {
    let calendar = opened(20_000, MIN_OPENING);
    assert!(calendar.open.entries.capacity() > 2 * MAX_OPENING);
    assert!((20_000..30_000).contains(&calendar.reserved));
}
