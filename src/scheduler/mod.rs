//! The scheduler: the clock, and the index that finds the next due event.

mod checkpoint;
mod editing;
mod grouping;
mod history;
mod late;
mod ledger;
mod read_ahead;
mod sim_state;
mod stepping;
mod strays;
mod sweep;
#[cfg(test)]
mod tests;
mod timers;

use std::any::{TypeId, type_name};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use hecs::{
    Component, ComponentError, DynamicBundle, Entity, EntityBuilder, NoSuchEntity, Query, World,
};

use polonius_the_crab::{polonius, polonius_return};

pub use checkpoint::Checkpoint;
pub(crate) use history::{Handled, Mark};
use late::Late;
pub(crate) use ledger::entity_of;
use ledger::{Ledger, Run};
pub(crate) use read_ahead::FetchMembers;
use read_ahead::ReadAhead;
#[cfg(feature = "save")]
pub(crate) use sim_state::News;
use sim_state::SimState;
pub(crate) use sim_state::{Change, LayerEvents};
use stepping::Due;
use sweep::Sweeper;
pub use timers::Timers;

use crate::calendar::Calendar;
use crate::event::bit;
use crate::ticket::Rank;
use crate::{Error, Event, Fired, Scheduled, Ticket, Time, borrows};

/// Keeps the clock, and hands out a world's events in order.
///
/// This is the kernel alone, over a world that you own. A [`Sim`](crate::Sim) holds the two and adds
/// the layers. Use one scheduler for each world and event type.
///
/// # Order
///
/// Events fire by time; then world events before [system events](Event::is_system); then by
/// [priority](Event::priority); then in the order in which they were scheduled or re-armed. Nothing
/// depends on entity handles, on storage, or on how time was cut into [`step_until`](Self::step_until)
/// calls.
///
/// An event that was cancelled, or whose entity or [`Scheduled`] is gone, never fires. The scheduler
/// need not be told of a despawn.
///
/// ```
/// # #[cfg(feature = "derive")] {
/// use hecs_desk::{Event, Scheduler, Span, Time, hecs::World};
///
/// #[derive(Clone, Event)]
/// enum Game { Explode }
///
/// let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
/// let (bomb, dud) = (world.spawn(()), world.spawn(()));
/// scheduler.on(&mut world, bomb).unwrap().set_after(Span::from_secs(3), Game::Explode);
/// scheduler.on(&mut world, dud).unwrap().set_after(Span::from_secs(1), Game::Explode);
/// world.despawn(dud).unwrap();
///
/// let fired = scheduler.step(&mut world).unwrap().unwrap();
/// assert_eq!((fired.entity, fired.time), (bomb, Time::from_secs(3)));
/// # }
/// ```
pub struct Scheduler<E: Event> {
    ledger: Ledger<E>,
    sweeper: Sweeper,
    read_ahead: ReadAhead,
    builder: EntityBuilder,
    /// The first order number that the world event being handled can have taken.
    first_effect: u64,
    #[cfg_attr(not(feature = "trace"), allow(dead_code))]
    last_effects: Range<u64>,
    handled: OnceLock<Arc<Handled>>,
    /// Changes at each rewind, and is never that of another scheduler.
    pub(crate) epoch: Mark,
    /// A recording changes it at each input. Checkpoints in memory carry it, so after a rewind it
    /// tells which inputs the world has had.
    pub(crate) lineage: Mark,
}

impl<E: Event> Scheduler<E> {
    /// A scheduler at [`Time::ZERO`].
    pub fn new() -> Self {
        Self {
            ledger: Ledger {
                run: Run::default(),
                calendar: Calendar::new(),
                late: Late::default(),
                sim_state: SimState::new(),
                mailbox: Arc::default(),
                has_missed: false,
            },
            sweeper: Sweeper::new(0),
            read_ahead: ReadAhead::default(),
            builder: EntityBuilder::new(),
            first_effect: 0,
            last_effects: 0..0,
            handled: OnceLock::new(),
            epoch: Mark::default(),
            lineage: Mark::default(),
        }
    }

