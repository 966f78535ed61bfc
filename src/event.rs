use std::fmt::Debug;
use std::hash::Hash;

use hecs::Entity;

use crate::ticket::Rank;
use crate::{Ticket, Time};

/// Something that happens to an entity; usually one enum for the whole game.
///
/// `#[derive(Event)]` writes this. All three methods must be pure.
///
/// ```
/// use hecs_desk::Event;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
/// enum Game { Bounce, Render }
///
/// impl Event for Game {
///     type Kind = Self;
///     fn kind(&self) -> Self { *self }
///     fn is_system(&self) -> bool { *self == Game::Render }
/// }
/// ```
pub trait Event: Clone + Send + Sync + 'static {
    /// What `set_*` replaces and `cancel` removes: the event without its data, but for any keys.
    ///
    /// `Self` will do for a plain enum. Otherwise use a fieldless enum that nests as the events do,
    /// so that `Door(Open)` does not replace `Door(Lock)`.
    type Kind: Copy + Eq + Hash + Debug + Send + Sync + 'static;

    /// This event's kind.
    fn kind(&self) -> Self::Kind;

    /// Among the world events of one instant, a higher priority fires first.
    fn priority(&self) -> i8 {
        0
    }

    /// Whether this belongs to the program around the world: drawing, a console, the network.
    ///
    /// System events fire after the world events of their instant, ignore priority, and are numbered
    /// apart. If their handlers leave the world alone, it runs the same at any frame rate.
    fn is_system(&self) -> bool {
        false
    }

    /// A number below 63 that only events of this one kind have, or else 63. With it a `Sim` needs to
    /// ask its layers about each kind only once. The derive writes it.
    #[doc(hidden)]
    #[inline]
    fn variant_number(&self) -> u8 {
        MANY_KINDS
    }
}

/// The [`Event::variant_number`] that stands for any number of kinds.
pub(crate) const MANY_KINDS: u8 = 63;

/// The event's place in a set of [variants](Event::variant_number).
#[inline(always)]
pub(crate) fn bit(event: &impl Event) -> u64 {
    1 << event.variant_number().min(MANY_KINDS)
}

impl Rank {
    #[inline]
    pub(crate) fn new(ticket: Ticket, event: &impl Event) -> Self {
        Self::with_priority(ticket, || event.priority())
    }
}

/// An event type that carries the events of `M`, a module or plug-in.
///
/// Every event type carries its own, and those of each variant marked `#[event(nested)]`.
///
/// ```
/// # #[cfg(feature = "derive")] {
/// use hecs_desk::{Has, prelude::*};
///
/// #[derive(Clone, Event)]
/// enum Door { Open, Close }
///
/// // The door module knows nothing of the game.
/// fn close_soon<E: Has<Door>>(mut timers: Timers<'_, E>) {
///     timers.cancel(DoorKind::Open);
///     timers.set_after(Span::from_secs(3), Door::Close);
/// }
///
/// #[derive(Clone, Event)]
/// enum Game { Tick, #[event(nested)] Door(Door) }
///
/// let mut sim = Sim::<Game>::new();
/// close_soon(sim.spawn(()));
/// # }
/// ```
pub trait Has<M: Event>: Event<Kind: From<M::Kind>> + From<M> {}

impl<M: Event, E: Event<Kind: From<M::Kind>> + From<M>> Has<M> for E {}

/// An event type in which a [`Layer`](crate::Layer) can find its own events, `M`.
///
/// The derive writes it for each variant marked `#[event(nested)]`.
pub trait Nests<M: Event>: Has<M> {
    /// The module's event, if this is one.
    fn nested(&self) -> Option<&M>;
}

impl<E: Event> Nests<E> for E {
    #[inline]
    fn nested(&self) -> Option<&E> {
        Some(self)
    }
}

/// An event that has fallen due, or news, as [`Sim::step`](crate::Sim::step) returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Fired<E> {
    /// When it was due, which is now.
    pub time: Time,
    /// The entity to which it is addressed.
    pub entity: Entity,
    /// The entity whose handler scheduled it, if a world event was being handled then.
    pub source: Option<Entity>,
    /// The ticket that named it while it was pending.
    pub ticket: Ticket,
    /// The event itself.
    pub event: E,
}

impl<E> Fired<E> {
    /// An event with no source and a ticket that names nothing, for testing a handler alone.
    pub fn new(time: Time, entity: Entity, event: E) -> Self {
        Self {
            time,
            entity,
            source: None,
            ticket: Ticket::VOID,
            event,
        }
    }

    /// A system event that is handed out directly, and not through the calendar.
    pub(crate) fn direct(time: Time, entity: Entity, event: E) -> Self {
        Self {
            ticket: Ticket::VOID_SYSTEM,
            ..Self::new(time, entity, event)
        }
    }

    /// Changes the event and keeps the rest, for handing it on to a module's own handler.
    pub fn map<F>(self, f: impl FnOnce(E) -> F) -> Fired<F> {
        let (envelope, event) = self.split();
        envelope.with(f(event))
    }

    /// Takes the event out of its envelope, to `match` on it by value.
    ///
    /// ```
    /// # use hecs_desk::{Fired, Time, hecs::Entity};
    /// enum Game { Tick, Chat(String) }
    /// fn chat(fired: Fired<String>) { assert_eq!(fired.event, "hello"); }
    ///
    /// # let fired = Fired::new(Time::ZERO, Entity::DANGLING, Game::Chat("hello".into()));
    /// match fired.split() {
    ///     (envelope, Game::Chat(line)) => chat(envelope.with(line)),
    ///     (envelope, Game::Tick) => println!("tick at {}", envelope.time),
    /// }
    /// ```
    pub fn split(self) -> (Fired<()>, E) {
        let Self {
            time,
            entity,
            source,
            ticket,
            event,
        } = self;
        (
            Fired {
                time,
                entity,
                source,
                ticket,
                event: (),
            },
            event,
        )
    }
}

impl Fired<()> {
    /// Puts an event into an envelope that [`split`](Self::split) gave.
    pub fn with<E>(self, event: E) -> Fired<E> {
        let Self {
            time,
            entity,
            source,
            ticket,
            event: (),
        } = self;
        Fired {
            time,
            entity,
            source,
            ticket,
            event,
        }
    }
}
