//! Comparing two snapshots by hashes of their components.

use std::collections::BTreeMap;

use super::{Contents, Error, checksum::Values, digest::Digest};

/// A hash for each component's name.
pub(crate) type Hashes = BTreeMap<&'static str, u64>;

/// The first name whose values differ.
pub(crate) fn first_difference(first: &Hashes, second: &Hashes) -> Option<&'static str> {
    let mut names = first.keys().chain(second.keys()).copied();
    names.find(|name| first.get(name) != second.get(name))
}

/// Refuses a list of events or inputs that was read back as another.
pub(crate) fn check_list(
    what: &str,
    written: &dyn erased_serde::Serialize,
    read: &dyn erased_serde::Serialize,
) -> Result<(), Error> {
    let [written, read] = [written, read].map(|list| {
        let digest = Digest::loose().with(list).map(Digest::finish);
        digest.map_err(|error| Error::unwritable(format!("{what}: {error}")))
    });
    match written? == read? {
        true => Ok(()),
        false => Err(changed(what)),
    }
}

fn changed(what: &str) -> Error {
    Error::unwritable(format!(
        "{what} would load as another value; look for an `untagged` enum with an earlier variant \
         that fits, or a field that is written and not read"
    ))
}

impl Contents {
    /// Each hash covers the saved values of a component, and the order of its entities.
    pub(crate) fn hashes(&self, kind: Digest) -> Result<Hashes, Error> {
        let mut hashes = Hashes::new();
        for table in self
            .world
            .tables
            .iter()
            .filter(|it| !it.entities.is_empty())
        {
            let ids: Vec<_> = table.entities.iter().map(|entity| entity.id()).collect();
            let handles = table.entities.iter().map(|entity| entity.to_bits().get());
            let order = handles.fold(kind, Digest::and);
            for (listed, column) in &table.columns {
                let (name, values) = (listed.name, Values::Copied(&**column, &ids));
                let sum = listed
                    .sum
                    .map_or(Ok(0), |sum| sum(values, kind.for_column(name)));
                let sum =
                    sum.map_err(|error| Error::unwritable(format!("component {name:?}: {error}")))?;
                let hash = hashes.entry(name).or_default();
                *hash = order.and(*hash).and(sum).finish();
            }
        }
        Ok(hashes)
    }

    /// Refuses this snapshot if what was `read` from its bytes is another game, or cannot be restored.
    pub(crate) fn check_read_back(&self, read: &Self) -> Result<(), Error> {
        (self.list.events.check_pending)(read).map_err(Error::would_not_load)?;
        let (written, loaded) = (self.hashes(Digest::loose())?, read.hashes(Digest::loose())?);
        if let Some(name) = first_difference(&written, &loaded) {
            return Err(changed(&format!("component {name:?}")));
        }
        check_list("unheard news", self.news.values(), read.news.values())?;
        check_list(
            "a waiting input",
            self.inputs.values(),
            read.inputs.values(),
        )
    }
}
