//! A snowball duel on two facing lanes. It knows nothing of the network.

use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

const FRAME: Span = Span::hz(60);
const STRIDE: Span = Span::from_millis(120);
const RELOAD: Span = Span::from_millis(300);
const FLIGHT: Span = Span::from_millis(450);
const CHILL: Span = Span::from_millis(800);
pub(crate) const LANE: i32 = 3;

/// What a player holds down during one frame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Buttons {
    pub(crate) direction: i8,
    pub(crate) throw: bool,
}

impl Buttons {
    /// Stands in for a player, who changes buttons every few frames.
    pub(crate) fn of_bot(player: usize, frame: i32) -> Self {
        let mut random = Pcg32::seed_from_u64((frame / 7) as u64 * 2 + player as u64);
        Self {
            direction: random.random_range(-1..=1),
            throw: random.random_bool(0.4),
        }
    }
}

#[derive(Clone, Event, Serialize, Deserialize)]
pub(crate) enum Duel {
    Press { buttons: Buttons, target: Entity },
    Stride(i8),
    Reloaded,
    Land { place: i32, target: Entity },
    Thaw,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Player {
    pub(crate) place: i32,
    pub(crate) hits_taken: u32,
}

/// Marks the player at this keyboard. The peers differ in it, so it is only for show.
#[derive(Clone, Default)]
pub(crate) struct You;

/// Where a snowball has burst. It lives in the world for show.
#[derive(PartialEq)]
pub(crate) struct Puff {
    pub(crate) time: Time,
    pub(crate) place: i32,
    pub(crate) target: Entity,
}

pub(crate) const PUFF_LIFE: Span = Span::from_millis(400);

/// Handles survive a rollback, so these need no saving.
pub(crate) type Players = [Entity; 2];

pub(crate) fn start() -> (Sim<Duel>, Players) {
    let mut sim = Sim::new();
    sim.set_schema(
        Schema::new()
            .component::<Player>("player")
            .for_show::<You>("you"),
    );
    let players = [(); 2].map(|()| sim.spawn((Player::default(),)).entity());
    (sim, players)
}

/// One network frame: the inputs, then one `step_until`. Events keep their exact times in it.
pub(crate) fn advance(
    sim: &mut Sim<Duel>,
    [left, right]: Players,
    held: [Buttons; 2],
) -> Result<(), Error> {
    for (me, target, buttons) in [(left, right, held[0]), (right, left, held[1])] {
        sim.input(me, Duel::Press { buttons, target });
    }
    let end = sim.now() + FRAME;
    while let Some(fired) = sim.step_until(end)? {
        handle(sim, fired)?;
    }
    Ok(())
}

fn handle(sim: &mut Sim<Duel>, fired: Fired<Duel>) -> Result<(), Error> {
    match fired.event {
        Duel::Press { buttons, target } => {
            let (mut timers, &Player { place, .. }) = sim.on_query::<&Player>(fired.entity)?;
            if buttons.direction != 0 {
                timers.set_unless_pending(STRIDE, Duel::Stride(buttons.direction.signum()));
            }
            if buttons.throw && timers.set_unless_pending(RELOAD, Duel::Reloaded) {
                let mut snowball = sim.spawn(());
                snowball.set_after(FLIGHT, Duel::Land { place, target });
            }
        }
        Duel::Stride(direction) => {
            let player = sim.world_mut().query_one_mut::<&mut Player>(fired.entity)?;
            player.place = (player.place + i32::from(direction)).clamp(-LANE, LANE);
        }
        Duel::Land { place, target } => {
            sim.despawn(fired.entity)?;
            let time = fired.time;
            show(
                sim.show_world_mut(),
                Puff {
                    time,
                    place,
                    target,
                },
            )?;
            let (timers, player) = sim.on_query::<&mut Player>(target)?;
            if player.place.abs_diff(place) <= 1 {
                player.hits_taken += 1;
                timers.on_world_clock().set_after(CHILL, Duel::Thaw);
                sim.set_rate(target, 0.6)?;
            }
        }
        Duel::Thaw => sim.set_rate(fired.entity, 1.0)?,
        Duel::Reloaded => {}
    }
    Ok(())
}

/// Adds a puff, and clears away old ones. A rollback plays a landing again, which then has its puff.
fn show(puffs: &mut World, new: Puff) -> Result<(), Error> {
    let all = puffs.query_mut::<(Entity, &Puff)>().into_iter();
    let stale = all.filter(|(_, puff)| **puff == new || puff.time + PUFF_LIFE < new.time);
    for entity in stale.map(|(entity, _)| entity).collect::<Vec<_>>() {
        puffs.despawn(entity)?;
    }
    puffs.spawn((new,));
    Ok(())
}

pub(crate) fn hits_taken(sim: &Sim<Duel>, players: Players) -> [u32; 2] {
    players.map(|entity| {
        let player = sim.world().get::<&Player>(entity);
        player.map_or(0, |player| player.hits_taken)
    })
}
