//! The thread on which the graph runs. The window sends it requests and never waits for it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use arbitree_debugger::{Change, Request, Session, State};
use arbitree_host::recording;
use arbitree_run::{Registry, RunInputs};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use eframe::egui;

/// How long the thread works before it looks for requests and tells its state.
const SLICE: Duration = Duration::from_millis(16);
/// A thread that has been in one step for this long counts as stuck.
const STUCK_AFTER: Duration = Duration::from_secs(3);

enum Message {
    Request(Request),
    SaveRecording(PathBuf, Sender<Result<String, String>>),
    SendRun(Sender<RunOnShow>),
}

struct Report {
    state: State,
    /// How many messages the state takes into account.
    handled: u64,
    has_work: bool,
}

/// When the thread began the step that it is in.
type BusySince = Arc<Mutex<Option<Instant>>>;

pub(crate) struct Simulation {
    registry: Registry,
    ctx: egui::Context,
    busy_since: BusySince,
    handled: u64,
    messages: Sender<Message>,
    reports: Receiver<Report>,
    sent: u64,
    /// States from before this many messages belong to a graph that is no longer open.
    opened_at: u64,
    settled: bool,
    /// A source has been allowed to change another program.
    has_control: bool,
}

impl Simulation {
    pub(crate) fn start(registry: Registry, ctx: egui::Context) -> std::io::Result<Self> {
        let (messages, inbox) = unbounded();
        let (outbox, reports) = bounded(1);
        let (unread, window, session) = (reports.clone(), ctx.clone(), Session::new(registry.clone()));
        let busy_since = BusySince::default();
        let clock = busy_since.clone();
        let publish = move |report: Report| {
            // A window that is not drawing needs only the latest.
            let _ = unread.try_recv();
            let _ = outbox.try_send(report);
            window.request_repaint();
        };
        arbitree_agent::threads::with_large_stack("simulation")
            .spawn(move || serve(session, &inbox, &clock, publish))?;
        Ok(Self {
            registry,
            ctx,
            busy_since,
            handled: 0,
            messages,
            reports,
            sent: 0,
            opened_at: 0,
            settled: true,
            has_control: false,
        })
    }

    pub(crate) fn send(&mut self, request: Request) {
        if matches!(request, Request::Open(_) | Request::OpenRun(_) | Request::Watch(_)) {
            self.open();
        }
        self.has_control |= matches!(request, Request::Change(Change::AllowControl(true)));
        self.post(Message::Request(request));
    }

    /// Readies the thread for another run. One that is stuck cannot be stopped, so it is left behind.
    fn open(&mut self) {
        if self.is_stuck()
            && let Ok(fresh) = Self::start(self.registry.clone(), self.ctx.clone())
        {
            *self = fresh;
        }
        self.opened_at = self.sent + 1;
    }

    /// Whether the thread has stopped answering. While it has work, this has the window look again soon.
    pub(crate) fn is_stuck(&self) -> bool {
        let since = *self.busy_since.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.settled {
            self.ctx.request_repaint_after(STUCK_AFTER / 3);
        }
        since.is_some_and(|since| since.elapsed() > STUCK_AFTER)
    }

    /// Whether the state last polled takes all requests into account.
    pub(crate) fn is_up_to_date(&self) -> bool {
        self.handled == self.sent
    }

    /// Tells `done` how it went.
    pub(crate) fn save_recording(&mut self, path: PathBuf, done: Sender<Result<String, String>>) {
        self.post(Message::SaveRecording(path, done));
    }

    /// The answer is left out if the run is not of this program.
    pub(crate) fn ask_for_run(&mut self) -> Receiver<RunOnShow> {
        let (sender, inputs) = bounded(1);
        self.post(Message::SendRun(sender));
        inputs
    }

    fn post(&mut self, message: Message) {
        (self.sent, self.settled) = (self.sent + 1, false);
        // The thread ends only when this sender is dropped.
        let _ = self.messages.send(message);
    }

