//! Where everything is.

use hecs_desk::contact::{DVec2, Shape, dvec2};

/// The board's top right corner. The bottom left, where the cups' doors begin, is the origin.
pub const SIZE: DVec2 = dvec2(36.0, 29.0);
/// The radius of a marble.
pub const MARBLE: f64 = 0.42;
/// The number of cups.
pub const CUPS: u32 = 9;
/// The width and the height of a cup.
pub const CUP: DVec2 = dvec2(SIZE.x / CUPS as f64, 5.5);
/// The height of the wall under the cups that takes marbles away.
pub const DRAIN: f64 = -3.0;
/// Where the marbles come from.
pub const SPOUT: DVec2 = dvec2(SIZE.x / 2.0, SIZE.y - 1.5);
/// The paddle turns at these points. They leave it no room to crush a marble against a side.
pub const TRACK: [DVec2; 2] = [dvec2(6.0, 9.0), dvec2(SIZE.x - 6.0, 9.0)];

const PIN_SPACING: DVec2 = dvec2(2.4, 1.9);

fn polygon(origin: DVec2, corners: &[[f64; 2]]) -> Shape {
    let corners = corners.iter().map(|&corner| origin + DVec2::from(corner));
    Shape::polygon(&corners.collect::<Vec<_>>())
}

/// The sides, the pins and the cups' walls.
pub fn fixtures() -> Vec<Shape> {
    let mut shapes = Vec::new();
    for x in [-0.5, SIZE.x] {
        shapes.push(Shape::rect(dvec2(x, DRAIN), dvec2(x + 0.5, SIZE.y)));
    }
    shapes.push(Shape::rect(dvec2(-0.5, SIZE.y), SIZE + 0.5));
    for row in 0..7 {
        let (y, inset) = (12.8 + PIN_SPACING.y * f64::from(row), row % 2);
        for column in 0..15 - inset {
            let x = PIN_SPACING.x * (f64::from(column) + 0.5 * f64::from(1 + inset));
            shapes.push(Shape::disc(dvec2(x, y), 0.2).immovable());
        }
    }
    // Marbles that slid down a side would all land on one spot, and stand in a column.
    for y in [6.7, 14.7, 18.5, 22.3] {
        for (x, tip) in [(0.0, 0.9), (SIZE.x, -0.9)] {
            shapes.push(polygon(dvec2(x, y), &[[0.0, -0.9], [tip, 0.0], [0.0, 0.9]]));
        }
    }
    for cup in 1..CUPS {
        let (half, top) = (0.15, CUP.y);
        let corners = [
            [-half, -0.3],
            [half, -0.3],
            [half, top],
            [0.0, top + 0.5],
            [-half, top],
        ];
        shapes.push(polygon(dvec2(CUP.x * f64::from(cup), 0.0), &corners));
    }
    shapes
}

/// The floor of a cup.
pub fn door(cup: u32) -> Shape {
    let left = CUP.x * f64::from(cup);
    Shape::rect(dvec2(left, -0.3), dvec2(left + CUP.x, 0.0))
}

/// A range that all marbles pass on their way into this cup, and none on the way into another.
pub fn mouth(cup: u32) -> Shape {
    let centre = dvec2(CUP.x * (f64::from(cup) + 0.5), CUP.y - 1.0);
    Shape::sensor(centre, 0.5 * CUP.x - MARBLE)
}

/// A roof, so that what lands on it slides off.
pub fn paddle() -> Shape {
    let corners = [
        [-4.0, -0.4],
        [-3.6, -0.7],
        [3.6, -0.7],
        [4.0, -0.4],
        [0.0, 0.7],
    ];
    polygon(TRACK[0], &corners)
}
