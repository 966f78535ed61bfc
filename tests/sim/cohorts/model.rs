//! Random calls on a cohort, beside a model that looks at every member at every step.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::rig::Game;

/// The model's unit of time, in ticks. With rates that are powers of two its sums are exact.
const UNIT: f64 = 1024.0 * 1024.0;
const BEAT: f64 = 4.0;
const ORIGIN: f64 = 3.0;

fn span(units: f64) -> Span {
    Span::from_ticks((units * UNIT) as u64)
}

/// A member's number, which does not depend on its handle.
#[derive(Clone, Serialize, Deserialize)]
struct Number(usize);

struct Plain {
    entity: Entity,
    rate: f64,
    clock: f64,
    alive: bool,
    has_number: bool,
    joined: Option<Joined>,
}

struct Joined {
    last: f64,
    deadline: f64,
    /// The time of the beat at which it is due.
    due: f64,
}

fn last_beat(time: f64) -> f64 {
    ORIGIN + ((time - ORIGIN) / BEAT).floor() * BEAT
}

impl Plain {
    fn plan(&mut self, now: f64) {
        let Some(joined) = &mut self.joined else {
            return;
        };
        let soonest = joined.due.min(last_beat(now) + BEAT);
        joined.due = match self.rate {
            0.0 => f64::INFINITY,
            rate => last_beat(now + (joined.deadline - self.clock) / rate).max(soonest),
        };
    }
}

fn wait(dice: &mut Pcg32) -> f64 {
    match dice.random_range(0..10) {
        0 => f64::INFINITY,
        1 => f64::from(dice.random_range(240..800)),
        _ => f64::from(dice.random_range(0..30)),
    }
}

struct Pair {
    sim: Sim<Game>,
    cohort: Entity,
    all: Vec<Plain>,
    dice: Pcg32,
    /// Every visit, by the member's number.
    order: Vec<usize>,
    /// A member may have been despawned without a word, so that the event finds nobody.
    haunted: bool,
}

impl Pair {
    fn call(&mut self, now: f64) -> Outcome {
        let number = self.dice.random_range(0..self.all.len());
        let (sim, it) = (&mut self.sim, &mut self.all[number]);
        match self.dice.random_range(0..20) {
            _ if !it.alive => {
                it.entity = sim.world_mut().spawn((Number(number),));
                (it.rate, it.clock, it.alive, it.has_number) = (1.0, now, true, true);
            }
            0 => assert_eq!(
                sim.cohort(self.cohort)?.leave(it.entity),
                it.joined.take().is_some()
            ),
            1 => {
                (it.alive, it.joined) = (false, None);
                match self.haunted {
                    true => sim.world_mut().despawn(it.entity)?,
                    false => sim.despawn(it.entity)?,
                }
            }
            2 => {
                it.has_number = false;
                sim.world_mut().remove_one::<Number>(it.entity).ok();
            }
            3..7 => {
                let rate = [0.0, 0.25, 0.5, 1.0, 2.0, 8.0][self.dice.random_range(0..6)];
                sim.set_rate(it.entity, rate)?;
                it.rate = rate;
                it.plan(now);
            }
            _ => {
                let within = wait(&mut self.dice);
                sim.cohort(self.cohort)?.join(it.entity, span(within))?;
                let (last, deadline, due) = (it.clock, f64::INFINITY, f64::INFINITY);
                let joined = it.joined.get_or_insert(Joined {
                    last,
                    deadline,
                    due,
                });
                joined.deadline = joined.deadline.min(it.clock + within);
                it.plan(now);
            }
        }
        Ok(())
    }

    fn calls(&mut self, now: f64) -> Outcome {
        (0..self.dice.random_range(0..=self.all.len() / 40 + 1)).try_for_each(|_| self.call(now))
    }

    fn due(&self, now: f64) -> Vec<usize> {
        let is_due = |it: &Plain| it.joined.as_ref().is_some_and(|joined| joined.due <= now);
        (0..self.all.len())
            .filter(|&number| is_due(&self.all[number]))
            .collect()
    }

