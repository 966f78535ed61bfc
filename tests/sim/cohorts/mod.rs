//! Cohorts: each rule by arithmetic here, and all together against a plain model in `model`.

mod model;

use hecs_desk::cohort::next_visits;
use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk::realtime::Load;
use hecs_desk::sampling::Activity;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, fixture, next, secs, until};

fn ms(millis: u64) -> Span {
    Span::from_millis(millis)
}

/// A cohort that beats every 100 ms. Each member's `Span` is what it asks for, from the start.
fn cohort_of(waits: &[u64]) -> Outcome<(Sim<Game>, Entity, Vec<Entity>)> {
    let mut sim = Sim::new();
    sim.set_schema(Schema::new().component::<Span>("wait"));
    let (cohort, mut members) = (sim.spawn_cohort(ms(100), Game::Tick)?, Vec::new());
    for &wait in waits {
        members.push(sim.world_mut().spawn((ms(wait),)));
        sim.cohort(cohort)?
            .join(members[members.len() - 1], ms(wait))?;
    }
    Ok((sim, cohort, members))
}

/// The time and the elapsed time of each visit, in milliseconds.
fn visits(sim: &mut Sim<Game>, end: u64) -> Outcome<Vec<(u64, u64)>> {
    let (mut seen, millis) = (Vec::new(), ms(1).ticks());
    while let Some(fired) = sim.step_until(Time::from_millis(end))? {
        let count = sim.cohort(fired.entity)?.visit::<&Span>(|visit, wait| {
            seen.push((
                visit.now().ticks() / millis,
                visit.elapsed().ticks() / millis,
            ));
            *wait
        })?;
        assert!(
            count > 0,
            "the event fired with nobody due at {}",
            fired.time
        );
    }
    Ok(seen)
}

#[test]
fn a_wait_is_rounded_down_to_beats_but_never_to_none() -> Outcome {
    let expected: [(u64, &[(u64, u64)]); 3] = [
        (
            0,
            &[(100, 100), (200, 100), (300, 100), (400, 100), (500, 100)],
        ),
        (299, &[(200, 200), (400, 200)]),
        (300, &[(300, 300)]),
    ];
    for (wait, expected) in expected {
        assert_eq!(visits(&mut cohort_of(&[wait])?.0, 500)?, expected);
    }
    let days = 3 * 86_400_000;
    assert_eq!(
        visits(&mut cohort_of(&[days + 50])?.0, days)?,
        [(days, days)]
    );
    Ok(())
}

#[test]
fn a_cohort_of_sleepers_has_no_event_and_joining_again_only_brings_a_visit_forward() -> Outcome {
    let (mut sim, cohort, _) = cohort_of(&[])?;
    let sleeper = sim.world_mut().spawn((Span::FOREVER,));
    sim.cohort(cohort)?.join(sleeper, Span::FOREVER)?;
    assert!(sim.step()?.is_none());

    until(&mut sim, Time::from_millis(1050))?;
    for wait in [900, 300, 5000] {
        sim.cohort(cohort)?.join(sleeper, ms(wait))?;
    }
    assert_eq!(visits(&mut sim, 9000)?, [(1300, 1300)]);
    assert!(sim.step()?.is_none());
    Ok(())
}

#[test]
fn a_members_next_visit_can_be_read_beforehand() -> Outcome {
    let (mut sim, cohort, members) = cohort_of(&[0, 250, 60_050])?;
    let next = |sim: &Sim<Game>, member: usize| -> Vec<Time> {
        let visits = next_visits(sim, members[member]);
        visits.iter().map(|visit| visit.time).collect()
    };
    let at = |millis: u64| [Time::from_millis(millis)];
    assert_eq!(
        [0, 1, 2].map(|member| next(&sim, member)),
        [100, 200, 60_000].map(at)
    );
    // Nobody is visited at the first two beats.
    until(&mut sim, Time::from_millis(250))?;
    assert_eq!(next(&sim, 1), at(300));
    visits(&mut sim, 300)?;
    assert_eq!(next(&sim, 1), at(500));
    // The beats come at 700 ms from here, which is past its deadline of 550.
    sim.set_rate(cohort, 0.25)?;
    assert_eq!(next(&sim, 1), at(700));
    sim.set_rate(members[1], 0.0)?;
    assert_eq!(next(&sim, 1), [Time::NEVER]);
    sim.world_mut().despawn(members[1])?;
    assert_eq!(next(&sim, 1), []);
    Ok(())
}

