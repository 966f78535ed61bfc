//! How one ball moves. Both loops use these rules.

use hecs_desk::Time;
use hecs_desk::motion::Motion;

use super::room::{HEIGHT, WIDTH};

const GRAVITY: f64 = 9.81;
/// The share of its speed that a ball keeps in a bounce.
const RESTITUTION: f64 = 0.68;
const AIR_DRAG: f64 = 0.12;
const ROLLING_DRAG: f64 = 1.3;
/// A ball that leaves the floor more slowly than this rolls instead, so that the bounces end.
const LEAST_BOUNCE: f64 = 0.7;
const LEAST_ROLL: f64 = 0.15;
/// Times are rounded to a tick, so a ball may stop this short of a wall.
const TOUCH: f64 = 1e-6;

/// Brings a ball up to `now`, bounces it off any wall that it has reached, and works out the drag anew.
pub(super) fn sample(motion: &mut Motion<2>, radius: f64, now: Time) {
    let (mut position, mut velocity) = (motion.position_at(now), motion.velocity_at(now));
    for (axis, side) in [WIDTH, HEIGHT].into_iter().enumerate() {
        let hits_low = position[axis] <= radius + TOUCH && velocity[axis] < 0.0;
        let hits_high = position[axis] >= side - radius - TOUCH && velocity[axis] > 0.0;
        if hits_low || hits_high {
            velocity[axis] *= -RESTITUTION;
        }
        position[axis] = position[axis].clamp(radius, side - radius);
    }

    let ([x, y], [across, up]) = (position, velocity);
    *motion = if y > radius + TOUCH || up >= LEAST_BOUNCE {
        Motion::new(now, position, velocity)
            .with_acceleration([-AIR_DRAG * across, -GRAVITY - AIR_DRAG * up])
    } else if across.abs() >= LEAST_ROLL {
        Motion::new(now, [x, radius], [across, 0.0])
            .with_acceleration([-ROLLING_DRAG * across, 0.0])
    } else {
        Motion::new(now, [x, radius], [0.0, 0.0])
    };
}

/// When the ball next touches a wall, the floor or the ceiling, if it keeps its course.
pub(super) fn next_wall(motion: &Motion<2>, radius: f64, now: Time) -> Option<Time> {
    let (low, high) = ([radius, radius], [WIDTH - radius, HEIGHT - radius]);
    let walls = [
        (low, [1.0, 0.0]),
        (low, [0.0, 1.0]),
        (high, [-1.0, 0.0]),
        (high, [0.0, -1.0]),
    ];
    walls
        .into_iter()
        .filter_map(|(point, normal)| motion.reaches_plane(now, point, normal))
        .min()
}
