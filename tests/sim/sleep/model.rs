//! Random calls, against a model that steps through time and knows nothing of events.
//!
//! Calls come only between steps, so the model is exact but for the time of an event within its step.
//! `catching_up` and `wakings` have the properties of those two subjects.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Colony::{self, Full, Hungry, Take, Work};
use super::{ColonyKind as Kind, colony};
use crate::Outcome;

const COUNT: usize = 6;
const STEP: f64 = 0.25;

#[derive(Clone, Default)]
struct Thing {
    leader: Option<usize>,
    rate: f64,
    /// Each factor, and the number of steps that it has left.
    slows: Vec<(f64, u32)>,
    frozen: bool,
    clock: f64,
    /// The time left, the period, and whether it is suspended.
    work: Option<(f64, f64, bool)>,
    /// The time left, and who has woken it.
    wait: Option<(f64, Option<usize>)>,
    /// Those who wait on this one.
    line: Vec<usize>,
    food: f64,
    slope: f64,
    /// Whether it has reached the low mark and the high one, and has yet to hear of it.
    unheard: [bool; 2],
}

impl Thing {
    fn factor(&self) -> f64 {
        self.slows.iter().map(|slow| slow.0).product::<f64>() * self.rate
    }

    fn set_food(&mut self, food: f64) {
        let reached = |food: f64| [food <= 30.0, food >= 90.0];
        let before = reached(self.food);
        self.food = food.clamp(0.0, 100.0);
        for (mark, now) in reached(self.food).into_iter().enumerate() {
            self.unheard[mark] = now && (self.unheard[mark] || !before[mark]);
        }
    }
}

struct Model([Thing; COUNT]);

/// Whose event, of which kind, and who woke it.
type Firing = (usize, String, Option<usize>);

impl Model {
    /// How far its clock goes in the next step.
    fn advance(&self, index: usize) -> f64 {
        let thing = &self.0[index];
        let above = thing.leader.map_or(STEP, |leader| self.advance(leader));
        f64::from(!thing.frozen) * thing.factor() * above
    }

    fn is_frozen(&self, index: usize) -> bool {
        self.0[index].frozen || self.0[index].leader.is_some_and(|it| self.is_frozen(it))
    }

    fn step(&mut self) -> Vec<Firing> {
        let advances: [_; COUNT] = std::array::from_fn(|index| self.advance(index));
        for index in 0..COUNT {
            let (steps, thing) = (u32::from(!self.is_frozen(index)), &mut self.0[index]);
            thing.slows.iter_mut().for_each(|slow| slow.1 -= steps);
            thing.slows.retain(|slow| slow.1 > 0);
        }
        let mut firings = Vec::new();
        for (index, advance) in advances.into_iter().enumerate() {
            let runs = advance > 0.0 || self.advance(index) > 0.0;
            let thing = &mut self.0[index];
            let mut fire =
                |event: Colony, by: Option<usize>| firings.push((index, format!("{event:?}"), by));
            thing.clock += advance;
            if let Some((left, period, false)) = &mut thing.work {
                *left -= advance;
                while *left <= 0.0 {
                    fire(Work, None);
                    *left += *period;
                }
            }
            for food in [thing.food, thing.food + thing.slope * advance] {
                thing.set_food(food);
                for (unheard, mark) in thing.unheard.iter_mut().zip([Hungry, Full]) {
                    if runs && std::mem::take(unheard) {
                        fire(mark, None);
                    }
                }
            }
            thing.wait = thing.wait.map(|(left, by)| (left - advance, by));
            if let Some((_, by)) = thing.wait.take_if(|wait| wait.0 <= 0.0 && runs) {
                fire(Take, by);
                self.stop_waiting(index);
            }
        }
        firings.sort();
        firings
    }

    fn stop_waiting(&mut self, waiter: usize) {
        (self.0.iter_mut()).for_each(|thing| thing.line.retain(|&it| it != waiter));
    }

    fn wake(&mut self, target: usize) -> Option<usize> {
        let waiter = *self.0[target].line.first()?;
        self.stop_waiting(waiter);
        self.0[waiter].wait = Some((0.0, Some(target)));
        Some(waiter)
    }

    fn leads_to(&self, from: usize, to: usize) -> bool {
        from == to || self.0[from].leader.is_some_and(|it| self.leads_to(it, to))
    }
}

fn spawn(sim: &mut Sim<Colony>) -> Outcome<(Entity, Thing)> {
    let entity = sim.spawn(()).entity();
    let food = Level::new("food", 50.0).with_limits(0.0, 100.0);
    sim.add_level(entity, food.falling_to(30.0, Hungry).rising_to(90.0, Full))?;
    let (rate, food, clock) = (1.0, 50.0, sim.now().as_secs_f64());
    Ok((
        entity,
        Thing {
            rate,
            food,
            clock,
            ..Thing::default()
        },
    ))
}

