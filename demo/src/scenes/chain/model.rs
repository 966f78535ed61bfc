use anyhow::{Context, Result};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use serde::{Deserialize, Serialize};

use crate::scene::{Model, Report, Setup, Shell, get, only};

pub(super) const MUZZLE: [f64; 2] = [6.2, 5.6];
pub(super) const TARGET_RADIUS: f64 = 0.5;
pub(super) const HEALTH: u8 = 3;
const BULLET_SPEED: f64 = 8.0;
/// How far a bullet flies between two looks at its target.
const BULLET_STEP: f64 = 0.45;
/// The share by which a bullet turns towards its target at each sample.
const STEERING: f64 = 0.22;
const BULLET_LIFE: Span = Span::from_secs(4);
const RELOAD: Span = Span::from_millis(250);
const DOWN_TIME: Span = Span::from_secs(4);
const AUTOPLAY_PERIOD: Span = Span::from_millis(900);

/// What the player can press.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Button {
    /// Aims at the target above.
    Up,
    /// Aims at the target below.
    Down,
    /// Shoots.
    Fire,
    /// Switches the autopilot on or off.
    Auto,
}

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum ChainEvent {
    /// A key reaches the player.
    Key(Button),
    /// The player picks the next target and shoots, with no key.
    Autoplay,
    /// The player tells the gun to shoot at the target of this number.
    Shoot(u8),
    /// The gun can shoot again.
    Reloaded,
    /// A bullet looks where it is, and steers.
    Sample,
    /// A bullet that has missed gives up.
    Fizzle,
    /// A bullet tells its target that it was hit.
    Hit,
    /// A target turns round.
    Turn,
    /// A target that was knocked out gets up.
    Recover,
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
}

/// How often one link of the chain has fired, and when it last did.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) count: u32,
    pub(super) last: Option<Time>,
}

