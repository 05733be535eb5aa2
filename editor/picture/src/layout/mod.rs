//! Where each card goes: a tidy layout, and the positions that the file gives.

mod forest;
mod outline;
mod placement;
mod shifts;
mod tidy;

pub use forest::Forest;
pub(crate) use placement::place;
pub use shifts::make_way;
