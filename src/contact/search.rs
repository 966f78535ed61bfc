//! One body's look among its neighbours for what it meets next.

use glam::DVec2;

use super::course::Moment;
use super::index::Index;
use super::layout::Place;
use super::links::{Links, Tag};
use super::predict::{self, Figure, Form};
use crate::Time;

/// The mask of the levels on which a body looks for meetings itself.
#[inline]
pub(super) fn own_levels(figure: &Figure, place: Place) -> u32 {
    match figure.form {
        Form::Wall => 0,
        _ if figure.is_still() => u32::MAX << place.level,
        _ => u32::MAX,
    }
}

/// The rectangle that a body covers from the start of this tick until `seconds` into its course.
#[inline]
fn swept(figure: &Figure, now: Time, seconds: f64) -> [DVec2; 2] {
    let start = Moment {
        tick: now,
        offset: -1.0,
    }
    .later(figure.since());
    let (from, to) = (
        figure.position(start),
        figure.origin + figure.vector * seconds,
    );
    [from.min(to) - figure.size, from.max(to) + figure.size]
}

/// One body's look at its neighbours.
pub(super) struct Search<'a> {
    pub(super) index: &'a Index,
    pub(super) id: u32,
    pub(super) me: &'a Figure,
    pub(super) links: &'a Links,
    pub(super) now: Time,
}

impl Search<'_> {
    /// When there is next something to report about `other`, which is in the index.
    #[inline]
    pub(super) fn with(&self, other: Tag) -> Option<Moment> {
        let figure = self.index.figure(other.entity.id());
        if self.links.contains(other) {
            predict::is_sensing(self.me, figure)
                .then(|| predict::parting(self.me, figure, self.now))?
        } else {
            self.me
                .can_meet(figure)
                .then(|| predict::meeting(self.me, figure, self.now))?
        }
    }

    /// The first meeting or parting before `horizon`. Of several at once, that with the oldest body.
    #[inline]
    pub(super) fn earliest(&self, place: Place, horizon: Moment) -> Option<(Moment, Tag)> {
        let mut best: Option<(Moment, Tag)> = None;
        let mut offer = |found: (Moment, Tag)| {
            if found.0 < horizon && best.is_none_or(|best| found < best) {
                best = Some(found);
            }
        };
        let levels = own_levels(self.me, place);
        let (me, my_id) = (*self.me, self.id);
        let seconds = horizon.seconds_since(me.since());
        let keep =
            move |id: u32, other: &Figure| (id != my_id) & predict::may_meet(&me, other, seconds);
        let [min, max] = swept(&me, self.now, seconds);
        // A disc that is filed away from this path will cross a cell, and look, before it gets here.
        let is_near = |tag: Tag, other: &Figure| {
            other.form == Form::Wall
                || self.index.place(tag).is_some_and(|place| {
                    let block = self
                        .index
                        .layout
                        .covering(min, max, other.size, place.level);
                    block[0].contains(&place.cell[0]) && block[1].contains(&place.cell[1])
                })
        };
        self.index.sift_rect([min, max], levels, keep, |id, other| {
            if self.me.can_meet(other)
                && let Some(moment) = predict::meeting(self.me, other, self.now)
                && moment < horizon
                && let Some(tag) = self.index.tag(id)
                && !self.links.contains(tag)
                && is_near(tag, other)
            {
                offer((moment, tag));
            }
        });
        if !self.links.is_empty() {
            for tag in self.links.iter() {
                if self
                    .index
                    .place(tag)
                    .is_some_and(|place| levels >> place.level & 1 == 1)
                    && let Some(moment) = self.with(tag)
                {
                    offer((moment, tag));
                }
            }
        }
        best
    }
}
