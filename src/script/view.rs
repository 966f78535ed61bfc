//! Reading where an entity's scripts are.

use hecs::EntityRef;

use super::__support::Shown;
use super::ScriptEventKind;
use super::frames::Running;
use crate::Event;

/// Where one script is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The script's name.
    pub script: &'static str,
    /// The name of its wait, or `start`.
    pub place: &'static str,
    /// The source file.
    pub file: &'static str,
    /// The line of its wait.
    pub line: u32,
    /// Whether it is held up by a later one that it has not called.
    pub is_interrupted: bool,
    /// The kind of its wait's event. In a `sleep`, give it to [`remaining`](crate::Scheduled::remaining),
    /// [`progress`](crate::Scheduled::progress) or [`retime`](crate::Timers::retime).
    pub timer: ScriptEventKind,
}

/// The entity's scripts, from the one that was started to the one that goes on next. Each was called by the
/// one before it, or has interrupted that. One that is running is left out.
pub fn stack<E: Event>(entity: EntityRef<'_>) -> impl DoubleEndedIterator<Item = Status> {
    let running = entity.get::<&Running<E>>();
    let frames = running.as_ref().map_or(&[][..], |it| &it.frames);
    let last_run = frames.iter().rposition(|it| !it.is_called).unwrap_or(0);
    (0..frames.len()).filter_map(move |index| {
        let frame = &running.as_ref()?.frames[index];
        let code = &frame.code.as_ref()?.0;
        let outline = code.outline();
        let place = &outline.places[code.show(&mut Shown::new())];
        Some(Status {
            script: outline.name,
            place: place.name,
            file: outline.file,
            line: place.line,
            is_interrupted: index < last_run,
            timer: ScriptEventKind::Resume(frame.id, 0),
        })
    })
}

/// The locals that the script at this index of the [`stack`] still needs: their names, and what `Debug` prints.
pub fn locals<E: Event>(entity: EntityRef<'_>, index: usize) -> Vec<(&'static str, String)> {
    let (running, mut shown) = (entity.get::<&Running<E>>(), Shown::new());
    let code = running
        .as_ref()
        .and_then(|it| it.frames.get(index)?.code.as_ref());
    code.map(|code| code.0.show(&mut shown));
    shown
        .iter()
        .map(|(name, value)| (*name, format!("{value:?}")))
        .collect()
}
