//! The calls on a cohort.

use hecs::{Entity, Query};

use super::beat::Beat;
use super::beats::Beats;
use super::layer::{Cohorts, aim, clock_of};
use super::roster::Roster;
use super::visit::{Effect, Visit};
use crate::{Error, Event, Sim, Span};

impl<E: Event> Sim<E> {
    /// Spawns a [cohort](crate::cohort) with no members. `event` fires on it at each beat at which a
    /// member is due; call [`visit`](Cohort::visit) in its handler.
    ///
    /// # Errors
    ///
    /// [`Error::ZeroPeriod`] if `beat` is zero.
    pub fn spawn_cohort(&mut self, beat: Span, event: impl Into<E>) -> Result<Entity, Error> {
        if beat == Span::ZERO {
            return Err(Error::ZeroPeriod {});
        }
        self.add_built_in(Cohorts);
        let roster = Roster::<E>::new(event.into(), Beats::new(beat, self.now(), None));
        Ok(self.spawn((roster,)).entity())
    }

    /// The calls on a cohort.
    ///
    /// # Errors
    ///
    /// If the entity has gone, or is no cohort.
    #[inline]
    pub fn cohort(&mut self, cohort: Entity) -> Result<Cohort<'_, E>, Error> {
        self.inform_layers()?;
        let now = self.now();
        self.world().get::<&mut Roster<E>>(cohort)?.catch_up(now);
        Ok(Cohort {
            sim: self,
            entity: cohort,
        })
    }
}

/// A group of entities that are visited together, each at its own rate. [`Sim::cohort`] gives one,
/// and the [module](super) has the rules.
#[derive(Debug)]
pub struct Cohort<'a, E: Event> {
    pub(super) sim: &'a mut Sim<E>,
    pub(super) entity: Entity,
}

impl<E: Event> Cohort<'_, E> {
    /// Adds a member, whose first visit is at most `within` from now on its clock. For one that is a
    /// member already, it brings the next visit forward if that is later.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    pub fn join(&mut self, member: Entity, within: Span) -> Result<(), Error> {
        let (now, world) = (self.sim.now(), self.sim.world());
        let clock = clock_of::<E>(world, member, now)?;
        let mut roster = world.get::<&mut Roster<E>>(self.entity)?;
        let slot = roster.slot_of(member).unwrap_or_else(|| {
            roster.sweep(world);
            roster.add(member, clock, now)
        });
        roster.bring_forward(slot, within, now);
        drop(roster);
        aim(self.sim, self.entity);
        Ok(())
    }

    /// Removes a member. Returns whether it was one.
    pub fn leave(&mut self, member: Entity) -> bool {
        let world = self.sim.world_mut();
        let exists = world.contains(member);
        let Ok(roster) = world.query_one_mut::<&mut Roster<E>>(self.entity) else {
            return false;
        };
        let Some(slot) = roster.slot_of(member) else {
            return false;
        };
        roster.remove(slot);
        aim(self.sim, self.entity);
        exists
    }

    /// Calls `each` for the members that are due, and returns their number. `each` returns how long
    /// that member's next visit may be put off, on its clock.
    ///
    /// # Errors
    ///
    /// The first error of a layer that hears of a [despawn](Visit::despawn). All else is done even so.
    ///
    /// # Panics
    ///
    /// If `Q` borrows one type twice, once mutably.
    #[inline]
    pub fn visit<Q: Query>(
        &mut self,
        mut each: impl FnMut(&mut Visit<'_, E>, Q::Item<'_>) -> Span,
    ) -> Result<usize, Error> {
        self.visit_some::<Q>(|visit, item| Some(each(visit, item)))
    }

    /// [`visit`](Self::visit), in which `None` says that the member could not be visited.
    pub(super) fn visit_some<Q: Query>(
        &mut self,
        each: impl FnMut(&mut Visit<'_, E>, Q::Item<'_>) -> Option<Span>,
    ) -> Result<usize, Error> {
        let (now, world) = (self.sim.now(), self.sim.world());
        let mut roster = world.get::<&mut Roster<E>>(self.entity)?;
        let mut beat = Beat {
            count: 0,
            effects: Vec::new(),
            visited: self.sim.is_watched().then(Vec::new),
        };
        if !roster.beats.is_between(now) {
            let fetchers = self.sim.scheduler().fetchers::<Q>();
            beat.run::<Q>(&mut roster, world, now, &fetchers, each);
        }
        drop(roster);
        aim(self.sim, self.entity);
        if let Some(visited) = beat.visited {
            self.sim.show_visits(&visited);
        }
        let mut result = Ok(beat.count);
        for effect in beat.effects {
            match effect {
                Effect::Send {
                    source,
                    target,
                    event,
                } => {
                    if let Ok(timers) = self.sim.on(target) {
                        timers.sent_by(Some(source)).send(event);
                    }
                }
                Effect::Despawn(entity) if self.sim.world().contains(entity) => {
                    let despawned = self.sim.despawn(entity);
                    result = result.and_then(|count| despawned.map(|()| count));
                }
                Effect::Despawn(_) => {}
            }
        }
        result
    }
}
