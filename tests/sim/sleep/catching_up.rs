//! A group that is frozen and caught up ends as one that was never frozen.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use hecs_desk::sleep::Timing;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::Colony::{self, Full, Hungry, Other, Put, Take, Work};
use super::{ColonyKind as Kind, colony, fired, put_back, secs, take_out, until};
use crate::Outcome;

/// A region, and a member that follows it.
fn member() -> Outcome<(Sim<Colony>, Entity, Entity)> {
    let (mut sim, [region, member]) = colony();
    sim.clock_of(member)?.follow(region)?;
    Ok((sim, region, member))
}

/// Freezes the region for an hour, and counts the events from then until `second`.
fn count_after_an_hour(
    (sim, region): (&mut Sim<Colony>, Entity),
    second: u64,
    handle: impl Fn(Timers<'_, Colony>),
) -> Outcome<u32> {
    sim.clock_of(region)?.freeze()?;
    assert_eq!(until(sim, 3600)?, []);
    sim.clock_of(region)?.catch_up(1e6)?;
    let mut count = 0;
    while let Some(fired) = sim.step_until(Time::from_secs(second))? {
        count += 1;
        handle(sim.on(fired.entity)?);
    }
    Ok(count)
}

#[test]
fn a_timer_that_sets_itself_again_does_not_drift() -> Outcome {
    let (mut sim, region, clock) = member()?;
    let again = |mut timers: Timers<'_, Colony>| timers.set_after(Span::hz(60), Work);
    again(sim.on(clock)?);
    assert_eq!(
        count_after_an_hour((&mut sim, region), 3610, again)?,
        216_600
    );
    Ok(())
}

#[test]
fn a_fast_follower_is_not_held_to_the_highest_rate() -> Outcome {
    let (mut sim, region, mill) = member()?;
    sim.set_rate(mill, 2.0)?;
    sim.on(mill)?.set_every(secs(10), secs(10), Work)?;
    assert_eq!(count_after_an_hour((&mut sim, region), 3601, |_| {})?, 720);
    Ok(())
}

#[test]
fn the_messages_of_a_belt_wait_with_its_region() -> Outcome {
    let (mut sim, region, belt) = member()?;
    let again = |mut timers: Timers<'_, Colony>| _ = timers.send_after(secs(10), Work);
    again(sim.on(belt)?);
    assert_eq!(count_after_an_hour((&mut sim, region), 3601, again)?, 360);
    Ok(())
}

#[test]
fn a_slow_does_not_run_out_while_its_region_is_frozen() -> Outcome {
    let (mut sim, region, crop) = member()?;
    sim.on(crop)?.set_after(secs(1000), Work);
    sim.clock_of(crop)?.slow(2.0, secs(100))?;
    until(&mut sim, 50)?;
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 600)?;
    sim.clock_of(region)?.catch_up(1000.0)?;
    assert_eq!(until(&mut sim, 2000)?, [(900.0, Work)]);
    Ok(())
}

#[test]
fn catching_up_at_once_comes_before_the_rest_of_the_instant() -> Outcome {
    let (mut sim, region, furnace) = member()?;
    sim.on(furnace)?.set_every(secs(10), secs(10), Work)?;
    until(&mut sim, 5)?;
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 47)?;
    sim.spawn(()).send(Other);
    sim.clock_of(region)?.catch_up_now()?;
    let mut expected = vec![(47.0, Work); 4];
    expected.extend([(47.0, Other), (50.0, Work)]);
    assert_eq!(until(&mut sim, 50)?, expected);
    Ok(())
}