impl Link {
    fn note(&mut self, now: Time) {
        (self.count, self.last) = (self.count + 1, Some(now));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub(super) keys: Link,
    pub(super) shots: Link,
    pub(super) bullets: Link,
    pub(super) samples: Link,
    pub(super) hits: Link,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Player {
    pub(super) aim: u8,
    pub(super) autoplay: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Gun {
    /// From the top down.
    pub(super) targets: Vec<Entity>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bullet {
    target: Entity,
    /// Where it was at each sample.
    pub(super) trail: Vec<[f64; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Target {
    pub(super) health: u8,
    pub(super) last_hit: Option<Time>,
    /// The ends of its beat, from left to right.
    pub(super) beat: [f64; 2],
    speed: f64,
}

/// The model.
#[derive(Debug)]
pub struct Chain {
    pub(super) player: Entity,
    pub(super) gun: Entity,
}

impl Chain {
    /// The player acts on a key, or with none on the autopilot's turn.
    fn play(&self, sim: &mut Sim<ChainEvent>, key: Option<Button>) -> Result<()> {
        let targets = sim.world().get::<&Gun>(self.gun)?.targets.len() as u8;
        let (mut timers, (player, tally)) =
            sim.on_query::<(&mut Player, &mut Tally)>(self.player)?;
        if let Some(button) = key {
            tally.keys.note(timers.now());
            player.autoplay = button == Button::Auto && !player.autoplay;
            timers.cancel(ChainEventKind::Autoplay);
        }
        if player.autoplay {
            timers.set_after(AUTOPLAY_PERIOD, ChainEvent::Autoplay);
        }
        player.aim = match key {
            Some(Button::Up) => player.aim.saturating_sub(1),
            Some(Button::Down) => (player.aim + 1).min(targets - 1),
            Some(_) => player.aim,
            None => (player.aim + 1) % targets,
        };
        if matches!(key, None | Some(Button::Fire)) {
            tally.shots.note(timers.now());
            let shoot = ChainEvent::Shoot(player.aim);
            sim.send(self.gun, shoot);
        }
        Ok(())
    }

    fn shoot(&self, sim: &mut Sim<ChainEvent>, aim: u8) -> Result<()> {
        let (mut timers, gun) = sim.on_query::<&Gun>(self.gun)?;
        let target = *gun
            .targets
            .get(usize::from(aim))
            .with_context(|| format!("there is no target {aim}"))?;
        // The pending event is the gun's whole state.
        if timers.scheduled().contains(ChainEventKind::Reloaded) {
            return Ok(());
        }
        timers.set_after(RELOAD, ChainEvent::Reloaded);

        let now = sim.now();
        let motion = Motion::new(now, MUZZLE, [BULLET_SPEED, 0.0]);
        let sampling = Sampling::position_error(BULLET_STEP)?;
        let mut timers = sim.spawn((
            Bullet {
                target,
                trail: Vec::new(),
            },
            motion,
            sampling,
        ));
        sampling.schedule(&mut timers, Activity::of(&motion, now), ChainEvent::Sample);
        timers.set_after(BULLET_LIFE, ChainEvent::Fizzle);
        get::<Tally>(sim, self.player)?.bullets.note(now);
        Ok(())
    }

    fn sample(&self, sim: &mut Sim<ChainEvent>, entity: Entity) -> Result<()> {
        let now = sim.now();
        let target = sim.world().get::<&Bullet>(entity)?.target;
        // The target's exact position is read without visiting it.
        let quarry = *sim.world().get::<&Motion<2>>(target)?;
        get::<Tally>(sim, self.player)?.samples.note(now);
        let (mut timers, (bullet, motion, sampling)) =
            sim.on_query::<(&mut Bullet, &mut Motion<2>, &Sampling)>(entity)?;

        let (position, goal) = (motion.position_at(now), quarry.position_at(now));
        let distance = motion.distance_at(now, goal);
        // The time of contact was rounded to a tick.
        if distance <= TARGET_RADIUS + 1e-6 {
            sim.send(target, ChainEvent::Hit);
            return Ok(sim.despawn(entity)?);
        }
        let velocity = motion.velocity_at(now);
        let [x, y] = [0, 1].map(|axis| {
            (1.0 - STEERING) * velocity[axis] / BULLET_SPEED
                + STEERING * (goal[axis] - position[axis]) / distance
        });
        let scale = BULLET_SPEED / (x * x + y * y).sqrt();
        motion.set_velocity(now, [x * scale, y * scale]);
        bullet.trail.push(position);

        let interval = sampling
            .interval(Activity::of(motion, now))
            .context("a bullet has stopped")?;
        let contact = motion
            .meets(now, &quarry, TARGET_RADIUS)
            .unwrap_or(Time::NEVER);
        timers.set_at(contact.min(now + interval), ChainEvent::Sample);
        Ok(())
    }

    fn hit(&self, sim: &mut Sim<ChainEvent>, entity: Entity) -> Result<()> {
        let now = sim.now();
        let (mut timers, (target, motion)) =
            sim.on_query::<(&mut Target, &mut Motion<2>)>(entity)?;
        if target.health == 1 {
            motion.stop(now);
            timers.cancel(ChainEventKind::Turn);
            timers.set_after(DOWN_TIME, ChainEvent::Recover);
        }
        (target.health, target.last_hit) = (target.health.saturating_sub(1), Some(now));
        get::<Tally>(sim, self.player)?.hits.note(now);
        Ok(())
    }
}

/// Sets a target off towards the farther end of its beat.
fn patrol(sim: &mut Sim<ChainEvent>, entity: Entity) -> Result<()> {
    let (mut timers, (target, motion)) = sim.on_query::<(&Target, &mut Motion<2>)>(entity)?;
    let (now, [left, right]) = (timers.now(), target.beat);
    let is_left = motion.position_at(now)[0] < left.midpoint(right);
    let (end, direction) = if is_left { (right, 1.0) } else { (left, -1.0) };
    motion.set_velocity(now, [direction * target.speed, 0.0]);
    let turn = motion.reaches_plane(now, [end, 0.0], [-direction, 0.0]);
    timers.set_at(turn.context("a target never turns")?, ChainEvent::Turn);
    Ok(())
}

impl Model for Chain {
    type Event = ChainEvent;

    const NAME: &'static str = "chain";
    const CAPTION: &'static str = "Follow the messages: a key reaches the player, who tells the gun, whose bullet tells its target.";

    fn components(schema: Schema<ChainEvent>) -> Schema<ChainEvent> {
        schema
            .component::<Player>("player")
            .component::<Tally>("tally")
            .component::<Gun>("gun")
            .component::<Bullet>("bullet")
            .component::<Target>("target")
            .component::<Motion<2>>("motion")
            .component::<Sampling>("sampling")
    }

    fn setup(sim: &mut Sim<ChainEvent>, _: Setup) -> Result<()> {
        let player = Player {
            aim: 0,
            autoplay: true,
        };
        sim.spawn((player, Tally::default()))
            .set_after(AUTOPLAY_PERIOD, ChainEvent::Autoplay);
        let mut targets = Vec::new();
        for (x, y, speed) in [
            (15.0, 8.1, 0.9),
            (18.2, 6.45, 1.4),
            (16.0, 4.8, 0.6),
            (17.4, 3.15, 1.1),
        ] {
            let target = Target {
                health: HEALTH,
                last_hit: None,
                beat: [14.6, 18.8],
                speed,
            };
            let mut timers = sim.spawn((target, Motion::resting([x, y])));
            timers.send(ChainEvent::Turn);
            targets.push(timers.entity());
        }
        sim.spawn((Gun { targets },));
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            player: only::<Player>(world)?,
            gun: only::<Gun>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<ChainEvent>, fired: Fired<ChainEvent>) -> Result<()> {
        match fired.event {
            ChainEvent::Key(button) => self.play(sim, Some(button)),
            ChainEvent::Autoplay => self.play(sim, None),
            ChainEvent::Shoot(aim) => self.shoot(sim, aim),
            ChainEvent::Sample => self.sample(sim, fired.entity),
            ChainEvent::Fizzle => {
                get::<Bullet>(sim, fired.entity)?;
                Ok(sim.despawn(fired.entity)?)
            }
            ChainEvent::Hit => self.hit(sim, fired.entity),
            ChainEvent::Turn => patrol(sim, fired.entity),
            ChainEvent::Recover => {
                get::<Target>(sim, fired.entity)?.health = HEALTH;
                patrol(sim, fired.entity)
            }
            ChainEvent::Reloaded | ChainEvent::Shell(_) => Ok(()),
        }
    }

    fn report(&self, world: &World, _: Time, report: &mut Report) {
        for tally in &mut world.query::<&Tally>() {
            report.add("keys", tally.keys.count);
            report.add("bullets", tally.bullets.count);
            report.add("hits", tally.hits.count);
        }
    }
}
