//! A register machine that runs scripts in their typed form, in place of the interpreter.
//!
//! It knows the operations of the intermediate form, and nothing of Rhai. A call that fails here, or that meets a value of
//! another type, is taken back and made by the interpreter. So which of the two has run never shows.

mod codec;
mod doors;
mod layout;
mod leaf;
mod learning;
mod lowering;
mod pace;
mod program;
mod running;
mod threads;
mod world;

pub use leaf::{is_scripted, speed_up, speed_up_claim};
pub use learning::{Graph, Root};
pub use pace::Pace;
pub use world::speed_up_world;
