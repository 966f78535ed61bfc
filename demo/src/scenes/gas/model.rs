//! The rules of the gas.

use std::f64::consts::PI;

use anyhow::{Context, Result, ensure};
use hecs_desk::contact::{self, Body, Contact, ContactEvent, DVec2, Layers, Shape, Space, dvec2};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Time};
use rand::{RngExt, SeedableRng};
use rand_distr::UnitCircle;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::speeds::{Molecule, Speeds};
use crate::scene::{Model, Report, Setup, Shell, get, only};

/// The radius of a molecule.
pub const RADIUS: f64 = 0.5;
/// The speed at which every molecule starts.
pub const SPEED: f64 = 2.0;
/// The share of the box that the molecules cover.
const COVER: f64 = 0.16;
const POLLEN_MASS: f64 = 25.0;

/// What happens in the box.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum GasEvent {
    /// The molecules around this point are thrown outwards.
    Heat([f64; 2]),
    /// Every molecule gets the starting speed again, and keeps its direction.
    Level,
    /// Sets the restitution between discs.
    Restitution(f64),
    /// The contact layer's own events.
    #[event(nested)]
    Contact(ContactEvent),
    /// The window's own events.
    #[event(nested)]
    Shell(Shell),
    /// News of a hit.
    Touched(Contact),
}

/// The large disc that the molecules jostle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pollen;

/// The box, and its tallies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vessel {
    /// Its top right corner; the bottom left is the origin.
    pub size: DVec2,
    /// Of hits between discs. The walls are always elastic.
    pub restitution: f64,
    /// Hits so far, the walls' too.
    pub hits: u64,
    /// The energy that the discs were last given from outside.
    pub energy_given: f64,
}

impl Vessel {
    /// How far a click reaches.
    pub fn reach(&self) -> f64 {
        0.12 * self.size.y
    }
}

/// The scene `gas`.
#[derive(Debug)]
pub struct Gas {
    /// The entity with the [`Vessel`].
    pub vessel: Entity,
    /// Where the discs are.
    pub space: Space,
}

impl Model for Gas {
    type Event = GasEvent;

    const NAME: &'static str = "gas";
    const CAPTION: &'static str =
        "Discs start at one speed, and exact collisions spread them into Maxwell's distribution.";
    const OBJECTS: u32 = 2_000;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((10, 1_000_000));
    const SECONDS: u64 = 15;

    fn components(schema: Schema<GasEvent>) -> Schema<GasEvent> {
        schema
            .component::<Molecule>("molecule")
            .component::<Pollen>("pollen")
            .component::<Vessel>("vessel")
    }

    fn install(sim: &mut Sim<GasEvent>) {
        sim.add(contact::layer(GasEvent::Touched));
        let (_, scheduler) = sim.parts();
        scheduler.read_ahead::<Body>();
    }

