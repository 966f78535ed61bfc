//! Pop the bubbles before five escape. `docs/tutorial.md` says how to start a game from this file.

use ::rand::RngExt;
use hecs_desk::prelude::*;
use macroquad::prelude::*;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

#[derive(Clone, Event, Serialize, Deserialize)]
enum Game {
    Start,
    Blow,
    Pop,
    Escape,
    #[event(system)]
    Render,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Player {
    score: u64,
    lives: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Radius(f32);

#[macroquad::main("Bubbles")]
async fn main() -> Result<(), Error> {
    let mut sim = Sim::new();
    let player = sim.spawn((Player::default(), Pcg32::new(1, 1))).entity();
    sim.send(player, Game::Start);
    sim.set_clock(SecondsClock::new(get_time));
    sim.real_time(player, Game::Render, FrameRate::default())?;
    let schema = Schema::new()
        .component::<Player>("player")
        .component::<Pcg32>("dice")
        .component::<Motion<2>>("motion")
        .component::<Radius>("radius");
    sim.set_schema(schema);
    sim.record();

    while let Some(fired) = sim.step()? {
        let (mut timers, (me, dice)) = sim.on_query::<(&mut Player, &mut Pcg32)>(player)?;
        match fired.event {
            Game::Start if me.lives == 0 => {
                (me.score, me.lives) = (0, 5);
                timers.set_after(Span::ZERO, Game::Blow);
            }
            Game::Blow if me.lives > 0 => {
                timers.set_after(Span::from_secs(30) / (30 + me.score), Game::Blow);
                // A bubble needs no update as it rises, only an event for when it gets away.
                let [x, speed] = [50.0..750.0, 80.0..160.0].map(|range| dice.random_range(range));
                let motion = Motion::new(fired.time, [x, 650.0], [0.0, -speed]);
                let bubble = (motion, Radius(dice.random_range(20.0..45.0)));
                let trip = Span::from_secs_f64(700.0 / speed);
                sim.spawn(bubble).set_after(trip, Game::Escape);
            }
            Game::Pop if me.lives > 0 => {
                me.score += 1;
                sim.despawn(fired.entity)?; // Its `Escape` goes with it.
            }
            Game::Escape => {
                me.lives = me.lives.saturating_sub(1);
                sim.despawn(fired.entity)?;
            }
            Game::Render => {
                frame(&mut sim, player).unwrap_or_else(|error| eprintln!("{error}"));
                next_frame().await;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Draws the world, which is 800 by 600 in any window, and turns clicks and keys into input.
fn frame(sim: &mut Sim<Game>, player: Entity) -> Result<(), Error> {
    let camera = Camera2D::from_display_rect(Rect::new(0.0, 600.0, 800.0, -600.0));
    set_camera(&camera);
    clear_background(Color::from_hex(0x10243c));
    let (mouse, mut pointed) = (camera.screen_to_world(mouse_position().into()), None);
    for (bubble, motion, &Radius(r)) in &mut sim.world().query::<(Entity, &Motion<2>, &Radius)>() {
        let at = DVec2::from(motion.position_at(sim.now())).as_vec2();
        draw_poly(at.x, at.y, 48, r, 0.0, SKYBLUE.with_alpha(0.5));
        draw_circle(at.x - r * 0.4, at.y - r * 0.4, r * 0.15, WHITE);
        pointed = (at.distance(mouse) < r).then_some(bubble).or(pointed);
    }
    let text = match *sim.world().get::<&Player>(player)? {
        Player { score, lives: 0 } => format!("Game over. You popped {score}. Press Enter."),
        Player { score, lives } => format!("Click the bubbles!   Score {score}   Lives {lives}"),
    };
    draw_text(&text, 20.0, 40.0, 32.0, WHITE);

    if let Some(bubble) = pointed.filter(|_| is_mouse_button_pressed(MouseButton::Left)) {
        sim.input(bubble, Game::Pop);
    }
    for key in get_keys_pressed() {
        match key {
            KeyCode::Enter => sim.input(player, Game::Start),
            KeyCode::Escape => sim.stop(),
            KeyCode::S => sim.save_recording("bubbles.save")?,
            KeyCode::R => sim.replay("bubbles.save")?,
            _ => {}
        }
    }
    Ok(())
}
