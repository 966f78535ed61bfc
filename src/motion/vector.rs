#[inline]
pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(super) fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

pub(super) fn difference<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    add_scaled(a, b, -1.0)
}

/// `a + b * factor`.
#[inline]
pub(super) fn add_scaled<const N: usize>(a: [f64; N], b: [f64; N], factor: f64) -> [f64; N] {
    std::array::from_fn(|axis| a[axis] + b[axis] * factor)
}

/// The part of `a` that lies in the plane with this `unit` normal. Off a slanted plane it leans out
/// by more than rounding can take back, so that it never points into the plane.
pub(super) fn along_plane<const N: usize>(a: [f64; N], unit: [f64; N]) -> [f64; N] {
    let flatten = |a| add_scaled(a, unit, -dot(a, unit));
    let flat = flatten(flatten(a));
    if length(flat) <= 1e-12 * length(a) {
        [0.0; N]
    } else if unit.iter().filter(|&&part| part != 0.0).count() == 1 {
        flat
    } else {
        add_scaled(flat, unit, 1e-14 * length(flat))
    }
}
