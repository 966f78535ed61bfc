//! The handle of a grid.

use hecs::Entity;

/// A plane in which bodies meet.
///
/// This is only a handle. The grid lives in the world, on an entity of its own, so it is saved and
/// cleared with everything else. A world may hold several spaces, whose bodies never meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Space(pub(super) Entity);

impl Space {
    /// The entity that holds the grid. To be rid of a space, despawn its bodies and then this.
    pub fn entity(self) -> Entity {
        self.0
    }
}
