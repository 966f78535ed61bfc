//! Makes the distributions of `rand_distr` draw the same numbers in every build.
//!
//! For an `f64` they call `libm` or the platform's maths, which differ in the last bit, according to
//! the features that any crate in the build turns on. But they take any type of float, so they are
//! given one that always calls `libm`.

mod basic_draws;
mod float;

use serde::{Serialize, de::DeserializeOwned};

pub(super) use self::float::Portable;

/// The same distribution with [`Portable`] in place of `f64`. Only its serialised form shows its fields.
pub(super) fn convert<T: DeserializeOwned>(distribution: &impl Serialize) -> T {
    let bytes = postcard::to_stdvec(distribution).expect("a distribution is plain numbers");
    postcard::from_bytes(&bytes).expect("a `Portable` is stored as an `f64`")
}