    /// The world's time. While an event is handled, it is that event's.
    #[inline]
    pub fn now(&self) -> Time {
        self.ledger.run.now
    }

    /// The entity's timers. If it has no [`Scheduled`] it gets one, which moves it to another archetype.
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    #[inline]
    pub fn on<'a>(
        &'a mut self,
        world: &'a mut World,
        entity: Entity,
    ) -> Result<Timers<'a, E>, NoSuchEntity> {
        let before =
            |world: &mut World, entity| (self.ledger.sim_state.before_first_timers)(world, entity);
        let scheduled = scheduled_of(world, entity, before)?;
        Ok(self.on_component(entity, scheduled))
    }

    /// The entity's timers, from inside a query that holds its [`Scheduled`].
    #[inline]
    pub fn on_component<'a>(
        &'a mut self,
        entity: Entity,
        scheduled: &'a mut Scheduled<E>,
    ) -> Timers<'a, E> {
        if !scheduled.tie.is_to(entity) {
            self.ledger.adopt(entity, scheduled);
        }
        Timers::new(&mut self.ledger, entity, scheduled)
    }

    /// The entity's timers together with other components of it, from one look-up: all that most
    /// handlers need.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::{Event, Scheduler, Span, hecs::World};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Heal }
    /// # struct Health(u32);
    /// # let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    /// # let troll = scheduler.spawn(&mut world, (Health(90),)).entity();
    /// let (mut timers, health) = scheduler.on_query::<&mut Health>(&mut world, troll).unwrap();
    /// health.0 += 1;
    /// if health.0 < 100 {
    ///     timers.set_after(Span::from_secs(1), Game::Heal);
    /// }
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such entity, or it lacks a [`Scheduled`] or does not match `Q`.
    /// [`Error::BadArgument`] if `Q` names the `Scheduled` too; read that with [`Timers::scheduled`].
    #[inline]
    pub fn on_query<'a, Q: Query>(
        &'a mut self,
        world: &'a mut World,
        entity: Entity,
    ) -> Result<(Timers<'a, E>, Q::Item<'a>), Error> {
        check_query::<E, Q>()?;
        let (scheduled, item) = world.query_one_mut::<(&mut Scheduled<E>, Q)>(entity)?;
        Ok((self.on_component(entity, scheduled), item))
    }

    /// Lends the entity's timers to `f` through a shared `world`, as inside a query over other components.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::{Event, Scheduler, hecs::{Entity, World}};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Alarm }
    /// # struct Guard;
    /// # let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    /// # scheduler.spawn(&mut world, (Guard,));
    /// for (guard, _) in &mut world.query::<(Entity, &Guard)>() {
    ///     scheduler.with(&world, guard, |mut timers| timers.send(Game::Alarm)).unwrap();
    /// }
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such entity, or it has no [`Scheduled`].
    ///
    /// # Panics
    ///
    /// If a query is borrowing the `Scheduled` of that entity's archetype.
    pub fn with<R>(
        &mut self,
        world: &World,
        entity: Entity,
        f: impl FnOnce(Timers<'_, E>) -> R,
    ) -> Result<R, ComponentError> {
        let mut scheduled = world.get::<&mut Scheduled<E>>(entity)?;
        Ok(f(self.on_component(entity, &mut scheduled)))
    }

    /// Spawns the components together with an empty [`Scheduled`]. [`Timers::entity`] gives the handle.
    pub fn spawn<'a>(
        &'a mut self,
        world: &'a mut World,
        components: impl DynamicBundle,
    ) -> Timers<'a, E> {
        let entity = world.spawn(
            self.builder
                .add_bundle(components)
                .add(Scheduled::<E>::default())
                .build(),
        );
        let scheduled = world
            .query_one_mut::<&mut Scheduled<E>>(entity)
            .expect("it was spawned with one");
        scheduled.tie = self.tie(entity);
        Timers::new(&mut self.ledger, entity, scheduled)
    }

    /// Sends a message, due now, to an entity that may have gone. `None` if it has.
    #[inline]
    pub fn send(
        &mut self,
        world: &mut World,
        target: Entity,
        event: impl Into<E>,
    ) -> Option<Ticket> {
        Some(self.on(world, target).ok()?.send(event))
    }

    /// Turns an input into a message that is due now, and that no event has caused.
    pub(crate) fn send_input(&mut self, world: &mut World, target: Entity, event: E) {
        self.end_handling();
        self.send(world, target, event);
    }

    /// Moves the clock to the next event, however far off, and returns it. `None` when nothing can
    /// fire; the clock then stays.
    ///
    /// The event is *being handled* until the next step. If it is a world event, its entity is the
    /// [source](Fired::source) of what is scheduled meanwhile.
    ///
    /// # Errors
    ///
    /// [`Error::Stalled`] on a loop in zero time; see [`set_instant_limit`](Self::set_instant_limit).
    #[inline]
    pub fn step(&mut self, world: &mut World) -> Result<Option<Fired<E>>, Error> {
        self.step_until(world, Time::NEVER)
    }

    /// [`step`](Self::step), if the next event is due by `limit`, inclusive. Otherwise it returns
    /// `None` and moves the clock on to `limit`, though never back and never to [`Time::NEVER`].
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::{Event, Scheduler, Span, hecs::World};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Tick }
    /// # let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    /// // One frame of an existing loop.
    /// let end = scheduler.now() + Span::hz(60);
    /// while let Some(fired) = scheduler.step_until(&mut world, end).unwrap() {
    ///     // match fired.event { ... }
    /// }
    /// assert_eq!(scheduler.now(), end);
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for `step`.
    // Inlined, the result stays in registers, which saves a tenth. Debug builds would only grow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn step_until(
        &mut self,
        world: &mut World,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Error> {
        if self.has_late()
            && let Some(fired) = self.step_late(world, limit)?
        {
            return Ok(Some(fired));
        }
        self.step_unless(world, limit, 0)
    }

    /// [`step_until`](Self::step_until) for the rarer callers, which share one copy of it.
    #[inline(never)]
    pub(crate) fn step_not_inlined(
        &mut self,
        world: &mut World,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Error> {
        self.step_until(world, limit)
    }

    /// [`step_until`](Self::step_until), unless `wanted` has the bit of the next event's
    /// [variant](Event::variant_number). It then leaves the event pending, notes that the `Sim` has
    /// more to do, and returns `None`. Looking first spares the quick path a copy of the event.
    ///
    /// It does not look for [late](Self::has_late) events.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn step_unless(
        &mut self,
        world: &mut World,
        limit: Time,
        wanted: u64,
    ) -> Result<Option<Fired<E>>, Error> {
        self.end_effects();
        self.first_effect = self.next_order();
        let ledger = &mut self.ledger;
        self.sweeper.step::<E>(&mut ledger.calendar, world);
        while let Some(entry) = (ledger.calendar)
            .peek_and_show(|batch| self.read_ahead.fetch::<E>(batch, &ledger.run, world))
            && entry.time <= limit.ticks()
        {
            let due @ Due {
                time,
                entity,
                ticket,
            } = Due::of(&entry);
            let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(entity) else {
                ledger.pass_absent(world.contains(entity));
                continue;
            };
            if wanted != 0
                && let Some(event) = scheduled.due_at(ticket, time)
                && wanted & bit(event) != 0
            {
                ledger.sim_state.has_more_to_do = true;
                return Ok(None);
            }
            if ledger.run.instant_count > ledger.run.instant_limit {
                Self::check_stall(&mut ledger.run, scheduled, time, entity, ticket)?;
            }
            if let Some(fired) = ledger.fire(due, scheduled) {
                return Ok(Some(fired));
            }
        }
        if limit != Time::NEVER {
            ledger.run.advance_to(limit);
        }
        Ok(None)
    }

    /// Ends the handling of the last event, as the next step would: what is scheduled from here on
    /// has no [source](Fired::source). Call it before taking in input between two world events.
    #[inline]
    pub fn end_handling(&mut self) {
        if self.has_late() {
            self.set_group_times(Vec::new());
        }
        self.end_effects();
    }

    #[inline]
    fn end_effects(&mut self) {
        if self.ledger.run.source.take().is_some() {
            self.last_effects = self.first_effect..self.next_order();
            if let Some(handled) = self.handled.get() {
                handled.set(self.world_events(), self.next_order());
            }
        }
    }

    /// The first order number that the event being handled can have taken, and where its last will
    /// be told.
    #[cfg(feature = "trace")]
    pub(crate) fn open_effects(&self) -> (u64, &Arc<Handled>) {
        (self.first_effect, self.handled.get_or_init(Arc::default))
    }

    /// With the allowance used up: refuses a world event at this instant, and renews the allowance.
    #[cold]
    fn check_stall(
        run: &mut Run,
        scheduled: &Scheduled<E>,
        time: Time,
        entity: Entity,
        ticket: Ticket,
    ) -> Result<(), Error> {
        match scheduled.due_at(ticket, time) {
            Some(event) if time == run.now && !ticket.is_system() => Err(run.stall(entity, event)),
            _ => Ok(()),
        }
    }

    /// When the next event that can fire is due.
    ///
    /// # Panics
    ///
    /// If a query is borrowing a [`Scheduled`] mutably.
    pub fn next_time(&mut self, world: &World) -> Option<Time> {
        self.next_ticket(world).map(|(time, _)| time)
    }

    pub(crate) fn next_ticket(&mut self, world: &World) -> Option<(Time, Ticket)> {
        let next = self.next_in_calendar(world);
        match self.has_late().then(|| self.ledger.late.next::<E>(world)) {
            Some(Some((time, rank))) if next.is_none_or(|next| time <= next.0) => {
                Some((time, rank.ticket()))
            }
            _ => next,
        }
    }

    fn next_in_calendar(&mut self, world: &World) -> Option<(Time, Ticket)> {
        loop {
            let entry = self.ledger.calendar.peek()?;
            let (time, ticket) = (Time::from_ticks(entry.time), Rank(entry.rank).ticket());
            match world.get::<&Scheduled<E>>(entity_of(&entry)) {
                Ok(scheduled) if scheduled.due_at(ticket, time).is_some() => {
                    return Some((time, ticket));
                }
                Ok(_) => self.ledger.calendar.advance(),
                Err(error) => (self.ledger).pass_absent(error != ComponentError::NoSuchEntity),
            }
        }
    }

    /// An entity that is likely to have an event a few steps from now.
    #[inline]
    pub(crate) fn soon_due(&self) -> Option<Entity> {
        self.ledger
            .calendar
            .upcoming()
            .iter()
            .nth_back(3)
            .map(entity_of)
    }

    /// Sets how many world events the handlers of world events may schedule for the very instant at
    /// which they run. The default is 10,000,000.
    ///
    /// Beyond that, the next step that would fire a world event at that instant returns
    /// [`Error::Stalled`] instead. That, like any system event, renews the allowance.
    pub fn set_instant_limit(&mut self, events: u64) {
        self.ledger.run.instant_limit = events;
    }

    /// Names a component that handlers touch, to be fetched into the cache for the entities that are
    /// due next, for an event or in a cohort. It pays from about 100,000 busy entities up, and changes no
    /// result. Pending events and the bodies of `contact` are fetched without it, but hecs shows other
    /// components only by type.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::{Event, Scheduler};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Move }
    /// # struct Position([f32; 2]);
    /// let mut scheduler = Scheduler::<Game>::new();
    /// scheduler.read_ahead::<Position>();
    /// # }
    /// ```
    pub fn read_ahead<T: Component>(&mut self) {
        self.read_ahead.add::<T>();
    }

    /// What fetches those of a query's components that were named for [`read_ahead`](Self::read_ahead).
    pub(crate) fn fetchers<Q: hecs::Query>(&self) -> Vec<FetchMembers> {
        let mut fetchers = Vec::new();
        borrows::for_each::<Q>(|id, _| {
            let named = self.read_ahead.components.iter().find(|it| it.0 == id);
            fetchers.extend(named.map(|it| it.2));
        });
        fetchers
    }

    /// Takes over what was named for [`read_ahead`](Self::read_ahead) from a scheduler that it replaces.
    #[cfg(feature = "save")]
    pub(crate) fn read_ahead_like(&mut self, old: &mut Self) {
        self.read_ahead.components = std::mem::take(&mut old.read_ahead.components);
    }

    /// A running hash of the time and order number of each world event fired. Two runs that agree on
    /// it fired their events at the same times in the same order; it does not cover entities or
    /// payloads. It is the same on every platform and in every release.
    pub fn fingerprint(&self) -> u64 {
        self.ledger.run.fingerprint
    }

    /// How many world events have fired.
    #[inline]
    pub fn world_events(&self) -> u64 {
        self.ledger.run.world_events
    }

    /// The [order number](Ticket::order) that the next world event to be scheduled will take.
    #[inline]
    pub fn next_order(&self) -> u64 {
        self.ledger.run.world_order + 1
    }

    /// The order numbers of the world events that the last world event to be fully handled scheduled,
    /// its own re-arming included. A trace finds causes with it. It is empty after a restore.
    #[cfg(feature = "trace")]
    #[inline]
    pub(crate) fn last_effects(&self) -> Range<u64> {
        self.last_effects.clone()
    }
}

