//! What the game holds and calls.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;

use egui::{Color32, Context};
use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::{Error, Event, Sim};

use crate::panels::{Command, Panels};
use crate::reader::{Namer, Reader};
use crate::tint;
use crate::watching::{self, Watching};

/// A panel at the bottom of the screen that shows one [`Sim`]. See the [crate's page](crate).
pub struct Inspector<E: Event> {
    panels: Panels,
    watching: Watching,
    /// By their numbers.
    kinds: Vec<Option<E::Kind>>,
    frame_loop: Option<E::Kind>,
    namer: Box<Namer>,
}

impl<E: Event + fmt::Debug> Inspector<E> {
    /// An open inspector. While it is open, `sim` has a [trace](hecs_desk::trace) and a
    /// [monitor](hecs_desk::monitor): the game's own if it sets any, and otherwise the inspector's.
    pub fn new(sim: &mut Sim<E>) -> Self {
        Self {
            panels: Panels::opened(),
            watching: Watching::start(sim),
            kinds: vec![None; crate::source::OTHER_KINDS],
            frame_loop: None,
            namer: Box::new(|it| format!("entity {}", it.entity().id())),
        }
    }

    /// Names the entities, as in "orc". The inspector adds each one's [`id`](Entity::id).
    #[must_use]
    pub fn with_names<N: Into<Cow<'static, str>>>(
        self,
        name: impl Fn(EntityRef<'_>) -> N + Send + Sync + 'static,
    ) -> Self {
        self.with_labels(move |it| format!("{} {}", name(it).into(), it.entity().id()))
    }

    /// Names the entities in full, as in "District 4", for a game that has numbers of its own.
    #[must_use]
    pub fn with_labels(
        mut self,
        label: impl Fn(EntityRef<'_>) -> String + Send + Sync + 'static,
    ) -> Self {
        self.namer = Box::new(label);
        self
    }

    /// Counts each event of this kind as a visit to every entity, for a game that still has a frame loop.
    #[must_use]
    pub fn with_frame_loop(mut self, kind: impl Into<E::Kind>) -> Self {
        self.frame_loop = Some(kind.into());
        self
    }

    /// Draws it, and does what its controls ask for. Call it in every frame, open or closed, and before
    /// any `CentralPanel` of your own.
    pub fn show(&mut self, egui: &Context, sim: &mut Sim<E>) {
        let hit = watching::take_hit(sim);
        self.panels.open |= hit.is_some();
        let rewind = self.watching.follow(sim, self.panels.open);
        let reader = Reader {
            sim,
            trace: sim.layer(),
            kinds: RefCell::new(&mut self.kinds[..]),
            frame_loop: self.frame_loop,
            namer: &*self.namer,
        };
        if let Some(rewind) = rewind {
            self.panels.follow_rewind(&reader, &rewind);
        }
        if let Some((number, fired)) = hit {
            (self.panels).follow_hit(&reader, reader.fired(number, &fired));
        }
        for command in self.panels.show(egui, &reader) {
            let done = obey(sim, command, &self.kinds);
            self.panels.failure = done.err().map(|error| error.to_string());
        }
    }

    /// Shows this entity's pending events, and pins its row to the top of the timeline.
    pub fn select(&mut self, entity: Option<Entity>) {
        self.panels.select(entity);
    }

    /// The entity that the game or the user has selected. It may have been despawned since.
    pub fn selected(&self) -> Option<Entity> {
        self.panels.selected()
    }

    /// The selected entity, and then each that the one before it waits for, down to the root. Mark them in your scene.
    pub fn chain(&self) -> &[Entity] {
        self.panels.chain()
    }

    /// Closed, it shows only its bar of controls. The next [`show`](Self::show) then takes its trace and
    /// its monitor away, so that events cost what they do without it.
    pub fn set_open(&mut self, open: bool) {
        self.panels.open = open;
    }

    /// Whether it is open.
    pub fn is_open(&self) -> bool {
        self.panels.open
    }

    /// How often the entity has lately been visited, in visits a simulated second. `None` before its
    /// second visit, or while the inspector is closed.
    pub fn rate(&self, sim: &Sim<E>, entity: Entity) -> Option<f64> {
        let monitor = sim.monitor().filter(|_| self.panels.open)?;
        (self.panels.loop_rate).or_else(|| monitor.sampling_rate(entity, sim.now()))
    }

    /// The colour of that rate on the [`legend`](crate::legend), with a flash at each visit. `None` while
    /// the inspector is closed.
    pub fn tint(&self, sim: &Sim<E>, entity: Entity) -> Option<Color32> {
        let monitor = sim.monitor().filter(|_| self.panels.open)?;
        let age = monitor.last_visit(entity).map(|time| sim.now() - time);
        Some(tint::tint(self.rate(sim, entity), age, sim.speed()))
    }
}

fn obey<E: Event>(
    sim: &mut Sim<E>,
    command: Command,
    kinds: &[Option<E::Kind>],
) -> Result<(), Error> {
    match command {
        Command::Pause => sim.pause(),
        Command::Resume => sim.resume(),
        Command::Step => sim.single_step(),
        Command::GoLive => sim.go_live(),
        Command::SetSpeed(speed) => sim.set_speed(speed)?,
        Command::Seek(time) => sim.seek(time)?,
        Command::SetStops(stops) => {
            let kinds = stops.kinds.iter().filter_map(|&kind| *kinds.get(kind)?);
            watching::set_stops(sim, kinds.collect(), stops.entities);
        }
    }
    Ok(())
}

impl<E: Event> fmt::Debug for Inspector<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector")
            .field("open", &self.panels.open)
            .field("selected", &self.panels.selected())
            .finish_non_exhaustive()
    }
}
