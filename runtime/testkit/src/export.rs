//! What the tests of export share.

use std::process::Command;

use crate::support::TestFolder;

pub const STRICT_C: &str = "-std=c99 -Wall -Wextra -Werror -pedantic";

/// Runs a compiler or a program in the folder's folder, and returns whether it succeeded, and its output.
pub fn attempt(folder: &TestFolder, line: &str) -> (bool, String) {
    let mut words = line.split_whitespace();
    let program = words.next().unwrap();
    let program = if program.starts_with("./") { folder.path(program) } else { program.into() };
    let output = Command::new(program).args(words).current_dir(folder.path("")).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
pub fn succeed(folder: &TestFolder, line: &str) -> String {
    let (succeeded, output) = attempt(folder, line);
    assert!(succeeded, "{line:.200}: {output:.4000}");
    output
}
