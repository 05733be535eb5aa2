//! All that is drawn. Views read the model and emit actions, and import nothing of the platform.

mod canvas;
mod dialogs;
mod dock;
mod fields;
mod icons;
mod keys;
mod menus;
mod outbox;
mod panels;
mod picker;
mod root;
mod theme;
mod type_ahead;
mod widgets;

pub use root::Views;
