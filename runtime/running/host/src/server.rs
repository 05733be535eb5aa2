//! The host's end of the link. All that can wait for the network happens on threads of its own.

use std::io::{self, BufReader};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use arbitree_run::{Fault, Setup};
use arbitree_stored::converted;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use crate::framing;
use crate::payload::{Graph, Marker, Tick};
use crate::token::{self, TokenFile};
use crate::wire::{self, FromEditor, FromHost, HEARTBEAT, TIMEOUT};

/// Ticks that may wait for a slow editor. Further ones are dropped, and not even traced.
const MOST_WAITING: usize = 64;
const MOST_CLIENTS: usize = 8;

/// Where a host listens for an editor, and what it lets it do.
#[derive(Clone, Debug)]
pub struct Serve {
    address: String,
    token: Option<String>,
    may_control: bool,
}

impl Default for Serve {
    /// Read-only, at `127.0.0.1:7878`.
    fn default() -> Self {
        Self::at("127.0.0.1:7878")
    }
}

impl Serve {
    /// Read-only. An address other than loopback needs a [`token`](Self::token).
    pub fn at(address: &str) -> Self {
        Self { address: address.into(), token: None, may_control: false }
    }

    /// What an editor must know to attach. Without one, the host makes its own, which only editors of the same
    /// user on this machine find. The link is not encrypted.
    pub fn token(self, token: &str) -> Self {
        Self { token: Some(token.into()).filter(|_| !token.is_empty()), ..self }
    }

    /// Lets the editor pause, step, inject faults and edit the running graph. While it is paused, a tick does not return.
    pub fn allow_control(self) -> Self {
        Self { may_control: true, ..self }
    }
}

/// What the editor wants. It goes back to the default when the editor leaves.
#[derive(Default)]
struct ClientSettings {
    agent: Option<usize>,
    edit: Option<Graph>,
    paused: bool,
    steps: u32,
    faults: Vec<Fault>,
}

/// What the editor wants of the next tick.
#[derive(Default)]
pub(crate) struct Turn {
    /// An editor is attached, and keeps up.
    pub(crate) is_watched: bool,
    pub(crate) agent: Option<usize>,
    /// The host is paused, but for one tick of that agent.
    pub(crate) is_step: bool,
    pub(crate) edit: Option<Graph>,
    pub(crate) faults: Vec<Fault>,
}

pub(crate) enum News {
    Tick(Arc<Setup>, Tick),
    Agents(Vec<Marker>),
}

struct Shared {
    trouble: Mutex<Option<String>>,
    serve: Serve,
    token: String,
    /// `None` once the host has closed.
    listener: Mutex<Option<TcpListener>>,
    run: u64,
    seed: u64,
    attached: AtomicBool,
    clients: AtomicUsize,
    client_settings: Mutex<ClientSettings>,
    settings_changed: Condvar,
    ticks: Receiver<News>,
}

pub(crate) struct Server {
    shared: Arc<Shared>,
    ticks: Sender<News>,
    pub(crate) address: SocketAddr,
    /// For a token that the host has made itself: its file, or why it has none.
    token_file: Option<Result<TokenFile, String>>,
}

impl Server {
    pub(crate) fn start(serve: Serve, seed: u64) -> io::Result<Self> {
        let addresses = Vec::from_iter(std::net::ToSocketAddrs::to_socket_addrs(&serve.address)?);
        if serve.token.is_none() && !addresses.iter().all(|address| address.ip().is_loopback()) {
            return Err(io::Error::other("an address other than loopback needs a token"));
        }
        let listener = TcpListener::bind(addresses.as_slice())?;
        listener.set_nonblocking(true)?;
        let (address, (ticks, waiting)) = (listener.local_addr()?, bounded(MOST_WAITING));
        let token = serve.token.clone().map_or_else(token::random, Ok)?;
        let token_file = serve.token.is_none().then(|| TokenFile::write(address, &token));
        let shared = Arc::new(Shared {
            trouble: Mutex::default(),
            serve,
            token,
            listener: Some(listener).into(),
            run: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
            seed,
            attached: false.into(),
            clients: 0.into(),
            client_settings: Mutex::default(),
            settings_changed: Condvar::new(),
            ticks: waiting,
        });
        let listening = shared.clone();
        std::thread::Builder::new().name("arbitree link".into()).spawn(move || listening.listen())?;
        Ok(Self { shared, ticks, address, token_file })
    }

