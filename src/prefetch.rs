//! Asks the processor for memory that is about to be read, without waiting for it.

const CACHE_LINE: usize = 64;
/// Of a larger value, a handler is unlikely to read all.
const MOST_BYTES: usize = 5 * CACHE_LINE;

/// Starts fetching `value` into the cache. It reads nothing, and changes no result.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    // `prefetch_index` takes any index, so one into an empty slice of bytes can name any address.
    let origin: &[u8] = &[];
    let start = (std::ptr::from_ref(value).addr()).wrapping_sub(origin.as_ptr().addr());
    let size = size_of_val(value).min(MOST_BYTES);
    let fetch = |offset| prefetch_index::prefetch_index(origin, start.wrapping_add(offset));
    for line in 0..size.div_ceil(CACHE_LINE) {
        fetch(line * CACHE_LINE);
    }
    if size > align_of_val(value) {
        // It need not start where a line does, so its end may be in one more.
        fetch(size - 1);
    }
}
