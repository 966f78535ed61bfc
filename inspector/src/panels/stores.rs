//! A store's goods and line, and what an entity waits for and holds at stores.

use egui::Ui;
use hecs_desk::hecs::Entity;
use hecs_desk::store::{Deal, DealState, Store};

use crate::look;
use crate::source::Source;

const MOST_LINES: usize = 20;

/// Returns the entity that was clicked.
pub(super) fn show(
    ui: &mut Ui,
    source: &dyn Source,
    entity: Entity,
    deals: &[Deal],
) -> Option<Entity> {
    if let Ok(store) = source.world().get::<&Store>(entity) {
        ui.label(format!(
            "It holds {} of at most {}",
            store.total(),
            store.capacity()
        ));
        for (good, count) in store.goods().filter(|it| !it.0.is_empty()).take(MOST_LINES) {
            ui.label(format!("    {count} {good}"));
        }
    }
    let mut links = Vec::new();
    for deal in deals.iter().take(MOST_LINES) {
        links.push(match deal.entity == entity {
            true => (
                format!("It {} at {}", words(deal), source.label(deal.store)),
                deal.store,
            ),
            false => (
                format!("{} {}", source.label(deal.entity), words(deal)),
                deal.entity,
            ),
        });
    }
    let mut clicked = None;
    for (line, target) in links {
        clicked = clicked.or(look::link(ui, line, ui.visuals().hyperlink_color).then_some(target));
    }
    if deals.len() > MOST_LINES {
        look::note(
            ui,
            format!(
                "and {} more",
                look::count((deals.len() - MOST_LINES) as u64)
            ),
        );
    }
    clicked
}

fn words(deal: &Deal) -> String {
    let verb = match deal.state {
        DealState::Claimed => "has claimed",
        DealState::Served => "is about to get",
        DealState::Held => "is held, and keeps its place for",
        _ => "waits for",
    };
    format!("{verb} {}", crate::why::goods(deal))
}
