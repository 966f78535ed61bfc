use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::sleep::{self, ClockEvent};
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::parts::*;
use super::{floor, polling, sleeping};
use crate::scene::{Loop, Message, Model, Report, Setup, Shell, get, only};

pub(super) type Game = Sim<FactoryEvent>;

/// The seconds that a worker takes for a chest. At first about two thirds of the machines wait.
pub(super) const PACKING: f32 = 10.0;
pub(super) const PACKING_LIMITS: RangeInclusive<f32> = 1.0..=120.0;

/// The events of the scene. Those from `Place` on are the player's.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum FactoryEvent {
    /// A machine has done its job.
    Done,
    /// A starved machine's store has something for it.
    Goods,
    /// A blocked machine's store has room.
    Room,
    /// A worker has packed a chest.
    Packed,
    /// A worker stops to eat.
    Hungry,
    /// A worker goes back to the job.
    Fed,
    /// A district's brownout begins or ends.
    Brownout,
    /// One step of the frame loop.
    Step,
    /// The end of a district's catching up.
    #[event(nested)]
    Clock(ClockEvent),
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
    /// For a district: puts a building on a tile, if that is empty.
    Place(Tile, Building),
    /// For a district: clears a tile.
    Remove(Tile),
    /// For a district: cuts its power, or restores it.
    Cut(bool),
    /// For a district: freezes it, or lets it catch up.
    Freeze(bool),
    /// Workers take this many seconds for a chest.
    Packing(f32),
    /// This loop runs the factory from now on.
    Switch(Loop),
}

/// The model.
#[derive(Debug)]
pub struct Factory {
    pub(super) office: Entity,
    main_loop: Loop,
    /// By number. They lie in a square, so many across.
    pub(super) districts: Vec<Entity>,
    pub(super) across: u32,
}

impl Factory {
    fn relink(&self, sim: &mut Game, district: Entity, line: u8) -> Result<()> {
        let machines = floor::link(sim.world_mut(), district, line)?;
        match self.main_loop {
            Loop::Discrete => machines
                .into_iter()
                .try_for_each(|it| sleeping::nudge(sim, it)),
            _ => Ok(()),
        }
    }

    fn change_district(
        &self,
        sim: &mut Game,
        district: Entity,
        change: impl FnOnce(&mut District),
    ) -> Result<()> {
        change(get::<District>(sim, district)?);
        match self.main_loop {
            Loop::Discrete => sleeping::set_clocks(sim, district),
            _ => Ok(()),
        }
    }

    fn set_packing(&self, sim: &mut Game, seconds: f32) -> Result<()> {
        ensure!(
            PACKING_LIMITS.contains(&seconds),
            "packing takes {PACKING_LIMITS:?} seconds, not {seconds}"
        );
        let old = std::mem::replace(&mut get::<Office>(sim, self.office)?.packing, seconds);
        for worker in sim.world_mut().query_mut::<&mut Worker>() {
            worker.left *= seconds / old;
        }
        sleeping::set_packing(sim, seconds)
    }

    /// Every job and meal goes on. The time that a district had to make up is forgotten.
    fn switch(&mut self, sim: &mut Game, to: Loop) -> Result<()> {
        match to {
            _ if to == self.main_loop => {}
            Loop::Continuous => {
                sleeping::stop(sim)?;
                let step = Span::hz(polling::STEPS_A_SECOND.into());
                sim.on(self.office)?
                    .set_every(step, step, FactoryEvent::Step)?;
            }
            Loop::Discrete => {
                sim.cancel_all(self.office)?;
                for district in sim.world_mut().query_mut::<&mut District>() {
                    district.behind = 0.0;
                }
                let packing = get::<Office>(sim, self.office)?.packing;
                sleeping::start(sim, packing)?;
            }
            Loop::Cohorts => bail!("the factory has no cohorts"),
        }
        (self.main_loop, get::<Office>(sim, self.office)?.main_loop) = (to, to);
        Ok(())
    }
}

impl Model for Factory {
    type Event = FactoryEvent;

