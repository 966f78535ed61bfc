//! Ticks times or over a float, exactly. `f64` arithmetic would lose ticks after 29 days.

/// `factor`, which is not negative, as `mantissa * 2^exponent`.
#[inline]
fn decompose(factor: f64) -> (u128, i32) {
    let bits = factor.to_bits();
    let fraction = u128::from(bits & ((1 << 52) - 1));
    match (bits >> 52) as i32 & 0x7ff {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

/// `value * 2^bits`, unless that overflows.
#[inline]
fn shifted_up(value: u128, bits: u32) -> Option<u128> {
    match value {
        0 => Some(0),
        _ => (bits <= value.leading_zeros()).then(|| value << bits),
    }
}

/// `ticks * factor` to the nearest whole number, saturating.
#[inline]
pub(crate) fn multiply(ticks: u64, factor: f64) -> u128 {
    let (mantissa, exponent) = decompose(factor);
    let product = u128::from(ticks) * mantissa;
    let bits = exponent.unsigned_abs();
    if exponent >= 0 {
        return shifted_up(product, bits).unwrap_or(u128::MAX);
    }
    product.checked_shr(bits - 1).unwrap_or(0).div_ceil(2)
}

/// `ticks / divisor` to the nearest whole number, saturating. The divisor is above 0 and below 2^52.
pub(crate) fn divide(ticks: u128, divisor: f64) -> u64 {
    let (mantissa, exponent) = decompose(divisor);
    shifted_up(ticks, exponent.unsigned_abs() + 1).map_or(u64::MAX, |doubled| {
        saturate((doubled / mantissa).div_ceil(2))
    })
}

#[inline]
pub(crate) const fn saturate(ticks: u128) -> u64 {
    if ticks > u64::MAX as u128 {
        u64::MAX
    } else {
        ticks as u64
    }
}
