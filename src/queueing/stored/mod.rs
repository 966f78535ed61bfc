//! How a [`Network`] is serialised: a version, the state, and what version 1 of that cannot hold.
//!
//! A network is written in the oldest version that can hold it, so one that uses nothing new keeps
//! its bytes and its checksums.

mod additions;

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use self::additions::Addition;
use super::Network;
use super::state::State;

const NEWEST_VERSION: u32 = 2;

/// Version 1 has only the first two.
const FIELDS: &[&str] = &["version", "state", "additions"];

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let open =
            |_| ser::Error::custom("a network cannot be saved while it is open; drop its `Queues`");
        let state = self.state().map_err(open)?;
        let additions = Addition::all_of(state);
        let (version, fields) = if additions.is_empty() {
            (1_u32, 2)
        } else {
            (2, 3)
        };
        let mut out = serializer.serialize_struct("Network", fields)?;
        out.serialize_field("version", &version)?;
        out.serialize_field("state", state)?;
        if version > 1 {
            out.serialize_field("additions", &additions)?;
        }
        out.end()
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = deserializer.deserialize_struct("Network", FIELDS, StoredVisitor)?;
        let damaged =
            |part: &str| de::Error::custom(format!("the queueing network is damaged in {part}"));
        if (stored.version.0 > 1) != stored.additions.is_some() {
            return Err(damaged("its version"));
        }
        let mut state = stored.state;
        for addition in stored.additions.into_iter().flatten() {
            addition
                .apply(&mut state)
                .ok_or_else(|| damaged("its additions"))?;
        }
        state.check_loaded().map_err(|part| damaged(&part))?;
        state.build_index();
        Ok(Self::new(Some(state)))
    }
}

#[derive(Deserialize)]
struct Stored {
    /// First, so that another version is refused before its state is read.
    version: Version,
    state: Box<State>,
    #[serde(default, deserialize_with = "present")]
    additions: Option<Vec<Addition>>,
}

fn present<'de, D: Deserializer<'de>>(list: D) -> Result<Option<Vec<Addition>>, D::Error> {
    Vec::deserialize(list).map(Some)
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1..=NEWEST_VERSION => Ok(Self(version)),
            _ => Err(format!(
                "the queueing network has format version {version}, and this release reads up to {NEWEST_VERSION}"
            )),
        }
    }
}

/// Where fields have no names, only the version tells how many there are.
struct StoredVisitor;

impl<'de> Visitor<'de> for StoredVisitor {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a queueing network")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Stored, A::Error> {
        Stored::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Stored, A::Error> {
        let missing = de::Error::missing_field;
        let version: Version = fields.next_element()?.ok_or_else(|| missing("version"))?;
        let state = fields.next_element()?.ok_or_else(|| missing("state"))?;
        let additions = match version.0 {
            1 => None,
            _ => fields.next_element()?,
        };
        Ok(Stored {
            version,
            state,
            additions,
        })
    }
}
