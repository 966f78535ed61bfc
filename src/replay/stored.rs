//! Recordings in files, with the event type erased.

use std::sync::Arc;

use serde::Serialize;

use super::RULES;
use super::checks::Checks;
use crate::formats::{
    AnyList, Contents, Error, Format, List, Plan, Point, ReadInputs, compare,
    container::{self, Content},
    exact::Exact,
    fields::{self, Fields},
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
        let (start, checks) = (&self.start, self.checks.clone().unwrap_or_default());
        let written = Written {
            version: FORMAT_VERSION,
            start: start.laid_out(format),
            inputs: write::values(self.inputs.values(), format),
            end: Exact(&self.end),
            rules: self.checks.as_ref().map_or(NO_RULES, |_| RULES),
            start_state: Exact(&checks.start),
            checks: Exact(&checks.list),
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
        let file = container::open(Content::Recording, bytes, list.most_bytes(), None)?;
        let plan = Plan::for_file(list, &file.header)?;
        file.read(|reader| {
            let (mut version, mut rules, mut start, mut end) = (1, NO_RULES, None, None);
            let (mut inputs, mut checks) = (AnyList::default(), Checks::default());
            let (mut fields, mut early_inputs) = (Fields::new(reader, FIELDS)?, None);
            while let Some(name) =
                fields.next(reader, if version == 1 { 4 } else { FIELDS.len() })?
            {
                match name {
                    "version" => version = fields::version(reader, FORMAT_VERSION)?,
                    "start" => start = Some(Arc::new(plan.read(reader, list)?)),
                    // An upgrade of an input may look at the world, which a file with sorted keys has later.
                    "inputs" if start.is_none() => {
                        early_inputs = Some(reader.clone());
                        reader.read::<serde::de::IgnoredAny>()?;
                    }
                    "inputs" => inputs = plan.read_inputs(reader, read_inputs)?,
                    "end" => end = Some(reader.read()?),
                    "rules" => rules = reader.read()?,
                    "start_state" => checks.start = reader.read()?,
                    _ => checks.list = reader.read()?,
                }
            }
            if let Some(mut reader) = early_inputs {
                inputs = plan.read_inputs(&mut reader, read_inputs)?;
            }
            let (start, end) = start.zip(end).expect("every field was read");
            Ok(Self {
                start,
                inputs,
                end,
                checks: (rules == RULES).then_some(checks),
            })
        })
    }
}

const FIELDS: &[&str] = &[
    "version",
    "start",
    "inputs",
    "end",
    "rules",
    "start_state",
    "checks",
];

#[derive(Serialize)]
#[serde(rename = "Recording")]
struct Written<'a, S, I> {
    version: u32,
    start: S,
    inputs: I,
    end: Exact<'a>,
    rules: u32,
    start_state: Exact<'a>,
    checks: Exact<'a>,
}
