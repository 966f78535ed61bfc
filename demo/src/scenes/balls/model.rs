use anyhow::{Result, ensure};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time, Timers};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::physics;
use super::room::{self, HEIGHT, WIDTH};
use crate::scene::{Loop, Message, Model, Report, Setup, Shell, get, only};

const MOST_BALLS: u32 = 2_000_000;
const GUST_PERIOD: Span = Span::from_millis(400);
/// A gust kicks one ball in this many, up to a limit.
const BALLS_PER_KICK: u32 = 200;
const MOST_KICKS: u32 = 100;
/// Of more new balls than this, the rest start on the floor.
const MOST_DROPPED: u32 = 10_000;
/// The fixed step of the continuous loop.
const STEP: Span = Span::hz(60);
/// How far from a click balls are woken.
pub(super) const REACH: f64 = 1.1;

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum BallEvent {
    /// A ball looks at itself again.
    Sample,
    /// A ball touches a wall.
    Wall,
    /// A ball is thrown into the air.
    Kick,
    /// The fan kicks a few balls.
    Gust,
    /// The fan is switched on or off.
    Fan(bool),
    /// The hand kicks the balls near this point of the picture.
    Wake([f64; 2]),
    /// The fan drops in more balls.
    Spawn(u32),
    /// The fan hands the balls to the other loop.
    Switch(Loop),
    /// One step of the continuous loop.
    Step,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ball {
    pub(super) radius: f64,
    pub(super) depth: f64,
}

/// Hangs from the ceiling, and holds what belongs to the scene as a whole.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fan {
    pub(super) on: bool,
    main_loop: Loop,
    /// In the order of spawning, to pick from without relying on the order of a query.
    balls: Vec<Entity>,
    random: Pcg32,
}

/// Where the last click was, and when.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Hand(pub(super) Option<([f64; 2], Time)>);

/// The model: the handles of the two entities that take input.
#[derive(Clone, Copy, Debug)]
pub struct Balls {
    pub(super) fan: Entity,
    pub(super) hand: Entity,
}

impl Model for Balls {
    type Event = BallEvent;

    const NAME: &'static str = "balls";
    const CAPTION: &'static str =
        "Each ball picks its own next visit: often while fast, rarely while slow, never at rest.";
    const OBJECTS: u32 = 400;
    const OBJECT_LIMITS: Option<(u32, u32)> = Some((1, MOST_BALLS));
    const FRAME_LOOP: Option<BallEventKind> = Some(BallEventKind::Step);

    fn components(schema: Schema<BallEvent>) -> Schema<BallEvent> {
        schema
            .component::<Ball>("ball")
            .component::<Motion<2>>("motion")
            .component::<Sampling>("sampling")
            .component::<Fan>("fan")
            .component::<Hand>("hand")
    }

    fn install(sim: &mut Sim<BallEvent>) {
        let (_, scheduler) = sim.parts();
        scheduler.read_ahead::<Motion<2>>();
        scheduler.read_ahead::<Sampling>();
        scheduler.read_ahead::<Ball>();
    }

    fn setup(sim: &mut Sim<BallEvent>, setup: Setup) -> Result<()> {
        let random = Pcg32::seed_from_u64(setup.seed);
        let fan = Fan {
            on: true,
            main_loop: Loop::Discrete,
            balls: Vec::new(),
            random,
        };
        sim.spawn((fan,))
            .set_every(GUST_PERIOD, GUST_PERIOD, BallEvent::Gust)?;
        sim.spawn((Hand::default(),));
        Self::attach(sim.world())?.add(sim, setup.objects)
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            fan: only::<Fan>(world)?,
            hand: only::<Hand>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<BallEvent>, fired: Fired<BallEvent>) -> Result<()> {
        match fired.event {
            BallEvent::Sample | BallEvent::Wall => {
                let (mut timers, (motion, ball, sampling)) =
                    sim.on_query::<(&mut Motion<2>, &Ball, &Sampling)>(fired.entity)?;
                physics::sample(motion, ball.radius, fired.time);
                schedule_next(&mut timers, motion, ball, sampling);
            }
            BallEvent::Kick => self.kick(sim, fired.entity)?,
            BallEvent::Gust => self.gust(sim)?,
            BallEvent::Fan(on) => {
                let (mut timers, fan) = sim.on_query::<&mut Fan>(self.fan)?;
                fan.on = on;
                timers.cancel(BallEventKind::Gust);
                if on {
                    timers.set_every(Span::ZERO, GUST_PERIOD, BallEvent::Gust)?;
                }
            }
            BallEvent::Wake(at) => self.wake(sim, at)?,
            BallEvent::Spawn(count) => self.add(sim, count)?,
            BallEvent::Switch(to) => self.switch(sim, to)?,
            // The usual frame loop: a fixed step, and one query that passes over the sleepers.
            BallEvent::Step => {
                for (motion, ball) in sim.world_mut().query_mut::<(&mut Motion<2>, &Ball)>() {
                    if !motion.is_resting() {
                        physics::sample(motion, ball.radius, fired.time);
                    }
                }
            }
            BallEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _now: Time, report: &mut Report) {
        report.add("balls", self.count(world));
        report.add("awake", awake(world));
    }

    fn spawn(&self, count: u32) -> Option<Message<BallEvent>> {
        Some((self.fan, BallEvent::Spawn(count)))
    }

    fn switch_loop(&self, to: Loop) -> Option<Message<BallEvent>> {
        (to != Loop::Cohorts).then_some((self.fan, BallEvent::Switch(to)))
    }

    fn running_loop(&self, world: &World) -> Loop {
        world
            .get::<&Fan>(self.fan)
            .map_or(Loop::Discrete, |fan| fan.main_loop)
    }
}

impl Balls {
    pub(super) fn count(self, world: &World) -> usize {
        world.get::<&Fan>(self.fan).map_or(0, |fan| fan.balls.len())
    }

