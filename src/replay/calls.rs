//! Recording a `Sim`, replaying it and seeking in it.

use std::any::Any;
use std::ops::RangeInclusive;
use std::path::Path;

use hecs::Entity;
use serde::{Serialize, de::DeserializeOwned};

use super::recording::{self, Recording};
use super::{checks::Checks, keyframes::Keyframes, stored::Stored};
use crate::formats::{self, AnyList, Format, Point, ReadInputs, Recorded, RecordedAs, file};
use crate::sim::Recorder;
use crate::{Error, Event, Sim, Time};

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
        self.stop_recording();
        self.control.start_recorder = Some(start);
    }

    /// Saves the whole recording: as JSON if the name ends in `.json`, and otherwise as binary. An
    /// error or a crash leaves the old file whole.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if nothing is being recorded, or if the file cannot be written or would
    /// not load again.
    pub fn save_recording(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let bytes = self.recording_to_bytes(Format::of(path.as_ref()))?;
        Ok(file::write(path.as_ref(), &bytes)?)
    }

    /// The content of the file that [`save_recording`](Self::save_recording) writes.
    ///
    /// # Errors
    ///
    /// As for `save_recording`.
    pub fn recording_to_bytes(&mut self, format: Format) -> Result<Vec<u8>, Error> {
        self.need_recording()?;
        let stored = self.with_recording(|recording, sim| {
            // A replay can stop in this same state.
            if sim.scheduler.is_between_events() {
                recording.take_check(sim);
            }
            Stored {
                start: recording.keyframes.start().snapshot.clone(),
                inputs: AnyList::new(recording.inputs.clone()),
                end: recording.end(&sim.scheduler),
                checks: recording.checks.clone(),
            }
        });
        let (stored, list) = (stored.expect("it has started"), self.schema().list);
        let inputs = ReadInputs::Events(AnyList::read::<Recorded<E>>);
        Ok(stored.to_bytes(format, &list, inputs)?)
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
        let inputs = ReadInputs::Events(AnyList::read::<Recorded<E>>);
        self.replay_stored(Stored::from_bytes(bytes, &self.schema().list, inputs)?)
    }

    /// [`replay_bytes`](Self::replay_bytes) for a recording of format 1 whose inputs are of your own type.
    /// `convert` turns each into an input for the `Sim`. Save it again to have it in today's format.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn replay_converting<I>(
        &mut self,
        bytes: &[u8],
        mut convert: impl FnMut(&I) -> (Entity, E),
    ) -> Result<(), Error>
    where
        I: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let inputs = ReadInputs::OwnType(AnyList::read::<RecordedAs<I>>);
        let mut stored = Stored::from_bytes(bytes, &self.schema().list, inputs)?;
        let converted = (stored.inputs.items::<RecordedAs<I>>().iter()).map(|old| RecordedAs {
            after: old.after,
            input: convert(&old.input),
            lineage: old.lineage,
        });
        (stored.inputs, stored.checks) = (AnyList::new(converted.collect()), None);
        self.replay_stored(stored)
    }

    fn replay_stored(&mut self, stored: Stored) -> Result<(), Error> {
        let schema = self.schema();
        let (mut world, scheduler) = stored.start.restore()?;
        // The start has another state if a type has changed, such as by a new field with a default.
        let checks = stored.checks.filter(|checks| {
            stored.start.version == schema.list.version
                && checks.start == schema.state(&mut world, &scheduler)
        });
        let (first, inputs) = (Point::of(&scheduler), stored.inputs.items::<Recorded<E>>());
        let points = [first].into_iter().chain(inputs.iter().map(|it| it.after));
        check_order(&mut points.chain([stored.end]), checks.as_ref())?;

        let keyframes = Keyframes::new(stored.start, first, world.len());
        let mut recording = Recording::new(keyframes, checks, &scheduler);
        (recording.inputs, recording.end) = (inputs.to_vec(), Some(stored.end));
        recording.take_settings(self);
        self.control.start_recorder = Some(start);
        self.set_recorder(Some(Box::new(recording)));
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
        self.need_recording()?;
        self.with_recording(|it, _| (it.wanted, it.goes_live) = (Some(time), false));
        Ok(())
    }

    /// How far a seek has come, from 0 to 1. `None` if there is none on its way.
    pub fn seek_progress(&self) -> Option<f64> {
        self.recording()?.seek_progress(self.now())
    }

    /// Forgets the rest of a replay, and takes input and records from here. During a seek, it does so
    /// on arrival.
    pub fn go_live(&mut self) {
        self.with_recording(|recording, sim| {
            match recording.has_seek() || recording.epoch != sim.scheduler.epoch {
                true => recording.goes_live = true,
                false => recording.drop_future(&sim.scheduler),
            }
        });
    }

    /// Whether the game has yet to reach the end of its recording. Until then it ignores input for
    /// the world.
    pub fn is_replaying(&self) -> bool {
        self.control.is_replaying()
    }

    /// Whether a replay is compared with its recording: the events at each input, and the world's state
    /// at up to 32 points and at the end. False if there is no recording.
    ///
    /// It is not compared if it was recorded under another [version](crate::save::Schema::version) of the game, with
    /// types that have since changed, or by a release of this crate that has other rules. It then gets
    /// each input at its recorded time, and may go another way.
    pub fn replay_is_compared(&self) -> bool {
        self.recording().is_some_and(|it| it.checks.is_some())
    }

    /// The times that can be sought. `None` if nothing is being recorded.
    pub fn recorded(&self) -> Option<RangeInclusive<Time>> {
        match self.recording() {
            Some(recording) => Some(recording.start().time..=recording.end(&self.scheduler).time),
            None => (self.control.start_recorder).map(|_| self.now()..=self.now()),
        }
    }

    /// Ends the recording or the replay, and frees its memory. The game goes on from where it is.
    pub fn stop_recording(&mut self) {
        self.control.start_recorder = None;
        if !self.control.is_recovering() {
            self.set_recorder(None);
        }
    }

    /// Limits the memory of the snapshots that a recording takes for seeking. The default is 256 MiB.
    ///
    /// When they outgrow it, every other one is dropped and the interval doubles. With 0, none is
    /// taken. The start and the inputs are always kept, and do not count. The heap that components
    /// own is estimated, from what a sample of them serialises.
    pub fn set_seek_budget(&mut self, bytes: usize) {
        self.saving.seek_budget = Some(bytes);
        self.with_recording(|recording, _| recording.keyframes.set_budget(bytes));
    }

    /// Takes such a snapshot every so many world events, which is the most that a seek plays again.
    /// The default is 64 for each entity, and at least 32,768.
    pub fn set_seek_interval(&mut self, events: u64) {
        self.saving.seek_interval = Some(events);
        self.with_recording(|recording, _| recording.keyframes.set_interval(events));
    }

    fn recording(&self) -> Option<&Recording<E>> {
        (self.control.recorder.as_deref()? as &dyn Any).downcast_ref()
    }

    fn with_recording<R>(
        &mut self,
        call: impl FnOnce(&mut Recording<E>, &mut Self) -> R,
    ) -> Option<R> {
        self.with_recorder(|recorder, sim| {
            Some(call((recorder as &mut dyn Any).downcast_mut()?, sim))
        })?
    }

    fn need_recording(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.start_recording()?;
        self.recording().map(drop).ok_or(Error::NotSetUp {
            call: "sim.record()",
        })
    }
}

fn start<E>(sim: &mut Sim<E>) -> Result<Box<dyn Recorder<E>>, Error>
where
    E: Event + Serialize + DeserializeOwned,
{
    let start = sim.schema().snapshot(&mut sim.world, &sim.scheduler)?;
    let keyframes = Keyframes::new(start.contents, Point::of(&sim.scheduler), sim.world.len());
    let checks = Checks::new(recording::state(sim));
    let mut recording = Recording::new(keyframes, Some(checks), &sim.scheduler);
    recording.take_settings(sim);
    Ok(Box::new(recording))
}

/// Without `checks`, the counts of events mean nothing.
pub(super) fn check_order(
    points: &mut dyn Iterator<Item = Point>,
    checks: Option<&Checks>,
) -> Result<(), formats::Error> {
    let is_by = |a: &Point, b: &Point| match checks {
        Some(_) => a.is_by(*b) && b.time != Time::NEVER,
        None => a.time <= b.time && b.time != Time::NEVER,
    };
    if points.is_sorted_by(is_by) && checks.is_none_or(Checks::is_in_order) {
        return Ok(());
    }
    let reason = "the recording's start, inputs and end are not in order of time";
    Err(formats::Error::invalid(reason))
}
