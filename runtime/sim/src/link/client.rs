//! The editor's end of the link. It keeps trying for as long as it lives.

use std::io::{self, BufReader, ErrorKind};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::wire::{self, FromEditor, PATIENCE, PULSE};

/// A message of the host's, or why there is no link.
pub(super) type News = Result<Vec<u8>, String>;

pub(super) struct Client {
    /// `None` cuts the link, which is then made anew.
    pub(super) requests: Sender<Option<FromEditor>>,
    pub(super) news: Receiver<News>,
}

impl Client {
    pub(super) fn start(address: String, token: Option<String>) -> io::Result<Self> {
        let ((requests, outbox), (inbox, news)) = (unbounded(), bounded(16));
        std::thread::Builder::new().name("arbitree link".into()).spawn(move || {
            while inbox.send(Err(describe(&talk(&address, token.clone(), &outbox, &inbox)))).is_ok() {
                std::thread::sleep(PULSE);
            }
        })?;
        Ok(Self { requests, news })
    }
}

fn describe(ended: &io::Result<()>) -> String {
    match ended.as_ref().err().map(|error| (error.kind(), error)) {
        Some((ErrorKind::ConnectionRefused, _)) => "nothing listens there".into(),
        Some((ErrorKind::TimedOut | ErrorKind::WouldBlock, _)) => "the host does not answer".into(),
        None | Some((ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset, _)) => "the host has gone".into(),
        Some((_, error)) => error.to_string(),
    }
}

fn talk(
    address: &str,
    token: Option<String>,
    outbox: &Receiver<Option<FromEditor>>,
    inbox: &Sender<News>,
) -> io::Result<()> {
    let none = Err(io::Error::other("the name has no address"));
    let stream = address
        .to_socket_addrs()?
        .fold(none, |found, address| found.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE)))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    outbox.try_iter().for_each(drop);
    wire::send(&mut &stream, &FromEditor::Hello { arbitree: wire::VERSION, token })?;
    let speak = || loop {
        let message = match outbox.recv_timeout(PULSE) {
            Ok(Some(message)) => message,
            Err(RecvTimeoutError::Timeout) => FromEditor::Pulse,
            Ok(None) | Err(RecvTimeoutError::Disconnected) => break stream.shutdown(Shutdown::Both),
        };
        wire::send(&mut &stream, &message)?;
    };
    let hear = || {
        let mut source = BufReader::new(&stream);
        while inbox.send(Ok(wire::receive(&mut source, wire::LONGEST_FROM_HOST)?)).is_ok() {}
        Ok(())
    };
    std::thread::scope(|scope| {
        let heard = std::thread::Builder::new().spawn_scoped(scope, speak).and_then(|_| hear());
        let _ = stream.shutdown(Shutdown::Both);
        heard
    })
}
