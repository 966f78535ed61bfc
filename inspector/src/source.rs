//! What the panels read of a `Sim`, whatever its event type. Kinds are numbers here.

use std::fmt::Debug;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use hecs_desk::hecs::{Entity, World};
use hecs_desk::monitor::Usage;
use hecs_desk::script::Status;
use hecs_desk::store::Deal;
use hecs_desk::{Span, Ticket, Time};

use crate::walk::Walk;

/// A kind may carry data, so there can be any number. Those after the first so many share this number.
pub(crate) const OTHER_KINDS: usize = 256;

pub(crate) trait Source {
    fn world(&self) -> &World;
    fn state(&self) -> State;
    /// Such as "ball 7". `None` if there is no such entity.
    fn name(&self, entity: Entity) -> Option<String>;
    fn kind_name(&self, kind: usize) -> String;
    fn rate(&self, entity: Entity) -> Option<f64>;
    fn last_visit(&self, entity: Entity) -> Option<Time>;

    /// The number and time of the oldest event in the trace.
    fn oldest(&self) -> Option<(u64, Time)>;
    /// The traced event of this number.
    fn event(&self, number: u64) -> Option<Mark>;
    fn cause(&self, ticket: Ticket) -> Origin;
    /// The events and visits of these entities, and the frame loop's steps, after the event of a number.
    fn excerpt(&self, entities: &[Entity], after: u64) -> Excerpt;
    /// Goes back through the traced events, each followed by its visits.
    fn recent(&self, each: &mut dyn FnMut(Glance) -> ControlFlow<()>);
    /// Steps a second of the game's frame loop, while that runs.
    fn loop_rate(&self) -> Option<f64>;

    /// An entity's first pending events in firing order, and the number of all.
    fn pending(&self, entity: Entity) -> (Vec<Due>, usize);
    /// Its next visit in each of its cohorts. A sleeper's is at `NEVER`.
    fn next_visits(&self, entity: Entity) -> Vec<Mark>;
    /// The rate of its clock, and how much that has to make up.
    fn clock(&self, entity: Entity) -> Option<(f64, Span)>;
    fn levels(&self, entity: Entity) -> Vec<Gauge>;
    fn deals(&self, entity: Entity) -> Vec<Deal>;
    /// Its `most` innermost scripts, with the locals of each.
    fn scripts(&self, entity: Entity, most: usize) -> Vec<(Status, Vec<(&'static str, String)>)>;
    /// Whether it has an event pending, a script, or a flow that has stopped.
    fn is_waiting(&self, entity: Entity) -> bool;
    /// Adds the pending world events of the next part of the world, by kind. True after the last part.
    fn count_pending(&self, walk: &mut Walk, counts: &mut [u64]) -> bool;

    /// The monitor's rows in its order, each with its kind.
    fn costs(&self) -> Vec<(usize, Cost)>;
    /// How often each kind has come as news.
    fn news(&self) -> Vec<(usize, u64)>;
    /// The monitor's total, and its latest frames, newest first.
    fn frames(&self, most: usize) -> (Usage, Vec<Usage>);

    fn label(&self, entity: Entity) -> String {
        (self.name(entity)).unwrap_or_else(|| format!("gone {}", entity.id()))
    }

    /// An event with its data if that is known, or the words for a member's part in it.
    fn describe(&self, mark: &Mark) -> String {
        match (&mark.data, mark.cohort) {
            (_, Some(_)) => format!("{} visit", self.kind_name(mark.kind)),
            (Some(data), _) => crate::look::brief(data),
            (None, _) => self.kind_name(mark.kind),
        }
    }
}

pub(crate) struct State {
    pub(crate) now: Time,
    /// How many world events have fired.
    pub(crate) events: u64,
    pub(crate) paused: bool,
    pub(crate) speed: f64,
    pub(crate) recorded: Option<RangeInclusive<Time>>,
    pub(crate) replaying: bool,
    pub(crate) seek_progress: Option<f64>,
}

/// One event, or one visit to a member of a cohort, past or pending.
#[derive(Clone)]
pub(crate) struct Mark {
    /// Its place among the world's events. `None` while it is pending.
    pub(crate) number: Option<u64>,
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    pub(crate) source: Option<Entity>,
    /// A visit has the ticket and the kind of its cohort's event. A cohort of sleepers has no ticket.
    pub(crate) ticket: Option<Ticket>,
    pub(crate) kind: usize,
    /// The cohort, if this is a visit.
    pub(crate) cohort: Option<Entity>,
    pub(crate) data: Option<Arc<dyn Debug + Send + Sync>>,
}

/// What the user has clicked.
pub(crate) enum Choice {
    Entity(Entity),
    Event(Mark),
}

/// The little of a [`Mark`] that a search needs.
#[derive(Clone, Copy)]
pub(crate) struct Glance {
    pub(crate) number: u64,
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    pub(crate) kind: usize,
    pub(crate) is_visit: bool,
}

/// What scheduled an event.
pub(crate) enum Origin {
    Event(u64),
    Outside,
    Unknown,
}

/// A part of the trace, up to its end. Both lists have the newest first.
#[derive(Default)]
pub(crate) struct Excerpt {
    pub(crate) marks: Vec<Mark>,
    pub(crate) loop_steps: Vec<Mark>,
    /// The trace has lost events of this part before this time.
    pub(crate) events_from: Option<Time>,
    /// The same for visits.
    pub(crate) visits_from: Option<Time>,
}

pub(crate) struct Due {
    pub(crate) mark: Mark,
    pub(crate) period: Option<Span>,
    pub(crate) repeats: Option<u32>,
    pub(crate) held: bool,
    pub(crate) suspended: bool,
}

/// One of an entity's levels.
pub(crate) struct Gauge {
    pub(crate) name: String,
    pub(crate) value: f64,
    pub(crate) trend: f64,
    pub(crate) limits: (f64, f64),
    /// The first of its flows.
    pub(crate) flows: Vec<Entity>,
    pub(crate) flow_count: usize,
    /// The value and the kind of each mark, and when its event is due.
    pub(crate) marks: Vec<(f64, usize, Option<Time>)>,
}

impl Gauge {
    pub(crate) const MOST_FLOWS: usize = 20;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) fired: u64,
    pub(crate) time: Duration,
}

/// The world was put back or replaced, or may have been while the inspector was closed.
pub(crate) struct Rewind {
    /// No event after the one of this number stands.
    pub(crate) kept: u64,
    pub(crate) was_seen: bool,
    pub(crate) time: Time,
    /// The monitor's rows at that moment.
    pub(crate) costs: Vec<Cost>,
}
