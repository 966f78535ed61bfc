//! Telling the layers of what was done past them: through `Timers`, through hecs, or by a rewind.

use hashbrown::HashMap;
use hecs::Entity;

use super::Sim;
use crate::scheduled::Remains;
use crate::scheduler::Change;
use crate::{Error, Event, Scheduled};

pub(super) type Work<E> = fn(&mut Sim<E>) -> Result<(), Error>;

/// What is left of the components that hecs has dropped since the layers were last informed.
#[derive(Default)]
pub(crate) struct Dropped(HashMap<Entity, Vec<Remains>>);

impl Dropped {
    pub(crate) fn get<T: 'static>(&self, entity: Entity) -> impl Iterator<Item = &T> {
        let remains = self.0.get(&entity).into_iter().flatten();
        remains.filter_map(|remains| remains.downcast_ref())
    }
}

impl<E: Event> Sim<E> {
    /// Whether the layers have anything to hear of.
    #[inline]
    pub(super) fn has_changes(&mut self) -> bool {
        !self.scheduler.sim_state().changes.is_empty()
            || self.scheduler.mailbox().has_mail()
            || self.epoch != self.scheduler.epoch
    }

    /// Tells the layers of a rewind, of dropped components, and of what was done through `Timers`.
    #[inline]
    pub(crate) fn inform_layers(&mut self) -> Result<(), Error> {
        match self.has_changes() {
            true => self.follow_changes(),
            false => Ok(()),
        }
    }

    /// [`inform_layers`](Self::inform_layers) where a handler has ended. Each clone of a `Scheduled`
    /// that it made has found its entity by then, and looking for them takes a pass over the world.
    #[inline]
    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        self.check_no_script_runs()?;
        if self.scheduler.mailbox().has_mail() && self.scheduler.mailbox().take_copies() {
            self.scheduler.adopt_strays(&mut self.world);
        }
        self.inform_layers()?;
        self.deferred.take().map_or(Ok(()), |work| work(self))
    }

    /// Has `work` done once where the handler ends, however many changes call for it. Only flows need this.
    pub(crate) fn defer(&mut self, work: Work<E>) {
        self.deferred = Some(work);
        self.scheduler.sim_state().has_more_to_do = true;
    }

    /// A script that runs is out of the world, which is then not whole.
    #[inline]
    pub(crate) fn check_no_script_runs(&self) -> Result<(), Error> {
        self.in_script.map_or(Ok(()), |_| {
            Err(Error::bad_argument(
                "a script cannot step, save, load or roll back its own game; send an event, and do \
                 it in the game's loop",
            ))
        })
    }

    #[inline(never)]
    fn follow_changes(&mut self) -> Result<(), Error> {
        if self.epoch != self.scheduler.epoch {
            self.follow_rewind()?;
        }
        if self.scheduler.mailbox().has_mail() {
            self.follow_drops()?;
        }
        while let Some(change) = self.scheduler.sim_state().changes.pop_front() {
            self.follow_change(change)?;
        }
        Ok(())
    }

    fn follow_change(&mut self, change: Change<E>) -> Result<(), Error> {
        let mut is_taken = false;
        self.each_own(
            |own| own.changed,
            |sim, changed| is_taken |= changed(sim, &change),
        );
        if !is_taken {
            (self.built_in)(self, &change);
        }
        match change {
            Change::Rate(entity) => match self.world.query_one_mut::<&Scheduled<E>>(entity) {
                Ok(scheduled) => {
                    let rate = scheduled.rate();
                    self.each_layer(|sim, hooks| (hooks.rate_changed)(sim, entity, rate))
                }
                Err(_) => Ok(()),
            },
            Change::Adopted(entity) => {
                self.each_layer(|sim, hooks| (hooks.own.adopted)(sim, entity))
            }
            _ => Ok(()),
        }
    }

    /// A layer may drop more while it hears of these, so it goes on until there are none.
    #[cold]
    fn follow_drops(&mut self) -> Result<(), Error> {
        let mut result = Ok(());
        while let Some(remains) = self.scheduler.mailbox().take_remains() {
            let (mut dropped, mut entities) = (Dropped::default(), Vec::new());
            for (entity, remains) in remains {
                let known = dropped.0.entry(entity).or_default();
                entities.extend(known.is_empty().then_some(entity));
                known.push(remains);
            }
            for entity in entities {
                let has_gone = !self.world.contains(entity);
                result = result.and(self.each_layer(|sim, hooks| {
                    (hooks.own.dropped)(sim, entity, &dropped)?;
                    match has_gone.then(|| (hooks.despawning)(sim, entity)) {
                        // It has looked for the components.
                        None | Some(Err(Error::NoSuchEntity {})) => Ok(()),
                        Some(heard) => heard,
                    }
                }));
            }
        }
        result
    }

    /// Takes up a world and a scheduler that may be new to it.
    pub(super) fn adopt_world(&mut self) {
        self.tell_scheduler_of_layers();
        (self.built_in)(self, &Change::NewWorld);
    }

    #[cold]
    fn follow_rewind(&mut self) -> Result<(), Error> {
        self.epoch = self.scheduler.epoch;
        self.adopt_world();
        self.rewind_control();
        self.has_rewind_news = self.rewind_news.is_some();
        self.each_layer(|sim, hooks| (hooks.rewound)(sim))
    }
}
