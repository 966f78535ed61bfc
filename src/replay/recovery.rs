//! Playing a world file's journal: a seek to the end of a recording that is then forgotten.

use std::sync::Arc;

use hecs::Entity;
use serde::{Serialize, de::DeserializeOwned};

use super::checks::Checks;
use super::keyframes::Keyframes;
use super::recording::Recording;
use crate::formats::{Contents, Point, Recorded};
use crate::sim::Recorder;
use crate::{Error, Event, Fired, Scheduler, Sim, Time};

struct Recovery<E: Event> {
    recording: Recording<E>,
    until: Time,
}

/// What plays `inputs` from `start`, where `scheduler` is, to the end of the instant of `end`.
pub(crate) fn recovery<E: Event + Serialize + DeserializeOwned>(
    (start, scheduler): (Arc<Contents>, &Scheduler<E>),
    inputs: Vec<Recorded<E>>,
    end: Point,
    is_compared: bool,
) -> Result<Box<dyn Recorder<E>>, Error> {
    let (first, checks) = (Point::of(scheduler), is_compared.then(Checks::default));
    let points = [first].into_iter().chain(inputs.iter().map(|it| it.after));
    super::calls::check_order(&mut points.chain([end]), checks.as_ref())?;
    let mut recording = Recording::new(Keyframes::new(start, first, 0), checks, scheduler);
    (recording.inputs, recording.end) = (inputs, Some(end));
    let until = end.time;
    Ok(Box::new(Recovery { recording, until }))
}

impl<E: Event + Serialize + DeserializeOwned> Recorder<E> for Recovery<E> {
    fn due(&self) -> u64 {
        0
    }

    fn step_until(&mut self, sim: &mut Sim<E>, _: Time) -> Result<Option<Fired<E>>, Error> {
        self.recording.advance(sim, self.until)
    }

    fn record(&mut self, _: &mut Scheduler<E>, _: Entity, _: &E) -> bool {
        false
    }

    fn next_time(&self) -> Option<Time> {
        None
    }

    fn is_replaying(&self) -> bool {
        true
    }

    fn is_seeking(&self) -> bool {
        true
    }

    fn is_recovering(&self) -> bool {
        true
    }

    fn follow_rewind(&mut self, scheduler: &mut Scheduler<E>) -> bool {
        scheduler.epoch == self.recording.epoch
    }
}
