//! The duel in a window. Each player sees their own lane at the bottom.

use std::time::{Duration, Instant};

use anyhow::Result;
use hecs_desk::prelude::{Entity, Event, Scheduled};
use macroquad::prelude::*;

use crate::game::{Buttons, Duel, LANE, PUFF_LIFE, Player, Puff, You};
use crate::peer::Peer;

const NIGHT: Color = Color::new(0.08, 0.11, 0.18, 1.0);
const SNOW: Color = Color::new(0.17, 0.22, 0.33, 1.0);

pub(crate) fn play(peer: Peer, frame: Duration) -> Result<()> {
    let conf = Conf {
        window_title: format!("Snowballs: player {}", peer.me + 1),
        window_width: 640,
        window_height: 480,
        ..Conf::default()
    };
    macroquad::Window::from_config(conf, run(peer, frame));
    Ok(())
}

async fn run(mut peer: Peer, frame: Duration) {
    let (mut due, mut fault) = (Instant::now(), None);
    while !is_key_pressed(KeyCode::Escape) {
        let buttons = Buttons {
            direction: i8::from(is_key_down(KeyCode::Right)) - i8::from(is_key_down(KeyCode::Left)),
            throw: is_key_down(KeyCode::Space),
        };
        // After a stall the other player waits, so there is little to make up.
        if due.elapsed() > 4 * frame {
            due = Instant::now();
        }
        while fault.is_none() && due <= Instant::now() {
            fault = peer
                .tick(buttons)
                .inspect_err(|error| eprintln!("{error:#}"))
                .err();
            due += frame;
        }
        draw(&peer);
        if let Some(fault) = &fault {
            for (line, part) in fault.to_string().split(": ").enumerate() {
                draw_centred(part, 0.46 + 0.05 * line as f32, ORANGE);
            }
        } else if !peer.is_playing() {
            draw_centred("connecting", 0.5, WHITE);
        }
        next_frame().await;
    }
}

fn draw(peer: &Peer) {
    let (world, now) = (peer.sim.world(), peer.sim.now());
    let stride = screen_width() / (2 * LANE + 2) as f32;
    let spot = |player: Entity, place: i32| {
        let height = if world.satisfies::<&You>(player) {
            0.78
        } else {
            0.2
        };
        vec2(
            screen_width() / 2.0 + place as f32 * stride,
            height * screen_height(),
        )
    };
    clear_background(NIGHT);
    for (entity, player, timers, you) in
        &mut world.query::<(Entity, &Player, &Scheduled<Duel>, Option<&You>)>()
    {
        let (name, colour, label) = match you {
            Some(_) => ("You", SKYBLUE, 0.89),
            None => ("The other player", PINK, 0.11),
        };
        let at = spot(entity, player.place);
        draw_rectangle(0.0, at.y - 26.0, screen_width(), 52.0, SNOW);
        // A player who was hit is slow, and pale.
        draw_circle(at.x, at.y, 20.0, colour.with_alpha(timers.rate() as f32));
        draw_centred(
            &format!("{name}: hit {} times", player.hits_taken),
            label,
            colour,
        );
    }
    for timers in &mut world.query::<&Scheduled<Duel>>() {
        for pending in timers.iter() {
            if let Duel::Land { place, target } = *pending.event {
                let thrower = peer.players[usize::from(target == peer.players[0])];
                let flown = timers.progress(pending.event.kind(), now).unwrap_or(1.0);
                let at = spot(thrower, place).lerp(spot(target, place), flown as f32);
                draw_circle(at.x, at.y, 8.0, WHITE);
            }
        }
    }
    for puff in &mut peer.sim.show_world().query::<&Puff>() {
        let (at, age) = (
            spot(puff.target, puff.place),
            (now - puff.time).ratio(PUFF_LIFE).min(1.0) as f32,
        );
        draw_circle(
            at.x,
            at.y,
            8.0 + age * stride,
            WHITE.with_alpha(0.5 * (1.0 - age)),
        );
    }
    let help = format!(
        "Left and Right move, Space throws. Rollbacks: {}",
        peer.rollbacks
    );
    draw_centred(&help, 0.97, GRAY);
}

/// `height` is a share of the window's.
fn draw_centred(text: &str, height: f32, colour: Color) {
    let left = (screen_width() - measure_text(text, None, 16, 1.0).width) / 2.0;
    draw_text(
        text,
        left.round(),
        (height * screen_height()).round(),
        16.0,
        colour,
    );
}
