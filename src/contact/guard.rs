//! The guard against discs that would hit for ever.

use crate::{Span, Time};

/// Inelastic discs can hit infinitely often in a finite time. So once both have had this many hits
/// in a row, each across a gap of less than this share of their radius, they bounce elastically,
/// which spreads them out again. A distance, unlike a time, suits a world of any scale.
pub(super) const RATTLE: (u16, f64) = (8, 0.01);
/// A disc with no room to move hits for ever even so. After this many hits, each within 10 ns of
/// the last, it loses its speed along the normal; after twice as many, both sides stop.
pub(super) const JAM: (u16, Span) = (1000, Span::from_ticks(35));

/// How many hits in a row have come in quick succession.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Streak {
    last: Time,
    pub(super) rattle: u16,
    pub(super) jam: u16,
}

impl Streak {
    #[inline]
    pub(super) fn count(&mut self, now: Time, closing_speed: f64, radius: f64) {
        let pause = now - self.last;
        let extend = |hits: u16, quick: bool| if quick { hits.saturating_add(1) } else { 1 };
        *self = Self {
            last: now,
            rattle: extend(
                self.rattle,
                closing_speed * pause.as_secs_f64() <= RATTLE.1 * radius,
            ),
            jam: extend(self.jam, pause <= JAM.1),
        };
    }

    pub(super) fn was_hit_at(&self, now: Time) -> bool {
        self.rattle > 0 && self.last == now
    }
}
