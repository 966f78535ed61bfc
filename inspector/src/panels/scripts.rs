//! An entity's scripts: where each waits, and its locals.

use egui::{RichText, Ui};
use hecs_desk::hecs::Entity;

use crate::look;
use crate::source::Source;

const MOST_SCRIPTS: usize = 8;

/// The one that goes on next comes first. Returns whether there is any.
pub(super) fn show(ui: &mut Ui, source: &dyn Source, entity: Entity) -> bool {
    let scripts = source.scripts(entity, MOST_SCRIPTS + 1);
    for (status, locals) in scripts.iter().take(MOST_SCRIPTS) {
        let (name, place) = (status.script, status.place);
        ui.label(match (place, status.is_interrupted) {
            ("start", _) => format!("{name} has yet to start"),
            (_, true) => format!("{name} is interrupted in {place}"),
            (_, false) => format!("{name} waits for {place}"),
        });
        ui.indent(status.timer, |ui| {
            let file = status.file.rsplit(['/', '\\']).next().unwrap_or_default();
            let line = ui.label(RichText::new(format!("{file}:{}", status.line)).weak());
            line.on_hover_text(status.file);
            for (name, value) in locals {
                ui.label(format!(
                    "{name} = {}",
                    look::brief(&format_args!("{value}"))
                ));
            }
        });
    }
    if scripts.len() > MOST_SCRIPTS {
        look::note(ui, "and more");
    }
    !scripts.is_empty()
}
