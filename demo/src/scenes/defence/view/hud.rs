//! What lies over the map: the score, the shop, a tower's menu and the ending.

use hecs_desk::Scheduled;
use hecs_desk::contact::DVec2;

use super::home::{design_at, new_game, takes_orders};
use super::pen::Pen;
use super::{art, words};
use crate::egui::{
    self, Align, Align2, Button, Color32, Id, Layout, Pos2, Rect, RichText, Sense, Stroke,
    StrokeKind, TopBottomPanel, Ui, UiBuilder, vec2,
};
use crate::paint::palette;
use crate::scene::Frame;
use crate::scenes::defence::event::{DefenceEvent, Order};
use crate::scenes::defence::map::Cell;
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::orders::call_bonus;
use crate::scenes::defence::rules::{Design, LIVES, WAVES, Weapon};
use crate::scenes::defence::valley::{Outcome, Valley};

/// The heights of the two bars.
pub(super) const TOP: f32 = 38.0;
pub(super) const BOTTOM: f32 = 60.0;
/// Bars narrower than this have smaller and fewer words.
const NARROW: f32 = 700.0;
/// The width that an item of the shop needs to say what it is good for.
const WIDE_ITEM: f32 = 296.0;
const ACCENT: Color32 = Color32::from_rgb(40, 104, 190);

/// What the user has picked.
#[derive(Debug, Default)]
pub(super) struct Controls {
    /// What a click on the grass builds.
    pub(super) weapon: Weapon,
    /// The tile of the tower whose menu is open.
    pub(super) chosen: Option<Cell>,
    /// Where that tile is on the screen.
    pub(super) anchor: Pos2,
}

impl Controls {
    pub(super) fn pick(&mut self, weapon: Weapon) {
        (self.weapon, self.chosen) = (weapon, None);
    }
}

struct Hud<'a> {
    frame: &'a Frame<'a, Defence>,
    home: &'a Valley,
    is_narrow: bool,
}

pub(super) fn show(
    controls: &mut Controls,
    frame: &Frame<'_, Defence>,
    home: &Valley,
    ui: &mut Ui,
) {
    let hud = Hud {
        frame,
        home,
        is_narrow: ui.max_rect().width() < NARROW,
    };
    let area = ui.max_rect();
    bar(ui, TopBottomPanel::top("score"), TOP, |ui| hud.score(ui));
    bar(ui, TopBottomPanel::bottom("shop"), BOTTOM, |ui| {
        if home.autoplay && home.outcome == Outcome::Playing {
            hud.invitation(ui);
        } else {
            hud.shop(controls, ui);
        }
    });
    if home.outcome != Outcome::Playing {
        // Not a card, which takes a frame to measure itself: this may be the last frame.
        let size = vec2(324.0, 180.0).min(area.size() - vec2(16.0, 8.0));
        let place = Rect::from_center_size(area.center(), size);
        let mut middle = ui.new_child(UiBuilder::new().max_rect(place));
        backing(ui).show(&mut middle, |ui| hud.ending(ui, size.y < 180.0));
    } else if let Some(cell) = controls.chosen
        && let Some(design) = design_at(frame, home, cell)
    {
        // On the side that has more room.
        let (pivot, gap) = match controls.anchor.x < area.center().x {
            true => (Align2::LEFT_CENTER, 34.0),
            false => (Align2::RIGHT_CENTER, -34.0),
        };
        let at = controls.anchor + vec2(gap, 0.0);
        card(ui, area, at, pivot, |ui| hud.menu(ui, cell, design));
    } else if takes_orders(home) && home.towers.is_empty() {
        hint(ui, "Click the grass beside the road to build a tower");
    }
}

