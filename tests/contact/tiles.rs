//! Layouts of whole numbers, as tile games have, in which discs fit their gaps exactly.

use hecs_desk::contact::{ContactError, DVec2, Guard, Hit, dvec2};
use hecs_desk::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{GRAVITY, Outline, ball, rect, wall};
use crate::rig::Rig;

const ROOM: DVec2 = dvec2(6.0, 10.0);
/// The overlap allowed, as a share of the radius.
const OVERLAP: f64 = 0.01;
/// What counts as touching is blurred by a millionth of a radius, so a disc may be lifted by that.
const BLUR: f64 = 2e-6;

/// A rig that checks each bounce.
struct Layout {
    rig: Rig,
    discs: Vec<Entity>,
    solids: Vec<Outline>,
    /// The acceleration of every disc.
    gravity: DVec2,
}

impl Layout {
    fn new(gravity: DVec2, solids: &[Shape]) -> Self {
        let mut rig = Rig::with_grid(10.0, 10);
        let solids: Vec<Entity> = solids.iter().map(|&it| rig.add(it)).collect();
        let solids = solids.iter().map(|&it| rig.outline(it)).collect();
        let discs = Vec::new();
        Self {
            rig,
            discs,
            solids,
            gravity,
        }
    }

    fn room(gravity: DVec2, solids: &[Shape]) -> Self {
        Self::new(
            gravity,
            &[&Shape::walls_around(DVec2::ZERO, ROOM), solids].concat(),
        )
    }

    /// Leaves the disc out if its place is taken.
    fn add(&mut self, disc: Shape) {
        match self.rig.try_add(disc.acceleration(self.gravity)) {
            Ok(disc) => self.discs.push(disc),
            Err(error) => assert!(matches!(error, ContactError::Overlap { .. })),
        }
    }

    fn sum<T: std::iter::Sum>(&self, of: impl Fn(&Body, Time) -> T) -> T {
        let now = self.rig.sim.now();
        self.discs
            .iter()
            .map(|&it| of(&self.rig.body(it), now))
            .sum()
    }

    fn energy(&self) -> f64 {
        self.sum(|body, now| {
            let potential = -self.gravity.dot(body.position(now));
            body.mass() * (0.5 * body.velocity_at(now).length_squared() + potential)
        })
    }

    fn momentum(&self) -> DVec2 {
        self.sum(|body, now| body.mass() * body.velocity_at(now))
    }

    /// The least gap from a disc to a solid, or to a disc that is not in `except`.
    fn clearance(&self, disc: Entity, except: &[Entity]) -> f64 {
        let (centre, radius) = (self.rig.position(disc), self.rig.body(disc).radius());
        let others = self.discs.iter().filter(|it| !except.contains(it));
        let to_discs =
            others.map(|&it| centre.distance(self.rig.position(it)) - self.rig.body(it).radius());
        let to_solids = self.solids.iter().map(|it| it.gap(centre, &[DVec2::ZERO]));
        to_discs.chain(to_solids).fold(f64::INFINITY, f64::min) - radius
    }

    fn check_overlaps(&self) -> Result<(), String> {
        for &disc in &self.discs {
            let depth = -self.clearance(disc, &[disc]) / self.rig.body(disc).radius();
            if depth > OVERLAP {
                let (centre, now) = (self.rig.position(disc), self.rig.sim.now());
                return Err(format!("overlap of {depth} radii at {centre}, at {now}"));
            }
        }
        Ok(())
    }

    /// The directions in which nothing but each other can push the two sides of a hit.
    fn free_axes(&self, hit: Hit) -> DVec2 {
        let pair = [hit.a, hit.b];
        if hit.guard == Some(Guard::Stop) || !self.discs.contains(&hit.b) {
            return DVec2::ZERO;
        }
        let is_clear = |&it: &Entity| self.clearance(it, &pair) > 0.02;
        let is_on_floor = |&it: &Entity| {
            let (centre, radius) = (self.rig.position(it), self.rig.body(it).radius());
            // All that is near it is flat, and straight below.
            let is_level = |solid: &Outline| {
                let gap = |shift: DVec2| solid.gap(centre, &[shift]) - radius;
                let [left, right] = [-0.1, 0.1].map(|x| gap(dvec2(x, 0.0)));
                let is_below = gap(dvec2(0.0, 0.1)) > gap(DVec2::ZERO);
                gap(DVec2::ZERO) > 0.02 || (is_below && (left - right).abs() < 1e-12)
            };
            let near = self
                .discs
                .iter()
                .filter(|other| !pair.contains(other))
                .any(|&other| {
                    let reach = radius + self.rig.body(other).radius();
                    centre.distance(self.rig.position(other)) < reach + 0.02
                });
            !near && self.solids.iter().all(is_level)
        };
        if pair.iter().all(is_clear) {
            DVec2::ONE
        } else {
            DVec2::X * f64::from(pair.iter().all(is_on_floor))
        }
    }

