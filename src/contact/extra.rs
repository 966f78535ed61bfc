//! What the stored form of `Body` has no room for.

use glam::DVec2;

use super::hull::Hull;
use super::{Moment, Tag};
use crate::Time;

/// The format of a stored component, which has only ever been 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "u32"))]
pub(super) struct Version(#[cfg_attr(not(feature = "serde"), allow(dead_code))] u32);

pub(super) const VERSION: Version = Version(1);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        let refusal = || format!("it was saved in format {found}, but only 1 can be read");
        (found == 1).then_some(VERSION).ok_or_else(refusal)
    }
}

/// A component of each body that accelerates, is a polygon, senses walls or is in a space that
/// wraps. The others are *plain*. It is there to be saved: the `Body` works with a copy.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Extra {
    pub(super) version: Version,
    /// As it was set, on the body's own clock.
    pub(super) acceleration: DVec2,
    pub(super) footing: Footing,
    pub(super) hull: Hull,
    pub(super) senses_walls: bool,
}

/// How a disc is held against its acceleration.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Footing {
    /// What the supports leave of the acceleration, on the world's clock.
    pub(super) pull: DVec2,
    pub(super) supports: Vec<Tag>,
    /// It keeps its place among its supports. Otherwise it slides on one, or flies.
    pub(super) asleep: bool,
    /// The normal of the flat face that it is on.
    pub(super) face: Option<DVec2>,
    /// When it slides off that face.
    pub(super) until: Moment,
    /// The time of its last bounce, if that passed on the push of a moving body that does not fall.
    pub(super) pushed: Option<Time>,
}

impl Footing {
    pub(super) const fn flying(pull: DVec2) -> Self {
        Self {
            pull,
            supports: Vec::new(),
            asleep: false,
            face: None,
            until: Moment::NEVER,
            pushed: None,
        }
    }
}

/// Stands in for a plain body's.
pub(super) static PLAIN: Extra = Extra {
    version: VERSION,
    acceleration: DVec2::ZERO,
    footing: Footing::flying(DVec2::ZERO),
    hull: Hull(Vec::new()),
    senses_walls: false,
};
