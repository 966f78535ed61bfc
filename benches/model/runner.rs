//! Takes samples from a contender, and keeps count of what it fired.

use super::{delays::noise, workload::Workload};

/// The component that every handler touches.
#[derive(Default)]
pub(crate) struct Body {
    position: f64,
    velocity: f64,
    visited: u64,
    visits: u32,
}

/// What has fired so far, in a form that leaves out only the order within one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) events: u64,
    times_in_order: u64,
    who_and_when: u64,
}

impl Tally {
    /// The work of every handler, apart from scheduling.
    #[inline]
    pub(crate) fn visit(&mut self, now: u64, id: u32, body: &mut Body) {
        body.position += body.velocity * now.wrapping_sub(body.visited) as i64 as f64;
        body.visited = now;
        body.visits = body.visits.wrapping_add(1);
        self.events += 1;
        self.times_in_order = self.times_in_order.rotate_left(7).wrapping_add(now);
        self.who_and_when = self.who_and_when.wrapping_add(noise(now, id));
    }
}

/// A workload, running on one scheduler.
pub(crate) trait Contender {
    /// Untimed work that must come before running to `limit`.
    fn prepare(&mut self, _limit: u64) {}
    /// Fires what is due by `limit`, inclusive.
    fn run_until(&mut self, limit: u64);
    fn tally(&mut self) -> Tally;
}

/// A contender, and how far it runs for each sample.
pub(crate) struct Runner {
    contender: Box<dyn Contender>,
    now: u64,
    untimed: u64,
    timed: u64,
}

impl Runner {
    /// Each sample times about so many `events`.
    pub(crate) fn new(contender: Box<dyn Contender>, workload: &Workload, events: u64) -> Self {
        // The others' turns empty the cache. A world that fits there is brought back first.
        let refill = match u64::from(workload.entities()) {
            entities @ ..=200_000 => (2 * entities).max(20_000),
            _ => 20_000,
        };
        Self {
            contender,
            now: 0,
            untimed: workload.span_of(refill),
            timed: workload.span_of(events),
        }
    }

    /// Seconds per event over the next stretch of the run, by the stopwatch `seconds`.
    pub(crate) fn sample(&mut self, seconds: impl FnOnce(&mut dyn FnMut()) -> f64) -> f64 {
        let start = self.now + self.untimed;
        self.now = start + self.timed;
        self.contender.prepare(self.now);
        self.contender.run_until(start);
        let before = self.tally().events;
        let taken = seconds(&mut || self.contender.run_until(self.now));
        taken / (self.tally().events - before) as f64
    }

    pub(crate) fn tally(&mut self) -> Tally {
        self.contender.tally()
    }
}
