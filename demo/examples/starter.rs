//! Pop the bubbles before five escape. To make it yours, copy it to `src/main.rs` of a new
//! project, and run `cargo add hecs-desk macroquad`.

use std::time::Duration;

use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Error, Event, Pacer, Scheduler, Span, motion::Motion};
use macroquad::{prelude::*, rand::gen_range};

#[derive(Clone, Event)]
enum Game {
    Blow,
    Escape,
    #[event(system)]
    Render,
}

struct Radius(f64);

/// Returns the score and the lives. Clearing the world cancels all its events.
fn start(world: &mut World, scheduler: &mut Scheduler<Game>) -> (u64, u32) {
    world.clear();
    scheduler.spawn(world, ()).send(Game::Blow);
    scheduler.spawn(world, ()).send(Game::Render);
    (0, 5)
}

#[macroquad::main("Bubbles")]
async fn main() -> Result<(), Error> {
    let (mut world, mut scheduler, mut pacer) = (World::new(), Scheduler::new(), Pacer::new());
    let (mut score, mut lives) = start(&mut world, &mut scheduler);

    while let Some(fired) = scheduler.step(&mut world)? {
        let now = fired.time;
        match fired.event {
            Game::Blow => {
                // A bubble needs no update as it rises, only an event for when it gets away.
                let (radius, speed) = (gen_range(20.0, 45.0), gen_range(80.0, 160.0));
                let [width, height] = [screen_width(), screen_height()].map(f64::from);
                let from = [gen_range(radius, width - radius), height + radius];
                let bubble = (Motion::new(now, from, [0.0, -speed]), Radius(radius));
                let mut timers = scheduler.spawn(&mut world, bubble);
                let trip = Span::from_secs_f64((height + 2.0 * radius) / speed);
                timers.set_after(trip, Game::Escape);

                let mut blower = scheduler.on(&mut world, fired.entity)?;
                blower.set_after(Span::from_secs(30) / (30 + score), Game::Blow);
            }
            Game::Escape => {
                lives = lives.saturating_sub(1);
                world.despawn(fired.entity)?;
            }
            Game::Render => {
                clear_background(Color::from_hex(0x10243c));
                let (mouse, mut pointed) = (Vec2::from(mouse_position()), None);
                for (entity, motion, radius) in world.query_mut::<(Entity, &Motion<2>, &Radius)>() {
                    let at = DVec2::from(motion.position_at(now)).as_vec2();
                    let r = radius.0 as f32;
                    draw_poly(at.x, at.y, 48, r, 0.0, SKYBLUE.with_alpha(0.3));
                    draw_poly_lines(at.x, at.y, 48, r, 0.0, 2.0, SKYBLUE);
                    draw_circle(at.x - r * 0.4, at.y - r * 0.4, r * 0.15, WHITE);
                    pointed = (at.distance(mouse) < r).then_some(entity).or(pointed);
                }
                let text = match lives {
                    0 => format!("Game over. You popped {score}. Press Enter."),
                    _ => format!("Click the bubbles!   Score {score}   Lives {lives}"),
                };
                draw_text(&text, 20.0, 40.0, 32.0, WHITE);
                next_frame().await;

                // A frame schedules the next, as far ahead as the wall clock has moved.
                let span = pacer.step(Duration::from_secs_f64(get_time()));
                let mut screen = scheduler.on(&mut world, fired.entity)?;
                screen.set_after(span, Game::Render);

                let clicked = lives > 0 && is_mouse_button_pressed(MouseButton::Left);
                if let Some(bubble) = pointed.filter(|_| clicked) {
                    world.despawn(bubble)?; // Its `Escape` goes with it.
                    score += 1;
                } else if lives == 0 && is_key_pressed(KeyCode::Enter) {
                    (score, lives) = start(&mut world, &mut scheduler);
                }
            }
        }
    }
    Ok(())
}
