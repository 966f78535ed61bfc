//! Finding the first difference between two runs.

use hecs_desk::hecs::World;
use hecs_desk::replay::{Error, EventLog, Report, SelfTest};
use hecs_desk::save::{Format, Schema};
use hecs_desk::{Sim, Span, Time};
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::{Energy, FORMATS, Game, Run, handle_in, schema, step};

fn total_energy(world: &World) -> u64 {
    world
        .query::<&Energy>()
        .iter()
        .map(|energy| energy.0)
        .sum::<f64>()
        .to_bits()
}

/// Plays on to so many events, and returns all that was logged.
fn log_until(sim: &mut Sim<Game>, events: u64) -> Outcome<EventLog> {
    if sim.layer::<EventLog>().is_none() {
        sim.add(EventLog::new());
    }
    while sim.scheduler().world_events() < events {
        step(sim)?;
        let hash = total_energy(sim.world());
        sim.layer_mut::<EventLog>().ok_or("no log")?.add_hash(hash);
    }
    Ok(sim.layer().cloned().ok_or("no log")?)
}

fn log(run: Run, events: u64) -> Outcome<EventLog> {
    log_until(&mut run.into_sim(), events)
}

#[test]
fn the_first_difference_names_time_entity_kind_and_source() -> Outcome {
    let pulses = |stray: bool| {
        let mut run = Run::empty();
        let mut timers = run.scheduler.spawn(&mut run.world, (Energy(1.0),));
        timers.set_every(Span::from_secs(2), Span::from_secs(2), Game::Pulse)?;
        let me = timers.entity();
        let due = if stray {
            Time::from_secs(5)
        } else {
            Time::NEVER
        };
        timers.sent_by(Some(me)).send_at(due, Game::Poke(0.0));
        log(run, 5)
    };
    let difference = pulses(false)?
        .first_difference(&pulses(true)?)
        .ok_or("no difference")?;
    let message = difference.to_string();
    let (first, second) = difference
        .first
        .zip(difference.second)
        .ok_or("a run ended")?;
    assert_eq!(
        (first.number, first.time, &*first.kind),
        (3, Time::from_secs(6), "Pulse")
    );
    assert_eq!((second.time, &*second.kind), (Time::from_secs(5), "Poke"));
    assert_eq!((first.source, second.source), (None, Some(second.entity)));
    let line = format!("Poke at {} for 0v1 from 0v1", second.time);
    assert!(
        message.contains("world event 3") && message.contains(&line),
        "{message}"
    );
    Ok(())
}

#[test]
fn a_hash_finds_a_difference_in_state_at_once() -> Outcome {
    let mut sim = Run::new(1, 10).into_sim();
    log_until(&mut sim, 40)?;
    for energy in sim.world_mut().query_mut::<&mut Energy>() {
        energy.0 += 1e-12;
    }
    let tampered = log_until(&mut sim, 100)?;
    let difference = log(Run::new(1, 10), 100)?.first_difference(&tampered);
    assert_eq!(
        difference
            .and_then(|found| found.first)
            .map(|event| event.number),
        Some(41)
    );
    Ok(())
}

#[test]
fn logs_are_compared_from_where_both_have_started_to_where_either_ends() -> Outcome {
    let whole = log(Run::new(2, 10), 200)?;
    let mut later = Run::new(2, 10);
    later.steps(50)?;
    assert_eq!(log(later, 200)?.first_difference(&whole), None);

    let difference = log(Run::new(2, 10), 150)?
        .first_difference(&whole)
        .ok_or("no difference")?;
    assert_eq!(
        (difference.first, difference.second.as_ref()),
        (None, whole.events().get(150))
    );
    assert!(EventLog::new().first_difference(&whole).is_some());
    Ok(())
}

