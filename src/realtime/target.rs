use hecs::{Entity, World};

/// An entity that the runner keeps sending events to, across loads, seeks and rollbacks.
pub(super) struct Target {
    entity: Entity,
    /// The world lacked it after the last rewind, so whoever has its handle now is another.
    absent: bool,
}

impl Target {
    pub(super) fn new(entity: Entity) -> Self {
        Self {
            entity,
            absent: false,
        }
    }

    #[inline]
    pub(super) fn entity(&self) -> Entity {
        if self.absent {
            Entity::DANGLING
        } else {
            self.entity
        }
    }

    pub(super) fn look_in(&mut self, rewound: &World) {
        self.absent = !rewound.contains(self.entity);
    }
}
