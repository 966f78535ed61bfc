//! Going to another time: back or ahead to a snapshot, and from there event by event.

use hecs::World;

use super::{Recording, Request, Step};
use crate::replay::system_events::{self, Lifted};
use crate::replay::{Error, Place};
use crate::{Event, Scheduler, Span, Time};

/// A seek that is on its way.
pub(super) struct Seek<E> {
    from: Time,
    arrival: Time,
    carried: Vec<Lifted<E>>,
}

impl<E: Event, I: Clone> Recording<E, I> {
    /// Moves to a time between the start and the end, or to the nearer of them.
    ///
    /// The next steps go back to a snapshot if they need to, and then return the world's events
    /// and the inputs up to and including `time`, whatever their limit. No system event fires on
    /// the way. Those that the application has pending, such as its next frame, keep the span
    /// they have left, provided that their entity exists at `time`.
    pub fn seek(&mut self, time: Time) {
        if let Some(Request::Seek(goal)) = self.requests.back_mut() {
            *goal = time;
        } else {
            self.seeks += 1;
            self.request(Request::Seek(time));
        }
    }

    /// [`seek`](Self::seek) that does not wait for an earlier one to arrive.
    pub(crate) fn seek_instead(&mut self, time: Time, lead_in: Span) {
        self.lead_in = lead_in;
        self.redirected = self.seeking.is_some();
        self.seek(time);
    }

    pub(crate) fn seek_progress(&self, now: Time) -> Option<f64> {
        match &self.seeking {
            _ if self.seeks > 0 => Some(0.0),
            Some(seek) => Some((now - seek.from).ratio(seek.arrival - seek.from)),
            None => None,
        }
    }

    /// True if it went back, or ahead, to a snapshot.
    pub(super) fn begin_seek(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        time: Time,
    ) -> Result<bool, Error> {
        self.take_check(world, scheduler);
        let (here, end) = (Place::of(scheduler), self.end(scheduler));
        let arrival = time.min(end.time).max(self.start_time());
        let from = self.keyframes.before(arrival - self.lead_in);
        let on_the_way = from.place.is_by(here) && from.inputs <= self.applied;
        let jump = here.time > arrival || !on_the_way;
        let mut carried = self
            .seeking
            .take()
            .map_or_else(Vec::new, |seek| seek.carried);
        carried.extend(system_events::lift(world, scheduler));
        if jump {
            self.jump(arrival - self.lead_in, world, scheduler)?;
        }
        self.end = Some(end);
        let from = scheduler.now();
        self.seeking = Some(Seek {
            from,
            arrival,
            carried,
        });
        Ok(jump)
    }

    /// The next step on the way of a seek. None once there is no seek.
    pub(super) fn go_on_seeking(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Step<E, I>>, Error> {
        while let Some(arrival) = self.seeking.as_ref().map(|seek| seek.arrival) {
            let result = self.advance(world, scheduler, arrival);
            match &result {
                Ok(Some(Step::Event(fired))) if fired.ticket.is_system() => continue,
                Ok(None) | Err(Error::Desync { .. }) => {
                    let carried = self
                        .seeking
                        .take()
                        .into_iter()
                        .flat_map(|seek| seek.carried);
                    system_events::put_back(carried, world, scheduler)?;
                }
                _ => {}
            }
            return result;
        }
        Ok(None)
    }

    /// Goes to the last snapshot at or before `time`, less the application's system events.
    fn jump(
        &mut self,
        time: Time,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        let from = self.keyframes.before(time);
        from.snapshot.rewind(world, scheduler)?;
        system_events::lift(world, scheduler);
        (self.applied, self.epoch) = (from.inputs, scheduler.epoch);
        Ok(())
    }

    /// With a game that is not the recorded one, only a seek can go on.
    pub(super) fn recover(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Step<E, I>, Error> {
        let mut requests = self.requests.iter();
        let Some(seek) = requests.position(|request| matches!(request, Request::Seek(_))) else {
            return Err(self.replaced(scheduler));
        };
        // The requests before it were meant for the other game.
        self.requests.drain(..seek);
        let (input, keyframe) = (self.last_known_place(), self.keyframes.last().place);
        let known = if input.is_by(keyframe) {
            keyframe
        } else {
            input
        };
        self.end = self.end.or(Some(known));
        let carried = system_events::lift(world, scheduler);
        self.jump(self.start_time(), world, scheduler)?;
        let from = scheduler.now();
        self.seeking = Some(Seek {
            from,
            arrival: from,
            carried,
        });
        Ok(Step::Rewound)
    }
}
