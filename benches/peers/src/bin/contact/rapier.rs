//! The same gas on rapier2d at 60 Hz, with all that an elastic gas does not need turned off.

use hecs_desk::contact::{DVec2, dvec2};
use rapier2d::prelude::*;

use crate::gas::{Disc, Gas, RADIUS};

const HERTZ: f64 = 60.0;
/// Half the thickness of a wall. Thick walls are how rapier's users keep things in.
const WALL: f64 = 5.0;

/// How rapier is set up.
#[derive(Clone, Copy)]
pub struct Settings {
    pub name: &'static str,
    ccd: bool,
    solver_iterations: usize,
}

pub const USUAL: Settings = Settings {
    name: "rapier2d, CCD",
    ccd: true,
    solver_iterations: 4,
};
pub const LEAN: Settings = Settings {
    name: "rapier2d, CCD, one solver iteration",
    ccd: true,
    solver_iterations: 1,
};
pub const BARE: Settings = Settings {
    name: "rapier2d, no CCD, one solver iteration",
    ccd: false,
    solver_iterations: 1,
};

pub struct Rapier {
    pub world: PhysicsWorld,
    pub size: DVec2,
}

pub fn vector(from: DVec2) -> Vector {
    Vector::new(from.x as Real, from.y as Real)
}

pub fn elastic(collider: ColliderBuilder) -> ColliderBuilder {
    collider.restitution(1.0).friction(0.0)
}

/// An empty box with one corner at the origin, and no gravity.
pub fn walled(size: DVec2, settings: Settings) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    world.integration_parameters.dt = (1.0 / HERTZ) as Real;
    world.integration_parameters.num_solver_iterations = settings.solver_iterations;
    world.integration_parameters.max_ccd_substeps = settings.ccd.into();
    let middle = size / 2.0;
    for outwards in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let half = vector(middle * outwards.perp().abs() + WALL);
        let place =
            RigidBodyBuilder::fixed().translation(vector(middle + outwards * (middle + WALL)));
        world.insert(place, elastic(ColliderBuilder::cuboid(half.x, half.y)));
    }
    world
}

pub fn fill(world: &mut PhysicsWorld, discs: &[Disc], radius: f64, settings: Settings) {
    for disc in discs {
        let body = RigidBodyBuilder::dynamic()
            .translation(vector(disc.position))
            .linvel(vector(disc.velocity))
            .lock_rotations()
            .can_sleep(false)
            .ccd_enabled(settings.ccd);
        world.insert(body, elastic(ColliderBuilder::ball(radius as Real)));
    }
    // The first steps build the broad phase's tree, which is set-up.
    (0..3).for_each(|_| world.step());
}

impl Rapier {
    pub fn new(gas: &Gas, settings: Settings) -> Self {
        let mut world = walled(gas.size, settings);
        fill(&mut world, &gas.discs, RADIUS, settings);
        Self {
            world,
            size: gas.size,
        }
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * HERTZ).round() as u64).for_each(|_| self.world.step());
    }

    pub fn gas(&self) -> Gas {
        let widen = |from: Vector| dvec2(from.x.into(), from.y.into());
        let moving = self
            .world
            .bodies
            .iter()
            .filter(|(_, body)| body.is_dynamic());
        let discs = moving.map(|(_, body)| Disc {
            position: widen(body.translation()),
            velocity: widen(body.linvel()),
        });
        Gas {
            size: self.size,
            discs: discs.collect(),
        }
    }
}
