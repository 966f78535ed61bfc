//! A scene's model on a `Sim` with no shell, for its tests.

use hecs_desk::hecs::{Component, Entity, World};
use hecs_desk::{Event, Fired, Sim, Time};

use crate::scene::{Model, Report, Setup};

pub(super) struct Trial<M: Model> {
    pub(super) sim: Sim<M::Event>,
    pub(super) model: M,
}

impl<M: Model> Trial<M> {
    pub(super) fn new() -> Self {
        Self::with_objects(M::OBJECTS)
    }

    pub(super) fn with_objects(objects: u32) -> Self {
        Self::seeded(objects, 1)
    }

    pub(super) fn seeded(objects: u32, seed: u64) -> Self {
        let mut sim = Sim::new();
        M::install(&mut sim);
        M::setup(&mut sim, Setup { objects, seed }).unwrap();
        let model = M::attach(sim.world()).unwrap();
        Self { sim, model }
    }

    /// Handles all that is due by `limit`, and shows each event to `before` first.
    pub(super) fn watch(&mut self, limit: Time, mut before: impl FnMut(&World, &Fired<M::Event>)) {
        while let Some(fired) = self.sim.step_until(limit).unwrap() {
            before(self.sim.world(), &fired);
            self.model.handle(&mut self.sim, fired).unwrap();
        }
    }

    /// Handles all that is due by `limit`, and returns it.
    pub(super) fn until(&mut self, limit: Time) -> Vec<Fired<M::Event>> {
        let mut log = Vec::new();
        self.watch(limit, |_, fired| log.push(fired.clone()));
        log
    }

    pub(super) fn run_to(&mut self, second: u64) {
        self.watch(Time::from_secs(second), |_, _| {});
    }

    /// Runs up to a second, and returns the events of one kind.
    pub(super) fn fired_by(
        &mut self,
        second: u64,
        kind: <M::Event as Event>::Kind,
    ) -> Vec<Fired<M::Event>> {
        let mut log = self.until(Time::from_secs(second));
        log.retain(|fired| fired.event.kind() == kind);
        log
    }

    pub(super) fn next_time(&mut self) -> Option<Time> {
        let (world, scheduler) = self.sim.parts();
        scheduler.next_time(world)
    }

    /// Every `T` in the world, in storage order.
    pub(super) fn all<T: Component + Clone>(&self) -> Vec<T> {
        self.sim.world().query::<&T>().iter().cloned().collect()
    }

    pub(super) fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        T::clone(&self.sim.world().get::<&T>(entity).unwrap())
    }

    /// One of the scene's own fields in the output of `--json`.
    pub(super) fn figure(&self, name: &str) -> f64 {
        let mut report = Report::default();
        (self.model).report(self.sim.world(), self.sim.now(), &mut report);
        report.to_json()[name].as_f64().unwrap()
    }
}
