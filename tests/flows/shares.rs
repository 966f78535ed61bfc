//! Who gets what.

use hecs_desk::flow::Reason;

use crate::Outcome;
use crate::rig::*;

#[test]
fn a_line_runs_at_the_pace_of_its_slowest_and_drains_when_its_source_stops() -> Outcome {
    let mut sim = game();
    let [ore, plates] = [
        add(&mut sim, level(0.0, 1.0))?,
        add(&mut sim, level(0.0, 1.0))?,
    ];
    let drill = run(&mut sim, &[(ore, 3.0)])?;
    run(&mut sim, &[(ore, -5.0), (plates, 5.0)])?;
    let packer = run(&mut sim, &[(plates, -2.0)])?;
    until(&mut sim, 400)?;
    assert_eq!(held(&mut sim, drill)?, Some((ore, Reason::Full)));
    sim.flow(drill)?.switch(false);
    until(&mut sim, 600)?;
    assert_eq!(held(&mut sim, packer)?, Some((plates, Reason::Empty)));
    sim.flow(drill)?.switch(true);
    until(&mut sim, 1000)?;
    assert_near(2.0 * sim.flow(packer)?.total(), 1602.0);
    assert!(sim.scheduler().world_events() <= 6);
    Ok(())
}

#[test]
fn an_empty_battery_shares_out_what_comes_in() -> Outcome {
    let mut sim = game();
    let battery = add(
        &mut sim,
        level(100.0, 100.0)
            .with_slope(15.0)
            .falling_to(0.0, Game::Low),
    )?;
    let machines = [
        run(&mut sim, &[(battery, -10.0)])?,
        run(&mut sim, &[(battery, -15.0)])?,
    ];
    assert_eq!(until(&mut sim, 60)?, [(10.0, Game::Low)]);
    for machine in machines {
        assert_eq!(sim.flow(machine)?.share(), 0.6);
        assert_near(sim.flow(machine)?.total(), 40.0);
    }
    assert_eq!(value(&mut sim, battery)?, 0.0);
    Ok(())
}

#[test]
fn what_one_flow_leaves_goes_to_the_rest() -> Outcome {
    let mut sim = game();
    let [battery, tank] = [
        add(&mut sim, level(0.0, 9.0).with_slope(1.5))?,
        add(&mut sim, level(0.0, 9.0))?,
    ];
    let a = run(&mut sim, &[(battery, -1.0), (tank, 1.0)])?;
    let b = run(&mut sim, &[(battery, -1.0), (tank, -2.0)])?;
    let c = run(&mut sim, &[(battery, -1.0)])?;
    assert_shares(&mut sim, &[(a, 0.6), (b, 0.3), (c, 0.6)]);
    assert_eq!(held(&mut sim, b)?, Some((tank, Reason::Empty)));
    sim.flow(a)?.throttle(0.2)?;
    assert_shares(&mut sim, &[(a, 0.2), (b, 0.1), (c, 1.0)]);
    assert_eq!(held(&mut sim, a)?, None);
    Ok(())
}

#[test]
fn a_higher_priority_is_served_first_at_either_limit() -> Outcome {
    for (value, sign) in [(0.0, 1.0), (9.0, -1.0)] {
        let mut sim = game();
        let battery = add(&mut sim, level(value, 9.0).with_slope(12.0 * sign))?;
        let [a, b] = [
            run(&mut sim, &[(battery, -10.0 * sign)])?,
            run(&mut sim, &[(battery, -6.0 * sign)])?,
        ];
        let air = start(&mut sim, between(&[(battery, -8.0 * sign)]).priority(1))?;
        assert_shares(&mut sim, &[(air, 1.0), (a, 0.25), (b, 0.25)]);
    }
    Ok(())
}

#[test]
fn a_loop_of_empty_levels_goes_on_but_does_not_start() -> Outcome {
    let mut sim = game();
    let [coal, charge] = [
        add(&mut sim, level(0.0, 9.0))?,
        add(&mut sim, level(0.0, 9.0))?,
    ];
    let boiler = start(
        &mut sim,
        between(&[(coal, -1.0), (charge, 4.0)]).priority(1),
    )?;
    let mine = start(
        &mut sim,
        between(&[(charge, -2.0), (coal, 2.0)]).priority(1),
    )?;
    let [stoves, lamps] = [
        run(&mut sim, &[(coal, -5.0)])?,
        run(&mut sim, &[(charge, -5.0)])?,
    ];
    until(&mut sim, 10)?;
    assert_shares(&mut sim, &[(boiler, 0.0), (mine, 0.0)]);

    sim.level(coal, X)?.add(0.5)?;
    until(&mut sim, 20)?;
    sim.flow(lamps)?.throttle(0.9)?;
    assert_eq!([value(&mut sim, coal)?, value(&mut sim, charge)?], [0.0; 2]);
    assert_shares(
        &mut sim,
        &[(boiler, 1.0), (mine, 1.0), (stoves, 0.2), (lamps, 0.4)],
    );

    sim.level(coal, X)?.set(0.0)?;
    sim.level(charge, X)?.set(0.0)?;
    assert_shares(&mut sim, &[(boiler, 0.0), (mine, 0.0)]);
    Ok(())
}

