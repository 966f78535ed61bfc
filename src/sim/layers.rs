//! A `Sim`'s list of layers, and how an event finds the one that takes it.

use std::any::{Any, TypeId};
use std::fmt;

use hecs::Entity;

use super::{Dropped, Layer, Sim};
use crate::event::{MANY_KINDS, bit};
#[cfg(feature = "save")]
use crate::formats::Schema;
use crate::scheduler::{Change, LayerEvents};
use crate::{Error, Event, Fired, Scheduler};

type Changed<E> = fn(&mut Sim<E>, &Change<E>) -> bool;
pub(super) type Records<E> = fn(&mut dyn Any, Seen<'_, E>, &Scheduler<E>);
type Firing<E> = fn(&mut Sim<E>, &Fired<E>);
type Handle<E> = fn(&mut Sim<E>, Fired<E>) -> Result<(), Error>;

/// What a burst shows to the layer that records it.
#[cfg_attr(not(all(feature = "script", feature = "trace")), expect(dead_code))]
pub(crate) enum Seen<'a, E> {
    Event(&'a Fired<E>),
    Visit(Entity),
}

/// A layer's methods that take no `self`.
#[derive(Clone)]
pub(super) struct Hooks<E: Event> {
    takes: fn(&E) -> bool,
    handle: Handle<E>,
    watch_news: Firing<E>,
    pub(super) despawning: fn(&mut Sim<E>, Entity) -> Result<(), Error>,
    pub(super) rate_changed: fn(&mut Sim<E>, Entity, f64) -> Result<(), Error>,
    pub(super) rewound: fn(&mut Sim<E>) -> Result<(), Error>,
    #[cfg(feature = "save")]
    components: fn(Schema<E>) -> Schema<E>,
    pub(super) own: OwnHooks<E>,
}

/// What only the library's own layers hear of, since only their components hold a tie.
#[derive(Clone)]
pub(crate) struct OwnHooks<E: Event> {
    /// hecs has dropped components of the entity, which may still exist.
    pub(crate) dropped: fn(&mut Sim<E>, Entity, &Dropped) -> Result<(), Error>,
    /// The entity's `Scheduled` came through hecs, and its other components may have too.
    pub(crate) adopted: fn(&mut Sim<E>, Entity) -> Result<(), Error>,
    /// Whether the layer works out the entity's course or events from its rate.
    pub(crate) moves_by_rate: fn(&mut Sim<E>, Entity) -> bool,
    /// Whether it does so for all of its events that count on the world's clock.
    pub(crate) goes_by_rates: bool,
    /// Comes before an event is handled, if it is of a kind that is [listened for](Sim::listen_for)
    /// and is not the own event of a layer that listens.
    pub(crate) firing: Option<Firing<E>>,
    /// Returns whether the change was the layer's alone, and so is nothing to a plain wait.
    pub(crate) changed: Option<Changed<E>>,
    pub(crate) spawned: Option<fn(&mut Sim<E>, Entity)>,
    /// [`Layer::watch`] for a layer that needs only the scheduler, and so can watch a burst.
    #[cfg_attr(not(feature = "script"), expect(dead_code))]
    pub(crate) records: Option<Records<E>>,
    /// The store at which the entity's script is parked.
    pub(crate) parked_at: fn(&Sim<E>, Entity) -> Option<Entity>,
    /// [`Layer::components`] for a layer whose settings have a say.
    #[cfg(feature = "save")]
    pub(crate) schema: fn(&Sim<E>, Schema<E>) -> Schema<E>,
}

impl<E: Event> OwnHooks<E> {
    pub(crate) const NONE: Self = Self {
        dropped: |_, _, _| Ok(()),
        adopted: |_, _| Ok(()),
        moves_by_rate: |_, _| false,
        goes_by_rates: false,
        firing: None,
        changed: None,
        spawned: None,
        records: None,
        parked_at: |_, _| None,
        #[cfg(feature = "save")]
        schema: |_, schema| schema,
    };
}

/// The rest of a layer, with its type erased.
trait Watcher<E: Event>: Any + Send {
    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>);
    fn watch_visits(&mut self, sim: &mut Sim<E>, members: &[Entity]);
}

