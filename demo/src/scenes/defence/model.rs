//! The set-up, and the one `match` that hands out the events.

use anyhow::{Context, Result};
use hecs_desk::contact::{self, Contact, DVec2, Space, dvec2};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Fired, Sim, Time};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde_json::json;

use super::creeps::{self, Column, Creep};
use super::event::DefenceEvent;
use super::map::{Map, PITCH, SIZE};
use super::puff::{self, Puff};
use super::shots::{self, Shot};
use super::towers::{self, Tower};
use super::valley::{Realm, Valley};
use super::{orders, player};
use crate::scene::{Model, Report, Setup, only};

/// About how many entities a valley holds in the thick of a wave.
const OBJECTS_PER_VALLEY: u32 = 50;

/// The model: the handles that the view starts from.
#[derive(Clone, Copy, Debug)]
pub struct Defence {
    pub(super) space: Space,
    pub(super) realm: Entity,
    /// The user's valley.
    pub(super) home: Entity,
}

impl Model for Defence {
    type Event = DefenceEvent;

    const NAME: &'static str = "defence";
    const CAPTION: &'static str =
        "A tower defence in which nothing polls: towers sleep until a sensor wakes them.";
    const OBJECTS: u32 = OBJECTS_PER_VALLEY;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((1, 1_000_000));
    const SECONDS: u64 = 400;

    fn components(schema: Schema<DefenceEvent>) -> Schema<DefenceEvent> {
        schema
            .component::<Realm>("realm")
            .component::<Valley>("valley")
            .component::<Column>("column")
            .component::<Creep>("creep")
            .component::<Tower>("tower")
            .component::<Shot>("shot")
            .component::<Puff>("puff")
    }

    fn install(sim: &mut Sim<DefenceEvent>) {
        sim.add(contact::layer(DefenceEvent::Touched));
    }

    fn setup(sim: &mut Sim<DefenceEvent>, setup: Setup) -> Result<()> {
        let count = setup.objects.div_ceil(OBJECTS_PER_VALLEY).max(1);
        let columns = (count - 1).isqrt() + 1;
        let corner = |column: u32, row: u32| PITCH * dvec2(column.into(), row.into());
        let mut random = Pcg32::seed_from_u64(setup.seed);
        let valleys = (0..count).map(|index| {
            let origin = corner(index % columns, index / columns);
            let map = Map::new(origin, setup.seed.wrapping_add(index.into()), &mut random);
            Valley::found(sim, map, &mut random)
        });
        let realm = Realm {
            valleys: valleys.collect::<Result<_>>()?,
            columns,
            size: corner(columns - 1, (count - 1) / columns) + SIZE,
            won: 0,
            lost: 0,
        };
        // About half of the entities have a body.
        let bodies = count * OBJECTS_PER_VALLEY / 2;
        Space::new(sim.world_mut(), DVec2::ZERO, realm.size, bodies as usize)?;
        sim.world_mut().spawn((realm,));
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        let realm = only::<Realm>(world)?;
        let home = world.get::<&Realm>(realm)?.valleys.first().copied();
        Ok(Self {
            space: Space::find(world).context("the world has no contact space")?,
            realm,
            home: home.context("the map has no valley")?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<DefenceEvent>, fired: Fired<DefenceEvent>) -> Result<()> {
        let entity = fired.entity;
        match fired.event {
            DefenceEvent::Wave => creeps::send_wave(sim, entity),
            DefenceEvent::March => creeps::march(sim, entity),
            DefenceEvent::Turn => creeps::turn(sim, entity),
            DefenceEvent::Struck(design) => creeps::suffer(sim, entity, design),
            DefenceEvent::Dose(damage) => creeps::hurt(sim, entity, damage),
            DefenceEvent::Thaw => creeps::thaw(sim, entity),
            DefenceEvent::Heal => creeps::heal(sim, entity),
            DefenceEvent::Aim => towers::aim(sim, entity),
            DefenceEvent::Land => shots::land(sim, entity, None),
            DefenceEvent::Vanish => puff::vanish(sim, entity),
            DefenceEvent::Think => player::think(sim, entity),
            DefenceEvent::Order(order) => orders::obey(sim, entity, order),
            DefenceEvent::Touched(contact) => touch(sim, contact),
            DefenceEvent::Contact(_) | DefenceEvent::Shell(_) => Ok(()),
        }
    }

    fn report(&self, world: &World, _now: Time, report: &mut Report) {
        let (Ok(realm), Ok(home)) = (
            world.get::<&Realm>(self.realm),
            world.get::<&Valley>(self.home),
        ) else {
            return;
        };
        report.add("outcome", json!(home.outcome));
        report.add("wave", home.wave);
        report.add("lives", home.lives);
        report.add("gold", home.gold);
        report.add("kills", home.kills);
        report.add("towers", home.towers.len());
        report.add("entities", world.len());
        report.add("valleys", realm.valleys.len());
        report.add("valleys_won", realm.won);
        report.add("valleys_lost", realm.lost);
    }
}

fn touch(sim: &mut Sim<DefenceEvent>, contact: Contact) -> Result<()> {
    match contact {
        Contact::Entered { sensor, .. } => towers::wake(sim, sensor),
        Contact::Hit(hit) => match hit.between::<Shot, Creep>(sim.world()) {
            Some((shot, creep)) => shots::land(sim, shot, Some(creep)),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}
