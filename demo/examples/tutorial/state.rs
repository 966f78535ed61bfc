use std::time::Duration;

use hecs_desk::contact::{Space, dvec2};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Pacer, Scheduler, Span};
use macroquad::prelude::{WHITE, draw_text, get_time, next_frame};

use crate::Game;

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const WAVE: u32 = 30;

pub(crate) struct State {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<Game>,
    pub(crate) space: Space,
    pub(crate) lives: u32,
    pub(crate) gold: u32,
    /// How many creeps have been killed, or have got through.
    pub(crate) gone: u32,
    pacer: Pacer,
}

impl State {
    pub(crate) fn new() -> Result<Self> {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let mut cave = scheduler.spawn(&mut world, ());
        cave.set_repeat(Span::ZERO, Span::from_millis(1500), WAVE, Game::Spawn)?;
        scheduler.spawn(&mut world, ()).send(Game::Render);
        Ok(Self {
            space: Space::new(&mut world, dvec2(0.0, 0.0), dvec2(800.0, 600.0), 50)?,
            world,
            scheduler,
            lives: 5,
            gold: 60,
            gone: 0,
            pacer: Pacer::new(),
        })
    }

    /// Shows the frame, and schedules the next.
    pub(crate) async fn present(&mut self, screen: Entity) -> Result {
        let (text, speed) = match (self.lives, self.gone) {
            (0, _) => ("The keep has fallen.".to_owned(), 0.0),
            (_, WAVE) => ("You win!".to_owned(), 0.0),
            (lives, _) => (format!("Lives {lives}   Gold {}", self.gold), 1.0),
        };
        draw_text(&text, 20.0, 40.0, 32.0, WHITE);
        next_frame().await;

        let wall = Duration::from_secs_f64(get_time());
        self.pacer.set_speed(wall, speed)?;
        let mut timers = self.scheduler.on(&mut self.world, screen)?;
        timers.set_after(self.pacer.step(wall), Game::Render);
        Ok(())
    }
}
