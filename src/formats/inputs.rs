//! Lists of inputs that are stored apart from their save: a journal's, and the posts between regions.

use std::sync::Arc;

use hecs::World;
use serde::{Serialize, de::DeserializeOwned};

use super::container::{self, Content};
use super::{
    AnyList, Contents, Error, Format, Header, List, Plan, ReadInputs, Recorded, compare, write,
};
use crate::{Event, Time};

/// The bytes are read back and compared.
#[cfg_attr(not(feature = "keep"), expect(dead_code))]
pub(crate) fn to_bytes<E>(list: &Arc<List>, inputs: Vec<Recorded<E>>) -> Result<Vec<u8>, Error>
where
    E: Event + Serialize + DeserializeOwned,
{
    let (inputs, game, version) = (AnyList::new(inputs), list.name.clone(), list.version);
    let (header, values) = (
        Header {
            game,
            version,
            ..Header::default()
        },
        inputs.values(),
    );
    let written = container::encode(
        Content::Inputs,
        Format::Binary,
        &header,
        &write::values(values, Format::Binary),
    )?;
    let file = container::open(
        Content::Inputs,
        &written.bytes,
        list.most_bytes(),
        written.expanded,
    )?;
    let read =
        read_list::<E>(&Plan::for_file(list, &header)?, &file).map_err(Error::would_not_load)?;
    compare::check_list("an input", values, read.values())?;
    Ok(written.bytes)
}

/// Upgrades them if they are old. `plan` is that of the save that they follow, if there is one.
#[cfg_attr(not(feature = "keep"), expect(dead_code))]
pub(crate) fn from_bytes<E>(
    list: &Arc<List>,
    plan: Option<&Plan<'_>>,
    bytes: &[u8],
) -> Result<Vec<Recorded<E>>, Error>
where
    E: Event + Serialize + DeserializeOwned,
{
    let file = container::open(Content::Inputs, bytes, list.most_bytes(), None)?;
    let own = Plan::for_file(list, &file.header)?;
    own.world.get_or_init(World::new);
    Ok(read_list::<E>(plan.unwrap_or(&own), &file)?
        .items()
        .to_vec())
}

fn read_list<E>(plan: &Plan<'_>, file: &container::File<'_>) -> Result<AnyList, Error>
where
    E: Event + Serialize + DeserializeOwned,
{
    file.read(|reader| plan.read_inputs(reader, ReadInputs::Events(AnyList::read::<Recorded<E>>)))
}

/// Reads a save, whose clock is moved on to `now` before any upgrade. No event of it may be due before that.
pub(crate) fn read_save<'a>(
    list: &'a Arc<List>,
    bytes: &[u8],
    now: Time,
) -> Result<(Contents, Plan<'a>), Error> {
    let file = container::open(Content::Save, bytes, list.most_bytes(), None)?;
    let mut plan = Plan::for_file(list, &file.header)?;
    plan.now = now;
    Ok((file.read(|reader| plan.read(reader, list))?, plan))
}
