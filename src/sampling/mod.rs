//! The sampling layer.
