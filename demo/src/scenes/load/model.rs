use anyhow::Result;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::wind::{SIZE, STEP_BOUND, blow};
use crate::scene::{Loop, Model, Report, Setup, Shell, only};

/// The ramp starts with this many balls, and only these are drawn.
pub(super) const FIRST_COUNT: u32 = 2_000;
/// How long each loop runs at each count.
pub(super) const STAGE: Span = Span::from_secs(1);
const STEP: Span = Span::hz(60);
/// The lightest ball is this many times as fast as the heaviest.
pub(super) const SPREAD: f64 = 100.0;

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum LoadEvent {
    /// A ball feels the wind again.
    Sample,
    /// One step of the frame loop.
    Step,
    /// The ramp goes on to the other loop, or to twice the balls.
    Next,
    /// The ramp ends, and goes back to its first balls.
    Finish,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ball {
    /// The share of the wind's speed at which it drifts.
    pub(super) lightness: f64,
    pub(super) shown: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ramp {
    /// In the order of spawning.
    pub(super) balls: Vec<Entity>,
    pub(super) most: u32,
    pub(super) main_loop: Loop,
    /// When this stage began; `None` once the ramp has ended.
    pub(super) since: Option<Time>,
    /// Visits to balls under the frame loop.
    stepped: u64,
    random: Pcg32,
}

/// The model.
#[derive(Debug)]
pub struct Load {
    pub(super) ramp: Entity,
    sampling: Sampling,
}

impl Load {
    /// Runs `count` balls under a loop, from now on.
    fn arrange(&self, sim: &mut Sim<LoadEvent>, count: u32, main_loop: Loop) -> Result<()> {
        let now = sim.now();
        let ramp = sim.world_mut().query_one_mut::<&mut Ramp>(self.ramp)?;
        let (mut balls, mut random) = (std::mem::take(&mut ramp.balls), ramp.random.clone());
        for surplus in balls.drain((count as usize).min(balls.len())..) {
            sim.despawn(surplus)?;
        }
        while balls.len() < count as usize {
            let ball = Ball {
                lightness: libm::pow(SPREAD, -random.random::<f64>()),
                shown: balls.len() < FIRST_COUNT as usize,
            };
            let motion = Motion::new(
                now,
                SIZE.map(|side| random.random_range(0.0..side)),
                [0.0; 2],
            );
            balls.push(sim.spawn((ball, motion)).entity());
        }
        for &entity in &balls {
            let (mut timers, (motion, ball)) = sim.on_query::<(&mut Motion<2>, &Ball)>(entity)?;
            blow(motion, ball.lightness, now);
            let activity = match main_loop {
                Loop::Discrete => Activity::of(motion, now),
                // The frame loop looks after it, so it needs no event.
                Loop::Continuous => Activity::RESTING,
            };
            self.sampling
                .start(&mut timers, activity, LoadEvent::Sample);
        }

        let (mut timers, ramp) = sim.on_query::<&mut Ramp>(self.ramp)?;
        (ramp.balls, ramp.random, ramp.main_loop, ramp.since) =
            (balls, random, main_loop, Some(now));
        timers.cancel_all();
        if main_loop == Loop::Continuous {
            timers.set_every(STEP, STEP, LoadEvent::Step)?;
        }
        timers.set_after(STAGE, LoadEvent::Next);
        Ok(())
    }

    fn next(&self, sim: &mut Sim<LoadEvent>) -> Result<()> {
        let ramp = sim.world_mut().query_one_mut::<&Ramp>(self.ramp)?;
        let (count, most) = (ramp.balls.len() as u32, ramp.most);
        match ramp.main_loop {
            Loop::Discrete => self.arrange(sim, count, Loop::Continuous),
            Loop::Continuous if count < most => {
                self.arrange(sim, most.min(count * 2), Loop::Discrete)
            }
            Loop::Continuous => self.finish(sim),
        }
    }

    fn finish(&self, sim: &mut Sim<LoadEvent>) -> Result<()> {
        let count = sim.world().get::<&Ramp>(self.ramp)?.most.min(FIRST_COUNT);
        self.arrange(sim, count, Loop::Discrete)?;
        let (mut timers, ramp) = sim.on_query::<&mut Ramp>(self.ramp)?;
        ramp.since = None;
        timers.cancel_all();
        Ok(())
    }
}

impl Model for Load {
    type Event = LoadEvent;

    const NAME: &'static str = "load";
    const CAPTION: &'static str = "The balls double until neither loop can hold 25 frames a second. Watch which runs out of free time first.";
    const OBJECTS: u32 = 1_024_000;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((1, 4_096_000));
    const SECONDS: u64 = 8;

    fn components(schema: Schema<LoadEvent>) -> Schema<LoadEvent> {
        schema
            .component::<Ball>("ball")
            .component::<Motion<2>>("motion")
            .component::<Ramp>("ramp")
    }

    fn install(sim: &mut Sim<LoadEvent>) {
        let (_, scheduler) = sim.parts();
        scheduler.read_ahead::<Motion<2>>();
        scheduler.read_ahead::<Ball>();
    }

    fn setup(sim: &mut Sim<LoadEvent>, setup: Setup) -> Result<()> {
        let ramp = Ramp {
            balls: Vec::new(),
            most: setup.objects,
            main_loop: Loop::Discrete,
            since: None,
            stepped: 0,
            random: Pcg32::seed_from_u64(setup.seed),
        };
        sim.spawn((ramp,));
        Self::attach(sim.world())?.arrange(sim, setup.objects.min(FIRST_COUNT), Loop::Discrete)
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            ramp: only::<Ramp>(world)?,
            sampling: Sampling::position_error(STEP_BOUND)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<LoadEvent>, fired: Fired<LoadEvent>) -> Result<()> {
        let now = fired.time;
        match fired.event {
            LoadEvent::Sample => {
                let (mut timers, (motion, ball)) =
                    sim.on_query::<(&mut Motion<2>, &Ball)>(fired.entity)?;
                blow(motion, ball.lightness, now);
                self.sampling
                    .schedule(&mut timers, Activity::of(motion, now), LoadEvent::Sample);
            }
            LoadEvent::Step => {
                for (motion, ball) in sim.world_mut().query_mut::<(&mut Motion<2>, &Ball)>() {
                    blow(motion, ball.lightness, now);
                }
                let ramp = sim.world_mut().query_one_mut::<&mut Ramp>(self.ramp)?;
                ramp.stepped += ramp.balls.len() as u64;
            }
            LoadEvent::Next => self.next(sim)?,
            LoadEvent::Finish => self.finish(sim)?,
            LoadEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        for ramp in &mut world.query::<&Ramp>() {
            report.insert("balls".into(), ramp.balls.len().into());
            report.insert("frame_loop_visits".into(), ramp.stepped.into());
        }
    }

    fn running_loop(&self, world: &World) -> Loop {
        world
            .get::<&Ramp>(self.ramp)
            .map_or(Loop::Discrete, |ramp| ramp.main_loop)
    }
}
