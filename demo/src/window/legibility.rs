//! Finding the text that cannot be read, for the summary of a run.

use std::collections::BTreeSet;

use crate::egui::{Context, Rect, Shape, epaint::ClippedShape};
use crate::paint::Painter;

#[derive(Default)]
pub(super) struct Legibility {
    last_frame: BTreeSet<String>,
    /// Those of two frames running, and so not only of a panel that was finding its size.
    pub(super) faults: BTreeSet<String>,
}

impl Legibility {
    /// Call it when all of a frame has been painted.
    pub(super) fn look(&mut self, context: &Context) {
        let (screen, mut found) = (context.screen_rect(), BTreeSet::new());
        for layer in context.memory(|it| Vec::from_iter(it.layer_ids())) {
            context.graphics(|all| {
                let shapes = all.get(layer).into_iter().flat_map(|it| it.all_entries());
                found.extend(illegible(shapes, screen));
            });
        }
        (self.faults).extend(found.intersection(&self.last_frame).cloned());
        self.last_frame = found;
    }
}

/// The texts that are cut off at a side, too small, or on top of another in their panel.
fn illegible<'a>(shapes: impl Iterator<Item = &'a ClippedShape>, screen: Rect) -> Vec<String> {
    let (mut found, mut earlier) = (Vec::new(), Vec::<(Rect, Rect)>::new());
    for ClippedShape { clip_rect, shape } in shapes {
        // A box of its own, such as the console's, sets its text apart.
        if let Shape::Rect(cover) = shape {
            earlier.retain(|it| !it.1.intersects(cover.rect));
        }
        let Shape::Text(text) = shape else { continue };
        let (area, galley) = (text.visual_bounding_rect().shrink(2.0), &text.galley);
        let room = clip_rect.intersect(screen);
        // What is above or below the room can be scrolled to.
        let is_cut = galley.elided || area.left() < room.left() || area.right() > room.right();
        let mut sizes = galley.job.sections.iter().map(|it| it.format.font_id.size);
        let is_small = sizes.any(|it| it < Painter::SMALLEST_TEXT - 0.5);
        let covers = galley.rows.len() == 1
            && (earlier.iter()).any(|it| it.0 == room && it.1.intersects(area));
        if room.intersects(area) && (is_cut || is_small || covers) {
            found.push(format!(
                "{} (at a width of {})",
                galley.text(),
                screen.width()
            ));
        }
        // The box of a text that wraps has room for others.
        earlier.extend((galley.rows.len() == 1).then_some((room, area)));
    }
    found
}
