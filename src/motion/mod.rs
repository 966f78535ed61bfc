//! The motion layer.
