//! An entity's scripts: where each waits, and its locals.

use egui::Ui;
use hecs_desk::hecs::Entity;

use crate::look;
use crate::source::{Mark, Source};

const MOST_SCRIPTS: usize = 8;

/// The one that goes on next comes first.
pub(super) fn show(ui: &mut Ui, source: &dyn Source, entity: Entity) {
    let scripts = source.scripts(entity, MOST_SCRIPTS + 1);
    for (status, _) in scripts.iter().take(MOST_SCRIPTS) {
        let (name, place) = (status.script, status.place);
        let file = status.file.rsplit(['/', '\\']).next().unwrap_or_default();
        ui.label(match (place, status.is_interrupted) {
            ("start", _) => format!("Script {name} has yet to start"),
            (_, true) => format!("Script {name} is interrupted in {place}"),
            (_, false) => format!("Script {name} waits in {place}"),
        });
        look::note(ui, format!("    {file}:{}", status.line)).on_hover_text(status.file);
    }
    if scripts.len() > MOST_SCRIPTS {
        look::note(ui, "and more");
    }
}

/// They may be long, so they come last in the panel.
pub(super) fn locals(ui: &mut Ui, source: &dyn Source, entity: Entity) {
    let scripts = source.scripts(entity, MOST_SCRIPTS);
    for (status, locals) in scripts.iter().filter(|it| !it.1.is_empty()) {
        ui.label(format!("Locals of {}", status.script));
        ui.indent(status.timer, |ui| {
            for (name, value) in locals {
                look::note(ui, look::brief(&format_args!("{name} = {value}")));
            }
        });
    }
}

/// A pending event, with its data unless it is a script's.
pub(super) fn describe(source: &dyn Source, mark: &Mark) -> String {
    let kind = source.kind_name(mark.kind);
    words(source, mark.entity, &kind).unwrap_or_else(|| source.describe(mark))
}

/// The kind of an event that is pending for the entity.
pub(super) fn kind_name(source: &dyn Source, entity: Entity, kind: usize) -> String {
    let kind = source.kind_name(kind);
    words(source, entity, &kind).unwrap_or(kind)
}

/// The game's event type need not nest `ScriptEvent`, so a script's event is known by its kind's name.
fn words(source: &dyn Source, entity: Entity, kind: &str) -> Option<String> {
    let (script, _wait) = kind.split_once('(')?.1.rsplit_once(", ")?;
    let mark = script.strip_prefix(&format!("Mark({entity:?}, "));
    let number = mark.or(script.strip_prefix("Resume("))?;
    let timer = format!("Resume({number}, 0)");
    let mut scripts = source.scripts(entity, MOST_SCRIPTS).into_iter();
    let (status, _) = scripts.find(|it| format!("{:?}", it.0.timer) == timer)?;
    Some(match mark {
        Some(_) => format!("{}'s mark", status.script),
        None => format!("{}'s next step", status.script),
    })
}
