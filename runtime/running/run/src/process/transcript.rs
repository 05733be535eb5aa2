//! All that a simulator was asked since a reset, and what it answered.
//!
//! A process cannot be copied, so a snapshot of its world is a place in this. Going over known ground needs no
//! process. Asking something new of an earlier place starts a branch, for which a process repeats the way there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use arbitree_agent::{Text, Value};

use super::answer::{Answer, object};
use super::arguments::name_of_program;
use super::child::{Child, Program};
use crate::drawing::Point;
use crate::scripted::shapes;
use crate::spool::Spool;

/// Past this, the oldest answers are forgotten, and asked for again if they are needed.
const MOST_BYTES: usize = 256 << 20;
/// One for the run, and one for each side of a comparison.
const MOST_PROCESSES: usize = 3;
const LEAST_TIME_TO_START: Duration = Duration::from_secs(60);

thread_local! {
    /// The process of this thread's last run without a debugger, for its next. So a sweep has one for each job.
    static IDLE: RefCell<Option<Child>> = const { RefCell::new(None) };
}

/// How to get a process, or why there is none.
pub(super) struct Launch {
    pub(super) program: Box<dyn Fn() -> Result<Program, String> + Send + Sync>,
    pub(super) timeout: Duration,
}

/// A request, and the line that answers it or else the error.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Exchange {
    request: Text,
    answer: Result<Text, Text>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    queries: Queries,
}

/// The queries that were asked of one state, each with its line or error.
type Queries = BTreeMap<Text, Result<Text, Text>>;

struct RoundTrip {
    before: Option<usize>,
    next: Vec<usize>,
    request: Text,
    answer: Option<Result<Text, Text>>,
    fingerprint: Option<u64>,
    printed: Vec<Text>,
    paths: Vec<(usize, Value, Vec<Point>)>,
    queries: Queries,
}

/// The first entry is the reset.
#[derive(Default)]
pub(crate) struct Transcript {
    entries: Vec<RoundTrip>,
    /// Whether a debugger or a recording needs the answers again.
    pub(super) is_kept: bool,
    /// The exchanges of a recording as JSON, in place of `entries`. No process may add to them.
    recorded: Option<Spool>,
    bytes: usize,
    forgotten: usize,
    /// Each with the entry that it has answered last. The last was used last.
    processes: Vec<(usize, Child)>,
}

impl Drop for Transcript {
    fn drop(&mut self) {
        if let Some((_, child)) = self.processes.pop().filter(|_| !self.is_kept) {
            // While a thread ends, the process just ends too.
            let _ = IDLE.try_with(|idle| idle.replace(Some(child)));
        }
    }
}

impl Transcript {
    /// The entry for `request` after the entry `before`, or for the reset, with its answer.
    pub(super) fn ask(
        &mut self,
        launch: &Launch,
        before: Option<usize>,
        request: &str,
    ) -> (usize, Result<Answer, String>) {
        if self.recorded.is_some() {
            return self.recorded_answer(before, request);
        }
        let known = match before {
            Some(before) => self.entries[before]
                .next
                .iter()
                .copied()
                .find(|&next| &*self.entries[next].request == request),
            None => (!self.entries.is_empty()).then_some(0),
        };
        let position = known.unwrap_or_else(|| self.add(before, request.into()));
        if let Some(answer) = &self.entries[position].answer {
            return (position, answer.as_deref().map_err(|error| error.to_string()).and_then(Answer::parse));
        }
        let (line, answer) = match self.ask_process(launch, position) {
            Ok((line, answer)) => (Ok(line.into()), Ok(answer)),
            Err(error) => (Err(error.as_str().into()), Err(error)),
        };
        if self.is_kept || answer.is_err() {
            self.keep(position, line);
        }
        (position, answer)
    }

    fn add(&mut self, before: Option<usize>, request: Text) -> usize {
        let position = self.entries.len();
        before.into_iter().for_each(|before| self.entries[before].next.push(position));
        self.entries.push(RoundTrip {
            before,
            next: Vec::new(),
            request,
            answer: None,
            fingerprint: None,
            printed: Vec::new(),
            paths: Vec::new(),
            queries: Queries::new(),
        });
        position
    }

