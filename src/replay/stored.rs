//! Recordings in files.

use std::path::Path;

use hecs::{Entity, World};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use super::{
    Place, RULES, Recorded, Recording,
    checks::{Check, Checks},
    keyframes::Keyframes,
};
use crate::{
    Event, Scheduler, Time,
    save::{
        Error, Format, HoldsEvents, Schema, Snapshot, compare,
        container::{self, Content},
        exact::{self, Exact},
        fields::Fields,
        file,
        source::{Input, Source},
        write,
    },
};

/// Version 2 added the fields after `end`.
const FORMAT_VERSION: u32 = 2;
/// The `rules` of a recording that is not to be compared.
const NO_RULES: u32 = 0;

/// Reads inputs that need an upgrade, and gives None for others.
type ReadOld<E, I> =
    fn(&Schema<E>, &Source, Input<'_, '_>) -> Option<erased_serde::Result<Vec<Recorded<I>>>>;

impl<E: Event, I: Clone + Serialize + DeserializeOwned> Recording<E, I> {
    /// Saves the whole recording: as JSON if the name ends in `.json`, and otherwise as binary.
    ///
    /// The scheduler tells where a live recording ends. An error or a crash leaves the old file
    /// whole. Snapshots for seeking are not stored, but taken again as the replay passes.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] or [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>, scheduler: &Scheduler<E>) -> Result<(), Error> {
        let path = path.as_ref();
        file::write(path, &self.to_bytes(Format::of(path), scheduler)?)
    }

    /// Loads a recording, with the world and scheduler of its start. Step it to replay it.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or as for [`from_bytes`](Self::from_bytes).
    pub fn load(
        schema: &Schema<E>,
        path: impl AsRef<Path>,
    ) -> Result<(Self, World, Scheduler<E>), Error> {
        Self::from_bytes(schema, &file::read(path.as_ref())?)
    }

    /// The content of the file that [`save`](Self::save) writes.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if a component or an input would not load again, or if the
    /// game was replaced by one that is not in the recording.
    pub fn to_bytes(&self, format: Format, scheduler: &Scheduler<E>) -> Result<Vec<u8>, Error> {
        let Some(had) = self.inputs_had(scheduler) else {
            return Err(Error::unwritable(self.replaced(scheduler)));
        };
        // A live game that was just rewound has not had the later inputs.
        let inputs = match self.is_replaying() {
            true => &self.inputs[..],
            false => &self.inputs[..had],
        };
        let start = &self.keyframes.start().snapshot;
        let (end, checks) = (self.end(scheduler), self.checks.as_ref());
        let stored = Written {
            version: FORMAT_VERSION,
            start: start.laid_out(format),
            inputs: write::values(&inputs, format),
            end: Exact(end),
            rules: checks.map_or(NO_RULES, |_| RULES),
            start_state: Exact(checks.map_or(0, |checks| checks.start)),
            checks: Exact(checks.map_or(&[], |checks| checks.up_to((end.events, inputs.len())))),
        };
        let bytes = container::encode(Content::Recording, format, &start.header(), &stored)?.bytes;
        let (read, ..) =
            Self::from_bytes(self.keyframes.schema(), &bytes).map_err(Error::would_not_load)?;
        start.check_read_back(&read.keyframes.start().snapshot)?;
        compare::check_list("an input", &inputs, &read.inputs)?;
        Ok(bytes)
    }

    /// As [`load`](Self::load), from a file's content.
    ///
    /// # Errors
    ///
    /// As for [`Schema::from_bytes`] and [`Snapshot::restore`].
    pub fn from_bytes(
        schema: &Schema<E>,
        bytes: &[u8],
    ) -> Result<(Self, World, Scheduler<E>), Error> {
        Self::read(schema, bytes, |_, _, _| None)
    }

    pub(crate) fn read(
        schema: &Schema<E>,
        bytes: &[u8],
        read_old: ReadOld<E, I>,
    ) -> Result<(Self, World, Scheduler<E>), Error> {
        let (start, inputs, end, rules, checks) = Source::read(bytes, None, |source| {
            let seed = Read {
                schema,
                source,
                read_old,
                version: 0,
                start: None,
                inputs: Vec::new(),
                end: None,
                rules: NO_RULES,
                checks: Checks::new(0, Vec::new()),
            };
            container::decode(Content::Recording, bytes, schema.most_bytes(), seed, source)
        })?;
        let (mut world, scheduler) = start.restore()?;
        // The start has another state if a type has changed, such as by a new field with a default.
        let is_compared = rules == RULES
            && start.version() == schema.own_version()
            && checks.start == schema.state(&mut world, &scheduler);
        let first = Place::of(&scheduler);
        let places = inputs.iter().map(|recorded| recorded.after);
        let places = [first].into_iter().chain(places).chain([end]);
        let is_in_order = match is_compared {
            true => places.is_sorted_by(|a, b| a.is_by(*b)) && checks.is_in_order(),
            false => places.is_sorted_by_key(|place| place.time),
        };
        if end.time == Time::NEVER || !is_in_order {
            let reason = "the recording's start, inputs and end are not in order of time";
            return Err(Error::invalid(reason));
        }
        let keyframes = Keyframes::new(schema, start, first, world.len());
        let checks = is_compared.then_some(checks);
        let recording = Self::new(keyframes, inputs, checks, Some(end), &scheduler);
        Ok((recording, world, scheduler))
    }
}

