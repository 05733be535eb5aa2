//! Where a device's bytes come from. They are read on a thread of their own.

use std::io::{self, ErrorKind, Read};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};
use socket2::{SockRef, TcpKeepalive};

pub const DEFAULT_BAUD: u32 = 115_200;
/// How long a read waits, and how long the thread does before it connects again.
const PATIENCE: Duration = Duration::from_millis(250);
/// A board that resets closes nothing. Only a probe finds out that it no longer knows the connection.
const BETWEEN_PROBES: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    Log(PathBuf),
    /// A FIFO, as an emulator or another program writes to.
    Pipe(PathBuf),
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
    /// A file, a FIFO, `HOST:PORT`, or a serial port such as `/dev/ttyUSB0` or `COM3`, or a link to one.
    pub fn parse(text: &str, baud: u32) -> Result<Self, String> {
        let (path, is_number) = (Path::new(text), |digits: &str| digits.parse::<u16>().is_ok());
        let plain = text.trim_start_matches(r"\\.\").trim_end_matches(':').to_uppercase();
        let is_com = plain.strip_prefix("COM").is_some_and(is_number);
        match text.rsplit_once(':') {
            // On Windows, looking for a file of that name would open the port.
            _ if is_com && (cfg!(windows) || !path.exists()) => Ok(Self::Serial(plain, baud)),
            _ if is_pipe(text) => Ok(Self::Pipe(path.into())),
            _ if path.is_file() => Ok(Self::Log(path.into())),
            // A port, or the target of a link to one, is not there while its device is unplugged.
            _ if !path.is_dir() && (path.symlink_metadata().is_ok() || text.starts_with("/dev/")) => {
                Ok(Self::Serial(text.into(), baud))
            }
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
            Self::Log(path) | Self::Pipe(path) => path.display().to_string(),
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
            Self::Log(path) | Self::Pipe(path) => Box::new(std::fs::File::open(path)?),
            // A Pico, like many boards with USB of their own, sends nothing until DTR is set.
            Self::Serial(name, baud) => {
                Box::new(serialport::new(name, *baud).timeout(PATIENCE).dtr_on_open(true).open()?)
            }
            Self::Tcp(address) => Box::new(connect(address)?),
        })
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let connect = |address| TcpStream::connect_timeout(&address, 20 * PATIENCE);
    let none = Err(io::Error::other("the name has no address"));
    let stream =
        address.to_socket_addrs()?.fold(none, |found, address| found.or_else(|_| connect(address)))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let probes = TcpKeepalive::new().with_time(BETWEEN_PROBES).with_interval(BETWEEN_PROBES);
    SockRef::from(&stream).set_tcp_keepalive(&probes)?;
    Ok(stream)
}

#[cfg(unix)]
fn is_pipe(name: &str) -> bool {
    std::fs::metadata(name).is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()))
}

#[cfg(not(unix))]
fn is_pipe(name: &str) -> bool {
    name.to_lowercase().starts_with(r"\\.\pipe\")
}

/// A read that times out sends no bytes, which finds out whether anyone still listens.
fn forward(mut source: Box<dyn Read>, sender: &Sender<Input>) -> io::Result<()> {
    let mut buffer = [0; 4096];
    loop {
        let count = match source.read(&mut buffer) {
            Ok(0) => return Ok(()),
            // On Unix, this is the end of probes that got no answer. The read's own limit has no such code.
            Err(error)
                if cfg!(unix) && error.kind() == ErrorKind::TimedOut && error.raw_os_error().is_some() =>
            {
                return Err(error);
            }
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
        ErrorKind::ConnectionReset | ErrorKind::TimedOut => "the device has gone, or has been reset".into(),
        ErrorKind::NotFound => "there is no such port".into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_is_probed_so_that_a_silent_reset_is_noticed() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = connect(&listener.local_addr().unwrap().to_string()).unwrap();
        assert!(SockRef::from(&stream).keepalive().unwrap());
    }
}
