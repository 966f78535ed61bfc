pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

pub(super) fn difference<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    add_scaled(a, b, -1.0)
}

/// `a + b * factor`.
pub(super) fn add_scaled<const N: usize>(a: [f64; N], b: [f64; N], factor: f64) -> [f64; N] {
    std::array::from_fn(|axis| a[axis] + b[axis] * factor)
}
