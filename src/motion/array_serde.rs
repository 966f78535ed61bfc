//! serde has no implementation for arrays of generic length, so they go as sequences.

use serde::{Deserialize, Deserializer, Serializer, de::Error};

pub(super) fn serialize<S: Serializer, const N: usize>(
    array: &[f64; N],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(array)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<[f64; N], D::Error> {
    Vec::deserialize(deserializer)?
        .try_into()
        .map_err(|found: Vec<f64>| {
            let found = found.len();
            D::Error::custom(format_args!("a vector has {found} numbers instead of {N}"))
        })
}
