//! A world as plain data, and the way back to a world that cannot be told from the original.

use std::collections::BTreeSet;

use hecs::{Archetype, ColumnBatch, ColumnBatchType, Entity, World};

use super::{
    Error,
    column::{Column, ColumnType},
    schema::List,
};

/// One archetype. Its rows are in the world's order, which queries follow.
#[derive(Default)]
pub(super) struct Table {
    pub(super) entities: Vec<Entity>,
    /// In the order of their names, which unlike hecs's order is the same in every build.
    pub(super) columns: Vec<(ColumnType, Box<dyn Column>)>,
}

impl Table {
    fn batch(&self) -> ColumnBatch {
        let mut types = ColumnBatchType::new();
        for (_, column) in &self.columns {
            column.declare(&mut types);
        }
        let batch = types.into_batch(self.entities.len() as u32);
        for (_, column) in &self.columns {
            column.fill(&batch, self.entities.len());
        }
        batch.build().expect("a column has a row per entity")
    }

    fn has_the_shape_of(&self, archetype: &Archetype) -> bool {
        self.entities.len() == archetype.len() as usize
            && self.columns.len() == archetype.component_types().len()
            && (self.columns.iter()).all(|(listed, _)| archetype.has_dynamic(listed.id))
    }
}

/// A whole world.
#[derive(Default)]
pub(super) struct Tables {
    /// In the order in which the world made them. Empty ones count, as they may fill again.
    pub(super) tables: Vec<Table>,
    /// The handles that the world gives out next, generations included.
    pub(super) free: Vec<Entity>,
}

/// The archetypes that a copy holds. An empty one with an unlisted type cannot be made again.
fn archetypes<'a>(world: &'a World, list: &'a List) -> impl Iterator<Item = &'a Archetype> {
    world.archetypes().filter(|archetype| {
        !archetype.is_empty()
            || archetype
                .component_types()
                .all(|id| list.by_id(id).is_some())
    })
}

/// An archetype's types, in the order of their names. An unlisted one is an error.
pub(super) fn listed_types<'a>(
    world: &World,
    archetype: &Archetype,
    list: &'a List,
) -> Result<Vec<&'a ColumnType>, Error> {
    let types = archetype.component_types();
    let count = types.len();
    let mut listed: Vec<_> = types.filter_map(|id| list.by_id(id)).collect();
    listed.sort_unstable_by_key(|listed| listed.name);
    if listed.len() == count {
        return Ok(listed);
    }
    let mut entities = world.iter().map(|entity| entity.entity());
    let first = entities.find(|entity| archetype.ids().first() == Some(&entity.id()));
    Err(Error::Unlisted {
        entity: first.unwrap_or(Entity::DANGLING),
        unlisted: count - listed.len(),
        listed: listed.iter().map(|listed| listed.name.into()).collect(),
    })
}

impl Tables {
    pub(super) fn copy(world: &mut World, list: &List) -> Result<Self, Error> {
        world.flush();
        let mut query = world.query::<Entity>();
        let mut handles = query.iter();
        let mut tables = Vec::new();
        for archetype in archetypes(world, list) {
            let mut entities = Vec::with_capacity(archetype.len() as usize);
            entities.extend(handles.by_ref().take(archetype.len() as usize));
            let columns = (listed_types(world, archetype, list)?.into_iter())
                .map(|listed| (*listed, (listed.copy)(archetype)))
                .collect();
            tables.push(Table { entities, columns });
        }
        let free = world.freelist().collect();
        Ok(Self { tables, free })
    }

    pub(super) fn live(&self) -> usize {
        self.tables.iter().map(|table| table.entities.len()).sum()
    }

    fn live_handles(&self) -> impl Iterator<Item = Entity> {
        self.tables
            .iter()
            .flat_map(|table| &table.entities)
            .copied()
    }

    /// Checks what hecs takes on trust, for tables that came from outside.
    pub(super) fn validate(&self) -> Result<(), Error> {
        // Every id below the highest is live or free, so ids cannot ask for more memory than the
        // input itself took.
        let count = self.live() + self.free.len();
        let mut seen = vec![false; count];
        for entity in self.live_handles().chain(self.free.iter().copied()) {
            let problem = match seen.get_mut(entity.id() as usize) {
                None => format!("is out of range for {count} live and free entities"),
                Some(true) => "occurs twice".into(),
                Some(seen) => {
                    *seen = true;
                    continue;
                }
            };
            return Err(Error::invalid(format!(
                "the id of entity {entity:?} {problem}"
            )));
        }
        let mut shapes = BTreeSet::new();
        for table in &self.tables {
            let names: Vec<_> = table
                .columns
                .iter()
                .map(|(listed, _)| listed.name)
                .collect();
            if !names.is_sorted_by(|a, b| a < b) {
                return Err(Error::invalid(format!(
                    "a component occurs twice in {names:?}"
                )));
            }
            if let Some(names) = shapes.replace(names) {
                return Err(Error::invalid(format!(
                    "the archetype {names:?} occurs twice"
                )));
            }
            let entities = table.entities.len();
            for (listed, column) in &table.columns {
                if let Some(rows) = column.len().filter(|&rows| rows != entities) {
                    return Err(Error::invalid(format!(
                        "component {:?} has {rows} values for {entities} entities",
                        listed.name
                    )));
                }
            }
        }
        Ok(())
    }

    pub(super) fn build(&self) -> World {
        // Spawning at a handle searches the freelist, so it is kept empty until the end: each id
        // starts as a placeholder without components, which its entity then replaces.
        let handles = self.live_handles().chain(self.free.iter().copied());
        let ids = handles.map(|entity| entity.id() + 1).max().unwrap_or(0);
        let placeholders = ColumnBatchType::new().into_batch(ids).build();
        let mut world = World::new();
        let mut unused: Vec<_> = world
            .spawn_column_batch(placeholders.expect("there is no column to fill"))
            .map(Some)
            .collect();
        for entity in self.live_handles() {
            unused[entity.id() as usize] = None;
        }
        for placeholder in unused.into_iter().flatten() {
            world.despawn(placeholder).expect("it was just spawned");
        }
        world.set_freelist(&[]);
        // Entities without components share the placeholders' archetype, where every removal
        // changes the order. They go in last.
        let (bare, others): (Vec<_>, Vec<_>) = self
            .tables
            .iter()
            .partition(|table| table.columns.is_empty());
        for table in others.into_iter().chain(bare) {
            world.spawn_column_batch_at(&table.entities, table.batch());
        }
        world.set_freelist(&self.free);
        world
    }

    /// Puts the values back into the world's own storage, if nothing but values has changed.
    ///
    /// A world with one more archetype does not qualify, even if that is empty: hecs never drops
    /// one, and it would hold a place in the order of queries that the original gives to another.
    pub(super) fn overwrite(&self, world: &mut World, list: &List) -> bool {
        world.flush();
        let same = archetypes(world, list).count() == self.tables.len()
            && (self.tables.iter().zip(archetypes(world, list)))
                .all(|(table, archetype)| table.has_the_shape_of(archetype))
            && world.freelist().eq(self.free.iter().copied())
            && self.live_handles().eq(world.query_mut::<Entity>());
        if same {
            for (table, archetype) in self.tables.iter().zip(archetypes(world, list)) {
                for (_, column) in &table.columns {
                    column.overwrite(archetype);
                }
            }
        }
        same
    }
}
