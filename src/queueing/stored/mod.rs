//! How a [`Network`] is serialised. The running state is copied into types that exist only to be
//! stored, so that it can change while the format stays.

mod form;
mod v1;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use self::form::Form;
use super::Network;
use super::state::State;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network")]
struct Stored {
    /// First, so that another version is refused before its state is read.
    #[serde(deserialize_with = "known_version")]
    version: u32,
    state: v1::State,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT_VERSION => Ok(FORMAT_VERSION),
        other => Err(de::Error::custom(format!(
            "the queueing network has format version {other}, and this release reads {FORMAT_VERSION}"
        ))),
    }
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let open =
            |_| ser::Error::custom("a network cannot be saved while it is open; drop its `Queues`");
        let state = Form::of(self.state().map_err(open)?);
        Stored {
            version: FORMAT_VERSION,
            state,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut state: Box<State> = Box::new(Stored::deserialize(deserializer)?.state.into_live());
        let damaged =
            |part| de::Error::custom(format!("the queueing network is damaged in {part}"));
        state.check_loaded().map_err(damaged)?;
        state.build_index();
        Ok(Self::new(Some(state)))
    }
}
