use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::{Span, Time};

use crate::scene::Place;

/// What is drawn over the world reads a running scene through this, so that it is compiled once for all.
pub(crate) trait Probe {
    fn now(&self) -> Time;
    fn world(&self) -> &World;
    /// Whether the continuous loop is visiting every entity.
    fn is_sweeping(&self) -> bool;
    /// Such as "ball 7".
    fn label(&self, entity: Entity) -> String;
    fn place(&self, entity: EntityRef<'_>) -> Option<Place>;
    /// The world events that have fired, newest first.
    fn past(&self) -> Box<dyn Iterator<Item = Mark> + '_>;
    /// Gives whom the events of this last span were for, and the members that they visited. False if the
    /// trace has lost some.
    fn visited(&self, span: Span, each: &mut dyn FnMut(Entity)) -> bool;

    fn place_of(&self, entity: Entity) -> Option<Place> {
        self.place(self.world().entity(entity).ok()?)
    }
}

/// An event that has fired.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    pub(crate) source: Option<Entity>,
}

impl Mark {
    /// Who sent it, if that was another entity.
    pub(crate) fn sender(&self) -> Option<Entity> {
        self.source.filter(|&source| source != self.entity)
    }
}
