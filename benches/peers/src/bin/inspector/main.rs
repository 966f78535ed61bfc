//! What the inspector adds to a game that keeps a core busy, at 60 frames a second.

#[allow(dead_code, reason = "the kernel suite runs the other workloads")]
#[path = "../../../../model/mod.rs"]
mod model;

use std::hint::black_box;

use anyhow::ensure;
use egui::{Context, Pos2, RawInput, Rect, vec2};
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;
use peers::{Result, Suite, Table, cpu_seconds, show};

use self::model::delays::{Delays, noise};
use self::model::runner::{Body, Tally};

const FRAME: Span = Span::hz(60);
/// A sample spans the half second after which the inspector works its lists out again.
const FRAMES: u32 = 30;

#[derive(Clone, Debug, Event)]
struct Wake(u32);

/// The hold model, with so many rounds of arithmetic in its handler.
struct Game {
    sim: Sim<Wake>,
    delays: Delays,
    rounds: u32,
    tally: Tally,
    screen: Option<(Context, Inspector<Wake>)>,
}

impl Game {
    /// `open` is `None` for a game with neither the inspector nor egui.
    fn new(entities: u32, events_a_second: f64, rounds: u32, open: Option<bool>) -> Self {
        let (mut sim, mean) = (Sim::new(), f64::from(entities) / events_a_second);
        let delays = Delays::exponential(mean);
        for id in 0..entities {
            let left = Span::from_ticks(delays.running(noise(0, id)).1);
            sim.spawn((Body::default(),)).set_after(left, Wake(id));
        }
        let screen = open.map(|open| {
            let mut inspector = Inspector::new(&mut sim);
            inspector.set_open(open);
            (Context::default(), inspector)
        });
        Self {
            sim,
            delays,
            rounds,
            tally: Tally::default(),
            screen,
        }
    }

    /// Seconds of CPU for each event.
    fn sample(&mut self) -> f64 {
        let before = self.tally.events;
        let seconds = cpu_seconds(|| {
            for _ in 0..FRAMES {
                self.simulate();
                self.draw();
            }
        });
        seconds / (self.tally.events - before) as f64
    }

    #[inline(never)]
    fn simulate(&mut self) {
        let limit = self.sim.now() + FRAME;
        while let Some(fired) = self.sim.step_until(limit).expect("no delay is zero") {
            let (now, Wake(id)) = (fired.time.ticks(), fired.event);
            let found = self.sim.on_query::<&mut Body>(fired.entity);
            let (mut timers, body) = found.expect("it has just fired");
            self.tally.visit(now, id, body);
            let bits = (0..self.rounds).fold(noise(now, id), |bits, _| noise(bits, id));
            timers.set_after(Span::from_ticks(self.delays.draw(bits)), Wake(id));
        }
    }

    /// All that egui does for a frame, up to the triangles that a host would hand to the GPU.
    #[inline(never)]
    fn draw(&mut self) {
        let Some((egui, inspector)) = &mut self.screen else {
            return;
        };
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 800.0))),
            ..RawInput::default()
        };
        let output = egui.run(input, |egui| inspector.show(egui, &mut self.sim));
        black_box(egui.tessellate(output.shapes, output.pixels_per_point));
    }
}

fn main() -> Result<()> {
    let suite = Suite::from_args("inspector", &[])?;
    let headings = [
        "entities",
        "handler",
        "an event, without it",
        "closed",
        "open",
    ];
    let mut table = Table::new(headings);
    for size in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        for (handler, rounds) in [("empty", 0), ("light", 64), ("heavier", 256)] {
            let entities = size.try_into()?;
            // As many events as the game can fire in real time without the inspector.
            let rate = 1.0 / Game::new(entities, 1e6, rounds, None).sample();
            let rate = suite.pick(rate, 100_000.0);
            let mut games =
                [None, Some(false), Some(true)].map(|open| Game::new(entities, rate, rounds, open));
            // The timeline is four seconds wide, and fills meanwhile.
            for game in &mut games {
                (0..suite.pick(7, 1)).for_each(|_| _ = game.sample());
            }
            let times = suite.interleave(3, |index| games[index].sample());
            let tallies = games.each_ref().map(|game| game.tally);
            ensure!(tallies == [tallies[0]; 3], "they fired different events");
            let [closed, open] = [1, 2].map(|index| show::times(times[index] / times[0]));
            let alone = show::duration(times[0]);
            table.row([show::count(size), handler.to_owned(), alone, closed, open]);
        }
    }
    suite.table("cost", &table)
}
