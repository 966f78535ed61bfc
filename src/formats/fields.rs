//! Reading a file's layout field by field: in order from postcard, and in any order by name.

use serde::de::Error as _;

use super::reader::{Misfit, Reader};
use super::{Error, reader::Read};

pub(crate) struct Fields {
    names: &'static [&'static str],
    /// The entries that a map has left.
    left: usize,
    /// A bit for each name.
    seen: u32,
}

impl Fields {
    pub(crate) fn new(reader: &mut Reader<'_>, names: &'static [&'static str]) -> Read<Self> {
        let left = if reader.is_postcard() {
            0
        } else {
            reader.map(&"an object")?
        };
        Ok(Self {
            names,
            left,
            seen: 0,
        })
    }

    /// The name of the field whose value is next. The version that was read has the first `count`.
    pub(crate) fn next(
        &mut self,
        reader: &mut Reader<'_>,
        count: usize,
    ) -> Read<Option<&'static str>> {
        let unseen = (self.seen.trailing_ones() as usize).min(count);
        let index = if self.left > 0 {
            self.left -= 1;
            let name = reader.raw_text(&"the name of a field")?;
            let index = self.names.iter().position(|&known| known == name);
            index.ok_or_else(|| Misfit::unknown_field(name, self.names))?
        } else if unseen == count {
            return Ok(None);
        } else if reader.is_postcard() {
            unseen
        } else {
            return Err(Misfit::missing_field(self.names[unseen]));
        };
        if self.seen & 1 << index != 0 {
            return Err(Misfit::duplicate_field(self.names[index]));
        }
        self.seen |= 1 << index;
        Ok(Some(self.names[index]))
    }
}

/// Reads a format version, and refuses any but those from 1 to `supported`.
pub(crate) fn version(reader: &mut Reader<'_>, supported: u32) -> Result<u32, Error> {
    match reader.read()? {
        found if (1..=supported).contains(&found) => Ok(found),
        found => Err(Error::Version { found, supported }),
    }
}
