//! Queueing in a `Sim`.

use hecs::{Entity, World};

use super::engine::left_behind;
use super::event::Errand;
use super::{Client, Error, Model, Network, Notice, Place, QueueEvent, QueueEventKind, Queues};
use crate::{Fired, Layer, Nests, Scheduled, Sim};

/// The queueing layer, for [`Sim::add`]. `news` turns each [`Notice`] into one of your events.
///
/// That news is addressed to the notice's client, or else to its station.
///
/// [`Sim::despawn`] frees all that the entity holds or waits for, and asks each network once to find
/// that. Despawning a station, source or stock [removes](Queues::remove) it. Routes to the station then
/// lead to the exit, except that `shortest` and `cycle` pass it over, and those who were blocked on their
/// way to it leave. Despawning a network's [own entity](Queues::entity) takes its parts and the clients
/// that it spawned. Yours stay, and hear that their visits and waits have ended.
///
/// Each station, source and client runs on its entity's [clock](Sim::set_rate). Statistics are in the
/// world's time.
///
/// A step may fail with [`Error::Overloaded`], [`Error::Deadlock`], or [`Error::Invalid`] for a
/// negative or NaN draw. The event has been dealt with even so, and the game may go on.
pub fn layer<E: Nests<QueueEvent>>(news: fn(Notice) -> E) -> impl Layer<E> {
    QueueLayer { news }
}

struct QueueLayer<E> {
    news: fn(Notice) -> E,
}

const ADD: &str = "sim.add(queueing::layer(..))";

impl<E: Nests<QueueEvent>> Layer<E> for QueueLayer<E> {
    fn name() -> &'static str {
        "hecs_desk::queueing"
    }

    fn takes(event: &E) -> bool {
        event.nested().is_some()
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), crate::Error> {
        let Some((&event, layer)) = fired.event.nested().zip(sim.layer::<Self>()) else {
            return Ok(());
        };
        let news = layer.news;
        match event.errand() {
            Some(Errand::Despawn) if sim.world().contains(fired.entity) => {
                sim.despawn(fired.entity)
            }
            Some(Errand::Despawn) => Ok(()),
            // An errand, or a wake-up on an entity of the game's, may outlive its network.
            _ if !sim.world().satisfies::<&Network>(event.network) => {
                if event.kind == QueueEventKind::Wake {
                    let (client, tag) = (fired.entity, event.index);
                    sim.tell(client, news(Notice::Woken { client, tag }));
                }
                Ok(())
            }
            _ => {
                let mut queues = open(sim, event.network)?;
                Ok(super::news::act(
                    &mut queues.engine(true),
                    fired.entity,
                    event,
                    news,
                )?)
            }
        }
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), crate::Error> {
        let mut result = Ok(());
        // Any entity may hold servers or wait at a stock, and has no component that says so.
        for network in networks_with(sim.world_mut(), entity) {
            let mut queues = open(sim, network)?;
            result = result.and(queues.leave(entity));
            if network != entity {
                result = result.and(queues.remove_despawned(entity));
                continue;
            }
            let notices = queues.take_apart();
            drop(queues);
            if let Some(&Self { news }) = sim.layer() {
                for notice in notices {
                    sim.tell(notice.client().unwrap_or(network), news(notice));
                }
            }
        }
        Ok(result?)
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, _: f64) -> Result<(), crate::Error> {
        let (world, scheduler) = sim.parts();
        let scheduled = world.query_one_mut::<&Scheduled<E>>(entity);
        for ticket in scheduled.map(left_behind).unwrap_or_default() {
            scheduler.move_to_clock(world, entity, ticket, entity);
        }
        for network in networks_with(world, entity) {
            open(sim, network)?.follow_clock(entity);
        }
        Ok(())
    }

    #[cfg(feature = "save")]
    fn components(schema: crate::save::Schema<E>) -> crate::save::Schema<E> {
        super::components(schema)
    }
}

fn open<E: Nests<QueueEvent>>(sim: &mut Sim<E>, network: Entity) -> Result<Queues<'_, E>, Error> {
    let (world, scheduler) = sim.parts();
    Ok(Queues::open(world, scheduler, network)?.in_sim())
}

/// The network of which the entity is a client or a place, or else the entity itself.
fn network_of(world: &mut World, entity: Entity) -> Entity {
    match world.query_one_mut::<(Option<&Client>, Option<&Place>)>(entity) {
        Ok((Some(client), _)) => client.network(),
        Ok((_, Some(place))) => place.network(),
        _ => entity,
    }
}

fn networks_with(world: &mut World, entity: Entity) -> Vec<Entity> {
    // A part of one network, or a network itself, can be a client of another.
    let (client_of, part_of) =
        match world.query_one_mut::<(Option<&Client>, Option<&Place>)>(entity) {
            Ok((client, place)) => (client.map(Client::network), place.map(Place::network)),
            Err(_) => (None, None),
        };
    let states = world.query_mut::<&Network>().into_iter();
    let states = states.filter_map(|network| network.state().ok());
    let concerned = states.filter(|state| {
        [Some(entity), client_of, part_of].contains(&Some(state.entity))
            || state.claims_of(entity).next().is_some()
            || state.transfers_of(entity).next().is_some()
    });
    concerned.map(|state| state.entity).collect()
}

impl Model {
    /// Spawns the network into a [`Sim`], and starts it now.
    ///
    /// # Errors
    /// [`Error::Invalid`] names the part at fault and the cause, and
    /// [`NotSetUp`](crate::Error::NotSetUp) says that the [layer](layer()) was not added. Nothing is
    /// spawned then.
    pub fn spawn_in<'a, E: Nests<QueueEvent>>(
        &self,
        sim: &'a mut Sim<E>,
    ) -> Result<Queues<'a, E>, Error> {
        sim.need::<QueueLayer<E>>(ADD)?;
        let (world, scheduler) = sim.parts();
        Ok(self.spawn(world, scheduler)?.in_sim())
    }
}

impl<E: Nests<QueueEvent>> Sim<E> {
    /// The world's one queueing network, to move its clients, change it or read its report.
    ///
    /// # Errors
    /// [`NotSetUp`](crate::Error::NotSetUp) if the [layer](layer()) was not added or there is no
    /// network. With several, use [`queues_of`](Self::queues_of).
    pub fn queues(&mut self) -> Result<Queues<'_, E>, crate::Error> {
        self.need::<QueueLayer<E>>(ADD)?;
        let networks = self.world_mut().query_mut::<Entity>().with::<&Network>();
        let mut networks = networks.into_iter();
        match (networks.next(), networks.next()) {
            (Some(network), None) => Ok(open(self, network)?),
            (None, _) => Err(crate::Error::NotSetUp {
                call: "model.spawn_in(&mut sim)",
            }),
            _ => {
                let cause = "the world has several networks; choose one with `queues_of`";
                Err(Error::invalid("", cause).into())
            }
        }
    }

    /// The network of `entity`, which is a client, a station, a source, a stock or the network's
    /// [own](Queues::entity).
    ///
    /// # Errors
    /// [`Error::NoNetwork`] if it is none of those, or as for [`queues`](Self::queues).
    pub fn queues_of(&mut self, entity: Entity) -> Result<Queues<'_, E>, crate::Error> {
        self.need::<QueueLayer<E>>(ADD)?;
        let network = network_of(self.world_mut(), entity);
        Ok(open(self, network)?)
    }
}
