//! The guard against discs that would hit for ever.
//!
//! Each disc counts its hits in a row that came across a narrow gap, and those that came in quick
//! succession. Short streaks are harmless. A long one is a jam, unless a far heavier disc is
//! driving it, which the streak itself will turn round. The discs of a jam stay *strained* until
//! they have room, so that their neighbours cannot set it off again.

use glam::DVec2;

use super::Body;
use crate::{Span, Time};

/// A gap of less than this share of the radius is narrow. A distance, unlike a time, suits a world
/// of any scale.
pub(super) const NARROW: f64 = 0.01;
/// Inelastic discs can hit infinitely often in a finite time. So once both have had this many
/// narrow hits in a row they bounce elastically, which spreads them out again.
const RATTLE: u16 = 8;
/// This many narrow hits in a row are a jam, however slowly they come.
const SNUG: u16 = 20_000;
/// A hit within 10 ns of the last is quick.
const QUICK: Span = Span::from_ticks(35);
/// This many quick hits in a row are a wedge, and twice as many a crush.
const WEDGE: u16 = 1000;
/// Only a streak of this length is worth excusing.
const LONG: u16 = 512;
/// From this ratio of masses, turning the heavier disc round can take `WEDGE` hits.
const HEAVY: f64 = 1e5;
/// Past this ratio it would take over a million, and the heavier disc is treated as a press.
const HEAVIEST: f64 = 1e11;

/// Strain starts at this, rises with each narrow hit and falls with each other.
const STRAIN_AT_FIRST: u16 = 20;
const STRAIN_TO_SLIDE: u16 = 8;
const STRAIN_TO_STOP: u16 = 31;
const QUICK_BITS: u32 = 11;
const MOST_QUICK: u16 = (1 << QUICK_BITS) - 1;

/// What a [bounce](super::Bodies::bounce) does in place of the restitution it is given, to keep
/// discs from hitting for ever.
///
/// A gap is *narrow* if it is under 1% of the disc's radius.
///
/// | `hit.guard` | when | `bounce` |
/// | --- | --- | --- |
/// | `Some(Guard::Elastic)` | after 8 narrow hits in a row, unless one side accelerates | uses restitution 1, which spreads the discs out, if they have room to spread |
/// | `Some(Guard::Slide)` | after 20,000 narrow hits in a row, or 1,000 less than 10 ns apart | uses restitution 0, so a wedged disc slides |
/// | `Some(Guard::Stop)` | if the narrow hits go on even so | stops both sides, even an immovable one |
///
/// A disc or a straight row that fills the room between two fixed solids cannot spread. It keeps your
/// restitution, and so calms down. If that is under 1 and there is no gap at all, it slides after 24 hits.
///
/// The discs of a jam go on damping what hits them until they have room again. To break what is
/// crushed, despawn it on `Guard::Stop`.
///
/// A heavy disc that drives a light one against a wall is turned round after about π√(ratio of
/// masses) hits. That is left to run up to a ratio of 10¹¹; a heavier disc is stopped like a press.
/// The allowance is only for the disc that the heavy one touches. A fast elastic disc whose gaps
/// are not narrow is no jam, and costs an event for each hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Guard {
    /// They rattle across a narrow gap, and bounce with a restitution of 1 if that can spread them
    /// out. This is no jam, and changes nothing in an elastic run.
    Elastic,
    /// They are wedged, and bounce with a restitution of 0.
    Slide,
    /// They are crushed, and both stop, even one that is immovable.
    Stop,
}

/// A disc's recent hits. The fields are part of the stored form of `Body`.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Streak {
    last: Time,
    /// Narrow hits in a row.
    rattle: u16,
    /// Quick hits in a row in the low `QUICK_BITS`, and the strain above them.
    jam: u16,
}

impl Streak {
    pub(super) fn was_hit_at(&self, now: Time) -> bool {
        self.rattle > 0 && self.last == now
    }

    pub(super) fn rattles(&self) -> bool {
        self.rattle > RATTLE
    }

    /// Its pile keeps it hopping.
    pub(super) fn is_crowded(&self) -> bool {
        self.rattle > 8 * RATTLE
    }

    /// A disc that falls is wedged this soon, since it can sleep where others could only stop.
    pub(super) fn is_wedged(&self) -> bool {
        self.quick() > 3 * RATTLE
    }

    fn quick(&self) -> u16 {
        self.jam & MOST_QUICK
    }

    fn strain(&self) -> u16 {
        self.jam >> QUICK_BITS
    }

    fn set_jam(&mut self, quick: u16, strain: u16) {
        self.jam = quick.min(MOST_QUICK) | strain.min(STRAIN_TO_STOP) << QUICK_BITS;
    }
}

