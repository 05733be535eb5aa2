//! From Rhai's syntax tree to a plain one, and back to text. Rhai's own is shaped for running: its chains nest to
//! the right, and its closures are separate functions.

mod lower;
pub(crate) mod print;

pub(crate) use arbitree_agent::syntax::{Arm, Expr, File, Function, Kind, Label, Name, Position, Program};
pub(crate) use lower::lower;
