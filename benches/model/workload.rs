//! What the entities do, written once for all contenders.

use super::delays::{Delays, noise};

/// So many events are pending. For each that fires, its entity gets another after an exponential delay.
#[derive(Clone)]
pub(crate) struct Workload {
    delays: Delays,
    pending: u32,
    /// They are all messages to one entity. Otherwise each is the one timer of an entity of its own.
    pub(crate) is_mail: bool,
}

impl Workload {
    /// The hold model, with a mean delay of so many seconds.
    pub(crate) fn hold(entities: u32, mean: f64) -> Self {
        Self {
            delays: Delays::exponential(mean),
            pending: entities,
            is_mail: false,
        }
    }

    pub(crate) fn mail(messages: u32) -> Self {
        Self {
            is_mail: true,
            ..Self::hold(messages, 1.0)
        }
    }

    pub(crate) fn entities(&self) -> u32 {
        if self.is_mail { 1 } else { self.pending }
    }

    /// The ticks in which about so many events fire.
    pub(crate) fn span_of(&self, events: u64) -> u64 {
        events * self.delays.mean() / u64::from(self.pending)
    }

    /// When the events are due that an entity has pending at time zero.
    pub(crate) fn opening(&self, id: u32) -> impl Iterator<Item = u64> {
        let events = if self.is_mail {
            0..self.pending
        } else {
            id..id + 1
        };
        events.map(|event| self.delays.running(noise(0, event)))
    }

    /// From an event of this entity to the one that its handler schedules.
    #[inline(always)]
    pub(crate) fn delay(&self, now: u64, id: u32) -> u64 {
        self.delays.draw(noise(now, id))
    }
}
