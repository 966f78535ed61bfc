use anyhow::{Context, Result};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use serde::{Deserialize, Serialize};

use crate::scene::{Loop, Model, Report, Setup, Shell, get, only};

/// One frame of the frame loop, stretched so that the eye can follow it.
pub(super) const FRAME: Span = Span::from_millis(500);
const ROUND: Span = Span::from_secs(8);
const FLIGHT: Span = Span::from_millis(4_750);
/// Both lie in the frame from 3 s to 3.5 s.
const EARLY: Span = Span::from_millis(3_100);
const LATE: Span = Span::from_millis(3_400);
const BULLET_ARRIVAL: Span = Span::from_millis(1_100);
pub(super) const WALL_FRONT: f64 = 6.2;
pub(super) const WALL_BACK: f64 = 7.0;

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum WallEvent {
    /// The referee rebuilds the walls and launches everything.
    Launch,
    /// The frame loop takes one step.
    Frame,
    /// A body touches its wall.
    Arrive,
    /// The referee stops everything and notes what happened.
    Judge,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Shape {
    Ball,
    Missile,
    Bullet,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Bounced,
    Passed,
    Stopped,
}

/// One case under one loop. It is a component of the case's wall.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Lane {
    pub(super) row: u8,
    pub(super) main_loop: Loop,
    pub(super) arrives_first: Shape,
    pub(super) stored_first: Shape,
    pub(super) destroyed: Option<Time>,
    /// What became of the ball or the bullet in the last round that was judged.
    pub(super) outcome: Option<Outcome>,
}

impl Lane {
    /// What the order of arrival demands.
    pub(super) fn expected(&self) -> Outcome {
        match self.arrives_first {
            Shape::Ball => Outcome::Bounced,
            Shape::Missile => Outcome::Passed,
            Shape::Bullet => Outcome::Stopped,
        }
    }

    pub(super) fn is_wrong(&self) -> bool {
        self.outcome
            .is_some_and(|outcome| outcome != self.expected())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Body {
    pub(super) shape: Shape,
    pub(super) lane: Entity,
    /// How long after the launch its nose reaches the wall.
    arrival: Span,
    pub(super) outcome: Outcome,
    /// Where it was at each visit of this round.
    pub(super) visits: Vec<f64>,
}

impl Body {
    fn launch(&self, now: Time) -> Motion<1> {
        let speed = if self.shape == Shape::Bullet {
            5.2
        } else {
            1.6
        };
        Motion::new(
            now,
            [WALL_FRONT - speed * self.arrival.as_secs_f64()],
            [speed],
        )
    }
}

/// Marks the bodies that the frame loop moves. They have no events of their own.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stepped;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Referee {
    pub(super) launched: Time,
    pub(super) judged: bool,
    bodies: Vec<Entity>,
}

/// The model.
#[derive(Debug)]
pub struct Wall {
    pub(super) referee: Entity,
}

/// The frame loop: move each body by one frame, then test whether it overlaps the wall.
fn frame(world: &World, now: Time) -> Result<()> {
    for (body, motion) in &mut world
        .query::<(&mut Body, &mut Motion<1>)>()
        .with::<&Stepped>()
    {
        if motion.is_resting() {
            continue;
        }
        motion.advance(now);
        let [x] = motion.stored_position();
        body.visits.push(x);
        if (WALL_FRONT..=WALL_BACK).contains(&x) {
            strike(body, motion, &mut *world.get::<&mut Lane>(body.lane)?, now);
        }
    }
    Ok(())
}

/// The same body under events: one visit, at the instant that was predicted for it.
fn arrive(world: &World, entity: Entity, now: Time) -> Result<()> {
    let mut body = world.get::<&mut Body>(entity)?;
    let mut motion = world.get::<&mut Motion<1>>(entity)?;
    let mut lane = world.get::<&mut Lane>(body.lane)?;
    motion.advance(now);
    body.visits.extend(motion.stored_position());
    strike(&mut body, &mut motion, &mut lane, now);
    Ok(())
}

/// The rules of the game, which both loops share.
fn strike(body: &mut Body, motion: &mut Motion<1>, lane: &mut Lane, now: Time) {
    if lane.destroyed.is_some() {
        return;
    }
    motion.set_position(now, [WALL_FRONT]);
    if body.shape == Shape::Ball {
        motion.bounce(now, [-1.0], 1.0);
        body.outcome = Outcome::Bounced;
    } else {
        motion.stop(now);
        body.outcome = Outcome::Stopped;
    }
    if body.shape == Shape::Missile {
        lane.destroyed = Some(now);
    }
}

impl Wall {
    fn launch(&self, sim: &mut Sim<WallEvent>) -> Result<()> {
        let now = sim.now();
        let referee = get::<Referee>(sim, self.referee)?;
        (referee.launched, referee.judged) = (now, false);
        for entity in referee.bodies.clone() {
            let (body, motion) = sim
                .world_mut()
                .query_one_mut::<(&mut Body, &mut Motion<1>)>(entity)?;
            *motion = body.launch(now);
            body.outcome = Outcome::Passed;
            body.visits.clear();
            let (lane, arrival) = (body.lane, motion.reaches_plane(now, [WALL_FRONT], [-1.0]));
            let lane = get::<Lane>(sim, lane)?;
            lane.destroyed = None;
            if lane.main_loop == Loop::Discrete {
                let time = arrival.context("a body misses its wall")?;
                sim.on(entity)?.set_at(time, WallEvent::Arrive);
            }
        }
        let mut timers = sim.on(self.referee)?;
        timers.set_after(FLIGHT, WallEvent::Judge);
        timers.set_after(ROUND, WallEvent::Launch);
        Ok(timers.set_every(FRAME, FRAME, WallEvent::Frame)?)
    }

