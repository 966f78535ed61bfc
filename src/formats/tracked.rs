//! The component that a hecs `ChangeTracker<T>` adds, which holds the value that it saw last.
//!
//! Its type is private, so a tracker is the only way to make or read one. A snapshot holds the
//! values as plain `T`s.

use std::{any::TypeId, collections::BTreeMap, mem};

use hecs::{ChangeTracker, Component, DynamicBundle, Entity, TypeInfo, World};
use serde::{Serialize, de::DeserializeOwned};

use super::column::{self, Column, ColumnType};

/// What a snapshot needs in the place of [`ColumnType::copy`] and [`Column::fill`].
#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub(super) info: fn() -> TypeInfo,
    /// A column for each archetype that has the component, in the world's order.
    pub(super) copy: fn(&mut World) -> Vec<Box<dyn Column>>,
    /// A world with an entity for each row, which has that component and no other.
    pub(super) spawn: fn(&dyn Column) -> (World, Vec<Entity>),
}

pub(super) trait Trackable: Component + Clone + Default + PartialEq + Serialize {}

impl<T: Component + Clone + Default + PartialEq + Serialize> Trackable for T {}

impl ColumnType {
    pub(super) fn tracked<T: Trackable + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            id: info::<T>().id(),
            type_name: std::any::type_name::<ChangeTracker<T>>(),
            // One peer may look at its changes more often than another.
            sum: None,
            tracked: Some(Tracked {
                info: info::<T>,
                copy: copy::<T>,
                spawn: |column| spawn(column.rows::<T>()),
            }),
            ..Self::erased::<T>(name)
        }
    }
}

fn spawn<T: Trackable>(values: &[T]) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let values = values.iter().map(|value| (value.clone(),));
    let entities: Vec<_> = world.spawn_batch(values).collect();
    drop(ChangeTracker::<T>::new().track(&mut world));
    for &entity in &entities {
        world
            .remove_one::<T>(entity)
            .expect("it was spawned with one");
    }
    (world, entities)
}

fn info<T: Trackable>() -> TypeInfo {
    let (mut world, entities) = spawn(&[T::default()]);
    let components = world.take(entities[0]).expect("it was just spawned");
    components.type_info()[0]
}

fn copy<T: Trackable>(world: &mut World) -> Vec<Box<dyn Column>> {
    let id = info::<T>().id();
    let mut removed = peek_removed::<T>(world, id).into_iter();
    // Reading a change marks it as seen. So the old values are put back, and seen in their turn.
    let mut seen = see_changes::<T>(world);
    swap(world, &mut seen);
    see_changes::<T>(world);
    let archetypes = world.archetypes().filter(|it| it.has_dynamic(id));
    let columns = archetypes.map(|archetype| match archetype.get::<&T>() {
        Some(values) => column::saved(values.to_vec()),
        None => column::saved(removed.by_ref().take(archetype.len() as usize).collect()),
    });
    let columns = columns.collect();
    swap(world, &mut seen);
    columns
}

/// The last values of the entities that have lost their `T`, in the world's order.
///
/// Reading one takes the private component away. So that is done in another world, and the entities
/// come back whole, with their handles and in their order.
fn peek_removed<T: Trackable>(world: &mut World, private: TypeId) -> Vec<T> {
    if !world
        .archetypes()
        .any(|it| it.has_dynamic(private) && !it.has::<T>() && !it.is_empty())
    {
        return Vec::new();
    }
    let entities: Vec<_> = (world.iter())
        .filter(|it| !it.has::<T>() && it.component_types().any(|id| id == private))
        .map(|it| it.entity())
        .collect();
    let free: Vec<_> = world.freelist().collect();
    let mut away = World::new();
    let guests: Vec<_> = (entities.iter())
        .map(|&entity| away.spawn(world.take(entity).expect("it is live")))
        .collect();
    let mut values: BTreeMap<_, _> = ChangeTracker::<T>::new()
        .track(&mut away)
        .removed()
        .collect();
    let values: Vec<_> = guests
        .iter()
        .filter_map(|guest| values.remove(guest))
        .collect();
    let (mut privates, holders) = spawn(&values);
    for ((entity, guest), holder) in entities.into_iter().zip(guests).zip(holders) {
        let private = privates.take(holder).expect("each is taken once");
        away.insert(guest, private).expect("it is live");
        world.set_freelist(&[entity]);
        world.spawn(away.take(guest).expect("it is live"));
    }
    world.set_freelist(&free);
    values
}

/// The old values of those that have changed.
fn see_changes<T: Trackable>(world: &mut World) -> Vec<(Entity, T)> {
    let mut tracker = ChangeTracker::<T>::new();
    let mut changes = tracker.track(world);
    let old = changes.changed().map(|(entity, old, _)| (entity, old));
    let old = old.collect();
    // Dropping it would mark what was added or removed as seen too. It owns no memory.
    mem::forget(changes);
    old
}

fn swap<T: Trackable>(world: &mut World, values: &mut [(Entity, T)]) {
    for (entity, value) in values {
        let held = world.query_one_mut::<&mut T>(*entity);
        mem::swap(held.expect("it has changed, so it has one"), value);
    }
}
