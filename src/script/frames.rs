//! The component with an entity's scripts, and what each waits for.

use hecs::{Entity, World};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::__support::Code;
use crate::scheduled::Tie;
use crate::store::{Outcome, Parked, Request, Scope};
use crate::versioned::Version;
use crate::{Event, Span, Time};

/// The type of the events in it, `X`, is another than `E` only in an old file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(
    rename = "Scripts",
    bound(serialize = "X: Serialize", deserialize = "X: Deserialize<'de>")
)]
pub(crate) struct Running<E: Event, X: Send + 'static = E> {
    pub(super) version: Version,
    /// In the order of their ids. The last one is next to go on.
    pub(super) frames: Frames<E, X>,
    #[serde(skip)]
    pub(super) tie: Tie,
}

pub(super) type Frames<E, X = E> = SmallVec<[Frame<E, X>; 1]>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "X: Serialize", deserialize = "X: Deserialize<'de>"))]
pub(super) struct Frame<E: Event, X = E> {
    /// From 1.
    pub(super) id: u16,
    /// Whether the frame below waits for what it returns. If not, it starts a run.
    pub(super) is_called: bool,
    /// `None` while it runs.
    pub(super) code: Option<Code<E>>,
    pub(super) waiting: Waiting,
    pub(super) more: Option<Box<More<E, X>>>,
    /// It is known to reach its next wait without naming `sim`.
    #[serde(skip)]
    pub(super) is_plain: bool,
    /// The last that it has used, for reading ahead.
    #[serde(skip)]
    pub(super) stores: [Option<Entity>; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Waiting {
    /// For the event of its wait 0: to start, to end a sleep, or to hear what is [ready](More::ready).
    Timer,
    Parked(Parked),
    /// For the first of its [wants](More::wants).
    Wants,
}

/// What a script that only sleeps, takes and puts does not need.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(serialize = "X: Serialize", deserialize = "X: Deserialize<'de>"))]
pub(super) struct More<E: Event, X = E> {
    pub(super) wants: Vec<(u32, Want<X>)>,
    pub(super) ready: Option<Ready<X>>,
    pub(super) clean_ups: Vec<Code<E>>,
    /// An upgrade has given it a new start, and what it had before has yet to be ended.
    pub(super) starts_again: bool,
}

/// How a wait has ended.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ready<X> {
    pub(super) path: u32,
    pub(super) outcome: Outcome,
    pub(super) event: Option<X>,
}

impl<X> Ready<X> {
    #[inline]
    pub(super) fn new(path: u32, outcome: Outcome) -> Self {
        Self {
            path,
            outcome,
            event: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Want<X> {
    Sleep(Span),
    Timeout(Span),
    Until(Time),
    /// Once it has been made, the store keeps it.
    Request(#[serde(skip)] Option<Box<Request>>),
    Mark(Mark),
    Woken(Entity, X),
    /// Its kind as `Debug` prints it, since a kind cannot be saved.
    Event(String),
    End(Entity),
    Interruption,
    /// The end of the frame above.
    Call,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) entity: Entity,
    pub(super) level: String,
    pub(super) value: f64,
    pub(super) rising: bool,
}

impl<E: Event> Frame<E> {
    pub(super) fn more(&mut self) -> &mut More<E> {
        self.more.get_or_insert_with(|| {
            Box::new(More {
                wants: Vec::new(),
                ready: None,
                clean_ups: Vec::new(),
                starts_again: false,
            })
        })
    }

    pub(super) fn wants(&self) -> &[(u32, Want<E>)] {
        self.more.as_ref().map_or(&[], |more| &more.wants)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.more.as_ref().is_some_and(|more| more.ready.is_some())
    }
}

/// A frame whose code is out of the world, to be run.
pub(super) struct Lent<E> {
    pub(super) id: u16,
    pub(super) is_called: bool,
    pub(super) code: Code<E>,
}

impl<E: Event> Frame<E> {
    #[inline(always)]
    pub(super) fn lend(&mut self) -> Option<Lent<E>> {
        let (id, is_called, code) = (self.id, self.is_called, self.code.take()?);
        (self.waiting, self.is_plain) = (Waiting::Wants, false);
        Some(Lent {
            id,
            is_called,
            code,
        })
    }
}

impl<E: Event> Running<E> {
    /// The last frame, if it is this one.
    pub(super) fn lend(&mut self, id: u16) -> Option<Lent<E>> {
        self.frames.last_mut().filter(|it| it.id == id)?.lend()
    }

    #[inline(always)]
    pub(super) fn take_back(&mut self, code: Code<E>, waiting: Waiting, is_plain: bool) {
        if let Some(frame) = self.frames.last_mut() {
            // It was lent, so there is nothing to drop.
            std::mem::forget(frame.code.replace(code));
            (frame.waiting, frame.is_plain) = (waiting, is_plain);
        }
    }

    #[inline]
    pub(super) fn of(world: &mut World, entity: Entity) -> Option<&mut Self> {
        world
            .query_one_mut::<&mut Self>(entity)
            .ok()
            .filter(|it| it.tie.is_to(entity))
    }

    pub(super) fn frame(world: &mut World, entity: Entity, id: u16) -> Option<&mut Frame<E>> {
        let running = Self::of(world, entity)?;
        running.index_of(id).map(|index| &mut running.frames[index])
    }

    pub(super) fn index_of(&self, id: u16) -> Option<usize> {
        self.frames.binary_search_by_key(&id, |it| it.id).ok()
    }

    /// The indices of the run that has this one.
    pub(super) fn run_of(&self, index: usize) -> std::ops::Range<usize> {
        let (below, above) = self.frames.split_at(index + 1);
        let start = below.iter().rposition(|it| !it.is_called).unwrap_or(0);
        start..index + 1 + above.iter().take_while(|it| it.is_called).count()
    }

    /// The ids of the frames that go on next.
    pub(super) fn last_run(&self) -> Vec<u16> {
        let run = self
            .frames
            .len()
            .checked_sub(1)
            .map_or(0..0, |top| self.run_of(top));
        self.frames[run].iter().map(|it| it.id).collect()
    }

    pub(super) fn is_interrupted(&self, index: usize) -> bool {
        self.run_of(index).end < self.frames.len()
    }

    pub(super) fn scope(&self, owner: u16) -> Scope {
        let lowest = self
            .index_of(owner)
            .map_or(0, |index| self.frames[self.run_of(index).start].id);
        Scope { owner, lowest }
    }
}

impl<E: Event, X: Send + 'static> Drop for Running<E, X> {
    fn drop(&mut self) {
        self.tie.post(|| std::mem::take(&mut self.frames));
    }
}
