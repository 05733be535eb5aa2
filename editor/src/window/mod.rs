//! The window, which joins the model, the views and the platform.

mod app;
mod launch;

pub use app::{App, Start};
pub(crate) use launch::open;
