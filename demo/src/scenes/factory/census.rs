//! Counting the machines in view, at any zoom.

use hecs_desk::hecs::Entity;

use super::art::{districts_in, middle};
use super::model::Factory;
use super::parts::*;
use super::switching::Scripted;
use crate::paint::Bounds;
use crate::scene::Frame;

/// The districts that are counted in one frame. All of a million machines would hold up the window.
const AT_ONCE: usize = 128;
/// The place in the counts, after those of [`State`], of machines that are unpowered or frozen.
const STOPPED: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Census {
    /// Those of the last whole count.
    pub(super) counts: [u32; 4],
    /// The view and the fingerprint of the run when the latest count began.
    begun: Option<(Bounds, u64)>,
    uncounted: Vec<Entity>,
    so_far: [u32; 4],
}

impl Census {
    /// Counts some more districts. Returns whether the counts are up to date.
    pub(super) fn advance(&mut self, frame: &Frame<'_, Factory>, view: Bounds) -> bool {
        let present = Some((view, frame.sim.scheduler().fingerprint()));
        if self.uncounted.is_empty() {
            if self.begun == present {
                return true;
            }
            self.uncounted.extend(districts_in(frame.model, view));
            (self.begun, self.so_far) = (present, [0; 4]);
        }
        let rest = self.uncounted.len().saturating_sub(AT_ONCE);
        for district in self.uncounted.split_off(rest) {
            self.count(frame, district, view);
        }
        if rest == 0 {
            self.counts = self.so_far;
        }
        rest == 0 && self.begun == present
    }

    fn count(&mut self, frame: &Frame<'_, Factory>, entity: Entity, view: Bounds) -> Option<()> {
        let (district, floor) = (frame.get::<District>(entity)?, frame.get::<Floor>(entity)?);
        for (line, tiles) in (0..).zip(&floor.lines) {
            for (column, tile) in (0..).zip(tiles) {
                let at = middle(frame.model, district.number, line.into(), column.into());
                let seen = tile.filter(|_| view.reaches(at, 0.45));
                match seen.and_then(|it| Machine::read(frame.world.entity(it).ok()?, frame.now)) {
                    Some(_) if district.cut || district.frozen => self.so_far[STOPPED] += 1,
                    Some(machine) => self.so_far[machine.state as usize] += 1,
                    None => {}
                }
            }
        }
        Some(())
    }
}
