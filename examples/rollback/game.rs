//! A snowball duel on two facing lanes. It knows nothing of the network.

use hecs_desk::prelude::*;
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
    Press { buttons: Buttons, target: Entity },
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

/// Handles survive a rollback, so these need no saving.
pub(crate) type Players = [Entity; 2];

pub(crate) fn start() -> (Sim<Duel>, Players) {
    let mut sim = Sim::new();
    sim.set_schema(Schema::new().component::<Player>("player"));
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

pub(crate) fn hits_taken(sim: &Sim<Duel>, players: Players) -> [u32; 2] {
    players.map(|entity| {
        let player = sim.world().get::<&Player>(entity);
        player.map_or(0, |player| player.hits_taken)
    })
}