    fn add(self, sim: &mut Sim<BallEvent>, count: u32) -> Result<()> {
        let total = self.count(sim.world()) as u64 + u64::from(count);
        ensure!(
            total <= MOST_BALLS.into(),
            "the box holds at most {MOST_BALLS} balls"
        );
        let usual_radius = (3.2 / (total as f64).sqrt()).clamp(0.008, 0.25);
        // 3 samples a second when nearly still, 40 at the speed of a hard kick.
        let sampling = Sampling::by_speed((0.5, 3.0), (13.0, 40.0))?;
        let now = sim.now();
        for index in 0..count {
            let fan = get::<Fan>(sim, self.fan)?;
            // From back to front, which is also the order to draw them in.
            let depth = 1.0 - f64::from(index) / f64::from(count);
            let ball = Ball {
                radius: usual_radius * fan.random.random_range(0.75..1.25),
                depth,
            };
            let position = [WIDTH, HEIGHT].map(|side| fan.random.random_range(0.5..side - 0.5));
            let velocity = [5.0, 3.0].map(|most| fan.random.random_range(-most..most));
            let motion = match index % count.div_ceil(MOST_DROPPED) {
                0 => Motion::new(now, position, velocity),
                _ => Motion::resting([position[0], ball.radius]),
            };
            let main_loop = fan.main_loop;
            let entity = sim.spawn((ball, motion, sampling)).entity();
            get::<Fan>(sim, self.fan)?.balls.push(entity);
            change_course(sim, entity, main_loop)?;
        }
        Ok(())
    }

    fn kick(self, sim: &mut Sim<BallEvent>, ball: Entity) -> Result<()> {
        let fan = get::<Fan>(sim, self.fan)?;
        let velocity = [
            fan.random.random_range(-5.0..5.0),
            fan.random.random_range(7.0..14.0),
        ];
        let (main_loop, now) = (fan.main_loop, sim.now());
        get::<Motion<2>>(sim, ball)?.set_velocity(now, velocity);
        change_course(sim, ball, main_loop)
    }

    fn gust(self, sim: &mut Sim<BallEvent>) -> Result<()> {
        let count = self.count(sim.world()) as u32;
        for _ in 0..count.div_ceil(BALLS_PER_KICK).min(MOST_KICKS) {
            let fan = get::<Fan>(sim, self.fan)?;
            let ball = fan.balls[fan.random.random_range(0..count) as usize];
            sim.send(ball, BallEvent::Kick);
        }
        Ok(())
    }

    fn wake(self, sim: &mut Sim<BallEvent>, at: [f64; 2]) -> Result<()> {
        let (now, world) = (sim.now(), sim.world());
        let mut near = Vec::new();
        world.get::<&mut Hand>(self.hand)?.0 = Some((at, now));
        for &entity in &world.get::<&Fan>(self.fan)?.balls {
            let position = world.get::<&Motion<2>>(entity)?.position_at(now);
            let [x, y] = room::project(position, world.get::<&Ball>(entity)?.depth);
            if (x - at[0]) * (x - at[0]) + (y - at[1]) * (y - at[1]) <= REACH * REACH {
                near.push(entity);
            }
        }
        for ball in near {
            sim.send(ball, BallEvent::Kick);
        }
        Ok(())
    }

    fn switch(self, sim: &mut Sim<BallEvent>, to: Loop) -> Result<()> {
        ensure!(to != Loop::Cohorts, "the scene balls has no cohorts");
        let (mut timers, fan) = sim.on_query::<&mut Fan>(self.fan)?;
        fan.main_loop = to;
        timers.cancel(BallEventKind::Step);
        if to == Loop::Continuous {
            timers.set_every(STEP, STEP, BallEvent::Step)?;
        }
        for ball in fan.balls.clone() {
            change_course(sim, ball, to)?;
        }
        Ok(())
    }
}

/// Drops a ball's predictions, and makes new ones unless the continuous loop looks after it.
fn change_course(sim: &mut Sim<BallEvent>, entity: Entity, main_loop: Loop) -> Result<()> {
    let (mut timers, (motion, ball, sampling)) =
        sim.on_query::<(&mut Motion<2>, &Ball, &Sampling)>(entity)?;
    timers.cancel(BallEventKind::Sample);
    timers.cancel(BallEventKind::Wall);
    physics::sample(motion, ball.radius, timers.now());
    if main_loop == Loop::Discrete {
        schedule_next(&mut timers, motion, ball, sampling);
    }
    Ok(())
}

/// Soon while fast, late while slow, never while at rest, and exactly at a wall.
fn schedule_next(
    timers: &mut Timers<'_, BallEvent>,
    motion: &Motion<2>,
    ball: &Ball,
    sampling: &Sampling,
) {
    let now = timers.now();
    let Some(interval) = sampling.interval(Activity::of(motion, now)) else {
        return;
    };
    match physics::next_wall(motion, ball.radius, now) {
        Some(wall) if wall <= now + interval => timers.set_at(wall, BallEvent::Wall),
        _ => timers.set_after(interval, BallEvent::Sample),
    }
}

/// How many balls are not at rest. It visits them all.
pub(super) fn awake(world: &World) -> usize {
    world
        .query::<&Motion<2>>()
        .iter()
        .filter(|motion| !motion.is_resting())
        .count()
}
