//! Going to another time: back or ahead to a snapshot, and from there event by event.

use serde::{Serialize, de::DeserializeOwned};

use super::recording::Recording;
use super::system_events::{self, Lifted};
use crate::formats::Point;
use crate::{Error, Event, Fired, Sim, Span, Time};

/// A monitor forgets its visits at a rewind, and needs about this long to measure rates again.
const LEAD_IN: Span = Span::from_secs(1);

/// A seek that is on its way.
pub(super) struct Seek<E> {
    from: Time,
    arrival: Time,
    carried: Vec<Lifted<E>>,
}

impl<E: Event> Recording<E> {
    pub(super) fn seek_progress(&self, now: Time) -> Option<f64> {
        match &self.seek {
            _ if self.wanted.is_some() => Some(0.0),
            Some(seek) => Some((now - seek.from).ratio(seek.arrival - seek.from)),
            None => None,
        }
    }
}

impl<E: Event + Serialize + DeserializeOwned> Recording<E> {
    /// The next world event on the way. None when it has put the world back, or has arrived.
    pub(super) fn go_on_seeking(&mut self, sim: &mut Sim<E>) -> Result<Option<Fired<E>>, Error> {
        if let Some(time) = self.wanted.take()
            && self.begin_seek(sim, time)?
        {
            return Ok(None);
        }
        let arrival = self.seek.as_ref().map_or(Time::ZERO, |seek| seek.arrival);
        let mut result = self.advance(sim, arrival);
        while matches!(&result, Ok(Some(fired)) if fired.ticket.is_system()) {
            result = self.advance(sim, arrival);
        }
        let has_ended = match &result {
            Ok(fired) => fired.is_none(),
            Err(error) => error.downcast_ref::<super::Error>().is_some(),
        };
        if let Some(seek) = self.seek.take_if(|_| has_ended) {
            system_events::put_back(seek.carried, &mut sim.world, &mut sim.scheduler)?;
            if self.goes_live {
                self.drop_future(&sim.scheduler);
            }
        }
        result
    }

    /// True if it went back, or ahead, to a snapshot.
    fn begin_seek(&mut self, sim: &mut Sim<E>, time: Time) -> Result<bool, Error> {
        self.take_check(sim);
        let has_monitor = sim.pacer.get().is_some_and(|it| it.watches_visits());
        let lead_in = if has_monitor { LEAD_IN } else { Span::ZERO };
        let (world, scheduler) = sim.parts();
        let (here, end) = (Point::of(scheduler), self.end(scheduler));
        let arrival = time.min(end.time).max(self.start().time);
        let from = self.keyframes.before(arrival - lead_in);
        let on_the_way = from.point.is_by(here) && from.inputs <= self.applied;
        let jumps = here.time > arrival || !on_the_way;
        let mut carried = self.seek.take().map_or_else(Vec::new, |seek| seek.carried);
        carried.extend(system_events::lift(world, scheduler));
        if jumps {
            from.snapshot.rewind(world, scheduler)?;
            system_events::lift(world, scheduler);
            (self.applied, self.epoch) = (from.inputs, scheduler.epoch);
        }
        self.end = Some(end);
        self.seek = Some(Seek {
            from: scheduler.now(),
            arrival,
            carried,
        });
        Ok(jumps)
    }
}