    pub(crate) fn poll(&mut self) -> Option<State> {
        let report = self.reports.try_recv().ok().filter(|report| report.handled >= self.opened_at)?;
        self.handled = report.handled;
        self.settled = self.is_up_to_date() && !report.has_work;
        Some(report.state)
    }

    /// Whether the state last polled is final until the next request.
    pub(crate) fn is_settled(&self) -> bool {
        self.settled
    }
}

/// Gives a source the time to undo what it has set in another program, before this one ends.
impl Drop for Simulation {
    fn drop(&mut self) {
        self.messages = unbounded().0;
        let deadline = Instant::now() + STUCK_AFTER;
        while self.has_control && Instant::now() < deadline && self.reports.recv_deadline(deadline).is_ok() {}
    }
}

fn serve(mut session: Session, inbox: &Receiver<Message>, busy_since: &BusySince, publish: impl Fn(Report)) {
    let (mut due, mut handled): (Option<Instant>, u64) = (None, 0);

    let mut had_work = false;
    let set_busy = |since| *busy_since.lock().unwrap_or_else(PoisonError::into_inner) = since;
    loop {
        set_busy(None);
        let first = match due.map_or_else(|| inbox.recv().map_err(Into::into), |due| inbox.recv_deadline(due))
        {
            // The window waits for `publish` to go, and the source must have left by then.
            Err(RecvTimeoutError::Disconnected) => return drop(session),
            received => received.ok(),
        };
        set_busy(Some(Instant::now()));
        let mut waiting = Vec::from_iter(first.into_iter().chain(inbox.try_iter())).into_iter().peekable();
        let was_asked = waiting.peek().is_some();
        while let Some(message) = waiting.next() {
            handled += 1;
            match message {
                Message::Request(request)
                    if waiting.peek().is_some_and(|next| supersedes(next, &request)) => {}
                Message::Request(request) => session.handle(request),
                Message::SaveRecording(path, done) => drop(done.send(save(&session, &path))),
                Message::SendRun(to) => {
                    RunOnShow::of(&session).into_iter().for_each(|run| drop(to.send(run)))
                }
            }
        }
        due = session.work(SLICE);
        let has_work = session.has_work();
        if session.take_news() | was_asked | (std::mem::replace(&mut had_work, has_work) != has_work) {
            publish(Report { state: session.state(), handled, has_work });
        }
    }
}

/// What a test is made of.
pub(crate) enum RunOnShow {
    Here(Box<RunInputs>),
    /// The last ticks up to the one on show.
    OfHost(Vec<Arc<arbitree_debugger::Frame>>),
}

impl RunOnShow {
    fn of(session: &Session) -> Option<Self> {
        let of_host = || {
            Some(Self::OfHost(session.source().ticks()?.recent_frames(arbitree_testing::MOST_TICKS_OF_TEST)))
        };
        session.inputs().map(|inputs| Self::Here(inputs.clone().into())).or_else(of_host)
    }
}

/// Scrubbing and quick edits send requests faster than they are served; the last one counts.
fn supersedes(next: &Message, request: &Request) -> bool {
    let Message::Request(next) = next else { return false };
    matches!(
        (request, next),
        (Request::Change(Change::Update(_)), Request::Change(Change::Update(_)))
            | (Request::GoTo(_), Request::GoTo(_))
            | (Request::Detail(_), Request::Detail(_))
    )
}

fn save(session: &Session, path: &std::path::Path) -> Result<String, String> {
    if let Some(outcome) = session.source().save(path) {
        return outcome;
    }
    let inputs = session.inputs().ok_or("There is no run to save.")?;
    recording::save(inputs, path).map_err(|error| format!("Cannot save {}: {error}", path.display()))?;
    let note = inputs.note_on_outside_files().map(|note| format!("; {note}")).unwrap_or_default();
    Ok(format!("Saved the run as {}{note}", path.display()))
}
