//! Running a network that has a scheduler to itself.

use hecs::Entity;

use super::endless::Ending;
use super::idle::Idleness;
use super::until::{Goal, Until};
use super::{Deaf, Queues};
use crate::Time;
use crate::queueing::{Client, Error, Notice, QueueEvent};

/// Events between two sweeps with no listener, and at least between two looks at a run's progress.
const STRIDE: u64 = 64;

impl Queues<'_> {
    /// Runs the network. It can be changed and run on afterwards.
    ///
    /// This is for a model that runs alone, as in
    /// [`replicate_with`](crate::queueing::Model::replicate_with). In a game, the `Sim` runs it.
    ///
    /// # Errors
    /// [`Error::Overloaded`], [`Error::Deadlock`], [`Error::Stalled`], [`Error::Endless`], or
    /// [`Error::Invalid`] for a negative or NaN time.
    pub fn run(&mut self, until: Until) -> Result<(), Error> {
        self.drive(&until, None::<&mut Deaf<QueueEvent>>)
    }

    /// As [`run`](Self::run), and tells `listener` of all that happens.
    ///
    /// # Errors
    /// As [`run`](Self::run), and whatever the listener returns.
    pub fn run_with(
        &mut self,
        until: Until,
        mut listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.drive(&until, Some(&mut listener))
    }

    /// From a listener, ends the run once the event in hand has been dealt with.
    pub fn stop(&mut self) {
        self.stopping = true;
    }

    fn drive<L>(&mut self, until: &Until, mut listener: Option<&mut L>) -> Result<(), Error>
    where
        L: FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    {
        self.reclaim();
        let listening = listener.is_some();
        if self.delivering {
            return Err(Error::invalid("", "a listener cannot start a run"));
        }
        let mut ending = Ending::new(until, self.state(), listening)?;
        let (timed, network) = (until.goal == Goal::Time, self.entity());
        let (mut events, limit) = (0_u64, ending.limit);
        let (mut idleness, mut next_look) = (Idleness::default(), STRIDE);
        self.stopping = false;
        while !self.stopping {
            if !timed && ending.is_reached(self.state()) {
                break;
            }
            if !timed && idleness.is_idle(self) {
                return ending.check_range(self.state());
            }
            // With a time limit, `step_until` would move the clock on past the end of the run.
            let ends =
                !timed && limit != Time::NEVER && self.scheduler.next_time(self.world).is_none();
            let stepped = if ends {
                Ok(None)
            } else {
                self.scheduler.step_until(self.world, limit)
            };
            // Read in place: moving what was only just written stalls the processor.
            let fired = match &stepped {
                Ok(Some(fired)) => fired,
                Ok(None) if !timed && self.sweep_all()? => continue,
                Ok(None) => return ending.check_range(self.state()),
                Err(error) => return Err(self.explain(error.clone())),
            };
            events += 1;
            let checks = events.is_multiple_of(STRIDE);
            if fired.event.network == network {
                self.act(
                    fired.entity,
                    fired.event,
                    listening || checks,
                    listener.as_deref_mut(),
                )?;
            } else if let Some(listener) = &mut listener {
                super::handle_with(self.world, self.scheduler, *fired, &mut **listener)?;
            } else {
                super::handle(self.world, self.scheduler, *fired)?;
            }
            if events == next_look && limit == Time::NEVER {
                // A look may pass all the sources, so there are at least as many events to each.
                next_look += STRIDE.max(self.state().sources.len() as u64);
                ending.check_progress(self.state(), events, self.now())?;
            }
        }
        Ok(())
    }

    /// Frees the places of all despawned clients, and says whether there were any.
    fn sweep_all(&mut self) -> Result<bool, Error> {
        self.change(|engine| {
            (0..engine.state.jobs.slots.len())
                .filter(|_| engine.sweep())
                .count()
                > 0
        })
    }

    /// Words a loop in zero time in terms of the model.
    #[cold]
    fn explain(&self, error: crate::Error) -> Error {
        let crate::Error::Stalled { time, entity, .. } = error else {
            return error.into();
        };
        let (state, place) = (self.state(), self.place_of(entity));
        let name = state
            .part(place.into())
            .map(|part| state.identity(part).0.to_owned());
        Error::Stalled {
            time,
            name: name.unwrap_or_default(),
        }
    }

    fn place_of(&self, entity: Entity) -> Entity {
        let client = self.world.get::<&Client>(entity).ok();
        client
            .and_then(|client| self.network.client(&client)?.station)
            .unwrap_or(entity)
    }
}
