//! Gives the scheduler and a plain model of the rules the same random operations, and compares
//! every answer. `SEEDS=1000 cargo test --workspace --test kernel random` searches further.

mod compare;
mod dice;
mod model;
mod pair;

use hecs_desk::Event;
use serde::{Deserialize, Serialize};

use dice::{Dice, Shape};
use pair::Pair;

/// An event whose kind, priority and class are drawn apart, so that one kind mixes them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Probe {
    kind: u16,
    priority: i8,
    system: bool,
    payload: u32,
}

impl Event for Probe {
    type Kind = u16;

    fn kind(&self) -> u16 {
        self.kind
    }

    fn priority(&self) -> i8 {
        self.priority
    }

    fn is_system(&self) -> bool {
        self.system
    }
}

const PLAIN: Shape = Shape {
    operations: 600,
    entities: 6,
    kinds: 4,
    burst: 3,
    delay_bits: 0..=6,
    delay_unit: 1,
    rates: &[0.0, 0.25, 0.5, 1.0, 2.0, 4.0],
    instant_limit: 10_000_000,
    start: 0,
};

const ODD_RATES: &[f64] = &[0.0, 0.001, 0.1, 0.3, 1.0 / 3.0, 0.999, 1.0, 1.1, 3.0, 7.7];

fn agree(shape: Shape, seeds: u64) {
    let seeds = std::env::var("SEEDS").map_or(seeds, |seeds| seeds.parse().unwrap());
    let mut fired = 0;
    for seed in 0..seeds {
        fired += Pair::new(Dice::new(shape.clone(), seed)).run();
    }
    let floor = seeds * shape.operations / 20;
    assert!(fired > floor, "{fired} events are too few to show much");
}

#[test]
fn agrees_when_most_events_tie() {
    agree(PLAIN, 30);
}

#[test]
fn agrees_at_odd_rates() {
    let shape = Shape {
        rates: ODD_RATES,
        delay_bits: 0..=12,
        ..PLAIN
    };
    agree(shape, 30);
}

#[test]
fn agrees_on_entities_with_hundreds_of_events() {
    let shape = Shape {
        entities: 2,
        kinds: 60,
        burst: 200,
        delay_bits: 2..=14,
        rates: ODD_RATES,
        ..PLAIN
    };
    agree(shape, 4);
}

#[test]
fn agrees_on_hundreds_of_entities() {
    let shape = Shape {
        operations: 1500,
        entities: 400,
        burst: 100,
        delay_bits: 10..=34,
        ..PLAIN
    };
    agree(shape, 2);
}

/// A first delay and a round period share a word, if both are below about four minutes.
#[test]
fn agrees_on_round_periods_of_up_to_an_hour() {
    let shape = Shape {
        entities: 30,
        kinds: 10,
        delay_bits: 21..=28,
        delay_unit: hecs_desk::Span::hz(72_000).ticks(),
        rates: &[1.0, 1.0, 0.5],
        ..PLAIN
    };
    agree(shape, 10);
}

#[test]
fn agrees_over_the_whole_range_of_times_and_rates() {
    const TINY: f64 = 1.0 / (1_u64 << 40) as f64;
    let shape = Shape {
        operations: 300,
        delay_bits: 0..=64,
        rates: &[0.0, TINY, 0.001, 0.3, 1.0, 1.1, 999_999.9, 1e6],
        ..PLAIN
    };
    agree(shape, 40);
}

#[test]
fn agrees_up_to_the_last_tick() {
    let shape = Shape {
        operations: 300,
        delay_bits: 0..=9,
        start: u64::MAX - 1000,
        ..PLAIN
    };
    agree(shape, 20);
}

#[test]
fn agrees_on_when_an_instant_has_stalled() {
    let shape = Shape {
        delay_bits: 0..=2,
        instant_limit: 2,
        ..PLAIN
    };
    agree(shape, 20);
}
