//! The bit masks that say what meets what.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};

/// A collision mask: a set of up to 32 numbered channels. Two bodies meet if each is on a channel that
/// the other meets.
///
/// ```
/// use hecs_desk::contact::{Layers, Shape, DVec2};
///
/// const ENEMY: Layers = Layers::single(1);
/// const SHOT: Layers = Layers::single(2);
/// const RANGE: Layers = Layers::single(3);
///
/// // Enemies walk through each other, but are shot and seen.
/// let enemy = Shape::disc(DVec2::ZERO, 0.4).layers(ENEMY, SHOT | RANGE);
/// let range = Shape::sensor(DVec2::X, 3.0).layers(RANGE, ENEMY);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Layers(u32);

impl Layers {
    /// No channel.
    pub const NONE: Self = Self(0);
    /// Every channel.
    pub const ALL: Self = Self(u32::MAX);

    /// The channel with this number, alone.
    ///
    /// # Panics
    /// If `number` is 32 or more.
    pub const fn single(number: u32) -> Self {
        assert!(number < u32::BITS, "layers are numbered from 0 to 31");
        Self(1 << number)
    }

    /// Whether the sets share a channel.
    #[inline]
    pub(super) const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl fmt::Debug for Layers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALL {
            return f.write_str("Layers::ALL");
        }
        let numbers = (0..u32::BITS).filter(|&number| self.intersects(Self::single(number)));
        f.write_str("Layers")?;
        f.debug_set().entries(numbers).finish()
    }
}
