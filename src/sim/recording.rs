//! Recording a `Sim`, replaying it and seeking in it.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use super::{Sim, tape::Recorded};
use crate::replay::Recording;
use crate::save::{Format, Schema, file};
use crate::{Error, Event, Scheduler, Span, Time};

/// A monitor forgets its visits at a rewind, and needs about this long to measure rates again.
const LEAD_IN: Span = Span::from_secs(1);

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// Starts a new recording at the next step: the game as it is then, and every
    /// [input](Self::input) after it.
    ///
    /// Everything else must follow from the saved world. In particular, the handlers of system events
    /// must leave the world alone, and give an input instead.
    ///
    /// If a component is not in the [schema](Self::set_schema), that step fails, and the game goes on
    /// unrecorded. One that turns up later fails a step at which a snapshot for seeking is due, and
    /// the next goes on without that snapshot.
    ///
    /// ```
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// enum Game { Jump }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// let player = sim.spawn(()).entity();
    /// sim.record();
    ///
    /// let mut jumps = Vec::new();
    /// for second in 1..=4 {
    ///     while let Some(fired) = sim.step_until(Time::from_secs(second))? {
    ///         jumps.push(fired.time);
    ///     }
    ///     match second {
    ///         2 => sim.input(player, Game::Jump),
    ///         3 => sim.seek(Time::ZERO)?,
    ///         _ => {}
    ///     }
    /// }
    /// // Once live, and once again after the seek.
    /// assert_eq!(jumps, [Time::from_secs(2); 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn record(&mut self) {
        self.control.tape.schema = Some(self.schema());
        self.control.tape.recording = None;
        self.scheduler.hosting().attention = true;
    }

    /// Saves the whole recording: as JSON if the name ends in `.json`, and otherwise as binary. An
    /// error or a crash leaves the old file whole.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if nothing is being recorded, or if the file cannot be written or would
    /// not load again.
    pub fn save_recording(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (recording, scheduler) = self.recording_to_store()?;
        Ok(recording.save(path, scheduler)?)
    }

    /// The content of the file that [`save_recording`](Self::save_recording) writes.
    ///
    /// # Errors
    ///
    /// As for `save_recording`.
    pub fn recording_to_bytes(&mut self, format: Format) -> Result<Vec<u8>, Error> {
        let (recording, scheduler) = self.recording_to_store()?;
        Ok(recording.to_bytes(format, scheduler)?)
    }

    /// Replaces the game with the start of a saved recording, at once. The next steps replay it, and
    /// from its end on they record. The layers, the frames and the pause stay.
    ///
    /// A replay is [compared](Self::replay_is_compared) with its recording. If they differ, steps fail
    /// with [`Desync`](crate::replay::Error::Desync) until you [`seek`](Self::seek) back or
    /// [`go_live`](Self::go_live).
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn replay(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.replay_bytes(&file::read(path.as_ref())?)
    }

    /// [`replay`](Self::replay), from a file's content.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn replay_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let schema = self.schema();
        let (recording, world, scheduler) =
            Recording::read(&schema, bytes, Schema::read_old_inputs)?;
        self.control.tape.insert(schema, recording);
        self.control.inputs.clear();
        self.replace(world, scheduler)
    }
}

impl<E: Event> Sim<E> {
    /// Goes to a recorded time, or to the nearer end of the recording, and replays from there.
    ///
    /// The next steps put the world back to a snapshot if they need to, and then return the world's
    /// events up to and including `time`, even while paused and whatever their limit. No system event
    /// fires on the way but the frames, so a long seek can show its [progress](Self::seek_progress).
    /// Those that the application has pending keep the span they have left, provided that their
    /// entity exists at `time`. Another seek takes the place of this one.
    ///
    /// With a [monitor](Self::set_monitor), the snapshot is at least a second before `time`, so that
    /// sampling rates are known on arrival.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if nothing is being recorded.
    pub fn seek(&mut self, time: Time) -> Result<(), Error> {
        let lead_in = self.monitor().map_or(Span::ZERO, |_| LEAD_IN);
        self.started_recording()?.0.seek_instead(time, lead_in);
        Ok(())
    }

