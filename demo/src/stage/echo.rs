//! Words for the events that single steps fire. It is a layer, so it sees the other layers' events too.

use std::fmt::Debug;

use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::{Event, Fired, Layer, Sim};

use crate::console::Prompt;
use crate::scene::Screen;

type Namer = fn(EntityRef<'_>) -> &'static str;

pub(super) struct Echo {
    name: Namer,
    /// How many of the next world events to put into words.
    wanted: u32,
    lines: Vec<String>,
}

impl Echo {
    pub(super) fn new(name: Namer) -> Self {
        Self {
            name,
            wanted: 0,
            lines: Vec::new(),
        }
    }

    pub(super) fn expect_step(&mut self) {
        self.wanted += 1;
    }

    /// Also forgets the steps that found nothing to fire.
    pub(super) fn take(&mut self) -> Vec<String> {
        self.wanted = 0;
        std::mem::take(&mut self.lines)
    }
}

impl<E: Event + Debug> Layer<E> for Echo {
    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>) {
        if self.wanted > 0 && !fired.event.is_system() {
            self.wanted -= 1;
            let entity = label(sim.world(), fired.entity, self.name);
            let line = format!("{:?} for {entity} at {}", fired.event, fired.time);
            self.lines.push(line);
        }
    }
}

/// What to call an entity, such as "ball 7".
pub(super) fn label(world: &World, entity: Entity, name: Namer) -> String {
    let name = world.entity(entity).map_or("gone", |it| name_of(it, name));
    format!("{name} {}", entity.id())
}

/// The scene names all but the shell's own entities.
pub(super) fn name_of(entity: EntityRef<'_>, name: Namer) -> &'static str {
    match entity {
        _ if entity.has::<Screen>() => "screen",
        _ if entity.has::<Prompt>() => "console",
        _ => name(entity),
    }
}
