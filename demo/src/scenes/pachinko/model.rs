//! The rules of the board.

use anyhow::{Result, ensure};
use hecs_desk::contact::{self, Body, Contact, ContactEvent, DVec2, Layers, Shape, Space, dvec2};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::board::{self, CUP, CUPS, DRAIN, MARBLE, SIZE, SPOUT, TRACK};
use crate::scene::{Model, Report, Setup, Shell, get, only};

/// A cup that has caught this many marbles empties itself.
pub const FULL: u32 = 20;
/// The most that the restitution may be. Livelier marbles would jump out of the cups.
pub const LIVELIEST: f64 = 0.8;
const GRAVITY: DVec2 = dvec2(0.0, -20.0);
const POUR_EVERY: Span = Span::from_millis(120);
const PADDLE_SPEED: f64 = 6.0;

/// What happens on the board.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum PachinkoEvent {
    /// The spout lets a marble go.
    Pour,
    /// Starts or stops the spout and the paddle.
    Toggle,
    /// The player lets a marble go at this point.
    Drop([f64; 2]),
    /// Sets the restitution.
    Restitution(f64),
    /// The paddle heads for the far end of its track.
    Turn,
    /// A cup opens its door.
    Open,
    /// A cup shuts its door, once no marble is in the way.
    Shut,
    /// News of a hit, or of a marble at a cup's mouth.
    Touched(Contact),
    /// The contact layer's own events.
    #[event(nested)]
    Contact(ContactEvent),
    /// The window's own events.
    #[event(nested)]
    Shell(Shell),
}

/// The machine's settings and tallies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    /// Whether the spout and the paddle run.
    pub running: bool,
    /// Of every hit.
    pub restitution: f64,
    /// Marbles so far.
    pub dropped: u64,
    /// Hits so far.
    pub hits: u64,
    dice: Pcg32,
}

/// A disc that falls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marble {
    /// How many were dropped before it.
    pub number: u64,
    /// Whether a cup has counted it.
    pub caught: bool,
}

/// A part of the board that stands still.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fixture {
    /// When a marble last hit it.
    pub struck: Option<Time>,
}

/// The sensor at a cup's mouth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cup {
    /// Its floor.
    pub door: Entity,
    /// Marbles caught since the door was last shut.
    pub held: u32,
}

/// The polygon that goes to and fro.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paddle;

/// The wall that takes marbles away.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drain;

/// The scene `pachinko`.
#[derive(Debug)]
pub struct Pachinko {
    /// The entity with the [`Machine`].
    pub machine: Entity,
    paddle: Entity,
}

impl Model for Pachinko {
    type Event = PachinkoEvent;

    const NAME: &'static str = "pachinko";
    const CAPTION: &'static str = "Marbles fly on exact parabolas from hit to hit, and cost nothing once they sleep in a cup.";

    fn components(schema: Schema<PachinkoEvent>) -> Schema<PachinkoEvent> {
        schema
            .component::<Machine>("machine")
            .component::<Marble>("marble")
            .component::<Fixture>("fixture")
            .component::<Cup>("cup")
            .component::<Paddle>("paddle")
            .component::<Drain>("drain")
    }

    fn install(sim: &mut Sim<PachinkoEvent>) {
        sim.add(contact::layer(PachinkoEvent::Touched));
    }

