//! The loop of a model that runs alone.
//!
//! It stands where a game's loop would. It keeps the network open and calls the listener itself,
//! which is much cheaper than to open the network for each event and each notice, as the layer must.

use hecs::Entity;

use super::endless::Ending;
use super::idle::Idleness;
use super::until::{Goal, Until};
use crate::Time;
use crate::queueing::engine::Audience;
use crate::queueing::event::Action;
use crate::queueing::queues::Progress;
use crate::queueing::{Error, Notice, Queues};

/// Events between two sweeps with no listener, and at least between two looks at a run's progress.
const STRIDE: u64 = 64;

/// A listener that causes more notices than this, and 16 for each client, is taken to be in a loop.
const NOTICE_LIMIT: u64 = 1_000_000;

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
        self.run_for(Audience::Nobody, &until, |_, _| Ok(()))
    }

    /// As [`run`](Self::run), and tells `listener` of all that happens.
    ///
    /// # Errors
    /// As [`run`](Self::run), and whatever the listener returns. The next run tells the notices that
    /// were left unheard.
    pub fn run_with(
        &mut self,
        until: Until,
        listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.run_for(Audience::Listener, &until, listener)
    }

    /// From a listener, ends the run once the event in hand has been dealt with.
    pub fn stop(&mut self) {
        if self.progress == Progress::Running {
            self.progress = Progress::Stopping;
        }
    }

    fn run_for(
        &mut self,
        audience: Audience,
        until: &Until,
        mut listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.audience == Audience::Game || self.progress != Progress::NotRunning {
            return Err(Error::invalid(
                "",
                "a game or a listener cannot start a run",
            ));
        }
        let ending = Ending::new(until, self.state(), audience == Audience::Listener)?;
        (self.audience, self.progress) = (audience, Progress::Running);
        let result = self.step_to(ending, until.goal == Goal::Time, &mut listener);
        // The next run may have a listener, for what is done until then.
        (self.audience, self.progress) = (Audience::Listener, Progress::NotRunning);
        result
    }

    fn step_to(
        &mut self,
        mut ending: Ending<'_>,
        timed: bool,
        listener: &mut impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut events, limit) = (0_u64, ending.limit);
        let (mut idleness, mut next_look) = (Idleness::default(), STRIDE);
        self.tell(listener)?;
        while self.progress == Progress::Running {
            if !timed && ending.is_reached(self.state()) {
                break;
            }
            if !timed && idleness.is_idle(self) {
                return ending.check_range(self.state());
            }
            // With a time limit, `step_until` would move the clock on past the end of the run.
            let (world, scheduler) = self.sim.parts();
            let ends = !timed && limit != Time::NEVER && scheduler.next_time(world).is_none();
            let stepped = if ends {
                Ok(None)
            } else {
                self.sim.step_until(limit)
            };
            // Read in place: moving what was only just written stalls the processor.
            let fired = match &stepped {
                Ok(Some(fired)) => fired,
                Ok(None) if !timed && self.sweep_all()? => {
                    self.tell(listener)?;
                    continue;
                }
                Ok(None) => return ending.check_range(self.state()),
                Err(crate::Error::Stalled { entity, .. }) => return Err(self.stalled(*entity)),
                Err(error) => return Err(error.clone().into()),
            };
            events += 1;
            let mut engine = self.engine();
            if let Action::Timer(kind, index) = fired.event.action {
                engine.fire(fired.entity, kind, index);
            }
            if engine.audience == Audience::Listener || events.is_multiple_of(STRIDE) {
                engine.sweep();
            }
            engine.settle();
            if !engine.state.notices.is_empty() || engine.state.fault.is_some() {
                let fault = engine.state.fault.take();
                let heard = self.tell(listener);
                fault.map_or(heard, Err)?;
            }
            if events == next_look && limit == Time::NEVER {
                // A look may pass all the sources, so there are at least as many events to each.
                next_look += STRIDE.max(self.state().sources.len() as u64);
                ending.check_progress(self.state(), events, self.now())?;
            }
        }
        Ok(())
    }

    /// Tells the listener the notices that are waiting, and those that it causes.
    fn tell(
        &mut self,
        listener: &mut impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let state = self.state();
        let limit = NOTICE_LIMIT + state.notices.len() as u64 + 16 * u64::from(state.jobs.len());
        for _ in 0..limit {
            let Some((notice, leaving)) = self.engine().next_notice() else {
                return Ok(());
            };
            let heard = match notice.client() {
                Some(client) if !self.world().contains(client) => Ok(()),
                _ => listener(self, notice),
            };
            let mut engine = self.engine();
            if let Some(slot) = leaving {
                engine.dismiss_if_heard(slot);
            }
            engine.state.fault.take().map_or(heard, Err)?;
        }
        let part = self.state().notices.iter().find_map(|it| it.0.part());
        Err(self.stalled(part.unwrap_or(Entity::DANGLING)))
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

    /// The error for a loop in zero time that passes through this part, or this client's station.
    #[cold]
    fn stalled(&self, entity: Entity) -> Error {
        let station = self.client(entity).and_then(|client| client.station);
        let part = self.state().part(station.unwrap_or(entity).into());
        let name = part.map(|part| self.state().identity(part).0.to_owned());
        Error::Stalled {
            time: self.now(),
            name: name.unwrap_or_default(),
        }
    }
}