#[test]
fn a_group_with_a_body_and_a_cohort_makes_up_their_time_too() -> Outcome {
    use hecs_desk::contact::dvec2;
    let (mut sim, region, ball) = member()?;
    sim.add(contact::layer(Colony::Touched));
    Space::new(sim.world_mut(), dvec2(0.0, -9.0), dvec2(999.0, 9.0), 4)?;
    let shape = Shape::disc(dvec2(0.0, 0.0), 0.5).velocity(dvec2(1.0, 0.0));
    sim.contact()?.insert(ball, shape)?;
    sim.set_rate(ball, 2.0)?;
    let cohort = sim.spawn_cohort(secs(1), Other)?;
    sim.clock_of(cohort)?.follow(region)?;
    sim.cohort(cohort)?.join(ball, secs(2))?;
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 100)?;
    sim.clock_of(region)?.catch_up_now()?;

    let (mut visits, end) = (0, Time::from_millis(100_500));
    while sim.step_until(end)?.is_some() {
        visits += sim.cohort(cohort)?.visit::<()>(|_, ()| Span::ZERO)?;
    }
    assert_eq!(visits, 100);
    let place = sim.world().get::<&Body>(ball)?.position(end).x;
    assert!((place - 201.0).abs() < 1e-3, "{place}");
    Ok(())
}

#[test]
fn input_and_messages_from_outside_reach_a_frozen_group_and_its_answers_wait() -> Outcome {
    let (mut sim, region, orc) = member()?;
    let archer = sim.spawn(()).entity();
    sim.on(orc)?.sent_by(Some(archer)).send_after(secs(3), Put);
    sim.on(region)?.send(Other);
    sim.clock_of(region)?.freeze()?;
    assert_eq!(until(&mut sim, 2)?, [(0.0, Other)]);
    assert_eq!(sim.step()?.map(|hit| hit.event), Some(Put));
    sim.on(orc)?.send(Hungry);
    sim.on(orc)?.send_after(secs(1), Work);
    assert_eq!(until(&mut sim, 10)?, [(3.0, Hungry)]);
    sim.clock_of(region)?.thaw()?;
    assert_eq!(until(&mut sim, 20)?, [(11.0, Work)]);
    Ok(())
}

#[test]
fn a_loop_in_zero_time_stalls_while_catching_up_and_a_long_run_does_not() -> Outcome {
    let (mut sim, region, mill) = member()?;
    sim.parts().1.set_instant_limit(5);
    sim.on(mill)?.set_after(secs(1), Work);
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 100)?;
    sim.clock_of(region)?.catch_up_now()?;
    for second in 1..50 {
        assert_eq!(sim.step()?.map(|it| it.event), Some(Work));
        assert_eq!(sim.own_time(mill), Time::from_secs(second));
        sim.on(mill)?.set_after(secs(1), Work);
        sim.send(mill, Other);
        sim.step()?;
    }
    let looped = (0..9).try_for_each(|_| sim.step().map(|_| _ = sim.send(mill, Other)));
    assert!(matches!(looped, Err(Error::Stalled { .. })));
    Ok(())
}

#[test]
fn a_group_that_stays_frozen_keeps_a_bounded_history_of_its_leaders_rate() -> Outcome {
    let (mut sim, region, mill) = member()?;
    let grid = sim.spawn(()).entity();
    sim.clock_of(region)?.follow(grid)?;
    sim.clock_of(region)?.freeze()?;
    for second in 0..40_000 {
        sim.set_rate(grid, [0.25, 0.75][second as usize % 2])?;
        until(&mut sim, second + 1)?;
    }
    assert!(sim.save_to_bytes(Format::Json)?.len() < 1_000_000);
    sim.clock_of(region)?.catch_up_now()?;
    until(&mut sim, 40_000)?;
    assert!((sim.own_time(mill).as_secs_f64() - 20_000.0).abs() < 1e-3);
    Ok(())
}

const MEMBERS: usize = 6;
const END: u64 = 60;

/// The group's dice, and all that its handlers have seen.
#[derive(Clone, Serialize, Deserialize)]
struct Diary {
    dice: Pcg32,
    seen: Vec<Seen>,
}

type Seen = (Entity, String, Option<Entity>, [Time; 2], f64);