impl<E: Event, L: Layer<E>> Watcher<E> for L {
    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>) {
        Layer::watch(self, sim, fired);
    }

    fn watch_visits(&mut self, sim: &mut Sim<E>, members: &[Entity]) {
        Layer::watch_visits(self, sim, members);
    }
}

struct Added<E: Event> {
    name: &'static str,
    id: TypeId,
    hooks: Hooks<E>,
    /// `None` while it is watching an event.
    layer: Option<Box<dyn Watcher<E>>>,
    watches: bool,
    /// It is known to take no events.
    built_in: bool,
}

pub(super) struct Layers<E: Event> {
    /// In the order of their names.
    added: Vec<Added<E>>,
    /// A bit for each [variant](Event::variant_number) that a layer may want to take.
    pub(super) wanted: u64,
    /// Those of them that are listened for.
    listened: u64,
    pub(super) hear_of_spawns: bool,
    pub(super) are_watching: bool,
    /// Counts the layers that were added or removed.
    edits: u32,
}

impl<E: Event> Layers<E> {
    pub(super) fn new() -> Self {
        Self {
            added: Vec::new(),
            wanted: 0,
            listened: 0,
            hear_of_spawns: false,
            are_watching: false,
            edits: 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    #[cfg(feature = "save")]
    pub(super) fn list_components(&self, sim: &Sim<E>, schema: Schema<E>) -> Schema<E> {
        let hooks = self.added.iter().map(|added| &added.hooks);
        hooks.fold(schema, |schema, it| {
            (it.own.schema)(sim, (it.components)(schema))
        })
    }

    /// Finds a watcher's place after a call that has changed the list. It is dropped if it was removed
    /// or replaced. Returns the index of the next layer.
    #[cold]
    fn put_back(&mut self, name: &'static str, layer: Box<dyn Watcher<E>>) -> usize {
        let id = (&*layer as &dyn Any).type_id();
        if let Some(index) = self.position(id) {
            self.added[index].layer.get_or_insert(layer);
        }
        (self.added).partition_point(|other| (other.name, other.id) <= (name, id))
    }

    /// The one layer that watches, if there is one. `None` if watching takes the whole `Sim`.
    #[cfg(feature = "script")]
    #[inline]
    pub(super) fn recorder(&mut self) -> Option<Option<(Records<E>, &mut dyn Any)>> {
        if !self.are_watching {
            return Some(None);
        }
        let mut watchers = self.added.iter_mut().filter(|it| it.watches);
        let only = watchers.next().filter(|_| watchers.next().is_none())?;
        Some(Some((only.hooks.own.records?, only.layer.as_deref_mut()?)))
    }

    fn position(&self, id: TypeId) -> Option<usize> {
        self.added.iter().position(|added| added.id == id)
    }
}

impl<E: Event> fmt::Debug for Layers<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.added.iter().map(|added| added.name);
        f.debug_list().entries(names).finish()
    }
}

impl<E: Event> Sim<E> {
    /// Lets those that listen see the event. Returns the handler of the layer whose event it is.
    #[inline]
    pub(super) fn taker(&mut self, fired: &Fired<E>) -> Option<Handle<E>> {
        let (bit, event, layers) = (bit(&fired.event), &fired.event, &mut self.layers);
        if layers.wanted & bit == 0 {
            return None;
        }
        let taker = layers.added.iter().find(|added| (added.hooks.takes)(event));
        let (handle, listens) = taker
            .map(|it| (it.hooks.handle, it.hooks.own.firing))
            .unzip();
        if layers.listened & bit == 0 {
            if handle.is_none() && event.variant_number() < MANY_KINDS {
                layers.wanted &= !bit;
            }
        } else if listens.flatten().is_none() {
            self.each_own(|own| own.firing, |sim, firing| firing(sim, fired));
        }
        handle
    }

