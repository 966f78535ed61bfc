use hecs::Entity;

use super::Error;

/// Names a station, source or stock in a call. Both a name and an entity convert into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Key<'a> {
    /// By the name that it was given.
    Name(&'a str),
    /// By its entity, as a [`Notice`](super::Notice) gives it.
    Entity(Entity),
}

impl Key<'_> {
    pub(super) fn unknown(self, sort: &'static str) -> Error {
        let name = match self {
            Self::Name(name) => name.to_owned(),
            Self::Entity(entity) => format!("{entity:?}"),
        };
        Error::Unknown { sort, name }
    }
}

impl<'a> From<&'a str> for Key<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl<'a> From<&'a String> for Key<'a> {
    fn from(name: &'a String) -> Self {
        Self::Name(name)
    }
}

impl From<Entity> for Key<'_> {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}
