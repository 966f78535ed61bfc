//! The layer: how contact hears of its events, and of despawns, rates and loads.

use std::sync::Arc;

use hecs::Entity;

use super::body::Departure;
use super::{Body, Contact, ContactError, ContactEvent, Extra, Grid, Planner, body_mut};
#[cfg(feature = "save")]
use crate::formats::{ColumnType, Schema};
use crate::scheduled::Tie;
use crate::sim::{Dropped, OwnHooks};
use crate::{Fired, Layer, Nests, Scheduler, Sim};

/// The contact layer, for [`Sim::add`]. `news` turns each [`Contact`] into one of your events.
///
/// That news is addressed to the sensor, or to [`Hit::a`](super::Hit::a). A step fails with [`ContactError::NoSpace`] if a
/// body's space was despawned.
pub fn layer<E: Nests<ContactEvent>>(news: fn(Contact) -> E) -> impl Layer<E> {
    ContactLayer { news }
}

pub(super) struct ContactLayer<E> {
    news: fn(Contact) -> E,
}

impl<E: Nests<ContactEvent>> Layer<E> for ContactLayer<E> {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::contact"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            adopted: |sim, entity| {
                let (world, scheduler) = sim.parts();
                if let Ok(found) = world.query_one_mut::<Saved<'_>>(entity) {
                    adopt(scheduler, found);
                }
                Ok(())
            },
            moves_by_rate: |sim, entity| {
                let body = sim.world_mut().query_one_mut::<&Body>(entity);
                body.is_ok_and(|body| body.wall().is_none())
            },
            goes_by_rates: true,
            ..OwnHooks::NONE
        });
        adopt_all(sim);
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), crate::Error> {
        adopt_all(sim);
        Ok(())
    }

    fn takes(event: &E) -> bool {
        event.nested().is_some()
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), crate::Error> {
        let Some(&event) = fired.event.nested() else {
            return Ok(());
        };
        sim.parts().1.read_ahead::<Body>();
        match Planner::run_on(sim, fired.entity, |planner, tag| planner.handle(tag, event)) {
            Ok(Some(contact)) => tell(sim, contact),
            Ok(None) => {}
            // The component was taken off by hand, and its event outlived it.
            Err(ContactError::NoBody { entity }) if entity == fired.entity => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), crate::Error> {
        detach(sim, entity)?;
        Ok(())
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, rate: f64) -> Result<(), crate::Error> {
        if_in_a_space(Planner::run_on(sim, entity, |planner, tag| {
            let body = body_mut(planner.world, entity)?;
            if body.rate == rate || body.wall().is_some() {
                return Ok(());
            }
            planner.steer(tag, |body| body.rate = rate)
        }))?;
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
fn columns() -> [ColumnType; 4] {
    [
        ColumnType::saved::<Body>("contact.body"),
        ColumnType::saved::<Extra>("contact.extra"),
        ColumnType::erased::<Grid>("contact.grid"),
        ColumnType::erased::<super::Wrap>("contact.wrap"),
    ]
}

/// The layer hears of every entity, so one with no body or no space is `None` and no error.
fn if_in_a_space<T>(result: Result<T, ContactError>) -> Result<Option<T>, ContactError> {
    match result {
        Err(ContactError::NoBody { .. } | ContactError::NoSpace {}) => Ok(None),
        result => result.map(Some),
    }
}

type Saved<'a> = (Entity, &'a mut Body, Option<&'a Extra>);

/// Gives a body what a file or a snapshot lacks.
fn adopt<E: Nests<ContactEvent>>(scheduler: &Scheduler<E>, (entity, body, extra): Saved<'_>) {
    if body.owner == entity {
        body.tie = scheduler.tie(entity);
    }
    if let Some(extra) = extra {
        body.extra.get_or_insert_with(|| Arc::new(extra.clone()));
    }
}

fn adopt_all<E: Nests<ContactEvent>>(sim: &mut Sim<E>) {
    let (world, scheduler) = sim.parts();
    let mut lacked_extras = false;
    for (entity, body, extra) in world.query_mut::<Saved<'_>>() {
        lacked_extras |= extra.is_some() && body.extra.is_none();
        adopt(scheduler, (entity, body, extra));
    }
    if lacked_extras {
        // A query may have built an index from the bodies as they were.
        for grid in world.query_mut::<&mut Grid>() {
            *grid.slot() = None;
        }
    }
}

/// Does what `despawning` would have, for a body that went through hecs.
fn dropped<E: Nests<ContactEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    dropped: &Dropped,
) -> Result<(), crate::Error> {
    for gone in dropped.get::<Departure>(entity) {
        let (world, scheduler) = sim.parts();
        // A clone of it may have taken its place.
        if let Ok(found) = world.query_one_mut::<Saved<'_>>(entity)
            && found.1.is(gone.space, gone.tag)
        {
            adopt(scheduler, found);
            continue;
        }
        match Planner::run(sim, gone.space, |it| it.forget(gone.tag, &gone.links)) {
            Ok(()) | Err(ContactError::NoSpace {}) => tell_all_left(sim, entity, &gone.inside),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn tell_all_left<E: Nests<ContactEvent>>(sim: &mut Sim<E>, sensor: Entity, inside: &[Entity]) {
    for &body in inside {
        tell(sim, Contact::Left { sensor, body });
    }
}

fn tell<E: Nests<ContactEvent>>(sim: &mut Sim<E>, contact: Contact) {
    let entity = match contact {
        Contact::Hit(hit) => hit.a,
        Contact::Entered { sensor, .. } | Contact::Left { sensor, .. } => sensor,
    };
    if let Some(layer) = sim.layer::<ContactLayer<E>>() {
        let news = (layer.news)(contact);
        sim.tell(entity, news);
    }
}

/// Leaves nothing of the entity's body but its component, and says whether it had one. If that was a
/// sensor, tells that all who had entered it have left, since it has no later event that could.
pub(super) fn detach<E: Nests<ContactEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
) -> Result<bool, ContactError> {
    let inside = if_in_a_space(Planner::run_on(sim, entity, |planner, tag| {
        let body = body_mut(planner.world, entity)?;
        body.tie = Tie::default();
        let gone = body.departure();
        planner.forget(tag, &gone.links).map(|()| gone.inside)
    }))?;
    tell_all_left(sim, entity, inside.as_deref().unwrap_or_default());
    Ok(inside.is_some())
}
