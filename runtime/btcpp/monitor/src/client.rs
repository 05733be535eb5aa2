//! The thread that polls a `Groot2Publisher`. It keeps trying for as long as it lives.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arbitree_agent::Status;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use serde_json::json;

use crate::record::RECORD_BYTES;
use crate::robot::RobotAddress;
use crate::zmtp::{Socket, nonsense};

/// The publisher keeps so many transitions, and drops older ones without a sign.
pub(crate) const BUFFERED: usize = 1_000;
const RETRY: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_millis(25);
const BLACKBOARD_POLL: Duration = Duration::from_millis(500);

/// What happens before a node's tick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    Pause,
    Force(Status),
}

/// What is wanted of the tree with some XML. It lapses with that tree, whose uids it names.
#[derive(Clone, Default)]
pub(crate) struct Wanted {
    pub(crate) xml: Arc<str>,
    pub(crate) blackboards: String,
    pub(crate) hooks: BTreeMap<u16, Hook>,
}

pub(crate) enum Order {
    Want(Wanted),
    /// Lets the paused node go on, or forces its result.
    Resume(Option<Status>),
}

pub(crate) enum News {
    /// `start` is in microseconds since 1970, and the transitions' times count from it.
    Connected {
        xml: Arc<str>,
        start: u64,
        at: Instant,
        statuses: Vec<u8>,
    },
    /// `statuses` is there if transitions may be missing before these.
    Transitions {
        records: Vec<u8>,
        statuses: Option<Vec<u8>>,
        asked_at: Instant,
    },
    Blackboards(Vec<u8>),
    PausedAt(Option<u16>),
    Notice(String),
    /// The pause has ended, and nobody has asked for that.
    PauseLost,
    Trouble(String),
}

pub(crate) struct Client {
    address: RobotAddress,
    orders: Receiver<Order>,
    news: Sender<News>,
    wanted: Wanted,
    /// The publisher's id, and the hooks of ours that it has.
    publisher: Vec<u8>,
    installed: BTreeMap<u16, Hook>,
    paused_at: Option<u16>,
}

struct Link {
    socket: Socket,
    requests: u32,
    /// Empty before the first reply.
    publisher: Vec<u8>,
}

impl Link {
    fn open(address: &RobotAddress) -> io::Result<Self> {
        Ok(Self {
            socket: Socket::connect(&address.host, address.port, "REQ", "REP")?,
            requests: 0,
            publisher: Vec::new(),
        })
    }

    /// The inner error is the publisher's refusal.
    fn ask(&mut self, kind: u8, body: Option<&str>) -> io::Result<Result<Vec<u8>, String>> {
        self.requests = self.requests.wrapping_add(1);
        let header = [&[2, kind][..], &self.requests.to_le_bytes()].concat();
        self.socket.send(&Vec::from_iter([&[][..], &header].into_iter().chain(body.map(str::as_bytes))))?;
        let mut frames = self.socket.receive()?.into_iter().skip(1);
        let (first, body) = (frames.next().unwrap_or_default(), frames.next().unwrap_or_default());
        match first.strip_prefix(&header[..]).filter(|id| id.len() == 16) {
            _ if first == b"error" => Ok(Err(format!("{:.100}", String::from_utf8_lossy(&body)))),
            Some(id) if self.publisher.is_empty() || self.publisher == id => {
                self.publisher = id.into();
                Ok(Ok(body))
            }
            Some(_) => Err(ErrorKind::ConnectionReset.into()),
            None => Err(nonsense("its reply does not fit the request")),
        }
    }

    fn get(&mut self, kind: u8, body: Option<&str>) -> io::Result<Vec<u8>> {
        self.ask(kind, body)?.map_err(|refusal| nonsense(format!("it refuses a request: {refusal}")))
    }
}

/// Up to version 4.9.1, a missing field ends the robot's process, and `position` 1 does not work.
fn hook_request(uid: u16, hook: Hook, result: Option<Status>) -> String {
    let (mode, result) = if let Hook::Force(forced) = hook { (1, Some(forced)) } else { (0, result) };
    let status = match result {
        Some(Status::Success) => "SUCCESS",
        Some(Status::Failure) => "FAILURE",
        _ => "SKIPPED",
    };
    json!({
        "uid": uid, "position": 0, "mode": mode, "enabled": true, "once": false,
        "desired_status": status, "remove_when_done": false,
    })
    .to_string()
}

fn in_words(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::ConnectionRefused => "nothing listens there".into(),
        ErrorKind::TimedOut | ErrorKind::WouldBlock => "it does not answer".into(),
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
            "the publisher has gone".into()
        }
        _ => error.to_string(),
    }
}

impl Client {
    pub(crate) fn new(address: RobotAddress, orders: Receiver<Order>, news: Sender<News>) -> Self {
        let (wanted, publisher, installed, paused_at) = Default::default();
        Self { address, orders, news, wanted, publisher, installed, paused_at }
    }

    /// Returns once nobody sends orders any more, having removed its hooks.
    pub(crate) fn run(mut self) {
        while let Err(error) = self.follow() {
            self.tell(News::Trouble(in_words(&error)));
            // Whatever sends nonsense is not asked again at once.
            let pause = if error.kind() == ErrorKind::InvalidData { 10 * RETRY } else { RETRY };
            if !self.wait(pause, &mut None) {
                break;
            }
        }
        if !self.installed.is_empty() {
            // Nothing more can be done for a publisher that cannot be reached.
            let _ = self.remove_hooks();
        }
    }

    fn remove_hooks(&mut self) -> io::Result<()> {
        let mut link = Link::open(&self.address)?;
        link.get(b'S', None)?;
        if link.publisher == self.publisher { self.install(&mut link, BTreeMap::new()) } else { Ok(()) }
    }

