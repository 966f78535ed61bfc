//! A `Sim` with a space, and ways to run it and check it.

use hecs_desk::contact::{Bodies, ContactError, DVec2, Layers, dvec2};
use hecs_desk::hecs::Ref;
use hecs_desk::prelude::*;
use rand_pcg::Pcg64;

use crate::geometry::{Outline, point};

pub(crate) type Log = Vec<(Time, Contact)>;

#[derive(Clone, Debug, Event, serde::Serialize, serde::Deserialize)]
pub(crate) enum Game {
    Touched(Contact),
    #[event(nested)]
    Contact(ContactEvent),
    Whistle,
}

pub(crate) struct Rig {
    pub(crate) sim: Sim<Game>,
    /// The side of the space, if it wraps.
    pub(crate) period: Option<f64>,
}

impl Rig {
    /// With a grid from the origin to (100, 100).
    pub(crate) fn new() -> Self {
        Self::with_grid(100.0, 1000)
    }

    pub(crate) fn with_grid(side: f64, bodies: usize) -> Self {
        Self::with_space(side, bodies, false)
    }

    pub(crate) fn with_space(side: f64, bodies: usize, wraps: bool) -> Self {
        let mut sim = Sim::new();
        sim.add(contact::layer(Game::Touched));
        let make = if wraps { Space::wrapping } else { Space::new };
        make(sim.world_mut(), DVec2::ZERO, DVec2::splat(side), bodies).unwrap();
        let period = wraps.then_some(side);
        Self { sim, period }
    }

    /// A square with a wall on each side.
    pub(crate) fn fenced(side: f64, bodies: usize) -> Self {
        let mut rig = Self::with_grid(side, bodies);
        rig.fence(DVec2::splat(side));
        rig
    }

    pub(crate) fn fence(&mut self, corner: DVec2) -> [Entity; 4] {
        Shape::walls_around(DVec2::ZERO, corner).map(|wall| self.add(wall))
    }