#[test]
fn a_log_follows_a_rollback_and_survives_a_file() -> Outcome {
    let mut sim = Run::new(3, 10).into_sim();
    log_until(&mut sim, 50)?;
    let snapshot = sim.snapshot()?;
    for energy in sim.world_mut().query_mut::<&mut Energy>() {
        energy.0 = 0.3;
    }
    log_until(&mut sim, 90)?;
    sim.restore(&snapshot)?;
    let rolled = log_until(&mut sim, 70)?;
    let folder = tempfile::tempdir()?;
    for name in ["peer.log", "peer.json"] {
        rolled.save(folder.path().join(name))?;
        let loaded = EventLog::load(folder.path().join(name))?;
        assert_eq!(loaded.events(), log(Run::new(3, 10), 70)?.events());
    }
    Ok(())
}

#[test]
fn a_sound_game_passes_the_self_test_at_as_many_points_as_asked() -> Outcome {
    let schema = schema();
    for points in [0, 1, 25, 60] {
        let test = SelfTest::new(&schema, Time::from_secs(3))
            .points(points)
            .formats(&FORMATS);
        let report = test.run_sim(Run::new(4, 10).into_sim(), handle_in)?;
        assert_eq!(report.points, points);
        assert!(report.events > 500);
    }
    Ok(())
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Counter {
    total: u64,
    #[serde(skip)]
    streak: u64,
}

/// Ten pulses, of which each adds its streak to the total. The streak is lost in a file.
fn test_counter(
    configure: impl FnOnce(SelfTest<'_, Game>) -> SelfTest<'_, Game>,
) -> Result<Report, Error> {
    let schema = Schema::new().component::<Counter>("counter");
    let mut sim = Sim::new();
    let mut timers = sim.spawn((Counter::default(),));
    timers.set_every(Span::from_secs(1), Span::from_secs(1), Game::Pulse)?;
    configure(SelfTest::new(&schema, Time::from_secs(10))).run_sim(sim, |sim, fired| {
        let counter = sim.world_mut().query_one_mut::<&mut Counter>(fired.entity);
        counter.map(|counter| {
            counter.streak += 1;
            counter.total += counter.streak;
        })
    })
}

#[test]
fn the_self_test_names_a_component_that_a_save_spoils() -> Outcome {
    let error = test_counter(|test| test).unwrap_err();
    assert!(
        matches!(
            error,
            Error::ComponentsDiffer {
                name: "counter",
                ..
            }
        ),
        "{error}"
    );
    assert!(
        error.to_string().contains("saving and loading as Json"),
        "{error}"
    );
    assert_eq!(test_counter(|test| test.formats(&[]))?.events, 10);
    Ok(())
}

#[test]
fn the_self_test_with_a_hash_names_the_event() {
    let total = |world: &World| {
        world
            .query::<&Counter>()
            .iter()
            .map(|counter| counter.total)
            .sum()
    };
    let error = test_counter(|test| test.formats(&[Format::Binary]).hash(total)).unwrap_err();
    // The first load loses a streak of 0. The second, after two events, loses one of 2.
    assert!(error.to_string().contains("world event 3"), "{error}");
}

#[test]
fn the_self_test_finds_state_outside_the_world() {
    let (sim, mut calls) = (Run::new(5, 10).into_sim(), 0);
    let result = SelfTest::new(&schema(), Time::from_secs(1)).run_sim(sim, |sim, fired| {
        calls += 1;
        if calls == 20 {
            sim.send(fired.entity, Game::Pulse);
        }
        handle_in(sim, fired)
    });
    assert!(matches!(
        result,
        Err(Error::EventsDiffer { .. } | Error::ComponentsDiffer { .. })
    ));
}

#[test]
fn the_self_test_passes_on_the_handlers_error() {
    let sim = Run::new(5, 1).into_sim();
    let result = SelfTest::new(&schema(), Time::from_secs(1)).run_sim(sim, |_, _| Err("oh"));
    assert!(matches!(result, Err(Error::Handler { message, .. }) if message == "oh"));
}
