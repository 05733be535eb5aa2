//! The parts of the state. None of them knows the [`Editor`](crate::Editor) that holds them all.

mod baseline;
mod bookmark;
mod focus;
mod inventory;
mod proofs;
mod shown;
mod sweep;
mod template;
mod tests;
mod unsaved_work;
mod workspace;
mod xml_files;
mod xml_view;

pub use baseline::Baseline;
pub use bookmark::Bookmark;
pub use focus::{CallCursor, CanvasFocus, EnteredSubtree, Probes, TickCursor};
pub use inventory::{Inventory, Script};
pub use proofs::ProofState;
pub use shown::{Lock, ShownGraph};
pub use sweep::{Plan, SweepForm, SweepProgress, SweepState};
pub use template::Template;
pub use tests::{TestRun, TestState};
pub use unsaved_work::{RecoveryCopy, UnsavedWork};
pub use workspace::{Draft, Workspace, is_inside};
pub use xml_files::{XmlFiles, digests_of};
pub use xml_view::XmlView;
pub(crate) use xml_view::{Groups, model_templates};
