//! The trait by which a module or plug-in joins a `Sim`.

use hecs::Entity;

use super::Sim;
#[cfg(feature = "save")]
use crate::formats::Schema;
use crate::{Error, Event, Fired};

/// A part of the game that joins a [`Sim`] with [`add`](Sim::add): contact, queueing, a trace, or
/// your own plug-in. Write only the methods that you need.
///
/// Keep all that decides the run in components, so that it is saved and rolled back. That is why
/// most methods take no `self`, which also lets them make any call on the `Sim`, even one that comes
/// back to this layer. [`Sim::layer`] gives the layer's own settings.
///
/// ```
/// # #[cfg(not(feature = "derive"))] fn main() {}
/// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
/// use hecs_desk::{Nests, prelude::*};
///
/// /// The plug-in's own event.
/// #[derive(Clone, Event)]
/// struct Expire;
///
/// /// Despawns an entity when its time is up. It knows nothing of the game.
/// struct Lifetimes;
///
/// impl<E: Nests<Expire>> Layer<E> for Lifetimes {
///     const WATCHES: bool = false;
///
///     fn takes(event: &E) -> bool {
///         event.nested().is_some()
///     }
///
///     fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), Error> {
///         sim.despawn(fired.entity)
///     }
/// }
///
/// #[derive(Clone, Event)]
/// enum Game { Tick, #[event(nested)] Expire(Expire) }
///
/// let mut sim = Sim::<Game>::new();
/// sim.add(Lifetimes);
/// sim.spawn(()).set_after(Span::from_secs(1), Expire);
/// assert!(sim.step()?.is_none() && sim.world().is_empty());
/// # Ok(()) }
/// ```
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait Layer<E: Event>: Send + Sized + 'static {
    /// Whether [`watch`](Self::watch) and [`watch_visits`](Self::watch_visits) are called. Make it false
    /// in a layer that has neither, and it adds nothing to the cost of the game's events.
    const WATCHES: bool = true;

    /// Layers are called in the order of their names, whenever they were added. The default is the
    /// name of the type.
    fn name() -> &'static str {
        std::any::type_name::<Self>()
    }

    /// The layer has been [added](Sim::add), perhaps to a world that has its components already.
    fn added(sim: &mut Sim<E>) {}

    /// Whether events of this kind are the layer's own. Those go to [`handle`](Self::handle) and not
    /// to the game's loop, and `cancel_all` spares them. The answer must not depend on their data.
    fn takes(event: &E) -> bool {
        false
    }

    /// Handles one of the layer's own events. To report something to the game, use [`Sim::tell`].
    ///
    /// # Errors
    ///
    /// Any; the step returns it.
    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), Error> {
        Ok(())
    }

    /// Sees every event before it is handled, frames and other layers' events included, but no news.
    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>) {}

    /// Sees all [news](Sim::tell) before it is handled, whatever [`WATCHES`](Self::WATCHES) says.
    fn watch_news(sim: &mut Sim<E>, news: &Fired<E>) {}

    /// Sees the members of a [cohort](crate::cohort) that the present handler has visited.
    fn watch_visits(&mut self, sim: &mut Sim<E>, members: &[Entity]) {}

    /// The entity is being [despawned](Sim::despawn). It still has its components.
    ///
    /// If it had a [`Scheduled`](crate::Scheduled) and went by a plain `World::despawn`, this is called
    /// by the next step, when it has gone. [`Error::NoSuchEntity`] is then passed over.
    ///
    /// # Errors
    ///
    /// Any; `despawn` or the step returns it.
    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        Ok(())
    }

    /// The entity's clock runs at `rate` from this instant on.
    ///
    /// # Errors
    ///
    /// Any; [`Sim::set_rate`] or the next step returns it.
    fn rate_changed(sim: &mut Sim<E>, entity: Entity, rate: f64) -> Result<(), Error> {
        Ok(())
    }

    /// The world was replaced or put back, by a load, a seek or a rollback.
    ///
    /// # Errors
    ///
    /// Any; the load or the next step returns it.
    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        Ok(())
    }

    /// Lists the layer's components, so that the game need not.
    #[cfg(feature = "save")]
    fn components(schema: Schema<E>) -> Schema<E> {
        schema
    }
}
