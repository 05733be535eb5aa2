//! A stand-in for BehaviorTree.CPP's publisher, and the captures of the real one.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use arbitree_graph::Json;

use crate::support::repository;

pub fn capture(name: &str) -> PathBuf {
    repository().join("runtime/btcpp/monitor/tests/captures").join(name)
}

/// The body of the real publisher's reply in the exchange with this title.
pub fn captured_reply(what: &str) -> Vec<u8> {
    let all: Json = serde_json::from_slice(&std::fs::read(capture("exchanges.json")).unwrap()).unwrap();
    let exchange =
        all["exchanges"].as_array().unwrap().iter().find(|exchange| exchange["what"] == what).unwrap();
    let digits = exchange["reply"][1].as_str().unwrap();
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

pub fn record(micros: u64, uid: u16, status: u8) -> Vec<u8> {
    [&micros.to_le_bytes()[..6], &uid.to_le_bytes(), &[status]].concat()
}

pub fn btlog(xml: &str, records: &[u8]) -> Vec<u8> {
    [b"BTCPP4-FileLogger2\x01", &(xml.len() as u32).to_le_bytes()[..], xml.as_bytes(), &[0; 8], records]
        .concat()
}

/// What it answers, and what it has been asked.
#[derive(Default)]
pub struct Served {
    pub id: u8,
    pub xml: Vec<u8>,
    pub statuses: Vec<u8>,
    /// Only the last 1,000 are sent.
    pub transitions: Vec<u8>,
    pub blackboards: Vec<u8>,
    /// These bytes go out in place of each reply.
    pub garbage: Option<Vec<u8>>,
    /// All but the polls.
    pub requests: Vec<(char, String)>,
    clients: Vec<TcpStream>,
    subscribers: Vec<TcpStream>,
}

#[derive(Clone)]
pub struct Publisher {
    pub port: u16,
    served: Arc<Mutex<Served>>,
}

fn message(frames: &[&[u8]]) -> Vec<u8> {
    let frame = |(index, frame): (usize, &&[u8])| {
        [&[2 | u8::from(index + 1 < frames.len())], &(frame.len() as u64).to_be_bytes()[..], frame].concat()
    };
    frames.iter().enumerate().flat_map(frame).collect()
}

fn receive(stream: &mut TcpStream) -> io::Result<Vec<Vec<u8>>> {
    let (mut frames, mut flags) = (Vec::new(), [1]);
    while flags[0] & 1 == 1 {
        let mut length = [0; 8];
        stream.read_exact(&mut flags)?;
        stream.read_exact(&mut length[if flags[0] & 2 == 0 { 7 } else { 0 }..])?;
        stream.read_exact(frames.push_mut(vec![0; u64::from_be_bytes(length) as usize]))?;
    }
    Ok(frames)
}

fn greet(stream: &mut TcpStream, kind: &str) -> io::Result<()> {
    let mut greeting = [0; 64];
    stream.set_nodelay(true)?;
    stream.read_exact(&mut greeting)?;
    stream.write_all(
        &[&greeting[..], b"\x04\x19\x05READY\x0bSocket-Type\0\0\0\x03", kind.as_bytes()].concat(),
    )?;
    receive(stream).map(drop)
}

impl Publisher {
    /// It listens on loopback, and serves the captured tree.
    pub fn start() -> Self {
        let pair = || {
            let first = TcpListener::bind("127.0.0.1:0").ok()?;
            let port = first.local_addr().ok()?.port();
            Some((port, first, TcpListener::bind(("127.0.0.1", port.checked_add(1)?)).ok()?))
        };
        let (port, requests, hooks) = std::iter::repeat_with(pair).take(100).flatten().next().unwrap();
        let served =
            Served { xml: captured_reply("whole tree"), blackboards: vec![0xc0], ..Served::default() };
        let publisher = Self { port, served: Arc::new(Mutex::new(served)) };
        let (one, other) = (publisher.clone(), publisher.clone());
        std::thread::spawn(move || requests.incoming().flatten().for_each(|stream| drop(one.answer(stream))));
        std::thread::spawn(move || {
            for mut stream in hooks.incoming().flatten() {
                if greet(&mut stream, "PUB").is_ok() {
                    other.served().subscribers.push(stream);
                }
            }
        });
        publisher
    }

    pub fn served(&self) -> MutexGuard<'_, Served> {
        self.served.lock().unwrap()
    }

    /// Ends, and begins again as another publisher.
    pub fn restart(&self, xml: &[u8]) {
        let mut served = self.served();
        served.clients.drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
        (served.id, served.xml) = (served.id + 1, xml.into());
    }

    pub fn reach_hook(&self, uid: u16) {
        let bytes = message(&[b"\x02N\0\0\0\0", uid.to_string().as_bytes()]);
        self.served().subscribers.retain_mut(|subscriber| subscriber.write_all(&bytes).is_ok());
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        greet(&mut stream, "REP")?;
        self.served().clients.push(stream.try_clone()?);
        loop {
            let request = receive(&mut stream)?;
            let (kind, mut served) = (char::from(request[1][1]), self.served());
            let body = match kind {
                'T' => served.xml.clone(),
                'S' => served.statuses.clone(),
                'B' => served.blackboards.clone(),
                't' => {
                    let mut all = std::mem::take(&mut served.transitions);
                    all.split_off(all.len().saturating_sub(9_000))
                }
                _ => {
                    served.requests.push((
                        kind,
                        request.get(2).map(|body| String::from_utf8_lossy(body).into()).unwrap_or_default(),
                    ));
                    "1000000".into()
                }
            };
            let header = [&request[1][..], &[served.id; 16]].concat();
            let reply = served.garbage.clone().unwrap_or_else(|| message(&[&[], &header, &body]));
            drop(served);
            stream.write_all(&reply)?;
        }
    }
}
