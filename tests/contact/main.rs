//! The contact layer, through its public API.

mod all_pairs;
mod cases;
mod casts;
mod collapse;
mod despawning;
mod falling;
mod gas;
mod handlers;
mod jams;
mod marching;
mod mayhem;
mod piles;
mod polygons;
mod queries;
mod rates;
mod refusals;
mod released;
mod rig;
mod saving;
mod sensors;
mod stage;
mod tiles;
mod walls;
mod wrapping;
