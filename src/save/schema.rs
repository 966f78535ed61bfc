//! The parts of a `Schema` that know the library's own components, or run a `Sim`.

use std::sync::Arc;

use hecs::{Entity, World};
use serde::{Serialize, de::DeserializeOwned};

use super::{Error, Schema};
use crate::cohort::Roster;
use crate::flow::Flowing;
use crate::formats::{ColumnType, Contents, Conversion, List, Readers};
use crate::sleep::{Levels, Timing, Unloaded, Waiters};
use crate::store::{Deals, Store};
use crate::{Event, Sim};

/// Not generic, so that it is compiled here and not in each game.
#[inline(never)]
fn plain_types() -> [ColumnType; 5] {
    [
        ColumnType::saved::<Timing>("hecs-desk.timing"),
        ColumnType::saved::<Waiters>("hecs-desk.waiters"),
        ColumnType::erased::<Unloaded>("hecs-desk.unloaded"),
        ColumnType::erased::<Store>("hecs-desk.store"),
        ColumnType::erased::<Flowing>("hecs-desk.flow"),
    ]
}

impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
    /// A list of only the library's own components, such as [`Scheduled<E>`](crate::Scheduled).
    pub fn new() -> Self {
        let schema = plain_types().into_iter().fold(Self::of_kernel(), Self::add);
        // These hold events, so `upgrade_events` names them too.
        #[cfg(feature = "script")]
        let schema = schema.with(crate::script::list_component);
        schema
            .add(ColumnType::erased::<Roster<E>>("hecs-desk.cohort"))
            .add(ColumnType::erased::<Levels<E>>("hecs-desk.levels"))
            .add(ColumnType::erased::<Deals<E>>("hecs-desk.deals"))
    }

    /// Converts the events in files of version `from` or older: those pending, those of cohorts,
    /// levels, stores and scripts, unheard news, and inputs, waiting or recorded.
    ///
    /// They are read as `Old`. `upgrade` returns today's event, or what a later upgrade takes, or
    /// `None` to drop it. A pending event keeps its time, clock, period, count and ticket.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Deserialize)]
    /// enum OldGame { Boom, Smoke }
    ///
    /// #[derive(Clone, Event, Serialize, Deserialize)]
    /// enum Game { Explode { radius: f32 } }
    ///
    /// let schema = Schema::<Game>::new().version(2).upgrade_events(1, |old| match old {
    ///     OldGame::Boom => Some(Game::Explode { radius: 2.0 }),
    ///     OldGame::Smoke => None,
    /// });
    /// ```
    #[must_use]
    pub fn upgrade_events<Old: DeserializeOwned + 'static, New: 'static>(
        self,
        from: u32,
        upgrade: impl Fn(Old) -> Option<New> + Send + Sync + 'static,
    ) -> Self {
        self.convert::<Old>(Conversion::new(from, move |old, _, _| upgrade(old), false))
    }

    /// [`upgrade_events`](Self::upgrade_events) that is also given the event's entity, and the world as
    /// the file has it: with the old components, and none that hold events. The file is read twice.
    ///
    /// A recorded input sees the world of the recording's start, which may lack its entity.
    #[must_use]
    pub fn upgrade_events_of<Old: DeserializeOwned + 'static, New: 'static>(
        self,
        from: u32,
        upgrade: impl Fn(Old, Entity, &World) -> Option<New> + Send + Sync + 'static,
    ) -> Self {
        self.convert::<Old>(Conversion::new(from, upgrade, true))
    }

    fn convert<Old: DeserializeOwned + 'static>(mut self, conversion: Conversion) -> Self {
        let readers = Readers::new::<E, Old>()
            .and::<E, Old, Roster<E>>()
            .and::<E, Old, Levels<E>>()
            .and::<E, Old, Deals<E>>();
        #[cfg(feature = "script")]
        let readers = readers.and::<E, Old, crate::script::Running<E>>();
        (self.upgrades_mut()).add_events(conversion, readers);
        self
    }

    /// Changes the whole game in files of version `from` or older, after that version's
    /// [`upgrade`](Self::upgrade)s and before the next one's. Its events are already today's.
    ///
    /// The `Sim` is a new one, so an error leaves the running game alone. It has no layers until
    /// `upgrade` adds those that it needs.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { Rain }
    /// let schema = Schema::<Game>::new().version(2).upgrade_world(1, |sim| {
    ///     sim.spawn(()).set_every(Span::from_secs(60), Span::from_secs(60), Game::Rain)
    /// });
    /// ```
    #[must_use]
    pub fn upgrade_world(
        mut self,
        from: u32,
        upgrade: impl Fn(&mut Sim<E>) -> Result<(), crate::Error> + Send + Sync + 'static,
    ) -> Self {
        let change = move |contents: &mut Contents, list: &List| {
            let (world, scheduler) = contents.restore()?;
            let mut sim = Sim::from_parts(world, scheduler);
            (upgrade(&mut sim).and_then(|()| sim.inform_layers()))
                .map_err(|error| Error::upgrade(from, error))?;
            let (world, scheduler) = sim.parts();
            (contents.retake(world, scheduler, list)).map_err(|error| Error::upgrade(from, error))
        };
        self.upgrades_mut().add_world(from, Arc::new(change));
        self
    }
}

#[cfg(feature = "script")]
impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
    /// Mends the [script](mod@crate::script) of this name in files of version `from` or older, on each entity
    /// that runs it. The world has been through the upgrades that were given before this one.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { #[event(nested)] Script(ScriptEvent) }
    /// let schema = Schema::<Game>::new().version(2).upgrade_script(1, "haul", |old, _world| {
    ///     if old.place() == "walk(pile)" {
    ///         old.go_on_at("walk(nearest)");
    ///         old.set_local("nearest", &old.local::<Entity>("pile")?)?;
    ///     }
    ///     Ok(())
    /// });
    /// ```
    #[must_use]
    pub fn upgrade_script<F>(self, from: u32, name: &'static str, upgrade: F) -> Self
    where
        F: Fn(&mut crate::script::OldScript<'_, E>, &World) -> Result<(), crate::Error>,
        F: Send + Sync + 'static,
    {
        self.upgrade_world(from, move |sim| {
            crate::script::upgrade(sim.world_mut(), name, &upgrade)
        })
    }
}

impl<E: Event + Serialize + DeserializeOwned> Default for Schema<E> {
    fn default() -> Self {
        Self::new()
    }
}
