//! What saving relies on in hecs beyond its promises, and the parts of hecs that a schema cannot name.

use hecs_desk::hecs::{ChangeTracker, ColumnBatchType, World};
use hecs_desk::prelude::*;
use hecs_desk::save::{self, Format};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::game::{FORMATS, Game};

#[test]
fn a_handle_is_stored_as_its_generation_above_its_id() -> Outcome {
    let mut world = World::new();
    let handles = [(); 6].map(|()| world.spawn(()));
    world.despawn(handles[5])?;
    assert_eq!(serde_json::to_value(world.spawn(()))?, (2_u64 << 32) + 5);
    Ok(())
}

#[test]
fn queries_follow_the_order_of_archetypes_and_of_their_rows() -> Outcome {
    let mut world = World::new();
    let first = world.spawn((1_u8,));
    for _ in 0..3 {
        world.spawn((1_u16,));
        world.spawn(());
        world.spawn((1_u8,));
    }
    world.despawn(first)?;
    let ids: Vec<_> = world
        .archetypes()
        .flat_map(|it| it.ids().to_vec())
        .collect();
    assert!(
        world
            .query_mut::<Entity>()
            .into_iter()
            .map(Entity::id)
            .eq(ids)
    );
    Ok(())
}

#[test]
fn a_batch_takes_the_handles_of_the_freelist_in_their_order() -> Outcome {
    let handles = [7 << 32 | 9, 1 << 32, 3 << 32 | 4].map(|bits| Entity::from_bits(bits).unwrap());
    let mut world = World::new();
    world.set_freelist(&handles);
    world.spawn_column_batch(
        ColumnBatchType::new()
            .into_batch(3)
            .build()
            .map_err(|_| "no batch")?,
    );
    assert!(world.query_mut::<Entity>().into_iter().eq(handles));
    assert_eq!((world.len(), world.freelist().len()), (3, 0));
    Ok(())
}

fn tracked() -> Sim<Game> {
    let mut sim = Sim::new();
    let schema = Schema::new()
        .component::<u32>("health")
        .component::<u8>("mood");
    sim.set_schema(
        schema
            .tracked::<u32>("health.seen")
            .tracked::<u8>("mood.seen"),
    );
    sim
}

/// Changes the world at random. Returns what the trackers reported, and the order of queries.
fn meddle(sim: &mut Sim<Game>, seed: u64) -> Outcome<Vec<String>> {
    let (world, mut random) = (sim.world_mut(), Pcg32::seed_from_u64(seed));
    let (mut tracker, mut told) = (ChangeTracker::<u32>::new(), Vec::new());
    for _ in 0..30 {
        let entities: Vec<_> = world.query_mut::<Entity>().into_iter().collect();
        told.push(format!("{entities:?}"));
        let entity = entities.get(random.random_range(0..6)).copied();
        match (random.random_range(0..8), entity) {
            (0, _) => {
                let mut changes = tracker.track(world);
                told.extend(changes.added().map(|it| format!("added {it:?}")));
                told.extend(changes.changed().map(|it| format!("changed {it:?}")));
                told.extend(changes.removed().map(|it| format!("removed {it:?}")));
            }
            (1, _) => drop(ChangeTracker::<u8>::new().track(world)),
            (2, Some(entity)) => world.despawn(entity)?,
            (3, Some(entity)) => _ = world.remove_one::<u32>(entity),
            (4, Some(entity)) => world.insert_one(entity, 1_u8)?,
            (_, Some(entity)) => world.insert_one(entity, random.random::<u32>())?,
            (_, None) => _ = world.spawn((7_u32,)),
        }
    }
    Ok(told)
}

#[test]
fn a_change_tracker_reports_the_same_after_a_save_a_load_or_a_rollback() -> Outcome {
    for seed in 0..60 {
        let [mut unsaved, mut saved, mut loaded] = [(); 3].map(|()| tracked());
        meddle(&mut unsaved, seed)?;
        meddle(&mut saved, seed)?;
        let snapshot = saved.snapshot()?;
        loaded.load_bytes(&saved.save_to_bytes(FORMATS[seed as usize % 2])?)?;
        let expected = meddle(&mut unsaved, !seed)?;
        assert_eq!(meddle(&mut saved, !seed)?, expected, "seed {seed}");
        assert_eq!(meddle(&mut loaded, !seed)?, expected, "seed {seed}");
        saved.restore(&snapshot)?;
        assert_eq!(meddle(&mut saved, !seed)?, expected, "seed {seed}");
    }
    Ok(())
}

#[test]
fn an_unlisted_component_is_refused_beside_a_tracker_and_after_it_has_gone() -> Outcome {
    let mut sim = tracked();
    let marked = sim.spawn((1_u32, true)).entity();
    drop(ChangeTracker::<u32>::new().track(sim.world_mut()));
    let error = sim.save_to_bytes(Format::Binary).unwrap_err();
    assert!(matches!(
        error.downcast_ref(),
        Some(&save::Error::Unlisted { entity, unlisted: 1, .. }) if entity == marked
    ));

    sim.world_mut().remove_one::<bool>(marked)?;
    let error = sim.save_to_bytes(Format::Binary).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("an entity once had 1 component"),
        "{error}"
    );
    sim.set_schema(sim.schema().not_saved::<bool>("marker"));
    sim.save_to_bytes(Format::Binary).map(drop)?;
    Ok(())
}

#[test]
fn a_rollback_makes_no_entity_for_a_handle_that_is_free() -> Outcome {
    const DEAD: u64 = 50_000;
    let mut sim = tracked();
    let dead: Vec<_> = (0..DEAD).map(|_| sim.world_mut().spawn(())).collect();
    dead.into_iter().try_for_each(|it| sim.despawn(it))?;
    let snapshot = sim.snapshot()?;
    let next = sim.spawn(()).entity();
    let memory = allocation_counter::measure(|| sim.restore(&snapshot).unwrap());
    // hecs needs 12 bytes for each handle's record, and up to twice 4 on a freelist that doubles.
    assert!(memory.bytes_max < 20 * DEAD, "{memory:?}");
    assert_eq!(sim.spawn(()).entity(), next);
    Ok(())
}