struct Run {
    sim: Sim<Colony>,
    /// Outside the group. The first member follows it, and leads the rest.
    grid: Entity,
    members: [Entity; MEMBERS],
}

fn empty() -> Sim<Colony> {
    let (mut sim, []) = colony();
    sim.set_schema(Schema::new().component::<Diary>("diary"));
    sim
}

impl Run {
    fn new(seed: u64) -> Outcome<Self> {
        let (mut sim, mut dice) = (empty(), Pcg32::seed_from_u64(seed));
        let members = [(); MEMBERS].map(|()| sim.spawn(()).entity());
        for (index, &member) in members.iter().enumerate() {
            if index > 0 {
                sim.clock_of(member)?
                    .follow(members[dice.random_range(0..index)])?;
            }
            let food = Level::new("food", 50.0).with_limits(0.0, 100.0);
            sim.add_level(member, food.falling_to(30.0, Hungry).rising_to(90.0, Full))?;
            sim.on(member)?.send_after(Span::from_millis(1), Other);
        }
        let seen = Vec::new();
        let grid = sim.spawn((Diary { dice, seen },)).entity();
        sim.clock_of(members[0])?.follow(grid)?;
        Ok(Self { sim, grid, members })
    }

    fn diary(&mut self) -> Outcome<&mut Diary> {
        Ok(self
            .sim
            .world_mut()
            .query_one_mut::<&mut Diary>(self.grid)?)
    }

    /// Every call that a member can make on the group. Spans are whole, tiny or anything, so that
    /// events tie, and share a tick of the world at a high speed.
    fn handle(&mut self, fired: Fired<Colony>) -> Outcome {
        let dice = &mut self.diary()?.dice;
        let (call, index) = (dice.random_range(0..16), dice.random_range(0..MEMBERS));
        let span = match dice.random_range(0..4) {
            0 => Span::from_millis(250) * dice.random_range(0..4),
            1 => Span::from_ticks(dice.random_range(0..2000)),
            _ => Span::from_secs_f64(dice.random_range(0.0..1.5)),
        };
        let factor = [0.3, 0.5, 1.0, 1.7, 2.0][dice.random_range(0..5)];
        let (sim, other) = (&mut self.sim, self.members[index]);
        let clocks = [fired.entity, other].map(|it| sim.own_time(it));
        let food = sim.level(other, "food")?.value();
        if fired.event == Other {
            sim.on(fired.entity)?
                .send_after(span + Span::from_millis(100), Other);
        }
        let is_frozen = sim.world().get::<&Timing>(other)?.is_frozen();
        match call {
            _ if is_frozen && call < 4 => sim.clock_of(other)?.catch_up_now()?,
            _ if is_frozen && call < 8 && index > 0 => {
                sim.clock_of(other)?.catch_up(factor + 1.0)?
            }
            0 | 1 => sim.on(other)?.set_after(span, Work),
            2 => sim.on(other)?.set_repeat(span, secs(1), 3, Work)?,
            3 => _ = sim.on(other)?.send_after(span, Put),
            4 => sim.on(other)?.on_world_clock().set_after(span, Put),
            5 => sim.set_rate(other, factor)?,
            6 => sim.clock_of(other)?.slow(factor - 0.3, span)?,
            7 => sim.wait(fired.entity, &[other], span * 3, Take)?,
            8 => _ = sim.wake_one(other, Kind::Take),
            9 => sim.level(other, "food")?.set_slope((factor - 1.1) * 40.0)?,
            10 => _ = sim.on(other)?.suspend(Kind::Work),
            11 => _ = sim.on(other)?.resume(Kind::Work),
            12 => _ = sim.on(other)?.retime(Kind::Work, span + secs(1))?,
            13 if index > 3 && !self.members[1..].contains(&fired.entity) => {
                sim.clock_of(other)?.freeze()?
            }
            _ => {}
        }
        let seen = (
            fired.entity,
            format!("{:?}", fired.event),
            fired.source,
            clocks,
            food,
        );
        self.diary()?.seen.push(seen);
        Ok(())
    }

