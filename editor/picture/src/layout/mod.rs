//! Where each card goes: a tidy layout, and the positions that the file gives.

mod fitting;
mod forest;
mod outline;
mod placement;
mod shifts;
mod tidy;

pub use fitting::{MOST_FITTED, READABLE_ZOOM, Wishes, fitted};
pub use forest::Forest;
pub(crate) use placement::place;
pub use shifts::{Shifts, is_automatic, make_way};
