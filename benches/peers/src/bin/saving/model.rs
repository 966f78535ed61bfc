//! The hold model: each entity has one event, whose handler schedules the next at a random delay.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::{Schema, Snapshot};
use hecs_desk::{Event, Scheduler, Span};
use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

#[derive(Clone, Event, Serialize, Deserialize)]
pub enum Hold {
    Wake,
}

#[derive(Clone, Serialize, Deserialize)]
struct Position([f32; 2]);

#[derive(Clone, Serialize, Deserialize)]
struct Dice(Pcg32);

#[derive(Clone, Serialize, Deserialize)]
struct Health(u32);

pub fn schema() -> Schema<Hold> {
    Schema::new()
        .component::<Position>("position")
        .component::<Dice>("dice")
        .component::<Health>("health")
}

pub struct Game {
    pub world: World,
    pub scheduler: Scheduler<Hold>,
}

/// What each entity starts with, drawn ahead so that timing a spawn times nothing else.
pub struct Plan(Vec<(Dice, Span)>);

fn delay(dice: &mut Dice) -> Span {
    Span::from_secs_f64(dice.0.sample(Exp1))
}

impl Plan {
    pub fn new(entities: u64) -> Self {
        let draw = |seed| {
            let mut dice = Dice(Pcg32::seed_from_u64(seed));
            let first = delay(&mut dice);
            (dice, first)
        };
        Self((0..entities).map(draw).collect())
    }

    /// The two archetypes alternate, which is the hard case for restoring handles.
    pub fn spawn(&self) -> Game {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        for (index, (dice, first)) in self.0.iter().enumerate() {
            let (position, dice) = (Position([index as f32, 0.0]), dice.clone());
            // hecs is quickest with the `Scheduled` in a plain tuple.
            let scheduled = hecs_desk::Scheduled::<Hold>::default();
            let entity = match index % 2 {
                0 => world.spawn((position, dice, scheduled)),
                _ => world.spawn((position, dice, scheduled, Health(100))),
            };
            let mut timers = scheduler
                .on(&mut world, entity)
                .expect("it was just spawned");
            timers.set_after(*first, Hold::Wake);
        }
        Game { world, scheduler }
    }
}

type Parts<'a> = (&'a mut World, &'a mut Scheduler<Hold>);

#[inline]
pub fn wake((world, scheduler): Parts<'_>, entity: Entity) {
    let found = scheduler.on_query::<&mut Dice>(world, entity);
    let (mut timers, dice) = found.expect("every entity has dice");
    timers.set_after(delay(dice), Hold::Wake);
}

/// Replaces an entity by a new one.
pub fn respawn((world, scheduler): Parts<'_>, entity: Entity) {
    let dice = world
        .remove_one::<Dice>(entity)
        .expect("every entity has dice");
    world.despawn(entity).expect("it is alive");
    let heir = scheduler.spawn(world, (Position([0.0; 2]), dice)).entity();
    wake((world, scheduler), heir);
}

impl Game {
    #[inline]
    pub fn wake(&mut self, entity: Entity) {
        wake((&mut self.world, &mut self.scheduler), entity);
    }

    pub fn snapshot(&mut self, schema: &Schema<Hold>) -> Snapshot<Hold> {
        schema
            .snapshot(&mut self.world, &self.scheduler)
            .expect("every component is listed")
    }
}
