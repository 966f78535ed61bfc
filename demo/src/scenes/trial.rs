//! Runs a scene's model with no shell, for its tests.

use hecs_desk::hecs::{Component, World};
use hecs_desk::{Fired, Scheduler, Time};

use crate::scene::{Model, Report, Setup};

pub(super) struct Trial<M: Model> {
    pub(super) world: World,
    pub(super) scheduler: Scheduler<M::Event>,
    pub(super) model: M,
}

impl<M: Model> Trial<M> {
    pub(super) fn new() -> Self {
        Self::with_objects(M::OBJECTS)
    }

    pub(super) fn with_objects(objects: u32) -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        M::setup(&mut world, &mut scheduler, Setup { objects, seed: 1 }).unwrap();
        let model = M::attach(&world, &mut scheduler).unwrap();
        Self {
            world,
            scheduler,
            model,
        }
    }

    /// Handles all that is due by `limit`, and returns it.
    pub(super) fn until(&mut self, limit: Time) -> Vec<Fired<M::Event>> {
        let mut log = Vec::new();
        while let Some(fired) = self.scheduler.step_until(&mut self.world, limit).unwrap() {
            log.push(fired.clone());
            self.model
                .handle(&mut self.world, &mut self.scheduler, fired)
                .unwrap();
        }
        log
    }

    /// Every `T` in the world, in storage order.
    pub(super) fn all<T: Component + Clone>(&self) -> Vec<T> {
        self.world.query::<&T>().iter().cloned().collect()
    }

    /// The scene's part of the output of `--json`.
    pub(super) fn report(&self) -> Report {
        let mut report = Report::new();
        self.model
            .report(&self.world, self.scheduler.now(), &mut report);
        report
    }
}
