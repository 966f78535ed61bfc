//! The gas on hecs-desk, written as a user would write it.

use hecs_desk::contact::{self, Body, Contact, ContactEvent, DVec2, Shape, Space};
use hecs_desk::hecs::World;
use hecs_desk::{Scheduler, Span};
use peers::Result;

use crate::gas::{COVER, Disc, Gas, RADIUS, hit_rate};

pub struct Desk {
    world: World,
    scheduler: Scheduler<ContactEvent>,
    size: DVec2,
    /// Between two discs; the walls' are not counted.
    pub collisions: u64,
}

impl Desk {
    pub fn new(gas: &Gas) -> Result<Self> {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        scheduler.read_ahead::<Body>();
        let space = Space::new(&mut world, DVec2::ZERO, gas.size, gas.discs.len())?;
        for wall in Shape::walls_around(DVec2::ZERO, gas.size) {
            space.spawn(&mut world, &mut scheduler, wall, ())?;
        }
        for disc in &gas.discs {
            let shape = Shape::disc(disc.position, RADIUS).velocity(disc.velocity);
            space.spawn(&mut world, &mut scheduler, shape, ())?;
        }
        Ok(Self {
            world,
            scheduler,
            size: gas.size,
            collisions: 0,
        })
    }

    /// A gas in which each disc has had about three hits since it left its lattice.
    pub fn settled(count: u64, cover: f64) -> Result<Self> {
        let mut desk = Self::new(&Gas::lattice(count, cover))?;
        desk.run(3.0 * hit_rate(COVER) / hit_rate(cover));
        Ok(desk)
    }

    pub fn run(&mut self, seconds: f64) {
        self.try_run(Span::from_secs_f64(seconds))
            .expect("the gas is sound");
    }

    fn try_run(&mut self, span: Span) -> Result<()> {
        let (world, scheduler) = (&mut self.world, &mut self.scheduler);
        let end = scheduler.now() + span;
        while let Some(fired) = scheduler.step_until(world, end)? {
            if let Some(Contact::Hit(hit)) =
                contact::handle(world, scheduler, fired.entity, fired.event)?
            {
                hit.bounce(world, scheduler, 1.0)?;
                // The walls were spawned first, after the space.
                self.collisions += u64::from(hit.b.id() > 4);
            }
        }
        Ok(())
    }

    pub fn events(&self) -> u64 {
        self.scheduler.world_events()
    }

    pub fn gas(&self) -> Gas {
        let mut bodies = self.world.query::<&Body>();
        let discs = bodies.iter().filter(|body| body.wall().is_none());
        let disc = |body: &Body| Disc {
            position: body.position(self.scheduler.now()),
            velocity: body.velocity(),
        };
        Gas {
            size: self.size,
            discs: discs.map(disc).collect(),
        }
    }
}