    fn judge(&self, sim: &mut Sim<WallEvent>) -> Result<()> {
        for (body, motion) in &mut sim.world().query::<(&Body, &mut Motion<1>)>() {
            motion.stop(sim.now());
            if body.shape != Shape::Missile {
                sim.world().get::<&mut Lane>(body.lane)?.outcome = Some(body.outcome);
            }
        }
        let (mut timers, referee) = sim.on_query::<&mut Referee>(self.referee)?;
        referee.judged = true;
        timers.cancel(WallEventKind::Frame);
        Ok(())
    }
}

impl Model for Wall {
    type Event = WallEvent;

    const NAME: &'static str = "wall";
    const CAPTION: &'static str = "A ball and a missile reach a wall in one frame. The frame loop goes by storage order; events go by time.";
    const SECONDS: u64 = 7;

    fn components(schema: Schema<WallEvent>) -> Schema<WallEvent> {
        schema
            .component::<Lane>("lane")
            .component::<Body>("body")
            .component::<Motion<1>>("motion")
            .component::<Stepped>("stepped")
            .component::<Referee>("referee")
    }

    fn setup(sim: &mut Sim<WallEvent>, _: Setup) -> Result<()> {
        use Shape::{Ball, Bullet, Missile};
        let cases: [(Shape, &[Shape]); 5] = [
            (Ball, &[Ball, Missile]),
            (Ball, &[Missile, Ball]),
            (Missile, &[Ball, Missile]),
            (Missile, &[Missile, Ball]),
            (Bullet, &[Bullet]),
        ];
        let mut referee = Referee::default();
        for main_loop in [Loop::Continuous, Loop::Discrete] {
            for (row, (arrives_first, stored)) in (0..).zip(cases) {
                let (stored_first, destroyed, outcome) = (stored[0], None, None);
                let lane = sim.world_mut().spawn((Lane {
                    row,
                    main_loop,
                    arrives_first,
                    stored_first,
                    destroyed,
                    outcome,
                },));
                for &shape in stored {
                    let arrival = match shape {
                        Bullet => BULLET_ARRIVAL,
                        _ if shape == arrives_first => EARLY,
                        _ => LATE,
                    };
                    let body = Body {
                        shape,
                        lane,
                        arrival,
                        outcome: Outcome::Passed,
                        visits: Vec::new(),
                    };
                    let motion = body.launch(Time::ZERO);
                    referee.bodies.push(match main_loop {
                        Loop::Continuous => sim.world_mut().spawn((body, motion, Stepped)),
                        Loop::Discrete | Loop::Cohorts => sim.spawn((body, motion)).entity(),
                    });
                }
            }
        }
        sim.spawn((referee,)).send(WallEvent::Launch);
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            referee: only::<Referee>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<WallEvent>, fired: Fired<WallEvent>) -> Result<()> {
        match fired.event {
            WallEvent::Launch => self.launch(sim),
            WallEvent::Frame => frame(sim.world(), fired.time),
            WallEvent::Arrive => arrive(sim.world(), fired.entity, fired.time),
            WallEvent::Judge => self.judge(sim),
            WallEvent::Shell(_) => Ok(()),
        }
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        for (name, main_loop) in [("frame_loop", Loop::Continuous), ("events", Loop::Discrete)] {
            let (tunnelled, others) = wrong_lanes(world, main_loop);
            report.add(&format!("{name}_wrong"), others);
            report.add(&format!("{name}_tunnelled"), tunnelled);
        }
    }
}

/// How many of a loop's lanes ended wrongly: those of a bullet, and the others.
pub(super) fn wrong_lanes(world: &World, main_loop: Loop) -> (u32, u32) {
    let (mut bullets, mut others) = (0, 0);
    for lane in &mut world.query::<&Lane>() {
        match lane.arrives_first {
            _ if lane.main_loop != main_loop || !lane.is_wrong() => {}
            Shape::Bullet => bullets += 1,
            _ => others += 1,
        }
    }
    (bullets, others)
}
