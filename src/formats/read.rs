//! A snapshot from serde's data model. `write` is its mirror.

use std::{fmt, sync::Arc};

use hecs::Entity;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

use super::{
    AnyList, Contents, Error, FORMAT_VERSION, SNAPSHOT_FIELDS, TABLE_FIELDS,
    any_list::ReadList,
    column::{Column, ColumnType},
    container::{self, Content},
    exact,
    fields::Fields,
    old_events::Conversion,
    schema::List,
    source::{Misfit, Source},
    table::{Table, Tables},
    upgrade::Plan,
};
use crate::Checkpoint;

impl Contents {
    /// `expanded` is that of [`Encoded`](container::Encoded), if it is at hand.
    pub(super) fn from_bytes(
        list: &Arc<List>,
        bytes: &[u8],
        expanded: Option<Vec<u8>>,
    ) -> Result<Self, Error> {
        Source::read(bytes, expanded, |source| {
            let seed = SnapshotSeed::new(list, source);
            container::decode(Content::Save, bytes, list.most_bytes(), seed, source)
        })
    }
}

/// What a recording's inputs are, with the way to read today's.
#[derive(Clone, Copy)]
pub(crate) enum ReadInputs {
    /// An entity and an event.
    Events(ReadList),
    /// A type of the game's, as format 1 allowed.
    OwnType(ReadList),
}

#[derive(Clone, Copy)]
struct Context<'a> {
    list: &'a List,
    conversions: &'a [Conversion],
    source: &'a Source,
}

pub(crate) struct SnapshotSeed<'a> {
    list: &'a Arc<List>,
    source: &'a Source,
    /// None until the game's version is known.
    plan: Option<Plan<'a>>,
    format: u32,
    version: u32,
    note: String,
    news: AnyList,
    inputs: AnyList,
    checkpoint: Option<Checkpoint>,
    world: Tables,
}

impl<'a> SnapshotSeed<'a> {
    pub(crate) fn new(list: &'a Arc<List>, source: &'a Source) -> Self {
        Self {
            list,
            source,
            plan: None,
            format: 0,
            version: 0,
            note: String::new(),
            news: AnyList::default(),
            inputs: AnyList::default(),
            checkpoint: None,
            world: Tables::default(),
        }
    }

    fn check_game(&self, found: &str) -> Result<(), Error> {
        match found == self.list.name {
            true => Ok(()),
            false => Err(Error::OtherGame {
                found: found.into(),
                expected: self.list.name.clone(),
            }),
        }
    }

    fn take_version(&mut self, version: u32) -> Result<(), Error> {
        let plan = Plan::new(self.list, version)?;
        if self.plan.as_ref().is_some_and(|used| !used.is_needed()) && plan.is_needed() {
            let reason = "it needs an upgrade, so `game_version` must come before its values";
            return Err(Error::invalid(reason));
        }
        self.version = version;
        self.plan.get_or_insert(plan);
        Ok(())
    }

    fn check_header(&mut self) -> Result<(), Error> {
        let Some(header) = &self.source.header else {
            return Ok(());
        };
        self.check_game(&header.game)?;
        self.take_version(header.version)
    }

    /// Reads the inputs of a recording that starts with this snapshot, upgrading old events.
    pub(crate) fn read_inputs<'de>(
        &mut self,
        value: impl Deserializer<'de>,
        how: ReadInputs,
    ) -> Result<AnyList, Error> {
        let (source, plan) = (self.source, self.plan()?);
        let read = match (how, plan.old_events) {
            (ReadInputs::Events(_), Some(old)) => old.inputs,
            (ReadInputs::Events(read) | ReadInputs::OwnType(read), _) => read,
        };
        let inputs = source.values(value, |input| read(input, &plan.conversions));
        inputs.map_err(|misfit| misfit.in_("an input"))
    }

    /// The plan for the user's values, which are today's unless the file has said otherwise.
    fn plan(&mut self) -> Result<&Plan<'a>, Error> {
        if self.plan.is_none() {
            self.check_header()?;
        }
        Ok(self.plan.get_or_insert_with(|| Plan::today(self.list)))
    }
}