    /// `None` stands for every kind.
    pub(crate) fn listen_for(&mut self, event: Option<&E>) {
        self.layers.listened |= event.map_or(u64::MAX, bit);
        self.layers.wanted |= self.layers.listened;
    }

    /// Calls the hook of each layer that has it.
    #[inline]
    pub(super) fn each_own<H>(
        &mut self,
        hook: impl Fn(&OwnHooks<E>) -> Option<H>,
        mut call: impl FnMut(&mut Self, H),
    ) {
        let mut index = 0;
        while let Some(added) = self.layers.added.get(index) {
            index += 1;
            if let Some(hook) = hook(&added.hooks.own) {
                call(self, hook);
            }
        }
    }

    pub(crate) fn parked_at(&self, entity: Entity) -> Option<Entity> {
        (self.layers.added.iter()).find_map(|added| (added.hooks.own.parked_at)(self, entity))
    }

    /// Adds a layer, in place of any of its type. It spawns and schedules nothing, and the order in
    /// which layers are added makes no difference.
    pub fn add<L: Layer<E>>(&mut self, layer: L) {
        let (name, id) = (L::name(), TypeId::of::<L>());
        let hooks = Hooks {
            takes: L::takes,
            handle: L::handle,
            watch_news: L::watch_news,
            despawning: L::despawning,
            rate_changed: L::rate_changed,
            rewound: L::rewound,
            #[cfg(feature = "save")]
            components: L::components,
            own: OwnHooks::NONE,
        };
        let added = &mut self.layers.added;
        added.retain(|other| other.id != id);
        added.insert(
            added.partition_point(|other| (other.name, other.id) < (name, id)),
            Added {
                name,
                id,
                hooks,
                layer: Some(Box::new(layer)),
                watches: L::WATCHES,
                built_in: false,
            },
        );
        self.layers.edits = self.layers.edits.wrapping_add(1);
        self.layers.wanted = u64::MAX;
        self.tell_scheduler_of_layers();
        L::added(self);
    }

    pub(crate) fn set_own_hooks<L: Layer<E>>(&mut self, hooks: OwnHooks<E>) {
        if let Some(index) = self.layers.position(TypeId::of::<L>()) {
            self.layers.added[index].hooks.own = hooks;
            self.tell_scheduler_of_layers();
        }
    }

    pub(crate) fn moves_by_rate(&mut self, entity: Entity) -> bool {
        (0..self.layers.added.len())
            .any(|index| (self.layers.added[index].hooks.own.moves_by_rate)(self, entity))
    }

    /// Adds a layer of the library's that takes no events, unless it is there.
    pub(crate) fn add_built_in<L: Layer<E>>(&mut self, layer: L) {
        if self.layers.position(TypeId::of::<L>()).is_none() {
            let wanted = self.layers.wanted;
            self.add(layer);
            self.layers.wanted = wanted;
            let added = self.layers.added.iter_mut();
            added
                .filter(|it| it.id == TypeId::of::<L>())
                .for_each(|it| it.built_in = true);
        }
    }

    /// Drops the layer of this type, such as a trace that is no longer read, and says whether there
    /// was one. Its components stay, and its events go to the game from now on.
    pub fn remove_layer<L: Layer<E>>(&mut self) -> bool {
        let Some(index) = self.layers.position(TypeId::of::<L>()) else {
            return false;
        };
        self.layers.added.remove(index);
        self.layers.edits = self.layers.edits.wrapping_add(1);
        if self.layers.added.iter().all(|added| added.built_in) {
            self.layers.wanted = 0;
        }
        self.tell_scheduler_of_layers();
        true
    }

