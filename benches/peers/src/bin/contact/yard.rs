//! Projectiles under gravity among fixed boxes, and rays among those boxes, on both sides.

use hecs_desk::contact::{Cast, DVec2, dvec2};
use hecs_desk::prelude::*;
use peers::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, QueryFilter, Ray, Real};

use crate::desk::{Game, with_contact};
use crate::gas::Disc;
use crate::rapier::{self, Settings, vector};

/// In metres. The boxes stand on a lattice of 40 by 25 plots, each 10 across.
pub const SIZE: DVec2 = dvec2(400.0, 250.0);
const COLUMNS: u32 = 40;
const COUNT: u32 = 1000;
const RADIUS: f64 = 0.1;
const GRAVITY: DVec2 = dvec2(0.0, -9.8);

pub struct Yard {
    /// Each as its centre and half its size.
    boxes: Vec<[DVec2; 2]>,
    projectiles: Vec<Disc>,
}

impl Yard {
    /// Each plot has a box from 1 to 4 across, somewhere in it, and a projectile at its edge.
    pub fn new() -> Self {
        let mut rng = Pcg64::seed_from_u64(1);
        let mut pair =
            |min: f64, max: f64| dvec2(rng.random_range(min..max), rng.random_range(min..max));
        let plot = |n: u32| 10.0 * dvec2((n % COLUMNS).into(), (n / COLUMNS).into());
        let boxes = (0..COUNT)
            .map(|n| [plot(n) + pair(2.5, 7.5), pair(0.5, 2.0)])
            .collect();
        let projectile = |n| Disc {
            position: plot(n) + 0.25,
            velocity: 30.0 * pair(-1.0, 1.0).normalize(),
        };
        let projectiles = (0..COUNT).map(projectile).collect();
        Self { boxes, projectiles }
    }

    pub fn without_projectiles(self) -> Self {
        Self {
            projectiles: Vec::new(),
            ..self
        }
    }

    pub fn on_desk(&self) -> Result<(Sim<Game>, Space)> {
        let (mut sim, space) = with_contact(SIZE, self.boxes.len() + self.projectiles.len())?;
        for &[centre, half] in &self.boxes {
            sim.contact()?
                .spawn(Shape::rect(centre - half, centre + half), ())?;
        }
        for disc in &self.projectiles {
            let shape = Shape::disc(disc.position, RADIUS).velocity(disc.velocity);
            sim.contact()?.spawn(shape.acceleration(GRAVITY), ())?;
        }
        Ok((sim, space))
    }

    pub fn on_rapier(&self, settings: Settings) -> PhysicsWorld {
        let mut world = rapier::walled(SIZE, settings);
        world.gravity = vector(GRAVITY);
        for &[centre, half] in &self.boxes {
            let cuboid = ColliderBuilder::cuboid(half.x as Real, half.y as Real);
            world.insert_collider(rapier::elastic(cuboid).translation(vector(centre)), None);
        }
        rapier::fill(&mut world, &self.projectiles, RADIUS, settings);
        world
    }

    /// Rays of one length in all directions, from points that are in no box.
    pub fn rays(&self, count: usize, length: f64) -> Vec<[DVec2; 2]> {
        let mut rng = Pcg64::seed_from_u64(2);
        let ray = || {
            let from = SIZE * dvec2(rng.random(), rng.random());
            let way = DVec2::from_angle(rng.random_range(0.0..std::f64::consts::TAU));
            [from, from + way * length]
        };
        let is_clear = |[from, _]: &[DVec2; 2]| {
            let plot = (*from / 10.0).floor();
            let [centre, half] = self.boxes[plot.y as usize * COLUMNS as usize + plot.x as usize];
            (*from - centre).abs().cmpgt(half + 0.01).any()
        };
        std::iter::repeat_with(ray)
            .filter(is_clear)
            .take(count)
            .collect()
    }
}

/// The distance at which each ray is stopped.
pub fn cast_on_desk(sim: &Sim<Game>, space: Space, rays: &[[DVec2; 2]]) -> Vec<Option<f64>> {
    let cast = |&[from, to]: &[DVec2; 2]| space.cast(sim.world(), sim.now(), Cast::ray(from, to));
    rays.iter()
        .map(|ray| cast(ray).map(|obstacle| obstacle.distance))
        .collect()
}

pub fn cast_on_rapier(world: &PhysicsWorld, rays: &[[DVec2; 2]], length: f64) -> Vec<Option<f64>> {
    let pipeline = world.query_pipeline_with_filter(QueryFilter::default());
    let cast = |&[from, to]: &[DVec2; 2]| {
        let ray = Ray::new(vector(from), vector((to - from) / length));
        let found = pipeline.cast_ray_and_get_normal(&ray, length as Real, true);
        found.map(|(_, hit)| hit.time_of_impact.into())
    };
    rays.iter().map(cast).collect()
}

/// Kinetic and potential.
pub fn energy(discs: &[Disc]) -> f64 {
    let each = |disc: &Disc| 0.5 * disc.velocity.length_squared() - GRAVITY.dot(disc.position);
    discs.iter().map(each).sum()
}
