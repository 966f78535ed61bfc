//! Many objects, of which a share is awake. A visit moves one by its velocity.

use anyhow::ensure;
use hecs_desk::hecs::World;
use hecs_desk::sampling::stagger;
use hecs_desk::{Scheduler, Span};
use peers::{Axis, Chart, Result, Suite, Table, cpu_seconds, show};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::Game;

const NAMES: [&str; 4] = [
    "events at 10 Hz",
    "flag at 60 Hz",
    "archetype at 60 Hz",
    "one 10 Hz event and a query",
];

pub(crate) struct Body {
    position: [f32; 3],
    velocity: [f32; 3],
}

impl Body {
    pub(crate) const NEW: Self = Self {
        position: [0.0; 3],
        velocity: [1.0, 2.0, 3.0],
    };

    fn advance(&mut self, seconds: f32) {
        for (position, velocity) in self.position.iter_mut().zip(self.velocity) {
            *position += velocity * seconds;
        }
    }
}

/// A component of its own, so that the frame loop reads only one byte of a sleeper.
pub(crate) struct Asleep(pub(crate) bool);

struct Awake;

/// One frame of the loop that tests a flag.
pub(crate) fn flag_frame(world: &mut World) {
    for (body, asleep) in world.query_mut::<(&mut Body, &Asleep)>() {
        if !asleep.0 {
            body.advance(1.0 / 60.0);
        }
    }
}

fn move_awake(world: &mut World, seconds: f32) {
    for body in world.query_mut::<&mut Body>().with::<&Awake>() {
        body.advance(seconds);
    }
}

/// The same objects in the layout of each contender.
struct Worlds {
    events: (World, Scheduler<Game>),
    flag: World,
    archetype: World,
    query: (World, Scheduler<Game>),
}

impl Worlds {
    /// The awake objects are scattered through storage, wherever the layout allows it.
    fn new(objects: u64, awake: u64) -> Result<Self> {
        let mut flags: Vec<bool> = (0..objects).map(|index| index < awake).collect();
        flags.shuffle(&mut Pcg64::seed_from_u64(1));
        let period = Span::hz(10);
        let two_archetypes = || {
            let mut world = World::new();
            world.extend((0..awake).map(|_| (Body::NEW, Awake)));
            world.extend((awake..objects).map(|_| (Body::NEW,)));
            world
        };

        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        scheduler.read_ahead::<Body>();
        for (index, &is_awake) in (0..).zip(&flags) {
            let mut timers = scheduler.spawn(&mut world, (Body::NEW,));
            if is_awake {
                timers.set_every(stagger(period, index), period, Game::Sample)?;
            }
        }
        let mut query = (two_archetypes(), Scheduler::new());
        (query.1.spawn(&mut query.0, ())).set_every(period, period, Game::Sample)?;
        Ok(Self {
            events: (world, scheduler),
            flag: flags
                .iter()
                .map(|&awake| (Body::NEW, Asleep(!awake)))
                .collect(),
            archetype: two_archetypes(),
            query,
        })
    }

    fn frame(&mut self, contender: usize) {
        let (world, scheduler) = match contender {
            0 => &mut self.events,
            1 => return flag_frame(&mut self.flag),
            2 => return move_awake(&mut self.archetype, 1.0 / 60.0),
            _ => &mut self.query,
        };
        let limit = scheduler.now() + Span::hz(60);
        while let Some(fired) = scheduler.step_until(world, limit).expect("no stall") {
            match world.query_one_mut::<&mut Body>(fired.entity) {
                Ok(body) => body.advance(0.1),
                Err(_) => move_awake(world, 0.1),
            }
        }
    }

    /// Checks that every contender moved the awake objects equally far.
    fn check(&mut self, expected: f64) -> Result<()> {
        let worlds = [
            &mut self.events.0,
            &mut self.flag,
            &mut self.archetype,
            &mut self.query.0,
        ];
        for (world, name) in worlds.into_iter().zip(NAMES) {
            let bodies = world.query_mut::<&Body>().into_iter();
            let moved: f64 = bodies.map(|body| f64::from(body.position[0])).sum();
            ensure!(
                (moved / expected - 1.0).abs() < 1e-3,
                "{name} moved {moved}, not {expected}"
            );
        }
        Ok(())
    }
}

/// CPU seconds for one simulated second, for each contender.
fn measure(suite: &Suite, objects: u64, share: f64) -> Result<Vec<f64>> {
    let awake = ((objects as f64 * share).round() as u64).max(1);
    let mut worlds = Worlds::new(objects, awake)?;
    let frames = if share > 0.05 { 12 } else { 60 };
    let mut seconds_run = 0.0;
    let mut sample = |contender: usize| {
        let simulated = f64::from(frames) / 60.0;
        seconds_run += simulated / NAMES.len() as f64;
        cpu_seconds(|| (0..frames).for_each(|_| worlds.frame(contender))) / simulated
    };
    for contender in 0..NAMES.len() {
        sample(contender);
    }
    let costs = suite.interleave(NAMES.len(), sample);
    worlds.check(awake as f64 * seconds_run)?;
    Ok(costs)
}

/// Where a peer overtakes events, by interpolating on logarithmic axes.
fn verdict(rows: &[(f64, Vec<f64>)], peer: usize) -> String {
    let lead = |row: &(f64, Vec<f64>)| (row.1[peer] / row.1[0]).ln();
    match rows.iter().position(|row| lead(row) < 0.0) {
        None => "at no share measured".into(),
        Some(0) => format!("even at {} awake", show::percent(rows[0].0)),
        Some(index) => {
            let (low, high) = (&rows[index - 1], &rows[index]);
            let along = lead(low) / (lead(low) - lead(high));
            format!(
                "above {} awake",
                show::percent(low.0 * (high.0 / low.0).powf(along))
            )
        }
    }
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let objects = suite.sizes(&[1_000_000], &[1_000_000])[0];
    let shares = suite.pick(&[0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0][..], &[0.01]);
    let mut table = Table::new(["awake"].into_iter().chain(NAMES));
    let mut rows = Vec::new();
    for &share in shares {
        let costs = measure(suite, objects, share)?;
        table.row(
            [show::percent(share)]
                .into_iter()
                .chain(costs.iter().map(|&cost| show::duration(cost))),
        );
        rows.push((share, costs));
    }
    table.note(format!(
        "The flag loop beats events {}. The archetype loop beats them {}.",
        verdict(&rows, 1),
        verdict(&rows, 2)
    ));
    suite.table("awake", &table)?;

    let title = format!("Simulating {} objects for one second", show::count(objects));
    let (x, y) = (
        Axis::log("share awake").show(show::percent),
        Axis::log("CPU time").show(show::duration),
    );
    let chart = (0..NAMES.len()).fold(Chart::new(title, x, y), |chart, contender| {
        chart.line(
            NAMES[contender],
            rows.iter().map(|(share, costs)| (*share, costs[contender])),
        )
    });
    suite.chart("awake", &chart)
}
