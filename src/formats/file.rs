//! Reading files, and replacing them whole.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{Error, replace::replace};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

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

pub(super) fn read_start(path: &Path, most: u64) -> Result<Vec<u8>, Error> {
    let (file, mut bytes) = (
        refuse_special(path).and_then(|()| fs::File::open(path)),
        Vec::new(),
    );
    (file.and_then(|file| file.take(most).read_to_end(&mut bytes))).map_err(at(path))?;
    Ok(bytes)
}

/// The files in a folder and in those within it, in the order of their names. Hidden ones are left
/// out.
pub(crate) fn all_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(at(folder))? {
        let entry = entry.map_err(at(folder))?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match entry.file_type().map_err(at(folder))?.is_dir() {
            true => files.extend(all_in(&entry.path())?),
            false => files.push(entry.path()),
        }
    }
    files.sort();
    Ok(files)
}

/// Replaces the file in one step.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = refuse_special(path).and_then(|()| replace(&follow_links(path)?, bytes));
    written.map_err(at(path))
}

/// The file behind any symbolic links, since a rename would replace the link itself. Unlike
/// `canonicalize`, this also finds a target that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
