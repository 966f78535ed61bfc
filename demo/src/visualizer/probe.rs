use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::monitor::Usage;
use hecs_desk::{Span, Ticket, Time};

use crate::scene::Place;

/// How often the continuous loop visits each entity, in a simulated second.
pub(crate) const SWEEP_RATE: u32 = 60;

/// What the visualizer reads of a running scene. Kinds are numbers here, so that it is compiled once for all.
pub(crate) trait Probe {
    fn now(&self) -> Time;
    fn world(&self) -> &World;
    /// Whether the continuous loop is visiting every entity.
    fn is_sweeping(&self) -> bool;
    /// Such as "ball 7".
    fn label(&self, entity: Entity) -> String;
    fn place(&self, entity: EntityRef<'_>) -> Option<Place>;
    fn kind_name(&self, kind: usize) -> String;
    fn sampling_rate(&self, entity: Entity) -> Option<f64>;
    fn last_visit(&self, entity: Entity) -> Option<Time>;
    /// The events and visits of these entities that came after an event, or all that the trace has.
    fn excerpt(&self, entities: &[Entity], after: Option<Mark>) -> Excerpt;
    /// Whom the events since a time were for, and the members that they visited, newest first.
    fn visited(&self, since: Time) -> Box<dyn Iterator<Item = (Time, Entity)> + '_>;
    /// The world events that have fired, newest first.
    fn past(&self) -> Box<dyn Iterator<Item = Mark> + '_>;
    /// The event with this ticket if it has fired, and then its causes.
    fn chain(&self, ticket: Ticket) -> Box<dyn Iterator<Item = Mark> + '_>;
    fn came_from_outside(&self, ticket: Ticket) -> bool;
    /// An entity's `Scheduled`, in firing order.
    fn pending(&self, entity: Entity) -> Vec<PendingMark>;
    /// Its next visit in each of its cohorts, soonest first. A sleeper's is at `NEVER`.
    fn next_visits(&self, entity: Entity) -> Vec<Mark>;
    /// It visits every entity.
    fn kinds(&self) -> Vec<KindRow>;
    /// The latest frames, newest first.
    fn frames(&self) -> Box<dyn Iterator<Item = Usage> + '_>;
    fn total(&self) -> Usage;

    fn place_of(&self, entity: Entity) -> Option<Place> {
        self.place(self.world().entity(entity).ok()?)
    }
}

/// One event, or one visit to a member of a cohort, past or pending.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    pub(crate) source: Option<Entity>,
    /// A visit has the ticket and the kind of its cohort's event. A cohort of sleepers has no ticket.
    pub(crate) ticket: Option<Ticket>,
    pub(crate) kind: usize,
    /// The cohort, if this is a visit.
    pub(crate) cohort: Option<Entity>,
}

impl Mark {
    /// Who sent it, if that was another entity.
    pub(crate) fn sender(&self) -> Option<Entity> {
        self.source.filter(|&source| source != self.entity)
    }
}

/// A part of the trace, up to its end.
#[derive(Default)]
pub(crate) struct Excerpt {
    /// Newest first.
    pub(crate) marks: Vec<Mark>,
    /// The newest event, whomever it was for.
    pub(crate) newest: Option<Mark>,
    /// Whether it starts just after the event that was named. A rewind drops events, and so does age.
    pub(crate) continues: bool,
    /// The trace has lost events before this time. Zero if the excerpt lacks none.
    pub(crate) events_from: Time,
    /// The same for visits.
    pub(crate) visits_from: Time,
}

pub(crate) struct PendingMark {
    pub(crate) mark: Mark,
    /// The event with its payload.
    pub(crate) text: String,
    pub(crate) period: Option<Span>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct KindRow {
    pub(crate) fired: u64,
    pub(crate) seconds: f64,
    pub(crate) pending: usize,
}