impl Hud<'_> {
    fn order(&self, order: Order) {
        self.frame.send(self.frame.model.home, order);
    }

    fn score(&self, ui: &mut Ui) {
        let (frame, home) = (self.frame, self.home);
        let (size, gap) = if self.is_narrow {
            (15.0, 2.0)
        } else {
            (21.0, 16.0)
        };
        ui.spacing_mut().item_spacing.x = size / 4.0;
        art::heart(&mut Pen::icon(ui, size + 3.0));
        ui.label(text(home.lives.to_string(), size));
        ui.add_space(gap);
        art::coin(&mut Pen::icon(ui, size + 3.0));
        ui.label(text(home.gold.to_string(), size).color(art::GOLD));
        ui.add_space(2.0 * gap);
        let wave = match (home.wave, self.is_narrow) {
            (0, _) => "Get ready".to_owned(),
            (wave, true) => format!("Wave {wave}/{}", WAVES.len()),
            (wave, false) => format!("Wave {wave} of {}", WAVES.len()),
        };
        ui.label(text(wave, size - 2.0));

        let timers = frame.get::<Scheduled<DefenceEvent>>(frame.model.home);
        let Some(bonus) = timers.and_then(|timers| call_bonus(&timers, frame.now)) else {
            return;
        };
        let left = bonus + 1;
        let (call, countdown) = match self.is_narrow {
            true => (format!("Call +{bonus}"), format!("{left} s")),
            false => (
                format!("Call it now for +{bonus} gold (N)"),
                format!("Next wave in {left} s"),
            ),
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let call = Button::new(text(call, 14.0)).fill(ACCENT);
            if takes_orders(home) && ui.add(call.min_size(vec2(0.0, 28.0))).clicked() {
                self.order(Order::Call);
            }
            ui.label(countdown);
        });
    }

    fn invitation(&self, ui: &mut Ui) {
        const WATCHING: &str = "You are watching the built-in player.";
        let area = ui.max_rect();
        let (labels, size, buttons) = match self.is_narrow {
            true => {
                let font = egui::FontId::proportional(12.0);
                let (at, anchor) = (area.right_top(), Align2::RIGHT_TOP);
                ui.painter().text(at, anchor, WATCHING, font, palette::TEXT);
                let labels = ["Play a new game", "Carry on from here"];
                (labels, 14.0, area.with_min_y(area.top() + 17.0))
            }
            false => {
                ui.label(text(WATCHING, 15.0));
                let labels = ["Play a new game (Enter)", "Carry on from here (A)"];
                (labels, 16.0, area.shrink2(vec2(0.0, 6.0)))
            }
        };
        let layout = Layout::right_to_left(Align::Center);
        let mut ui = ui.new_child(UiBuilder::new().max_rect(buttons).layout(layout));
        let [play, carry_on] = labels
            .map(|label| Button::new(text(label, size)).min_size(vec2(0.0, buttons.height())));
        if ui.add(play.fill(ACCENT)).clicked() {
            new_game(self.frame);
        }
        if ui.add(carry_on).clicked() {
            self.order(Order::Autoplay(false));
        }
    }

    fn shop(&self, controls: &mut Controls, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 6.0;
        let size = vec2((ui.available_width() - 12.0) / 3.0, BOTTOM - 10.0);
        for (key, weapon) in (1..).zip(Weapon::ALL) {
            let (area, response) = ui.allocate_exact_size(size.max(vec2(1.0, 1.0)), Sense::click());
            if response.clicked() {
                controls.pick(weapon);
            }
            let colour = art::weapon_colour(weapon);
            let (fill, edge) = match (controls.weapon == weapon, response.hovered()) {
                (true, _) => (palette::FAINT, Stroke::new(2.0, colour)),
                (_, true) => (palette::FAINT, Stroke::new(1.0, palette::WALL)),
                _ => (palette::SURFACE, Stroke::new(1.0, palette::FAINT)),
            };
            ui.painter().rect(area, 8.0, fill, edge, StrokeKind::Inside);
            self.item(ui, area, weapon, key);
        }
    }

    /// The picture and the words on one of the shop's buttons.
    fn item(&self, ui: &mut Ui, area: Rect, weapon: Weapon, key: u8) {
        let (design, (name, purpose)) = (weapon.basic(), words::weapon(weapon));
        let (icon, margin, size) = match area.width() < 140.0 {
            true => (24.0, 4.0, 13.0),
            false => (40.0, 8.0, 16.0),
        };
        let mut inside = row(ui, area.shrink2(vec2(margin, 0.0)));
        let colour = art::weapon_colour(weapon);
        art::tower(
            &mut Pen::icon(&mut inside, icon),
            design,
            DVec2::X,
            0.0,
            colour,
        );

        let price = format!("{} gold", design.worth());
        let price_colour = match self.home.gold >= design.worth() {
            true => art::GOLD,
            false => palette::RED,
        };
        let painter = ui.painter_at(area);
        let left = (area.left() + icon + 2.0 * margin, Align2::LEFT_CENTER);
        let right = (area.right() - 12.0, Align2::RIGHT_CENTER);
        let write =
            |(x, anchor): (f32, Align2), line: f32, words: &str, size: f32, colour: Color32| {
                let at = Pos2::new(x, area.top() + 16.0 + 19.0 * line);
                painter.text(at, anchor, words, egui::FontId::proportional(size), colour);
            };
        write(left, 0.0, name, size, palette::TEXT);
        if area.width() < WIDE_ITEM {
            return write(left, 1.0, &price, size - 1.0, price_colour);
        }
        write(left, 1.0, purpose, 12.0, palette::MUTED);
        write(right, 0.0, &price, 15.0, price_colour);
        write(right, 1.0, &format!("key {key}"), 12.0, palette::MUTED);
    }

    fn menu(&self, ui: &mut Ui, cell: Cell, design: Design) {
        let name = words::weapon(design.weapon).0;
        ui.label(text(
            format!("{name}, level {}", design.upgrades.min(2) + 1),
            16.0,
        ));
        ui.label(words::effect(design));
        let button = |label: String, key: &str| {
            Button::new(format!("{label} ({key})")).min_size(vec2(190.0, 26.0))
        };
        if let Some((better, price)) = design.upgraded().zip(design.upgrade_price()) {
            ui.label(
                RichText::new(format!("Next: {}", words::effect(better))).color(palette::GREEN),
            );
            let upgrade = button(format!("Upgrade for {price} gold"), "U").fill(ACCENT);
            if ui.add_enabled(self.home.gold >= price, upgrade).clicked() {
                self.order(Order::Upgrade(cell));
            }
        }
        if ui
            .add(button(format!("Sell for {} gold", design.refund()), "S"))
            .clicked()
        {
            self.order(Order::Sell(cell));
        }
    }

    fn ending(&self, ui: &mut Ui, is_low: bool) {
        let home = self.home;
        let (title, colour, story) = match home.outcome {
            Outcome::Won => (
                "Victory",
                art::GOLD,
                format!("The keep stands, with {} of {LIVES} lives.", home.lives),
            ),
            _ => (
                "Defeat",
                palette::RED,
                format!("The keep fell in wave {} of {}.", home.wave, WAVES.len()),
            ),
        };
        ui.vertical_centered(|ui| {
            ui.label(text(title, if is_low { 20.0 } else { 40.0 }).color(colour));
            ui.label(text(story, 15.0));
            if !is_low {
                ui.label(format!("Creeps stopped: {}", home.kills));
                ui.add_space(10.0);
            }
            let play = Button::new(text("Play again (Enter)", 17.0)).fill(ACCENT);
            if ui.add(play.min_size(vec2(190.0, 40.0))).clicked() {
                new_game(self.frame);
            }
            ui.add_space(6.0);
        });
    }
}

