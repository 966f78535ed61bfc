//! A space, and the component behind it, which keeps its index.

use std::sync::{Mutex, PoisonError};

use glam::DVec2;
use hecs::{DynamicBundle, Entity, EntityBuilder, World};

use super::extra::{VERSION, Version};
use super::{ContactError, Index, Layout, Wrap};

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

/// The component on a [`Space`]'s own entity.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Grid {
    /// Of this, `Body` and `ContactEvent`.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    version: Version,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "Layout::read"))]
    layout: Layout,
    next_serial: u64,
    /// None after a load or a copy, until first needed. The lock is for
    /// queries, which have only `&World`.
    #[cfg_attr(feature = "serde", serde(skip))]
    index: Mutex<Option<Box<Index>>>,
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        Self {
            index: Mutex::default(),
            ..*self
        }
    }
}

impl Space {
    /// Makes a space whose grid suits about `bodies` bodies between the corners `min` and `max`.
    ///
    /// Both are hints for speed, not limits: there are no walls until you add some, and bodies meet
    /// as exactly outside the corners as inside. If the bodies will crowd into a tenth of the area,
    /// give ten times their number.
    ///
    /// # Errors
    /// [`ContactError::OutOfRange`] unless `max` is above and to the right of `min`, and `bodies`
    /// is at most 2²⁴.
    pub fn new(
        world: &mut World,
        min: DVec2,
        max: DVec2,
        bodies: usize,
    ) -> Result<Self, ContactError> {
        Ok(Self::with(world, Layout::new(min, max, bodies)?, ()))
    }

    /// Makes a space whose opposite edges are joined: what leaves on the right comes in on the left,
    /// and likewise at the top. Bodies meet, and queries and casts reach, across the edges.
    ///
    /// Walls must lie between the corners, a polygon must fit there, and a radius may be at most a
    /// quarter of the shorter side.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn wrapping(
        world: &mut World,
        min: DVec2,
        max: DVec2,
        bodies: usize,
    ) -> Result<Self, ContactError> {
        let (layout, version) = (Layout::new(min, max, bodies)?, VERSION);
        Ok(Self::with(world, layout, (Wrap { version, min, max },)))
    }

    fn with(world: &mut World, layout: Layout, more: impl DynamicBundle) -> Self {
        let grid = Grid {
            version: VERSION,
            layout,
            next_serial: 0,
            index: Mutex::default(),
        };
        let space = Self(world.spawn(EntityBuilder::new().add(grid).add_bundle(more).build()));
        // Building it at first use would look at the bodies of every other space.
        let index = Box::new(Index::new(world, space, layout));
        space.return_index(world, index);
        space
    }

    /// The world's space, as after a load. Of several, the one with the lowest entity id.
    pub fn find(world: &World) -> Option<Self> {
        world
            .query::<hecs::With<Entity, &Grid>>()
            .iter()
            .min_by_key(|entity| entity.id())
            .map(Self)
    }

    pub(super) fn take_serial(self, world: &mut World) -> Result<u64, ContactError> {
        let grid = self.grid(world)?;
        let serial = grid.next_serial;
        grid.next_serial = serial.wrapping_add(1);
        Ok(serial)
    }

    #[inline]
    fn grid(self, world: &mut World) -> Result<&mut Grid, ContactError> {
        world
            .query_one_mut::<&mut Grid>(self.0)
            .map_err(|_| ContactError::NoSpace {})
    }

    #[inline]
    pub(super) fn take_index(self, world: &mut World) -> Result<Box<Index>, ContactError> {
        let grid = self.grid(world)?;
        if let Some(index) = grid.slot().take() {
            return Ok(index);
        }
        let layout = grid.layout;
        Ok(Box::new(Index::build(world, self, layout)))
    }

    #[inline]
    pub(super) fn return_index(self, world: &mut World, index: Box<Index>) {
        if let Ok(grid) = self.grid(world) {
            *grid.slot() = Some(index);
        }
    }

    /// None if the space is not in this world.
    pub(super) fn read_index<R>(self, world: &World, read: impl FnOnce(&Index) -> R) -> Option<R> {
        let grid = world.get::<&Grid>(self.0).ok()?;
        let mut slot = grid.index.lock().unwrap_or_else(PoisonError::into_inner);
        Some(read(slot.get_or_insert_with(|| {
            Box::new(Index::build(world, self, grid.layout))
        })))
    }
}

impl Grid {
    #[inline]
    pub(super) fn slot(&mut self) -> &mut Option<Box<Index>> {
        self.index.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
