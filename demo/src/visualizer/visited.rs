//! The line that says how few of the entities are visited.

use hecs_desk::Span;

use crate::any_sim::AnySim;
use crate::scene::Loop;
use crate::theme;

/// One step of a frame loop, which would visit them all. It is simulated time, so the figure does not
/// depend on the frame rate or the speed, and holds after a pause or a seek.
const STEP: Span = Span::hz(60);

/// `None` while nothing watches the run.
pub(crate) fn visited_line(sim: &dyn AnySim) -> Option<String> {
    // The screen and the console are not the scene's.
    let all = sim.world().len().saturating_sub(2);
    let (mut visited, mut seen) = (0, Vec::<u64>::new());
    let is_whole = sim.visited(STEP, &mut |entity| {
        let (word, bit) = (entity.id() as usize / 64, 1 << (entity.id() % 64));
        if word >= seen.len() {
            seen.resize(word + 1, 0);
        }
        visited += u32::from(seen[word] & bit == 0 && sim.world().contains(entity));
        seen[word] |= bit;
    })?;
    let visited = match (sim.loops().running, is_whole) {
        (Loop::Continuous, _) => theme::count(all),
        (_, true) => theme::count(visited),
        (_, false) => format!("at least {}", theme::count(visited)),
    };
    let all = theme::count(all);
    Some(format!(
        "visited {visited} of {all} entities in the last 1/60 s"
    ))
}
