//! The editor's end of the link. It keeps trying for as long as it lives.

use std::io::{self, BufReader, ErrorKind};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use crate::framing;
use crate::payload::PayloadError;
use crate::wire::{self, FromEditor, HEARTBEAT, TIMEOUT};

/// Why there is no link.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LinkError {
    #[error("nothing listens there")]
    NoListener,
    #[error("the host does not answer")]
    NoAnswer,
    #[error("the host has gone")]
    Closed,
    /// With the host's reason.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for LinkError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::ConnectionRefused => Self::NoListener,
            ErrorKind::TimedOut | ErrorKind::WouldBlock => Self::NoAnswer,
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => Self::Closed,
            _ => Self::Io(error),
        }
    }
}

/// A message of the host's, or why there is no link.
type Incoming = Result<Vec<u8>, LinkError>;

pub(crate) struct Client {
    /// `None` cuts the link, which is then made anew.
    requests: Sender<Option<FromEditor>>,
    incoming: Receiver<Incoming>,
}

impl Client {
    pub(crate) fn start(address: String, token: Option<String>) -> io::Result<Self> {
        let ((requests, outbox), (inbox, incoming)) = (unbounded(), bounded(16));
        std::thread::Builder::new().name("arbitree link".into()).spawn(move || {
            let connect = || {
                exchange(&address, token.clone(), &outbox, &inbox)
                    .map_or_else(LinkError::from, |()| LinkError::Closed)
            };
            while inbox.send(Err(connect())).is_ok() {
                std::thread::sleep(HEARTBEAT);
            }
        })?;
        Ok(Self { requests, incoming })
    }

    pub(crate) fn send(&self, request: FromEditor) {
        // Sending cannot fail: the link's thread lives as long as the client.
        let _ = self.requests.send(Some(request));
    }

    pub(crate) fn reconnect(&self) {
        let _ = self.requests.send(None);
    }

    pub(crate) fn try_receive(&self) -> Option<Incoming> {
        self.incoming.try_recv().ok()
    }
}

fn exchange(
    address: &str,
    token: Option<String>,
    outbox: &Receiver<Option<FromEditor>>,
    inbox: &Sender<Incoming>,
) -> io::Result<()> {
    let none = Err(io::Error::other("the name has no address"));
    let stream = address
        .to_socket_addrs()?
        .fold(none, |found, address| found.or_else(|_| TcpStream::connect_timeout(&address, TIMEOUT)))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    outbox.try_iter().for_each(drop);
    // A host that has started anew has a new token.
    let token = token.or(crate::token::find(stream.peer_addr()?));
    framing::send(&mut &stream, &FromEditor::Hello { arbitree: wire::VERSION, token })?;
    let send_all = || loop {
        let message = match outbox.recv_timeout(HEARTBEAT) {
            Ok(Some(message)) => message,
            Err(RecvTimeoutError::Timeout) => FromEditor::Pulse,
            Ok(None) | Err(RecvTimeoutError::Disconnected) => break stream.shutdown(Shutdown::Both),
        };
        framing::send(&mut &stream, &message)?;
    };
    let receive_all = || {
        let mut source = BufReader::new(&stream);
        while inbox.send(Ok(framing::receive(&mut source, framing::LONGEST_MESSAGE)?)).is_ok() {}
        Ok(())
    };
    std::thread::scope(|scope| {
        let received = std::thread::Builder::new().spawn_scoped(scope, send_all).and_then(|_| receive_all());
        let _ = stream.shutdown(Shutdown::Both);
        received
    })
}
