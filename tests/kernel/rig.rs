//! A world, a scheduler and an event type, with short ways to run them.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Event, Fired, Scheduled, Scheduler, Span, Time, Timers};
use serde::{Deserialize, Serialize};

/// Written by hand, so that these tests need no feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Game {
    A,
    B,
    C,
    /// A kind for each number.
    Slot(u32),
    /// One kind, [`NOTES`], whatever the number.
    Note(u32),
    /// Has this priority.
    Ranked(i8),
    Frame,
    /// A system event that claims a priority.
    Console,
}

pub(crate) const NOTES: Game = Game::Note(0);

impl Event for Game {
    type Kind = Self;

    fn kind(&self) -> Self {
        match self {
            Self::Note(_) => NOTES,
            other => *other,
        }
    }

    fn priority(&self) -> i8 {
        match self {
            Self::Ranked(priority) => *priority,
            Self::Console => i8::MAX,
            _ => 0,
        }
    }

    fn is_system(&self) -> bool {
        matches!(self, Self::Frame | Self::Console)
    }
}

pub(crate) const fn ms(millis: u64) -> Span {
    Span::from_millis(millis)
}

pub(crate) const fn at(millis: u64) -> Time {
    Time::from_millis(millis)
}

/// More events than any test expects, so that a timer that never ends fails instead of hanging.
const RUNAWAY: usize = 500_000;

#[derive(Default)]
pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<Game>,
}

impl Rig {
    /// A new rig, and entities with an empty `Scheduled`.
    pub(crate) fn new<const N: usize>() -> (Self, [Entity; N]) {
        let mut rig = Self::default();
        let entities = std::array::from_fn(|_| rig.spawn());
        (rig, entities)
    }

    pub(crate) fn spawn(&mut self) -> Entity {
        self.scheduler.spawn(&mut self.world, ()).entity()
    }

    pub(crate) fn on(&mut self, entity: Entity) -> Timers<'_, Game> {
        self.scheduler.on(&mut self.world, entity).unwrap()
    }

    /// A copy of the entity's component.
    pub(crate) fn scheduled(&self, entity: Entity) -> Scheduled<Game> {
        Scheduled::clone(&self.world.get::<&Scheduled<Game>>(entity).unwrap())
    }

    pub(crate) fn step(&mut self) -> Option<Fired<Game>> {
        self.scheduler.step(&mut self.world).unwrap()
    }

    pub(crate) fn step_until(&mut self, limit: Time) -> Option<Fired<Game>> {
        self.scheduler.step_until(&mut self.world, limit).unwrap()
    }

    /// The next event, which must exist.
    #[track_caller]
    pub(crate) fn fire(&mut self) -> Fired<Game> {
        self.step().expect("an event is pending")
    }

    /// Runs to `limit`, calling `handle` for each event.
    pub(crate) fn handle_until(
        &mut self,
        limit: Time,
        mut handle: impl FnMut(&mut Self, &Fired<Game>),
    ) -> Vec<(Time, Game)> {
        let mut log = Vec::new();
        while let Some(fired) = self.step_until(limit) {
            log.push((fired.time, fired.event));
            assert!(log.len() < RUNAWAY, "{:?} fires without end", fired.event);
            handle(self, &fired);
        }
        log
    }

    pub(crate) fn run_until(&mut self, limit: Time) -> Vec<(Time, Game)> {
        self.handle_until(limit, |_, _| {})
    }

    /// Runs until nothing can fire.
    pub(crate) fn run(&mut self) -> Vec<(Time, Game)> {
        self.run_until(Time::NEVER)
    }

    /// [`Self::run`], without the times.
    pub(crate) fn events(&mut self) -> Vec<Game> {
        self.run().into_iter().map(|(_, event)| event).collect()
    }

    /// A copy of the world, stored in the opposite order.
    pub(crate) fn copy_world(&self) -> World {
        let entities: Vec<Entity> = self.world.iter().map(|entity| entity.entity()).collect();
        let mut world = World::new();
        for &entity in entities.iter().rev() {
            world.spawn_at(entity, (self.scheduled(entity),));
        }
        world
    }

    /// What a save and a load would give.
    pub(crate) fn reloaded(&self) -> Self {
        let mut world = self.copy_world();
        let scheduler = Scheduler::restore(&self.scheduler.checkpoint(), &mut world).unwrap();
        Self { world, scheduler }
    }
}
