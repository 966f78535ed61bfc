//! The rules of the gas.

use std::f64::consts::PI;

use anyhow::{Context, Result, ensure};
use hecs_desk::contact::{self, Body, Contact, ContactEvent, DVec2, Layers, Shape, Space, dvec2};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Scheduler, Time};
use rand::{RngExt, SeedableRng};
use rand_distr::UnitCircle;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::speeds::Speeds;
use crate::scene::{Model, Report, Setup, Shell, only};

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
    /// A hit, or the contact layer's bookkeeping.
    #[event(nested)]
    Contact(ContactEvent),
    /// The window's own events.
    #[event(nested)]
    Shell(Shell),
}

/// One of the small discs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Molecule;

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
            .with(contact::components)
            .component::<Molecule>("molecule")
            .component::<Pollen>("pollen")
            .component::<Vessel>("vessel")
    }

    fn setup(world: &mut World, scheduler: &mut Scheduler<GasEvent>, setup: Setup) -> Result<()> {
        let area = f64::from(setup.objects) * PI * RADIUS * RADIUS / COVER;
        let size = dvec2(1.25, 1.0) * (area / 1.25).sqrt();
        let space = Space::new(world, DVec2::ZERO, size, setup.objects as usize)?;
        for wall in Shape::walls_around(DVec2::ZERO, size) {
            space.spawn(world, scheduler, wall, ())?;
        }
        let pollen =
            Shape::disc(size / 2.0, (0.045 * size.y).clamp(2.0 * RADIUS, 8.0)).mass(POLLEN_MASS);
        space.spawn(world, scheduler, pollen, (Pollen,))?;

        let mut rng = Pcg64::seed_from_u64(setup.seed);
        let mut placed = 0;
        while placed < setup.objects {
            let centre = RADIUS + (size - 2.0 * RADIUS) * dvec2(rng.random(), rng.random());
            let velocity = DVec2::from_array(rng.sample(UnitCircle)) * SPEED;
            match space.spawn(
                world,
                scheduler,
                Shape::disc(centre, RADIUS).velocity(velocity),
                (Molecule,),
            ) {
                Ok(_) => placed += 1,
                Err(contact::Error::Overlap { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let energy_given = energy(world);
        scheduler.spawn(
            world,
            (Vessel {
                size,
                restitution: 1.0,
                hits: 0,
                energy_given,
            },),
        );
        Ok(())
    }

    fn attach(world: &World, scheduler: &mut Scheduler<GasEvent>) -> Result<Self> {
        scheduler.read_ahead::<Body>();
        let space = Space::find(world).context("the world has no space")?;
        Ok(Self {
            vessel: only::<Vessel>(world)?,
            space,
        })
    }

    fn handle(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<GasEvent>,
        fired: Fired<GasEvent>,
    ) -> Result<()> {
        match fired.event {
            GasEvent::Contact(event) => {
                if let Some(Contact::Hit(hit)) =
                    contact::handle(world, scheduler, fired.entity, event)?
                {
                    let at_wall = world.query_one_mut::<&Body>(hit.b)?.wall().is_some();
                    let vessel = self.vessel_mut(world)?;
                    vessel.hits += 1;
                    let restitution = if at_wall { 1.0 } else { vessel.restitution };
                    hit.bounce(world, scheduler, restitution)?;
                }
            }
            GasEvent::Heat(at) => {
                let (at, reach) = (DVec2::from_array(at), self.vessel_mut(world)?.reach());
                let found = self.space.within(world, fired.time, at, reach, Layers::ALL);
                let outwards = |position: DVec2| (position - at).normalize_or(DVec2::X);
                let kicks = found
                    .iter()
                    .map(|nearby| (nearby.entity, outwards(nearby.position) * 4.0 * SPEED));
                self.drive(world, scheduler, kicks)?;
            }
            GasEvent::Level => {
                let level = |(entity, body): (Entity, &Body)| {
                    (entity, body.velocity().normalize_or(DVec2::X) * SPEED)
                };
                let mut all: Vec<_> = world
                    .query_mut::<(Entity, &Body)>()
                    .into_iter()
                    .map(level)
                    .collect();
                all.sort_by_key(|change| change.0.id());
                self.drive(world, scheduler, all)?;
            }
            GasEvent::Restitution(restitution) => {
                ensure!(
                    (0.0..=1.0).contains(&restitution),
                    "a restitution is from 0 to 1, not {restitution}"
                );
                self.vessel_mut(world)?.restitution = restitution;
            }
            GasEvent::Shell(_) => {}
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
        report.insert("hits".into(), vessel.hits.into());
        report.insert("escapes".into(), escapes.into());
        report.insert(
            "energy_drift".into(),
            (energy(world) / vessel.energy_given - 1.0).into(),
        );
        report.insert(
            "distance_from_maxwell".into(),
            Speeds::of(world).distance_from_maxwell().into(),
        );
    }
}

impl Gas {
    fn vessel_mut<'a>(&self, world: &'a mut World) -> Result<&'a mut Vessel> {
        Ok(world.query_one_mut::<&mut Vessel>(self.vessel)?)
    }

    /// Sets the velocities of those that are molecules.
    fn drive(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<GasEvent>,
        velocities: impl IntoIterator<Item = (Entity, DVec2)>,
    ) -> Result<()> {
        for (entity, velocity) in velocities {
            if world.entity(entity)?.has::<Molecule>() {
                contact::set_velocity(world, scheduler, entity, velocity)?;
            }
        }
        self.vessel_mut(world)?.energy_given = energy(world);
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
