//! What the frames of each stage cost. Wall times belong to the view: the world never sees them.

use std::collections::BTreeMap;

use crate::scene::FrameCost;

/// Under this many frames a second, a loop has fallen behind.
pub(super) const SMOOTH: f64 = 25.0;

/// The frames of one stage, added up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    frames: u32,
    /// Seconds of simulating, drawing and free time.
    seconds: [f64; 3],
}

impl Reading {
    pub(super) fn frame_rate(self) -> f64 {
        f64::from(self.frames) / self.seconds.iter().sum::<f64>()
    }

    /// The shares of simulating, drawing and free time.
    pub(super) fn shares(self) -> [f64; 3] {
        self.seconds
            .map(|part| part / self.seconds.iter().sum::<f64>())
    }
}

/// One loop's readings, by the number of balls.
#[derive(Debug, Default)]
pub(super) struct Readings(BTreeMap<u32, Reading>);

impl Readings {
    pub(super) fn add(&mut self, balls: u32, cost: FrameCost) {
        let parts = [cost.simulate, cost.draw, cost.free].map(|part| part.as_secs_f64());
        if parts == [0.0; 3] {
            return;
        }
        let reading = self.0.entry(balls).or_default();
        reading.frames += 1;
        reading.seconds = [0, 1, 2].map(|part| reading.seconds[part] + parts[part]);
    }

    /// Each reading, at the base-2 logarithm of its number of balls.
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = (f64, Reading)> {
        self.0
            .iter()
            .map(|(&balls, &reading)| (f64::from(balls).log2(), reading))
    }

    /// Where the frame rate falls under 25 for good, on the same scale. A dip that it recovers from
    /// is some other program's doing.
    pub(super) fn limit(&self) -> Option<f64> {
        let mut slow: Option<(f64, f64)> = None;
        for (x, reading) in self.iter().rev() {
            let rate = reading.frame_rate();
            if rate >= SMOOTH {
                return slow.map(|(far, low)| x + (far - x) * (rate - SMOOTH) / (rate - low));
            }
            slow = Some((x, rate));
        }
        slow.map(|(x, _)| x)
    }
}
