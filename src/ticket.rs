use std::fmt;

/// Names one pending event, so that it can be [revoked](crate::Timers::revoke).
///
/// A ticket is spent when its event fires; a periodic event gets a new one each time. No two events
/// of a run share a ticket.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Ticket(u64);

impl Ticket {
    /// Names nothing, since order numbers start at 1.
    pub(crate) const VOID: Self = Self(0);
    /// The same for a system event that did not go through the calendar.
    pub(crate) const VOID_SYSTEM: Self = Self(1);

    /// A save may hold order numbers up to this. As many again fit in a [`Rank`].
    pub(crate) const MAX_SAVED_ORDER: u64 = 1 << (Rank::ORDER_BITS - 1);

    #[inline]
    pub(crate) const fn new(order: u64, system: bool) -> Self {
        Self(order << 1 | system as u64)
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) const fn bits(self) -> u64 {
        self.0
    }

    /// The event's order number: 1 for the first that was scheduled, and so on. World events and
    /// system events are counted apart.
    #[inline]
    pub const fn order(self) -> u64 {
        self.0 >> 1
    }

    /// Whether it names a [system event](crate::Event::is_system).
    #[inline]
    pub const fn is_system(self) -> bool {
        self.0 & 1 == 1
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counter = if self.is_system() { "system " } else { "" };
        write!(f, "Ticket({counter}{})", self.order())
    }
}

/// An event's place among those of one instant, as one number.
///
/// From the top bit down: system or not (1), priority reversed (8), order number (53), and the
/// stamp (2) by which a sweep tells an index entry from its duplicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub(crate) u64);

impl Rank {
    const ORDER_BITS: u32 = 53;
    const STAMP_BITS: u32 = 2;
    pub(crate) const STAMP_MASK: u8 = (1 << Self::STAMP_BITS) - 1;

    #[inline]
    pub(crate) fn with_priority(ticket: Ticket, priority: impl FnOnce() -> i8) -> Self {
        let class = match ticket.is_system() {
            true => 256,
            false => u64::from(i8::MAX.abs_diff(priority())),
        };
        Self((class << Self::ORDER_BITS | ticket.order()) << Self::STAMP_BITS)
    }

    #[inline]
    pub(crate) fn ticket(self) -> Ticket {
        let order = self.0 >> Self::STAMP_BITS & ((1 << Self::ORDER_BITS) - 1);
        Ticket::new(order, self.0 >> 63 == 1)
    }

    #[inline]
    pub(crate) fn stamp(self) -> u8 {
        self.0 as u8 & Self::STAMP_MASK
    }

    #[inline]
    pub(crate) fn with_stamp(self, stamp: u8) -> Self {
        Self(self.0 & !u64::from(Self::STAMP_MASK) | u64::from(stamp))
    }
}
