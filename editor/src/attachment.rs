//! What the window is to attach to, once it has opened its file.

use std::path::PathBuf;

use arbitree_device::Port;
use arbitree_monitor::RobotAddress;

#[derive(Clone)]
pub(crate) enum Attachment {
    /// It runs an export of the open graph.
    Device(Port),
    /// With the file to record to, and whether that may replace any other.
    Robot(RobotAddress, Option<(PathBuf, bool)>),
}
