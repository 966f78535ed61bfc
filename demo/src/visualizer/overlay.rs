//! What the visualizer draws over the world. Each part stops at a count that still reads as a picture.

use hecs_desk::Span;
use hecs_desk::hecs::{Entity, World};

use crate::any_sim::{AnySim, State};
use crate::egui::{Align2, Color32};
use crate::paint::{Painter, palette};
use crate::scene::Marker;

const MOST_RINGS: usize = 400;
const SEARCHED_A_FRAME: usize = 2_048;
const MOST_ARROWS: usize = 60;
/// How many of the newest events are searched for messages.
const MOST_SEARCHED: usize = 20_000;
/// Wall seconds that an arrow lasts.
const ARROW_LIFE: f64 = 0.5;

/// A ring where the last event left each entity, tied to where it is predicted to be.
///
/// To ask every entity of a crowd for its place would take the whole frame. So each frame searches a
/// part of the world, and looks again at those that were found before.
#[derive(Default)]
pub(super) struct Rings {
    found: Vec<Entity>,
    next_batch: usize,
}

impl Rings {
    pub(super) fn draw(&mut self, painter: &mut Painter, sim: &dyn AnySim) {
        let (visible, scale) = (painter.visible(), painter.scale());
        let colour = palette::TEXT.gamma_multiply(0.35);
        let (mut kept, mut drawn) = (0, 0);
        self.search(sim.world());
        self.found.retain(|&entity| {
            let Some(marker) = sim.marker_of(entity).filter(|marker| {
                marker.at != marker.stored
                    && marker.radius * scale > 2.0
                    && visible.reaches(marker.at, marker.radius)
            }) else {
                return false;
            };
            let gap =
                (marker.at[0] - marker.stored[0]).abs() + (marker.at[1] - marker.stored[1]).abs();
            if gap * scale > 2.0 && drawn < MOST_RINGS {
                drawn += 1;
                painter.ring(marker.stored, marker.radius, 1.0, colour);
                painter.line(marker.stored, marker.at, 1.0, colour);
            }
            kept += 1;
            kept <= SEARCHED_A_FRAME
        });
    }

    /// Adds the next part of the world, which is all of a small one.
    fn search(&mut self, world: &World) {
        let enough = self.found.len() + SEARCHED_A_FRAME;
        let mut query = world.query::<Entity>();
        let mut batches = query.iter_batched(256).skip(self.next_batch);
        while self.found.len() <= enough {
            let Some(batch) = batches.next() else {
                self.next_batch = 0;
                break;
            };
            self.found.extend(batch);
            self.next_batch += 1;
        }
        self.found.sort_by_key(|entity| entity.to_bits());
        self.found.dedup();
    }
}

/// A fading arrow for each message that one entity has lately sent another.
pub(super) fn messages(painter: &mut Painter, sim: &dyn AnySim) {
    let (State { now, speed, .. }, visible) = (sim.state(), painter.visible());
    let life = Span::from_secs_f64(ARROW_LIFE * speed);
    let searched = sim.past().take(MOST_SEARCHED);
    let recent = searched.take_while(|event| now - event.time < life);
    let arrows = recent.filter_map(|event| {
        let (from, to) = (sim.marker_of(event.sender?)?, sim.marker_of(event.entity)?);
        visible
            .reaches(to.at, to.radius)
            .then_some((from, to, (now - event.time).ratio(life)))
    });
    for (from, to, age) in arrows.take(MOST_ARROWS) {
        arrow(
            painter,
            from,
            to,
            palette::PURPLE.gamma_multiply(0.85 * (1.0 - age as f32)),
        );
    }
}

fn arrow(painter: &mut Painter, from: Marker, to: Marker, colour: Color32) {
    let length = (to.at[0] - from.at[0]).hypot(to.at[1] - from.at[1]);
    let along = |distance: f64| {
        [0, 1].map(|axis| from.at[axis] + (to.at[axis] - from.at[axis]) * distance / length)
    };
    if length > from.radius + to.radius {
        painter.arrow(along(from.radius), along(length - to.radius), 1.5, colour);
    }
}

/// The selected entity, and the chain of those that it waits for.
pub(super) fn selection(painter: &mut Painter, sim: &dyn AnySim, entity: Entity) {
    let Some(marker) = sim.marker_of(entity) else {
        return;
    };
    let mut last = marker;
    for next in sim
        .chain()
        .iter()
        .skip(1)
        .filter_map(|&it| sim.marker_of(it))
    {
        painter.ring(
            next.at,
            next.radius + 3.0 / painter.scale(),
            2.0,
            palette::ORANGE,
        );
        arrow(
            painter,
            std::mem::replace(&mut last, next),
            next,
            palette::ORANGE,
        );
    }
    let radius = marker.radius + 4.0 / painter.scale();
    painter.ring(marker.at, radius, 2.0, palette::YELLOW);
    let above = [marker.at[0], marker.at[1] + radius + 2.0 / painter.scale()];
    painter.text(
        above,
        Align2::CENTER_BOTTOM,
        sim.label(entity),
        12.0,
        palette::YELLOW,
    );
}
