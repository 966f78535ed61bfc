//! What the inspector adds to a `Sim`, and takes away again.

use hecs_desk::hecs::Entity;
use hecs_desk::monitor::Monitor;
use hecs_desk::trace::Trace;
use hecs_desk::{Error, Event, Fired, Layer, Sim};

use crate::reader::costs;
use crate::source::{OTHER_KINDS, Rewind};

const TRACED_EVENTS: usize = 100_000;
/// Frames and entities. No game would choose these, so they tell the inspector's monitor from the game's.
const MONITOR_LIMITS: (usize, usize) = (121, usize::MAX - 1);

/// Which of the `Sim`'s watchers are the inspector's. The game may replace one at any time.
pub(crate) struct Watching {
    is_on: bool,
    owns_trace: bool,
    /// The game's own trace was asked to keep events.
    asked_for_events: bool,
}

impl Watching {
    pub(crate) fn start<E: Event>(sim: &mut Sim<E>) -> Self {
        let mut watching = Self {
            is_on: true,
            owns_trace: false,
            asked_for_events: false,
        };
        watching.keep_trace(sim);
        keep_monitor(sim);
        sim.add(Notes::<E>::new());
        watching
    }

    /// Adds or removes what is needed. Returns the rewind, if there was one since the last call.
    pub(crate) fn follow<E: Event>(&mut self, sim: &mut Sim<E>, open: bool) -> Option<Rewind> {
        let was_on = std::mem::replace(&mut self.is_on, open);
        if !was_on && !open {
            return None;
        }
        self.keep_trace(sim);
        keep_monitor(sim);
        if !open {
            self.stop(sim);
            return None;
        }
        if !was_on {
            sim.add(Notes::<E>::new());
            // Anything may have happened meanwhile.
            return Some(rewind(sim, 0, false));
        }
        sim.layer_mut::<Notes<E>>()?.rewind.take()
    }

    fn keep_trace<E: Event>(&mut self, sim: &mut Sim<E>) {
        if let Some(trace) = sim.layer_mut::<Trace<E>>() {
            if !trace.keep_events(true) {
                (self.owns_trace, self.asked_for_events) = (false, true);
            }
        } else {
            let mut trace = Trace::<E>::new(TRACED_EVENTS);
            trace.keep_events(true);
            sim.add(trace);
            self.owns_trace = true;
        }
    }

    fn stop<E: Event>(&mut self, sim: &mut Sim<E>) {
        sim.remove_layer::<Notes<E>>();
        if std::mem::take(&mut self.owns_trace) {
            sim.remove_layer::<Trace<E>>();
        }
        if std::mem::take(&mut self.asked_for_events)
            && let Some(trace) = sim.layer_mut::<Trace<E>>()
        {
            trace.keep_events(false);
        }
        if sim.monitor().map(Monitor::limits) == Some(MONITOR_LIMITS) {
            sim.runner_mut().set_monitor(None);
        }
    }
}

fn keep_monitor<E: Event>(sim: &mut Sim<E>) {
    if sim.monitor().is_none() {
        sim.set_monitor(Monitor::with_limits(MONITOR_LIMITS.0, MONITOR_LIMITS.1));
    }
}

/// Notes what the trace and the monitor do not.
pub(crate) struct Notes<E: Event> {
    /// Since the last frame.
    rewind: Option<Rewind>,
    /// How often each kind has come as news, since the last rewind.
    pub(crate) news: Vec<(E::Kind, u64)>,
}

impl<E: Event> Notes<E> {
    fn new() -> Self {
        let (rewind, news) = (None, Vec::new());
        Self { rewind, news }
    }
}

impl<E: Event> Layer<E> for Notes<E> {
    const WATCHES: bool = false;

    fn watch_news(sim: &mut Sim<E>, fired: &Fired<E>) {
        if let Some(Self { news, .. }) = sim.layer_mut().filter(|_| !fired.event.is_system()) {
            match news.iter().position(|it| it.0 == fired.event.kind()) {
                Some(index) => news[index].1 += 1,
                None => news.extend((news.len() < OTHER_KINDS).then_some((fired.event.kind(), 1))),
            }
        }
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        let mut rewind = rewind(sim, sim.scheduler().world_events(), true);
        if let Some(notes) = sim.layer_mut::<Self>() {
            rewind.kept =
                (notes.rewind.as_ref()).map_or(rewind.kept, |it| it.kept.min(rewind.kept));
            (notes.rewind, notes.news) = (Some(rewind), Vec::new());
        }
        Ok(())
    }
}

fn rewind<E: Event>(sim: &Sim<E>, kept: u64, was_seen: bool) -> Rewind {
    Rewind {
        kept,
        was_seen,
        time: sim.now(),
        costs: costs(sim).map(|(_, cost)| cost).collect(),
    }
}

/// Pauses at the chosen events. It is in the `Sim` only while there are any.
struct Stopper<E: Event> {
    kinds: Vec<E::Kind>,
    entities: Vec<Entity>,
    /// The event in hand, while there are entities that it might visit.
    in_hand: Option<Fired<E>>,
    /// The event that it paused at, with its number. For a visit, the entity is the member.
    hit: Option<(u64, Fired<E>)>,
}

impl<E: Event> Stopper<E> {
    fn stop(&mut self, sim: &mut Sim<E>, fired: Fired<E>) {
        // A seek passes over events on its way to where the user wants to be.
        if sim.seek_progress().is_none() {
            sim.pause();
            self.hit = Some((sim.scheduler().world_events(), fired));
        }
    }
}

impl<E: Event> Layer<E> for Stopper<E> {
    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>) {
        if fired.event.is_system() {
            self.in_hand = None;
        } else if self.entities.contains(&fired.entity) || self.kinds.contains(&fired.event.kind())
        {
            self.in_hand = None;
            self.stop(sim, fired.clone());
        } else if !self.entities.is_empty() {
            self.in_hand = Some(fired.clone());
        }
    }

    fn watch_news(sim: &mut Sim<E>, news: &Fired<E>) {
        let (number, is_seeking) = (
            sim.scheduler().world_events(),
            sim.seek_progress().is_some(),
        );
        if let Some(stopper) = sim
            .layer_mut::<Self>()
            .filter(|_| !is_seeking && !news.event.is_system())
            && (stopper.entities.contains(&news.entity)
                || stopper.kinds.contains(&news.event.kind()))
        {
            stopper.hit.get_or_insert((number, news.clone()));
            sim.pause();
        }
    }

    fn watch_visits(&mut self, sim: &mut Sim<E>, members: &[Entity]) {
        if let Some(&member) = self.entities.iter().find(|it| members.contains(it))
            && let Some(mut fired) = self.in_hand.take()
        {
            (fired.entity, fired.source) = (member, None);
            self.stop(sim, fired);
        }
    }
}

pub(crate) fn set_stops<E: Event>(sim: &mut Sim<E>, kinds: Vec<E::Kind>, entities: Vec<Entity>) {
    if kinds.is_empty() && entities.is_empty() {
        sim.remove_layer::<Stopper<E>>();
    } else {
        sim.add(Stopper::<E> {
            kinds,
            entities,
            in_hand: None,
            hit: None,
        });
    }
}

pub(crate) fn take_hit<E: Event>(sim: &mut Sim<E>) -> Option<(u64, Fired<E>)> {
    sim.layer_mut::<Stopper<E>>()?.hit.take()
}
