use anyhow::Result;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::sampling::{Sampling, stagger};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::course::Course;
use super::wind::{SIZE, STEP_BOUND, activity, blow};
use crate::scene::{Loop, Message, Model, Report, Setup, Shell, get, only};

/// The ramp starts with this many balls, and only these are drawn.
pub(super) const FIRST_COUNT: u32 = 2_000;
/// The frame loop's step, and the cohort's beat.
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
    /// The ramp goes on to the next loop, or to more balls.
    Next,
    /// The ramp ends, and goes back to its first balls.
    Finish,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
    /// The cohort visits the balls that are due.
    Beat,
    /// The ramp goes on without this loop, which has fallen behind.
    Retire(Loop),
    /// This loop runs alone from now on.
    Choose(Loop),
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
    pub(super) fn course(&self, world: &World) -> Course {
        let course = world.get::<&Course>(self.ramp);
        course.map_or_else(|_| Course::without_cohorts(), |it| Course::clone(&it))
    }

    fn change_course(
        &self,
        sim: &mut Sim<LoadEvent>,
        change: impl FnOnce(&mut Course),
    ) -> Result<()> {
        let mut course = self.course(sim.world());
        change(&mut course);
        Ok(sim.world_mut().insert_one(self.ramp, course)?)
    }

    /// Runs `count` balls under a loop, from now on.
    fn arrange(&self, sim: &mut Sim<LoadEvent>, count: u32, main_loop: Loop) -> Result<()> {
        let now = sim.now();
        let course = self.course(sim.world());
        if let Some(cohort) = course.cohort {
            sim.despawn(cohort)?;
        }
        let ramp = get::<Ramp>(sim, self.ramp)?;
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
        let cohort = (main_loop == Loop::Cohorts)
            .then(|| sim.spawn_cohort(STEP, LoadEvent::Beat))
            .transpose()?;
        self.change_course(sim, |course| course.cohort = cohort)?;
        for &entity in &balls {
            let (mut timers, (motion, ball)) = sim.on_query::<(&mut Motion<2>, &Ball)>(entity)?;
            blow(motion, ball.lightness, now);
            let activity = activity(motion, ball.lightness, now);
            if main_loop == Loop::Discrete {
                self.sampling
                    .start(&mut timers, activity, LoadEvent::Sample);
            } else {
                timers.cancel(LoadEventKind::Sample);
            }
            if let Some(cohort) = cohort {
                let within = stagger(self.sampling.within(activity), entity.id().into());
                sim.cohort(cohort)?.join(entity, within)?;
            }
        }

        let (mut timers, ramp) = sim.on_query::<&mut Ramp>(self.ramp)?;
        (ramp.balls, ramp.random, ramp.main_loop, ramp.since) =
            (balls, random, main_loop, Some(now));
        timers.cancel_all();
        if main_loop == Loop::Continuous {
            timers.set_every(STEP, STEP, LoadEvent::Step)?;
        }
        timers.set_after(course.stage(count), LoadEvent::Next);
        Ok(())
    }

    fn next(&self, sim: &mut Sim<LoadEvent>) -> Result<()> {
        let course = self.course(sim.world());
        let ramp = get::<Ramp>(sim, self.ramp)?;
        match course.after(ramp.balls.len() as u32, ramp.main_loop, ramp.most) {
            Some((count, main_loop)) => self.arrange(sim, count, main_loop),
            None => self.finish(sim),
        }
    }

    fn choose(&self, sim: &mut Sim<LoadEvent>, chosen: Loop) -> Result<()> {
        self.change_course(sim, |course| {
            (course.loops, course.chosen) = (vec![chosen], Some(chosen));
        })?;
        let ramp = get::<Ramp>(sim, self.ramp)?;
        match (ramp.since, ramp.balls.len() as u32) {
            (Some(_), count) => self.arrange(sim, count, chosen),
            (None, _) => self.finish(sim),
        }
    }

    fn finish(&self, sim: &mut Sim<LoadEvent>) -> Result<()> {
        let count = sim.world().get::<&Ramp>(self.ramp)?.most.min(FIRST_COUNT);
        let chosen = self.chosen_loop(sim.world());
        self.arrange(sim, count, chosen.unwrap_or(Loop::Discrete))?;
        let (mut timers, ramp) = sim.on_query::<&mut Ramp>(self.ramp)?;
        ramp.since = None;
        timers.cancel(LoadEventKind::Next);
        Ok(())
    }
}

impl Model for Load {
    type Event = LoadEvent;

    const NAME: &'static str = "load";
    const CAPTION: &'static str = "The balls multiply until no loop can hold 25 frames a second. Watch which runs out of time first.";
    const OBJECTS: u32 = 1_024_000;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((1, 4_096_000));
    const FRAME_LOOP: Option<LoadEventKind> = Some(LoadEventKind::Step);
    const SECONDS: u64 = 8;

    fn components(schema: Schema<LoadEvent>) -> Schema<LoadEvent> {
        schema
            .component::<Ball>("ball")
            .component::<Motion<2>>("motion")
            .component::<Ramp>("ramp")
            .component::<Course>("course")
    }

    fn install(sim: &mut Sim<LoadEvent>) {
        let (_, scheduler) = sim.parts();
        scheduler.read_ahead::<Motion<2>>();
        scheduler.read_ahead::<Ball>();
        // The view reads what each frame has cost.
        sim.set_monitor(hecs_desk::monitor::Monitor::new());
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
        sim.spawn((ramp, Course::new()));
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
                let activity = activity(motion, ball.lightness, now);
                self.sampling
                    .schedule(&mut timers, activity, LoadEvent::Sample);
            }
            LoadEvent::Step => {
                for (motion, ball) in sim.world_mut().query_mut::<(&mut Motion<2>, &Ball)>() {
                    blow(motion, ball.lightness, now);
                }
                let ramp = get::<Ramp>(sim, self.ramp)?;
                ramp.stepped += ramp.balls.len() as u64;
            }
            LoadEvent::Beat => {
                let mut cohort = sim.cohort(fired.entity)?;
                let visits = cohort.visit::<(&mut Motion<2>, &Ball)>(|_, (motion, ball)| {
                    blow(motion, ball.lightness, now);
                    self.sampling.within(activity(motion, ball.lightness, now))
                })?;
                let course = get::<Course>(sim, self.ramp)?;
                course.cohort_visits += visits as u64;
            }
            LoadEvent::Retire(beaten) => {
                self.change_course(sim, |course| course.loops.retain(|&it| it != beaten))?;
            }
            LoadEvent::Choose(chosen) => self.choose(sim, chosen)?,
            LoadEvent::Next => self.next(sim)?,
            LoadEvent::Finish => self.finish(sim)?,
            LoadEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        for ramp in &mut world.query::<&Ramp>() {
            report.add("balls", ramp.balls.len());
            report.add("frame_loop_visits", ramp.stepped);
        }
        let visits = self.course(world).cohort_visits;
        report.add("cohort_visits", visits);
    }

    fn switch_loop(&self, to: Loop) -> Option<Message<LoadEvent>> {
        Some((self.ramp, LoadEvent::Choose(to)))
    }

    fn chosen_loop(&self, world: &World) -> Option<Loop> {
        self.course(world).chosen
    }

    fn running_loop(&self, world: &World) -> Loop {
        world
            .get::<&Ramp>(self.ramp)
            .map_or(Loop::Discrete, |ramp| ramp.main_loop)
    }
}