impl<'de> Fields<'de> for SnapshotSeed<'_> {
    const NAME: &'static str = "Snapshot";
    const FIELDS: &'static [&'static str] = SNAPSHOT_FIELDS;

    fn has(&self, name: &str) -> bool {
        match name {
            "news" | "note" => self.format >= 2,
            "inputs" => self.format >= 3,
            _ => true,
        }
    }

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        let (today, source) = (self.list.events.read_news, self.source);
        let raise = |cause| source.raise::<D::Error>(cause);
        match name {
            "version" => {
                self.format = source.check_version(value, FORMAT_VERSION)?;
                source.take_format(self.format);
            }
            "game" => (self.check_game(&String::deserialize(value)?)).map_err(raise)?,
            "game_version" => self.take_version(u32::deserialize(value)?).map_err(raise)?,
            "checkpoint" => self.checkpoint = Some(exact::read(value)?),
            "note" => self.note = String::deserialize(value)?,
            "free" => self.world.free = exact::read(value)?,
            "news" | "inputs" => {
                let plan = self.plan().map_err(raise)?;
                let read = plan.old_events.map_or(today, |old| old.news);
                let news = source.values(value, |input| read(input, &plan.conversions));
                let (list, what) = match name {
                    "news" => (&mut self.news, "the unheard news"),
                    _ => (&mut self.inputs, "the waiting inputs"),
                };
                *list = news.map_err(|misfit| raise(misfit.in_(what)))?;
            }
            _ => {
                let plan = self.plan().map_err(raise)?;
                let (list, conversions) = (&*plan.list, &*plan.conversions);
                let context = Context {
                    list,
                    conversions,
                    source,
                };
                self.world.tables = value.deserialize_seq(TableList(context))?;
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for SnapshotSeed<'_> {
    type Value = Contents;

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Contents, D::Error> {
        self.fill(value)?;
        let (plan, checkpoint) = self
            .plan
            .zip(self.checkpoint)
            .expect("every field was read");
        let snapshot = self.world.validate().and_then(|()| {
            plan.run(Contents {
                list: Arc::clone(self.list),
                world: self.world,
                checkpoint,
                news: self.news,
                inputs: self.inputs,
                note: self.note.into(),
                version: self.version,
                holds_version: self.version,
                is_foreign: true,
            })
        });
        snapshot.map_err(|cause| self.source.raise(cause))
    }
}

struct TableList<'a>(Context<'a>);

impl<'de> Visitor<'de> for TableList<'_> {
    type Value = Vec<Table>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of archetypes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Table>, A::Error> {
        let seed = || TableSeed {
            context: self.0,
            table: Table::default(),
            most_rows: usize::MAX,
        };
        std::iter::from_fn(|| list.next_element_seed(seed()).transpose()).collect()
    }
}

struct TableSeed<'a> {
    context: Context<'a>,
    table: Table,
    /// Unlimited until the entities are read. Only a self-describing format can put them last,
    /// and there every row takes some input.
    most_rows: usize,
}

impl<'de> Fields<'de> for TableSeed<'_> {
    const NAME: &'static str = "Archetype";
    const FIELDS: &'static [&'static str] = TABLE_FIELDS;

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        if name == "components" {
            return value.deserialize_map(self);
        }
        self.table.entities = exact::read(value)?;
        self.most_rows = self.table.entities.len();
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for TableSeed<'_> {
    type Value = Table;

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Table, D::Error> {
        self.fill(value)?;
        self.table.columns.sort_by_key(|(listed, _)| listed.name);
        Ok(self.table)
    }
}

impl<'de> Visitor<'de> for &mut TableSeed<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from component names to their values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let context = self.context;
        let Context { list, source, .. } = context;
        while let Some(name) = entries.next_key::<String>()? {
            let Some(&listed) = list.by_name(&name) else {
                return Err(source.raise(Error::UnknownComponent { name }));
            };
            let column = entries.next_value_seed(ColumnSeed {
                context,
                listed,
                name: &name,
                entities: &self.table.entities,
                most_rows: self.most_rows,
            })?;
            self.table.columns.push((listed, column));
        }
        Ok(())
    }
}

struct ColumnSeed<'a> {
    context: Context<'a>,
    listed: ColumnType,
    /// The name in the file.
    name: &'a str,
    entities: &'a [Entity],
    most_rows: usize,
}

impl<'de> DeserializeSeed<'de> for ColumnSeed<'_> {
    type Value = Box<dyn Column>;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Self::Value, D::Error> {
        let (
            Context {
                conversions,
                source,
                ..
            },
            name,
            most,
        ) = (self.context, self.name, self.most_rows);
        let column = match self.listed.unpack {
            Some(unpack) if source.is_packed && !source.tracks => {
                unpack(<&[u8]>::deserialize(value)?, most).map_err(Misfit::new)
            }
            _ => source.values(value, |input| (self.listed.read)(input, most, conversions)),
        };
        column.map_err(|misfit| {
            let whose = match misfit.row.map(|row| (row, self.entities.get(row))) {
                Some((_, Some(entity))) => format!(" of entity {entity:?}"),
                Some((row, None)) => format!(" at index {row}"),
                None => String::new(),
            };
            source.raise(misfit.in_(format_args!("component {name:?}{whose}")))
        })
    }
}
