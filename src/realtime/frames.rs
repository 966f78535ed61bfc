use std::time::Duration;

use hecs::Entity;

use super::{FrameRate, target::Target};
use crate::{Event, Fired};

const SECOND: Duration = Duration::from_secs(1);

/// When the next frame is due, and how long the world may work before it.
pub(super) struct Frames<E> {
    pub(super) screen: Target,
    pub(super) event: E,
    pub(super) rate: FrameRate,
    /// Frames keep to slots counted from here, so that neither rounding nor late wake-ups add up.
    origin: Duration,
    count: u32,
    last: Duration,
    /// How long the last frame took to draw.
    pub(super) drawing: Duration,
    /// How long the world has worked since.
    pub(super) simulating: Duration,
}

impl<E: Event> Frames<E> {
    pub(super) fn new(entity: Entity, event: E, rate: FrameRate) -> Self {
        Self {
            screen: Target::new(entity),
            event,
            rate,
            origin: Duration::ZERO,
            count: 0,
            last: Duration::ZERO,
            drawing: Duration::ZERO,
            simulating: Duration::ZERO,
        }
    }

    pub(super) fn set_rate(&mut self, rate: FrameRate) {
        if rate.ceiling() != self.rate.ceiling() {
            (self.origin, self.count) = (self.last, 1);
        }
        self.rate = rate;
    }

    pub(super) fn is_frame(&self, fired: &Fired<E>) -> bool {
        fired.entity == self.screen.entity() && fired.event.kind() == self.event.kind()
    }

    pub(super) fn shortest_period(&self) -> Duration {
        SECOND / self.rate.ceiling()
    }

    pub(super) fn longest_period(&self) -> Duration {
        SECOND / self.rate.floor()
    }

    /// The earliest wall time for the next frame.
    pub(super) fn slot(&self) -> Duration {
        self.origin + SECOND * self.count / self.rate.ceiling()
    }

    /// When the next frame comes if nothing changes.
    pub(super) fn idle_slot(&self) -> Option<Duration> {
        let period = SECOND.checked_div(self.rate.idle())?;
        Some(self.slot().max(self.last + period))
    }

    /// The world's time in one frame: what the floor leaves, but no less than drawing takes.
    pub(super) fn budget(&self) -> Duration {
        let left = self.longest_period().saturating_sub(self.drawing);
        left.max(self.drawing)
    }

    /// The share of wall time that the world can have.
    pub(super) fn world_share(&self) -> f64 {
        self.budget().div_duration_f64(self.budget() + self.drawing)
    }

    /// Notes a frame that shows the world as of `wall`. Slots that were missed are not made up.
    pub(super) fn take_slot(&mut self, wall: Duration) {
        self.count += 1;
        if self.slot() <= wall {
            (self.origin, self.count) = (wall, 1);
        } else if self.count >= self.rate.ceiling() {
            (self.origin, self.count) = (self.slot(), 0);
        }
        self.last = wall;
        self.simulating = Duration::ZERO;
    }
}