    fn setup(sim: &mut Sim<PachinkoEvent>, setup: Setup) -> Result<()> {
        Space::new(sim.world_mut(), DVec2::ZERO, SIZE, 400)?;
        let mut bodies = sim.contact()?;
        for shape in board::fixtures() {
            bodies.spawn(shape, (Fixture { struck: None },))?;
        }
        for cup in 0..CUPS {
            let door = bodies.spawn(board::door(cup), ())?;
            let mouth = board::mouth(cup).roll_call(Span::FOREVER);
            bodies.spawn(mouth, (Cup { door, held: 0 },))?;
        }
        bodies.spawn(
            Shape::wall(dvec2(0.0, DRAIN), dvec2(SIZE.x, DRAIN)),
            (Drain,),
        )?;
        let paddle = bodies.spawn(board::paddle(), (Paddle,))?;
        sim.send(paddle, PachinkoEvent::Turn);

        let machine = Machine {
            running: true,
            restitution: 0.55,
            dropped: 0,
            hits: 0,
            dice: Pcg32::seed_from_u64(setup.seed),
        };
        sim.spawn((machine,))
            .set_every(POUR_EVERY, POUR_EVERY, PachinkoEvent::Pour)?;
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            machine: only::<Machine>(world)?,
            paddle: only::<Paddle>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<PachinkoEvent>, fired: Fired<PachinkoEvent>) -> Result<()> {
        match fired.event {
            PachinkoEvent::Touched(Contact::Hit(hit)) => {
                if let Some((marble, _)) = hit.between::<Marble, Drain>(sim.world()) {
                    return Ok(sim.despawn(marble)?);
                }
                if let Some((_, fixture)) = hit.between::<Marble, Fixture>(sim.world()) {
                    get::<Fixture>(sim, fixture)?.struck = Some(fired.time);
                }
                let machine = get::<Machine>(sim, self.machine)?;
                machine.hits += 1;
                let restitution = machine.restitution;
                sim.contact()?.bounce(hit, restitution)?;
            }
            PachinkoEvent::Touched(Contact::Entered { sensor, body }) => catch(sim, sensor, body)?,
            PachinkoEvent::Pour => {
                let sideways = get::<Machine>(sim, self.machine)?
                    .dice
                    .random_range(-14.0..14.0);
                self.drop_marble(sim, SPOUT, dvec2(sideways, -3.0))?;
            }
            PachinkoEvent::Drop(at) => {
                // Marbles that fell straight from one point would stand in a column.
                let sideways =
                    [0.3, -0.2, 0.1][get::<Machine>(sim, self.machine)?.dropped as usize % 3];
                self.drop_marble(sim, at.into(), dvec2(sideways, 0.0))?;
            }
            PachinkoEvent::Turn => {
                let x = get::<Body>(sim, self.paddle)?.position(fired.time).x;
                let end = TRACK[usize::from(x < SIZE.x / 2.0)];
                let trip = sim.contact()?.head_for(self.paddle, end, PADDLE_SPEED)?;
                sim.on(self.paddle)?.set_after(trip, PachinkoEvent::Turn);
            }
            PachinkoEvent::Open => {
                let door = get::<Cup>(sim, fired.entity)?.door;
                sim.contact()?
                    .set_layers(door, Layers::NONE, Layers::NONE)?;
                sim.on(fired.entity)?
                    .set_after(Span::from_secs(1), PachinkoEvent::Shut);
            }
            PachinkoEvent::Shut => shut(sim, fired.entity)?,
            PachinkoEvent::Toggle => {
                let machine = get::<Machine>(sim, self.machine)?;
                machine.running = !machine.running;
                let rate = f64::from(machine.running);
                sim.set_rate(self.machine, rate)?;
                sim.set_rate(self.paddle, rate)?;
            }
            PachinkoEvent::Restitution(restitution) => {
                ensure!(
                    (0.0..=LIVELIEST).contains(&restitution),
                    "the restitution is from 0 to {LIVELIEST}, not {restitution}"
                );
                get::<Machine>(sim, self.machine)?.restitution = restitution;
            }
            PachinkoEvent::Touched(_) | PachinkoEvent::Contact(_) | PachinkoEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, _now: Time, report: &mut Report) {
        let (asleep, moving) = census(world);
        report.add("asleep", asleep);
        report.add("moving", moving);
        if let Ok(machine) = world.get::<&Machine>(self.machine) {
            report.add("dropped", machine.dropped);
            report.add("hits", machine.hits);
        }
    }
}

impl Pachinko {
    /// Does nothing if the point is off the board, or there is no room.
    fn drop_marble(&self, sim: &mut Sim<PachinkoEvent>, at: DVec2, velocity: DVec2) -> Result<()> {
        if !is_on_board(at) {
            return Ok(());
        }
        let shape = Shape::disc(at, MARBLE)
            .velocity(velocity)
            .acceleration(GRAVITY);
        let marble = Marble {
            number: get::<Machine>(sim, self.machine)?.dropped,
            caught: false,
        };
        match sim.contact()?.spawn(shape, (marble,)) {
            Ok(marble) => {
                get::<Machine>(sim, self.machine)?.dropped += 1;
                // One that starts inside a cup may never pass its mouth.
                let is_around = |mouth: &Body| {
                    (mouth.position(Time::ZERO).x - at.x).abs() < CUP.x / 2.0 && at.y < CUP.y
                };
                let cups = sim
                    .world_mut()
                    .query_mut::<(Entity, &Body)>()
                    .with::<&Cup>();
                if let Some((cup, _)) = cups.into_iter().find(|it| is_around(it.1)) {
                    catch(sim, cup, marble)?;
                }
            }
            Err(contact::ContactError::Overlap { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

/// Counts a marble at a cup's mouth, once.
fn catch(sim: &mut Sim<PachinkoEvent>, cup: Entity, body: Entity) -> Result<()> {
    let marble = sim.world_mut().query_one_mut::<&mut Marble>(body);
    if marble.is_ok_and(|marble| !std::mem::replace(&mut marble.caught, true)) {
        let cup_state = get::<Cup>(sim, cup)?;
        cup_state.held += 1;
        if cup_state.held == FULL {
            sim.on(cup)?
                .set_after(Span::from_secs(1), PachinkoEvent::Open);
        }
    }
    Ok(())
}

fn shut(sim: &mut Sim<PachinkoEvent>, cup: Entity) -> Result<()> {
    let door = get::<Cup>(sim, cup)?.door;
    match sim
        .contact()?
        .set_layers(door, Layers::single(0), Layers::ALL)
    {
        Ok(()) => get::<Cup>(sim, cup)?.held = 0,
        Err(contact::ContactError::Overlap { .. }) => sim
            .on(cup)?
            .set_after(Span::from_millis(50), PachinkoEvent::Shut),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Whether a marble may be dropped from this point.
pub fn is_on_board(point: DVec2) -> bool {
    point.cmpgt(DVec2::ZERO).all() && point.cmplt(SIZE).all()
}

/// How many marbles sleep, and how many move.
pub fn census(world: &World) -> (usize, usize) {
    let mut marbles = world.query::<&Body>().with::<&Marble>();
    let all = marbles.iter().len();
    let asleep = marbles
        .iter()
        .filter(|body| body.motion().is_resting())
        .count();
    (asleep, all - asleep)
}
