//! What a query borrows. hecs tells this only through its hidden trait `Fetch`, so this is the one
//! place that names it, and Cargo.toml pins the version.

use std::any::TypeId;

use hecs::{Fetch, Query};

/// Calls `each` with every type that `Q` borrows, and whether it writes it.
#[inline(always)]
pub(crate) fn for_each<Q: Query>(each: impl FnMut(TypeId, bool)) {
    Q::Fetch::for_each_borrow(each);
}