    fn tell(&self, news: News) {
        // The orders end when the receiver goes.
        let _ = self.news.send(news);
    }

    /// Takes the orders that come within `pause`, and returns whether to go on.
    fn wait(&mut self, pause: Duration, resume: &mut Option<Option<Status>>) -> bool {
        match self.orders.recv_timeout(pause) {
            Ok(Order::Want(wanted)) => self.wanted = wanted,
            Ok(Order::Resume(result)) => *resume = Some(result),
            Err(error) => return error == RecvTimeoutError::Timeout,
        }
        true
    }

    fn set_paused(&mut self, uid: Option<u16>) {
        if std::mem::replace(&mut self.paused_at, uid) != uid {
            self.tell(News::PausedAt(uid));
        }
    }

    fn install(&mut self, link: &mut Link, hooks: BTreeMap<u16, Hook>) -> io::Result<()> {
        for (uid, old) in self.installed.clone().into_iter().filter(|(uid, old)| hooks.get(uid) != Some(old))
        {
            // Another client may have removed it already.
            drop(link.ask(b'R', Some(&hook_request(uid, old, None)))?);
            self.installed.remove(&uid);
            self.set_paused(self.paused_at.filter(|paused| *paused != uid));
        }
        for (uid, hook) in hooks {
            if self.installed.insert(uid, hook).is_none() {
                link.get(b'I', Some(&hook_request(uid, hook, None)))?;
            }
        }
        Ok(())
    }

    /// Listens to the second port, which alone says that a breakpoint has been reached.
    fn subscribe(&self) -> io::Result<Socket> {
        let mut socket =
            Socket::connect(&self.address.host, self.address.port.wrapping_add(1), "SUB", "PUB")?;
        socket.send(&[&[1]])?;
        // The publisher does not confirm a subscription.
        std::thread::sleep(RETRY);
        Ok(socket)
    }

    fn listen(&mut self, socket: &mut Socket) -> io::Result<()> {
        for _ in 0..BUFFERED {
            if !socket.is_readable()? {
                break;
            }
            let uid = socket.receive()?.get(1).and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
            self.set_paused(
                uid.filter(|uid| self.installed.get(uid) == Some(&Hook::Pause)).or(self.paused_at),
            );
        }
        Ok(())
    }

    fn begin(&mut self) -> io::Result<(Link, Arc<str>)> {
        let mut link = Link::open(&self.address)?;
        let xml = Arc::<str>::from(String::from_utf8_lossy(&link.get(b'T', None)?));
        if std::mem::replace(&mut self.publisher, link.publisher.clone()) != link.publisher {
            self.installed.clear();
        } else if self.paused_at.is_some() {
            self.tell(News::PauseLost);
        }
        // A pause that began meanwhile would go unnoticed, so the hooks are set anew.
        self.install(&mut link, BTreeMap::new())?;
        self.set_paused(None);
        let start = link.ask(b'r', Some("start"))?;
        let start =
            start.map_err(|_| nonsense("it does not record transitions, which takes version 4.3.3"))?;
        let (start, at) = (String::from_utf8_lossy(&start).parse().unwrap_or(0), Instant::now());
        self.tell(News::Connected { xml: xml.clone(), start, at, statuses: link.get(b'S', None)? });
        Ok((link, xml))
    }

    fn follow(&mut self) -> io::Result<()> {
        let (mut link, xml) = self.begin()?;
        let (mut subscription, mut pause, mut resume) = (None, SLOWEST_POLL / 8, None);
        let mut blackboards_due = Instant::now();
        while self.wait(pause, &mut resume) {
            if !Arc::ptr_eq(&self.wanted.xml, &xml) && self.wanted.xml != xml {
                self.wanted = Wanted::default();
            }
            if subscription.is_none() && self.wanted.hooks.values().any(|hook| *hook == Hook::Pause) {
                match self.subscribe() {
                    Ok(socket) => subscription = Some(socket),
                    Err(error) => {
                        self.wanted.hooks.retain(|_, hook| *hook != Hook::Pause);
                        let (port, cause) = (self.address.port.wrapping_add(1), in_words(&error));
                        self.tell(News::Notice(format!(
                            "The robot will not pause. That needs port {port} too, but {cause}."
                        )));
                    }
                }
            }
            self.install(&mut link, self.wanted.hooks.clone())?;
            // The publisher would keep a request that comes early, and let the next breakpoint pass.
            if let Some((result, uid)) = resume.take().zip(self.paused_at) {
                self.set_paused(None);
                drop(link.ask(b'U', Some(&hook_request(uid, Hook::Pause, result)))?);
            }
            subscription.as_mut().map_or(Ok(()), |socket| self.listen(socket))?;
            let (asked_at, records) = (Instant::now(), link.get(b't', None)?);
            let count = records.len() / RECORD_BYTES;
            if count > BUFFERED || records.len() % RECORD_BYTES != 0 {
                return Err(nonsense("its transitions are not whole"));
            }
            let statuses = (count == BUFFERED).then(|| link.get(b'S', None)).transpose()?;
            self.tell(News::Transitions { records, statuses, asked_at });
            pause =
                if count > BUFFERED / 8 { pause / 4 } else { (pause + SLOWEST_POLL / 100).min(SLOWEST_POLL) };
            if !self.wanted.blackboards.is_empty() && asked_at >= blackboards_due {
                link.ask(b'B', Some(&self.wanted.blackboards))?
                    .into_iter()
                    .for_each(|bytes| self.tell(News::Blackboards(bytes)));
                blackboards_due = Instant::now() + BLACKBOARD_POLL;
            }
        }
        self.install(&mut link, BTreeMap::new())
    }
}
