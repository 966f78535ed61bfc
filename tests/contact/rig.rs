//! A world, a scheduler and a space in one value, to keep the tests short.

use hecs_desk::contact::{self, Body, Contact, ContactEvent, DVec2, Shape, Space, dvec2};
use hecs_desk::hecs::{Entity, Ref, World};
use hecs_desk::{Scheduler, Time};
use rand::RngExt;
use rand_pcg::Pcg64;

pub(crate) type Log = Vec<(Time, Contact)>;

pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<ContactEvent>,
    pub(crate) space: Space,
}

impl Rig {
    /// With a grid from the origin to (100, 100).
    pub(crate) fn new() -> Self {
        Self::with_grid(100.0, 1000)
    }

    pub(crate) fn with_grid(side: f64, bodies: usize) -> Self {
        let mut world = World::new();
        let space = Space::new(&mut world, DVec2::ZERO, DVec2::splat(side), bodies).unwrap();
        Self {
            world,
            scheduler: Scheduler::new(),
            space,
        }
    }

    pub(crate) fn try_add(&mut self, shape: Shape) -> Result<Entity, contact::Error> {
        self.space
            .spawn(&mut self.world, &mut self.scheduler, shape, ())
    }

    pub(crate) fn add(&mut self, shape: Shape) -> Entity {
        self.try_add(shape).unwrap()
    }

    pub(crate) fn fence(&mut self, side: f64) {
        for wall in Shape::walls_around(DVec2::ZERO, DVec2::splat(side)) {
            self.add(wall);
        }
    }

    /// Adds a disc wherever there is room in a box of this `side`.
    pub(crate) fn scatter(&mut self, rng: &mut Pcg64, side: f64, radius: f64, mass: f64) -> Entity {
        loop {
            let shape = Shape::disc(point(rng, radius, side - radius), radius);
            if let Ok(entity) = self.try_add(shape.velocity(point(rng, -5.0, 5.0)).mass(mass)) {
                return entity;
            }
        }
    }

    pub(crate) fn steer(&mut self, entity: Entity, x: f64, y: f64) {
        contact::set_velocity(&mut self.world, &mut self.scheduler, entity, dvec2(x, y)).unwrap();
    }

    /// The next contact that is due by `limit`.
    pub(crate) fn next(&mut self, limit: Time) -> Option<Contact> {
        while let Some(fired) = self.scheduler.step_until(&mut self.world, limit).unwrap() {
            let found = contact::handle(
                &mut self.world,
                &mut self.scheduler,
                fired.entity,
                fired.event,
            );
            if let Some(contact) = found.unwrap() {
                return Some(contact);
            }
        }
        None
    }

    pub(crate) fn run_with(
        &mut self,
        until: f64,
        mut handler: impl FnMut(&mut Self, Contact),
    ) -> Log {
        let mut log = Vec::new();
        while let Some(contact) = self.next(at(until)) {
            log.push((self.scheduler.now(), contact));
            assert!(
                log.len() < 500_000,
                "the run is stuck at {}",
                self.scheduler.now()
            );
            handler(self, contact);
        }
        log
    }

    pub(crate) fn bounce(&mut self, contact: Contact, restitution: f64) {
        if let Contact::Hit(hit) = contact {
            hit.bounce(&mut self.world, &mut self.scheduler, restitution)
                .unwrap();
        }
    }

    /// Bounces every hit elastically.
    pub(crate) fn run(&mut self, until: f64) -> Log {
        self.run_with(until, |rig, contact| rig.bounce(contact, 1.0))
    }

    pub(crate) fn body(&self, entity: Entity) -> Ref<'_, Body> {
        self.world.get::<&Body>(entity).unwrap()
    }

    pub(crate) fn position(&self, entity: Entity) -> DVec2 {
        self.body(entity).position(self.scheduler.now())
    }

    pub(crate) fn velocity(&self, entity: Entity) -> DVec2 {
        self.body(entity).velocity()
    }

    pub(crate) fn energy(&self, discs: &[Entity]) -> f64 {
        let bodies = discs.iter().map(|&disc| self.body(disc));
        bodies
            .map(|body| 0.5 * body.mass() * body.velocity().length_squared())
            .sum()
    }

    /// Checks every pair, and every disc against a box of this `side`.
    #[track_caller]
    pub(crate) fn assert_apart_and_inside(&self, discs: &[Entity], side: f64) {
        self.assert_apart_and_inside_to(discs, side, 1e-9);
    }

    #[track_caller]
    pub(crate) fn assert_apart_and_inside_to(&self, discs: &[Entity], side: f64, tolerance: f64) {
        let discs: Vec<_> = discs
            .iter()
            .map(|&disc| (self.position(disc), self.body(disc).radius()))
            .collect();
        for (index, &(centre, radius)) in discs.iter().enumerate() {
            let room = centre.min_element().min(side - centre.max_element()) - radius;
            assert!(room > -tolerance, "a disc at {centre} is outside");
            for &(other, other_radius) in &discs[..index] {
                let gap = centre.distance(other) - radius - other_radius;
                assert!(
                    gap > -tolerance,
                    "the discs at {centre} and {other} overlap by {}",
                    -gap
                );
            }
        }
    }
}

pub(crate) fn at(seconds: f64) -> Time {
    Time::from_secs_f64(seconds)
}

pub(crate) fn point(rng: &mut Pcg64, min: f64, max: f64) -> DVec2 {
    dvec2(rng.random_range(min..max), rng.random_range(min..max))
}

/// A disc of radius 1 on the line y = 50, moving along it.
pub(crate) fn puck(x: f64, speed: f64) -> Shape {
    Shape::disc(dvec2(x, 50.0), 1.0).velocity(dvec2(speed, 0.0))
}

/// A wall across the whole grid.
pub(crate) fn barrier(x: f64) -> Shape {
    Shape::wall(dvec2(x, 0.0), dvec2(x, 100.0))
}

pub(crate) fn times(log: &Log) -> Vec<Time> {
    log.iter().map(|entry| entry.0).collect()
}

pub(crate) fn pair(contact: Contact) -> (Entity, Entity) {
    match contact {
        Contact::Hit(hit) => (hit.a, hit.b),
        Contact::Entered { sensor, body } | Contact::Left { sensor, body } => (sensor, body),
        _ => unreachable!(),
    }
}

#[track_caller]
pub(crate) fn assert_near(found: DVec2, x: f64, y: f64) {
    assert!(
        found.distance(dvec2(x, y)) < 1e-11,
        "{found} is not [{x}, {y}]"
    );
}
