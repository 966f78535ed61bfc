//! The events, and the one `match` that hands them out.

use anyhow::{Context, Result};
use hecs_desk::contact::{self, Contact, ContactEvent, DVec2, Space, dvec2};
use hecs_desk::hecs::{Component, Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Scheduler, Time};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::creeps::{Column, Creep};
use super::map::{Map, PITCH, SIZE};
use super::orders::Order;
use super::puff::Puff;
use super::rules::Design;
use super::shots::Shot;
use super::towers::Tower;
use super::valley::Valley;
use crate::scene::{Model, Report, Setup, Shell, only};

/// About how many entities a valley holds in the thick of a wave.
const OBJECTS_PER_VALLEY: u32 = 50;

/// The events of the game.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum DefenceEvent {
    /// A valley's next wave sets out.
    Wave,
    /// A column lets its next creep out of the cave.
    March,
    /// A creep reaches a corner of the road, or the keep.
    Turn,
    /// A creep is struck by a shot of this design.
    Struck(Design),
    /// A creep takes a dose of poison, which does this much damage.
    Dose(u32),
    /// A creep's clock goes back to its usual rate.
    Thaw,
    /// A troll heals a little.
    Heal,
    /// A tower shoots, or falls asleep if nothing is in range.
    Aim,
    /// A shot comes down without having touched anything.
    Land,
    /// A puff is over.
    Vanish,
    /// A valley's built-in player looks for something to buy.
    Think,
    /// A player's order to a valley.
    #[event(nested)]
    Order(Order),
    /// The contact layer's own events.
    #[event(nested)]
    Contact(ContactEvent),
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

/// The whole map, and a running tally so that nothing has to go round the valleys.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Realm {
    /// Row by row, from the bottom left.
    pub(super) valleys: Vec<Entity>,
    pub(super) columns: u32,
    pub(super) size: DVec2,
    pub(super) won: u32,
    pub(super) lost: u32,
}

/// The model: the handles that the handlers and the view start from.
#[derive(Clone, Copy, Debug)]
pub struct Defence {
    pub(super) space: Space,
    pub(super) realm: Entity,
    /// The user's valley.
    pub(super) home: Entity,
}

/// What every handler works on.
pub(super) struct Game<'a> {
    pub(super) world: &'a mut World,
    pub(super) scheduler: &'a mut Scheduler<DefenceEvent>,
    pub(super) space: Space,
    pub(super) realm: Entity,
    pub(super) now: Time,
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
            .with(contact::components)
            .component::<Realm>("realm")
            .component::<Valley>("valley")
            .component::<Column>("column")
            .component::<Creep>("creep")
            .component::<Tower>("tower")
            .component::<Shot>("shot")
            .component::<Puff>("puff")
    }

    fn setup(
        world: &mut World,
        scheduler: &mut Scheduler<DefenceEvent>,
        setup: Setup,
    ) -> Result<()> {
        let count = setup.objects.div_ceil(OBJECTS_PER_VALLEY).max(1);
        let columns = (count - 1).isqrt() + 1;
        let corner = |column: u32, row: u32| PITCH * dvec2(column.into(), row.into());
        let mut random = Pcg32::seed_from_u64(setup.seed);
        let valleys = (0..count).map(|index| {
            let origin = corner(index % columns, index / columns);
            let map = Map::new(origin, setup.seed.wrapping_add(index.into()), &mut random);
            Valley::found(world, scheduler, map, &mut random)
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
        Space::new(world, DVec2::ZERO, realm.size, bodies as usize)?;
        world.spawn((realm,));
        Ok(())
    }

    fn attach(world: &World, _scheduler: &mut Scheduler<DefenceEvent>) -> Result<Self> {
        let realm = only::<Realm>(world)?;
        let home = world.get::<&Realm>(realm)?.valleys.first().copied();
        Ok(Self {
            space: Space::find(world).context("the world has no contact space")?,
            realm,
            home: home.context("the map has no valley")?,
        })
    }

    fn handle(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<DefenceEvent>,
        fired: Fired<DefenceEvent>,
    ) -> Result<()> {
        let (mut game, entity) = (self.game(world, scheduler), fired.entity);
        match fired.event {
            DefenceEvent::Wave => game.send_wave(entity),
            DefenceEvent::March => game.march(entity),
            DefenceEvent::Turn => game.turn(entity),
            DefenceEvent::Struck(design) => game.suffer(entity, design),
            DefenceEvent::Dose(damage) => game.hurt(entity, damage),
            DefenceEvent::Thaw => game.thaw(entity),
            DefenceEvent::Heal => game.heal(entity),
            DefenceEvent::Aim => game.aim(entity),
            DefenceEvent::Land => game.land(entity, None),
            DefenceEvent::Vanish => game.vanish(entity),
            DefenceEvent::Think => game.think(entity),
            DefenceEvent::Order(order) => game.obey(entity, order),
            DefenceEvent::Contact(event) => game.touch(entity, event),
            DefenceEvent::Shell(_) => Ok(()),
        }
    }

    fn report(&self, world: &World, _now: Time, report: &mut Report) {
        let (Ok(realm), Ok(home)) = (
            world.get::<&Realm>(self.realm),
            world.get::<&Valley>(self.home),
        ) else {
            return;
        };
        let fields = [
            ("outcome", json!(home.outcome)),
            ("wave", json!(home.wave)),
            ("lives", json!(home.lives)),
            ("gold", json!(home.gold)),
            ("kills", json!(home.kills)),
            ("towers", json!(home.towers.len())),
            ("entities", json!(world.len())),
            ("valleys", json!(realm.valleys.len())),
            ("valleys_won", json!(realm.won)),
            ("valleys_lost", json!(realm.lost)),
        ];
        report.extend(fields.map(|(name, value)| (name.to_owned(), value)));
    }
}

impl Defence {
    pub(super) fn game<'a>(
        self,
        world: &'a mut World,
        scheduler: &'a mut Scheduler<DefenceEvent>,
    ) -> Game<'a> {
        Game {
            now: scheduler.now(),
            space: self.space,
            realm: self.realm,
            world,
            scheduler,
        }
    }
}

impl Game<'_> {
    pub(super) fn get<T: Component>(&mut self, entity: Entity) -> Result<&mut T> {
        Ok(self.world.query_one_mut::<&mut T>(entity)?)
    }

    pub(super) fn position(&mut self, entity: Entity) -> Result<DVec2> {
        let now = self.now;
        Ok(self.get::<contact::Body>(entity)?.position(now))
    }

    fn touch(&mut self, entity: Entity, event: ContactEvent) -> Result<()> {
        match contact::handle(self.world, self.scheduler, entity, event)? {
            Some(Contact::Entered { sensor, .. }) => self.wake(sensor),
            Some(Contact::Hit(hit)) => match hit.between::<Shot, Creep>(self.world) {
                Some((shot, creep)) => self.land(shot, Some(creep)),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }
}
