//! A snowball duel on two facing lanes. It knows nothing of the network.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Error, Event, Fired, Scheduler, Span};
use serde::{Deserialize, Serialize};

const FRAME: Span = Span::hz(60);
const STRIDE: Span = Span::from_millis(70);
const RELOAD: Span = Span::from_millis(300);
const FLIGHT: Span = Span::from_millis(250);
const CHILL: Span = Span::from_millis(800);
const LANE: i32 = 3;

/// What a player holds down during one frame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Buttons {
    pub(crate) direction: i8,
    pub(crate) throw: bool,
}

#[derive(Clone, Event, Serialize, Deserialize)]
pub(crate) enum Duel {
    Stride(i8),
    Reloaded,
    Land { place: i32, target: Entity },
    Thaw,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Player {
    place: i32,
    hits_taken: u32,
}

pub(crate) fn schema() -> Schema<Duel> {
    Schema::new().component::<Player>("player")
}

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<Duel>,
    /// Handles survive a rewind, so these need no saving.
    players: [Entity; 2],
}

impl Game {
    pub(crate) fn new() -> Self {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let players = [(); 2].map(|()| scheduler.spawn(&mut world, (Player::default(),)).entity());
        Self {
            world,
            scheduler,
            players,
        }
    }

    /// One network frame: the inputs, then one `step_until`. Events keep their exact times in it.
    pub(crate) fn advance(&mut self, buttons: [Buttons; 2]) -> Result<(), Error> {
        let [left, right] = self.players;
        self.press(left, right, buttons[0])?;
        self.press(right, left, buttons[1])?;
        let end = self.scheduler.now() + FRAME;
        while let Some(fired) = self.scheduler.step_until(&mut self.world, end)? {
            self.handle(fired)?;
        }
        Ok(())
    }

    fn press(&mut self, me: Entity, target: Entity, buttons: Buttons) -> Result<(), Error> {
        let (mut timers, player) = self.scheduler.on_query::<&Player>(&mut self.world, me)?;
        let place = player.place;
        if buttons.direction != 0 && !timers.scheduled().contains(DuelKind::Stride) {
            timers.set_after(STRIDE, Duel::Stride(buttons.direction.signum()));
        }
        if buttons.throw && !timers.scheduled().contains(DuelKind::Reloaded) {
            timers.set_after(RELOAD, Duel::Reloaded);
            let mut snowball = self.scheduler.spawn(&mut self.world, ());
            snowball.set_after(FLIGHT, Duel::Land { place, target });
        }
        Ok(())
    }

    fn handle(&mut self, fired: Fired<Duel>) -> Result<(), Error> {
        let Self {
            world, scheduler, ..
        } = self;
        match fired.event {
            Duel::Stride(direction) => {
                let player = world.query_one_mut::<&mut Player>(fired.entity)?;
                player.place = (player.place + i32::from(direction)).clamp(-LANE, LANE);
            }
            Duel::Land { place, target } => {
                world.despawn(fired.entity)?;
                let (mut timers, player) = scheduler.on_query::<&mut Player>(world, target)?;
                if player.place.abs_diff(place) <= 1 {
                    player.hits_taken += 1;
                    timers.set_rate(0.6)?;
                    timers.on_world_clock().set_after(CHILL, Duel::Thaw);
                }
            }
            Duel::Thaw => scheduler.on(world, fired.entity)?.set_rate(1.0)?,
            Duel::Reloaded => {}
        }
        Ok(())
    }

    pub(crate) fn hits_taken(&self) -> [u32; 2] {
        let hits = |player| {
            self.world
                .get::<&Player>(player)
                .map_or(0, |player| player.hits_taken)
        };
        self.players.map(hits)
    }
}