    fn bounce(&mut self, hit: Hit, restitution: f64) -> Result<(), String> {
        let (energy, momentum, axes) = (self.energy(), self.momentum(), self.free_axes(hit));
        self.rig.bodies().bounce(hit, restitution).unwrap();
        let now = self.rig.sim.now();
        let lift = self.sum(|body, _| body.mass() * self.gravity.length() * body.radius());
        let gain = self.energy() - energy;
        if gain > BLUR * lift + 1e-12 * energy.abs() {
            return Err(format!(
                "energy grew by {gain} from {energy} at {now}: {hit:?}"
            ));
        }
        let change = (self.momentum() - momentum) * axes;
        if change.length() > 1e-6 {
            return Err(format!("momentum changed by {change} at {now}: {hit:?}"));
        }
        Ok(())
    }

    /// Counts the hits. Overlaps are looked for at each of them, and 20 times a second.
    fn run(&mut self, seconds: f64, restitution: f64) -> Result<usize, String> {
        let mut hits = 0;
        for millis in (50..=(seconds * 1000.0) as u64).step_by(50) {
            while let Some(Contact::Hit(hit)) = self.rig.next(millis as f64 / 1000.0) {
                self.check_overlaps()?;
                self.bounce(hit, restitution)?;
                hits += 1;
                if hits > 100_000 {
                    return Err(format!("stuck at {}", self.rig.sim.now()));
                }
            }
            self.check_overlaps()?;
        }
        Ok(hits)
    }
}

#[test]
fn a_disc_that_just_fits_between_two_boxes_stays_out_of_both() {
    let mut layout = Layout::room(
        GRAVITY,
        &[rect([2.0, 4.0], [4.0, 5.0]), rect([1.0, 1.0], [3.0, 3.0])],
    );
    layout.add(ball(3.5, 3.5, 0.5).velocity(dvec2(-4.0, 4.0)));
    layout.run(10.0, 0.0).unwrap();
}

#[test]
fn two_discs_that_just_fit_under_a_box_gain_no_speed() {
    let mut layout = Layout::room(GRAVITY, &[rect([1.0, 2.0], [4.0, 3.0])]);
    layout.add(ball(1.0, 1.0, 0.5).velocity(dvec2(15.0, -5.0)));
    layout.add(ball(2.5, 1.5, 0.5));
    let energy = layout.energy();
    layout.run(10.0, 0.2).unwrap();
    assert!(layout.discs.len() == 2 && layout.energy() < energy);
}

#[test]
fn a_small_disc_that_slides_under_a_large_one_keeps_their_momentum() {
    let mut layout = Layout::new(GRAVITY, &[wall([-10.0, 0.0], [1000.0, 0.0])]);
    layout.add(ball(0.0, 0.25, 0.25).velocity(dvec2(9.0, 0.0)));
    layout.add(ball(5.0, 2.0, 2.0).velocity(dvec2(5.0, 0.0)));
    assert!((layout.energy() - 75.05).abs() < 1e-9);
    assert!(layout.run(10.0, 0.0).unwrap() > 0);
    assert!(layout.energy() < 75.05);
    assert!((layout.momentum().x - 14.0).abs() < 1e-9);
}

#[test]
fn a_disc_between_two_walls_calms_down() {
    let sides = [0.0, 2.000002].map(|x| wall([x, -100.0], [x, 100.0]));
    let mut layout = Layout::new(DVec2::ZERO, &sides);
    layout.add(Shape::disc(dvec2(1.000001, 0.0), 1.0).velocity(DVec2::ONE));
    // Crossing n takes 2 µs / 0.9ⁿ, so 80 of them follow the first hit within a tenth of a second.
    assert_eq!(layout.run(0.1, 0.9), Ok(81));
    assert_eq!(layout.momentum().y, 1.0);
}

#[test]
fn a_disc_in_a_shaft_of_its_own_width_goes_down_it_after_a_few_hits() {
    for gravity in [DVec2::ZERO, GRAVITY] {
        let mut layout = Layout::new(gravity, &[0.0, 1.0].map(|x| wall([x, -100.0], [x, 100.0])));
        let disc = Shape::disc(dvec2(0.5, 0.0), 0.5).velocity(dvec2(3.0, -1.0));
        layout.add(disc);
        assert!(layout.run(1.0, 0.99).unwrap() < 30);
        assert!(layout.momentum().distance(dvec2(0.0, -1.0) + gravity) < 1e-9);
    }
}

#[test]
fn a_row_between_two_walls_calms_down() {
    let sides = [0.0, 6.000004].map(|x| wall([x, -100.0], [x, 100.0]));
    let mut layout = Layout::new(DVec2::ZERO, &sides);
    for (x, speed) in [(1.000001, 1.0), (3.000002, 0.0), (5.000003, 0.0)] {
        layout.add(Shape::disc(dvec2(x, 0.0), 1.0).velocity(dvec2(speed, 0.0)));
    }
    assert!(layout.run(10.0, 0.9).unwrap() < 1000);
}

