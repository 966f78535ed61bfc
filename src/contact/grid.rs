//! The component behind a space, which keeps its index.

use std::sync::{Mutex, PoisonError};

use glam::DVec2;
use hecs::{Entity, World};

use super::error::Error;
use super::index::Index;
use super::layout::Layout;
use super::space::Space;

/// The component on a [`Space`]'s own entity. You need its name only to save or copy a world by
/// your own means: take it along with [`Body`](super::Body).
#[derive(Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "stored::Grid", into = "stored::Grid")
)]
pub struct Grid {
    layout: Layout,
    next_serial: u64,
    /// None after a load or a copy, until first needed. The lock is for
    /// queries, which have only `&World`.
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
    /// [`Error::OutOfRange`] unless `max` is above and to the right of `min`, and `bodies`
    /// is at most 2²⁴.
    pub fn new(world: &mut World, min: DVec2, max: DVec2, bodies: usize) -> Result<Self, Error> {
        let layout = Layout::new(min, max, bodies)?;
        let space = Self(world.spawn((Grid {
            layout,
            next_serial: 0,
            index: Mutex::default(),
        },)));
        // Building it at first use would look at the bodies of every other space.
        space.return_index(world, Box::new(Index::new(space, layout)));
        Ok(space)
    }

    /// The world's space, as after a load. Of several, the one with the lowest entity id.
    pub fn find(world: &World) -> Option<Self> {
        world
            .query::<hecs::With<Entity, &Grid>>()
            .iter()
            .min_by_key(|entity| entity.id())
            .map(Self)
    }

    pub(super) fn take_serial(self, world: &mut World) -> Result<u64, Error> {
        let grid = self.grid(world)?;
        let serial = grid.next_serial;
        grid.next_serial = serial.wrapping_add(1);
        Ok(serial)
    }

    #[inline]
    fn grid(self, world: &mut World) -> Result<&mut Grid, Error> {
        world
            .query_one_mut::<&mut Grid>(self.0)
            .map_err(|_| Error::NoSpace {})
    }

    #[inline]
    pub(super) fn take_index(self, world: &mut World) -> Result<Box<Index>, Error> {
        let grid = self.grid(world)?;
        let (index, layout) = (grid.slot().take(), grid.layout);
        Ok(index.unwrap_or_else(|| Box::new(Index::build(world, self, layout))))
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
    fn slot(&mut self) -> &mut Option<Box<Index>> {
        self.index.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(feature = "serde")]
mod stored {
    use super::Layout;

    /// Of the whole layer's saved form: this, `Body` and `ContactEvent`.
    const VERSION: u32 = 1;

    #[derive(serde::Serialize, serde::Deserialize)]
    pub(super) struct Grid {
        version: u32,
        layout: Layout,
        next_serial: u64,
    }

    impl From<super::Grid> for Grid {
        fn from(grid: super::Grid) -> Self {
            Self {
                version: VERSION,
                layout: grid.layout,
                next_serial: grid.next_serial,
            }
        }
    }

    impl TryFrom<Grid> for super::Grid {
        type Error = String;

        fn try_from(
            Grid {
                version,
                layout,
                next_serial,
            }: Grid,
        ) -> Result<Self, String> {
            if version != VERSION {
                return Err(format!(
                    "the space was saved in format {version}, but only {VERSION} can be read"
                ));
            }
            layout
                .check()
                .map_err(|error| format!("in a space, {error}"))?;
            Ok(Self {
                layout,
                next_serial,
                index: Default::default(),
            })
        }
    }
}
