//! Which event scheduled which.

use std::collections::HashMap;

use hecs_desk::hecs::Entity;
use hecs_desk::trace::{Cause, Trace};
use hecs_desk::{Scheduled, Sim, Span, Ticket};
use serde_json::Value;

use crate::Outcome;
use crate::game::{Energy, Game, GameKind, Run, step};

type Causes = HashMap<Ticket, u64>;

fn traced(run: Run, capacity: usize) -> (Sim<Game>, Causes) {
    let mut sim = run.into_sim();
    sim.add(Trace::<Game>::new(capacity));
    (sim, Causes::new())
}

fn trace(sim: &Sim<Game>) -> &Trace<Game> {
    sim.layer().unwrap()
}

fn pending(sim: &mut Sim<Game>) -> Vec<Ticket> {
    let all = sim.world_mut().query_mut::<&Scheduled<Game>>().into_iter();
    all.flat_map(Scheduled::iter).map(|it| it.ticket).collect()
}

/// Runs, and finds causes the slow way: by the tickets that appear with each event.
fn watch(sim: &mut Sim<Game>, events: u64, causes: &mut Causes) -> Outcome {
    while sim.scheduler().world_events() < events {
        let before = pending(sim);
        step(sim)?;
        for ticket in pending(sim).into_iter().filter(|it| !before.contains(it)) {
            causes.insert(ticket, sim.scheduler().world_events());
        }
    }
    Ok(())
}

fn assert_causes(trace: &Trace<Game>, causes: &Causes) {
    let first = trace.iter().next().map_or(0, |entry| entry.number);
    for entry in trace.iter() {
        match (trace.cause(entry.ticket), causes.get(&entry.ticket)) {
            (Cause::Event(cause), Some(&number)) => assert_eq!(cause.number, number),
            (Cause::Unknown, Some(&number)) => assert!(number < first),
            (Cause::Unknown, None) => assert!(first > 1),
            (Cause::Outside, None) => {}
            other => panic!("{entry}: {other:?}"),
        }
    }
}

#[test]
fn every_cause_is_the_event_after_which_the_ticket_appeared() -> Outcome {
    for capacity in [1, 150, 10_000] {
        let (mut sim, mut causes) = traced(Run::new(1, 10), capacity);
        watch(&mut sim, 1000, &mut causes)?;
        assert_eq!(trace(&sim).len(), capacity.min(1000));
        assert_causes(trace(&sim), &causes);
    }
    Ok(())
}

#[test]
fn a_rollback_replaces_what_it_took_back() -> Outcome {
    let (mut sim, mut causes) = traced(Run::new(2, 10), 10_000);
    for round in 1..=40 {
        watch(&mut sim, round * 10, &mut causes)?;
        let snapshot = sim.snapshot()?;
        watch(&mut sim, round * 10 + 1 + round % 4, &mut Causes::new())?;
        sim.restore(&snapshot)?;
    }
    watch(&mut sim, 500, &mut causes)?;
    assert!(trace(&sim).iter().map(|entry| entry.number).eq(1..=500));
    assert_causes(trace(&sim), &causes);
    Ok(())
}

#[test]
fn a_trace_that_missed_events_starts_afresh() -> Outcome {
    let (mut sim, mut causes) = traced(Run::new(3, 10), 10_000);
    watch(&mut sim, 100, &mut causes)?;
    let early = trace(&sim).clone();
    sim.remove_layer::<Trace<Game>>();
    watch(&mut sim, 150, &mut causes)?;
    sim.add(early);
    watch(&mut sim, 300, &mut causes)?;
    assert_eq!(trace(&sim).len(), 150);
    assert_causes(trace(&sim), &causes);
    Ok(())
}

#[test]
fn a_cause_that_is_not_known_is_never_put_down_to_the_outside() -> Outcome {
    let (mut sim, mut causes) = traced(Run::new(5, 10), 10_000);
    for events in 1..200 {
        watch(&mut sim, events, &mut causes)?;
        assert!(
            causes
                .keys()
                .all(|&ticket| trace(&sim).cause(ticket) != Cause::Outside)
        );
        if events % 50 == 0 {
            let save = sim.save_to_bytes(hecs_desk::save::Format::Binary)?;
            sim.load_bytes(&save)?;
        }
    }
    Ok(())
}

#[test]
fn a_periodic_event_descends_from_its_earlier_firings_and_an_input_from_nothing() -> Outcome {
    let (mut sim, mut causes) = traced(Run::empty(), 100);
    let mut timers = sim.spawn((Energy(1.0),));
    timers.set_every(Span::from_secs(1), Span::from_secs(1), Game::Pulse)?;
    let critter = timers.entity();
    watch(&mut sim, 2, &mut causes)?;
    sim.input(critter, Game::Poke(1.0));
    watch(&mut sim, 4, &mut causes)?;
    let trace = trace(&sim);
    let entries: Vec<_> = trace.iter().collect();
    assert!(
        trace
            .chain(entries[3].ticket)
            .map(|entry| entry.number)
            .eq([4, 2, 1])
    );
    assert_eq!(entries[2].kind, GameKind::Poke);
    assert_eq!(trace.cause(entries[2].ticket), Cause::Outside);
    Ok(())
}

