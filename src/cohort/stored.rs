//! The stored form of a cohort. The wheel and the table of slots are built again from it.

use std::cmp::Reverse;

use hecs::Entity;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::beats::{Beats, LAST_BEAT};
use super::roster::{Rated, Roster};
use crate::scheduled::{OwnClock, OwnTime};
use crate::{Span, Time};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Cohort")]
struct Stored<E> {
    version: u32,
    event: E,
    beat: Span,
    origin: Time,
    clock: Option<OwnClock>,
    /// The last beat that the cohort has seen come.
    present: u64,
    /// The slots that are still due at it.
    due: Vec<u32>,
    swept: u32,
    /// For each slot: the member, its last visit and its deadline.
    members: Vec<Option<(Entity, Time, Time)>>,
    /// The slot, clock, last visit and deadline of each member that has had a rate.
    rated: Vec<(u32, OwnClock, OwnTime, OwnTime)>,
}

impl<E: Serialize> Serialize for Roster<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = self.members.iter().map(|member| {
            (member.entity != Entity::DANGLING).then_some((
                member.entity,
                member.last,
                member.deadline,
            ))
        });
        let rated = self.rated.iter();
        let mut rated: Vec<_> = rated
            .map(|(&slot, it)| (slot, it.clock, it.last, it.deadline))
            .collect();
        rated.sort_unstable_by_key(|&(slot, ..)| slot);
        let stored = Stored {
            version: VERSION,
            event: &self.event,
            beat: self.beats.length,
            origin: self.beats.origin,
            clock: self.beats.clock,
            present: self.wheel.base(),
            due: self.wheel.due().collect(),
            swept: self.swept,
            members: members.collect(),
            rated,
        };
        stored.serialize(serializer)
    }
}

impl<'de, E: Deserialize<'de>> Deserialize<'de> for Roster<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let roster = Stored::deserialize(deserializer)?.into_roster(Some);
        roster.map_err(|fault| D::Error::custom(format_args!("a cohort {fault}")))
    }
}

#[cfg(feature = "save")]
impl<E> crate::versioned::HoldsEvents<E> for Roster<E> {
    fn read_old<'de, Old: Deserialize<'de>, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, D::Error> {
        let roster = Stored::deserialize(stored)?.into_roster(upgrade);
        roster.map_err(|fault| D::Error::custom(format_args!("a cohort {fault}")))
    }
}

impl<Old> Stored<Old> {
    fn into_roster<E>(self, upgrade: impl Fn(Old) -> Option<E>) -> Result<Roster<E>, String> {
        if self.version != VERSION {
            let found = self.version;
            return Err(format!(
                "is in format version {found}, and this release reads version {VERSION}"
            ));
        } else if self.beat == Span::ZERO || self.present > LAST_BEAT {
            return Err("has a beat of zero, or more beats than any can have".into());
        }
        let event = upgrade(self.event).ok_or(
            "needs its event, which an upgrade has dropped; give it any, and despawn the cohort \
             in `upgrade_world`",
        )?;
        let mut roster = Roster::new(event, Beats::new(self.beat, self.origin, self.clock));
        roster.swept = self.swept;
        roster.wheel.advance(self.present);
        for (slot, clock, last, deadline) in self.rated {
            roster.rated.insert(
                slot,
                Rated {
                    clock,
                    last,
                    deadline,
                },
            );
        }
        let mut rated = 0;
        for member in self.members {
            let slot = roster.add_slot();
            let Some((entity, last, deadline)) = member else {
                roster.vacant.push(Reverse(slot));
                continue;
            };
            if entity == Entity::DANGLING || roster.slot_of(entity).is_some() {
                return Err(format!("cannot have the member {entity:?} here"));
            } else if (last == Time::NEVER) != roster.rated.contains_key(&slot) {
                return Err(format!(
                    "has times that do not fit the clock of its member {entity:?}"
                ));
            }
            rated += usize::from(last == Time::NEVER);
            roster.seat(slot, entity, last);
            roster.members[slot as usize].deadline = deadline;
        }
        if rated != roster.rated.len() {
            return Err("has a clock for a member that it does not have".into());
        }
        roster.fill_wheel(&self.due);
        Ok(roster)
    }
}
