//! Chooses the events to time, and shares out the time of the others.
//!
//! A reading of the clock costs nearly as much as a cheap event. So each kind earns credit by the time
//! that it takes, and pays [`PRICE`] for each event that is timed. Expensive kinds are then always timed,
//! and cheap ones now and then. A rare kind is timed whatever its credit.
//!
//! The time between two readings is known exactly. If untimed events lie between them, it is shared
//! among their kinds by their numbers and by what a timed event of each kind has cost lately.

use std::time::Duration;

/// In nanoseconds. Two readings of the clock take about a hundredth of this.
const PRICE: f64 = 5_000.0;
const FIRST_CREDIT: f64 = 16.0 * PRICE;
/// So a kind that has turned cheap is not timed for long.
const MOST_CREDIT: f64 = 4096.0 * PRICE;
/// A kind is timed if so many events have passed since it last was.
const RARE: u64 = 1024;
/// A kind's mean cost is that of at most so many timed events.
const MEMORY: f64 = 256.0;

/// What is known of the cost of one kind.
#[derive(Clone, Debug)]
pub(super) struct Sampler {
    /// The kind is next timed once the monitor has counted this many events of all kinds.
    next_timed: u64,
    last_timed: u64,
    /// Events since the last reading of the clock.
    untimed: u32,
    /// In nanoseconds, as is the mean.
    credit: f64,
    mean: f64,
    samples: f64,
}

impl Sampler {
    pub(super) fn new() -> Self {
        Self {
            next_timed: 0,
            last_timed: 0,
            untimed: 0,
            credit: FIRST_CREDIT,
            mean: 0.0,
            samples: 0.0,
        }
    }

    /// Whether to time an event, which has this number among those of all kinds.
    #[inline]
    pub(super) fn wants(&self, number: u64) -> bool {
        number >= self.next_timed
    }

    #[inline]
    pub(super) fn skip(&mut self) {
        self.untimed += 1;
    }

    pub(super) fn timed(&mut self, number: u64, cost: Duration) {
        self.samples = MEMORY.min(self.samples + 1.0);
        self.mean += (nanos(cost) - self.mean) / self.samples;
        self.last_timed = number;
        self.earn(nanos(cost) - PRICE);
    }

    /// Its claim on the time since the last reading. Above zero just if it had an event since.
    pub(super) fn weight(&self) -> f64 {
        f64::from(self.untimed) * (self.mean + 1.0)
    }

    /// Takes its share of that time.
    pub(super) fn settle(&mut self, share: Duration) {
        self.untimed = 0;
        self.earn(nanos(share));
    }

    fn earn(&mut self, nanos: f64) {
        self.credit = (self.credit + nanos).clamp(0.0, MOST_CREDIT);
        self.next_timed = self.last_timed + if self.credit >= PRICE { 0 } else { RARE };
    }
}

pub(super) fn nanos(duration: Duration) -> f64 {
    duration.as_secs() as f64 * 1e9 + f64::from(duration.subsec_nanos())
}
