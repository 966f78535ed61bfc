//! The world is changed through hecs alone, and the `Sim` follows.

use hecs_desk::contact::dvec2;
use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, GameKind, secs, with_layers};

fn fired(sim: &mut Sim<Game>, second: u64) -> Outcome<Vec<(Time, Entity)>> {
    let steps = std::iter::from_fn(|| sim.step_until(secs(second)).transpose());
    steps.map(|it| it.map(|it| (it.time, it.entity))).collect()
}

fn reload(sim: &mut Sim<Game>) -> Outcome {
    let bytes = sim.save_to_bytes(Format::Binary)?;
    sim.load_bytes(&bytes)
}

#[test]
fn waiters_and_followers_hear_of_a_plain_despawn_at_its_own_time() -> Outcome {
    for is_loaded in [false, true] {
        let mut sim = Sim::<Game>::new();
        let chest = sim.world_mut().spawn(());
        let [waiter, top, region, grid, machine] = [(); 5].map(|()| sim.spawn(()).entity());
        sim.wait(waiter, &[chest], Span::FOREVER, Game::Tick)?;
        for (follower, leader) in [(machine, grid), (grid, region), (region, top)] {
            sim.clock_of(follower)?.follow(leader)?;
        }
        sim.set_rate(top, 0.5)?;
        sim.set_rate(grid, 0.0)?;
        sim.clock_of(region)?.freeze()?;
        sim.on(machine)?.set_after(Span::from_secs(1), Game::Tick);
        assert_eq!(fired(&mut sim, 3)?, []);
        if is_loaded {
            reload(&mut sim)?;
        }
        for entity in [chest, grid, region] {
            sim.world_mut().despawn(entity)?;
        }
        assert_eq!(fired(&mut sim, 9)?, [(secs(3), waiter), (secs(5), machine)]);
    }
    Ok(())
}

#[test]
fn a_ball_falls_when_its_shelf_is_despawned_or_loses_its_body() -> Outcome {
    for is_despawned in [false, true] {
        let mut sim = with_layers();
        Space::new(sim.world_mut(), dvec2(0.0, -99.0), dvec2(10.0, 10.0), 4)?;
        let shelf = Shape::wall(dvec2(0.0, 5.0), dvec2(10.0, 5.0));
        let shelf = sim.contact()?.spawn(shelf, ())?;
        let ball = Shape::disc(dvec2(5.0, 5.5), 0.5).acceleration(dvec2(0.0, -2.0));
        let ball = sim.contact()?.spawn(ball, ())?;
        assert_eq!(fired(&mut sim, 3)?, []);
        reload(&mut sim)?;
        match is_despawned {
            true => sim.world_mut().despawn(shelf)?,
            false => _ = sim.world_mut().remove_one::<Body>(shelf)?,
        }
        fired(&mut sim, 5)?;
        let height = sim.world().get::<&Body>(ball)?.position(secs(5)).y;
        assert!((height - 1.5).abs() < 1e-2, "{height}");
    }
    Ok(())
}

#[test]
fn a_users_layer_hears_once_of_each_despawn_and_of_no_load() -> Outcome {
    struct Obituaries;
    impl Layer<Game> for Obituaries {
        fn despawning(sim: &mut Sim<Game>, entity: Entity) -> Outcome {
            sim.tell(entity, Game::Said(0));
            sim.world().entity(entity)?;
            Ok(())
        }
    }

    let mut sim = Sim::<Game>::new();
    let [one, two, three] = [(); 3].map(|()| sim.spawn(()).entity());
    sim.add(Obituaries);
    let snapshot = sim.snapshot()?;
    sim.restore(&snapshot)?;
    reload(&mut sim)?;
    assert_eq!(fired(&mut sim, 1)?, []);
    sim.world_mut().despawn(one)?;
    sim.despawn(two)?;
    assert_eq!(fired(&mut sim, 2)?, [(secs(1), one), (secs(1), two)]);
    sim.world_mut().clear();
    assert_eq!(fired(&mut sim, 3)?, [(secs(2), three)]);
    Ok(())
}