    fn visit(&mut self, now: f64) -> Outcome {
        let (mut seen, dice) = (Vec::new(), &mut self.dice);
        let count = self
            .sim
            .cohort(self.cohort)?
            .visit::<&Number>(|visit, number| {
                seen.push((number.0, visit.elapsed(), wait(dice)));
                span(seen[seen.len() - 1].2)
            })?;
        self.order.extend(seen.iter().map(|visit| visit.0));
        seen.sort_by_key(|visit| visit.0);
        let mut expected = 0;
        for number in self.due(now) {
            let it = &mut self.all[number];
            let joined = it.joined.as_mut().expect("it is due");
            (joined.deadline, joined.due) = (f64::INFINITY, f64::INFINITY);
            if it.has_number {
                let place = seen.binary_search_by_key(&number, |visit| visit.0);
                let (_, elapsed, within) =
                    seen[place.unwrap_or_else(|_| panic!("{number} at {now}"))];
                assert_eq!(elapsed, span(it.clock - joined.last));
                (joined.last, joined.deadline) = (it.clock, it.clock + within);
                expected += 1;
            }
            it.plan(now);
        }
        assert_eq!((count, seen.len()), (expected, expected), "at {now}");
        Ok(())
    }
}

/// Returns the order of the visits. `disturbed` changes the handles, and reloads the game often.
fn play(seed: u64, members: usize, disturbed: bool) -> Outcome<Vec<usize>> {
    let mut sim = Sim::new();
    sim.set_schema(Schema::new().component::<Number>("number"));
    if disturbed {
        let spares: Vec<Entity> = (0..50).map(|_| sim.spawn(()).entity()).collect();
        spares
            .into_iter()
            .step_by(3)
            .try_for_each(|it| sim.despawn(it))?;
    }
    sim.step_until(Time::ZERO + span(ORIGIN))?;
    let unborn = |_| Plain {
        entity: Entity::DANGLING,
        rate: 1.0,
        clock: 0.0,
        alive: false,
        has_number: false,
        joined: None,
    };
    let mut pair = Pair {
        cohort: sim.spawn_cohort(span(BEAT), Game::Tick)?,
        sim,
        all: (0..members).map(unborn).collect(),
        dice: Pcg32::seed_from_u64(seed),
        order: Vec::new(),
        haunted: seed % 2 == 1,
    };
    (0..4 * members).try_for_each(|_| pair.call(ORIGIN))?;
    for now in (4..if members > 100 { 200 } else { 1500 }).map(f64::from) {
        pair.all.iter_mut().for_each(|it| it.clock += it.rate);
        let time = Time::ZERO + span(now);
        // Calls come before the cohort's event of this instant, in its handler, and after it.
        let waker = pair.sim.spawn(()).entity();
        pair.sim.on(waker)?.set_at(time, Game::Urgent);
        pair.sim.step()?;
        pair.sim.despawn(waker)?;
        pair.calls(now)?;
        let is_due = last_beat(now) == now && !pair.due(now).is_empty();
        let fired = pair.sim.step_until(time)?.is_some();
        assert!(
            fired == is_due || fired && pair.haunted,
            "seed {seed} at {now}"
        );
        pair.calls(now)?;
        if disturbed && pair.dice.clone().random_range(0..50) == 0 {
            let format = [Format::Binary, Format::Json][now as usize % 2];
            let bytes = pair.sim.snapshot()?.to_bytes(format)?;
            let (world, scheduler) = pair.sim.schema().from_bytes(&bytes)?.restore()?;
            pair.sim = Sim::from_parts(world, scheduler);
            pair.sim
                .set_schema(Schema::new().component::<Number>("number"));
        }
        if pair.dice.random_range(0..8) > 0 && fired {
            pair.visit(now)?;
        }
        pair.calls(now)?;
        assert!(pair.sim.step_until(time)?.is_none());
    }
    Ok(pair.order)
}

#[test]
fn a_cohort_does_what_its_rules_say_whatever_the_handles_and_wherever_it_is_saved() -> Outcome {
    let sizes = (0..24)
        .map(|seed| (seed, 1 + seed as usize))
        .chain([(24, 90), (25, 7000)]);
    for (seed, members) in sizes {
        let order = play(seed, members, false)?;
        assert!(order.len() > 20);
        assert_eq!(play(seed, members, true)?, order, "seed {seed}");
    }
    Ok(())
}
