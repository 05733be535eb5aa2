//! Running the `arbitree` program.

use std::process::Command;

use arbitree::graph::Json;
use arbitree_testkit::support::TestFolder;

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Output {
    pub(crate) fn lines(&self) -> Vec<Json> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn expect(self, status: i32, said: &str) -> Self {
        assert!(
            self.status == status && (self.err.contains(said) || self.out.contains(said)),
            "expected {status} and {said:?}: {self:?}"
        );
        self
    }
}

/// The arguments are split at spaces.
pub(crate) trait RunProgram {
    fn command(&self, arguments: &str) -> Command;

    fn run(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl RunProgram for TestFolder {
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arbitree"));
        command.args(arguments.split_whitespace()).current_dir(self.path(""));
        command
    }
}
