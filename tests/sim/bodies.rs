//! Contact as a layer.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, next, reloaded, secs, until, with_layers};

/// A box 10 wide, with a unit disc in its middle that goes right at 2.
fn ball_in_a_box() -> Outcome<(Sim<Game>, Entity)> {
    let (mut sim, corner) = (with_layers(), dvec2(10.0, 10.0));
    Space::new(sim.world_mut(), DVec2::ZERO, corner, 10)?;
    for wall in Shape::walls_around(DVec2::ZERO, corner) {
        sim.contact()?.spawn(wall, ())?;
    }
    let ball = Shape::disc(dvec2(5.0, 5.0), 1.0).velocity(dvec2(2.0, 0.0));
    let ball = sim.contact()?.spawn(ball, ())?;
    Ok((sim, ball))
}

/// Bounces the ball up to `limit`, and returns the times of its hits.
fn bounce(sim: &mut Sim<Game>, limit: Time) -> Outcome<Vec<Time>> {
    let mut times = Vec::new();
    while let Some(fired) = sim.step_until(limit)? {
        let Game::Touched(Contact::Hit(hit)) = fired.event else {
            return Err(Error::other(format!("{fired:?} is no hit")));
        };
        assert_eq!(fired.entity, hit.a);
        sim.contact()?.bounce(hit, 1.0)?;
        times.push(fired.time);
    }
    Ok(times)
}

#[test]
fn a_ball_whose_timers_are_all_cancelled_stays_in_its_box() -> Outcome {
    let (mut sim, ball) = ball_in_a_box()?;
    sim.cancel_all(ball)?;
    assert_eq!(bounce(&mut sim, secs(3))?, [secs(2)]);
    sim.on(ball)?.cancel_all();
    assert_eq!(bounce(&mut sim, secs(10))?, [secs(6), secs(10)]);
    Ok(())
}

#[test]
fn a_rate_slows_the_body_however_it_is_set() -> Outcome {
    let (mut sim, ball) = ball_in_a_box()?;
    bounce(&mut sim, secs(1))?;
    sim.set_rate(ball, 0.5)?;
    assert_eq!(bounce(&mut sim, secs(3))?, [secs(3)]);
    sim.on(ball)?.set_rate(4.0)?;
    let mut copy = reloaded(&mut sim, Format::Json)?;
    assert_eq!(bounce(&mut copy, secs(4))?, [secs(4)]);
    sim.on(ball)?.set_rate(2.0)?;
    assert_eq!(bounce(&mut sim, secs(5))?, [secs(5)]);
    Ok(())
}

#[test]
fn a_sensor_that_goes_says_who_left_and_one_that_stays_hears_of_a_despawn() -> Outcome {
    let takers: [fn(&mut Sim<Game>, Entity) -> Outcome; 3] = [
        Sim::despawn,
        |sim, sensor| Ok(sim.contact()?.remove(sensor)?),
        |sim, sensor| {
            Ok(sim
                .contact()?
                .insert(sensor, Shape::disc(dvec2(2.0, 8.0), 0.1))?)
        },
    ];
    for take in takers {
        let (mut sim, ball) = ball_in_a_box()?;
        let rock = sim
            .contact()?
            .spawn(Shape::disc(dvec2(5.0, 2.0), 0.5), ())?;
        let pebble = sim
            .contact()?
            .spawn(Shape::disc(dvec2(3.0, 3.0), 0.5), ())?;
        let sensor = sim
            .contact()?
            .spawn(Shape::sensor(dvec2(5.0, 5.0), 4.0), ())?;
        assert_eq!(until(&mut sim, secs(1))?.len(), 3);
        let left = |body| (secs(1), Game::Touched(Contact::Left { sensor, body }));

        sim.despawn(pebble)?;
        assert_eq!(until(&mut sim, secs(1))?, [left(pebble)]);
        // The sensor goes before it has had its turn to report the rock.
        sim.despawn(rock)?;
        take(&mut sim, sensor)?;
        let mut copy = reloaded(&mut sim, Format::Binary)?;
        assert_eq!(until(&mut sim, secs(1))?, [left(rock), left(ball)]);
        assert_eq!(until(&mut copy, secs(1))?, [left(rock), left(ball)]);
    }
    Ok(())
}

#[test]
fn a_run_has_the_fingerprint_that_it_has_on_the_bare_scheduler() -> Outcome {
    let (mut sim, mut bare) = (ball_in_a_box()?.0, ball_in_a_box()?.0);
    bounce(&mut sim, secs(100))?;
    let (world, scheduler) = bare.parts();
    while let Some(fired) = scheduler.step_until(world, secs(100))? {
        if let Game::Contact(event) = fired.event
            && let Some(Contact::Hit(hit)) = contact::handle(world, scheduler, fired.entity, event)?
        {
            hit.bounce(world, scheduler, 1.0)?;
        }
    }
    assert_eq!(sim.scheduler().fingerprint(), scheduler.fingerprint());
    Ok(())
}

#[test]
fn what_the_handler_of_a_hit_schedules_is_traced_to_that_hit() -> Outcome {
    let (mut sim, ball) = ball_in_a_box()?;
    sim.add(Trace::new(100));
    let hit = next(&mut sim)?;
    let ticket = sim.on(ball)?.send(Game::Tick);
    let trace = sim.layer::<Trace<Game>>();
    let cause = trace.and_then(|trace| trace.chain(ticket).next());
    assert_eq!(
        cause.map(|cause| (cause.ticket, cause.time)),
        Some((hit.ticket, secs(2)))
    );
    Ok(())
}

#[test]
fn a_sensor_lists_the_ball_only_while_it_is_inside() -> Outcome {
    let (mut sim, ball) = ball_in_a_box()?;
    let sensor = sim
        .contact()?
        .spawn(Shape::sensor(dvec2(8.0, 5.0), 1.0), ())?;
    // Their edges meet after half a second.
    until(&mut sim, Time::from_millis(499))?;
    assert_eq!(sim.contact()?.inside(sensor), []);
    until(&mut sim, Time::from_millis(501))?;
    assert_eq!(sim.contact()?.inside(sensor), [ball]);
    sim.despawn(ball)?;
    assert_eq!(sim.contact()?.inside(sensor), []);
    Ok(())
}
