//! The component with an entity's requests and claims.

use hecs::{Entity, World};
use smallvec::SmallVec;

use super::Missed;
use super::line::{LineId, Turn};
use crate::scheduled::Tie;
use crate::{Event, Span, Ticket};

pub(crate) type Outcome = Result<(), Missed>;

/// A function cannot be saved, so a request keeps its event for each of these.
pub(crate) const OUTCOMES: [Outcome; 4] =
    [Ok(()), TIMED_OUT, Err(Missed::Gone), Err(Missed::ClaimLost)];
pub(super) const TIMED_OUT: Outcome = Err(Missed::TimedOut);

/// A request's event for each of the [`OUTCOMES`], and that for the loss of its claims.
pub(crate) type Events<E> = [E; 5];

/// Whose claims a request makes and may use. A script's number is its frame's, and any other's is 0.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scope {
    pub(crate) owner: u16,
    /// The scripts below this one are interrupted, and their claims are kept for them.
    pub(crate) lowest: u16,
}

impl Scope {
    pub(super) fn has(self, owner: u16) -> bool {
        owner == 0 || owner >= self.lowest
    }
}

/// What a request asks of one line.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Want {
    pub(super) line: LineId,
    pub(super) is_claim: bool,
    pub(super) count: u32,
    /// The part that comes out of the asker's own claim.
    pub(super) covered: u32,
    /// The part that the store must find. A put needs none of the room that the request's takes leave.
    pub(super) needed: u32,
    pub(super) was_passed: bool,
}

/// Those for goods come first.
pub(super) type Wants = SmallVec<[Want; 2]>;

/// Each line in which the request must stand, with the count that it waits for there.
pub(super) fn needs(wants: &[Want]) -> impl Iterator<Item = (&Want, u32)> {
    wants.iter().filter(|it| it.needed > 0).map(|want| {
        let is_same = |it: &&Want| it.line.shares_with(want.line);
        (
            want,
            wants
                .iter()
                .filter(is_same)
                .fold(0, |sum, it| it.needed.saturating_add(sum)),
        )
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum State {
    Waiting,
    /// Its timer cannot fire, so it stands in no line.
    Held,
    /// What it needs is reserved.
    Served,
    /// It has failed because of this store.
    Missed(Missed, Entity),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Asked {
    pub(super) turn: Turn,
    pub(super) scope: Scope,
    pub(super) wants: Wants,
    pub(super) state: State,
    pub(super) ticket: Ticket,
    /// What the timer's event says.
    pub(super) told: Outcome,
    /// What was left of the timeout when that last changed.
    pub(super) timeout: Span,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Claim {
    pub(super) turn: Turn,
    pub(super) line: LineId,
    pub(super) count: u32,
    pub(super) owner: u16,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Deals<E> {
    #[cfg(feature = "serde")]
    version: crate::versioned::Version,
    pub(super) requests: Vec<(Asked, Events<E>)>,
    /// Each with the event for its loss.
    pub(super) claims: Vec<(Claim, E)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) tie: Tie,
}

impl<E: Event> Deals<E> {
    pub(super) fn new(tie: Tie) -> Self {
        Self {
            #[cfg(feature = "serde")]
            version: crate::versioned::Version,
            requests: Vec::new(),
            claims: Vec::new(),
            tie,
        }
    }

    pub(super) fn of(world: &mut World, entity: Entity) -> Option<&mut Self> {
        let deals = world.query_one_mut::<&mut Self>(entity).ok();
        deals.filter(|deals| deals.tie.is_to(entity))
    }

    pub(super) fn asked(&self) -> impl Iterator<Item = &Asked> {
        self.requests.iter().map(|it| &it.0)
    }

    /// The requests that have not failed.
    pub(super) fn live(&self) -> impl Iterator<Item = &Asked> {
        self.asked()
            .filter(|it| !matches!(it.state, State::Missed(..)))
    }

    pub(super) fn request(&mut self, turn: Turn) -> Option<&mut (Asked, Events<E>)> {
        self.requests.iter_mut().find(|it| it.0.turn == turn)
    }

    /// The last of its claims there whose owner is `wanted`.
    pub(super) fn claim(&self, line: LineId, wanted: impl Fn(u16) -> bool) -> Option<usize> {
        (self.claims.iter()).rposition(|it| it.0.line == line && wanted(it.0.owner))
    }

    /// What it has claimed there, less what its requests are about to use.
    pub(super) fn unused(&self, line: LineId, scope: Scope) -> u32 {
        let claims = self.claims.iter().map(|it| it.0);
        let claims = claims.filter(|it| it.line == line && scope.has(it.owner));
        let claimed = claims.fold(0, |sum, it| it.count.saturating_add(sum));
        let requests = self.live().filter(|it| scope.has(it.scope.owner));
        let wants = requests
            .flat_map(|it| &it.wants)
            .filter(|it| it.line == line);
        wants.fold(claimed, |left, want| left.saturating_sub(want.covered))
    }

    /// The line of each want and each claim.
    pub(super) fn lines(&self) -> impl Iterator<Item = LineId> {
        let wants = self.asked().flat_map(|it| &it.wants).map(|want| want.line);
        wants.chain(self.claims.iter().map(|it| it.0.line))
    }
}

/// What is left of the deals that hecs has dropped.
pub(super) type Remains = (Vec<Asked>, Vec<Claim>);

impl<E> Deals<E> {
    pub(super) fn remains(&self) -> Remains {
        let requests = self.requests.iter().map(|it| it.0.clone());
        (
            requests.collect(),
            self.claims.iter().map(|it| it.0).collect(),
        )
    }
}

impl<E> Drop for Deals<E> {
    fn drop(&mut self) {
        self.tie.post(|| self.remains());
    }
}

#[cfg(feature = "save")]
impl<E: Event> crate::versioned::HoldsEvents<E> for Deals<E> {
    fn read_old<'de, Old: serde::de::DeserializeOwned, D: serde::Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, D::Error> {
        let mut old = <Deals<Old> as serde::Deserialize>::deserialize(stored)?;
        let mut deals = Self::new(Tie::default());
        for (asked, events) in old.requests.drain(..) {
            if let [Some(a), Some(b), Some(c), Some(d), Some(e)] = events.map(&upgrade) {
                deals.requests.push((asked, [a, b, c, d, e]));
            }
        }
        let upgraded = |(claim, lost)| Some((claim, upgrade(lost)?));
        deals.claims = old.claims.drain(..).filter_map(upgraded).collect();
        Ok(deals)
    }
}