fn text(words: impl Into<String>, size: f32) -> RichText {
    RichText::new(words).size(size).color(palette::TEXT)
}

/// A strip across the map, which takes the clicks that fall on it.
fn bar(ui: &mut Ui, panel: TopBottomPanel, height: f32, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().fill(palette::BACKGROUND.gamma_multiply(0.92));
    let panel = panel.exact_height(height).show_separator_line(false);
    panel.frame(frame).show_inside(ui, |ui| {
        let area = ui.max_rect();
        ui.allocate_rect(area, Sense::click_and_drag());
        let margin = if area.width() < NARROW { 6.0 } else { 14.0 };
        contents(&mut row(ui, area.shrink2(vec2(margin, 4.0))));
    });
}

/// Words at the top of the map. They are only painted, so a click reaches the grass behind them.
fn hint(ui: &Ui, words: &str) {
    let (area, painter) = (ui.available_rect_before_wrap(), ui.painter());
    let font = egui::FontId::proportional((area.width() / 26.0).clamp(9.0, 17.0));
    let words = painter.layout_no_wrap(words.to_owned(), font, palette::TEXT);
    let place = Align2::CENTER_TOP.anchor_size(area.center_top() + vec2(0.0, 16.0), words.size());
    painter.rect_filled(
        place.expand(7.0),
        8.0,
        palette::SURFACE.gamma_multiply(0.85),
    );
    painter.galley(place.min, words, palette::TEXT);
}

fn row(ui: &mut Ui, area: Rect) -> Ui {
    let layout = Layout::left_to_right(Align::Center);
    ui.new_child(UiBuilder::new().max_rect(area).layout(layout))
}

fn card(ui: &Ui, within: Rect, at: Pos2, pivot: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(Id::new("tower's menu"))
        .fixed_pos(at)
        .pivot(pivot);
    area.constrain_to(within).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        backing(ui).show(ui, contents);
    });
}

fn backing(ui: &Ui) -> egui::Frame {
    egui::Frame::popup(ui.style())
        .inner_margin(12)
        .corner_radius(10)
}
