//! Ticks times or over a float, exactly. `f64` arithmetic would lose ticks after 29 days.

use ordered_float::FloatCore;

/// `factor`, which is not negative, as `mantissa * 2^exponent`.
#[inline]
pub(crate) fn decompose(factor: f64) -> (u128, i32) {
    let (mantissa, exponent, _) = factor.integer_decode();
    (mantissa.into(), exponent.into())
}

/// `value * 2^power`, rounded down, saturating.
#[inline]
pub(crate) fn shifted(value: u128, power: i32) -> u128 {
    let bits = power.unsigned_abs();
    if power < 0 || value == 0 {
        value.unbounded_shr(bits)
    } else if bits <= value.leading_zeros() {
        value << bits
    } else {
        u128::MAX
    }
}

/// `ticks * factor` to the nearest whole number, saturating.
#[inline]
pub(crate) fn multiply(ticks: u64, factor: f64) -> u128 {
    match usual(factor) {
        Some((mantissa, shift)) => {
            (((u128::from(ticks) * u128::from(mantissa)) >> (shift - 1)) + 1) >> 1
        }
        None => multiply_any(ticks, factor),
    }
}

/// A factor from 2^-10 up to 2^51 as `mantissa / 2^shift`, which needs no check for overflow.
#[inline(always)]
fn usual(factor: f64) -> Option<(u64, u64)> {
    let (bits, one) = (factor.to_bits(), 1 << 52);
    let shift = (1023 + 52_u64).wrapping_sub(bits >> 52);
    (2..63)
        .contains(&shift)
        .then_some((bits % one + one, shift))
}

#[inline(never)]
fn multiply_any(ticks: u64, factor: f64) -> u128 {
    let (mantissa, exponent) = decompose(factor);
    let product = u128::from(ticks) * mantissa;
    if exponent >= 0 {
        return shifted(product, exponent);
    }
    shifted(product, exponent + 1).div_ceil(2)
}

/// `ticks / divisor` to the nearest whole number, saturating. The divisor is above 0 and below 2^52.
#[inline]
pub(crate) fn divide(ticks: u128, divisor: f64) -> u64 {
    match (u64::try_from(ticks), usual(divisor)) {
        (Ok(ticks), _) if divisor == 1.0 => ticks,
        (Ok(ticks), Some((mantissa, shift))) => {
            saturate(((u128::from(ticks) << (shift + 1)) / u128::from(mantissa) + 1) >> 1)
        }
        _ => divide_any(ticks, divisor),
    }
}

#[inline(never)]
fn divide_any(ticks: u128, divisor: f64) -> u64 {
    let (mantissa, exponent) = decompose(divisor);
    saturate((shifted(ticks, 1 - exponent) / mantissa).div_ceil(2))
}

#[inline]
pub(crate) const fn saturate(ticks: u128) -> u64 {
    if ticks > u64::MAX as u128 {
        u64::MAX
    } else {
        ticks as u64
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn usual_factors_give_what_any_would() {
        let mut dice = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..100_000 {
            let ticks = dice.random::<u64>() >> dice.random_range(0..64);
            let factor = dice.random_range(1.0..2.0) * 2_f64.powi(dice.random_range(-14..51));
            assert_eq!(multiply(ticks, factor), multiply_any(ticks, factor));
            let ticks = u128::from(ticks);
            assert_eq!(divide(ticks, factor), divide_any(ticks, factor));
        }
    }
}
