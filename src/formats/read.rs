//! A snapshot from a file. `write` is its mirror.

use std::sync::Arc;

use hecs::Entity;

use super::{
    AnyList, Contents, Error, FORMAT_VERSION, Header, List, SNAPSHOT_FIELDS, TABLE_FIELDS,
    any_list::ReadList,
    container::{self, Content},
    fields::{self, Fields},
    old_events::Converting,
    reader::Reader,
    table::{Table, Tables},
    upgrade::Plan,
};

/// What a recording's inputs are, with the way to read today's.
#[derive(Clone, Copy)]
pub(crate) enum ReadInputs {
    /// An entity and an event.
    Events(ReadList),
    /// A type of the game's, as format 1 allowed.
    OwnType(ReadList),
}

impl Contents {
    /// `expanded` is that of [`Encoded`](container::Encoded), if it is at hand.
    pub(super) fn from_bytes(
        list: &Arc<List>,
        bytes: &[u8],
        expanded: Option<Vec<u8>>,
    ) -> Result<Self, Error> {
        let file = container::open(Content::Save, bytes, list.most_bytes(), expanded)?;
        let plan = Plan::for_file(list, &file.header)?;
        file.read(|reader| plan.read(reader, list))
    }
}

impl<'a> Plan<'a> {
    pub(crate) fn for_file(list: &'a Arc<List>, header: &Header) -> Result<Self, Error> {
        if header.game != list.name {
            let (found, expected) = (header.game.clone(), list.name.clone());
            return Err(Error::OtherGame { found, expected });
        }
        Self::new(list, header.version)
    }

    /// Reads a snapshot, and upgrades it.
    pub(crate) fn read(
        &self,
        reader: &mut Reader<'_>,
        list: &Arc<List>,
    ) -> Result<Contents, Error> {
        let mut first = Tables::default();
        if self.conversions.iter().any(|it| it.needs_world) {
            first = self.read_contents(&mut reader.clone(), list, &first)?.world;
        }
        self.world.get_or_init(|| first.build());
        self.run(self.read_contents(reader, list, &first)?)
    }

    fn converting<'b>(&'b self, entities: &'b [Entity]) -> Converting<'b> {
        let (chain, world) = (&self.conversions, self.world.get());
        Converting {
            chain,
            world,
            entities,
        }
    }

    /// `first` is what an earlier reading gave, if there was one.
    fn read_contents(
        &self,
        reader: &mut Reader<'_>,
        list: &Arc<List>,
        first: &Tables,
    ) -> Result<Contents, Error> {
        let read_news = self
            .old_events
            .map_or(list.events.read_news, |old| old.news);
        let (mut count, mut version, mut checkpoint, mut note) = (1, 0, None, "");
        let (mut world, [mut news, mut inputs]) = <(Tables, [AnyList; 2])>::default();
        let mut fields = Fields::new(reader, SNAPSHOT_FIELDS)?;
        while let Some(name) = fields.next(reader, count)? {
            match name {
                "version" => count = super::fields_of(fields::version(reader, FORMAT_VERSION)?),
                "game" => _ = reader.raw_text(&"a name")?,
                "game_version" => version = reader.read()?,
                "checkpoint" => checkpoint = Some(reader.read()?),
                "note" => note = reader.raw_text(&"a note")?,
                "free" => world.free = reader.read()?,
                "news" => news = self.read_list(reader, read_news, "the unheard news")?,
                "inputs" => inputs = self.read_list(reader, read_news, "the waiting inputs")?,
                _ => {
                    for index in 0..reader.list(&"a list of archetypes")? {
                        let entities = first.tables.get(index).map_or(&[][..], |it| &it.entities);
                        world
                            .tables
                            .push(self.read_table(reader, self.converting(entities))?);
                    }
                }
            }
        }
        world.validate(self.world.get().is_some())?;
        Ok(Contents {
            list: Arc::clone(list),
            world,
            checkpoint: checkpoint.expect("every field was read"),
            news,
            inputs,
            note: note.into(),
            version,
            holds_version: version,
            is_foreign: true,
        })
    }

    /// Reads the inputs of a recording, upgrading old events.
    pub(crate) fn read_inputs(
        &self,
        reader: &mut Reader<'_>,
        how: ReadInputs,
    ) -> Result<AnyList, Error> {
        let read = match (how, self.old_events) {
            (ReadInputs::Events(_), Some(old)) => old.inputs,
            (ReadInputs::Events(read) | ReadInputs::OwnType(read), _) => read,
        };
        self.read_list(reader, read, "an input")
    }

    fn read_list(
        &self,
        reader: &mut Reader<'_>,
        read: ReadList,
        what: &str,
    ) -> Result<AnyList, Error> {
        let list = reader.values(|reader| read(reader, self.converting(&[])));
        list.map_err(|misfit| misfit.in_(what))
    }

    fn read_table(
        &self,
        reader: &mut Reader<'_>,
        converting: Converting<'_>,
    ) -> Result<Table, Error> {
        // Unlimited until the entities are read. Only a format with names can put them last, and
        // there every row takes some input.
        let (mut table, mut most_rows) = (Table::default(), usize::MAX);
        let mut fields = Fields::new(reader, TABLE_FIELDS)?;
        while let Some(name) = fields.next(reader, TABLE_FIELDS.len())? {
            if name == "entities" {
                table.entities = reader.read()?;
                most_rows = table.entities.len();
                continue;
            }
            for _ in 0..reader.map(&"a map from component names to their values")? {
                self.read_column(reader, &mut table, most_rows, converting)?;
            }
        }
        table
            .columns
            .sort_unstable_by_key(|(listed, _)| listed.name);
        Ok(table)
    }

    fn read_column(
        &self,
        reader: &mut Reader<'_>,
        table: &mut Table,
        most: usize,
        converting: Converting<'_>,
    ) -> Result<(), Error> {
        let name = reader.raw_text(&"the name of a component")?;
        let Some(&listed) = self.list.by_name(name) else {
            return Err(Error::UnknownComponent { name: name.into() });
        };
        let column = reader.values(|reader| (listed.read)(reader, most, converting));
        let column = column.map_err(|misfit| {
            let whose = match misfit.row().map(|row| (row, table.entities.get(row))) {
                Some((_, Some(entity))) => format!(" of entity {entity:?}"),
                Some((row, None)) => format!(" at index {row}"),
                None => String::new(),
            };
            misfit.in_(format_args!("component {name:?}{whose}"))
        })?;
        let holds_events = || {
            self.old_events
                .iter()
                .flat_map(|it| &it.columns)
                .any(|it| it.0 == listed.id)
        };
        if converting.world.is_some() || !holds_events() {
            table.columns.push((listed, column));
        }
        Ok(())
    }
}
