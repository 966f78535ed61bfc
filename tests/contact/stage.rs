//! A `Sim` with a space, and geometry that shares no code with the layer.

use hecs_desk::contact::{Bodies, DVec2, Hit, dvec2};
use hecs_desk::hecs::Ref;
use hecs_desk::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg64;

use crate::rig::{Log, at};

pub(crate) const GRAVITY: DVec2 = dvec2(0.0, -9.8);

#[derive(Clone, Debug, Event, serde::Serialize, serde::Deserialize)]
pub(crate) enum Game {
    Touched(Contact),
    #[event(nested)]
    Contact(ContactEvent),
}

pub(crate) struct Stage {
    pub(crate) sim: Sim<Game>,
    /// Its side, if the space wraps.
    pub(crate) period: Option<f64>,
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self::with_grid(40.0, 200, false)
    }

    pub(crate) fn with_grid(side: f64, bodies: usize, wraps: bool) -> Self {
        let mut sim = Sim::new();
        sim.add(contact::layer(Game::Touched));
        let make = if wraps { Space::wrapping } else { Space::new };
        make(sim.world_mut(), DVec2::ZERO, DVec2::splat(side), bodies).unwrap();
        let period = wraps.then_some(side);
        Self { sim, period }
    }

    pub(crate) fn bodies(&mut self) -> Bodies<'_, Game> {
        self.sim.contact().unwrap()
    }

    #[track_caller]
    pub(crate) fn add(&mut self, shape: Shape) -> Entity {
        self.bodies().spawn(shape, ()).unwrap()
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

    pub(crate) fn is_idle(&mut self) -> bool {
        let (world, scheduler) = self.sim.parts();
        scheduler.next_time(world).is_none()
    }

    #[track_caller]
    pub(crate) fn run_with(&mut self, until: f64, mut on_hit: impl FnMut(&mut Self, Hit)) -> Log {
        let mut log = Vec::new();
        while let Some(fired) = self.sim.step_until(at(until)).unwrap() {
            let Game::Touched(contact) = fired.event else {
                panic!("bookkeeping got out");
            };
            log.push((fired.time, contact));
            assert!(log.len() < 300_000, "stuck at {}: {contact:?}", fired.time);
            if let Contact::Hit(hit) = contact {
                on_hit(self, hit);
            }
        }
        log
    }

    #[track_caller]
    pub(crate) fn run(&mut self, until: f64, restitution: f64) -> Log {
        self.run_with(until, |stage, hit| {
            stage.bodies().bounce(hit, restitution).unwrap()
        })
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
    pub(crate) fn assert_apart(&self, discs: &[Entity], others: &[Entity]) {
        let all: Vec<Outline> = [others, discs]
            .concat()
            .iter()
            .map(|&it| self.outline(it))
            .collect();
        for (number, disc) in all.iter().enumerate().skip(others.len()) {
            for other in &all[..number] {
                let gap = other.gap(disc.corners[0], &self.shifts()) - disc.radius;
                assert!(
                    gap > -1e-7,
                    "at {}: {gap} from {disc:?} to {other:?}",
                    self.sim.now()
                );
            }
        }
    }
}

/// All that is within `radius` of one corner, two, or the polygon of more.
#[derive(Debug)]
pub(crate) struct Outline {
    pub(crate) corners: Vec<DVec2>,
    pub(crate) radius: f64,
}

impl Outline {
    /// From the nearest copy of a point. Negative inside.
    pub(crate) fn gap(&self, point: DVec2, shifts: &[DVec2]) -> f64 {
        let from = |point: DVec2| {
            let (mut distance, mut is_inside) = (f64::INFINITY, self.corners.len() > 2);
            for (n, &a) in self.corners.iter().enumerate() {
                let side = self.corners[(n + 1) % self.corners.len()] - a;
                let share = (point - a).dot(side) / side.length_squared().max(1e-300);
                distance = distance.min(point.distance(a + side * share.clamp(0.0, 1.0)));
                is_inside &= side.perp_dot(point - a) > 0.0;
            }
            if is_inside { -distance } else { distance }
        };
        shifts
            .iter()
            .map(|&shift| from(point + shift))
            .fold(f64::INFINITY, f64::min)
            - self.radius
    }
}

/// A disc under gravity.
pub(crate) fn ball(x: f64, y: f64, radius: f64) -> Shape {
    Shape::disc(dvec2(x, y), radius).acceleration(GRAVITY)
}

pub(crate) fn wall(from: [f64; 2], to: [f64; 2]) -> Shape {
    Shape::wall(from.into(), to.into())
}

pub(crate) fn rect(min: [f64; 2], max: [f64; 2]) -> Shape {
    Shape::rect(min.into(), max.into())
}

/// With 3 to 8 corners on a circle.
pub(crate) fn random_polygon(rng: &mut Pcg64, centre: DVec2, radius: f64) -> Shape {
    let count = rng.random_range(3..9u32);
    let turn = rng.random_range(0.0..6.0);
    let corner = |n: u32| {
        let share = (f64::from(n) + rng.random_range(0.0..0.8)) / f64::from(count);
        centre + radius * DVec2::from_angle(turn + share * std::f64::consts::TAU)
    };
    Shape::polygon(&(0..count).map(corner).collect::<Vec<_>>())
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
