//! Dialogs, which need an answer before work goes on.

mod browser;
mod buttons;
mod device;
mod questions;
mod robot;
mod start_page;

pub(super) use questions::dialog;
