//! A simulator's process: a line in and a line out, within a time limit.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use arbitree_agent::Text;
use arbitree_graph::internal::text;

const LONGEST_ANSWER: u64 = 64 << 20;
const LONGEST_ERROR_LINE: u64 = 2_000;
const KEPT_ERROR_LINES: usize = 200;
const QUOTED_ERROR_LINES: usize = 12;
/// How long a process has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(50);

/// A command, and the folder that it runs in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Program {
    pub folder: PathBuf,
    pub command: Vec<String>,
}

impl std::fmt::Display for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let is_plain = |word: &str| {
            !word.is_empty()
                && word.chars().all(|letter| letter.is_alphanumeric() || "-_./=:".contains(letter))
        };
        let words =
            self.command.iter().map(|word| if is_plain(word) { word.clone() } else { format!("{word:?}") });
        f.write_str(&Vec::from_iter(words).join(" "))
    }
}

/// What the threads around a process share.
struct Shared {
    process: process::Child,
    /// It kills all that the process has started once its input closes, which it also does if Arbitree is killed.
    guard: Option<process::Child>,
    deadline: Option<Instant>,
    has_timed_out: bool,
}

#[derive(Default)]
struct ErrorOutput {
    lines: VecDeque<Text>,
    unread: usize,
}

pub(super) struct Child {
    pub(super) program: Program,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    shared: Arc<Mutex<Shared>>,
    errors: Arc<Mutex<ErrorOutput>>,
    error_reader: JoinHandle<()>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn kill(&mut self) {
        // These only fail for a process that has ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
        let _ = self.guard.as_mut().map(process::Child::wait);
    }
}

/// Puts `command` into a process group with a guard.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<process::Child>> {
    use std::os::unix::process::CommandExt;
    let mut guard = Command::new("/bin/sh");
    guard
        .args(["-c", "read _; kill -KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let guard = guard.process_group(0).spawn()?;
    command.process_group(guard.id() as i32);
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<process::Child>> {
    Ok(None)
}

impl Child {
    pub(super) fn start(program: &Program) -> Result<Self, String> {
        Self::spawn(program).map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!("`{program}` cannot be started: there is no such program"),
            _ => format!("`{program}` cannot be started: {error}"),
        })
    }

    fn spawn(program: &Program) -> io::Result<Self> {
        let (name, arguments) = program.command.split_first().ok_or(ErrorKind::NotFound)?;
        let is_path = Path::new(name).components().count() > 1;
        let mut command = Command::new(if is_path { program.folder.join(name) } else { name.into() });
        // Python would hold back an answer that is printed without a flush.
        command.args(arguments).current_dir(&program.folder).env("PYTHONUNBUFFERED", "1");
        let mut guard = guard(&mut command)?;
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = spawned.inspect_err(|_| drop(guard.as_mut().map(process::Child::wait)))?;
        let (input, pipes) = (process.stdin.take(), process.stdout.take().zip(process.stderr.take()));
        let (output, error_output) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        let shared = Arc::new(Mutex::new(Shared { process, guard, deadline: None, has_timed_out: false }));
        let errors = Arc::<Mutex<ErrorOutput>>::default();
        let (watched, kept) = (Arc::downgrade(&shared), errors.clone());
        thread::Builder::new().name("simulator's timer".into()).spawn(move || enforce_deadlines(&watched))?;
        let error_reader = thread::Builder::new()
            .name("simulator's errors".into())
            .spawn(move || read_errors(error_output, &kept))?;
        Ok(Self {
            program: program.clone(),
            input,
            output: BufReader::new(output),
            shared,
            errors,
            error_reader,
        })
    }

    /// `request` has no line break. After an error the process is of no more use.
    pub(super) fn ask(&mut self, request: &str, limit: Duration) -> Result<String, String> {
        lock(&self.shared).deadline = Instant::now().checked_add(limit);
        // If it has ended, what it wrote before says more than the broken pipe.
        let _ = self.input.as_mut().map(|input| input.write_all(format!("{request}\n").as_bytes()));
        let mut line = Vec::new();
        let _ = (&mut self.output).take(LONGEST_ANSWER).read_until(b'\n', &mut line);
        let mut shared = lock(&self.shared);
        shared.deadline = None;
        let has_timed_out = shared.has_timed_out;
        drop(shared);
        match line.last() {
            _ if has_timed_out => Err(self.failure(&format!(
                "did not answer within {} s; if it needs longer, raise the world's `timeout`",
                limit.as_secs_f64()
            ))),
            Some(b'\n') => text::decode(&line)
                .map(|line| line.trim().to_owned())
                .map_err(|_| self.failure("wrote a line that is not UTF-8")),
            _ if line.len() as u64 == LONGEST_ANSWER => Err(self.failure("wrote a line of more than 64 MiB")),
            _ => {
                let status = self.wait_for_end().map_or("closed its output".into(), |status| {
                    format!("has ended without an answer ({status})")
                });
                Err(self.failure(&status))
            }
        }
    }

    fn wait_for_end(&mut self) -> Option<process::ExitStatus> {
        let (started, mut pause) = (Instant::now(), Duration::from_millis(1));
        self.input = None;
        loop {
            let status = lock(&self.shared).process.try_wait().ok()?;
            if status.is_some() || started.elapsed() > GRACE {
                return status;
            }
            thread::sleep(pause);
            pause = POLL.min(2 * pause);
        }
    }

    /// Stops the process, and says what it has done wrong, with its last error output.
    pub(super) fn failure(&mut self, what: &str) -> String {
        lock(&self.shared).kill();
        let started = Instant::now();
        while !self.error_reader.is_finished() && started.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(1));
        }
        let lines = &lock(&self.errors).lines;
        let last = String::from_iter(
            lines
                .iter()
                .skip(lines.len().saturating_sub(QUOTED_ERROR_LINES))
                .map(|line| format!("\n    {line}")),
        );
        format!(
            "`{}` {what}{}{last}",
            self.program,
            if last.is_empty() { "" } else { ". Its last error output:" }
        )
    }

    /// The lines of its error output since this was last asked.
    pub(super) fn take_printed(&self) -> Vec<Text> {
        let mut errors = lock(&self.errors);
        let first = errors.lines.len().saturating_sub(std::mem::take(&mut errors.unread));
        errors.lines.range(first..).cloned().collect()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.wait_for_end();
        lock(&self.shared).kill();
    }
}

/// Killing the process ends the read or write that waits for it, which spares each tick a change of threads.
fn enforce_deadlines(shared: &Weak<Mutex<Shared>>) {
    while let Some(shared) = shared.upgrade() {
        let mut state = lock(&shared);
        if state.deadline.take_if(|deadline| *deadline < Instant::now()).is_some() {
            state.has_timed_out = true;
            state.kill();
        }
        drop(state);
        drop(shared);
        thread::sleep(POLL);
    }
}

fn read_errors(source: impl Read, errors: &Mutex<ErrorOutput>) {
    let (mut source, mut line) = (BufReader::new(source), Vec::new());
    while (&mut source).take(LONGEST_ERROR_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        // If Arbitree's own error output is closed, the log still gets the line.
        let _ = io::stderr().write_all(&line);
        let mut errors = lock(errors);
        errors.lines.push_back(String::from_utf8_lossy(&line).trim_end().into());
        errors.unread += 1;
        if errors.lines.len() > KEPT_ERROR_LINES {
            errors.lines.pop_front();
        }
        line.clear();
    }
}
