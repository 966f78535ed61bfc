//! A world as plain data, and the way back to a world that cannot be told from the original.
//!
//! This relies on two things that hecs does not promise, which is why its version is pinned: queries
//! go through the archetypes in the order of `World::archetypes`, and a batch takes its handles from
//! the end of the freelist, in their order there.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use hecs::{Archetype, ColumnBatchType, Entity, EntityBuilder, World};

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
    /// Adds the archetype to a world in which none of its entities is live. It spoils the freelist.
    fn spawn(&self, world: &mut World, is_wanted: impl Fn(&ColumnType) -> bool) {
        let rows = self.entities.len();
        let (mut types, mut tracked, mut plain) = (ColumnBatchType::new(), Vec::new(), Vec::new());
        for (listed, column) in self.columns.iter().filter(|it| is_wanted(&it.0)) {
            match listed.tracked {
                Some(private) if rows == 0 => _ = types.add_dynamic((private.info)()),
                Some(private) => tracked.push((private.spawn)(&**column)),
                None => plain.push(column),
            }
        }
        plain.iter().for_each(|column| column.declare(&mut types));
        let batch = types.into_batch(rows as u32);
        plain.iter().for_each(|column| column.fill(&batch, rows));
        let batch = batch.build().expect("a column has a row per entity");
        if tracked.is_empty() {
            world.set_freelist(&self.entities);
            world.spawn_column_batch(batch);
            return;
        }
        // A batch cannot be given a private type, so each entity is put together from its parts.
        let (mut parts, mut rest, mut builder) = (tracked, World::new(), EntityBuilder::new());
        let handles = rest.spawn_column_batch(batch).collect();
        parts.push((rest, handles));
        for (row, &entity) in self.entities.iter().enumerate() {
            for (part, handles) in &mut parts {
                builder.add_bundle(part.take(handles[row]).expect("each is taken once"));
            }
            world.set_freelist(&[entity]);
            world.spawn(builder.build());
        }
    }

    fn has_the_shape_of(&self, archetype: &Archetype) -> bool {
        self.entities.len() == archetype.len() as usize
            && self.columns.len() == archetype.component_types().len()
            && (self.columns.iter()).all(|(listed, _)| archetype.has_dynamic(listed.id))
    }

    fn is_tracked(&self) -> bool {
        self.columns
            .iter()
            .any(|(listed, _)| listed.tracked.is_some())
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

/// What to do about an empty archetype with an unlisted type, which cannot be made again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EmptyUnlisted {
    /// If it filled again, queries would reach it at another point in the copy than in the original.
    Refuse,
    /// For an upgrade, whose old types never come again.
    LeaveOut,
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
    let first = (archetype.ids().first()).and_then(|&id| entities.find(|it| it.id() == id));
    Err(Error::Unlisted {
        entity: first.unwrap_or(Entity::DANGLING),
        unlisted: count - listed.len(),
        listed: listed.iter().map(|listed| listed.name.into()).collect(),
    })
}

impl Tables {
    pub(super) fn copy(
        world: &mut World,
        list: &List,
        empty: EmptyUnlisted,
    ) -> Result<Self, Error> {
        world.flush();
        let mut tracked: BTreeMap<_, _> = (list.types())
            .filter_map(|listed| Some((listed.id, (listed.tracked?.copy)(world).into_iter())))
            .collect();
        let mut query = world.query::<Entity>();
        let mut handles = query.iter();
        let (mut tables, mut refusal) = (Vec::new(), None);
        for archetype in world.archetypes() {
            let mut private: BTreeMap<_, _> = (tracked.iter_mut())
                .filter(|(id, _)| archetype.has_dynamic(**id))
                .filter_map(|(id, columns)| Some((*id, columns.next()?)))
                .collect();
            let types = match listed_types(world, archetype, list) {
                // An error that can name an entity is of more use, and may yet come.
                Err(error) if archetype.is_empty() => {
                    refusal.get_or_insert(error);
                    continue;
                }
                types => types?,
            };
            let mut entities = Vec::with_capacity(archetype.len() as usize);
            entities.extend(handles.by_ref().take(archetype.len() as usize));
            let columns = types.into_iter().map(|listed| {
                let column = private.remove(&listed.id);
                (*listed, column.unwrap_or_else(|| (listed.copy)(archetype)))
            });
            let columns = columns.collect();
            tables.push(Table { entities, columns });
        }
        if let Some(error) = refusal.filter(|_| empty == EmptyUnlisted::Refuse) {
            return Err(error);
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
    ///
    /// Unless they are `whole`, columns were left out, and two of them may have become alike.
    pub(super) fn validate(&self, whole: bool) -> Result<(), Error> {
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
            if let Some(names) = shapes.replace(names).filter(|_| whole) {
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
        let mut world = World::new();
        self.tables
            .iter()
            .for_each(|table| table.spawn(&mut world, |_| true));
        world.set_freelist(&self.free);
        world
    }

    /// A world whose entities have only their components of one type. It lacks the freelist.
    pub(super) fn build_only(&self, id: TypeId) -> World {
        let mut world = World::new();
        for table in &self.tables {
            table.spawn(&mut world, |listed| listed.id == id);
        }
        world
    }

    /// Puts the values back into the world's own storage, if nothing but values has changed.
    ///
    /// A world with one more archetype does not qualify, even if that is empty: hecs never drops
    /// one, and it would hold a place in the order of queries that the original gives to another.
    pub(super) fn overwrite(&self, world: &mut World) -> bool {
        world.flush();
        let same = world.archetypes().len() == self.tables.len()
            && (self.tables.iter().zip(world.archetypes()))
                .all(|(table, archetype)| table.has_the_shape_of(archetype) && !table.is_tracked())
            && self.live_handles().eq(world.query_mut::<Entity>())
            && world.freelist().len() == self.free.len()
            && world
                .freelist()
                .zip(&self.free)
                .all(|(now, then)| now == *then);
        if same {
            for (table, archetype) in self.tables.iter().zip(world.archetypes()) {
                for (_, column) in &table.columns {
                    column.overwrite(archetype);
                }
            }
        }
        same
    }
}
