//! What is asked of stores, and how it can fail.

use hecs::Entity;
use smallvec::SmallVec;

use super::component::{check_fit, mixed_naming};
use super::deals::{Deals, Scope, Want, Wants};
use super::layer::{check_present, open};
use super::line::{LineId, Side};
use super::{Amount, Store};
use crate::{Error, Event, Sim, Span};

const MOST_PARTS: usize = 256;

/// Why a request, a claim or a script's wait ended without what it was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Missed {
    /// Its timeout came first.
    #[error("the wait timed out")]
    TimedOut,
    /// What it waited on was despawned or removed, or the store was made too small for the request.
    #[error("what it waited on has gone, or has become too small")]
    Gone,
    /// A claim has ended, since its store or what it claimed has gone. A request that was to use it fails too.
    #[error("what was claimed has gone")]
    ClaimLost,
    /// The script was interrupted, and its wait had asked to hear of that.
    #[error("the script was interrupted")]
    Interrupted,
}

impl From<Missed> for Error {
    fn from(missed: Missed) -> Self {
        Self::other(missed)
    }
}

/// Takes, puts and claims that happen together or not at all. Give it to [`Sim::request`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    parts: SmallVec<[Part; 2]>,
    pub(super) timeout: Span,
    pub(super) priority: i8,
}

#[derive(Clone, Debug)]
struct Part {
    store: Entity,
    side: Side,
    is_claim: bool,
    amount: Amount,
}

impl Request {
    /// Nothing yet, with no timeout and a priority of 0.
    pub fn new() -> Self {
        Self {
            parts: SmallVec::new(),
            timeout: Span::FOREVER,
            priority: 0,
        }
    }

    /// Takes goods out. They come from the asker's own claim first.
    pub fn take(self, store: Entity, amount: impl Into<Amount>) -> Self {
        self.and(store, Side::Goods, false, amount.into())
    }

    /// Puts goods in. They go into the room that the asker has claimed first.
    pub fn put(self, store: Entity, amount: impl Into<Amount>) -> Self {
        self.and(store, Side::Room, false, amount.into())
    }

    /// Reserves goods, or borrows a thing. They stay in the store.
    pub fn claim(self, store: Entity, amount: impl Into<Amount>) -> Self {
        self.and(store, Side::Goods, true, amount.into())
    }

    /// Reserves room for goods.
    pub fn claim_room(self, store: Entity, amount: impl Into<Amount>) -> Self {
        self.and(store, Side::Room, true, amount.into())
    }

    /// Gives up after so long on the asker's clock.
    pub fn timeout(self, timeout: impl Into<Span>) -> Self {
        Self {
            timeout: timeout.into(),
            ..self
        }
    }

    /// A higher priority is served first.
    pub fn priority(self, priority: i8) -> Self {
        Self { priority, ..self }
    }

    pub(crate) fn and(mut self, store: Entity, side: Side, is_claim: bool, amount: Amount) -> Self {
        self.parts.push(Part {
            store,
            side,
            is_claim,
            amount,
        });
        self
    }

    pub(super) fn has_claims(&self) -> bool {
        self.parts.iter().any(|part| part.is_claim)
    }

    pub(super) fn stores(&self) -> impl Iterator<Item = Entity> {
        self.parts.iter().map(|part| part.store)
    }

    /// Refuses one that could never be served.
    pub(super) fn check<E: Event>(&self, sim: &Sim<E>) -> Result<(), Error> {
        if !(1..=MOST_PARTS).contains(&self.parts.len())
            || self.parts.iter().any(|it| it.amount.count == 0)
        {
            return Err(Error::bad_argument(format!(
                "a request needs from 1 to {MOST_PARTS} takes, puts and claims, and none of them can be of 0"
            )));
        }
        for part in &self.parts {
            check_present(sim, part.store)?;
            let store = sim.world().get::<&Store>(part.store)?;
            store.check_naming(&part.amount)?;
            let here = self.parts.iter().filter(|it| it.store == part.store);
            for other in here.clone() {
                let (name, theirs) = (&part.amount.name, &other.amount.name);
                if name.is_empty() != theirs.is_empty() {
                    return Err(mixed_naming());
                } else if (part.side, name) == (other.side, theirs)
                    && part.is_claim != other.is_claim
                {
                    return Err(Error::bad_argument(
                        "a request cannot both claim and use one good or its room",
                    ));
                }
            }
            let parts = here.map(|it| (it.side, it.is_claim, it.amount.count));
            check_fit(least_capacity(parts), store.capacity)?;
        }
        Ok(())
    }

    /// What a request that was [checked](Self::check) asks of each line.
    pub(super) fn wants<E: Event>(
        &self,
        sim: &mut Sim<E>,
        asker: Entity,
        scope: Scope,
    ) -> Result<Wants, Error> {
        let mut wants = Wants::new();
        for &Part {
            store,
            side,
            is_claim,
            ref amount,
        } in &self.parts
        {
            let good = open(sim, store)?.find_or_add(amount);
            let (line, count) = (LineId { side, store, good }, amount.count);
            match wants.iter_mut().find(|want| want.line == line) {
                Some(want) => want.count += count,
                None => wants.push(Want {
                    line,
                    is_claim,
                    count,
                    covered: 0,
                    needed: 0,
                    was_passed: false,
                }),
            }
        }
        wants.sort_by_key(|want| want.line.side);
        let deals = Deals::<E>::of(sim.world_mut(), asker);
        for index in 0..wants.len() {
            let (earlier, want) = (&wants[..index], wants[index]);
            // The room that its takes leave, less what its earlier puts fill of that.
            let here = earlier
                .iter()
                .filter(|it| it.line.store == want.line.store && !it.is_claim);
            let left = here.fold(0, |left, it| match it.line.side {
                Side::Goods => left + it.count,
                Side::Room => left - (it.count - it.covered - it.needed),
            });
            let unused = deals
                .as_ref()
                .map_or(0, |deals| deals.unused(want.line, scope));
            let (covered, left) = match (want.is_claim, want.line.side) {
                (true, _) => (0, 0),
                (false, Side::Goods) => (unused.min(want.count), 0),
                (false, Side::Room) => (unused.min(want.count), left),
            };
            (wants[index].covered, wants[index].needed) =
                (covered, (want.count - covered).saturating_sub(left));
        }
        Ok(wants)
    }
}

impl Default for Request {
    fn default() -> Self {
        Self::new()
    }
}

/// What a store must be able to hold for these parts, each a side, whether it is a claim, and a count.
pub(super) fn least_capacity(parts: impl Iterator<Item = (Side, bool, u32)>) -> u64 {
    let (mut used, mut claimed) = ([0; 2], 0);
    for (side, is_claim, count) in parts {
        *(if is_claim {
            &mut claimed
        } else {
            &mut used[side as usize]
        }) += u64::from(count);
    }
    claimed + used[0].max(used[1])
}
