//! Which stages the ramp goes through.

use hecs_desk::Span;
use hecs_desk::hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::scene::Loop;

/// The part of the ramp's state that a save may lack.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Course {
    /// The loops that still take turns, in the order of [`Loop::ALL`].
    pub(super) loops: Vec<Loop>,
    /// The user's choice, which then runs alone.
    pub(super) chosen: Option<Loop>,
    /// From this count on the limits are near, so the balls double in two steps and stages are longer.
    careful_from: u32,
    /// There is one only while its loop runs.
    pub(super) cohort: Option<Entity>,
    pub(super) cohort_visits: u64,
}

impl Course {
    pub(super) fn new() -> Self {
        Self {
            loops: Loop::ALL.into(),
            chosen: None,
            careful_from: 32_000,
            cohort: None,
            cohort_visits: 0,
        }
    }

    /// How a world that has no `Course` goes on.
    pub(super) fn without_cohorts() -> Self {
        Self {
            loops: vec![Loop::Discrete, Loop::Continuous],
            careful_from: u32::MAX,
            ..Self::new()
        }
    }

    /// How long each loop runs with so many balls.
    pub(super) fn stage(&self, count: u32) -> Span {
        Span::from_secs(if count < self.careful_from { 1 } else { 2 })
    }

    /// The count and the loop of the stage after this one, if there is any.
    pub(super) fn after(&self, count: u32, running: Loop, most: u32) -> Option<(u32, Loop)> {
        if let Some(&later) = self.loops.iter().find(|&&it| it as u8 > running as u8) {
            return Some((count, later));
        }
        let more = match count {
            _ if count < self.careful_from => count,
            _ if count.is_multiple_of(3) => count / 3,
            _ => count / 2,
        };
        let first = *self.loops.first()?;
        (count < most).then(|| (most.min(count.saturating_add(more)), first))
    }
}
