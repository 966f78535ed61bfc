//! The gas on hecs-desk, written as a user would write it.

use hecs_desk::contact::DVec2;
use hecs_desk::prelude::*;
use peers::Result;

use crate::gas::{COVER, Disc, Gas, RADIUS, hit_rate};

#[derive(Clone, Event)]
enum Game {
    Touched(Contact),
    #[event(nested)]
    Contact(ContactEvent),
}

pub struct Desk {
    sim: Sim<Game>,
    size: DVec2,
    /// Those with the four walls are not counted.
    pub collisions: u64,
}

impl Desk {
    pub fn new(gas: &Gas) -> Result<Self> {
        let mut sim = Sim::new();
        sim.add(contact::layer(Game::Touched));
        Space::new(sim.world_mut(), DVec2::ZERO, gas.size, gas.discs.len())?;
        for wall in Shape::walls_around(DVec2::ZERO, gas.size) {
            sim.contact()?.spawn(wall, ())?;
        }
        for disc in &gas.discs {
            let shape = Shape::disc(disc.position, RADIUS).velocity(disc.velocity);
            sim.contact()?.spawn(shape, ())?;
        }
        Ok(Self {
            sim,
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
        let end = self.sim.now() + span;
        while let Some(fired) = self.sim.step_until(end)? {
            if let Game::Touched(Contact::Hit(hit)) = fired.event {
                self.sim.contact()?.bounce(hit, 1.0)?;
                // The walls were spawned first, after the space.
                self.collisions += u64::from(hit.b.id() > 4);
            }
        }
        Ok(())
    }

    pub fn gas(&self) -> Gas {
        let mut bodies = self.sim.world().query::<&Body>();
        let discs = bodies.iter().filter(|body| body.radius() > 0.0);
        let disc = |body: &Body| Disc {
            position: body.position(self.sim.now()),
            velocity: body.velocity_at(self.sim.now()),
        };
        Gas {
            size: self.size,
            discs: discs.map(disc).collect(),
        }
    }
}