    const NAME: &'static str = "factory";
    const CAPTION: &'static str = "A machine that is starved or blocked sleeps, and costs nothing until a neighbour wakes it.";
    const OBJECTS: u32 = 180;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((1, 1_000_000));
    const FRAME_LOOP: Option<FactoryEventKind> = Some(FactoryEventKind::Step);
    const SECONDS: u64 = 120;

    fn components(schema: Schema<FactoryEvent>) -> Schema<FactoryEvent> {
        schema
            .component::<Office>("office")
            .component::<District>("district")
            .component::<Floor>("floor")
            .component::<Site>("site")
            .component::<Machine>("machine")
            .component::<Store>("store")
            .component::<Worker>("worker")
    }

    fn install(sim: &mut Game) {
        sim.add(sleep::layer());
    }

    fn setup(sim: &mut Game, setup: Setup) -> Result<()> {
        sim.spawn((Office {
            main_loop: Loop::Discrete,
            packing: PACKING,
            made: 0,
        },));
        let (mut machines, mut random) = (setup.objects, Pcg32::seed_from_u64(setup.seed));
        let mut number = 0;
        while machines > 0 {
            floor::lay_out(sim, number, &mut machines, &mut random)?;
            number += 1;
        }
        sleeping::start(sim, PACKING)
    }

    fn attach(world: &World) -> Result<Self> {
        let office = only::<Office>(world)?;
        let main_loop = world.get::<&Office>(office)?.main_loop;
        let mut districts = Vec::from_iter(world.query::<Entity>().with::<&District>().iter());
        districts.sort_by_key(|&it| world.get::<&District>(it).map(|it| it.number).ok());
        let across = districts.len().saturating_sub(1).isqrt() as u32 + 1;
        Ok(Self {
            office,
            main_loop,
            districts,
            across,
        })
    }

    fn handle(&mut self, sim: &mut Game, fired: Fired<FactoryEvent>) -> Result<()> {
        let entity = fired.entity;
        match fired.event {
            FactoryEvent::Done | FactoryEvent::Goods | FactoryEvent::Room => {
                sleeping::go_on(sim, entity, self.office)?;
            }
            FactoryEvent::Packed => sleeping::pack(sim, entity),
            FactoryEvent::Hungry => sleeping::set_eating(sim, entity, true)?,
            FactoryEvent::Fed => sleeping::set_eating(sim, entity, false)?,
            FactoryEvent::Brownout => sleeping::turn_grid(sim, entity)?,
            FactoryEvent::Step => {
                polling::step(sim.world_mut(), self.office, self.districts.len())?
            }
            FactoryEvent::Place(tile, building) => {
                floor::place(sim, entity, tile, building, 0)?;
                self.relink(sim, entity, tile.line)?;
            }
            FactoryEvent::Remove(tile) => {
                floor::clear(sim, entity, tile)?;
                self.relink(sim, entity, tile.line)?;
            }
            FactoryEvent::Cut(cut) => self.change_district(sim, entity, |it| it.cut = cut)?,
            FactoryEvent::Freeze(on) => self.change_district(sim, entity, |it| it.frozen = on)?,
            FactoryEvent::Packing(seconds) => self.set_packing(sim, seconds)?,
            FactoryEvent::Switch(to) => self.switch(sim, to)?,
            FactoryEvent::Clock(_) | FactoryEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        let mut counts = [0_u32; 3];
        for machine in &mut world.query::<&Machine>() {
            counts[machine.state as usize] += 1;
        }
        for (name, count) in ["working", "starved", "blocked"].into_iter().zip(counts) {
            report.add(name, count);
        }
        report.add("machines", counts.iter().sum::<u32>());
        for office in &mut world.query::<&Office>() {
            report.add("made", office.made);
        }
    }

    fn switch_loop(&self, to: Loop) -> Option<Message<FactoryEvent>> {
        (to != Loop::Cohorts).then_some((self.office, FactoryEvent::Switch(to)))
    }

    fn running_loop(&self, _: &World) -> Loop {
        self.main_loop
    }
}