    /// How far a seek has come, from 0 to 1. `None` if there is none on its way.
    pub fn seek_progress(&self) -> Option<f64> {
        (self.control.tape.recording.as_ref())?.seek_progress(self.now())
    }

    /// Forgets the rest of a replay, and takes input and records from here. During a seek, it does so
    /// on arrival.
    pub fn go_live(&mut self) {
        if let Some(recording) = &mut self.control.tape.recording {
            recording.go_live_soonest(&self.scheduler);
        }
    }

    /// Whether the game has yet to reach the end of its recording. Until then it ignores input for
    /// the world.
    pub fn is_replaying(&self) -> bool {
        let recording = self.control.tape.recording.as_ref();
        recording.is_some_and(|recording| recording.is_replaying() || recording.is_seeking())
    }

    /// Whether a replay is compared with its recording: the events at each input, and the world's state
    /// at up to 32 points and at the end. False if there is no recording.
    ///
    /// It is not compared if it was recorded under another [version](Schema::version) of the game, with
    /// types that have since changed, or by a release of this crate that has other rules. It then gets
    /// each input at its recorded time, and may go another way.
    pub fn replay_is_compared(&self) -> bool {
        (self.control.tape.recording.as_ref()).is_some_and(|recording| recording.is_compared())
    }

    /// The times that can be sought. `None` if nothing is being recorded.
    pub fn recorded(&self) -> Option<RangeInclusive<Time>> {
        let tape = &self.control.tape;
        Some(match &tape.recording {
            Some(recording) => recording.start_time()..=recording.end_time(&self.scheduler),
            None if tape.is_on() => self.now()..=self.now(),
            None => return None,
        })
    }

    /// Ends the recording or the replay, and frees its memory. The game goes on from where it is.
    pub fn stop_recording(&mut self) {
        (self.control.tape.schema, self.control.tape.recording) = (None, None);
    }

    /// Limits the memory of the snapshots that a recording takes for seeking. The default is 256 MiB.
    ///
    /// When they outgrow it, every other one is dropped and the interval doubles. With 0, none is
    /// taken. The start and the inputs are always kept, and do not count. The heap that components
    /// own is estimated, from what a sample of them serialises.
    pub fn set_seek_budget(&mut self, bytes: usize) {
        self.control.tape.budget = Some(bytes);
        self.control.tape.apply_settings();
    }

    /// Takes such a snapshot every so many world events, which is the most that a seek plays again.
    /// The default is 64 for each entity, and at least 32,768.
    pub fn set_seek_interval(&mut self, events: u64) {
        self.control.tape.interval = Some(events);
        self.control.tape.apply_settings();
    }

    /// The recording, with a check of the state at its end if a replay can stop in that same state.
    fn recording_to_store(&mut self) -> Result<(&mut Recorded<E>, &Scheduler<E>), Error> {
        self.started_recording()?;
        if let Some(recording) = &mut self.control.tape.recording
            && is_between_events(&self.scheduler)
        {
            recording.take_check(&mut self.world, &self.scheduler);
        }
        self.started_recording()
    }

    fn started_recording(&mut self) -> Result<(&mut Recorded<E>, &Scheduler<E>), Error> {
        self.settle()?;
        self.control.tape.start(&mut self.world, &self.scheduler)?;
        match &mut self.control.tape.recording {
            Some(recording) => Ok((recording, &self.scheduler)),
            None => Err(Error::NotSetUp {
                call: "sim.record()",
            }),
        }
    }
}

/// False while news is unheard, or the handler of a world event may have more to do.
fn is_between_events<E: Event>(scheduler: &Scheduler<E>) -> bool {
    // A checkpoint stores the entity whose event is being handled.
    let checkpoint = serde_json::to_value(scheduler.checkpoint());
    scheduler.news().is_empty() && checkpoint.is_ok_and(|it| it["run"]["source"].is_null())
}