impl<E> HoldsEvents<E> for Recorded<(Entity, E)> {
    fn read_old<'de, Old: DeserializeOwned, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Option<Self>, D::Error> {
        let old = Recorded::<(Entity, Old)>::deserialize(stored)?;
        let (target, event) = old.input;
        Ok(upgrade(event).map(|event| Self {
            after: old.after,
            input: (target, event),
            lineage: old.lineage,
        }))
    }
}

#[derive(Serialize)]
#[serde(rename = "Recording")]
struct Written<'a, S, I> {
    version: u32,
    start: S,
    inputs: I,
    end: Exact<Place>,
    rules: u32,
    start_state: Exact<u64>,
    checks: Exact<&'a [Check]>,
}

struct Read<'a, E: Event, I> {
    schema: &'a Schema<E>,
    source: &'a Source,
    read_old: ReadOld<E, I>,
    version: u32,
    start: Option<Snapshot<E>>,
    inputs: Vec<Recorded<I>>,
    end: Option<Place>,
    rules: u32,
    checks: Checks,
}

impl<'de, E: Event, I: DeserializeOwned> Fields<'de> for Read<'_, E, I> {
    const NAME: &'static str = "Recording";
    const FIELDS: &'static [&'static str] = &[
        "version",
        "start",
        "inputs",
        "end",
        "rules",
        "start_state",
        "checks",
    ];

    fn has(&self, name: &str) -> bool {
        self.version >= 2 || !["rules", "start_state", "checks"].contains(&name)
    }

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        let (schema, source) = (self.schema, self.source);
        match name {
            "version" => self.version = source.check_version(value, FORMAT_VERSION)?,
            "start" => self.start = Some(schema.seed(source).deserialize(value)?),
            "inputs" => {
                // With sorted keys they come first, and another game's would fail for the wrong cause.
                (schema.seed(source).check_header())
                    .map_err(|cause| source.raise::<D::Error>(cause))?;
                let inputs = source.values(value, |input| {
                    (self.read_old)(schema, source, input)
                        .unwrap_or_else(|| Vec::deserialize(input))
                });
                self.inputs =
                    inputs.map_err(|misfit| source.raise::<D::Error>(misfit.in_("an input")))?;
            }
            "end" => self.end = Some(exact::read(value)?),
            "rules" => self.rules = u32::deserialize(value)?,
            "start_state" => self.checks.start = exact::read(value)?,
            _ => self.checks.list = exact::read(value)?,
        }
        Ok(())
    }
}

impl<'de, E: Event, I: DeserializeOwned> DeserializeSeed<'de> for Read<'_, E, I> {
    type Value = (Snapshot<E>, Vec<Recorded<I>>, Place, u32, Checks);

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Self::Value, D::Error> {
        self.fill(value)?;
        let (start, end) = self.start.zip(self.end).expect("every field was read");
        Ok((start, self.inputs, end, self.rules, self.checks))
    }
}
