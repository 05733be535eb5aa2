//! Where a device's bytes come from. They are read on a thread of their own.

use std::io::{self, ErrorKind, Read};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};

pub const DEFAULT_BAUD: u32 = 115_200;
/// How long a read waits, and how long the thread does before it connects again.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    Log(PathBuf),
    /// With its baud rate.
    Serial(String, u32),
    Tcp(String),
}

pub(crate) enum Input {
    Bytes(Vec<u8>),
    /// Why there are none. A port that is live is tried again.
    Trouble(String),
    /// The log has ended, or the other side has closed the connection.
    Ended,
}

impl Port {
    /// A file, a serial port such as `/dev/ttyUSB0` or `COM3`, or `HOST:PORT`.
    pub fn parse(text: &str, baud: u32) -> Result<Self, String> {
        let is_number = |digits: &str| digits.parse::<u16>().is_ok();
        let is_serial = text.starts_with("/dev/") || text.strip_prefix("COM").is_some_and(is_number);
        match text.rsplit_once(':') {
            _ if Path::new(text).is_file() => Ok(Self::Log(text.into())),
            _ if is_serial => Ok(Self::Serial(text.into(), baud)),
            Some((host, port)) if !host.is_empty() && is_number(port) => Ok(Self::Tcp(text.into())),
            _ => Err(format!(
                "`{text}` is no file, no serial port such as /dev/ttyUSB0 or COM3, and no HOST:PORT"
            )),
        }
    }

    pub fn is_live(&self) -> bool {
        !matches!(self, Self::Log(_))
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Log(path) => path.display().to_string(),
            Self::Serial(name, _) | Self::Tcp(name) => name.clone(),
        }
    }

    /// The thread ends with the log, or once the receiver is dropped.
    pub(crate) fn listen(self) -> io::Result<Receiver<Input>> {
        let (sender, receiver) = bounded(64);
        std::thread::Builder::new().name("arbitree device".into()).spawn(move || {
            loop {
                let last = self.open().and_then(|source| forward(source, &sender));
                let last = last.map_or_else(|error| Input::Trouble(reason(&error)), |()| Input::Ended);
                if sender.send(last).is_err() || !self.is_live() {
                    return;
                }
                std::thread::sleep(PATIENCE);
            }
        })?;
        Ok(receiver)
    }

    fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::Log(path) => Box::new(std::fs::File::open(path)?),
            Self::Serial(name, baud) => Box::new(serialport::new(name, *baud).timeout(PATIENCE).open()?),
            Self::Tcp(address) => {
                let connect = |address| TcpStream::connect_timeout(&address, 20 * PATIENCE);
                let none = Err(io::Error::other("the name has no address"));
                let stream = address
                    .to_socket_addrs()?
                    .fold(none, |found, address| found.or_else(|_| connect(address)))?;
                stream.set_read_timeout(Some(PATIENCE))?;
                Box::new(stream)
            }
        })
    }
}

/// A read that times out sends no bytes, which finds out whether anyone still listens.
fn forward(mut source: Box<dyn Read>, sender: &Sender<Input>) -> io::Result<()> {
    let mut buffer = [0; 4096];
    loop {
        let count = match source.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted
                ) =>
            {
                0
            }
            read => read?,
        };
        if sender.send(Input::Bytes(buffer[..count].into())).is_err() {
            return Ok(());
        }
    }
}

fn reason(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::ConnectionRefused => "nothing listens there".into(),
        ErrorKind::NotFound => "there is no such port".into(),
        _ => error.to_string(),
    }
}