    /// The layer of this type, if it was added.
    pub fn layer<L: Layer<E>>(&self) -> Option<&L> {
        let index = self.layers.position(TypeId::of::<L>())?;
        let layer: &dyn Any = self.layers.added[index].layer.as_deref()?;
        layer.downcast_ref()
    }

    /// The layer of this type, to change it.
    pub fn layer_mut<L: Layer<E>>(&mut self) -> Option<&mut L> {
        let index = self.layers.position(TypeId::of::<L>())?;
        let layer: &mut dyn Any = self.layers.added[index].layer.as_deref_mut()?;
        layer.downcast_mut()
    }

    /// Makes ready for a call on a layer's handle, or names the `call` that adds the layer.
    #[inline]
    pub(crate) fn need<L: Layer<E>>(&mut self, call: &'static str) -> Result<(), Error> {
        match self.layers.position(TypeId::of::<L>()) {
            Some(_) => self.inform_layers(),
            None => Err(Error::NotSetUp { call }),
        }
    }

    pub(super) fn tell_scheduler_of_layers(&mut self) {
        self.layers.are_watching = self.layers.added.iter().any(|added| added.watches);
        let hears_of_spawns = |added: &Added<E>| added.hooks.own.spawned.is_some();
        self.layers.hear_of_spawns = self.layers.added.iter().any(hears_of_spawns);
        self.scheduler.mailbox().listen(!self.layers.is_empty());
        let sim_state = self.scheduler.sim_state();
        sim_state.has_more_to_do = true;
        sim_state.layers.clear();
        let layers = self.layers.added.iter();
        sim_state.layers.extend(layers.map(|added| LayerEvents {
            takes: added.hooks.takes,
            goes_by_rates: added.hooks.own.goes_by_rates,
        }));
    }

    /// Calls every layer even if one fails, and returns the first error.
    pub(super) fn each_layer(
        &mut self,
        call: impl Fn(&mut Self, Hooks<E>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut index, mut result) = (0, Ok(()));
        while let Some(added) = self.layers.added.get(index) {
            let (key, edits) = ((added.name, added.id), self.layers.edits);
            if let Err(error) = call(self, added.hooks.clone()) {
                result = result.and(Err(error));
            }
            index = match self.layers.edits == edits {
                true => index + 1,
                false => (self.layers.added).partition_point(|it| (it.name, it.id) <= key),
            };
        }
        result
    }

    #[inline]
    pub(super) fn show_to_layers(&mut self, fired: &Fired<E>) {
        self.each_watcher(|layer, sim| layer.watch(sim, fired));
    }

    pub(super) fn show_news(&mut self, news: &Fired<E>) {
        let mut index = 0;
        while let Some(watch) = self.layers.added.get(index).map(|it| it.hooks.watch_news) {
            watch(self, news);
            index += 1;
        }
    }

    /// Whether [`show_visits`](Self::show_visits) has anyone to show them to.
    pub(crate) fn is_watched(&self) -> bool {
        self.layers.are_watching || self.pacer.get().is_some_and(|it| it.watches_visits())
    }

    pub(crate) fn show_visits(&mut self, members: &[Entity]) {
        let now = self.now();
        if let Some(pacer) = self.pacer.get_mut() {
            pacer.saw_visits(members, now);
        }
        self.each_watcher(|layer, sim| layer.watch_visits(sim, members));
    }

    #[inline(always)]
    fn each_watcher(&mut self, call: impl Fn(&mut dyn Watcher<E>, &mut Self)) {
        let mut index = 0;
        while let Some(added) = self.layers.added.get_mut(index) {
            index += 1;
            if added.watches
                && let Some(mut layer) = added.layer.take()
            {
                let (name, edits) = (added.name, self.layers.edits);
                call(&mut *layer, self);
                if self.layers.edits != edits {
                    index = self.layers.put_back(name, layer);
                } else {
                    self.layers.added[index - 1].layer = Some(layer);
                }
            }
        }
    }
}
