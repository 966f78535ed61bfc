//! `Time` and `Span`.

use std::time::Duration;

use hecs_desk::{Span, TICKS_PER_SECOND, Time};
use rand::{RngExt, SeedableRng};

use crate::rig::{at, ms};

const LAST: u64 = u64::MAX - 1;

/// The constructors and readers that the two types share.
macro_rules! conversions {
    ($module:ident, $ty:ident, $end:ident) => {
        mod $module {
            use super::*;

            #[test]
            fn whole_units_are_exact_and_saturate() {
                assert_eq!($ty::default(), $ty::ZERO);
                assert_eq!($ty::from_secs(2).ticks(), 7_056_000_000);
                assert_eq!($ty::from_millis(2).ticks(), 7_056_000);
                assert_eq!($ty::from_micros(2).ticks(), 7_056);
                let most = u64::MAX / TICKS_PER_SECOND;
                assert_eq!($ty::from_secs(most).ticks(), most * TICKS_PER_SECOND);
                assert_eq!($ty::from_secs(most + 1), $ty::$end);
                assert_eq!($ty::from_millis(u64::MAX / 2), $ty::$end);
                assert_eq!($ty::from_micros(u64::MAX / 2), $ty::$end);
            }

            #[test]
            fn floats_go_to_the_nearest_tick() {
                let tick = 1.0 / TICKS_PER_SECOND as f64;
                assert_eq!($ty::from_secs_f64(10.4 * tick).ticks(), 10);
                assert_eq!($ty::from_secs_f64(10.6 * tick).ticks(), 11);
                assert_eq!($ty::from_secs_f64(0.1 + 0.2), $ty::from_millis(300));
                assert_eq!($ty::from_millis(1500).as_secs_f64(), 1.5);
            }

            #[test]
            fn floats_out_of_range_stop_at_the_ends() {
                for low in [-0.0, -1e-30, -5.0, f64::NEG_INFINITY] {
                    assert_eq!($ty::from_secs_f64(low), $ty::ZERO);
                }
                for high in [6e9, f64::MAX, f64::INFINITY] {
                    assert_eq!($ty::from_secs_f64(high), $ty::$end);
                }
                assert_eq!($ty::$end.as_secs_f64(), f64::INFINITY);
                assert!($ty::from_ticks(LAST).as_secs_f64().is_finite());
            }

            #[test]
            #[should_panic(expected = "NaN")]
            fn nan_panics() {
                let _ = $ty::from_secs_f64(f64::NAN);
            }

            #[test]
            fn it_is_shown_in_seconds() {
                let value = $ty::from_millis(1500);
                for text in [format!("{value}"), format!("{value:?}")] {
                    assert!(text.contains("1.5") && !text.contains("1.50"), "{text}");
                }
                let end = $ty::$end.to_string().to_uppercase();
                assert_eq!(end, stringify!($end));
            }
        }
    };
}

conversions!(instant, Time, NEVER);
conversions!(length, Span, FOREVER);

#[test]
fn usual_frame_rates_divide_a_second_exactly() {
    for hz in [24, 25, 30, 50, 60, 90, 120, 144, 240] {
        assert_eq!(Span::hz(hz) * u64::from(hz), Span::from_secs(1));
    }
}

#[test]
fn other_rates_go_to_the_nearest_tick() {
    assert_eq!(Span::hz(11).ticks(), 320_727_273); // from 320,727,272.7
    assert_eq!(Span::hz(13).ticks(), 271_384_615); // from 271,384,615.4
    assert_eq!(Span::hz(u32::MAX).ticks(), 1);
    assert_eq!(Span::hz(0), Span::FOREVER);
}