    fn setup(sim: &mut Sim<GasEvent>, setup: Setup) -> Result<()> {
        let area = f64::from(setup.objects) * PI * RADIUS * RADIUS / COVER;
        let size = dvec2(1.25, 1.0) * (area / 1.25).sqrt();
        Space::new(sim.world_mut(), DVec2::ZERO, size, setup.objects as usize)?;
        for wall in Shape::walls_around(DVec2::ZERO, size) {
            sim.contact()?.spawn(wall, ())?;
        }
        let pollen =
            Shape::disc(size / 2.0, (0.045 * size.y).clamp(2.0 * RADIUS, 8.0)).mass(POLLEN_MASS);
        sim.contact()?.spawn(pollen, (Pollen,))?;

        let mut rng = Pcg64::seed_from_u64(setup.seed);
        let mut placed = 0;
        while placed < setup.objects {
            let centre = RADIUS + (size - 2.0 * RADIUS) * dvec2(rng.random(), rng.random());
            let velocity = DVec2::from_array(rng.sample(UnitCircle)) * SPEED;
            match sim
                .contact()?
                .spawn(Shape::disc(centre, RADIUS).velocity(velocity), (Molecule,))
            {
                Ok(_) => placed += 1,
                Err(contact::ContactError::Overlap { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let energy_given = energy(sim.world());
        sim.spawn((Vessel {
            size,
            restitution: 1.0,
            hits: 0,
            energy_given,
        },));
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        let space = Space::find(world).context("the world has no space")?;
        Ok(Self {
            vessel: only::<Vessel>(world)?,
            space,
        })
    }

    fn handle(&mut self, sim: &mut Sim<GasEvent>, fired: Fired<GasEvent>) -> Result<()> {
        match fired.event {
            GasEvent::Touched(Contact::Hit(hit)) => {
                let at_wall = get::<Body>(sim, hit.b)?.wall().is_some();
                let vessel = get::<Vessel>(sim, self.vessel)?;
                vessel.hits += 1;
                let restitution = if at_wall { 1.0 } else { vessel.restitution };
                sim.contact()?.bounce(hit, restitution)?;
            }
            GasEvent::Heat(at) => {
                let (at, reach) = (
                    DVec2::from_array(at),
                    get::<Vessel>(sim, self.vessel)?.reach(),
                );
                let found = self
                    .space
                    .within(sim.world(), fired.time, at, reach, Layers::ALL);
                let outwards = |position: DVec2| (position - at).normalize_or(DVec2::X);
                let kicks = found
                    .iter()
                    .map(|nearby| (nearby.entity, outwards(nearby.position) * 4.0 * SPEED));
                self.drive(sim, kicks)?;
            }
            GasEvent::Level => {
                let level = |(entity, body): (Entity, &Body)| {
                    (entity, body.velocity().normalize_or(DVec2::X) * SPEED)
                };
                let mut all: Vec<_> = sim
                    .world_mut()
                    .query_mut::<(Entity, &Body)>()
                    .into_iter()
                    .map(level)
                    .collect();
                all.sort_by_key(|change| change.0.id());
                self.drive(sim, all)?;
            }
            GasEvent::Restitution(restitution) => {
                ensure!(
                    (0.0..=1.0).contains(&restitution),
                    "a restitution is from 0 to 1, not {restitution}"
                );
                get::<Vessel>(sim, self.vessel)?.restitution = restitution;
            }
            GasEvent::Touched(_) | GasEvent::Contact(_) | GasEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, now: Time, report: &mut Report) {
        let Ok(vessel) = world.get::<&Vessel>(self.vessel) else {
            return;
        };
        let outside = |body: &&Body| {
            let centre = body.position(now);
            centre.clamp(DVec2::ZERO, vessel.size) != centre
        };
        let escapes = world.query::<&Body>().iter().filter(outside).count();
        report.add("hits", vessel.hits);
        report.add("escapes", escapes);
        report.add("energy_drift", energy(world) / vessel.energy_given - 1.0);
        report.add(
            "distance_from_maxwell",
            Speeds::of(world).distance_from_maxwell(),
        );
    }
}

impl Gas {
    /// Sets the velocities of those that are molecules.
    fn drive(
        &self,
        sim: &mut Sim<GasEvent>,
        velocities: impl IntoIterator<Item = (Entity, DVec2)>,
    ) -> Result<()> {
        for (entity, velocity) in velocities {
            if sim.world().entity(entity)?.has::<Molecule>() {
                sim.contact()?.set_velocity(entity, velocity)?;
            }
        }
        get::<Vessel>(sim, self.vessel)?.energy_given = energy(sim.world());
        Ok(())
    }
}

/// The kinetic energy of all the discs.
pub fn energy(world: &World) -> f64 {
    let mut bodies = world.query::<&Body>();
    let discs = bodies.iter().filter(|body| body.mass().is_finite());
    discs
        .map(|body| 0.5 * body.mass() * body.velocity().length_squared())
        .sum()
}
