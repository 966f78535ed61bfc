//! No number in an edited JSON file causes a panic, or memory out of proportion to the file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hecs_desk::hecs::{Entity, World};
use hecs_desk::motion::Motion;
use hecs_desk::replay::EventLog;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::save::{Format, Schema};
use hecs_desk::trace::Trace;
use hecs_desk::{Scheduled, Scheduler, Sim, Span, Time};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use crate::Outcome;
use crate::game::{Game, GameKind, Run};

/// The files are a few kilobytes, and a scheduler's calendar takes some hundreds.
const MOST_BYTES: u64 = 2 << 20;
const RANDOM_ROUNDS: usize = 1000;
const SECOND: Span = Span::from_secs(1);

fn schema() -> Schema<Game> {
    Schema::new()
        .component::<Motion<2>>("motion")
        .component::<Sampling>("sampling")
}

/// Every shape of timer, clock and sampling policy, and a freelist.
fn game() -> Outcome<Run> {
    let mut run = Run::empty();
    let policies = [
        (Sampling::fixed(5.0)?, 1.0),
        (Sampling::by_speed((1.0, 2.0), (3.0, 9.0))?, 0.5),
        (Sampling::by_distance((1.0, 9.0), (3.0, 2.0))?, 0.0),
        (Sampling::position_error(0.1)?.sheddable(4), 1.0),
    ];
    let gone = [(); 2].map(|()| run.world.spawn(()));
    for (index, (sampling, rate)) in policies.into_iter().enumerate() {
        let motion = Motion::new(Time::ZERO, [0.0, 5.0], [1.0, 0.0]).with_acceleration([0.0, -1.0]);
        let mut timers = run.scheduler.spawn(&mut run.world, (motion, sampling));
        match index {
            0 => timers.set_every(SECOND, SECOND, Game::Render)?,
            3 => _ = timers.sent_by(Some(gone[0])).send(Game::Poke(1.0)),
            _ => {
                timers.set_repeat(SECOND, SECOND * 2, 3, Game::Pulse)?;
                timers.set_rate(rate)?;
            }
        }
    }
    for entity in gone {
        run.world.despawn(entity)?;
    }
    Ok(run)
}

/// Makes the calls that compute with an entity's stored numbers.
fn use_entity(world: &mut World, scheduler: &mut Scheduler<Game>, entity: Entity) {
    let now = scheduler.now();
    let Ok((motion, sampling, scheduled)) =
        world.query_one_mut::<(&mut Motion<2>, &Sampling, &Scheduled<Game>)>(entity)
    else {
        return;
    };
    for kind in [GameKind::Pulse, GameKind::Render, GameKind::Poke] {
        _ = (
            scheduled.remaining(kind, now),
            scheduled.progress(kind, now),
        );
    }
    _ = (scheduled.clock(now), format!("{scheduled:?}"));
    _ = motion.reaches_plane(now, [0.0, 0.0], [0.0, 1.0]);
    _ = motion.comes_within(now, [3.0, 0.0], 1.0);
    motion.bounce(now, [0.0, 1.0], 0.5);
    let (sampling, activity) = (*sampling, Activity::of(motion, now).at_distance(2.0));
    if let Ok(mut timers) = scheduler.on(world, entity) {
        sampling.start(&mut timers, activity, Game::Act);
    }
}

fn play(world: World, scheduler: Scheduler<Game>) {
    let mut sim = Sim::from_parts(world, scheduler);
    sim.add(Trace::<Game>::new(8));
    sim.add(EventLog::new());
    let entities: Vec<_> = sim.world().iter().map(|it| it.entity()).collect();
    for rate in [None, Some(3.0), Some(0.0), Some(1e-9)] {
        for _ in 0..4 {
            let now = sim.now();
            if let (Ok(Some(fired)), Some(trace)) = (sim.step(), sim.layer::<Trace<Game>>()) {
                assert!(fired.time >= now);
                _ = trace.chain(fired.ticket).count();
            }
        }
        for &entity in &entities {
            let (world, scheduler) = sim.parts();
            use_entity(world, scheduler, entity);
            _ = rate.map(|rate| sim.set_rate(entity, rate));
        }
        assert!(!entities.contains(&sim.spawn(()).entity()));
    }
    let (world, scheduler) = sim.parts();
    for entity in entities {
        scheduler.reindex(world, entity).unwrap();
        world.despawn(entity).unwrap();
    }
    _ = scheduler.next_time(world);
}

fn numbers(node: &Value, pointer: String, found: &mut Vec<String>) {
    match node {
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(index, item)| numbers(item, format!("{pointer}/{index}"), found)),
        Value::Object(fields) => (fields.iter())
            .for_each(|(name, field)| numbers(field, format!("{pointer}/{name}"), found)),
        Value::Number(_) | Value::Null => found.push(pointer),
        _ => {}
    }
}

