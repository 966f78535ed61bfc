//! The errors for bytes that were just written, and that do not load as they were.

use std::fmt::Display;

use serde::Serialize;

use super::{Error, Format, digest};

pub(crate) fn compare(
    what: impl Display,
    written: &(impl Serialize + ?Sized),
    read: &(impl Serialize + ?Sized),
) -> Result<(), Error> {
    match digest::is_same(written, read) {
        true => Ok(()),
        false => Err(Error::unwritable(format!(
            "{what} would load as a different value; look for serde's `untagged` or \
             `skip_deserializing` in its type"
        ))),
    }
}

/// In the binary format, a value that is misread shifts all that follow, and `error` may blame any
/// of them. `binary_misfit` names the first that fails by itself.
pub(crate) fn refusal(
    format: Format,
    error: Error,
    binary_misfit: impl FnOnce() -> Option<String>,
) -> Error {
    match (format == Format::Binary).then(binary_misfit).flatten() {
        Some(what) => Error::unwritable(format!(
            "{what} would not load as it is from the binary format; if its type uses serde's \
             `tag`, `untagged` or `skip_serializing_if`, or `skip` on a variant, save as JSON"
        )),
        None if matches!(error, Error::Unwritable { .. }) => error,
        None => error.would_not_load(),
    }
}

/// Writes a value by itself. True if `reads_the_same` says so, and takes all the bytes.
pub(crate) fn fits_binary(
    value: &(impl Serialize + ?Sized),
    reads_the_same: impl FnOnce(&mut dyn erased_serde::Deserializer<'_>) -> bool,
) -> bool {
    postcard::to_stdvec(value).is_ok_and(|bytes| {
        let mut input = postcard::Deserializer::from_bytes(&bytes);
        let is_same = reads_the_same(&mut <dyn erased_serde::Deserializer<'_>>::erase(&mut input));
        is_same && input.finalize().is_ok_and(<[u8]>::is_empty)
    })
}
