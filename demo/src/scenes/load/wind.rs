//! How a ball drifts. All loops use these rules, and keep to the same bound on its step.

use std::f64::consts::PI;

use hecs_desk::Time;
use hecs_desk::motion::Motion;
use hecs_desk::sampling::Activity;

pub(super) const SIZE: [f64; 2] = [20.0, 4.0];
/// Each layer of eddies: how many lie across and up, and its strength.
const EDDIES: [(f64, f64, f64); 3] = [(4.0, 1.0, 2.0), (7.0, 2.0, 0.45), (13.0, 1.0, 0.25)];
/// No wind is faster. A test checks that some is nearly as fast.
pub(super) const TOP_SPEED: f64 = 2.42;
/// The farthest that a ball moves between two visits: what the fastest does in a 60 Hz frame.
pub(super) const STEP_BOUND: f64 = TOP_SPEED / 60.0;
/// The wind towards a wall is at most this many times the distance to it, each second. A test checks
/// that.
pub(super) const INFLOW: f64 = 2.5;

/// The wind at a point. It is the curl of a sum of waves, so it neither gathers balls nor blows
/// them through a wall.
pub(super) fn wind([x, y]: [f64; 2]) -> [f64; 2] {
    EDDIES
        .iter()
        .fold([0.0; 2], |[u, v], &(across, up, strength)| {
            let (kx, ky) = (PI * across / SIZE[0], PI * up / SIZE[1]);
            let ((sin_x, cos_x), (sin_y, cos_y)) = (libm::sincos(kx * x), libm::sincos(ky * y));
            [
                u + strength * ky * sin_x * cos_y,
                v - strength * kx * cos_x * sin_y,
            ]
        })
}

/// One visit: the ball takes its share of the wind where it now is.
pub(super) fn blow(motion: &mut Motion<2>, lightness: f64, now: Time) {
    let [x, y] = motion.position_at(now);
    // Rounding can leave a ball just beyond a wall, where the wind would carry it off.
    let position = [x.clamp(0.0, SIZE[0]), y.clamp(0.0, SIZE[1])];
    *motion = Motion::new(now, position, wind(position).map(|part| part * lightness));
}

/// How soon a ball needs its next visit. In a calm by a wall, one whole step would carry it through.
/// So however slow it is, it is visited before it could cover the distance to a wall.
pub(super) fn activity(motion: &Motion<2>, lightness: f64, now: Time) -> Activity {
    Activity::moving(motion.speed_at(now).max(STEP_BOUND * INFLOW * lightness))
}