#[test]
fn a_duration_survives_the_round_trip() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    let range = 165 * 365 * 86_400 * 1_000_000_000_u64;
    let far = (0..10_000).map(|_| rng.random_range(0..range));
    for nanos in (0..1000).chain(far) {
        let duration = Duration::from_nanos(nanos);
        assert_eq!(Duration::from(Span::from(duration)), duration);
    }
    assert_eq!(Span::from(Duration::from_nanos(1)).ticks(), 4); // from 3.528
    assert_eq!(Span::from(Duration::from_nanos(2)).ticks(), 7); // from 7.056
    assert_eq!(Span::from(Duration::MAX), Span::FOREVER);
    assert_eq!(Duration::from(Span::FOREVER), Duration::MAX);
}

#[test]
fn arithmetic_is_exact_in_range() {
    assert_eq!((at(5) + ms(3), at(5) - ms(3)), (at(8), at(2)));
    assert_eq!((ms(5) + ms(3), ms(5) - ms(3)), (ms(8), ms(2)));
    assert_eq!(
        (at(5) - at(3), ms(6) * 3, ms(6) / 3),
        (ms(2), ms(18), ms(2))
    );
    let (mut time, mut span) = (at(5), ms(5));
    time += ms(4);
    time -= ms(1);
    span += ms(4);
    span -= ms(1);
    assert_eq!((time, span), (at(8), ms(8)));
}

#[test]
fn arithmetic_saturates() {
    assert_eq!(at(3) - ms(5), Time::ZERO);
    assert_eq!((at(3) - at(5), ms(3) - ms(5)), (Span::ZERO, Span::ZERO));
    assert_eq!(Time::from_ticks(LAST) + ms(1), Time::NEVER);
    assert_eq!(Span::from_ticks(LAST) + ms(1), Span::FOREVER);
    assert_eq!(ms(1) * u64::MAX, Span::FOREVER);
    assert_eq!(at(3) - Span::FOREVER, Time::ZERO);
    assert_eq!(at(3) - Time::NEVER, Span::ZERO);
}

#[test]
fn never_and_forever_absorb() {
    assert_eq!(Time::NEVER - ms(1), Time::NEVER);
    assert_eq!(Time::NEVER - at(1), Span::FOREVER);
    assert_eq!(Span::FOREVER - ms(1), Span::FOREVER);
    assert_eq!(Span::FOREVER / 2, Span::FOREVER);
    assert_eq!(Span::FOREVER.mul_f64(0.5), Span::FOREVER);
    let (mut time, mut span) = (Time::NEVER, Span::FOREVER);
    time -= ms(1);
    span -= ms(1);
    assert_eq!((time, span), (Time::NEVER, Span::FOREVER));
}

#[test]
fn spans_have_ratios_and_scale() {
    assert_eq!((ms(1).ratio(ms(4)), ms(6).ratio(ms(4))), (0.25, 1.5));
    assert_eq!(ms(1).ratio(Span::FOREVER), 0.0);
    assert_eq!(ms(10).mul_f64(0.3), ms(3));
    assert_eq!(ms(10).mul_f64(-1.0), Span::ZERO);
    assert_eq!(ms(10).mul_f64(1e30), Span::FOREVER);
}

#[test]
fn seconds_convert_as_exact_arithmetic_does_at_every_size() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    let second = u128::from(TICKS_PER_SECOND);
    for power in 10..100 {
        for round in 0..500 {
            // Few bits give exact halves of a tick, which round up.
            let mantissa = (rng.random::<u64>() >> 11 | 1 << 52) >> (round % 53) << (round % 53);
            let secs = mantissa as f64 / (1_u128 << power) as f64;
            let exact = (u128::from(mantissa) * second + (1 << (power - 1))) >> power;
            let span = Span::from_secs_f64(secs);
            assert_eq!(span.ticks(), exact.try_into().unwrap_or(u64::MAX), "{secs}");
            assert_eq!(Span::from_secs_f64(-secs), Span::ZERO);
            if span != Span::FOREVER {
                assert_eq!(span.as_secs_f64(), exact as f64 / second as f64);
            }
        }
    }
}
