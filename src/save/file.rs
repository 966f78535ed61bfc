//! Whole files in, and whole files out.

use std::{fs, io, path::Path};

use super::Error;

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    let path = path.to_owned();
    |error| Error::Io { path, error }
}

/// A device or a pipe may never end, and must not be replaced.
fn refuse_special(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("not a regular file")),
        _ => Ok(()),
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = refuse_special(path).and_then(|()| fs::read(path));
    bytes.map_err(at(path))
}

/// Replaces the file in one step, and only with bytes that `load` accepts: serde lets a type be
/// written in a format that cannot read it back.
pub(crate) fn write_checked<T>(
    path: &Path,
    bytes: &[u8],
    load: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<(), Error> {
    load(bytes).map_err(|error| Error::unwritable(format!("it would not load again: {error}")))?;
    let written = refuse_special(path).and_then(|()| replace(path, bytes));
    written.map_err(at(path))
}

#[cfg(not(target_family = "wasm"))]
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    io::Write::write_all(&mut file, bytes)?;
    file.commit()
}

#[cfg(target_family = "wasm")]
fn replace(_path: &Path, _bytes: &[u8]) -> io::Result<()> {
    let reason = "files cannot be written from WebAssembly; store what `to_bytes` gives";
    Err(io::Error::new(io::ErrorKind::Unsupported, reason))
}
