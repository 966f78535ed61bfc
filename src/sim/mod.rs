//! A world, its scheduler and its layers as one object with one loop.

mod changes;
mod control;
mod fast_forward;
mod input;
mod layer;
mod layers;
#[cfg(feature = "script")]
mod leave;
mod outside;
#[cfg(feature = "save")]
mod saving;
mod step;

use std::cell::OnceCell;
use std::fmt;

use hecs::{DynamicBundle, Entity, NoSuchEntity, Query, World};

pub(crate) use self::changes::Dropped;
use self::control::Control;
pub(crate) use self::input::Input;
#[cfg(feature = "keep")]
pub use self::input::Receipt;
pub use self::layer::Layer;
use self::layers::Layers;
pub(crate) use self::layers::OwnHooks;
#[cfg(feature = "trace")]
pub(crate) use self::layers::Seen;
pub(crate) use self::outside::{Pacing, Recorder, Role};
#[cfg(feature = "keep")]
pub(crate) use self::{input::Promise, outside::Journal};
use crate::scheduler::{Change, Mark};
use crate::{Error, Event, Fired, Scheduler, Ticket, Time, Timers};

/// A simulation: a world, its pending events, and the [layers](Layer) that you add.
///
/// You keep the loop and the `match`. The same loop runs headless, in real time, recording,
/// replaying and seeking, and any call may be made from any of its arms.
///
/// ```
/// # #[cfg(not(feature = "derive"))] fn main() {}
/// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
/// use hecs_desk::prelude::*;
///
/// #[derive(Clone, Event)]
/// enum Game { Light, Explode }
///
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).set_after(Span::from_secs(1), Game::Light);
///
/// while let Some(fired) = sim.step()? {
///     match fired.event {
///         Game::Light => sim.on(fired.entity)?.set_after(Span::from_secs(3), Game::Explode),
///         Game::Explode => sim.despawn(fired.entity)?,
///     }
/// }
/// assert_eq!(sim.now(), Time::from_secs(4));
/// # Ok(()) }
/// ```
pub struct Sim<E: Event> {
    /// Dropped before the world, whose components then have nobody to tell.
    pub(crate) scheduler: Scheduler<E>,
    pub(crate) world: World,
    layers: Layers<E>,
    /// Tells clocks, waits, levels and cohorts of a change. They need no `add`.
    built_in: fn(&mut Self, &Change<E>),
    pub(crate) control: Control<E>,
    /// Made by the first call that needs it.
    pub(crate) pacer: OnceCell<Box<dyn Pacing<E>>>,
    /// The scheduler's epoch that the layers know of.
    epoch: Mark,
    /// What [`on_rewind`](Self::on_rewind) was given.
    rewind_news: Option<E>,
    /// It is to be returned next.
    has_rewind_news: bool,
    /// What is [deferred](Self::defer).
    deferred: Option<changes::Work<E>>,
    /// The entities whose despawn the layers are hearing of.
    despawning: Vec<Entity>,
    /// The entity whose script or clean-up is running.
    pub(crate) in_script: Option<Entity>,
    /// A script has been stopped or has interrupted itself since that began.
    #[cfg(feature = "script")]
    pub(crate) is_script_disturbed: bool,
    /// How far the step's loop may go, once it has asked.
    reach: Option<Time>,
    /// Where the step's loop leaves its event. Returning it would keep the event of a quick step in
    /// memory too.
    outbox: Option<Fired<E>>,
    #[cfg(feature = "save")]
    pub(crate) saving: saving::Saving<E>,
}

impl<E: Event> Sim<E> {
    pub(crate) fn assemble(
        world: World,
        scheduler: Scheduler<E>,
        built_in: fn(&mut Self, &Change<E>),
    ) -> Self {
        let mut sim = Self {
            epoch: scheduler.epoch,
            world,
            scheduler,
            layers: Layers::new(),
            control: Control::new(),
            deferred: None,
            built_in,
            pacer: OnceCell::new(),
            rewind_news: None,
            has_rewind_news: false,
            despawning: Vec::new(),
            in_script: None,
            #[cfg(feature = "script")]
            is_script_disturbed: false,
            reach: None,
            outbox: None,
            #[cfg(feature = "save")]
            saving: saving::Saving::new(),
        };
        sim.adopt_world();
        sim
    }

    /// The world and the scheduler together, as for scheduling from inside a query.
    #[inline]
    pub fn parts(&mut self) -> (&mut World, &mut Scheduler<E>) {
        (&mut self.world, &mut self.scheduler)
    }