#[test]
fn a_trace_tells_from_which_event_it_has_every_visit() -> Outcome {
    // Three visits at each of four beats.
    for (capacity, whole) in [(2, 0), (5, 1), (6, 2), (11, 3), (12, 4)] {
        let (mut sim, ..) = cohort_of(&[0, 0, 0])?;
        sim.add(Trace::<Game>::new(capacity));
        visits(&mut sim, 400)?;
        let trace = sim.layer::<Trace<Game>>().expect("it was added");
        let kept = trace.iter().filter(|entry| trace.has_visits_from(entry));
        let lengths: Vec<_> = kept.map(|entry| trace.visits(entry).len()).collect();
        assert_eq!(lengths, vec![3; whole], "{capacity}");
    }
    Ok(())
}

#[test]
fn members_that_a_handler_does_not_visit_are_due_at_the_next_beat_and_only_once() -> Outcome {
    let (mut sim, cohort, _) = cohort_of(&[500])?;
    assert_eq!(until(&mut sim, Time::from_millis(650))?.len(), 2);
    assert_eq!(sim.cohort(cohort)?.visit::<()>(|_, ()| Span::ZERO)?, 0);
    assert_eq!(visits(&mut sim, 700)?, [(700, 700)]);
    assert_eq!(sim.cohort(cohort)?.visit::<()>(|_, ()| Span::ZERO)?, 0);
    Ok(())
}

#[test]
fn a_members_rate_retimes_its_visit_and_zero_holds_it() -> Outcome {
    let (mut sim, _, members) = cohort_of(&[1050])?;
    visits(&mut sim, 250)?;
    // 800 ms are left, which take 1,600.
    sim.set_rate(members[0], 0.5)?;
    assert_eq!(visits(&mut sim, 1800)?, [(1800, 1025)]);
    sim.on(members[0])?.set_rate(0.0)?;
    assert!(sim.step()?.is_none());
    visits(&mut sim, 5000)?;
    sim.set_rate(members[0], 1000.0)?;
    assert_eq!(visits(&mut sim, 5200)?, [(5100, 100_000), (5200, 100_000)]);
    Ok(())
}

#[test]
fn a_cohorts_rate_moves_its_beats_and_not_its_members_deadlines() -> Outcome {
    let (mut sim, cohort, _) = cohort_of(&[1000])?;
    sim.set_rate(cohort, 0.25)?;
    assert_eq!(visits(&mut sim, 1600)?, [(800, 800), (1600, 800)]);
    sim.set_rate(cohort, 0.0)?;
    assert_eq!(visits(&mut sim, 9000)?, []);
    sim.set_rate(cohort, 1.0)?;
    assert_eq!(visits(&mut sim, 9100)?, [(9100, 7500)]);
    Ok(())
}

#[test]
fn a_cohort_at_an_odd_rate_visits_at_every_beat() -> Outcome {
    for (rate, end) in [(0.37, 10_001), (3.3, 10_001), (977.7, 1_001)] {
        let (mut sim, cohort, _) = cohort_of(&[0])?;
        sim.set_rate(cohort, rate)?;
        let beats = end as f64 / 100.0 * rate;
        assert_eq!(visits(&mut sim, end)?.len(), beats as usize);
    }
    Ok(())
}

#[test]
fn cancelling_all_of_a_cohorts_events_does_not_stop_it() -> Outcome {
    let (mut sim, cohort, _) = cohort_of(&[500])?;
    sim.cancel_all(cohort)?;
    assert_eq!(visits(&mut sim, 500)?, [(500, 500)]);
    Ok(())
}

#[test]
fn messages_and_despawns_wait_until_the_visits_are_over() -> Outcome {
    let (mut sim, cohort, members) = cohort_of(&[0, 0, 0])?;
    next(&mut sim)?;
    let count = sim.cohort(cohort)?.visit::<&mut Span>(|visit, _| {
        visit.despawn(members[1]);
        members
            .iter()
            .for_each(|&member| visit.send(member, Game::Key(0)));
        let borrowed = visit.get::<Span>(members[0]);
        assert!(matches!(borrowed, Err(Error::Borrowed { .. })));
        assert!(matches!(
            visit.get::<u8>(cohort),
            Err(Error::MissingComponent { .. })
        ));
        Span::ZERO
    })?;
    assert_eq!(count, 3);
    let first = next(&mut sim)?;
    assert_eq!((first.entity, first.source), (members[0], Some(members[0])));
    assert_eq!(until(&mut sim, Time::from_millis(100))?.len(), 5);

    next(&mut sim)?;
    let read = |visit: &mut hecs_desk::cohort::Visit<'_, Game>, _: &Span| {
        visit
            .get::<Span>(members[2])
            .expect("the query only reads it")
    };
    assert_eq!(sim.cohort(cohort)?.visit::<&Span>(read)?, 2);
    Ok(())
}