/// Sets each number under `within` to each extreme in turn, and then several at random.
/// `open` says whether the file was accepted.
fn edit_numbers(bytes: &[u8], within: &[&str], open: impl Fn(&[u8]) -> bool) -> Outcome {
    let mut file: Value = serde_json::from_slice(bytes)?;
    (file.as_object_mut().ok_or("not an object")?).remove("checksum");
    let mut pointers = Vec::new();
    for &part in within {
        numbers(file.pointer(part).ok_or(part)?, part.into(), &mut pointers);
    }
    // Entities with a high id or generation, the bits of a tiny rate, and the ends of each type.
    let whole = [0, 1, u32::MAX.into(), (1 << 32) + 9_000_000, u64::MAX << 32];
    let whole = whole.into_iter().chain([1 << 53, u64::MAX - 1, u64::MAX]);
    let whole: Vec<_> = whole.map(Value::from).collect();
    let mut floats = [0.0, -1.0, 5e-324, f64::MAX, f64::MIN]
        .map(Value::from)
        .to_vec();
    floats.extend([json!("f64:inf"), json!("f64:NaN")]);
    let edits: Vec<_> = (pointers.iter())
        .flat_map(|pointer| {
            let is_float = file.pointer(pointer).is_some_and(Value::is_f64);
            let extremes = if is_float { &floats } else { &whole };
            extremes.iter().map(move |extreme| (pointer, extreme))
        })
        .collect();

    let is_accepted = |edits: &[(&String, &Value)]| {
        let mut edited = file.clone();
        for &(pointer, extreme) in edits {
            *edited.pointer_mut(pointer).unwrap() = extreme.clone();
        }
        let (text, mut result) = (edited.to_string(), Ok(false));
        let memory = allocation_counter::measure(|| {
            result = catch_unwind(AssertUnwindSafe(|| open(text.as_bytes())));
        });
        assert!(memory.bytes_max < MOST_BYTES, "{edits:?}: {memory:?}");
        result.unwrap_or_else(|_| panic!("{edits:?} caused a panic"))
    };
    let (accepted, refused): (Vec<_>, Vec<_>) =
        edits.into_iter().partition(|&edit| is_accepted(&[edit]));
    assert!(accepted.len().min(refused.len()) > 5, "both are covered");
    let mut random = Pcg32::seed_from_u64(1);
    for round in 0..RANDOM_ROUNDS {
        let several = accepted.sample(&mut random, 2 + round % 8);
        is_accepted(&several.copied().collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn a_save_with_any_numbers_is_refused_or_plays() -> Outcome {
    let (schema, mut run) = (schema(), game()?);
    let snapshot = schema.snapshot(&mut run.world, &run.scheduler)?;
    edit_numbers(&snapshot.to_bytes(Format::Json)?, &["/content"], |bytes| {
        let loaded = schema.from_bytes(bytes).and_then(|save| save.restore());
        (loaded.map(|(world, scheduler)| play(world, scheduler))).is_ok()
    })
}

#[test]
fn a_recording_with_any_numbers_is_refused_or_replays_and_seeks() -> Outcome {
    let mut sim = game()?.into_sim();
    let player = sim.spawn(()).entity();
    sim.set_schema(schema());
    sim.record();
    for second in 1..4 {
        sim.input(player, Game::Act);
        while sim.step_until(Time::from_secs(second))?.is_some() {}
    }
    let bytes = sim.recording_to_bytes(Format::Json)?;
    let within = [
        "/content/start/checkpoint",
        "/content/inputs",
        "/content/end",
    ];
    edit_numbers(&bytes, &within, |bytes| {
        let mut replay = Sim::new();
        replay.set_schema(schema());
        replay.set_seek_interval(2);
        if replay.replay_bytes(bytes).is_err() {
            return false;
        }
        for time in [Time::NEVER, Time::from_secs(2), Time::ZERO] {
            _ = replay.seek(time);
            (0..12).for_each(|_| _ = (replay.step(), replay.seek_progress()));
        }
        replay.go_live();
        replay.input(player, Game::Act);
        _ = replay.step();
        true
    })
}

#[test]
fn a_log_with_any_numbers_is_refused_or_compares() -> Outcome {
    let mut sim = game()?.into_sim();
    sim.add(EventLog::new());
    (0..8).try_for_each(|_| sim.step().map(drop))?;
    let log = sim.layer::<EventLog>().ok_or("no log")?;
    edit_numbers(&log.to_bytes(Format::Json)?, &["/content"], |bytes| {
        let edited = EventLog::from_bytes(bytes);
        let difference = edited.map(|edited| edited.first_difference(log));
        (difference.map(|found| found.map(|found| found.to_string()))).is_ok()
    })
}
