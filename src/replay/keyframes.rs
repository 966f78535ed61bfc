//! The snapshots that a recording seeks from, kept within a budget.

use std::sync::Arc;

use hecs::Entity;

use crate::Time;
use crate::formats::{Contents, Error, Point};

const DEFAULT_BUDGET: usize = 256 << 20;
/// Copying an entity costs about as much as the cheapest event, so this many events per entity
/// between snapshots keep their cost to a few percent.
const EVENTS_PER_ENTITY: u64 = 64;
const FEWEST_EVENTS: u64 = 32_768;

pub(super) struct Keyframe {
    pub(super) snapshot: Arc<Contents>,
    pub(super) point: Point,
    /// How many inputs had been applied.
    pub(super) inputs: usize,
    bytes: usize,
}

pub(super) struct Keyframes {
    /// In order. The first is the start of the recording, which stays and is not budgeted.
    frames: Vec<Keyframe>,
    /// What the snapshots take of the budget.
    bytes: usize,
    budget: usize,
    interval: Option<u64>,
    /// How often the snapshots were thinned out. Each time doubles the interval.
    thinned: u32,
    /// The count of world events and of entities when a snapshot was last tried.
    last: (u64, u32),
}

impl Keyframes {
    pub(super) fn new(start: Arc<Contents>, point: Point, entities: u32) -> Self {
        Self {
            frames: vec![Keyframe {
                snapshot: start,
                point,
                inputs: 0,
                bytes: 0,
            }],
            bytes: 0,
            budget: DEFAULT_BUDGET,
            interval: None,
            thinned: 0,
            last: (point.events, entities),
        }
    }

    pub(super) fn start(&self) -> &Keyframe {
        &self.frames[0]
    }

    /// The last one at or before `time`, or else the start.
    pub(super) fn before(&self, time: Time) -> &Keyframe {
        let after = self
            .frames
            .partition_point(|frame| frame.point.time <= time);
        &self.frames[after.saturating_sub(1)]
    }

    /// The count of world events at which the next one is due.
    pub(super) fn due(&self) -> u64 {
        if self.budget == 0 {
            return u64::MAX;
        }
        let (events, entities) = self.last;
        let by_size = FEWEST_EVENTS.max(EVENTS_PER_ENTITY * u64::from(entities));
        let interval = self.interval.unwrap_or(by_size);
        events.saturating_add(interval.saturating_mul(2u64.saturating_pow(self.thinned)))
    }

    pub(super) fn add(
        &mut self,
        snapshot: Result<Arc<Contents>, Error>,
        point: Point,
        inputs: usize,
        entities: u32,
    ) -> Result<(), Error> {
        // First, so that the game can go on after a failure.
        self.last = (point.events, entities);
        let snapshot = match snapshot {
            // No entity has the component any more. Without the snapshot, a seek only takes longer.
            Err(Error::Unlisted {
                entity: Entity::DANGLING,
                ..
            }) => return Ok(()),
            snapshot => snapshot?,
        };
        let bytes = snapshot.estimated_bytes();
        self.bytes += bytes;
        self.frames.push(Keyframe {
            bytes,
            snapshot,
            point,
            inputs,
        });
        self.fit();
        Ok(())
    }

    /// Drops every other snapshot until the rest fit, so that they stay evenly spread.
    fn fit(&mut self) {
        while self.bytes > self.budget {
            let mut keep = [true, false].into_iter().cycle();
            self.frames.retain(|_| keep.next() == Some(true));
            self.bytes = self.frames.iter().map(|frame| frame.bytes).sum();
            self.thinned += 1;
        }
    }

    pub(super) fn set_budget(&mut self, bytes: usize) {
        if bytes > self.budget {
            self.thinned = 0;
        }
        self.budget = bytes;
        self.fit();
    }

    pub(super) fn set_interval(&mut self, events: u64) {
        self.interval = Some(events.max(1));
        self.thinned = 0;
    }

    /// Drops those that lie after a point, at which so many inputs had been applied.
    pub(super) fn drop_after(&mut self, point: Point, inputs: usize) {
        let past = |frame: &Keyframe| frame.point.is_by(point) && frame.inputs <= inputs;
        let kept = self.frames.partition_point(past).max(1);
        if kept < self.frames.len() || self.last.0 > point.events {
            let dropped = self.frames.drain(kept..).map(|frame| frame.bytes);
            self.bytes -= dropped.sum::<usize>();
            self.last.0 = self.frames[kept - 1].point.events;
        }
    }
}