#[test]
fn bad_calls_are_refused() -> Outcome {
    let (mut sim, cohort, members) = cohort_of(&[0])?;
    assert!(matches!(
        sim.spawn_cohort(Span::ZERO, Game::Tick),
        Err(Error::ZeroPeriod { .. })
    ));
    assert!(matches!(
        sim.cohort(members[0]),
        Err(Error::MissingComponent { .. })
    ));
    sim.despawn(members[0])?;
    let joined = sim.cohort(cohort)?.join(members[0], Span::ZERO);
    assert!(matches!(joined, Err(Error::NoSuchEntity { .. })));
    assert!(!sim.cohort(cohort)?.leave(members[0]) && sim.step()?.is_none());
    Ok(())
}

#[test]
fn sleepers_that_are_despawned_without_a_word_leave_no_memory_behind() -> Outcome {
    let (mut sim, cohort, _) = cohort_of(&[])?;
    let usage = allocation_counter::measure(|| {
        for _ in 0..50_000 {
            let sleeper = sim.world_mut().spawn(());
            let joined = sim
                .cohort(cohort)
                .and_then(|mut it| it.join(sleeper, Span::FOREVER));
            assert!(joined.is_ok() && sim.world_mut().despawn(sleeper).is_ok());
        }
    });
    assert!(usage.bytes_current < 50_000, "{usage:?}");
    Ok(())
}

#[test]
fn shedding_load_slows_the_members_that_allow_it() -> Outcome {
    let (mut sim, cohort, members) = cohort_of(&[0, 0])?;
    let sampling = Sampling::fixed(10.0)?;
    sim.world_mut().insert_one(members[0], sampling)?;
    sim.world_mut()
        .insert_one(members[1], sampling.sheddable(4))?;
    Load::from_level(2).apply(sim.world_mut());
    let mut count = 0;
    while sim.step_until(secs(4))?.is_some() {
        count += sim
            .cohort(cohort)?
            .visit::<&Sampling>(|_, it| it.within(Activity::AWAKE))?;
    }
    assert_eq!(count, 40 + 10);
    Ok(())
}

#[test]
fn the_monitor_and_the_trace_see_each_member() -> Outcome {
    let (mut sim, _, members) = cohort_of(&[100, 200])?;
    sim.set_monitor(Monitor::new());
    sim.add(Trace::new(7));
    visits(&mut sim, 900)?;
    let snapshot = sim.snapshot()?;
    visits(&mut sim, 1000)?;
    let rate = |member| {
        sim.monitor()
            .and_then(|it| it.sampling_rate(member, secs(1)))
    };
    assert_eq!(
        [rate(members[0]), rate(members[1])],
        [Some(10.0), Some(5.0)]
    );

    let traced = |sim: &Sim<Game>| -> Vec<Vec<Entity>> {
        let trace = sim.layer::<Trace<Game>>().expect("it was added");
        trace
            .iter()
            .map(|entry| trace.visits(entry).collect())
            .collect()
    };
    let (none, one, both) = (vec![], vec![members[0]], members.clone());
    let last = vec![members[1]];
    let expected = [
        none.clone(),
        none,
        last,
        one.clone(),
        both.clone(),
        one,
        both,
    ];
    assert_eq!(traced(&sim), expected);
    sim.restore(&snapshot)?;
    assert_eq!(traced(&sim), expected[..6]);
    visits(&mut sim, 1000)?;
    assert_eq!(traced(&sim), expected);

    let (trace, mut json) = (
        sim.layer::<Trace<Game>>().expect("it was added"),
        Vec::new(),
    );
    trace.write_chrome(&mut json, |entity| format!("{entity:?}"))?;
    assert_eq!(
        String::from_utf8_lossy(&json).matches("\"visit\"").count(),
        7
    );
    Ok(())
}

