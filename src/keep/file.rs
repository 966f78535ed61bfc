//! The database, and its lock.

use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, OpenFlags, OptionalExtension, params};

use super::Error;
use crate::Time;
use crate::formats::{self, Point};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"hdsk");
const FORMAT_VERSION: i32 = 1;

/// In WAL mode, only `FULL` syncs each commit. With `NORMAL`, a power cut may undo one that was acknowledged.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA journal_size_limit = 8000000;";
const TABLES: &str = "
    CREATE TABLE state (id INTEGER PRIMARY KEY, kind TEXT, version INT, rules INT, time INT, events INT, fingerprint INT);
    CREATE TABLE saves (id INTEGER PRIMARY KEY, next INT, entities INT, save BLOB);
    CREATE TABLE inputs (id INTEGER PRIMARY KEY, generation INT, list BLOB);";

/// What the last commit has said of itself.
#[derive(Clone, Copy)]
pub(crate) struct State {
    pub(crate) version: u32,
    pub(crate) rules: u32,
    pub(crate) point: Point,
}

pub(crate) struct File {
    connection: Connection,
    path: PathBuf,
    kind: &'static str,
}

impl File {
    /// Opens or creates it, and locks it until it is dropped. There is no state if nothing was ever committed.
    pub(crate) fn open(path: &Path, kind: &'static str) -> Result<(Self, Option<State>), Error> {
        // SQLite gives some relative names another meaning, such as `:memory:`.
        let path = path::absolute(path).map_err(|it| disk(path, &it))?;
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
        let connection =
            Connection::open_with_flags(&path, flags).map_err(|it| Error::of_sqlite(&path, &it))?;
        let file = Self {
            connection,
            path,
            kind,
        };
        let (id, version, tables): (i32, i32, i32) = file.read(|it| {
            it.busy_timeout(Duration::ZERO)?;
            it.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
            let query = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
            it.query_one(query, [], |row| row.try_into())
        })?;
        let is_new = (id, version, tables) == (0, 0, 0);
        if !is_new && id != APPLICATION_ID {
            return Err(Error::foreign(
                &file.path,
                "another program's database, not a hecs-desk world file",
            ));
        } else if !is_new && version != FORMAT_VERSION {
            let found = format!(
                "a world file of version {version}, and this release reads version {FORMAT_VERSION}"
            );
            return Err(Error::foreign(&file.path, found));
        }
        file.read(|it| it.execute_batch(SETTINGS))?;
        // The first write takes the lock.
        file.write(|it| match is_new {
            true => it.execute_batch(&format!(
                "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {TABLES}"
            )),
            false => Ok(()),
        })?;
        file.read(|it| it.execute_batch("COMMIT"))?;
        let state = file.state()?;
        Ok((file, state))
    }

    fn state(&self) -> Result<Option<State>, Error> {
        let query = "SELECT kind, version, rules, time, events, fingerprint FROM state";
        let row: Option<(String, u32, u32, i64, i64, i64)> =
            self.read(|it| it.query_one(query, [], |row| row.try_into()).optional())?;
        let Some((kind, version, rules, time, events, fingerprint)) = row else {
            let has_saves = self.read(|it| {
                it.query_one("SELECT EXISTS (SELECT id FROM saves)", [], |row| row.get(0))
            })?;
            return if has_saves {
                Err(self.damaged("its state is missing"))
            } else {
                Ok(None)
            };
        };
        if kind != self.kind {
            return Err(Error::foreign(
                &self.path,
                format!("a world file of the kind {kind:?}, not {:?}", self.kind),
            ));
        }
        let (time, events, fingerprint) = (
            Time::from_ticks(time as u64),
            events as u64,
            fingerprint as u64,
        );
        Ok(Some(State {
            version,
            rules,
            point: Point {
                time,
                events,
                fingerprint,
            },
        }))
    }

    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        work(&self.connection).map_err(|error| Error::of_sqlite(&self.path, &error))
    }

    /// Adds to what the next commit holds. An error undoes all since the last.
    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let written = self.read(|it| {
            if it.is_autocommit() {
                it.execute_batch("BEGIN EXCLUSIVE")?;
            }
            work(it)
        });
        // SQLite has rolled some failures back already.
        written.inspect_err(|_| _ = self.connection.execute_batch("ROLLBACK"))
    }

    pub(crate) fn commit(
        &self,
        State {
            version,
            rules,
            point,
        }: State,
    ) -> Result<(), Error> {
        let [time, events, fingerprint] =
            [point.time.ticks(), point.events, point.fingerprint].map(|it| it as i64);
        self.write(|it| {
            let mut set = it.prepare_cached("REPLACE INTO state VALUES (0, ?, ?, ?, ?, ?, ?)")?;
            set.execute(params![
                self.kind,
                version,
                rules,
                time,
                events,
                fingerprint
            ])?;
            it.execute_batch("COMMIT")
        })
    }

    pub(crate) fn save(&self, id: u64) -> Result<Vec<u8>, Error> {
        self.read(|it| {
            it.query_one("SELECT save FROM saves WHERE id = ?", [id as i64], |row| {
                row.get(0)
            })
        })
    }

    pub(crate) fn set_save(
        &self,
        id: u64,
        next: Time,
        entities: u32,
        save: &[u8],
    ) -> Result<(), Error> {
        let row = params![id as i64, next.ticks() as i64, entities, save];
        self.write(|it| {
            it.execute("REPLACE INTO saves VALUES (?, ?, ?, ?)", row)
                .map(drop)
        })
    }

    /// Each list of inputs with its id, in order.
    pub(crate) fn lists(&self) -> Result<Vec<(i64, Vec<u8>)>, Error> {
        self.read(|it| {
            let mut query = it.prepare("SELECT id, list FROM inputs ORDER BY id")?;
            query.query_map([], |row| row.try_into())?.collect()
        })
    }

    /// Copies what is committed to a new file, which appears whole or not at all.
    pub(crate) fn back_up(&self, path: &Path) -> Result<(), Error> {
        if path.try_exists().map_err(|it| disk(path, &it))? {
            return Err(disk(path, &io::ErrorKind::AlreadyExists.into()));
        }
        let mut part = path::absolute(path)
            .map_err(|it| disk(path, &it))?
            .into_os_string();
        part.push(".hecs-desk-part");
        let name = part
            .to_str()
            .ok_or_else(|| disk(path, &io::ErrorKind::InvalidFilename.into()))?;
        _ = fs::remove_file(name);
        let copied = self
            .connection
            .execute("VACUUM INTO ?", [name])
            .map_err(|it| Error::of_sqlite(path, &it));
        let moved = copied.and_then(|_| fs::rename(name, path).map_err(|it| disk(path, &it)));
        moved.inspect_err(|_| _ = fs::remove_file(name))?;
        // This makes the new name outlast a power cut, on the systems that can.
        _ = Path::new(name)
            .parent()
            .map(|folder| fs::File::open(folder)?.sync_all());
        Ok(())
    }

    pub(crate) fn damaged(&self, reason: impl ToString) -> Error {
        let (path, reason) = (self.path.clone(), reason.to_string());
        Error::Damaged { path, reason }
    }

    pub(crate) fn bad_content(&self, error: formats::Error) -> Error {
        let path = self.path.clone();
        Error::Content { path, error }
    }
}

fn disk(path: &Path, error: &io::Error) -> Error {
    let (path, reason) = (path.to_owned(), error.to_string());
    Error::Disk { path, reason }
}
