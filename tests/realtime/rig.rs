//! A game on a fake clock, in which handlers and frames take whatever wall time a test says.

use std::time::Duration;

use hecs_desk::hecs::Entity;
use hecs_desk::realtime::{FrameRate, Load, ManualClock, WallClock};
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::{Event, Fired, Sim, Span, Time};

#[derive(Clone, Debug, PartialEq, Event, serde::Serialize, serde::Deserialize)]
pub(crate) enum Game {
    Tick,
    Sample,
    Key(u32),
    /// Sends itself again with no delay, for ever.
    Spin,
    Load(Load),
    #[event(system)]
    Render,
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn fixed(rate: u32) -> FrameRate {
    FrameRate::fixed(rate).unwrap()
}

pub(crate) fn adaptive(floor: u32, ceiling: u32) -> FrameRate {
    FrameRate::adaptive(floor, ceiling).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let near = (found - expected).abs() <= tolerance;
    assert!(near, "{found} is not within {tolerance} of {expected}");
}

/// Oversleeps by the same amount every time.
pub(crate) struct LateClock(pub(crate) ManualClock, pub(crate) Duration);

impl WallClock for LateClock {
    fn now(&mut self) -> Duration {
        self.0.elapsed()
    }

    fn can_sleep(&self) -> bool {
        true
    }

    fn sleep(&mut self, duration: Duration) {
        self.0.advance(duration + self.1);
    }
}

pub(crate) struct Rig {
    pub(crate) sim: Sim<Game>,
    pub(crate) clock: ManualClock,
    pub(crate) player: Entity,
    pub(crate) event_cost: Duration,
    pub(crate) draw_cost: Duration,
}

/// What fired, each with the wall time at which it was returned.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) frames: Vec<(Duration, Time)>,
    pub(crate) events: Vec<(Duration, Fired<Game>)>,
}

impl Rig {
    pub(crate) fn headless() -> Self {
        Self::on(|clock| clock)
    }

    pub(crate) fn on<C: WallClock>(wall: impl FnOnce(ManualClock) -> C) -> Self {
        let mut rig = Self::on_system_clock();
        rig.sim.set_clock(wall(rig.clock.clone()));
        rig
    }

    pub(crate) fn on_system_clock() -> Self {
        let (mut sim, clock) = (Sim::new(), ManualClock::new());
        sim.real_time_headless();
        Self {
            player: sim.world_mut().spawn(()),
            sim,
            clock,
            event_cost: Duration::ZERO,
            draw_cost: Duration::ZERO,
        }
    }

    /// With frames, and past the first of them, which comes at once.
    pub(crate) fn windowed(rate: FrameRate) -> Self {
        Self::headless().with_frames(rate)
    }

    pub(crate) fn with_frames(mut self, rate: FrameRate) -> Self {
        self.sim.real_time(self.player, Game::Render, rate).unwrap();
        assert_eq!(self.step().event, Game::Render);
        self
    }

    pub(crate) fn tick_every(&mut self, period: Span) {
        let mut timers = self.sim.spawn(());
        timers.set_every(period, period, Game::Tick).unwrap();
    }

    pub(crate) fn try_step(&mut self) -> Option<Fired<Game>> {
        self.sim.step().unwrap()
    }

    pub(crate) fn step(&mut self) -> Fired<Game> {
        self.try_step().unwrap()
    }

    /// Runs until the first frame that comes `seconds` of wall time from now, or later.
    pub(crate) fn run(&mut self, seconds: f64) -> Log {
        // Frame times are cut to whole nanoseconds.
        let end = self.clock.elapsed() + Duration::from_secs_f64(seconds - 1e-8);
        let mut log = Log::default();
        loop {
            let fired = self.step();
            let wall = self.clock.elapsed();
            if fired.event != Game::Render {
                self.clock.advance(self.event_cost);
                handle(&mut self.sim, &fired);
                log.events.push((wall, fired));
                continue;
            }
            log.frames.push((wall, fired.time));
            self.clock.advance(self.draw_cost);
            if wall >= end {
                return log;
            }
        }
    }
}

impl Log {
    /// The wall seconds between each frame and the next.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = f64> {
        (self.frames.windows(2)).map(|pair| (pair[1].0 - pair[0].0).as_secs_f64())
    }

    pub(crate) fn frame_rate(&self) -> f64 {
        self.gaps().count() as f64 / self.gaps().sum::<f64>()
    }

    /// Simulated seconds a wall second.
    pub(crate) fn speed(&self) -> f64 {
        let (first, last) = (self.frames[0], self.frames[self.frames.len() - 1]);
        (last.1 - first.1).as_secs_f64() / (last.0 - first.0).as_secs_f64()
    }
}

pub(crate) fn handle(sim: &mut Sim<Game>, fired: &Fired<Game>) {
    match fired.event {
        Game::Sample => {
            let (mut timers, sampling) = sim.on_query::<&Sampling>(fired.entity).unwrap();
            sampling.schedule(&mut timers, Activity::AWAKE, Game::Sample);
        }
        Game::Spin => drop(sim.send(fired.entity, Game::Spin)),
        Game::Load(load) => load.apply(sim.world_mut()),
        Game::Tick | Game::Key(_) | Game::Render => {}
    }
}