#[test]
fn a_large_cohort_visits_those_who_are_due_once_with_or_without_reading_ahead() -> Outcome {
    let waits: Vec<_> = (0..9000).map(|it| 100 + it % 20 * 1000).collect();
    for reads_ahead in [false, true] {
        let (mut sim, cohort, members) = cohort_of(&waits)?;
        if reads_ahead {
            sim.parts().1.read_ahead::<Span>();
        }
        let mut visited = Vec::new();
        next(&mut sim)?;
        sim.cohort(cohort)?.visit::<&Span>(|visit, wait| {
            visited.push(visit.entity());
            *wait
        })?;
        assert!(visited.iter().eq(members.iter().step_by(20)));
    }
    Ok(())
}

#[test]
fn the_next_visits_of_a_member_of_several_cohorts_come_soonest_first() -> Outcome {
    let (mut sim, slow, members) = cohort_of(&[900])?;
    let quick = sim.spawn_cohort(ms(100), Game::Tick)?;
    sim.cohort(quick)?.join(members[0], ms(200))?;
    let visits = next_visits(&sim, members[0]).into_iter();
    assert!(visits.map(|it| it.cohort).eq([quick, slow]));
    Ok(())
}

/// Has a vacant slot, a sleeper, a slowed member, a distant one, and one that is due but unvisited.
fn varied() -> Outcome<Sim<Game>> {
    let (mut sim, _, members) = cohort_of(&[100, 200, 300, u64::MAX, 20_000])?;
    sim.despawn(members[1])?;
    sim.set_rate(members[2], 0.5)?;
    next(&mut sim)?;
    Ok(sim)
}

#[test]
fn a_cohort_saved_in_format_1_goes_on() -> Outcome {
    let expected = visits(&mut varied()?, 20_000)?;
    assert_eq!(expected.len(), 199 + 33 + 1);
    for name in ["cohort-v1.json", "cohort-v1.save"] {
        let path = fixture(name);
        let mut sim = Sim::new();
        sim.set_schema(Schema::new().component::<Span>("wait"));
        sim.load(path)?;
        assert_eq!(visits(&mut sim, 20_000)?, expected);
    }
    Ok(())
}

#[test]
fn no_number_in_an_edited_cohort_causes_a_panic() -> Outcome {
    let mut sim = varied()?;
    let json = String::from_utf8_lossy(&sim.snapshot()?.to_bytes(Format::Json)?).into_owned();
    let (mut loaded, mut refused) = (0, 0);
    let numbers = [
        "0",
        "1",
        "5",
        "4294967295",
        "18446744073709551415",
        "18446744073709551615",
    ];
    for text in crate::rig::with_each_number_edited(&json, &numbers) {
        let read = sim
            .schema()
            .from_bytes(text.as_bytes())
            .map_err(Error::from);
        if read.and_then(|snapshot| sim.restore(&snapshot)).is_err() {
            refused += 1;
            continue;
        }
        loaded += 1;
        let entities: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
        for entity in entities {
            if let Ok(Some(fired)) = sim.step() {
                let cohort = sim.cohort(fired.entity);
                cohort
                    .and_then(|mut it| it.visit::<&Span>(|_, wait| *wait))
                    .ok();
            }
            sim.set_rate(entity, 2.0)?;
        }
    }
    assert!(loaded > 50 && refused > 50, "{loaded} and {refused}");
    Ok(())
}

#[test]
fn a_parallel_visit_reads_the_world_as_it_was_and_applies_in_the_usual_order() -> Outcome {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(Error::other)?.install(copy_from_neighbours)?;
    }
    Ok(())
}

fn copy_from_neighbours() -> Outcome {
    let (mut sim, cohort, members) = cohort_of(&[0; 5000])?;
    for (number, &member) in members.iter().enumerate() {
        let neighbour = members[(number + 4999) % 5000];
        sim.world_mut().insert(member, (number, neighbour))?;
    }
    sim.world_mut().remove_one::<Entity>(members[7])?;
    sim.world_mut().remove_one::<Span>(members[9])?;
    next(&mut sim)?;

    let mut applied = Vec::new();
    let count = sim
        .cohort(cohort)?
        .visit_parallel::<&Entity, (&mut usize, &Span), _>(
            |look, &neighbour| look.read::<&usize, _>(neighbour, |number| *number),
            |visit, (number, _), decision| {
                *number = decision.expect("every member has a number");
                applied.push((visit.entity(), *number));
                ms(100)
            },
        )?;
    let expected = (0..5000).filter(|number| ![7, 9].contains(number));
    let expected: Vec<_> = expected
        .map(|it| (members[it], (it + 4999) % 5000))
        .collect();
    assert_eq!((count, applied), (4998, expected));
    assert_eq!(visits(&mut sim, 200)?.len(), 4998);
    Ok(())
}