/// What fires after `change`, which is given an entity whose event is due at 5 s. It must be the same
/// wherever the game is loaded.
fn with_and_without_a_load(change: fn(&mut Sim<Game>, Entity) -> Outcome) -> Outcome<Vec<Time>> {
    let mut runs = Vec::new();
    for loaded_at in [None, Some(0), Some(1), Some(10)] {
        let (mut sim, mut all) = (Sim::<Game>::new(), Vec::new());
        let original = sim.spawn(()).entity();
        sim.on(original)?.set_at(secs(5), Game::Tick);
        change(&mut sim, original)?;
        for second in 0..20 {
            if loaded_at == Some(second) {
                reload(&mut sim)?;
            }
            all.extend(fired(&mut sim, second)?);
            if second == 15 {
                let entities: Vec<_> = sim.world().iter().map(|it| it.entity()).collect();
                entities
                    .into_iter()
                    .try_for_each(|it| sim.on(it).map(drop))?;
            }
        }
        runs.push((all, sim.checksum()?));
    }
    assert!(runs.iter().all(|run| *run == runs[0]), "{runs:?}");
    Ok(runs[0].0.iter().map(|it| it.0).collect())
}

#[test]
fn a_clone_of_a_scheduled_fires_at_its_own_entity() -> Outcome {
    let times = with_and_without_a_load(|sim, original| {
        let copy = sim.on(original)?.scheduled().clone();
        sim.set_rate(original, 1.0)?;
        sim.world_mut().spawn((copy.clone(),));
        sim.world_mut().spawn((copy,));
        Ok(())
    })?;
    assert_eq!(times, [secs(5); 3]);
    Ok(())
}

#[test]
fn a_moved_scheduled_waits_until_the_sim_meets_it() -> Outcome {
    let times = with_and_without_a_load(|sim, original| {
        let moved = sim.world_mut().remove_one::<Scheduled<Game>>(original)?;
        sim.world_mut().spawn((moved,));
        Ok(())
    })?;
    assert_eq!(times, [secs(15)]);
    Ok(())
}

#[test]
fn an_event_that_fell_due_while_its_component_was_out_does_not_stop_a_save() -> Outcome {
    let times = with_and_without_a_load(|sim, original| {
        sim.on(original)?.set_at(secs(8), Game::Urgent);
        let out = sim.world_mut().remove_one::<Scheduled<Game>>(original)?;
        fired(sim, 6)?;
        Ok(sim.world_mut().insert_one(original, out)?)
    })?;
    assert_eq!(times, [secs(8)]);
    Ok(())
}

#[test]
fn a_clone_of_a_follower_follows_too() -> Outcome {
    let mut sim = Sim::<Game>::new();
    let [grid, machine] = [(); 2].map(|()| sim.spawn(()).entity());
    sim.clock_of(machine)?.follow(grid)?;
    sim.on(machine)?.set_after(Span::from_secs(2), Game::Tick);
    let parts = sim
        .world_mut()
        .query_one_mut::<(&Scheduled<Game>, &sleep::Timing)>(machine)?;
    let parts = (parts.0.clone(), parts.1.clone());
    let twin = sim.world_mut().spawn(parts);
    fired(&mut sim, 1)?;
    sim.set_rate(grid, 0.5)?;
    assert_eq!(fired(&mut sim, 9)?, [(secs(3), machine), (secs(3), twin)]);
    Ok(())
}

#[test]
fn a_query_beside_the_timers_cannot_name_the_scheduled() -> Outcome {
    let mut sim = Sim::<Game>::new();
    let entity = sim.spawn(()).entity();
    let error = sim.on_query::<Option<&Scheduled<Game>>>(entity).err();
    assert!(error.is_some_and(|it| it.to_string().contains("timers.scheduled()")));
    assert!(!sim.on(entity)?.scheduled().contains(GameKind::Tick));
    Ok(())
}
