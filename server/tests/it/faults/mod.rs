//! The binary under crashes, outages and floods. `TEST_LONG` and `TEST_SEED` apply.

mod checkpoints;
mod crashes;
mod disk;
mod drill;
mod floods;
mod postgres;
