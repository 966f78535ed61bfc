//! Queueing in a game.

use hecs::{Entity, World};

use super::engine::{Audience, left_behind};
use super::event::Action;
use super::news::act;
use super::{Client, Error, Model, Network, Notice, Part, QueueEvent, QueueEventKind, Queues};
use super::{network::job_of, state::State};
#[cfg(feature = "save")]
use crate::formats::{ColumnType, Schema};
use crate::sim::{Dropped, OwnHooks};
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
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::queueing"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            moves_by_rate: |sim, entity| sim.world().satisfies::<&Part>(entity),
            goes_by_rates: true,
            ..OwnHooks::NONE
        });
        tie_all(sim);
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), crate::Error> {
        tie_all(sim);
        Ok(())
    }

    fn takes(event: &E) -> bool {
        event.nested().is_some()
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), crate::Error> {
        let Some((&event, layer)) = fired.event.nested().zip(sim.layer::<Self>()) else {
            return Ok(());
        };
        let news = layer.news;
        let QueueEvent { network, action } = event;
        match action {
            Action::Despawn if sim.world().contains(fired.entity) => sim.despawn(fired.entity),
            Action::Despawn => Ok(()),
            // News, or a wake-up on an entity of the game's, may outlive its network.
            _ if !sim.world().satisfies::<&Network>(network) => {
                if let Action::Timer(QueueEventKind::Wake, tag) = action {
                    let client = fired.entity;
                    sim.tell(client, news(Notice::Woken { client, tag }));
                }
                Ok(())
            }
            _ => {
                let mut queues = Queues::open(sim, network)?;
                Ok(act(&mut queues.engine(), fired.entity, action, news)?)
            }
        }
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), crate::Error> {
        let mut result = Ok(());
        // Any entity may hold servers or wait at a stock, and has no component that says so.
        for network in networks_with(sim.world_mut(), entity) {
            let mut queues = Queues::open(sim, network)?;
            result = result.and(queues.leave(entity));
            if network != entity {
                result = result.and(queues.remove_despawned(entity));
                continue;
            }
            let notices = queues.engine().take_apart();
            drop(queues);
            // So that nothing is found to take apart when the layer hears of the parts' despawns.
            sim.world_mut().remove_one::<Network>(network).ok();
            tell_all(sim, network, notices);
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
            let mut queues = Queues::open(sim, network)?;
            let visit = queues.slot_of(entity);
            queues.engine().follow_clock(entity, visit);
        }
        Ok(())
    }

    #[cfg(feature = "save")]
    fn components(schema: Schema<E>) -> Schema<E> {
        columns().into_iter().fold(schema, Schema::add)
    }
}

/// Not generic, so that it is compiled here and not in each game.
#[cfg(feature = "save")]
#[inline(never)]
fn columns() -> [ColumnType; 3] {
    [
        ColumnType::erased::<Network>("queueing.network"),
        ColumnType::erased::<Part>("queueing.place"),
        ColumnType::saved::<Client>("queueing.client"),
    ]
}

fn tell_all<E: Nests<QueueEvent>>(sim: &mut Sim<E>, network: Entity, notices: Vec<Notice>) {
    if let Some(&QueueLayer { news }) = sim.layer() {
        for notice in notices {
            sim.tell(notice.client().unwrap_or(network), news(notice));
        }
    }
}

fn tie_all<E: Nests<QueueEvent>>(sim: &mut Sim<E>) {
    let (world, scheduler) = sim.parts();
    for (entity, client) in world.query_mut::<(Entity, &mut Client)>() {
        client.tie = scheduler.tie(entity);
    }
    for (entity, network) in world.query_mut::<(Entity, &mut Network)>() {
        network.tie = scheduler.tie(entity);
    }
}

/// Does for a client or a network that went through hecs what `despawning` needs their components for.
fn dropped<E: Nests<QueueEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    dropped: &Dropped,
) -> Result<(), crate::Error> {
    for client in dropped.get::<Client>(entity) {
        let is_back = (sim.world().get::<&Client>(entity)).is_ok_and(|it| *it == *client);
        if let (false, Ok(mut queues)) = (is_back, Queues::open(sim, client.network()))
            && job_of(queues.state(), client).is_some_and(|job| job.entity == entity)
        {
            queues.leave_job(entity, Some(client.slot))?;
        }
    }
    for state in dropped.get::<Option<Box<State>>>(entity).flatten() {
        if !sim.world().satisfies::<&Network>(entity) {
            let mut queues = Queues::new(state.clone(), sim, Audience::Game);
            let notices = queues.engine().take_apart();
            drop(queues);
            tell_all(sim, entity, notices);
        }
    }
    Ok(())
}

/// The network of which the entity is a client or a part, or else the entity itself.
fn network_of(world: &mut World, entity: Entity) -> Entity {
    match world.query_one_mut::<(Option<&Client>, Option<&Part>)>(entity) {
        Ok((Some(client), _)) => client.network(),
        Ok((_, Some(part))) => part.network(),
        _ => entity,
    }
}

fn networks_with(world: &mut World, entity: Entity) -> Vec<Entity> {
    // A part of one network, or a network itself, can be a client of another.
    let client_of = world
        .query_one_mut::<&Client>(entity)
        .ok()
        .map(Client::network);
    let states = world.query_mut::<&Network>().into_iter();
    let states = states.filter_map(|network| network.state().ok());
    let concerned = states.filter(|state| {
        [Some(entity), client_of].contains(&Some(state.entity))
            || state.part(entity.into()).is_some()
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
        Queues::spawn(self, 0, sim, Audience::Game)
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
            (Some(network), None) => Ok(Queues::open(self, network)?),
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
        Ok(Queues::open(self, network)?)
    }
}
