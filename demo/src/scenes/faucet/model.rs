use anyhow::{Context, Result};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use serde::{Deserialize, Serialize};

use crate::scene::{Model, Report, Setup, Shell, get, only};

const DRIP_PERIOD: Span = Span::from_millis(300);
pub(super) const OFF_AT: Time = Time::from_secs(10);
pub(super) const SPOUT: [f64; 2] = [4.6, 7.0];
pub(super) const WATER_LEVEL: f64 = 2.2;
const GRAVITY: [f64; 2] = [0.0, -9.8];

/// The frame, at 60 a second, in which the missiles' fates are decided starts here.
pub(super) const FRAME_START: Time = Time::from_secs(6);
pub(super) const FRAME: Span = Span::hz(60);
pub(super) const IMPACT: Time = Time::from_millis(6_008);
const MARGIN: Span = Span::from_millis(4);
pub(super) const LAUNCH_X: f64 = 11.2;
pub(super) const TARGET_X: f64 = 18.2;
/// How far below its course a missile's ground lies.
pub(super) const FALL: f64 = 0.75;

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum FaucetEvent {
    /// The faucet lets a drop go.
    Drip,
    /// A drop reaches the water.
    Splash,
    /// The timer goes off.
    Ring,
    /// Opens the faucet.
    TurnOn,
    /// Closes the faucet.
    TurnOff,
    /// A missile reaches its target.
    Hit,
    /// Cuts a missile's engine.
    SwitchOff,
    /// A missile with no engine reaches the ground.
    Land,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tap {
    pub(super) open: bool,
    pub(super) drips: u32,
    /// The times of the last two splashes.
    pub(super) splashes: [Option<Time>; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Droplet;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Timer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Fate {
    Flying,
    SwitchedOff,
    Exploded,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Missile {
    pub(super) height: f64,
    pub(super) off_at: Time,
    pub(super) fate: Fate,
}

/// The model.
#[derive(Debug)]
pub struct Faucet {
    pub(super) tap: Entity,
}

/// When something that is falling comes down to `height`.
fn lands(motion: &Motion<2>, height: f64) -> Result<Time> {
    motion
        .reaches_plane(motion.time(), [0.0, height], [0.0, 1.0])
        .context("it never lands")
}

impl Model for Faucet {
    type Event = FaucetEvent;

    const NAME: &'static str = "faucet";
    const CAPTION: &'static str = "A message closes the faucet at 10 s, and then nothing runs. At 6 s, 4 ms decide whether a missile hits.";
    const SECONDS: u64 = 15;

    fn components(schema: Schema<FaucetEvent>) -> Schema<FaucetEvent> {
        schema
            .component::<Tap>("tap")
            .component::<Droplet>("droplet")
            .component::<Timer>("timer")
            .component::<Missile>("missile")
            .component::<Motion<2>>("motion")
    }

    fn setup(sim: &mut Sim<FaucetEvent>, _: Setup) -> Result<()> {
        sim.spawn((Tap::default(),)).send(FaucetEvent::TurnOn);
        sim.spawn((Timer,)).set_at(OFF_AT, FaucetEvent::Ring);
        let speed = (TARGET_X - LAUNCH_X) / IMPACT.as_secs_f64();
        for (height, off_at) in [(7.2, IMPACT - MARGIN), (5.0, IMPACT + MARGIN)] {
            let motion = Motion::new(Time::ZERO, [LAUNCH_X, height], [speed, 0.0]);
            let impact = motion.reaches_plane(Time::ZERO, [TARGET_X, 0.0], [-1.0, 0.0]);
            let mut timers = sim.spawn((
                Missile {
                    height,
                    off_at,
                    fate: Fate::Flying,
                },
                motion,
            ));
            timers.set_at(impact.context("a missile misses")?, FaucetEvent::Hit);
            timers.send_at(off_at, FaucetEvent::SwitchOff);
        }
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            tap: only::<Tap>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<FaucetEvent>, fired: Fired<FaucetEvent>) -> Result<()> {
        let (now, entity) = (fired.time, fired.entity);
        match fired.event {
            FaucetEvent::TurnOn => {
                let (mut timers, tap) = sim.on_query::<&mut Tap>(entity)?;
                tap.open = true;
                timers.set_every(DRIP_PERIOD, DRIP_PERIOD, FaucetEvent::Drip)?;
            }
            FaucetEvent::TurnOff => {
                let (mut timers, tap) = sim.on_query::<&mut Tap>(entity)?;
                tap.open = false;
                timers.cancel(FaucetEventKind::Drip);
            }
            FaucetEvent::Drip => {
                get::<Tap>(sim, entity)?.drips += 1;
                let motion = Motion::new(now, SPOUT, [0.0; 2]).with_acceleration(GRAVITY);
                let time = lands(&motion, WATER_LEVEL)?;
                sim.spawn((Droplet, motion))
                    .set_at(time, FaucetEvent::Splash);
            }
            FaucetEvent::Splash => {
                get::<Droplet>(sim, entity)?;
                sim.despawn(entity)?;
                let tap = get::<Tap>(sim, self.tap)?;
                tap.splashes = [Some(now), tap.splashes[0]];
            }
            FaucetEvent::Ring => {
                sim.send(self.tap, FaucetEvent::TurnOff);
            }
            FaucetEvent::SwitchOff => {
                let (mut timers, (missile, motion)) =
                    sim.on_query::<(&mut Missile, &mut Motion<2>)>(entity)?;
                // Cancelling is certain, however close the hit was. If it has fired, this is too late.
                if timers.cancel(FaucetEventKind::Hit) > 0 {
                    (missile.fate, missile.off_at) = (Fate::SwitchedOff, now);
                    motion.stop(now);
                    motion.set_acceleration(now, GRAVITY);
                    timers.set_at(lands(motion, missile.height - FALL)?, FaucetEvent::Land);
                }
            }
            FaucetEvent::Hit => {
                let (missile, motion) = sim
                    .world_mut()
                    .query_one_mut::<(&mut Missile, &mut Motion<2>)>(entity)?;
                missile.fate = Fate::Exploded;
                motion.stop(now);
            }
            FaucetEvent::Land => get::<Motion<2>>(sim, entity)?.stop(now),
            FaucetEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        let drips = world.get::<&Tap>(self.tap).map_or(0, |tap| tap.drips);
        let count = |fate| {
            world
                .query::<&Missile>()
                .iter()
                .filter(|missile| missile.fate == fate)
                .count()
        };
        report.add("drips", drips);
        report.add("missiles_switched_off", count(Fate::SwitchedOff));
        report.add("missiles_exploded", count(Fate::Exploded));
    }
}