#[test]
fn a_loop_that_loses_little_carries_many_times_its_supply() -> Outcome {
    let mut sim = game();
    let [clean, dirty] = [
        add(&mut sim, level(0.0, 9.0).with_slope(1e-4))?,
        add(&mut sim, level(0.0, 9.0))?,
    ];
    let washer = run(&mut sim, &[(clean, -1.0), (dirty, 1.0)])?;
    run(&mut sim, &[(dirty, -1.0), (clean, 0.9998)])?;
    assert_shares(&mut sim, &[(washer, 0.5)]);
    sim.level(clean, X)?.set_slope(0.0)?;
    assert_eq!(sim.flow(washer)?.share(), 0.0);
    Ok(())
}

#[test]
fn a_pump_that_outruns_its_tank_needs_one_event_for_a_day() -> Outcome {
    let mut sim = game();
    let tank = add(&mut sim, level(5.0, 9.0).with_slope(1.0))?;
    let pump = run(&mut sim, &[(tank, -3.0)])?;
    until(&mut sim, 86_400)?;
    assert_near(3.0 * sim.flow(pump)?.total(), 86_405.0);
    assert_eq!(sim.scheduler().world_events(), 1);
    Ok(())
}

#[test]
fn a_flow_that_gives_some_back_needs_goods_but_no_room() -> Outcome {
    let mut sim = game();
    let tank = add(&mut sim, level(8.0, 8.0))?;
    let filter = run(&mut sim, &[(tank, -5.0), (tank, 1.0)])?;
    until(&mut sim, 10)?;
    assert_eq!(sim.flow(filter)?.total(), 2.0);
    let yeast = run(&mut sim, &[(tank, -1.0), (tank, 9.0)])?;
    assert_eq!(held(&mut sim, yeast)?, Some((tank, Reason::Empty)));
    Ok(())
}

#[test]
fn a_level_that_spills_holds_nobody_back() -> Outcome {
    let mut sim = game();
    let tank = add(&mut sim, level(0.0, 9.0))?;
    let tap = run(&mut sim, &[(tank, 3.0)])?;
    until(&mut sim, 10)?;
    assert_shares(&mut sim, &[(tap, 0.0)]);
    sim.level(tank, X)?.set_spills(true);
    until(&mut sim, 20)?;
    assert_eq!(
        (value(&mut sim, tank)?, sim.flow(tap)?.total()),
        (9.0, 13.0)
    );
    Ok(())
}

#[test]
fn levels_that_hold_nothing_pass_on_what_is_wanted() -> Outcome {
    let mut sim = game();
    let [hydrogen, oxygen] = [
        add(&mut sim, level(0.0, 0.0))?,
        add(&mut sim, level(0.0, 0.0))?,
    ];
    let cell = run(&mut sim, &[(hydrogen, 2.0), (oxygen, 1.0)])?;
    let burner = run(&mut sim, &[(hydrogen, -4.0), (oxygen, -2.0)])?;
    for (switched, most) in [
        (cell, 0.0),
        (burner, 0.0),
        (cell, 0.5),
        (burner, 0.1),
        (cell, 0.0),
    ] {
        sim.flow(switched)?.throttle(most)?;
        let share = if switched == cell { most } else { 2.0 * most };
        assert_shares(&mut sim, &[(cell, share), (burner, share / 2.0)]);
        sim.flow(switched)?.throttle(1.0)?;
        assert_shares(&mut sim, &[(cell, 1.0), (burner, 0.5)]);
    }
    until(&mut sim, 99)?;
    assert_eq!(sim.scheduler().world_events(), 0);
    Ok(())
}

#[test]
fn a_mesh_of_two_way_pipes_delivers_all_that_enters() -> Outcome {
    const WIDTH: usize = 12;
    let mut sim = game();
    let tanks: Vec<_> = (0..WIDTH * WIDTH)
        .map(|_| add(&mut sim, level(0.0, 1.0)))
        .collect::<Outcome<_>>()?;
    for (at, &tank) in tanks.iter().enumerate() {
        let right = tanks.get(at + 1).filter(|_| (at + 1) % WIDTH != 0);
        for &other in right.into_iter().chain(tanks.get(at + WIDTH)) {
            run(&mut sim, &[(tank, -50.0), (other, 50.0)])?;
            run(&mut sim, &[(other, -50.0), (tank, 50.0)])?;
        }
    }
    run(&mut sim, &[(tanks[0], 1.0)])?;
    let drain = run(&mut sim, &[(tanks[WIDTH * WIDTH - 1], -4.0)])?;
    assert_shares(&mut sim, &[(drain, 0.25)]);
    Ok(())
}

/// Two lines that cross at two machines, each of which puts the other line's last stage first.
#[test]
fn a_swing_is_followed_unless_it_is_too_quick() -> Outcome {
    for (size, events) in [(10.0, 20..200), (1e-6, 8..100)] {
        let mut sim = game();
        let mut machines = Vec::new();
        for _ in 0..2 {
            let machine = add(&mut sim, level(0.0, 0.0).with_slope(1.0))?;
            sim.level(machine, X)?.set_spills(true);
            machines.push(machine);
        }
        for (first, last, stock) in [(0, 1, size), (1, 0, 0.0)] {
            let (raw, half) = (
                add(&mut sim, level(stock, size).with_slope(1.0))?,
                add(&mut sim, level(0.0, 99.0))?,
            );
            run(
                &mut sim,
                &[(machines[first], -1.0), (raw, -10.0), (half, 10.0)],
            )?;
            start(
                &mut sim,
                between(&[(machines[last], -1.0), (half, -1.6)]).priority(1),
            )?;
        }
        until(&mut sim, 600)?;
        let fired = sim.scheduler().world_events();
        assert!(
            events.contains(&fired),
            "{fired} events at a size of {size}"
        );
    }
    Ok(())
}