    /// Why no editor can attach. The host runs on all the same.
    pub(crate) fn trouble(&self) -> Option<String> {
        let cause = self.token_file.as_ref()?.as_ref().err()?;
        Some(format!("no editor can attach until the host is given a token: {cause}"))
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.shared.attached.load(Relaxed)
    }

    /// Waits while the editor has the host paused, but no longer than `limit`. `None` if it is paused still.
    pub(crate) fn next_turn(&self, limit: Duration) -> Option<Turn> {
        if !self.is_attached() {
            return Some(Turn::default());
        }
        let is_paused = |settings: &mut ClientSettings| settings.paused && settings.steps == 0;
        let waited =
            self.shared.settings_changed.wait_timeout_while(self.shared.client_settings(), limit, is_paused);
        let (mut settings, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if is_paused(&mut settings) {
            return None;
        }

        Some(Turn {
            is_watched: !self.ticks.is_full(),
            agent: settings.agent,
            is_step: settings.paused,
            edit: settings.edit.take(),
            faults: settings.faults.clone(),
        })
    }

    pub(crate) fn count_step(&self) {
        let mut settings = self.shared.client_settings();
        settings.steps = settings.steps.saturating_sub(1);
    }

    /// Watches this agent until the editor names one.
    pub(crate) fn settle_on(&self, agent: usize) {
        self.shared.client_settings().agent.get_or_insert(agent);
    }

    pub(crate) fn tell_trouble(&self, trouble: Option<&str>) {
        *self.shared.trouble.lock().unwrap_or_else(PoisonError::into_inner) = trouble.map(String::from);
    }

    pub(crate) fn offer(&self, news: News) {
        // A full queue drops the tick, which the editor sees by the gap.
        let _ = self.ticks.try_send(news);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The file goes first, as the next host on this port writes its own.
        self.token_file = None;
        if let Some(listener) = self.shared.listener().take() {
            // A child of this process may hold a copy, which closing alone would leave listening.
            let _ = socket2::SockRef::from(&listener).shutdown(Shutdown::Both);
        }
    }
}

impl Shared {
    fn client_settings(&self) -> MutexGuard<'_, ClientSettings> {
        self.client_settings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn listener(&self) -> MutexGuard<'_, Option<TcpListener>> {
        self.listener.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn listen(self: Arc<Self>) {
        let accept = || self.listener().as_ref().map(TcpListener::accept);
        while let Some(accepted) = accept() {
            match accepted {
                Ok((stream, _)) if self.clients.load(Relaxed) < MOST_CLIENTS => {
                    self.clients.fetch_add(1, Relaxed);
                    let shared = self.clone();
                    let serve = move || {
                        // A client's error closes only its own connection.
                        let _ = shared.admit(&stream);
                        shared.clients.fetch_sub(1, Relaxed);
                    };
                    if std::thread::Builder::new().spawn(serve).is_err() {
                        self.clients.fetch_sub(1, Relaxed);
                    }
                }
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    fn admit(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(6 * TIMEOUT))?;
        let is_right = |given: &Option<String>, token: &String| {
            constant_time_eq::constant_time_eq(
                given.as_deref().unwrap_or_default().as_bytes(),
                token.as_bytes(),
            )
        };
        let refusal = match framing::receive(&mut stream, 4_096).and_then(|bytes| framing::decode(&bytes)) {
            Ok(FromEditor::Hello { arbitree, .. }) if arbitree != wire::VERSION => {
                "it speaks another version of the link".into()
            }
            Ok(FromEditor::Hello { token, .. }) if !is_right(&token, &self.token) => match self.serve.token {
                Some(_) => "the token is missing or wrong; give it with --token".into(),
                None => {
                    "the token is missing or wrong; the host's user has it in ~/.arbitree/tokens, for --token"
                        .into()
                }
            },
            Ok(FromEditor::Hello { .. }) if self.attached.swap(true, Relaxed) => {
                "another editor is attached".into()
            }
            Ok(FromEditor::Hello { .. }) => {
                self.serve_editor(stream);
                return Ok(());
            }
            Ok(_) => "the first message must be a greeting".into(),
            Err(error) => error.to_string(),
        };
        framing::send(&mut stream, &FromHost::Refused(refusal))
    }

    fn serve_editor(&self, stream: &TcpStream) {
        self.ticks.try_iter().for_each(drop);
        std::thread::scope(|scope| {
            // Whichever direction ends first ends the other.
            let send_all = move || (self.send_all(stream), stream.shutdown(Shutdown::Both));
            if std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, send_all).is_ok() {
                let _ = self.receive_all(stream);
            }
            let _ = stream.shutdown(Shutdown::Both);
            *self.client_settings() = ClientSettings::default();
            self.settings_changed.notify_all();
        });
        self.attached.store(false, Relaxed);
    }

    fn send_all(&self, mut stream: &TcpStream) -> io::Result<()> {
        framing::send(
            &mut stream,
            &FromHost::Welcome { run: self.run, seed: self.seed, may_control: self.serve.may_control },
        )?;
        let mut sent: Option<Arc<Setup>> = None;
        let mut told = None;
        loop {
            let trouble = self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone();
            if std::mem::replace(&mut told, trouble.clone()) != trouble {
                framing::send(&mut stream, &FromHost::Trouble(trouble))?;
            }
            match self.ticks.recv_timeout(HEARTBEAT) {
                Ok(News::Agents(agents)) => framing::send(&mut stream, &FromHost::Agents(agents))?,
                Ok(News::Tick(setup, tick)) => {
                    if sent.replace(setup.clone()).is_none_or(|sent| !Arc::ptr_eq(&sent, &setup)) {
                        framing::send(&mut stream, &FromHost::Graph(Graph::of(&setup)))?;
                    }
                    framing::send(&mut stream, &FromHost::Tick(tick))?;
                }
                Err(RecvTimeoutError::Timeout) => {
                    let paused = self.client_settings().paused;
                    framing::send(&mut stream, &FromHost::Pulse { paused })?;
                }
                Err(RecvTimeoutError::Disconnected) => return framing::send(&mut stream, &FromHost::End),
            }
        }
    }

    fn receive_all(&self, stream: &TcpStream) -> io::Result<()> {
        let mut source = BufReader::new(stream);
        loop {
            let message = framing::decode(&framing::receive(&mut source, wire::LONGEST_FROM_EDITOR)?)?;
            let mut client_settings = self.client_settings();
            match message {
                FromEditor::Watch(agent) => client_settings.agent = agent,
                FromEditor::Pause if self.serve.may_control => {
                    (client_settings.paused, client_settings.steps) = (true, 0)
                }
                FromEditor::Resume => client_settings.paused = false,
                FromEditor::Step if self.serve.may_control => {
                    (client_settings.paused, client_settings.steps) =
                        (true, client_settings.steps.saturating_add(1))
                }
                FromEditor::Edit(graph) if self.serve.may_control => client_settings.edit = Some(graph),
                FromEditor::Faults(faults) if self.serve.may_control => {
                    client_settings.faults = converted(faults)
                }
                _ => {}
            }
            self.settings_changed.notify_all();
        }
    }
}