/// One side of a hit.
#[derive(Clone, Copy)]
pub(super) struct Party {
    pub(super) streak: Streak,
    /// Zero for a wall or a polygon, which keep no streak.
    radius: f64,
    /// Infinite for what cannot be moved.
    mass: f64,
    /// An immovable disc, or a polygon that moves.
    is_press: bool,
    falls: bool,
}

impl Party {
    #[inline]
    pub(super) fn of(body: &Body) -> Self {
        let (radius, mass) = (body.radius(), body.inertia());
        Self {
            streak: body.streak,
            radius,
            mass,
            is_press: mass.is_infinite() && (radius > 0.0 || body.course.velocity != DVec2::ZERO),
            falls: body.falls(),
        }
    }

    fn is_movable(&self) -> bool {
        self.mass.is_finite()
    }

    fn outweighs(&self, other: &Self) -> bool {
        self.is_movable() && self.mass >= HEAVY * other.mass
    }

    /// The streak after a hit with `other`.
    #[inline]
    fn count(&self, other: &Self, now: Time, closing_speed: f64) -> Streak {
        let old = self.streak;
        if self.radius == 0.0 {
            return old;
        }
        let pause = now - old.last;
        let gap = closing_speed * pause.as_secs_f64();
        let narrow = gap <= NARROW * self.radius;
        // A large disc in a gas is hit without pause, but by discs that have room.
        let other_has_room = other.is_movable()
            && other.streak.rattle <= RATTLE
            && other.streak.strain() == 0
            && !other.outweighs(self);
        let rattle = match () {
            () if !narrow => 1,
            () if old.rattle < LONG => old.rattle + 1,
            // From here on its count is of the streaks that it has excused.
            () if self.outweighs(other) => old.rattle,
            () if other_has_room => old.rattle - RATTLE,
            () => old.rattle.saturating_add(1),
        };
        let strain = match old.strain() {
            strain if strain == 0 || gap > self.radius => 0,
            strain if narrow && !other_has_room => strain + 1,
            strain => strain - 1,
        };
        let mut new = Streak {
            last: now,
            rattle,
            jam: 0,
        };
        new.set_jam(if pause <= QUICK { old.quick() + 1 } else { 1 }, strain);
        new
    }

    /// A disc that drives a far lighter one against a wall is turned round after π √ratio hits
    /// (Galperin). So it may cut the lighter one's streak short, until it has excused that many.
    fn excuse(&mut self, light: &mut Self) {
        let hits = light.streak.rattle.max(light.streak.quick());
        if hits < LONG || self.streak.rattle < LONG || !self.outweighs(light) {
            return;
        }
        let ratio = self.mass / light.mass;
        let excused = f64::from(self.streak.rattle - LONG) * f64::from(LONG);
        if ratio <= HEAVIEST && excused < 4.0 * ratio.sqrt() {
            self.streak.rattle += 1;
            light.streak.rattle = light.streak.rattle.min(RATTLE + 1);
            light.streak.set_jam(1, light.streak.strain());
        }
    }
}

/// Counts a hit on both sides, and says what its bounce must do.
#[inline]
pub(super) fn judge(parties: &mut [Party; 2], now: Time, closing_speed: f64) -> Option<Guard> {
    let [a, b] = parties;
    (a.streak, b.streak) = (
        a.count(b, now, closing_speed),
        b.count(a, now, closing_speed),
    );
    a.excuse(b);
    b.excuse(a);

    // A post or a heavy disc can be hit often and still be in no trouble: take the calmer side.
    let movable = || parties.iter().filter(|party| party.is_movable());
    let rattle = movable().map(|party| party.streak.rattle).min()?;
    let quick = movable().map(|party| party.streak.quick()).min()?;
    // A press heats all the discs before it, not just the one that stops it.
    let crushed = quick > 2 * WEDGE && parties.iter().any(|party| party.is_press);
    if crushed || movable().any(|party| party.streak.rattle > SNUG) {
        for Party { streak, .. } in parties.iter_mut().filter(|party| party.radius > 0.0) {
            streak.set_jam(streak.quick(), streak.strain().max(STRAIN_AT_FIRST));
        }
    }
    let strain = parties[0].streak.strain().max(parties[1].streak.strain());
    match () {
        () if quick > 2 * WEDGE || strain == STRAIN_TO_STOP => Some(Guard::Stop),
        () if quick > WEDGE || strain >= STRAIN_TO_SLIDE => Some(Guard::Slide),
        // Discs that fall must lose their energy to come to rest. They hop apart instead.
        () if rattle > RATTLE && !parties.iter().any(|party| party.falls) => Some(Guard::Elastic),
        () => None,
    }
}
