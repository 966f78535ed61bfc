//! What lies over the map: the score, the shop, a tower's menu and the ending.

use hecs_desk::Scheduled;
use hecs_desk::contact::DVec2;

use super::home::{design_at, new_game, takes_orders};
use super::pen::Pen;
use super::{art, words};
use crate::egui::{
    self, Align, Align2, Button, Color32, Id, Layout, Pos2, Rect, RichText, Sense, Stroke,
    StrokeKind, Ui, UiBuilder, vec2,
};
use crate::paint::palette;
use crate::scene::{Actions, Frame};
use crate::scenes::defence::event::{DefenceEvent, Order};
use crate::scenes::defence::map::Cell;
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::orders::call_bonus;
use crate::scenes::defence::rules::{Design, LIVES, WAVES, Weapon};
use crate::scenes::defence::valley::{Outcome, Valley};

/// The heights of the two bars.
pub(super) const TOP: f32 = 38.0;
pub(super) const BOTTOM: f32 = 60.0;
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
    actions: &'a mut Actions<Defence>,
}

pub(super) fn show(
    controls: &mut Controls,
    frame: &Frame<'_, Defence>,
    home: &Valley,
    ui: &mut Ui,
    actions: &mut Actions<Defence>,
) {
    let mut hud = Hud {
        frame,
        home,
        actions,
    };
    let area = ui.max_rect();
    hud.score(&mut bar(ui, area.with_max_y(area.top() + TOP)));
    let mut bottom = bar(ui, area.with_min_y(area.bottom() - BOTTOM));
    if home.autoplay && home.outcome == Outcome::Playing {
        hud.invitation(&mut bottom);
    } else {
        hud.shop(controls, &mut bottom);
    }
    if home.outcome != Outcome::Playing {
        // Not a card, which takes a frame to measure itself: this may be the last frame.
        let place = Rect::from_center_size(area.center(), vec2(324.0, 180.0));
        let mut middle = ui.new_child(UiBuilder::new().max_rect(place));
        backing(ui).show(&mut middle, |ui| hud.ending(ui));
    } else if let Some(cell) = controls.chosen
        && let Some(design) = design_at(frame, home, cell)
    {
        // On the side that has more room.
        let (pivot, gap) = match controls.anchor.x < area.center().x {
            true => (Align2::LEFT_CENTER, 34.0),
            false => (Align2::RIGHT_CENTER, -34.0),
        };
        let at = controls.anchor + vec2(gap, 0.0);
        card(ui, "menu", at, pivot, |ui| hud.menu(ui, cell, design));
    } else if takes_orders(home) && home.towers.is_empty() {
        let at = area.center_top() + vec2(0.0, TOP + 20.0);
        card(ui, "hint", at, Align2::CENTER_TOP, |ui| {
            ui.label(text(
                "Click the grass beside the road to build a tower",
                17.0,
            ));
        });
    }
}

