//! The client's side of ZeroMQ's wire protocol (ZMTP 3.0), without security.
//!
//! The `zeromq` crate reserves whatever length a peer announces, so nonsense from a peer would end the program.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(3);
const LONGEST_FRAME: u64 = 64 << 20;
const MOST_FRAMES: usize = 4;
/// The flags of a frame.
const MORE: u8 = 1;
const LONG: u8 = 2;
const COMMAND: u8 = 4;

pub(crate) struct Socket(BufReader<TcpStream>);

pub(crate) fn nonsense(what: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what.into())
}

impl Socket {
    /// `kind` is `REQ` or `SUB`, and `peer` what the other side must be.
    pub(crate) fn connect(host: &str, port: u16, kind: &str, peer: &str) -> io::Result<Self> {
        let none = Err(io::Error::other("the name has no address"));
        let mut stream = (host, port)
            .to_socket_addrs()?
            .fold(none, |found, address| found.or_else(|_| TcpStream::connect_timeout(&address, TIMEOUT)))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        let mut greeting = [0; 64];
        greeting[..16].copy_from_slice(b"\xff\0\0\0\0\0\0\0\0\x7f\x03\0NULL");
        stream.write_all(&greeting)?;
        stream.read_exact(&mut greeting[..1])?;
        if greeting[0] != 0xff
            || stream.read_exact(&mut greeting[1..]).map(|()| &greeting[12..17] != b"NULL\0")?
        {
            return Err(nonsense("what answers there is no publisher of BehaviorTree.CPP 4"));
        }
        let (mut socket, property) = (Self(BufReader::new(stream)), b"\x0bSocket-Type\0\0\0\x03");
        socket.write(COMMAND, &[&[b"\x05READY", &property[..], kind.as_bytes()].concat()])?;
        let ready = socket.frame()?.1;
        if ready.windows(property.len() + 3).any(|part| part.strip_prefix(property) == Some(peer.as_bytes()))
        {
            Ok(socket)
        } else {
            Err(nonsense("that is another kind of socket; of a publisher's two ports, name the lower"))
        }
    }

    fn write(&mut self, flags: u8, frames: &[&[u8]]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let flags = flags | if index + 1 < frames.len() { MORE } else { 0 };
            match u8::try_from(frame.len()) {
                Ok(length) => bytes.extend([flags, length]),
                Err(_) => bytes.extend([flags | LONG].into_iter().chain((frame.len() as u64).to_be_bytes())),
            }
            bytes.extend(*frame);
        }
        self.0.get_mut().write_all(&bytes)
    }

    pub(crate) fn send(&mut self, frames: &[&[u8]]) -> io::Result<()> {
        self.write(0, frames)
    }

    fn frame(&mut self) -> io::Result<(u8, Vec<u8>)> {
        let (mut flags, mut length, mut frame) = ([0], [0; 8], Vec::new());
        self.0.read_exact(&mut flags)?;
        self.0.read_exact(&mut length[if flags[0] & LONG == 0 { 7 } else { 0 }..])?;
        let length = u64::from_be_bytes(length);
        if length > LONGEST_FRAME {
            return Err(nonsense("it sends a message past the limit of 64 MiB"));
        }
        if (&mut self.0).take(length).read_to_end(&mut frame)? as u64 == length {
            Ok((flags[0], frame))
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }

    pub(crate) fn receive(&mut self) -> io::Result<Vec<Vec<u8>>> {
        let mut frames = Vec::new();
        for _ in 0..MOST_FRAMES {
            let (flags, frame) = self.frame()?;
            frames.push(frame);
            if flags & MORE == 0 {
                return Ok(frames);
            }
        }
        Err(nonsense("it sends a message of too many parts"))
    }

    /// Whether [`Self::receive`] has something to read, or the socket's end.
    pub(crate) fn is_readable(&mut self) -> io::Result<bool> {
        self.0.get_ref().set_nonblocking(true)?;
        let would_block =
            self.0.get_ref().peek(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        self.0.get_ref().set_nonblocking(false)?;
        Ok(!would_block || !self.0.buffer().is_empty())
    }
}
