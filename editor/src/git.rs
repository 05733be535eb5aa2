//! Asking git, which is the user's own.

use std::path::Path;
use std::process::{Command, Output, Stdio};

/// Runs it in `folder`, whatever its exit status.
pub(crate) fn run(folder: &Path, arguments: &[&str]) -> Result<Output, String> {
    let output = Command::new("git").args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    output.map_err(|error| format!("git cannot be started: {error}"))
}

/// What it prints, or the first line of its complaint.
pub(crate) fn ask(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let Output { status, stdout, stderr } = run(folder, arguments)?;
    let complaint = String::from_utf8_lossy(&stderr);
    let cause = || {
        format!("git says: {}", complaint.lines().next().unwrap_or_default().trim_start_matches("fatal: "))
    };
    if status.success() { Ok(stdout) } else { Err(cause()) }
}

pub(crate) fn ask_for_line(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&ask(folder, arguments)?).trim_end_matches(['\r', '\n']).into())
}