impl Hud<'_> {
    fn order(&mut self, order: Order) {
        self.actions.send(self.frame.model.home, order);
    }

    fn score(&mut self, ui: &mut Ui) {
        let (frame, home) = (self.frame, self.home);
        art::heart(&mut Pen::icon(ui, 24.0));
        ui.label(text(home.lives.to_string(), 21.0));
        ui.add_space(16.0);
        art::coin(&mut Pen::icon(ui, 24.0));
        ui.label(text(home.gold.to_string(), 21.0).color(art::GOLD));

        let middle = ui.max_rect().center();
        let wave = match home.wave {
            0 => "Get ready".to_owned(),
            wave => format!("Wave {wave} of {}", WAVES.len()),
        };
        let font = egui::FontId::proportional(19.0);
        ui.painter()
            .text(middle, Align2::CENTER_CENTER, wave, font, palette::TEXT);

        let timers = frame
            .world
            .get::<&Scheduled<DefenceEvent>>(frame.model.home);
        let Some(bonus) = timers
            .ok()
            .and_then(|timers| call_bonus(&timers, frame.now))
        else {
            return;
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let call = Button::new(text(format!("Call it now for +{bonus} gold (N)"), 14.0));
            if takes_orders(home) && ui.add(call.fill(ACCENT)).clicked() {
                self.order(Order::Call);
            }
            ui.label(format!("Next wave in {} s", bonus + 1));
        });
    }

    fn invitation(&mut self, ui: &mut Ui) {
        // On the right, clear of the console's output.
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            self.play_button(ui, "Play a new game (Enter)");
            let carry_on = Button::new(text("Carry on from here (A)", 15.0));
            if ui.add(carry_on.min_size(vec2(0.0, 40.0))).clicked() {
                self.order(Order::Autoplay(false));
            }
            ui.add_space(8.0);
            ui.label(text("You are watching the built-in player.", 15.0));
        });
    }

    fn play_button(&mut self, ui: &mut Ui, label: &str) {
        let play = Button::new(text(label, 17.0)).fill(ACCENT);
        if ui.add(play.min_size(vec2(190.0, 40.0))).clicked() {
            new_game(self.frame, self.actions);
        }
    }

    fn shop(&mut self, controls: &mut Controls, ui: &mut Ui) {
        let size = vec2(
            (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0,
            BOTTOM - 10.0,
        );
        for (key, weapon) in (1..).zip(Weapon::ALL) {
            let (area, response) = ui.allocate_exact_size(size.max(vec2(1.0, 1.0)), Sense::click());
            if response.clicked() {
                controls.pick(weapon);
            }
            let (design, colour) = (weapon.basic(), art::weapon_colour(weapon));
            let (fill, edge) = match (controls.weapon == weapon, response.hovered()) {
                (true, _) => (palette::FAINT, Stroke::new(2.0, colour)),
                (_, true) => (palette::FAINT, Stroke::new(1.0, palette::WALL)),
                _ => (palette::SURFACE, Stroke::new(1.0, palette::FAINT)),
            };
            let painter = ui.painter_at(area);
            painter.rect(area, 8.0, fill, edge, StrokeKind::Inside);
            let mut inside = row(ui, area.shrink2(vec2(8.0, 0.0)));
            art::tower(
                &mut Pen::icon(&mut inside, 40.0),
                design,
                DVec2::X,
                0.0,
                colour,
            );

            let (name, purpose) = words::weapon(weapon);
            let price = match self.home.gold >= design.worth() {
                true => art::GOLD,
                false => palette::RED,
            };
            let write = |at: Pos2, anchor: Align2, words: &str, size: f32, colour: Color32| {
                painter.text(at, anchor, words, egui::FontId::proportional(size), colour);
            };
            let (left, right) = (
                area.left_top() + vec2(56.0, 0.0),
                area.right_top() - vec2(12.0, 0.0),
            );
            let (first, second) = (vec2(0.0, 16.0), vec2(0.0, 35.0));
            write(left + first, Align2::LEFT_CENTER, name, 16.0, palette::TEXT);
            write(
                left + second,
                Align2::LEFT_CENTER,
                purpose,
                12.0,
                palette::MUTED,
            );
            write(
                right + first,
                Align2::RIGHT_CENTER,
                &format!("{} gold", design.worth()),
                15.0,
                price,
            );
            write(
                right + second,
                Align2::RIGHT_CENTER,
                &format!("key {key}"),
                12.0,
                palette::MUTED,
            );
        }
    }

    fn menu(&mut self, ui: &mut Ui, cell: Cell, design: Design) {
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

    fn ending(&mut self, ui: &mut Ui) {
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
            ui.label(text(title, 40.0).color(colour));
            ui.label(text(story, 15.0));
            ui.label(format!("{} creeps were stopped.", home.kills));
            ui.add_space(10.0);
            self.play_button(ui, "Play again (Enter)");
            ui.add_space(6.0);
        });
    }
}

fn text(words: impl Into<String>, size: f32) -> RichText {
    RichText::new(words).size(size).color(palette::TEXT)
}

/// A strip across the map, which takes the clicks that fall on it.
fn bar(ui: &mut Ui, area: Rect) -> Ui {
    ui.allocate_rect(area, Sense::click_and_drag());
    ui.painter()
        .rect_filled(area, 0.0, palette::BACKGROUND.gamma_multiply(0.92));
    row(ui, area.shrink2(vec2(14.0, 4.0)))
}

fn row(ui: &mut Ui, area: Rect) -> Ui {
    let layout = Layout::left_to_right(Align::Center);
    ui.new_child(UiBuilder::new().max_rect(area).layout(layout))
}

fn card(ui: &Ui, name: &str, at: Pos2, pivot: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(Id::new(("defence", name)))
        .fixed_pos(at)
        .pivot(pivot);
    area.constrain_to(ui.max_rect()).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        backing(ui).show(ui, contents);
    });
}

fn backing(ui: &Ui) -> egui::Frame {
    egui::Frame::popup(ui.style())
        .inner_margin(12)
        .corner_radius(10)
}
