//! A simulator's process: a line in and a line out, within a time limit.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use arbitree_agent::{Text, Value};
use arbitree_graph::text;

use super::answer::object;
use super::arguments::{name_of_program, path_of_program, without_arguments};
use super::guarded::{Guarded, State};
use super::pipes::Pipes;

const LONGEST_ANSWER: usize = 64 << 20;
const LONGEST_ERROR_LINE: u64 = 2_000;
const KEPT_ERROR_LINES: usize = 200;
const QUOTED_ERROR_LINES: usize = 12;
/// How long a process has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(50);
/// After so many answers, and after the first, second, fourth and so on, it waits to see whether another follows.
const ANSWERS_BETWEEN_PAUSES: u64 = 64;
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// The first answer also takes the time to start, which says nothing of the next.
const LONGEST_FIRST_PAUSE: Duration = Duration::from_millis(10);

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

#[derive(Default)]
struct ErrorOutput {
    lines: VecDeque<Text>,
    unread: usize,
}

pub(super) struct Child {
    pub(super) program: Program,
    process: Guarded,
    pipes: Pipes,
    /// What it has written after its last answer.
    received: Vec<u8>,
    answers: u64,
    errors: Arc<Mutex<ErrorOutput>>,
    error_reader: JoinHandle<()>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Child {
    pub(super) fn start(program: &Program) -> Result<Self, String> {
        let name = path_of_program(&program.command);
        Self::spawn(program).map_err(|error| match error.kind() {
            ErrorKind::NotFound if program.command.first().is_some_and(|first| first != name) => format!(
                "`{name} …` cannot be started: there is no such program; make each argument an item of its own in `command`"
            ),
            ErrorKind::NotFound => format!("`{name}` cannot be started: there is no such program"),
            _ => format!("`{name}` cannot be started: {error}"),
        })
    }

    fn spawn(program: &Program) -> io::Result<Self> {
        let (name, arguments) = program.command.split_first().ok_or(ErrorKind::NotFound)?;
        let is_path = Path::new(name).components().count() > 1;
        let mut command = Command::new(if is_path { program.folder.join(name) } else { name.into() });
        // Python would hold back an answer that is printed without a flush.
        command.args(arguments).current_dir(&program.folder).env("PYTHONUNBUFFERED", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Guarded::spawn_with_descendants(&mut command)?;
        let inner = &mut process.process;
        let ((input, output), error_output) = inner
            .stdin
            .take()
            .zip(inner.stdout.take())
            .zip(inner.stderr.take())
            .ok_or(ErrorKind::BrokenPipe)?;
        let errors = Arc::<Mutex<ErrorOutput>>::default();
        let kept = errors.clone();
        let error_reader = thread::Builder::new()
            .name("simulator's errors".into())
            .spawn(move || read_errors(error_output, &kept))?;
        Ok(Self {
            program: program.clone(),
            process,
            pipes: Pipes::new(input, output)?,
            received: Vec::new(),
            answers: 0,
            errors,
            error_reader,
        })
    }

    /// `request` has no line break. After an error the process is of no more use.
    pub(super) fn ask(&mut self, request: &str, limit: Duration) -> Result<String, String> {
        self.expect_silence()?;
        let started = Instant::now();
        self.pipes.send(format!("{request}\n").into());
        let line = self.next_line(started, limit).map_err(|cause| self.failure(&cause))?;
        let line = text::decode(&line).map_err(|_| self.failure("wrote a line that is not UTF-8"))?;
        self.answers += 1;
        // A slow simulator that is one answer ahead has written nothing more yet, so only a pause shows it.
        if self.answers.is_power_of_two() || self.answers.is_multiple_of(ANSWERS_BETWEEN_PAUSES) {
            let longest = if self.answers == 1 { LONGEST_FIRST_PAUSE } else { LONGEST_PAUSE };
            self.pause((2 * started.elapsed()).min(longest));
        }
        Ok(line.trim().to_owned())
    }

    fn next_line(&mut self, started: Instant, limit: Duration) -> Result<Vec<u8>, String> {
        let mut searched = 0;
        loop {
            if let Some(end) = self.received[searched..].iter().position(|byte| *byte == b'\n') {
                let rest = self.received.split_off(searched + end + 1);
                return Ok(std::mem::replace(&mut self.received, rest));
            }
            searched = self.received.len();
            if searched >= LONGEST_ANSWER {
                return Err("wrote a line of more than 64 MiB".into());
            }
            let Some(left) = limit.checked_sub(started.elapsed()) else { return Err(self.lateness(limit)) };
            let is_open = self.pipes.receive(&mut self.received, left.min(POLL));
            // A process that it has started may hold the output open. A launcher that succeeds may leave it to that.
            if !is_open || (self.received.len() == searched && self.process.state() == State::Failed) {
                let status = self.wait_for_end().then(|| self.process.kill()).flatten();
                return Err(status.map_or("closed its output".into(), |status| {
                    format!("has ended without an answer ({status})")
                }));
            }
        }
    }

    fn lateness(&mut self, limit: Duration) -> String {
        let cause = match self.process.state() {
            State::Stopped => "it seems to wait for the terminal, as for a password, and cannot have that",
            State::Succeeded => "it has ended",
            _ => "if it needs longer, raise the world's `timeout`",
        };
        format!("did not answer within {} s; {cause}", limit.as_secs_f64())
    }

    /// Each answer after a second one would be taken for that of the next request.
    fn expect_silence(&mut self) -> Result<(), String> {
        self.pause(Duration::ZERO);
        let further = String::from_utf8_lossy(&self.received);
        let further = further.trim_start().lines().next().unwrap_or_default();
        // Other text and an `error` are reported when they are read as the next answer.
        if !further.starts_with('{') || further.starts_with("{\"error\"") && object(further).is_err() {
            return Ok(());
        }
        let start = Value::from(further).brief(120);
        Err(self.failure(&format!("answered twice to one request, the second time with {start}")))
    }

    /// Waits for output that was not asked for, at most for this long.
    fn pause(&mut self, time: Duration) {
        if self.received.is_empty() {
            self.pipes.receive(&mut self.received, time);
        }
    }

    /// Closes its input, and returns whether it has then ended by itself.
    fn wait_for_end(&mut self) -> bool {
        let (started, mut pause) = (Instant::now(), Duration::from_millis(1));
        self.pipes.close_input();
        while self.process.state() == State::Running && started.elapsed() < GRACE {
            thread::sleep(pause);
            pause = POLL.min(2 * pause);
        }
        matches!(self.process.state(), State::Succeeded | State::Failed)
    }

    /// Stops the process, and says what it has done wrong, with its last error output.
    pub(super) fn failure(&mut self, what: &str) -> String {
        let remark =
            if self.process.kill().is_some() { "" } else { ". It could not be ended, and may still run" };
        self.pipes.close_input();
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
        let heading = if last.is_empty() { "" } else { ". Its last error output:" };
        let (what, last) = (without_arguments(what, &self.program), without_arguments(&last, &self.program));
        format!("`{}` {what}{remark}{heading}{last}", name_of_program(&self.program.command))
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