#[test]
fn a_disc_that_grazes_the_end_of_a_long_wall_does_not_sink_into_it() {
    for floor in [wall([0.0, 0.0], [1e5, 0.0]), rect([0.0, -1.0], [1e5, 0.0])] {
        let mut layout = Layout::new(DVec2::ZERO, &[floor]);
        // It comes down to the wall's height 5 µm before the wall begins.
        let start = dvec2(-1.000005, 0.5 + 2e-6);
        layout.add(Shape::disc(start, 0.5).velocity(dvec2(1e4, -2e-2)));
        assert_eq!(layout.run(5.0, 0.0), Ok(1));
    }
}

#[test]
fn a_disc_leaves_a_tunnel_of_its_own_height_at_its_speed_and_without_chatter() {
    for roof_end in [3.0, 6.0] {
        for (speed, restitution) in [(0.2, 0.0), (1.0, 0.0), (1.0, 0.5), (1.0, 1.0)] {
            let tunnel = [
                rect([0.0, 0.0], [3.0, 3.0]),
                rect([0.0, 4.0], [roof_end, 5.0]),
            ];
            let mut layout = Layout::new(GRAVITY, &tunnel);
            layout.add(ball(3.0 - speed, 3.5, 0.5).velocity(dvec2(speed, 0.0)));
            let hits = layout.run(3.0, restitution).unwrap();
            assert!(hits < 50, "{hits} hits at {speed}, {restitution}");
            assert!(layout.momentum().x >= speed && layout.momentum().y < -5.0);
        }
    }
}

#[test]
fn discs_on_an_open_floor_keep_their_momentum_however_slow() {
    for restitution in [0.0, 0.5, 1.0] {
        for other in [ball(0.0, 0.5, 0.5), ball(0.5, 1.5, 0.5)] {
            let mut layout = Layout::new(GRAVITY, &[wall([-100.0, 0.0], [100.0, 0.0])]);
            layout.add(ball(1.125, 0.5, 0.5));
            layout.add(other.velocity(dvec2(0.125, 0.0)));
            assert!(layout.run(5.0, restitution).unwrap() > 0);
            assert!((layout.momentum().x - 0.125).abs() < 1e-9);
        }
    }
}

/// Boxes, shelves, ramps and posts on whole numbers, and discs on halves.
fn random_layout(rng: &mut Pcg64) -> Layout {
    let whole = |rng: &mut Pcg64, min: [i32; 2], max: [i32; 2]| {
        DVec2::from([0, 1].map(|axis| f64::from(rng.random_range(min[axis]..=max[axis]))))
    };
    let solid = |rng: &mut Pcg64| {
        let min = whole(rng, [0, 0], [5, 5]);
        let max = min + whole(rng, [1, 1], [3, 2]);
        match rng.random_range(0..8) {
            0 => Shape::wall(min, dvec2(max.x, min.y)),
            1 => Shape::wall(min, max),
            2 => Shape::polygon(&[min, dvec2(max.x, min.y), dvec2(min.x, max.y)]),
            _ => Shape::rect(min, max),
        }
    };
    let solids: Vec<Shape> = (0..rng.random_range(0..6)).map(|_| solid(rng)).collect();
    let gravity = GRAVITY * f64::from(rng.random_ratio(7, 8));
    let mut layout = Layout::room(gravity, &solids);
    let is_mixed = rng.random_ratio(1, 3);
    for _ in 0..rng.random_range(1..8) {
        let sizes = [(0.5, 1.0), (0.25, 1.0), (1.0, 1.0), (0.5, 10.0), (1.0, 4.0)];
        let &(radius, mass) = sizes[..if is_mixed { 5 } else { 1 }].choose(rng).unwrap();
        let top = *[0, 1, 4, 15].choose(rng).unwrap();
        let disc = Shape::disc(whole(rng, [1, 1], [11, 12]) / 2.0, radius).mass(mass);
        layout.add(disc.velocity(whole(rng, [-top; 2], [top; 2])));
    }
    layout
}

#[test]
fn in_random_layouts_nothing_overlaps_and_no_bounce_adds_energy_or_momentum() {
    for seed in 0..2000 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let restitution = *[0.0, 0.0, 0.2, 0.5, 0.9, 1.0].choose(&mut rng).unwrap();
        let result = random_layout(&mut rng).run(4.0, restitution);
        // An elastic disc that is wedged is left to hit 1,000 times before it slides.
        let most = if restitution < 1.0 { 3_000 } else { 10_000 };
        assert!(
            result.as_ref().is_ok_and(|&hits| hits < most),
            "seed {seed}: {result:?}"
        );
    }
}
