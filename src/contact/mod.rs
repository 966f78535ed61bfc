//! The contact layer.
