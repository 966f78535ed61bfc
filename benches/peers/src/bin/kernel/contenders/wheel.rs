//! The `hierarchical_hash_wheel_timer` crate, through its lowest and fastest interface.

use std::time::Duration;

use hecs_desk::Span;
use hierarchical_hash_wheel_timer::wheels::{Skip, quad_wheel::QuadWheelWithOverflow};

use crate::model::queue::{Entry, Queue};

const MILLISECOND: u64 = Span::from_millis(1).ticks();

/// Fires at the end of each millisecond all that fell due within it, in any order.
pub(crate) struct Wheel {
    wheel: QuadWheelWithOverflow<Entry>,
    milliseconds: u64,
    ready: Vec<Entry>,
}

impl Wheel {
    pub(crate) fn new() -> Self {
        Self {
            wheel: QuadWheelWithOverflow::default(),
            milliseconds: 0,
            ready: Vec::new(),
        }
    }
}

impl Queue for Wheel {
    #[inline]
    fn push(&mut self, entry: Entry) {
        match (entry.0.div_ceil(MILLISECOND)).saturating_sub(self.milliseconds) {
            0 => self.ready.push(entry),
            delay => (self.wheel)
                .insert_with_delay(entry, Duration::from_millis(delay))
                .expect("the delay is not zero"),
        }
    }

    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry> {
        while self.ready.is_empty() {
            let left = limit.div_ceil(MILLISECOND) - self.milliseconds;
            match self.wheel.can_skip() {
                _ if left == 0 => return None,
                Skip::Empty => return None,
                Skip::Millis(idle) => {
                    let idle = left.min(idle.into());
                    self.wheel.skip(idle as u32);
                    self.milliseconds += idle;
                }
                Skip::None => {
                    self.ready = self.wheel.tick();
                    self.milliseconds += 1;
                }
            }
        }
        self.ready.pop()
    }
}