    /// `between` is called after each event.
    fn run(&mut self, end: Time, mut between: impl FnMut(&mut Sim<Colony>) -> Outcome) -> Outcome {
        while let Some(fired) = self.sim.step_until(end)? {
            self.handle(fired)?;
            between(&mut self.sim)?;
        }
        Ok(())
    }
}

fn reload(sim: &mut Sim<Colony>, format: Format) -> Outcome {
    let bytes = sim.save_to_bytes(format)?;
    *sim = empty();
    sim.load_bytes(&bytes)
}

#[test]
fn random_groups_end_as_if_never_frozen_at_any_speed_unloaded_or_saved_on_the_way() -> Outcome {
    let mut total = 0;
    for seed in 0..40 {
        let (mut steady, mut frozen) = (Run::new(seed)?, Run::new(seed)?);
        let (mut dice, region) = (Pcg32::seed_from_u64(!seed), frozen.members[0]);
        let (mut time, mut is_frozen, mut chunk) = (Time::ZERO, false, Vec::new());
        while time < Time::from_secs(END) {
            time += Span::from_secs_f64(dice.random_range(0.0..4.0));
            steady.run(time, |_| Ok(()))?;
            frozen.run(time, |sim| match dice.random_range(0..200) {
                0 => reload(sim, Format::Binary),
                1 => sim.snapshot().and_then(|it| sim.restore(&it)),
                // In the middle of an instant.
                2 if !std::mem::replace(&mut is_frozen, true) => sim.clock_of(region)?.freeze(),
                _ => Ok(()),
            })?;
            let sim = &mut frozen.sim;
            put_back(sim, &mut chunk)?;
            match (dice.random_range(0..7), is_frozen) {
                (0, _) => {
                    let rate = dice.random_range(0.5..1.5);
                    steady.sim.set_rate(steady.grid, rate)?;
                    sim.set_rate(frozen.grid, rate)?;
                }
                (_, false) => {
                    sim.clock_of(region)?.freeze()?;
                    is_frozen = true;
                }
                (1, true) => chunk = take_out(sim, &frozen.members)?,
                (2, true) => reload(sim, Format::Json)?,
                (choice, true) => {
                    match [1.5, 977.3, 1e6].get(choice - 3) {
                        Some(&speed) => sim.clock_of(region)?.catch_up(speed)?,
                        None => sim.clock_of(region)?.catch_up_now()?,
                    }
                    is_frozen = false;
                }
            }
        }
        put_back(&mut frozen.sim, &mut chunk)?;
        frozen.sim.clock_of(region)?.freeze()?;
        frozen.sim.clock_of(region)?.catch_up(50.0)?;
        for run in [&mut steady, &mut frozen] {
            run.run(time + secs(5), |_| Ok(()))?;
        }
        let (expected, found) = (&steady.diary()?.seen, &frozen.diary()?.seen);
        let parted = expected.iter().zip(found).position(|(a, b)| a != b);
        let around = parted.map(|at| (&expected[at.saturating_sub(2)..=at], &found[at]));
        assert_eq!((around, found.len()), (None, expected.len()), "seed {seed}");
        total += found.len();
    }
    assert!(total > 8_000, "{total}");
    Ok(())
}

#[test]
fn a_thaw_loses_the_same_time_for_timers_messages_and_slows() -> Outcome {
    let (mut sim, region, crop) = member()?;
    sim.on(crop)?.set_after(secs(30), Work);
    sim.on(crop)?.send_after(secs(15), Other);
    sim.clock_of(crop)?.slow(2.0, secs(10))?;
    until(&mut sim, 5)?;
    sim.clock_of(region)?.freeze()?;
    assert!(fired(&mut sim, 105)?.is_empty());
    sim.clock_of(region)?.thaw()?;
    assert_eq!(until(&mut sim, 999)?, [(115.0, Other), (120.0, Work)]);
    Ok(())
}
