use std::time::Duration;

use super::clock::Wall;

/// Readings closer together than this are wasted.
const FINE: Duration = Duration::from_micros(100);
/// Bounds the overshoot when cheap events are followed by expensive ones.
const LONGEST_STRIDE: u32 = 32;

/// A wall time to stop simulating at. Reading a clock costs about as much as a cheap event, so the
/// cheaper the events are, the fewer readings are taken.
#[derive(Default)]
pub(super) struct Deadline {
    pub(super) at: Duration,
    read_at: Duration,
    stride: u32,
    countdown: u32,
}

impl Deadline {
    pub(super) fn new(now: Duration, at: Duration) -> Self {
        Self {
            at,
            read_at: now,
            stride: 1,
            countdown: 1,
        }
    }

    /// Counts an event. False if it is time to ask again.
    #[inline]
    pub(super) fn count(&mut self) -> bool {
        self.countdown = self.countdown.saturating_sub(1);
        self.countdown > 0
    }

    /// The answer is no before the first event, so that the world always moves.
    pub(super) fn has_passed(&mut self, wall: &mut Wall) -> bool {
        if self.countdown > 0 {
            return false;
        }
        let now = wall.now();
        self.stride = if now - self.read_at < FINE {
            (self.stride * 2).min(LONGEST_STRIDE)
        } else {
            (self.stride / 2).max(1)
        };
        self.countdown = self.stride;
        self.read_at = now;
        now >= self.at
    }
}
