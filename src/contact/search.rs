//! One body's look among its neighbours for what it meets next.

use glam::DVec2;

use super::outlook::Prospect;
use super::{
    CellAddress, Figure, Flight, Form, Full, Index, Links, Moment, Tag, approach, predict, steps,
};
use crate::Time;

/// The mask of the levels on which a body looks for meetings itself.
#[inline]
pub(super) fn own_levels(figure: &Figure, address: CellAddress) -> u32 {
    match figure.form {
        Form::Wall => 0,
        _ if figure.is_still() => u32::MAX << address.level,
        _ => u32::MAX,
    }
}

/// One body's look at its neighbours, for what happens before `horizon`.
pub(super) struct Search<'a> {
    pub(super) index: &'a Index,
    pub(super) tag: Tag,
    pub(super) levels: u32,
    pub(super) links: &'a Links,
    pub(super) now: Time,
    pub(super) horizon: Moment,
}

/// An image of the body, from the start of this tick until the horizon.
struct Sweep<'a> {
    me: Full<'a>,
    start: Moment,
    /// From the start of its course.
    window: [f64; 2],
    covered: [DVec2; 2],
}

impl Search<'_> {
    /// Offers every meeting and parting. One body may come up more than once.
    #[inline]
    pub(super) fn for_prospects(&self, mut offer: impl FnMut(Prospect)) {
        let (index, my_id) = (self.index, self.tag.entity.id());
        self.for_sweeps(|sweep| {
            let visit = |id| _ = self.meeting(sweep, id).map(&mut offer);
            if sweep.me.plain {
                let (me, seconds) = (sweep.me.figure, sweep.window[1]);
                let keep =
                    move |id, it: &Figure| (id != my_id) & predict::may_meet(&me, it, seconds);
                index.sift_rect(sweep.covered, self.levels, keep, visit);
            } else {
                let may_meet = self.may_meet(sweep);
                index.sift_rect(
                    sweep.covered,
                    self.levels,
                    |id, it| (id != my_id) & may_meet(id, it),
                    visit,
                );
            }
        });
        if !self.links.is_empty() {
            let partings = self.links.iter().filter_map(|tag| self.parting(tag));
            partings.for_each(offer);
        }
    }

    /// The first that `for_prospects` would offer for one body.
    pub(super) fn prospect(&self, id: u32) -> Option<Prospect> {
        let (tag, other) = (self.index.tag(id)?, self.index.figure(id));
        if tag == self.tag || !self.is_mine(tag) {
            return None;
        } else if self.links.contains(tag) {
            return self.parting(tag);
        }
        let mut first = None;
        self.for_sweeps(|sweep| {
            steps::count(1);
            let may_meet = match sweep.me.plain {
                true => predict::may_meet(&sweep.me, other, sweep.window[1]),
                false => self.may_meet(sweep)(id, other),
            };
            if may_meet && let Some(found) = self.meeting(sweep, id) {
                first = first.filter(|&first| first <= found).or(Some(found));
            }
        });
        first
    }

    #[inline]
    fn for_sweeps(&self, mut look: impl FnMut(&Sweep)) {
        let me = self.index.full(self.tag.entity.id());
        let start = Moment::opening(self.now).later(me.since());
        let [from, until] = [
            start.seconds_since(me.since()),
            self.horizon.seconds_since(me.since()),
        ];
        let [min, max] = if me.curved {
            me.start().covers([from, until])
        } else {
            let (from, to) = (me.origin + me.vector * from, me.origin + me.vector * until);
            [from.min(to), from.max(to)]
        };
        let (window, covered) = ([from, until], [min - me.size, max + me.size]);
        let sweep = Sweep {
            me,
            start,
            window,
            covered,
        };
        let Some(wrap) = &self.index.wrap else {
            return look(&sweep);
        };
        for shift in wrap.shifts(covered) {
            let (me, covered) = (me.shifted(shift), covered.map(|at| at + shift));
            look(&Sweep {
                me,
                covered,
                ..sweep
            });
        }
    }

    /// As `predict::may_meet`, for a body that is not plain.
    #[inline]
    fn may_meet(&self, sweep: &Sweep) -> impl Fn(u32, &Figure) -> bool {
        let [from, until] = sweep.window;
        let (me, size, start) = (sweep.me.start().after(from), sweep.me.size, sweep.start);
        move |id, other| {
            let it = Flight::new(other.origin, other.vector, self.index.pull(id));
            let it = it.after(start.seconds_since(other.since()));
            let apart = Flight::new(me.position, me.velocity - it.velocity, me.pull - it.pull);
            let chord = apart.chord([0.0, until - from]);
            chord.nears(it.position, size + other.size) | (other.form == Form::Wall)
        }
    }

    #[inline]
    fn meeting(&self, Sweep { me, covered, .. }: &Sweep, id: u32) -> Option<Prospect> {
        let (index, other) = (self.index, self.index.figure(id));
        let moment = match me.can_meet(other).then_some(me.plain & other.plain)? {
            true => predict::meeting(me, other, self.now)?,
            false => approach::meeting(me, &index.full(id), self.now, self.horizon)?,
        };
        let tag = (moment < self.horizon).then(|| index.tag(id))??;
        // A body that is filed away from this path will cross a cell, and look, before it gets here.
        let is_near = |CellAddress { level, cell }| {
            let block = (index.layout).covering(covered[0], covered[1], other.size, level);
            block[0].contains(&cell[0]) && block[1].contains(&cell[1])
        };
        let is_near = other.form == Form::Wall || index.address(tag).is_some_and(is_near);
        (is_near && !self.links.contains(tag)).then_some((moment, tag))
    }

    fn parting(&self, tag: Tag) -> Option<Prospect> {
        steps::count(1);
        let pair = || self.index.pair(self.tag, tag, Moment::at(self.now));
        let [me, other] = self.is_mine(tag).then(pair)?;
        let moment = approach::parting(&me, &other, self.now)?;
        (moment < self.horizon).then_some((moment, tag))
    }

    #[inline]
    fn is_mine(&self, tag: Tag) -> bool {
        (self.index.address(tag)).is_some_and(|address| self.levels >> address.level & 1 == 1)
    }
}
