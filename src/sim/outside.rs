//! What a step asks of real time and of a recording. Both are built on `Sim`, so it holds them as
//! `dyn`, and a game that uses neither compiles neither.

use std::any::Any;

use hecs::{Entity, World};

#[cfg(feature = "save")]
use super::Input;
use super::Sim;
use crate::{Error, Event, Fired, Scheduler, Time};

/// Keeps pace with the wall clock, and brings in what comes by it: frames, senders and wall timers.
///
/// It never fires an event. It says how far the step may go, and [delivers](Sim::deliver) input.
pub(crate) trait Pacing<E: Event>: Any + Send {
    /// Waits until the world may run, and returns the time up to which it may. `None` ends the step.
    fn plan(&mut self, sim: &mut Sim<E>, limit: Time) -> Result<Option<Time>, Error>;

    /// Sees each event before it is handled. False if the plan no longer holds.
    fn saw(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) -> bool;

    /// Nothing is due by the planned time, or by the step's limit. True if the step is to go on.
    fn ran_dry(&mut self, sim: &mut Sim<E>, is_at_limit: bool) -> bool;

    fn role(&self) -> Role;

    /// Whether input may have come since the plan was made.
    fn has_input(&self) -> bool;

    /// Whether it wants [`saw_visits`](Self::saw_visits).
    fn watches_visits(&self) -> bool;

    fn saw_visits(&mut self, members: &[Entity], now: Time);

    /// Accounts for the wall time so far, around a call that changes how time is counted.
    fn read_clock(&mut self, sim: &mut Sim<E>);

    /// Takes the world events that senders have queued, for a snapshot to hold.
    #[cfg(feature = "save")]
    fn take_world_inputs(&mut self) -> Vec<Input<E>>;

    /// A seek has moved the world's clock, so nothing that was owed still holds.
    fn follow_jump(&mut self, now: Time);

    /// Real time goes on from the end of a fast-forward. The wall time that it took is not owed.
    fn follow_arrival(&mut self, now: Time);

    fn follow_rewind(&mut self, now: Time);

    /// Lets go of the entities that a rewound world lacks, since it will give their handles to others.
    fn drop_old_handles(&mut self, world: &World);
}

/// The part that a pacer has in each step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    None,
    /// It sees the event.
    Watches,
    /// Without real time, it is also asked for input first.
    Polls,
}

/// Records the input, or replays it among the events.
pub(crate) trait Recorder<E: Event>: Any + Send {
    /// Until so many world events have fired, a step need not go through it.
    fn due(&self) -> u64;

    /// Takes the place of the scheduler's step. A seek ignores `limit`, and gives `None` when it has
    /// put the world back or has arrived.
    fn step_until(&mut self, sim: &mut Sim<E>, limit: Time) -> Result<Option<Fired<E>>, Error>;

    /// Notes an input that is about to be sent. False if a replay has no room for it.
    fn record(&mut self, scheduler: &mut Scheduler<E>, target: Entity, event: &E) -> bool;

    /// When the next recorded input is due.
    fn next_time(&self) -> Option<Time>;

    fn is_replaying(&self) -> bool;

    fn is_seeking(&self) -> bool;

    /// Whether it plays a world file's journal. Input then waits, and it is dropped when it has arrived.
    fn is_recovering(&self) -> bool {
        false
    }

    /// Takes up a game that was rewound. False if it is not the recorded one.
    fn follow_rewind(&mut self, scheduler: &mut Scheduler<E>) -> bool;
}

/// Keeps the game in a world file. It is called only between events.
#[cfg(feature = "keep")]
pub(crate) trait Journal<E: Event>: Any + Send {
    /// Notes how far the game has come, and says in `journal_due` when it must be called again.
    fn tend(&mut self, sim: &mut Sim<E>) -> Result<(), Error>;

    /// Notes an input that is about to be sent, and takes its promise.
    fn note(&mut self, sim: &mut Sim<E>, input: &mut Input<E>);
}

impl<E: Event> Sim<E> {
    /// Lends out the pacer, if there is one. The next step asks it for a new plan.
    pub(crate) fn with_pacer<R>(
        &mut self,
        call: impl FnOnce(&mut dyn Pacing<E>, &mut Self) -> R,
    ) -> Option<R> {
        self.replan();
        let mut pacer = self.pacer.take()?;
        let result = call(&mut *pacer, self);
        self.pacer = pacer.into();
        Some(result)
    }

    /// Lends out the recorder, if one has started.
    pub(crate) fn with_recorder<R>(
        &mut self,
        call: impl FnOnce(&mut dyn Recorder<E>, &mut Self) -> R,
    ) -> Option<R> {
        let mut recorder = self.control.recorder.take()?;
        let result = call(&mut *recorder, self);
        self.set_recorder(Some(recorder));
        Some(result)
    }

    #[cfg(feature = "keep")]
    pub(crate) fn with_journal<R>(
        &mut self,
        call: impl FnOnce(&mut dyn Journal<E>, &mut Self) -> R,
    ) -> Option<R> {
        let mut journal = self.control.journal.take()?;
        let result = call(&mut *journal, self);
        self.control.journal = Some(journal);
        Some(result)
    }

    pub(super) fn tend_journal(&mut self) -> Result<(), Error> {
        #[cfg(feature = "keep")]
        if let Some(tended) = self.with_journal(|journal, sim| journal.tend(sim)) {
            self.control.find_due();
            tended?;
        }
        Ok(())
    }

    pub(crate) fn set_recorder(&mut self, recorder: Option<Box<dyn Recorder<E>>>) {
        self.control.recorder = recorder;
        self.control.find_due();
        self.replan();
    }

    /// Starts the recording, if one is wanted and has not started. A failure switches it off, so
    /// that the game can go on.
    pub(crate) fn start_recording(&mut self) -> Result<(), Error> {
        if self.control.recorder.is_none()
            && let Some(start) = self.control.start_recorder.take()
        {
            let recorder = start(self)?;
            self.control.start_recorder = Some(start);
            self.set_recorder(Some(recorder));
        }
        Ok(())
    }
}
