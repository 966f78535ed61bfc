//! The figures, each about one unit wide and facing right.

use hecs_desk::contact::{DVec2, dvec2};

use super::pen::{Pen, spokes};
use crate::egui::Color32;
use crate::paint::palette;
use crate::scenes::defence::rules::{Design, Species, Weapon};

pub(super) const GOLD: Color32 = palette::YELLOW;
pub(super) const ICE: Color32 = Color32::from_rgb(140, 222, 255);
pub(super) const VENOM: Color32 = Color32::from_rgb(176, 240, 70);
const SHADOW: Color32 = Color32::from_black_alpha(60);
const INK: Color32 = Color32::from_rgb(26, 26, 36);
const STONE: Color32 = Color32::from_rgb(150, 156, 172);
const WOOD: Color32 = Color32::from_rgb(112, 72, 44);

pub(super) fn shade(colour: Color32, share: f32) -> Color32 {
    colour.lerp_to_gamma(INK, share)
}

fn light(colour: Color32, share: f32) -> Color32 {
    colour.lerp_to_gamma(Color32::WHITE, share)
}

pub(super) fn weapon_colour(weapon: Weapon) -> Color32 {
    match weapon {
        Weapon::Crossbow => Color32::from_rgb(255, 184, 92),
        Weapon::Frost => ICE,
        Weapon::Poison => VENOM,
    }
}

pub(super) fn species_colour(species: Species) -> Color32 {
    match species {
        Species::Grunt => Color32::from_rgb(226, 78, 78),
        Species::Runner => Color32::from_rgb(255, 128, 40),
        Species::Mite => Color32::from_rgb(236, 96, 176),
        Species::Beetle => Color32::from_rgb(92, 108, 160),
        Species::Troll => Color32::from_rgb(150, 92, 214),
    }
}

/// `recoil` runs from 1 just after a shot to 0.
pub(super) fn tower(
    pen: &mut Pen<'_>,
    design: Design,
    facing: DVec2,
    recoil: f64,
    colour: Color32,
) {
    let rim = [STONE, light(STONE, 0.6), GOLD][usize::from(design.upgrades.min(2))];
    pen.regular((0.05, -0.07), 0.47, 8, SHADOW);
    pen.regular((0.0, -0.03), 0.47, 8, shade(rim, 0.55));
    pen.regular((0.0, 0.02), 0.46, 8, rim);
    pen.regular((0.0, 0.02), 0.38, 8, shade(STONE, 0.72));
    for pip in 0..design.upgrades.min(2) {
        let x = 0.2 * f64::from(pip) - 0.1 * f64::from(design.upgrades - 1);
        pen.disc((x, -0.4), 0.1, INK);
        pen.disc((x, -0.4), 0.07, GOLD);
    }
    pen.turn(facing * (0.9 + 0.08 * f64::from(design.upgrades)));
    let back = -0.1 * recoil;
    match design.weapon {
        Weapon::Crossbow => {
            pen.disc((0.0, 0.0), 0.2, WOOD);
            for side in [1.0, -1.0] {
                let tip = (back + 0.02, 0.38 * side);
                pen.bar(
                    tip,
                    (back - 0.2 * (1.0 - recoil), 0.0),
                    0.025,
                    light(colour, 0.7),
                );
                pen.bar((back + 0.24, 0.0), (back + 0.18, 0.22 * side), 0.09, colour);
                pen.bar((back + 0.19, 0.2 * side), tip, 0.07, colour);
            }
            pen.bar(
                (back - 0.28, 0.0),
                (back + 0.3, 0.0),
                0.11,
                shade(colour, 0.25),
            );
            let head = [(0.48, 0.0), (0.28, 0.09), (0.28, -0.09)];
            pen.polygon(head.map(|(x, y)| (x + back, y)), light(colour, 0.8));
        }
        Weapon::Frost => {
            pen.disc((0.0, 0.0), 0.3 + 0.15 * recoil, colour.gamma_multiply(0.25));
            for spoke in spokes(6, 0.0) {
                let (waist, side) = (spoke * 0.2, spoke.perp() * 0.08);
                pen.polygon(
                    [DVec2::ZERO, waist + side, spoke * 0.4, waist - side],
                    colour,
                );
            }
            pen.regular((0.0, 0.0), 0.12, 6, light(colour, 0.85));
        }
        Weapon::Poison => {
            pen.bar((back, 0.0), (back + 0.42, 0.0), 0.18, shade(colour, 0.5));
            pen.bar(
                (back + 0.36, 0.0),
                (back + 0.45, 0.0),
                0.25,
                shade(colour, 0.2),
            );
            pen.disc((back, 0.0), 0.28, shade(colour, 0.5));
            pen.disc((back, 0.0), 0.22, colour);
            for (x, y, radius) in [
                (-0.07, 0.07, 0.06),
                (0.08, -0.02, 0.04),
                (-0.03, -0.1, 0.03),
            ] {
                pen.disc((back + x, y), radius, light(colour, 0.7));
            }
        }
    }
}

