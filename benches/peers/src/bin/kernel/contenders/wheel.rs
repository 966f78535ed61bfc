//! The `hierarchical_hash_wheel_timer` crate, through its lowest and fastest interface.

use std::time::Duration;

use hecs_desk::Span;
use hierarchical_hash_wheel_timer::wheels::{Skip, quad_wheel::QuadWheelWithOverflow};

use crate::model::{
    game::{Entry, Sink},
    queue::Queue,
    workload::Stamp,
};

const MILLISECOND: u64 = Span::from_millis(1).ticks();

/// Fires at the end of each millisecond all that fell due within it, in any order.
pub(crate) struct Wheel<S: Stamp> {
    wheel: QuadWheelWithOverflow<Entry<S>>,
    milliseconds: u64,
    ready: Vec<Entry<S>>,
}

impl<S: Stamp> Wheel<S> {
    pub(crate) fn new() -> Self {
        Self {
            wheel: QuadWheelWithOverflow::default(),
            milliseconds: 0,
            ready: Vec::new(),
        }
    }
}

impl<S: Stamp> Sink<S> for Wheel<S> {
    #[inline]
    fn push(&mut self, entry: Entry<S>) {
        match (entry.0.div_ceil(MILLISECOND)).saturating_sub(self.milliseconds) {
            0 => self.ready.push(entry),
            delay => (self.wheel)
                .insert_with_delay(entry, Duration::from_millis(delay))
                .expect("the delay is not zero"),
        }
    }
}

impl<S: Stamp> Queue<S> for Wheel<S> {
    #[inline]
    fn pop(&mut self, limit: u64) -> Option<Entry<S>> {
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
