//! The side panel: who comes next, who is asleep, and the rules.

use hecs_desk::Scheduled;
use hecs_desk::contact::DVec2;

use super::pen::Pen;
use super::{art, words};
use crate::egui::{CollapsingHeader, Ui};
use crate::paint::palette;
use crate::scene::Frame;
use crate::scenes::defence::event::{DefenceEvent, DefenceEventKind};
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::rules::{WAVES, Weapon};
use crate::scenes::defence::valley::{Outcome, Realm, Valley};
use crate::theme;

const RULES: [&str; 5] = [
    "Creeps walk from the cave to your keep. Hold it through all twelve waves.",
    "Pick a tower below the map, and click the grass to build it. Bends are good places.",
    "Click a tower to upgrade or sell it. Kills pay for more.",
    "You can build while paused (Space), and speed things up with =.",
    "V shows the events behind it all: a tower marked zZ has none pending.",
];

pub(super) fn show(frame: &Frame<'_, Defence>, home: &Valley, ui: &mut Ui) {
    let next = WAVES.get(usize::from(home.wave));
    if let Some(columns) = next.filter(|_| home.outcome == Outcome::Playing) {
        let title = format!("Coming in wave {}", home.wave + 1);
        section(ui, "next", title, |ui| {
            for &(species, count) in *columns {
                ui.horizontal(|ui| {
                    let mut pen = Pen::icon(ui, 26.0);
                    pen.turn(DVec2::X * (0.14 + 0.55 * species.traits().radius));
                    art::creep(&mut pen, species, 0.5, art::species_colour(species));
                    let (name, warning) = words::species(species);
                    let plural = if count == 1 { "" } else { "s" };
                    ui.colored_label(palette::TEXT, format!("{count} {name}{plural}"));
                    ui.colored_label(palette::MUTED, warning);
                });
            }
        });
    }
    section(ui, "rules", "How to play".to_owned(), |ui| {
        ui.spacing_mut().item_spacing.y = 7.0;
        for rule in RULES {
            ui.label(rule);
        }
        for weapon in Weapon::ALL {
            let (name, purpose) = words::weapon(weapon);
            let line = format!("{name}: {}.", purpose.to_lowercase());
            ui.colored_label(art::weapon_colour(weapon), line);
        }
    });
    ui.separator();
    let asleep = home.towers.iter().filter(|tower| {
        let timers = frame.world.get::<&Scheduled<DefenceEvent>>(tower.1);
        timers.is_ok_and(|timers| !timers.contains(DefenceEventKind::Aim))
    });
    ui.label(format!(
        "Towers asleep: {} of {}",
        asleep.count(),
        home.towers.len()
    ));
    if let Some(realm) = frame.get::<Realm>(frame.model.realm)
        && let count @ 2.. = realm.valleys.len()
    {
        let (won, lost) = (realm.won, realm.lost);
        ui.label(format!(
            "Valleys: {count}, of which {won} held and {lost} fell"
        ));
        ui.label(format!("Entities: {}", frame.world.len()));
    }
}

fn section(ui: &mut Ui, id: &str, title: String, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(theme::title(title));
    header
        .id_salt(id)
        .default_open(true)
        .show_unindented(ui, contents);
}