    pub(crate) fn bodies(&mut self) -> Bodies<'_, Game> {
        self.sim.contact().unwrap()
    }

    pub(crate) fn space(&self) -> Space {
        Space::find(self.sim.world()).unwrap()
    }

    pub(crate) fn try_add(&mut self, shape: Shape) -> Result<Entity, ContactError> {
        self.bodies().spawn(shape, ())
    }

    #[track_caller]
    pub(crate) fn add(&mut self, shape: Shape) -> Entity {
        self.try_add(shape).unwrap()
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
        self.bodies().set_velocity(entity, dvec2(x, y)).unwrap();
    }

    /// The layer hears of a `Body` when it is dropped, and so never of this one.
    pub(crate) fn despawn_unheard(&mut self, entity: Entity) {
        let world = self.sim.world_mut();
        std::mem::forget(world.remove_one::<Body>(entity).unwrap());
        world.despawn(entity).unwrap();
    }

    /// The next contact that is due by `until`.
    pub(crate) fn next(&mut self, until: f64) -> Option<Contact> {
        let fired = self.sim.step_until(at(until)).unwrap()?;
        let Game::Touched(contact) = fired.event else {
            panic!("bookkeeping got out");
        };
        assert_eq!(fired.entity, pair(contact).0);
        Some(contact)
    }

    #[track_caller]
    pub(crate) fn run_with(
        &mut self,
        until: f64,
        mut handler: impl FnMut(&mut Self, Contact),
    ) -> Log {
        let mut log = Vec::new();
        while let Some(contact) = self.next(until) {
            let now = self.sim.now();
            log.push((now, contact));
            assert!(log.len() < 300_000, "stuck at {now}: {contact:?}");
            handler(self, contact);
        }
        log
    }

    /// Bounces every hit.
    #[track_caller]
    pub(crate) fn run(&mut self, until: f64, restitution: f64) -> Log {
        self.run_with(until, |rig, contact| rig.bounce(contact, restitution))
    }

    pub(crate) fn bounce(&mut self, contact: Contact, restitution: f64) {
        if let Contact::Hit(hit) = contact {
            self.bodies().bounce(hit, restitution).unwrap();
        }
    }

    pub(crate) fn is_idle(&mut self) -> bool {
        let (world, scheduler) = self.sim.parts();
        scheduler.next_time(world).is_none()
    }

    pub(crate) fn body(&self, entity: Entity) -> Ref<'_, Body> {
        self.sim.world().get::<&Body>(entity).unwrap()
    }

    pub(crate) fn position(&self, entity: Entity) -> DVec2 {
        self.body(entity).position(self.sim.now())
    }

    pub(crate) fn velocity(&self, entity: Entity) -> DVec2 {
        self.body(entity).velocity_at(self.sim.now())
    }

    pub(crate) fn energy(&self, discs: &[Entity]) -> f64 {
        let bodies = discs.iter().map(|&disc| self.body(disc));
        bodies
            .map(|body| 0.5 * body.mass() * body.velocity().length_squared())
            .sum()
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        self.sim.scheduler().fingerprint()
    }

    /// What a camera with these corners sees.
    pub(crate) fn seen(&self, min: DVec2, max: DVec2, layers: Layers) -> Vec<Entity> {
        let (world, now) = (self.sim.world(), self.sim.now());
        self.space().in_rect(world, now, min, max, layers)
    }

    /// The shifts of a body's copies.
    pub(crate) fn shifts(&self) -> Vec<DVec2> {
        let all =
            |side: f64| (0..9).map(move |n| dvec2((n % 3 - 1).into(), (n / 3 - 1).into()) * side);
        self.period
            .map_or(vec![DVec2::ZERO], |side| all(side).collect())
    }

    pub(crate) fn outline(&self, entity: Entity) -> Outline {
        let (body, now) = (self.body(entity), self.sim.now());
        let mut corners: Vec<DVec2> = body
            .corners(now)
            .chain(body.wall().into_iter().flatten())
            .collect();
        if corners.is_empty() {
            corners.push(body.position(now));
        }
        let radius = body.radius();
        Outline { corners, radius }
    }

    /// Checks each disc against each other disc and each of `others`.
    #[track_caller]
    pub(crate) fn assert_apart(&self, discs: &[Entity], others: &[Entity], tolerance: f64) {
        let all = others.iter().chain(discs);
        let all: Vec<Outline> = all.map(|&it| self.outline(it)).collect();
        let (shifts, now) = (self.shifts(), self.sim.now());
        for (number, disc) in all.iter().enumerate().skip(others.len()) {
            for other in &all[..number] {
                let gap = other.gap(disc.corners[0], &shifts) - disc.radius;
                assert!(
                    gap > -tolerance,
                    "at {now}: {gap} from {disc:?} to {other:?}"
                );
            }
        }
    }

    /// Checks every pair, and every disc against a box of this `side`.
    #[track_caller]
    pub(crate) fn assert_apart_and_inside(&self, discs: &[Entity], side: f64, tolerance: f64) {
        self.assert_apart(discs, &[], tolerance);
        for &disc in discs {
            let (centre, radius) = (self.position(disc), self.body(disc).radius());
            let room = centre.min_element().min(side - centre.max_element()) - radius;
            assert!(room > -tolerance, "a disc at {centre} is outside");
        }
    }
}

pub(crate) fn at(seconds: f64) -> Time {
    Time::from_secs_f64(seconds)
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

/// For motion on a line, which rounds less than a parabola.
#[track_caller]
pub(crate) fn assert_exact(found: DVec2, x: f64, y: f64) {
    assert!(
        found.distance(dvec2(x, y)) < 1e-11,
        "{found} is not [{x}, {y}]"
    );
}

#[track_caller]
pub(crate) fn assert_close(found: DVec2, x: f64, y: f64) {
    assert!(
        found.distance(dvec2(x, y)) < 1e-7,
        "{found} is not [{x}, {y}]"
    );
}

#[track_caller]
pub(crate) fn assert_at(found: Time, seconds: f64) {
    assert!(
        (found.as_secs_f64() - seconds).abs() < 1e-8,
        "{found} is not {seconds} s"
    );
}

/// Checks that a call was refused, with a message that names the `cause`.
#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, impl ToString>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}
