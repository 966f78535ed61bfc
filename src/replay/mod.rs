//! The replay layer.
