use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use hecs_desk::flow::{self, FlowEvent};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::script::{self, ScriptEvent};
use hecs_desk::sleep::{self, ClockEvent};
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::parts::*;
use super::sleeping::{eat, pack, supply, work};
use super::switching::{self, Scripted};
use super::{floor, links, polling, upgrade};
use crate::scene::{Loop, Message, Model, Report, Setup, Shell, get, only};

pub(super) type Game = Sim<FactoryEvent>;

/// The seconds that a worker takes for a chest. At first about two thirds of the machines wait.
pub(super) const PACKING: f32 = 10.0;
pub(super) const PACKING_LIMITS: RangeInclusive<f32> = 1.0..=120.0;

/// The events of the scene. Those from `Place` on are the player's.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum FactoryEvent {
    /// A worker stops to eat.
    Hungry,
    /// For a district: a line whose goods were of mixed kinds looks at them again.
    Relink(#[event(key)] u8),
    /// The scripts' own events.
    #[event(nested)]
    Script(ScriptEvent),
    /// One step of the frame loop.
    Step,
    /// The end of a district's catching up.
    #[event(nested)]
    Clock(ClockEvent),
    /// The flows' own events.
    #[event(nested)]
    Flow(FlowEvent),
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
    pub(super) main_loop: Loop,
    /// By number. They lie in a square, so many across.
    pub(super) districts: Vec<Entity>,
    pub(super) across: u32,
}

impl Factory {
    /// Their entities, by number.
    pub fn districts(&self) -> &[Entity] {
        &self.districts
    }

    /// How many finished goods it has made.
    pub fn made(world: &World) -> u64 {
        world.query::<&Office>().iter().map(|it| it.made).sum()
    }

    fn change_district(
        &self,
        sim: &mut Game,
        district: Entity,
        change: impl FnOnce(&mut District),
    ) -> Result<()> {
        change(get::<District>(sim, district)?);
        match self.main_loop {
            Loop::Discrete => switching::set_clocks(sim, district),
            _ => Ok(()),
        }
    }

    fn set_packing(&self, sim: &mut Game, seconds: f32) -> Result<()> {
        ensure!(
            PACKING_LIMITS.contains(&seconds),
            "packing takes {PACKING_LIMITS:?} seconds, not {seconds}"
        );
        let old = std::mem::replace(&mut get::<Office>(sim, self.office)?.packing, seconds);
        for worker in switching::all::<Worker>(sim) {
            Worker::pause(sim, worker)?;
            get::<Worker>(sim, worker)?.left *= seconds / old;
            if self.main_loop == Loop::Discrete {
                switching::resume_worker(sim, worker, seconds)?;
            }
        }
        Ok(())
    }

    /// Every job and meal goes on, and a district still makes up what it is behind.
    fn switch(&mut self, sim: &mut Game, to: Loop) -> Result<()> {
        match to {
            _ if to == self.main_loop => {}
            Loop::Continuous => {
                switching::stop(sim)?;
                let step = Span::hz(polling::STEPS_A_SECOND.into());
                sim.on(self.office)?
                    .set_every(step, step, FactoryEvent::Step)?;
            }
            Loop::Discrete => {
                sim.cancel_all(self.office)?;
                let packing = get::<Office>(sim, self.office)?.packing;
                switching::start(sim, packing)?;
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
        upgrade::add(schema)
            .component::<Office>("office")
            .component::<District>("district")
            .component::<Grid>("grid")
            .component::<Floor>("floor")
            .component::<Site>("site")
            .component::<Machine>("machine")
            .component::<Hoppers>("hoppers")
            .component::<Store>("store")
            .component::<Worker>("worker")
    }

    fn install(sim: &mut Game) {
        sim.add(sleep::layer());
        sim.add(flow::layer());
        let scripts = script::layer().with::<work>().with::<supply>();
        sim.add(scripts.with::<pack>().with::<eat>());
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
        Ok(())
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
            FactoryEvent::Hungry => sim.interrupt(entity, eat())?,
            FactoryEvent::Script(failure) => bail!(failure),
            FactoryEvent::Step => {
                polling::step(sim.world_mut(), self.office, self.districts.len())?
            }
            FactoryEvent::Place(tile, building) => {
                let place = |sim: &mut Game| floor::place(sim, entity, tile, building, 0).map(drop);
                links::rebuild(sim, self.main_loop, (entity, tile.line), place)?;
            }
            FactoryEvent::Remove(tile) => {
                let clear = |sim: &mut Game| floor::clear(sim, entity, tile);
                links::rebuild(sim, self.main_loop, (entity, tile.line), clear)?;
            }
            FactoryEvent::Relink(line) => {
                links::rebuild(sim, self.main_loop, (entity, line), |_| Ok(()))?
            }
            FactoryEvent::Cut(cut) => self.change_district(sim, entity, |it| it.cut = cut)?,
            FactoryEvent::Freeze(on) => self.change_district(sim, entity, |it| it.frozen = on)?,
            FactoryEvent::Packing(seconds) => self.set_packing(sim, seconds)?,
            FactoryEvent::Switch(to) => self.switch(sim, to)?,
            FactoryEvent::Clock(_) | FactoryEvent::Flow(_) | FactoryEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, now: Time, report: &mut Report) {
        let mut counts = [0_u32; 3];
        for machine in world.iter().filter_map(|it| Machine::read(it, now)) {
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
