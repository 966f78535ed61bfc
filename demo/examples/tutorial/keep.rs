use hecs_desk::{contact::dvec2, prelude::*};
use macroquad::prelude::*;

use crate::Game;

const WAVE: u32 = 30;

pub(crate) struct Keep {
    pub(crate) lives: u32,
    pub(crate) gold: u32,
    /// How many creeps have been killed, or have got through.
    pub(crate) gone: u32,
}

pub(crate) fn start(sim: &mut Sim<Game>) -> Result<(), Error> {
    Space::new(sim.world_mut(), dvec2(0.0, 0.0), dvec2(800.0, 600.0), 50)?;
    let (lives, gold, gone) = (5, 60, 0);
    let mut timers = sim.spawn((Keep { lives, gold, gone },));
    timers.set_repeat(Span::ZERO, Span::from_millis(1500), WAVE, Game::Spawn)?;
    let keep = timers.entity();
    sim.set_clock(SecondsClock::new(get_time));
    sim.real_time(keep, Game::Render, FrameRate::default())
}

pub(crate) fn get(sim: &mut Sim<Game>) -> Result<&mut Keep, Error> {
    let keep = sim.world_mut().query_mut::<&mut Keep>().into_iter().next();
    keep.ok_or_else(|| Error::other("there is no keep"))
}

pub(crate) fn draw(sim: &mut Sim<Game>) -> Result<(), Error> {
    let text = match get(sim)? {
        Keep { lives: 0, .. } => "The keep has fallen.".to_owned(),
        Keep { gone: WAVE, .. } => "You win!".to_owned(),
        Keep { lives, gold, .. } => format!("Lives {lives}   Gold {gold}"),
    };
    draw_text(&text, 20.0, 40.0, 32.0, WHITE);
    Ok(())
}
