//! A restored game cannot be told from the original.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::{Error, Format, Schema};
use hecs_desk::{Scheduler, Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::{Angry, Energy, FORMATS, Game, Run, Sprite, schema};

fn order(world: &World) -> Vec<Entity> {
    world.iter().map(|entity| entity.entity()).collect()
}

#[test]
fn a_loaded_world_hands_out_the_same_handles_and_events() -> Outcome {
    for format in FORMATS {
        let mut original = Run::new(1, 10);
        let ten = order(&original.world);
        for index in [2, 7, 4] {
            original.world.despawn(ten[index])?;
        }
        let mut loaded = original.copy(format)?;
        for run in [&mut original, &mut loaded] {
            let four = [(); 4].map(|()| {
                let mut timers = run.scheduler.spawn(&mut run.world, (Energy(0.0),));
                timers.send(Game::Pulse);
                timers.entity()
            });
            // hecs reuses the last freed first, a generation on.
            assert_eq!(format!("{four:?}"), "[4v2, 7v2, 2v2, 10v1]");
            run.steps(500)?;
        }
        assert_eq!(original.seen, loaded.seen);
    }
    Ok(())
}

#[test]
fn a_thousand_balls_saved_as_json_keep_one_fingerprint_for_ten_minutes() -> Outcome {
    #[derive(Clone, Serialize, Deserialize)]
    struct Velocity(f64);

    fn run(world: &mut World, scheduler: &mut Scheduler<Game>, until: u64) -> Outcome<u64> {
        while let Some(fired) = scheduler.step_until(world, Time::from_secs(until))? {
            let (mut timers, velocity) =
                scheduler.on_query::<&mut Velocity>(world, fired.entity)?;
            // The logistic map is chaotic, so an error in the last bit soon moves an event.
            velocity.0 = 3.99 * velocity.0 * (1.0 - velocity.0);
            timers.set_after(Span::from_secs_f64(4.0 / (1.0 + velocity.0)), Game::Act);
        }
        Ok(scheduler.fingerprint())
    }

    let schema = Schema::new().component::<Velocity>("velocity");
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut random = Pcg32::seed_from_u64(2);
    for _ in 0..1000 {
        scheduler
            .spawn(&mut world, (Velocity(random.random()),))
            .send(Game::Act);
    }
    run(&mut world, &mut scheduler, 5)?;
    let json = schema
        .snapshot(&mut world, &scheduler)?
        .to_bytes(Format::Json)?;
    let (mut copy, mut copy_scheduler) = schema.from_bytes(&json)?.restore()?;
    assert_eq!(
        run(&mut copy, &mut copy_scheduler, 605)?,
        run(&mut world, &mut scheduler, 605)?
    );
    assert!(scheduler.world_events() > 150_000);
    Ok(())
}

#[test]
fn an_archetype_that_was_empty_keeps_its_place_in_queries() -> Outcome {
    for format in FORMATS {
        let mut original = Run::empty();
        let gone = original.world.spawn((Energy(0.0), Angry));
        original.world.spawn((Energy(1.0),));
        original.world.despawn(gone)?;
        let mut loaded = original.copy(format)?;
        for run in [&mut original, &mut loaded] {
            run.world.spawn((Energy(2.0), Angry));
            let energies = run
                .world
                .query_mut::<&Energy>()
                .into_iter()
                .map(|energy| energy.0);
            assert_eq!(energies.collect::<Vec<_>>(), [2.0, 1.0]);
        }
    }
    Ok(())
}

#[test]
fn a_game_copied_after_any_event_goes_on_as_the_original() -> Outcome {
    for seed in 0..2 {
        let mut original = Run::new(seed, 10);
        original.steps(600)?;
        let (mut run, mut seen) = (Run::new(seed, 10), Vec::new());
        for step in 0..600 {
            run.steps(1)?;
            seen.append(&mut run.seen);
            run = match step % 5 {
                0 => run.copy(Format::Json)?,
                1 | 2 => run.copy(Format::Binary)?,
                _ => schema()
                    .snapshot(&mut run.world, &run.scheduler)?
                    .restore()?
                    .into(),
            };
        }
        assert_eq!(seen, original.seen);
        assert_eq!(run.state(), original.state());
    }
    Ok(())
}

#[test]
fn rewinding_takes_back_any_number_of_events() -> Outcome {
    let mut original = Run::new(5, 10);
    original.steps(900)?;
    let mut run = Run::new(5, 10);
    for step in 0..900 {
        let snapshot = schema().snapshot(&mut run.world, &run.scheduler)?;
        let seen = run.seen.len();
        // Short runs change only values, and longer ones the entities too.
        run.steps(step % 12)?;
        snapshot.rewind(&mut run.world, &mut run.scheduler)?;
        run.seen.truncate(seen);
        run.steps(1)?;
    }
    assert_eq!(run.seen, original.seen);
    assert_eq!(run.state(), original.state());
    Ok(())
}

#[test]
fn rewinding_forgets_archetypes_that_were_made_since() -> Outcome {
    let mut run = Run::empty();
    let [a, b] = [0.0, 1.0].map(|energy| run.world.spawn((Energy(energy),)));
    let snapshot = schema().snapshot(&mut run.world, &run.scheduler)?;
    // This leaves the entities as they were, and one more archetype.
    run.world.insert_one(b, Angry)?;
    run.world.remove_one::<Angry>(b)?;
    snapshot.rewind(&mut run.world, &mut run.scheduler)?;
    run.world.insert_one(a, Sprite(0))?;
    run.world.insert_one(b, Angry)?;
    assert_eq!(order(&run.world), [a, b]);
    Ok(())
}

#[test]
fn bare_and_reserved_entities_keep_their_handles_and_order() -> Outcome {
    let mut original = Run::empty();
    let bare: Vec<_> = (0..9).map(|_| original.world.spawn(())).collect();
    original.world.insert_one(bare[1], Angry)?;
    for index in [8, 0, 4] {
        original.world.despawn(bare[index])?;
    }
    let reserved = original.world.reserve_entity();
    let mut loaded = original.copy(Format::Binary)?;
    assert!(loaded.world.contains(reserved));
    assert!(!loaded.world.contains(bare[4]));
    assert_eq!(loaded.world.len(), 7);
    assert_eq!(order(&loaded.world), order(&original.world));
    for _ in 0..4 {
        assert_eq!(loaded.world.spawn(()), original.world.spawn(()));
    }
    Ok(())
}

#[test]
fn an_unlisted_component_is_an_error_that_names_the_entity_and_the_rest() -> Outcome {
    let mut run = Run::new(0, 3);
    let culprit = run.world.spawn((Energy(1.0), Angry, 5u8));
    let error = schema()
        .snapshot(&mut run.world, &run.scheduler)
        .unwrap_err();
    assert!(matches!(error, Error::Unlisted { entity, unlisted: 1, .. } if entity == culprit));
    assert!(error.to_string().contains("3v1"), "{error}");
    assert!(
        error.to_string().contains(r#"["angry", "energy"]"#),
        "{error}"
    );

    let listed = schema().component::<u8>("number");
    let mut copy = Run::from(listed.snapshot(&mut run.world, &run.scheduler)?.restore()?);
    assert_eq!(copy.state(), run.state());
    Ok(())
}

#[test]
fn a_component_that_is_not_saved_comes_back_as_its_default_in_its_place() -> Outcome {
    let mut run = Run::empty();
    let drawn = [(); 2].map(|()| {
        run.world.spawn((Energy(0.0),));
        run.world.spawn((Energy(1.0), Sprite(9)))
    });
    let before = order(&run.world);
    let mut runs = vec![run.copy(Format::Json)?, run.copy(Format::Binary)?];
    let snapshot = schema().snapshot(&mut run.world, &run.scheduler)?;
    snapshot.rewind(&mut run.world, &mut run.scheduler)?;
    runs.push(run);
    for run in runs {
        assert_eq!(order(&run.world), before);
        assert_eq!(*run.world.get::<&Sprite>(drawn[1])?, Sprite(0));
    }
    Ok(())
}

#[test]
fn a_renamed_component_loads_under_its_old_name() -> Outcome {
    let mut run = Run::empty();
    let entity = run.world.spawn((Energy(4.0),));
    let renamed = Schema::<Game>::new()
        .component::<Energy>("power")
        .component::<Energy>("energy");
    let snapshot = renamed.from_bytes(&run.bytes(Format::Binary)?)?;
    assert_eq!(*snapshot.restore()?.0.get::<&Energy>(entity)?, Energy(4.0));
    assert!(String::from_utf8(snapshot.to_bytes(Format::Json)?)?.contains(r#""power": ["#));
    Ok(())
}

#[test]
#[should_panic(expected = "the name \"energy\" is given to both")]
fn two_types_cannot_share_a_name() {
    _ = schema().component::<u8>("energy");
}
