//! Writing saves on another thread.

use std::{
    collections::VecDeque,
    panic::{self, AssertUnwindSafe},
    path::{self, Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
};

use super::{Contents, Error};

/// One thread writes the saves in the order in which they came, so an older one never replaces a
/// newer. It runs only while there are some.
pub(crate) struct Writer {
    shared: Arc<Mutex<Shared>>,
    thread: Option<JoinHandle<()>>,
}

/// Each queue has at most one entry for a file, which bounds its memory.
struct Shared {
    waiting: VecDeque<(PathBuf, Arc<Contents>)>,
    ended: VecDeque<(PathBuf, Result<(), Error>)>,
    is_running: bool,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Writer {
    pub(crate) fn new() -> Self {
        let shared = Shared {
            waiting: VecDeque::new(),
            ended: VecDeque::new(),
            is_running: false,
        };
        let (shared, thread) = (Arc::new(Mutex::new(shared)), None);
        Self { shared, thread }
    }

    pub(crate) fn write(&mut self, path: &Path, snapshot: Arc<Contents>) -> Result<(), Error> {
        let failed = |error| {
            let path = path.to_owned();
            Error::Io { path, error }
        };
        // The game may change its current folder meanwhile.
        let absolute = path::absolute(path).map_err(failed)?;
        let mut shared = lock(&self.shared);
        if !shared.is_running {
            let theirs = Arc::clone(&self.shared);
            let thread = thread::Builder::new().name("autosave".into());
            self.thread = Some(thread.spawn(move || work(&theirs)).map_err(failed)?);
            shared.is_running = true;
        }
        shared.waiting.retain(|(other, _)| *other != absolute);
        shared.waiting.push_back((absolute, snapshot));
        Ok(())
    }

    pub(crate) fn next_ended(&mut self) -> Option<Result<PathBuf, Error>> {
        let (path, result) = lock(&self.shared).ended.pop_front()?;
        Some(result.map(|()| path))
    }

    /// Takes the failures that nobody has been told of, and gives the last.
    pub(crate) fn take_failure(&mut self) -> Result<(), Error> {
        let ended = &mut lock(&self.shared).ended;
        let (written, mut failed): (VecDeque<_>, VecDeque<_>) =
            ended.drain(..).partition(|(_, result)| result.is_ok());
        *ended = written;
        failed.pop_back().map_or(Ok(()), |(_, result)| result)
    }

    pub(crate) fn wait(&mut self) {
        if let Some(thread) = self.thread.take() {
            // `work` has turned a panic in a save into that save's error.
            _ = thread.join();
        }
    }
}

/// A game that ends in the ordinary way keeps its last save.
impl Drop for Writer {
    fn drop(&mut self) {
        self.wait();
    }
}

fn work(shared: &Mutex<Shared>) {
    let next = || {
        let mut shared = lock(shared);
        let next = shared.waiting.pop_front();
        shared.is_running = next.is_some();
        next
    };
    while let Some((path, snapshot)) = next() {
        let result = panic::catch_unwind(AssertUnwindSafe(|| snapshot.save(&path)));
        let panicked = |_| Err(Error::unwritable("a type's serde code panicked"));
        let mut shared = lock(shared);
        shared.ended.retain(|(other, _)| *other != path);
        shared
            .ended
            .push_back((path, result.unwrap_or_else(panicked)));
    }
}
