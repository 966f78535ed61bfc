//! The same gas on rapier2d at 60 Hz, with all that an elastic gas does not need turned off.

use hecs_desk::contact::DVec2;
use rapier2d::prelude::*;

use crate::gas::{Gas, RADIUS};

const HERTZ: f64 = 60.0;
/// Half the thickness of a wall. Thick walls are how rapier's users keep things in.
const WALL: f64 = 5.0;

pub struct Rapier(PhysicsWorld);

fn vector(from: DVec2) -> Vector {
    Vector::new(from.x as Real, from.y as Real)
}

fn elastic(collider: ColliderBuilder) -> ColliderBuilder {
    collider.restitution(1.0).friction(0.0)
}

/// An empty box with one corner at the origin, and no gravity.
fn walled(size: DVec2) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    world.integration_parameters.dt = (1.0 / HERTZ) as Real;
    world.integration_parameters.num_solver_iterations = 1;
    world.integration_parameters.max_ccd_substeps = 1;
    let middle = size / 2.0;
    for outwards in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let half = vector(middle * outwards.perp().abs() + WALL);
        let place =
            RigidBodyBuilder::fixed().translation(vector(middle + outwards * (middle + WALL)));
        world.insert(place, elastic(ColliderBuilder::cuboid(half.x, half.y)));
    }
    world
}

impl Rapier {
    pub fn new(gas: &Gas) -> Self {
        let mut world = walled(gas.size);
        for disc in &gas.discs {
            let body = RigidBodyBuilder::dynamic()
                .translation(vector(disc.position))
                .linvel(vector(disc.velocity))
                .lock_rotations()
                .can_sleep(false)
                .ccd_enabled(true);
            world.insert(body, elastic(ColliderBuilder::ball(RADIUS as Real)));
        }
        // The first steps build the broad phase's tree, which is set-up.
        (0..3).for_each(|_| world.step());
        Self(world)
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * HERTZ).round() as u64).for_each(|_| self.0.step());
    }

    /// As `Gas::energy`. The walls have none.
    pub fn energy(&self) -> f64 {
        let each = |(_, body): (_, &RigidBody)| 0.5 * f64::from(body.linvel().length_squared());
        self.0.bodies.iter().map(each).sum()
    }
}
