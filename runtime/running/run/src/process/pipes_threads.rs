//! A process's input and output, with a limit on every wait, on systems that cannot poll a pipe.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

pub(super) struct Pipes {
    input: Option<Sender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
}

impl Pipes {
    pub(super) fn new(mut input: ChildStdin, mut output: ChildStdout) -> io::Result<Self> {
        let ((requests, unsent), (pieces, received)) = (unbounded::<Vec<u8>>(), bounded(16));
        thread::Builder::new().spawn(move || unsent.iter().try_for_each(|bytes| input.write_all(&bytes)))?;
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut buffer)
                && pieces.send(buffer[..count].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { input: Some(requests), output: received })
    }

    pub(super) fn send(&mut self, bytes: Vec<u8>) {
        // If the process has ended, what it wrote before says more than the broken pipe.
        let _ = self.input.as_ref().map(|input| input.send(bytes));
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Adds what comes within `limit` to `received`. Returns false once the output is closed.
    pub(super) fn receive(&mut self, received: &mut Vec<u8>, limit: Duration) -> bool {
        self.output.recv_timeout(limit).map(|piece| received.extend(piece))
            != Err(RecvTimeoutError::Disconnected)
    }
}
