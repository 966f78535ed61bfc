//! Figures as people read them, to three significant digits.

/// `12,300`, `12.3`, `0.0123` or `1.23e-9`.
pub fn number(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    if value < 0.0 {
        return format!("-{}", number(-value));
    }
    let rounded = three_digits(value);
    match rounded.log10().floor() as i32 {
        ..-4 => format!("{rounded:e}"),
        2.. => count(rounded as u64),
        _ => rounded.to_string(),
    }
}

/// `1,234,567`, with every digit.
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A ratio: `2.53x`.
pub fn times(ratio: f64) -> String {
    format!("{}x", number(ratio))
}

/// A share of one: 0.05 is `5%`.
pub fn percent(share: f64) -> String {
    format!("{}%", number(share * 100.0))
}

/// Seconds, in the unit that suits them: `48.2 ns`, `1.5 ms`.
pub fn duration(seconds: f64) -> String {
    let (scale, unit) = match three_digits(seconds) {
        0.0 | 1.0.. => (1.0, "s"),
        1e-3.. => (1e3, "ms"),
        1e-6.. => (1e6, "µs"),
        _ => (1e9, "ns"),
    };
    format!("{} {unit}", number(seconds * scale))
}

/// Bytes, in the decimal unit that suits them: `96 B`, `1.5 MB`.
pub fn bytes(bytes: f64) -> String {
    let (scale, unit) = match three_digits(bytes) {
        1e9.. => (1e9, "GB"),
        1e6.. => (1e6, "MB"),
        1e3.. => (1e3, "kB"),
        _ => (1.0, "B"),
    };
    format!("{} {unit}", number(bytes / scale))
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits() {
        assert_eq!(number(12_345.0), "12,300");
        assert_eq!(number(-0.012_345), "-0.0123");
        assert_eq!(number(1.234e-9), "1.23e-9");
        assert_eq!(count(1_002_003), "1,002,003");
        assert_eq!(percent(0.07), "7%");
    }

    #[test]
    fn rounding_up_moves_to_the_next_unit() {
        assert_eq!(duration(999.4e-9), "999 ns");
        assert_eq!(duration(999.6e-9), "1 µs");
        assert_eq!(bytes(999_999.0), "1 MB");
    }
}
