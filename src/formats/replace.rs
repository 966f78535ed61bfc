//! Replacing a file in one step, by writing a temporary file beside it and renaming that.
//!
//! A writer holds a lock on its temporary file, and the system releases that when the process dies.
//! So a temporary file that nobody has locked was left by a kill, and the next writer removes it.
//! The crates for this job leave such files for good.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    process,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// A temporary file's name leaves out the target's, which may already be as long as is allowed.
const PREFIX: &str = ".hecs-desk-";
const SUFFIX: &str = ".tmp";

/// After an error, the old file is as it was.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if cfg!(target_family = "wasm") {
        let reason = "files cannot be written from WebAssembly; store what `save_to_bytes` gives";
        return Err(io::Error::new(ErrorKind::Unsupported, reason));
    }
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    remove_abandoned(folder);
    let (temporary, mut file) = create_locked(folder)?;
    let replaced = copy_permissions(path, &file)
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&temporary, path));
    match replaced {
        // This makes the rename outlast a power cut. Not every system can do it, and the new file
        // is in place either way.
        Ok(()) => _ = File::open(folder).and_then(|folder| folder.sync_all()),
        Err(_) => _ = fs::remove_file(&temporary),
    }
    replaced
}

fn create_locked(folder: &Path) -> io::Result<(PathBuf, File)> {
    // No name is used twice, so whoever removes an abandoned file cannot hit a newer one.
    static NEXT: AtomicU64 = AtomicU64::new(0);
    loop {
        let number = NEXT.fetch_add(1, Relaxed);
        let path = folder.join(format!("{PREFIX}{}-{number}{SUFFIX}", process::id()));
        let file = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            created => created?,
        };
        // Where files cannot be locked, nobody takes one for abandoned either.
        _ = file.lock();
        // Another writer may have removed it before it was locked.
        if path.try_exists()? {
            return Ok((path, file));
        }
    }
}

/// A failure here must not stop the save.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with(PREFIX)
            && name.ends_with(SUFFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn copy_permissions(old: &Path, new: &File) -> io::Result<()> {
    let Ok(old) = fs::metadata(old) else {
        return Ok(());
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged process may give a file away.
        _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
    new.set_permissions(old.permissions())
}