    fn keep(&mut self, position: usize, answer: Result<Text, Text>) {
        let size = |answer: &Option<Result<Text, Text>>| {
            answer.iter().flatten().map(|line| line.len()).sum::<usize>()
        };
        self.entries[position].answer = Some(answer);
        (self.bytes, self.forgotten) =
            (self.bytes + size(&self.entries[position].answer), self.forgotten.min(position));
        while self.bytes > MOST_BYTES && self.forgotten + 1 < self.entries.len() {
            let answer = &mut self.entries[self.forgotten].answer;
            if self.forgotten != position && matches!(answer, Some(Ok(_))) {
                self.bytes -= size(&answer.take());
            }
            self.forgotten += 1;
        }
    }

    /// The entries from the reset to `position`.
    fn way_to(&self, position: usize) -> Vec<usize> {
        let mut way =
            Vec::from_iter(std::iter::successors(Some(position), |&position| self.entries[position].before));
        way.reverse();
        way
    }

    fn ask_process(&mut self, launch: &Launch, position: usize) -> Result<(String, Answer), String> {
        let waiting = self.processes.iter().position(|(at, _)| Some(*at) == self.entries[position].before);
        let (mut child, way) = match waiting {
            Some(waiting) => (self.processes.remove(waiting).1, vec![position]),
            None => (self.spare_process(launch)?, self.way_to(position)),
        };
        let mut last = (String::new(), Answer::default());
        for (step, &at) in way.iter().enumerate() {
            let entry = &mut self.entries[at];
            let line = child.ask(
                &entry.request,
                if at == 0 { LEAST_TIME_TO_START.max(launch.timeout) } else { launch.timeout },
            )?;
            let answer = Answer::parse(&line).map_err(|wrong| child.failure(&wrong))?;
            if *entry.fingerprint.get_or_insert(answer.fingerprint()) != answer.fingerprint() {
                return Err(format!(
                    "`{}` is not deterministic: run again with the same seed and commands, it observed something else after {step} steps. Take all its chance from the seed",
                    name_of_program(&child.program.command)
                ));
            }
            let printed = child.take_printed();
            entry.printed.extend(printed.into_iter().filter(|_| self.is_kept && at == position));
            last = (line, answer);
        }
        self.processes.push((position, child));
        Ok(last)
    }

    /// A process that may be reset.
    fn spare_process(&mut self, launch: &Launch) -> Result<Child, String> {
        let program = (launch.program)()?;
        let spare = if self.is_kept {
            (self.processes.len() >= MOST_PROCESSES).then(|| self.processes.remove(0).1)
        } else {
            IDLE.take()
        };
        spare.filter(|child| child.program == program).map_or_else(|| Child::start(&program), Ok)
    }

    /// The line that answers a query about the state at `position`. A process is led there if none stands there.
    pub(super) fn query(&mut self, launch: &Launch, position: usize, request: &str) -> Result<Text, String> {
        if self.recorded.is_some() {
            let answer = self.recorded_exchange(position).and_then(|mut it| it.queries.remove(request));
            let answer = answer.ok_or(arbitree_agent::answers::NO_ANSWER)?;
            return answer.map_err(|error| error.to_string());
        }
        if let Some(known) = self.entries[position].queries.get(request) {
            return known.clone().map_err(|error| error.to_string());
        }
        let answer = self.query_process(launch, position, request).map(Text::from);
        if self.is_kept || answer.is_err() {
            self.entries[position].queries.insert(request.into(), answer.clone().map_err(Text::from));
        }
        answer
    }

    fn query_process(&mut self, launch: &Launch, position: usize, request: &str) -> Result<String, String> {
        if self.processes.iter().all(|(at, _)| *at != position) {
            self.ask_process(launch, position)?;
        }
        let waiting = self.processes.iter().position(|(at, _)| *at == position).unwrap_or_default();
        // One that has failed is of no more use. The next step starts another.
        self.processes[waiting]
            .1
            .ask(request, launch.timeout)
            .inspect_err(|_| drop(self.processes.remove(waiting)))
    }

