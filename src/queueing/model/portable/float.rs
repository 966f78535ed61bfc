//! A float whose functions are those of `libm`.

use std::num::FpCategory;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use rand_distr::num_traits::{Float, FloatConst, Num, NumCast, One, ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Portable(pub(crate) f64);

impl From<Portable> for f64 {
    fn from(number: Portable) -> Self {
        number.0
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Portable {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

/// Methods that give a number, each with the function that computes it from `f64`s.
macro_rules! functions {
    ($($method:ident($($argument:ident),*) = $function:path;)*) => {$(
        fn $method(self $(, $argument: Self)*) -> Self {
            Self($function(self.0 $(, $argument.0)*))
        }
    )*};
}

/// Constants, as `f64` has them in the trait `$source`.
macro_rules! constants {
    ($source:ident: $($name:ident),*) => {$(
        fn $name() -> Self {
            Self(<f64 as $source>::$name())
        }
    )*};
}

/// Methods that only look at the number.
macro_rules! questions {
    ($($method:ident -> $answer:ty),*) => {$(
        fn $method(self) -> $answer {
            Float::$method(self.0)
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);

impl Neg for Portable {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Zero for Portable {
    constants!(Zero: zero);

    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

impl One for Portable {
    constants!(One: one);
}

impl Num for Portable {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self)
    }
}

impl ToPrimitive for Portable {
    fn to_i64(&self) -> Option<i64> {
        self.0.to_i64()
    }

    fn to_u64(&self) -> Option<u64> {
        self.0.to_u64()
    }

    fn to_f64(&self) -> Option<f64> {
        Some(self.0)
    }
}

impl NumCast for Portable {
    fn from<T: ToPrimitive>(number: T) -> Option<Self> {
        number.to_f64().map(Self)
    }
}

impl FloatConst for Portable {
    constants!(FloatConst: E, LN_10, LN_2, LOG10_E, LOG2_E, SQRT_2, FRAC_1_SQRT_2);
    constants!(FloatConst: PI, FRAC_1_PI, FRAC_2_PI, FRAC_2_SQRT_PI);
    constants!(FloatConst: FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, FRAC_PI_8);
}

impl Float for Portable {
    constants!(Float: nan, infinity, neg_infinity, neg_zero);
    constants!(Float: min_value, min_positive_value, max_value, epsilon);

    questions!(is_nan -> bool, is_infinite -> bool, is_finite -> bool, is_normal -> bool);
    questions!(is_sign_positive -> bool, is_sign_negative -> bool);
    questions!(classify -> FpCategory, integer_decode -> (u64, i16, i8));

    // These are exact on every platform.
    functions! {
        floor() = f64::floor;
        ceil() = f64::ceil;
        round() = f64::round;
        trunc() = f64::trunc;
        fract() = f64::fract;
        abs() = f64::abs;
        signum() = f64::signum;
        recip() = f64::recip;
        sqrt() = f64::sqrt;
        max(other) = f64::max;
        min(other) = f64::min;
    }

    functions! {
        mul_add(factor, term) = libm::fma;
        abs_sub(other) = libm::fdim;
        powf(exponent) = libm::pow;
        cbrt() = libm::cbrt;
        hypot(other) = libm::hypot;
        exp() = libm::exp;
        exp2() = libm::exp2;
        exp_m1() = libm::expm1;
        ln() = libm::log;
        ln_1p() = libm::log1p;
        log2() = libm::log2;
        log10() = libm::log10;
        sin() = libm::sin;
        cos() = libm::cos;
        tan() = libm::tan;
        asin() = libm::asin;
        acos() = libm::acos;
        atan() = libm::atan;
        atan2(other) = libm::atan2;
        sinh() = libm::sinh;
        cosh() = libm::cosh;
        tanh() = libm::tanh;
        asinh() = libm::asinh;
        acosh() = libm::acosh;
        atanh() = libm::atanh;
    }

    fn powi(self, exponent: i32) -> Self {
        self.powf(Self(exponent.into()))
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}