/// Its body has a radius of 1. `stride` swings between -1 and 1 as it walks.
pub(super) fn creep(pen: &mut Pen<'_>, species: Species, stride: f64, colour: Color32) {
    let dark = shade(colour, 0.6);
    for side in [1.0, -1.0] {
        let swing = 0.4 * stride * side;
        match species {
            Species::Beetle | Species::Mite => {
                for (x, swing) in [(-0.75, swing), (0.0, -swing), (0.75, swing)] {
                    pen.bar((x * 0.4, 0.0), (x + swing * 0.6, 1.3 * side), 0.2, dark);
                }
            }
            Species::Troll => pen.disc((0.2 + swing, 0.95 * side), 0.38, dark),
            Species::Grunt | Species::Runner => pen.disc((swing, 0.85 * side), 0.34, dark),
        }
    }
    if species == Species::Runner {
        pen.polygon(
            [(-2.1, 0.3 * stride), (-0.3, 0.85), (-0.3, -0.85)],
            shade(colour, 0.25),
        );
    }
    pen.disc((0.0, 0.0), 1.05, dark);
    pen.disc((0.0, 0.0), 0.88, colour);
    pen.disc((-0.2, 0.0), 0.5, light(colour, 0.18));
    if species == Species::Beetle {
        pen.bar((-0.95, 0.0), (0.3, 0.0), 0.12, dark);
        pen.bar((0.25, 0.88), (0.25, -0.88), 0.16, light(colour, 0.6));
    }
    for side in [1.0, -1.0] {
        if species == Species::Troll {
            let horn = [(0.35, 0.8), (0.75, 0.5), (1.35, 0.85)];
            pen.polygon(horn.map(|(x, y)| (x, y * side)), light(GOLD, 0.7));
        }
        pen.disc((0.5, 0.32 * side), 0.26, Color32::WHITE);
        pen.disc((0.59, 0.32 * side), 0.14, INK);
    }
}

pub(super) fn shot(pen: &mut Pen<'_>, weapon: Weapon, colour: Color32) {
    pen.polygon(
        [(-0.55, 0.0), (0.0, 0.07), (0.0, -0.07)],
        colour.gamma_multiply(0.55),
    );
    match weapon {
        Weapon::Crossbow => {
            pen.bar((-0.25, 0.0), (0.0, 0.0), 0.05, WOOD);
            pen.polygon(
                [(0.16, 0.0), (-0.03, 0.08), (-0.03, -0.08)],
                light(colour, 0.8),
            );
        }
        Weapon::Frost | Weapon::Poison => {
            pen.disc((0.0, 0.0), 0.13, colour);
            pen.disc((0.02, 0.0), 0.07, light(colour, 0.8));
        }
    }
}

/// `variety` picks among a few sizes and shades.
pub(super) fn tree(pen: &mut Pen<'_>, variety: u8) {
    let leaves = match variety % 7 {
        0 => Color32::from_rgb(150, 128, 52),
        1 | 4 => Color32::from_rgb(50, 116, 70),
        _ => Color32::from_rgb(36, 96, 68),
    };
    pen.turn(DVec2::X * (0.8 + 0.06 * f64::from(variety % 5)));
    pen.disc((0.08, -0.1), 0.44, SHADOW);
    for spoke in spokes(6, f64::from(variety)) {
        pen.disc(spoke * 0.24, 0.22, shade(leaves, 0.3));
    }
    for spoke in spokes(5, f64::from(variety) * 2.0) {
        pen.disc(dvec2(-0.04, 0.05) + spoke * 0.16, 0.19, leaves);
    }
    pen.disc((-0.1, 0.12), 0.14, light(leaves, 0.13));
}

pub(super) fn cave(pen: &mut Pen<'_>) {
    pen.regular((0.0, -0.08), 0.72, 7, SHADOW);
    for (x, y, radius) in [(-0.15, 0.5, 0.33), (-0.15, -0.5, 0.33), (-0.05, 0.0, 0.5)] {
        pen.regular((x, y), radius + 0.04, 7, shade(STONE, 0.65));
        pen.regular((x - 0.02, y + 0.03), radius - 0.04, 7, shade(STONE, 0.4));
    }
    pen.disc((0.16, 0.0), 0.37, INK);
    for y in [0.1, -0.1] {
        pen.disc((0.2, y), 0.04, palette::RED);
    }
}

/// `flutter` swings between -1 and 1. A keep that has fallen flies no flag.
pub(super) fn keep(pen: &mut Pen<'_>, roof: Color32, flutter: Option<f64>) {
    pen.regular((0.1, -0.12), 0.95, 4, SHADOW);
    pen.regular((0.0, 0.0), 0.8, 4, STONE);
    pen.regular((0.0, 0.0), 0.6, 4, shade(STONE, 0.55));
    pen.bar((-0.6, 0.0), (-0.4, 0.0), 0.4, WOOD);
    for corner in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let centre = DVec2::from(corner) * 0.5;
        pen.disc(centre, 0.24, shade(STONE, 0.45));
        pen.disc(centre, 0.21, light(STONE, 0.35));
        pen.disc(centre, 0.13, shade(roof, 0.2));
    }
    pen.regular((0.0, 0.0), 0.36, 4, shade(roof, 0.25));
    pen.polygon([(-0.255, -0.255), (-0.255, 0.255), (0.255, 0.255)], roof);
    if let Some(flutter) = flutter {
        pen.bar((0.0, 0.0), (0.0, 0.95), 0.05, light(STONE, 0.7));
        pen.polygon(
            [(0.02, 0.95), (0.02, 0.65), (0.5, 0.8 + 0.05 * flutter)],
            GOLD,
        );
    }
}

pub(super) fn heart(pen: &mut Pen<'_>) {
    pen.disc((-0.2, 0.15), 0.25, palette::RED);
    pen.disc((0.2, 0.15), 0.25, palette::RED);
    pen.polygon(
        [(-0.39, -0.02), (0.0, 0.2), (0.39, -0.02), (0.0, -0.43)],
        palette::RED,
    );
}

pub(super) fn coin(pen: &mut Pen<'_>) {
    pen.disc((0.0, 0.0), 0.43, shade(GOLD, 0.3));
    pen.disc((0.0, 0.0), 0.34, GOLD);
    pen.bar((0.0, -0.18), (0.0, 0.18), 0.11, shade(GOLD, 0.3));
}
