//! One body's look among its neighbours for what it meets next.

use glam::DVec2;

use super::course::Moment;
use super::index::Index;
use super::layout::Place;
use super::links::{Links, Tag};
use super::outlook::Prospect;
use super::predict::{self, Figure, Form};
use super::steps;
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
        steps::count(1);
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

    /// The first meeting or parting before `horizon`, and how many there are. Of several at once,
    /// that with the oldest body.
    #[inline]
    pub(super) fn earliest(&self, place: Place, horizon: Moment) -> (Option<Prospect>, usize) {
        let (mut best, mut count): (Option<Prospect>, usize) = (None, 0);
        self.for_prospects(place, horizon, |found| {
            count += 1;
            if best.is_none_or(|best| found < best) {
                best = Some(found);
            }
        });
        (best, count)
    }

    /// Every meeting and parting before `horizon`. One with a wall may come up more than once.
    pub(super) fn prospects(&self, place: Place, horizon: Moment) -> Vec<Prospect> {
        let mut all = Vec::new();
        self.for_prospects(place, horizon, |found| all.push(found));
        all
    }

    /// What `prospects` would give for one body.
    pub(super) fn prospect(&self, id: u32, place: Place, horizon: Moment) -> Option<Prospect> {
        let tag = self.index.tag(id).filter(|_| id != self.id)?;
        let (other, seconds) = (
            self.index.figure(id),
            horizon.seconds_since(self.me.since()),
        );
        let seen = self.is_on(own_levels(self.me, place), tag)
            && (self.links.contains(tag)
                || predict::may_meet(self.me, other, seconds)
                    && self.is_near(swept(self.me, self.now, seconds), tag, other));
        let moment = self.with(tag).filter(|&moment| seen && moment < horizon)?;
        Some((moment, tag))
    }

    #[inline]
    fn is_on(&self, levels: u32, tag: Tag) -> bool {
        self.index
            .place(tag)
            .is_some_and(|place| levels >> place.level & 1 == 1)
    }

    /// A disc that is filed away from this path will cross a cell, and look, before it gets here.
    #[inline]
    fn is_near(&self, [min, max]: [DVec2; 2], tag: Tag, other: &Figure) -> bool {
        other.form == Form::Wall
            || self.index.place(tag).is_some_and(|place| {
                let block = self
                    .index
                    .layout
                    .covering(min, max, other.size, place.level);
                block[0].contains(&place.cell[0]) && block[1].contains(&place.cell[1])
            })
    }

    #[inline]
    fn for_prospects(&self, place: Place, horizon: Moment, mut offer: impl FnMut(Prospect)) {
        let levels = own_levels(self.me, place);
        let (me, my_id) = (*self.me, self.id);
        let seconds = horizon.seconds_since(me.since());
        let keep =
            move |id: u32, other: &Figure| (id != my_id) & predict::may_meet(&me, other, seconds);
        let path = swept(&me, self.now, seconds);
        self.index.sift_rect(path, levels, keep, |id, other| {
            if self.me.can_meet(other)
                && let Some(moment) = predict::meeting(self.me, other, self.now)
                && moment < horizon
                && let Some(tag) = self.index.tag(id)
                && !self.links.contains(tag)
                && self.is_near(path, tag, other)
            {
                offer((moment, tag));
            }
        });
        if !self.links.is_empty() {
            for tag in self.links.iter() {
                if self.is_on(levels, tag)
                    && let Some(moment) = self.with(tag)
                    && moment < horizon
                {
                    offer((moment, tag));
                }
            }
        }
    }
}