#[test]
fn the_export_has_a_track_per_entity_and_an_arrow_per_cause() -> Outcome {
    let (mut sim, mut causes) = traced(Run::new(4, 10), 1000);
    watch(&mut sim, 400, &mut causes)?;
    let trace = trace(&sim);
    let name = |entity: Entity| format!("\"{entity:?}\"\n</script>\\");
    let mut bytes = Vec::new();
    trace.write_chrome(&mut bytes, name)?;
    let file: Value = serde_json::from_slice(&bytes)?;
    let records = file["traceEvents"].as_array().ok_or("no events")?;
    let with = |key: &'static str, value: &'static str| {
        records.iter().filter(move |record| record[key] == value)
    };
    let nanos = |value: &Value| (value.as_f64().unwrap_or(f64::NAN) * 1e3).round() as u64;
    // As a viewer does it: an arrow ends in the one slice of its track that encloses it.
    let enclosing = |end: &Value| -> Vec<_> {
        with("ph", "X")
            .filter(|slice| slice["tid"] == end["tid"] && nanos(&slice["ts"]) <= nanos(&end["ts"]))
            .filter(|slice| nanos(&end["ts"]) <= nanos(&slice["ts"]) + nanos(&slice["dur"]))
            .filter_map(|slice| slice["args"]["number"].as_u64())
            .collect()
    };

    assert_eq!(with("ph", "X").count(), 400);
    for (entry, slice) in trace.iter().zip(with("ph", "X")) {
        let track = with("name", "thread_name").find(|track| track["tid"] == slice["tid"]);
        assert_eq!(track.ok_or("no track")?["args"]["name"], name(entry.entity));
        assert!((nanos(&slice["ts"]) as f64 - entry.time.as_secs_f64() * 1e9).abs() < 100.0);
    }
    let arrows = with("ph", "s").zip(with("ph", "f"));
    let arrows = arrows.map(|(from, to)| (enclosing(from), enclosing(to), from["id"] == to["id"]));
    let expected = trace
        .iter()
        .filter_map(|entry| Some((vec![*causes.get(&entry.ticket)?], vec![entry.number], true)));
    assert_eq!(arrows.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    Ok(())
}

#[test]
fn what_the_newest_event_scheduled_is_put_down_to_it_and_what_came_after_is_not() -> Outcome {
    let (mut sim, mut causes) = traced(Run::new(6, 10), 10_000);
    for events in 1..200 {
        watch(&mut sim, events, &mut causes)?;
        for ended in [false, true] {
            if ended {
                sim.parts().1.end_handling();
                let mut timers = sim.spawn((Energy(1.0),));
                timers.send_after(Span::from_secs(1000), Game::Poke(0.0));
            }
            for ticket in pending(&mut sim).into_iter().filter(|it| !it.is_system()) {
                match (trace(&sim).cause(ticket), causes.get(&ticket)) {
                    (Cause::Event(cause), Some(&number)) => assert_eq!(cause.number, number),
                    (Cause::Outside, None) => {}
                    other => panic!("{ticket:?} after {events} events: {other:?}"),
                }
            }
        }
    }
    Ok(())
}

#[test]
fn an_arrow_joins_its_own_two_events_at_any_age_of_the_run() -> Outcome {
    for days in [0, 1, 7, 120, 3_650, 60_000] {
        let (mut sim, _) = traced(Run::empty(), 1000);
        let mut timers = sim.spawn(());
        timers.send_after(Span::from_secs(days * 86_400) + Span::hz(7), Game::Pulse);
        for _ in 0..200 {
            let fired = sim.step()?.ok_or("no event")?;
            sim.send(fired.entity, Game::Pulse);
        }
        let mut bytes = Vec::new();
        trace(&sim).write_chrome(&mut bytes, |_| String::new())?;
        let file: Value = serde_json::from_slice(&bytes)?;
        let records = file["traceEvents"].as_array().ok_or("no events")?;
        let with = |phase: &'static str| records.iter().filter(move |it| it["ph"] == phase);
        // As Perfetto reads a time: a double of microseconds, cut to whole nanoseconds.
        let nanos = |value: &Value| (value.as_f64().unwrap_or(f64::NAN) * 1e3) as u64;
        let enclosing = |end: &Value| -> Vec<u64> {
            let span =
                |slice: &Value| nanos(&slice["ts"])..nanos(&slice["ts"]) + nanos(&slice["dur"]);
            let slices = with("X").filter(|slice| span(slice).contains(&nanos(&end["ts"])));
            slices
                .filter_map(|it| it["args"]["number"].as_u64())
                .collect()
        };
        let arrows = with("s").zip(with("f"));
        let arrows: Vec<_> = arrows.map(|(s, f)| (enclosing(s), enclosing(f))).collect();
        let expected: Vec<_> = (1..200).map(|n| (vec![n], vec![n + 1])).collect();
        assert_eq!(arrows, expected, "after {days} days");
    }
    Ok(())
}