/// Makes one call on both.
fn call(
    sim: &mut Sim<Colony>,
    entities: &mut [Entity],
    model: &mut Model,
    random: &mut Pcg32,
) -> Outcome {
    let [index, other, third] = [(); 3].map(|()| random.random_range(0..COUNT));
    let (entity, seconds) = (entities[index], random.random_range(0.3..4.0));
    let (span, factor) = (
        Span::from_secs_f64(seconds),
        [0.0, 0.5, 1.0, 1.0, 1.0, 1.5][other],
    );
    let circle = model.leads_to(other, index);
    let thing = &mut model.0[index];
    match random.random_range(0..21) {
        0 => {
            thing.rate = factor;
            sim.set_rate(entity, factor)?;
        }
        1 => {
            thing.rate = factor;
            sim.on(entity)?.set_rate(factor)?;
        }
        2 | 3 => {
            assert_eq!(
                sim.clock_of(entity)?.follow(entities[other]).is_err(),
                circle
            );
            thing.leader = if circle { thing.leader } else { Some(other) };
        }
        4 => {
            thing.leader = None;
            sim.clock_of(entity)?.unfollow()?;
        }
        5 => {
            thing.slows.push((factor, third as u32 + 1));
            let span = Span::from_secs_f64(STEP) * (third as u64 + 1);
            sim.clock_of(entity)?.slow(factor, span)?;
        }
        6 => {
            thing.frozen = true;
            sim.clock_of(entity)?.freeze()?;
        }
        7..11 => {
            thing.frozen = false;
            sim.clock_of(entity)?.thaw()?;
        }
        11 => {
            thing.work = Some((seconds, seconds, false));
            sim.on(entity)?.set_every(span, span, Work)?;
        }
        12 if other < 2 => {
            thing.work = thing.work.map(|(left, period, _)| (left, period, true));
            sim.on(entity)?.suspend(Kind::Work);
        }
        12 => {
            thing.work = thing.work.map(|(left, period, _)| (left, period, false));
            sim.on(entity)?.resume(Kind::Work);
        }
        13 => {
            thing.work =
                (thing.work).map(|(left, period, held)| (left * seconds / period, seconds, held));
            sim.on(entity)?.retime(Kind::Work, span)?;
        }
        14 | 15 => {
            thing.wait = Some((seconds, None));
            model.stop_waiting(index);
            [other, third]
                .into_iter()
                .for_each(|it| model.0[it].line.push(index));
            sim.wait(entity, &[entities[other], entities[third]], span, Take)?;
        }
        16 | 17 => {
            let woken = std::iter::from_fn(|| model.wake(index)).count();
            assert_eq!(sim.wake_all(entity, Kind::Take), woken);
        }
        18 => {
            thing.slope = random.random_range(-30.0..30.0);
            sim.level(entity, "food")?.set_slope(thing.slope)?;
        }
        19 => {
            let amount = random.random_range(-60.0..60.0);
            thing.set_food(thing.food + amount);
            sim.level(entity, "food")?.add(amount)?;
        }
        _ if other < 2 => {
            let leader = thing.leader;
            model.stop_waiting(index);
            while model.wake(index).is_some() {}
            for thing in &mut model.0 {
                thing.leader = if thing.leader == Some(index) {
                    leader
                } else {
                    thing.leader
                };
                // Whoever woke it is no longer among the entities.
                thing.wait = (thing.wait).map(|(left, by)| (left, by.filter(|&by| by != index)));
            }
            sim.despawn(entity)?;
            (entities[index], model.0[index]) = spawn(sim)?;
        }
        _ => {
            let bytes = sim
                .snapshot()?
                .to_bytes([Format::Binary, Format::Json][third % 2])?;
            *sim = colony::<0>().0;
            sim.restore(&sim.schema().from_bytes(&bytes)?)?;
        }
    }
    Ok(())
}

#[test]
fn clocks_timers_waits_and_levels_agree_with_a_model_that_steps_through_time() -> Outcome {
    let mut total = 0;
    for seed in 0..40 {
        let ((mut sim, []), mut random) = (colony(), Pcg32::seed_from_u64(seed));
        let (mut entities, mut model) = ([Entity::DANGLING; COUNT], Model(Default::default()));
        for (entity, thing) in entities.iter_mut().zip(&mut model.0) {
            (*entity, *thing) = spawn(&mut sim)?;
        }
        for step in 0..300 {
            for _ in 0..random.random_range(0..4) {
                call(&mut sim, &mut entities, &mut model, &mut random)?;
            }
            let index_of = |entity: Entity| entities.iter().position(|&it| it == entity);
            let (end, mut firings) = (sim.now() + Span::from_secs_f64(STEP), Vec::new());
            while let Some(Fired {
                entity,
                event,
                source,
                ..
            }) = sim.step_until(end)?
            {
                let by = source.filter(|_| event == Take).and_then(index_of);
                firings.extend(index_of(entity).map(|index| (index, format!("{event:?}"), by)));
            }
            firings.sort();
            total += firings.len();
            assert_eq!(firings, model.step(), "seed {seed}, step {step}");
            for (&entity, thing) in entities.iter().zip(&model.0) {
                let clock = sim.own_time(entity).as_secs_f64() - thing.clock;
                let food = sim.level(entity, "food")?.value() - thing.food;
                assert!(
                    clock.abs() < 1e-5 && food.abs() < 1e-3,
                    "seed {seed}, step {step}"
                );
            }
        }
    }
    assert!(total > 3000, "{total}");
    Ok(())
}
