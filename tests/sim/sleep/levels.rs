use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Colony::{self, Full, Hungry, Starving};
use super::{assert_refused, colony, until};
use crate::Outcome;

fn food() -> Level<Colony> {
    let food = Level::new("food", 100.0)
        .with_slope(-2.0)
        .with_limits(0.0, 100.0);
    food.falling_to(0.0, Starving).falling_to(30.0, Hungry)
}

#[test]
fn each_mark_fires_once_for_each_crossing_even_if_its_handler_sets_the_slope() -> Outcome {
    let (mut sim, [colonist]) = colony();
    sim.add_level(colonist, food())?;
    until(&mut sim, 10)?;
    sim.level(colonist, "food")?.set_slope(-5.0)?;
    let mut marks = Vec::new();
    for second in [30, 99] {
        while let Some(fired) = sim.step_until(Time::from_secs(second))? {
            let mut food = sim.level(colonist, "food")?;
            marks.push((fired.time.as_secs_f64(), food.value()));
            food.set_slope(-1.0)?;
            food.set_slope(-5.0)?;
        }
        sim.level(colonist, "food")?.add(50.0)?;
    }
    assert_eq!(
        marks,
        [(20.0, 30.0), (26.0, 0.0), (34.0, 30.0), (40.0, 0.0)]
    );
    Ok(())
}

#[test]
fn a_jump_fires_the_marks_that_it_crosses_in_their_direction_at_once() -> Outcome {
    let (mut sim, [colonist]) = colony();
    sim.add_level(colonist, food().with_slope(0.0).rising_to(100.0, Full))?;
    assert_eq!(until(&mut sim, 1)?, []);
    sim.level(colonist, "food")?.add(-500.0)?;
    assert_eq!(until(&mut sim, 2)?, [(1.0, Hungry), (1.0, Starving)]);
    sim.level(colonist, "food")?.set(100.0)?;
    assert_eq!(until(&mut sim, 3)?, [(2.0, Full)]);

    // Its handler would not find the level at the mark.
    sim.level(colonist, "food")?.set(10.0)?;
    sim.level(colonist, "food")?.set(50.0)?;
    assert_eq!(until(&mut sim, 4)?, []);
    Ok(())
}

#[test]
fn a_level_is_never_a_hair_short_in_its_marks_handler_at_any_slope_and_rate() -> Outcome {
    let mut random = Pcg32::seed_from_u64(1);
    for _ in 0..2000 {
        let (mut sim, [colonist]) = colony();
        let mark = random.random_range(1.0..99.0);
        let slope = -10f64.powf(random.random_range(-2.0..4.0));
        sim.set_rate(colonist, 10f64.powf(random.random_range(-2.0..6.0)))?;
        let level = Level::new("food", 100.0).with_slope(slope);
        sim.add_level(colonist, level.falling_to(mark, Hungry))?;
        assert!(sim.step()?.is_some());

        assert!(sim.level(colonist, "food")?.value() <= mark);
        sim.set_rate(colonist, 0.001)?;
        assert!(sim.level(colonist, "food")?.value() <= mark);
        sim.level(colonist, "food")?.set_slope(slope / 2.0)?;
        assert_eq!(sim.step()?, None);
    }
    Ok(())
}

#[test]
fn a_frozen_colonist_does_not_starve_and_one_whose_timers_are_cancelled_does() -> Outcome {
    let (mut sim, [region, colonist]) = colony();
    sim.add_level(colonist, food())?;
    sim.clock_of(colonist)?.follow(region)?;
    until(&mut sim, 10)?;
    sim.clock_of(region)?.freeze()?;
    assert_eq!(until(&mut sim, 1000)?, []);
    assert_eq!(sim.level(colonist, "food")?.value(), 80.0);

    sim.clock_of(region)?.thaw()?;
    sim.cancel_all(colonist)?;
    assert_eq!(
        until(&mut sim, 2000)?,
        [(1025.0, Hungry), (1040.0, Starving)]
    );
    Ok(())
}

#[test]
fn a_level_that_is_replaced_or_removed_takes_its_marks_along() -> Outcome {
    let (mut sim, [colonist]) = colony();
    sim.add_level(colonist, food())?;
    let heat = Level::new("heat", 0.0).with_slope(1.0).rising_to(5.0, Full);
    sim.add_level(colonist, heat)?;
    sim.add_level(
        colonist,
        Level::new("food", 9.0)
            .with_slope(-1.0)
            .falling_to(0.0, Hungry),
    )?;
    sim.level(colonist, "heat")?.remove();
    assert_eq!(until(&mut sim, 99)?, [(9.0, Hungry)]);
    Ok(())
}

#[test]
fn bad_levels_are_refused_and_change_nothing() -> Outcome {
    let (mut sim, [colonist]) = colony();
    sim.add_level(colonist, food())?;
    for (level, words) in [
        (food().rising_to(101.0, Full), "a mark at 101"),
        (food().rising_to(f64::NAN, Full), "a mark at NaN"),
        (food().with_slope(f64::INFINITY), "the slope inf"),
        (food().with_limits(5.0, 1.0), "the limits 5 and 1"),
        (food().with_limits(f64::NAN, 1.0), "the limits NaN"),
        (food().with_limits(0.0, 50.0), "the value 100"),
        (
            Level::new("heat", 1.0).falling_to(0.0, Hungry),
            "of the kind Hungry",
        ),
    ] {
        assert_refused(sim.add_level(colonist, level), words);
    }
    assert_refused(sim.level(colonist, "Food"), "no level named \"Food\"");
    let mut level = sim.level(colonist, "food")?;
    for result in [
        level.set(f64::NAN),
        level.add(f64::NAN),
        level.set_slope(f64::NAN),
    ] {
        assert_refused(result, "\"food\" cannot be given NaN");
    }
    assert_eq!(until(&mut sim, 99)?, [(35.0, Hungry), (50.0, Starving)]);
    Ok(())
}

#[test]
fn a_level_is_read_by_its_name_and_needs_a_finite_value_and_real_limits() -> Outcome {
    let (mut sim, [colonist]) = colony();
    sim.add_level(colonist, Level::new("heat", 37.0))?;
    sim.add_level(colonist, food())?;
    let unbounded = Level::new("air", f64::INFINITY).with_limits(0.0, f64::INFINITY);
    assert_refused(sim.add_level(colonist, unbounded), "the value inf");
    let level = food().with_limits(0.0, f64::NAN);
    assert_refused(sim.add_level(colonist, level), "the limits 0 and NaN");

    let levels = sim.world().get::<&sleep::Levels<Colony>>(colonist)?;
    let marks = ["heat", "food", "air"].map(|name| levels.get(name).map(|it| it.marks().count()));
    assert_eq!(marks, [Some(0), Some(2), None]);
    Ok(())
}
