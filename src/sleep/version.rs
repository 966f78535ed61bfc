//! The version of this module's stored components.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(super) struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        (found == u32::from(Self)).then_some(Self).ok_or_else(|| {
            format!("it is in format version {found}, and this release reads version 1")
        })
    }
}
