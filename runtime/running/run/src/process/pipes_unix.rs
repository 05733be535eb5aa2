//! A process's input and output, with a limit on every wait. Polling spares each tick a change of threads.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// A quick simulator answers sooner than a sleeping thread wakes, so a wait stays awake for this long.
const LONGEST_SPIN: Duration = Duration::from_micros(100);

pub(super) struct Pipes {
    input: Option<ChildStdin>,
    output: ChildStdout,
    unsent: Vec<u8>,
    buffer: Box<[u8]>,
}

impl Pipes {
    pub(super) fn new(input: ChildStdin, output: ChildStdout) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        Ok(Self { input: Some(input), output, unsent: Vec::new(), buffer: vec![0; 1 << 16].into() })
    }

    /// What the pipe has no room for goes out during later calls of [`Self::receive`].
    pub(super) fn send(&mut self, bytes: Vec<u8>) {
        self.unsent.extend(bytes);
        self.write_some();
    }

    fn write_some(&mut self) {
        match self.input.as_mut().map(|input| input.write(&self.unsent)) {
            Some(Ok(count)) => drop(self.unsent.drain(..count)),
            Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // If the process has ended, what it wrote before says more than the broken pipe.
            _ => self.unsent.clear(),
        }
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Adds what comes within `limit` to `received`. Returns false once the output is closed.
    pub(super) fn receive(&mut self, received: &mut Vec<u8>, limit: Duration) -> bool {
        let mut waiting = vec![PollFd::new(&self.output, PollFlags::IN)];
        if let Some(input) = self.input.as_ref().filter(|_| !self.unsent.is_empty()) {
            waiting.push(PollFd::new(input, PollFlags::OUT));
        }
        let mut ready_within = |limit: Duration| poll(&mut waiting, Timespec::try_from(limit).ok().as_ref());
        let (started, mut ready) = (Instant::now(), ready_within(Duration::ZERO));
        while ready == Ok(0) && started.elapsed() < limit.min(LONGEST_SPIN) {
            std::thread::yield_now();
            ready = ready_within(Duration::ZERO);
        }
        if ready == Ok(0) && limit > LONGEST_SPIN {
            ready = ready_within(limit - LONGEST_SPIN);
        }
        let is_readable = ready.is_ok() && !waiting[0].revents().is_empty();
        if !self.unsent.is_empty() {
            self.write_some();
        }
        if !is_readable {
            return true;
        }
        match self.output.read(&mut self.buffer) {
            Ok(count) => {
                received.extend(&self.buffer[..count]);
                count > 0
            }
            Err(error) => error.kind() == ErrorKind::Interrupted,
        }
    }
}
