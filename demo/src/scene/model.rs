use std::fmt::Debug;

use anyhow::{Context, Result};
use hecs_desk::hecs::{Component, Entity, World};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Nests, Sim, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::report::Report;

/// The shell's system events. They share the scene's calendar, so a scene's event type nests them:
/// `#[event(nested)] Shell(Shell)`. They never reach [`Model::handle`].
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum Shell {
    /// Draws a frame and reads input.
    #[event(system)]
    Render,
    /// The console runs the lines that are due.
    #[event(system)]
    Command,
    /// Does nothing. Older saves hold it, and binary ones number the variants.
    #[event(system)]
    Fade,
    /// The world was loaded or put back.
    #[event(system)]
    Rewound,
}

/// Marks the entity whose events are the frames.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Screen;

/// Which loop drives a scene that offers more than one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Loop {
    /// Each object is visited when its own event falls due.
    #[default]
    Discrete,
    /// Every object is visited 60 times a second.
    Continuous,
    /// Each object has its own rate, and those due at one beat are visited together.
    #[value(alias = "cohort")]
    Cohorts,
}

impl Loop {
    /// Every loop. A binary save numbers them, so a new one goes last.
    pub const ALL: [Self; 3] = [Self::Discrete, Self::Continuous, Self::Cohorts];
}

/// What the command line says about a new world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    /// How many objects, within [`Model::OBJECT_LIMITS`].
    pub objects: u32,
    /// The seed of every random draw.
    pub seed: u64,
}

/// Input from outside the world: an event for an entity, delivered now, and recorded.
pub type Message<E> = (Entity, E);

/// The rules of a scene. It knows nothing of the window.
///
/// All state lives in the world, random generators too, so that a save holds it. `Self` keeps only what
/// [`Model::attach`] can find there again, such as handles; most models are unit structs.
pub trait Model: Sized + 'static {
    /// The scene's events. The console's `send` reads them as serde writes them in JSON.
    type Event: Nests<Shell> + Debug + Serialize + DeserializeOwned;

    /// The name on the command line and in the picker.
    const NAME: &'static str;
    /// One line that says what to look at.
    const CAPTION: &'static str;
    /// The default of `--objects`.
    const OBJECTS: u32 = 1;
    /// The least and the most that `--objects` may be. `None` if the scene has a fixed cast.
    const OBJECT_LIMITS: Option<(u32, u32)> = None;
    /// The default of `--seconds` in a headless run.
    const SECONDS: u64 = 30;
    /// The kind of the event that visits every entity under the continuous loop.
    const FRAME_LOOP: Option<<Self::Event as Event>::Kind> = None;

    /// Adds every component type that the scene uses, but for `Scheduled` and the layers'.
    fn components(schema: Schema<Self::Event>) -> Schema<Self::Event>;

    /// Adds the layers that the scene needs, before its world is set up or loaded.
    fn install(_sim: &mut Sim<Self::Event>) {}

    /// Fills an empty world, at time zero.
    ///
    /// # Errors
    /// If the scene cannot be built; the demo exits with the message.
    fn setup(sim: &mut Sim<Self::Event>, setup: Setup) -> Result<()>;

    /// Takes up a world that was just set up, loaded or rewound.
    ///
    /// # Errors
    /// If the world is not one of this scene's.
    fn attach(world: &World) -> Result<Self>;

    /// Handles one world event, or a layer's news.
    ///
    /// # Errors
    /// If the event makes no sense for its entity, as may happen with the console's `send`. The window
    /// shows the message and pauses; a headless run exits with it.
    fn handle(&mut self, sim: &mut Sim<Self::Event>, fired: Fired<Self::Event>) -> Result<()>;

    /// Adds the scene's own results to the summary of a run.
    fn report(&self, _world: &World, _now: Time, _report: &mut Report) {}

    /// The message that adds `count` objects, for the console's `spawn`. `None` if the scene has none.
    fn spawn(&self, _count: u32) -> Option<Message<Self::Event>> {
        None
    }

    /// The message that switches loops, for `--loop`. `None` if the scene lacks that loop, or has
    /// no other.
    fn switch_loop(&self, _to: Loop) -> Option<Message<Self::Event>> {
        None
    }

    /// Which loop is running. Under the continuous one, the visualizer counts every entity as visited.
    fn running_loop(&self, _world: &World) -> Loop {
        Loop::Discrete
    }

    /// The loop that the scene stays with. `None` while it goes from one to the next by itself.
    fn chosen_loop(&self, world: &World) -> Option<Loop> {
        Some(self.running_loop(world))
    }
}

/// The one entity that has a `T`.
///
/// # Errors
/// If there is none.
pub fn only<T: Component>(world: &World) -> Result<Entity> {
    let found = world.query::<Entity>().with::<&T>().iter().next();
    found.with_context(|| format!("the world has no {}", std::any::type_name::<T>()))
}

/// An entity's `T`.
///
/// # Errors
/// If the entity has gone, or has none.
#[inline]
pub fn get<T: Component>(sim: &mut Sim<impl Event>, entity: Entity) -> Result<&mut T> {
    Ok(sim.world_mut().query_one_mut::<&mut T>(entity)?)
}