#[inline(always)]
pub(crate) fn check_query<E: Event, Q: Query>() -> Result<(), Error> {
    let mut is_twice = false;
    borrows::for_each::<Q>(|id, _| is_twice |= id == TypeId::of::<Scheduled<E>>());
    match is_twice {
        true => Err(scheduled_twice(type_name::<Q>())),
        false => Ok(()),
    }
}

#[cold]
fn scheduled_twice(query: &str) -> Error {
    Error::bad_argument(format!(
        "the query {query} names the `Scheduled` that the timers borrow; read it with `timers.scheduled()`"
    ))
}

/// The entity's `Scheduled`. If it has none, `before` is called and one is added.
#[inline]
fn scheduled_of<E: Event>(
    mut world: &mut World,
    entity: Entity,
    before: impl FnOnce(&mut World, Entity),
) -> Result<&mut Scheduled<E>, NoSuchEntity> {
    // The borrow checker alone would demand a look-up to ask, and a second to return.
    polonius!(
        |world| -> Result<&'polonius mut Scheduled<E>, NoSuchEntity> {
            if let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(entity) {
                polonius_return!(Ok(scheduled));
            }
        }
    );
    before(world, entity);
    add_scheduled(world, entity)
}

#[cold]
fn add_scheduled<E: Event>(
    world: &mut World,
    entity: Entity,
) -> Result<&mut Scheduled<E>, NoSuchEntity> {
    world.insert_one(entity, Scheduled::<E>::default())?;
    world
        .query_one_mut::<&mut Scheduled<E>>(entity)
        .map_err(|_| NoSuchEntity)
}

impl<E: Event> Default for Scheduler<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event> fmt::Debug for Scheduler<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler")
            .field("now", &self.now())
            .field("world_events", &self.world_events())
            .field("fingerprint", &format_args!("{:016x}", self.fingerprint()))
            .finish_non_exhaustive()
    }
}