    /// The world.
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change components.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The scheduler, for its [fingerprint](Scheduler::fingerprint) and counts.
    #[inline]
    pub fn scheduler(&self) -> &Scheduler<E> {
        &self.scheduler
    }

    /// The world's time. While an event is handled, it is that event's.
    #[inline]
    pub fn now(&self) -> Time {
        self.scheduler.now()
    }

    /// Spawns the components together with an empty [`Scheduled`](crate::Scheduled). [`Timers::entity`] gives the handle.
    #[inline]
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Timers<'_, E> {
        if !self.layers.hear_of_spawns {
            return self.scheduler.spawn(&mut self.world, components);
        }
        let entity = self.scheduler.spawn(&mut self.world, components).entity();
        self.each_own(|own| own.spawned, |sim, spawned| spawned(sim, entity));
        self.on(entity).expect("it was just spawned")
    }

    /// The entity's timers. If it has no [`Scheduled`](crate::Scheduled) it gets one.
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    #[inline]
    pub fn on(&mut self, entity: Entity) -> Result<Timers<'_, E>, NoSuchEntity> {
        self.scheduler.on(&mut self.world, entity)
    }

    /// The entity's timers together with other components of it, from one look-up.
    ///
    /// # Errors
    ///
    /// If there is no such entity, or it lacks a [`Scheduled`](crate::Scheduled) or does not match `Q`.
    /// [`Error::BadArgument`] if `Q` names the `Scheduled` too; read that with [`Timers::scheduled`].
    #[inline]
    pub fn on_query<Q: Query>(
        &mut self,
        entity: Entity,
    ) -> Result<(Timers<'_, E>, Q::Item<'_>), Error> {
        self.scheduler.on_query::<Q>(&mut self.world, entity)
    }

    /// Sends a message, due now, to an entity that may have gone. `None` if it has.
    ///
    /// This is for the handlers of world events. What comes from outside is an [`input`](Self::input).
    #[inline]
    pub fn send(&mut self, target: Entity, event: impl Into<E>) -> Option<Ticket> {
        self.scheduler.send(&mut self.world, target, event)
    }

    /// Removes the entity's pending events, but for those of the layers, and returns their number.
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    pub fn cancel_all(&mut self, entity: Entity) -> Result<usize, Error> {
        Ok(self.on(entity)?.cancel_all())
    }

    /// Despawns the entity with its pending events. Every layer hears of it first. After a plain
    /// `World::despawn` they hear of it by the next step, at the same instant.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], or the first error of a layer; the entity is then gone even so.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        if self.layers.is_empty() || !self.world.contains(entity) {
            return Ok(self.world.despawn(entity)?);
        }
        // A layer may despawn a second entity, whose layer despawns the first again.
        if self.despawning.contains(&entity) {
            return Ok(());
        }
        self.despawning.push(entity);
        // What went through hecs before it is heard of before it.
        let heard = match self.scheduler.mailbox().has_mail() {
            true => self.inform_layers(),
            false => Ok(()),
        };
        let heard = heard.and(self.each_layer(|sim, hooks| (hooks.despawning)(sim, entity)));
        self.despawning.pop();
        self.scheduler.mailbox().listen(false);
        self.world.despawn(entity).ok();
        self.scheduler.mailbox().listen(!self.layers.is_empty());
        heard
    }

    pub(crate) fn is_despawning(&self, entity: Entity) -> bool {
        self.despawning.contains(&entity)
    }

    /// Has the next steps return `event` as news about `entity`, before any event of the calendar.
    ///
    /// This is how a layer reports a hit or a client served. News is never scheduled: it takes no
    /// order number and changes no fingerprint. It comes with the ticket and the entity of the event
    /// that gave rise to it, as `ticket` and `source`, and survives a save until it is heard. It is
    /// heard even if `entity` has gone by then.
    pub fn tell(&mut self, entity: Entity, event: impl Into<E>) {
        self.scheduler.tell(entity, event.into());
    }

    /// Has a step return `event` whenever the world was replaced or put back, by a load, a seek or a
    /// rollback. Rebuild there whatever is not saved. Its entity is [`Entity::DANGLING`].
    pub fn on_rewind(&mut self, event: impl Into<E>) {
        self.rewind_news = Some(event.into());
    }
}

impl<E: Event> fmt::Debug for Sim<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sim")
            .field("scheduler", &self.scheduler)
            .field("entities", &self.world.len())
            .field("layers", &self.layers)
            .finish_non_exhaustive()
    }
}