    /// Where a command would lead from `position`. Only a process that stands there can be asked.
    pub(super) fn path_of(
        &mut self,
        launch: &Launch,
        position: usize,
        agent: usize,
        command: &Value,
    ) -> Vec<Point> {
        let Some(paths) = self.entries.get_mut(position).map(|entry| &mut entry.paths) else {
            return Vec::new();
        };
        if let Some((.., path)) = paths.iter().find(|known| (known.0, &known.1) == (agent, command)) {
            return path.clone();
        }
        let Some(waiting) = self.processes.iter().position(|(at, _)| *at == position) else {
            return Vec::new();
        };
        let request = serde_json::json!({ "path": { "agent": agent, "command": command } }).to_string();
        let Ok(answer) =
            self.processes[waiting].1.ask(&request, launch.timeout).and_then(|line| object(&line))
        else {
            // The next step starts a new process, and meets the fault again if it is more than the drawing's.
            self.processes.remove(waiting);
            return Vec::new();
        };
        let path = Vec::from_iter(
            answer.get("path").and_then(Value::as_list).into_iter().flatten().filter_map(shapes::point),
        );
        paths.push((agent, command.clone(), path.clone()));
        path
    }

    /// Since the latest step was asked for. The pointer may have moved several times after that.
    pub(super) fn printed(&self, position: usize) -> Vec<Text> {
        if self.recorded.is_some() {
            return Vec::new();
        }
        let before_pointer = |&position: &usize| {
            self.entries[position]
                .before
                .filter(|_| self.entries[position].request.starts_with("{\"pointer\""))
        };
        let indices = Vec::from_iter(std::iter::successors(Some(position), before_pointer));
        indices.into_iter().rev().flat_map(|position| self.entries[position].printed.clone()).collect()
    }

    /// The exchanges after the entry `written` up to `position`, and with `is_last` one that has failed after that.
    pub(super) fn exchanges(
        &mut self,
        written: Option<usize>,
        position: usize,
        is_last: bool,
    ) -> Vec<Exchange> {
        if self.recorded.is_some() {
            let failed = self.recorded_exchange(position + 1).filter(|next| is_last && next.answer.is_err());
            let indices = written.map_or(0, |written| written + 1)..=position;
            return indices.filter_map(|position| self.recorded_exchange(position)).chain(failed).collect();
        }
        let back = std::iter::successors(Some(position), |&position| self.entries[position].before)
            .take_while(|&position| Some(position) != written);
        let failed = self.entries[position]
            .next
            .iter()
            .copied()
            .filter(|&next| is_last && matches!(self.entries[next].answer, Some(Err(_))));
        let indices = Vec::from_iter(failed.take(1).chain(back));
        let exchange = |entry: &RoundTrip| {
            Some(Exchange {
                request: entry.request.clone(),
                answer: entry.answer.clone()?,
                queries: entry.queries.clone(),
            })
        };
        indices.into_iter().rev().filter_map(|position| exchange(&self.entries[position])).collect()
    }

    /// Adds the next exchange of a recording, as its JSON.
    pub(super) fn add_recorded(&mut self, exchange: &str) -> std::io::Result<()> {
        self.recorded.get_or_insert_default().push(exchange)
    }

    pub(super) fn is_recorded(&self) -> bool {
        self.recorded.is_some()
    }

    fn recorded_exchange(&mut self, position: usize) -> Option<Exchange> {
        serde_json::from_str(self.recorded.as_mut()?.line(position).ok()??).ok()
    }

    /// A recording has one exchange after another, and no branches.
    fn recorded_answer(&mut self, before: Option<usize>, request: &str) -> (usize, Result<Answer, String>) {
        let position = before.map_or(0, |before| before + 1);
        let answer = match self.recorded_exchange(position) {
            Some(found) if before.is_none() || &*found.request == request => found.answer,
            _ => Err("the recording has no answer of the simulator to this; open the graph itself to run on"
                .into()),
        };
        (position, answer.as_deref().map_err(|error| error.to_string()).and_then(Answer::parse))
    }
}
