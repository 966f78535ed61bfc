use std::ops::{Deref, DerefMut};
use std::slice::Iter;

use serde::{Deserialize, Serialize};

/// A list that may be as long as the network is large. It is a `Vec` whose walks the unit tests
/// count, to catch a call that looks through all the stations or all the clients.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Table<T>(Vec<T>);

impl<T> Table<T> {
    #[inline]
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        let rows: Iter<'_, T> = self.0.iter();
        rows.inspect(|_| count_step())
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self(Vec::from_iter(rows))
    }
}

impl<T> Deref for Table<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

#[cfg(test)]
thread_local! {
    pub(crate) static STEPS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// Counts one step of a walk. It does nothing outside the unit tests.
#[inline]
pub(crate) fn count_step() {
    #[cfg(test)]
    STEPS.set(STEPS.get() + 1);
}
