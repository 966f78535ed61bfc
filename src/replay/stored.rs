//! Recordings in files, with the event type erased.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeSeed};

use super::RULES;
use super::checks::{Check, Checks};
use crate::formats::{
    AnyList, Contents, Error, Format, List, Point, ReadInputs, compare,
    container::{self, Content},
    exact::{self, Exact},
    fields::Fields,
    read::SnapshotSeed,
    source::Source,
    write,
};

/// Version 2 added the fields after `end`.
const FORMAT_VERSION: u32 = 2;
/// The `rules` of a recording that is not to be compared.
const NO_RULES: u32 = 0;

pub(super) struct Stored {
    pub(super) start: Arc<Contents>,
    pub(super) inputs: AnyList,
    pub(super) end: Point,
    /// None if it was made under other rules.
    pub(super) checks: Option<Checks>,
}

impl Stored {
    /// The bytes are read back with `list` and `read_inputs`, and compared.
    pub(super) fn to_bytes(
        &self,
        format: Format,
        list: &Arc<List>,
        read_inputs: ReadInputs,
    ) -> Result<Vec<u8>, Error> {
        let (start, checks) = (&self.start, self.checks.as_ref());
        let written = Written {
            version: FORMAT_VERSION,
            start: start.laid_out(format),
            inputs: write::values(self.inputs.values(), format),
            end: Exact(self.end),
            rules: checks.map_or(NO_RULES, |_| RULES),
            start_state: Exact(checks.map_or(0, |checks| checks.start)),
            checks: Exact(checks.map_or(&[], |checks| &checks.list)),
        };
        let bytes = container::encode(Content::Recording, format, &start.header(), &written)?.bytes;
        let read = Self::from_bytes(&bytes, list, read_inputs).map_err(Error::would_not_load)?;
        start.check_read_back(&read.start)?;
        compare::check_list("an input", self.inputs.values(), read.inputs.values())?;
        Ok(bytes)
    }

    pub(super) fn from_bytes(
        bytes: &[u8],
        list: &Arc<List>,
        read_inputs: ReadInputs,
    ) -> Result<Self, Error> {
        Source::read(bytes, None, |source| {
            let seed = Read {
                list,
                source,
                read_inputs,
                version: 0,
                start: None,
                inputs: AnyList::default(),
                end: None,
                rules: NO_RULES,
                checks: Checks::default(),
            };
            container::decode(Content::Recording, bytes, list.most_bytes(), seed, source)
        })
    }
}

#[derive(Serialize)]
#[serde(rename = "Recording")]
struct Written<'a, S, I> {
    version: u32,
    start: S,
    inputs: I,
    end: Exact<Point>,
    rules: u32,
    start_state: Exact<u64>,
    checks: Exact<&'a [Check]>,
}

struct Read<'a> {
    list: &'a Arc<List>,
    source: &'a Source,
    read_inputs: ReadInputs,
    version: u32,
    start: Option<Contents>,
    inputs: AnyList,
    end: Option<Point>,
    rules: u32,
    checks: Checks,
}

impl<'de> Fields<'de> for Read<'_> {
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
        let (source, mut start) = (self.source, SnapshotSeed::new(self.list, self.source));
        match name {
            "version" => self.version = source.check_version(value, FORMAT_VERSION)?,
            "start" => self.start = Some(start.deserialize(value)?),
            "inputs" => {
                let inputs = start.read_inputs(value, self.read_inputs);
                self.inputs = inputs.map_err(|cause| source.raise::<D::Error>(cause))?;
            }
            "end" => self.end = Some(exact::read(value)?),
            "rules" => self.rules = u32::deserialize(value)?,
            "start_state" => self.checks.start = exact::read(value)?,
            _ => self.checks.list = exact::read(value)?,
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Read<'_> {
    type Value = Stored;

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Stored, D::Error> {
        self.fill(value)?;
        let (start, end) = self.start.zip(self.end).expect("every field was read");
        Ok(Stored {
            start: Arc::new(start),
            inputs: self.inputs,
            end,
            checks: (self.rules == RULES).then_some(self.checks),
        })
    }
}
