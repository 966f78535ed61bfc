//! What the visualizer reads, from the trace and the world.

use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::trace::Trace;
use hecs_desk::{Span, Time};

use super::{EventOf, Staged, with_frame};
use crate::scene::{Loop, Model, Place, View};
use crate::stage::echo::label;
use crate::visualizer::{Mark, Probe};

impl<V: View> Probe for Staged<V> {
    fn now(&self) -> Time {
        self.sim.now()
    }

    fn world(&self) -> &World {
        self.sim.world()
    }

    fn is_sweeping(&self) -> bool {
        self.model.running_loop(self.sim.world()) == Loop::Continuous
    }

    fn label(&self, entity: Entity) -> String {
        label(self.world(), entity, V::name)
    }

    fn place(&self, entity: EntityRef<'_>) -> Option<Place> {
        with_frame(&self.sim, &self.model, None, self.focus, |frame| {
            self.view.place(frame, entity)
        })
    }

    fn past(&self) -> Box<dyn Iterator<Item = Mark> + '_> {
        let trace = self.sim.layer::<Trace<EventOf<V>>>();
        let entries = trace.into_iter().flat_map(|trace| trace.iter().rev());
        Box::new(entries.map(|entry| Mark {
            time: entry.time,
            entity: entry.entity,
            source: entry.source,
        }))
    }

    fn visited(&self, span: Span, each: &mut dyn FnMut(Entity)) -> bool {
        let Some(trace) = self.sim.layer::<Trace<EventOf<V>>>() else {
            return false;
        };
        let mut is_whole = true;
        for entry in trace.iter().rev() {
            if self.now() - entry.time >= span {
                return is_whole;
            }
            is_whole &= trace.has_visits_from(entry);
            each(entry.entity);
            trace.visits(entry).for_each(&mut *each);
        }
        is_whole && trace.iter().next().is_none_or(|oldest| oldest.number == 1)
    }
}
