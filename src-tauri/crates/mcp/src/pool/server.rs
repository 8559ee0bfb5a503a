//! One server's state. Each state owns its task, so leaving the state ends the work and the process.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use berth_config::Launch;
use berth_protocol::{ServerError, ServerStatus};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::cache::{Listing, ListingFile, UseMark};
use super::library::Shelf;
use super::{PoolMode, Shared};
use crate::connection::{CallError, Connection, Dialer};
use crate::log::{Log, log_path};
use crate::transport::Spawner;

/// A headless run often calls a server right after listing it.
const HEADLESS_LINGER: Duration = Duration::from_secs(30);
const WARM_LINGER: Duration = Duration::from_secs(5 * 60);

pub(super) enum State {
    Idle,
    /// `overdue` is what to tell those who wait, once the time for starting has passed.
    Starting {
        task: DropGuard,
        overdue: Option<ServerError>,
    },
    Running {
        _task: DropGuard,
        connection: Arc<Connection>,
    },
    Failed {
        error: ServerError,
        _retry: Option<DropGuard>,
    },
    Closed,
}

/// How long a running server is wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keep {
    Until(Instant),
    Open,
}

pub(super) struct Inner {
    pub state: State,
    pub listing: Option<Arc<Listing>>,
    pub shelf: Shelf,
    pub keep: Keep,
    /// Why it last went away by itself, until it runs again.
    pub last_loss: Option<ServerError>,
    pub losses: VecDeque<Instant>,
    pub failed_starts: u32,
    /// Who was signed in when it last failed.
    pub failed_account: Option<String>,
    has_served: bool,
}

impl Inner {
    pub fn error(&self) -> Option<&ServerError> {
        match &self.state {
            State::Failed { error, .. } | State::Starting { overdue: Some(error), .. } => Some(error),
            _ => None,
        }
    }

    pub fn status(&self) -> ServerStatus {
        match (self.error(), &self.state) {
            (Some(ServerError::SignIn(error)), _) if error.needs_sign_in() => ServerStatus::Unauthenticated,
            (Some(_), _) => ServerStatus::Error,
            (_, State::Starting { .. }) => ServerStatus::Connecting,
            (_, State::Running { .. }) => ServerStatus::Ok,
            _ => ServerStatus::Idle,
        }
    }

    /// The model is not offered tools that are known not to work.
    pub fn offered(&self) -> Option<Arc<Listing>> {
        self.listing.clone().filter(|_| self.error().is_none())
    }

    /// An equal listing keeps its identity, and so does the catalog.
    pub fn set_listing(&mut self, listing: Option<Arc<Listing>>) {
        if self.listing != listing {
            self.listing = listing;
        }
    }
}

pub(super) struct Server {
    pub dialer: Dialer,
    pub shared: Arc<Shared>,
    pub inner: Mutex<Inner>,
    /// The addresses of the resources whose changes are wanted.
    pub followed: watch::Sender<BTreeSet<String>>,
}

impl Server {
    /// `replaced` is the server that had this id before its entry changed.
    pub fn new(launch: Launch, shared: Arc<Shared>, replaced: Option<&Server>) -> Arc<Self> {
        let options = &shared.options;
        let server = Arc::new_cyclic(|weak: &std::sync::Weak<Self>| {
            let weak = weak.clone();
            let on_stderr = move || {
                if let Some(server) = weak.upgrade()
                    && matches!(server.inner.lock().state, State::Starting { .. })
                {
                    server.shared.announce();
                }
            };
            let log =
                Log::new(log_path(&options.home, &options.project_key, launch.id()), shared.secrets.clone());
            let dialer = Dialer {
                log: Arc::new(log),
                spawner: Spawner {
                    tasks: shared.tasks.clone(),
                    turn: replaced.map(|old| old.dialer.spawner.turn.clone()).unwrap_or_default(),
                    on_stderr: Arc::new(on_stderr),
                    latest: 0.into(),
                },
                http: shared.http.clone(),
                credentials: options.auth.credentials(&launch),
                services: options.services.clone(),
                launch,
            };
            let inner = Inner {
                state: State::Idle,
                listing: None,
                shelf: Shelf::default(),
                keep: Keep::Until(Instant::now()),
                last_loss: None,
                losses: VecDeque::new(),
                failed_starts: 0,
                failed_account: None,
                has_served: false,
            };
            Self {
                dialer,
                shared: shared.clone(),
                inner: Mutex::new(inner),
                followed: watch::Sender::default(),
            }
        });
        server.begin();
        server
    }

    /// Takes up the cached tools, and starts the server only if there is a reason to.
    fn begin(self: &Arc<Self>) {
        let mode = self.shared.options.mode;
        let file = self.listing_file();
        let mut inner = self.inner.lock();
        if mode != PoolMode::Fresh {
            inner.listing = self.cached_listing();
            inner.shelf.set(file.load_library());
        }
        let keep = match mode {
            PoolMode::OnDemand => return,
            PoolMode::Fresh => Keep::Open,
            _ if self.stays_connected() => Keep::Open,
            // A short run may have ended between the tools and the library.
            PoolMode::Window if inner.shelf.library.is_none() => inner.keep,
            _ if inner.listing.is_some() && !file.is_stale() && !self.lacks_version() => return,
            PoolMode::Window => inner.keep,
            PoolMode::Headless => Keep::Until(Instant::now() + HEADLESS_LINGER),
        };
        inner.keep = keep;
        self.start(&mut inner);
    }

    pub fn launch(&self) -> &Launch {
        &self.dialer.launch
    }

    /// An edited script replaces a server that is not up. One that is may hold state, and is left alone.
    pub fn serves_for(&self, launch: &Launch) -> bool {
        let is_up = || matches!(self.inner.lock().state, State::Starting { .. } | State::Running { .. });
        self.launch() == launch && (self.launch().key() == launch.key() || is_up())
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.launch().target(), berth_config::Target::Remote(_))
    }

    /// The window keeps remote servers connected, so that their status is true.
    pub fn stays_connected(&self) -> bool {
        self.is_remote() && self.shared.options.mode == PoolMode::Window
    }

    pub fn account(&self) -> Option<String> {
        self.dialer.credentials.as_ref()?.account()
    }

    pub fn listing_file(&self) -> ListingFile {
        ListingFile::new(&self.shared.options.home, self.launch(), self.account())
    }

    fn use_mark(&self) -> UseMark {
        UseMark::new(&self.shared.options.home, &self.shared.options.project_key, self.launch().id())
    }

    pub fn start(self: &Arc<Self>, inner: &mut Inner) {
        self.dialer.log.forget_stderr();
        inner.state = State::Starting { task: self.spawn(Self::run), overdue: None };
        self.shared.announce();
    }

    /// Runs `work` until the guard is dropped.
    pub fn spawn<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>, CancellationToken) -> F) -> DropGuard
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let stop = CancellationToken::new();
        self.shared.tasks.spawn_on(work(self.clone(), stop.clone()), &self.shared.runtime);
        stop.drop_guard()
    }

    /// Starts the server if need be, and keeps it up from now on, since it may come to hold state.
    pub async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>, ServerError> {
        let mut changes = self.shared.changes.subscribe();
        // A remote server is cheap to ask again. A program that failed waits for a restart.
        let mut may_retry = self.is_remote();
        loop {
            {
                let mut inner = self.inner.lock();
                inner.keep = Keep::Open;
                match &inner.state {
                    State::Running { connection, .. } if !connection.wire.lost.is_cancelled() => {
                        return Ok(connection.clone());
                    }
                    State::Idle => self.start(&mut inner),
                    State::Failed { .. } if may_retry => self.start(&mut inner),
                    State::Failed { error, .. } | State::Starting { overdue: Some(error), .. } => {
                        return Err(error.clone());
                    }
                    State::Closed => {
                        return Err(ServerError::ServerNotLoaded { server: self.launch().id().into() });
                    }
                    State::Starting { .. } | State::Running { .. } => {}
                }
            }
            may_retry = false;
            changes.changed().await.expect("the pool's shared part holds the sender");
        }
    }

    pub fn note_use(&self) {
        if !std::mem::replace(&mut self.inner.lock().has_served, true) {
            let mark = self.use_mark();
            self.shared.write_in_background(move || mark.touch());
        }
    }

    /// Takes in what a request's failure says about the server as a whole.
    pub fn note_failure(self: &Arc<Self>, used: &Arc<Connection>, error: &CallError) {
        match error {
            CallError::Failed(ServerError::ServerUnreachable { .. } | ServerError::ServerTls { .. }) => {
                used.wire.lost.cancel()
            }
            CallError::NeedsSignIn(reason) => {
                let mut inner = self.inner.lock();
                if matches!(&inner.state, State::Running { connection, .. } if Arc::ptr_eq(connection, used))
                {
                    self.fail(&mut inner, ServerError::SignIn(reason.clone()));
                    self.shared.announce();
                }
            }
            _ => {}
        }
    }

    pub fn warm_up(self: &Arc<Self>) {
        let mut inner = self.inner.lock();
        // One that crashed would otherwise start again at each key press.
        if inner.last_loss.is_none() && self.use_mark().is_recent() {
            inner.keep = inner.keep.max(Keep::Until(Instant::now() + WARM_LINGER));
            if matches!(inner.state, State::Idle) {
                self.start(&mut inner);
            }
        }
    }

    /// Takes up a sign-in that another process has made since this server asked for one.
    pub fn notice_sign_in(self: &Arc<Self>) {
        let inner = self.inner.lock();
        if inner.status() == ServerStatus::Unauthenticated
            && self.account().is_some_and(|account| Some(account) != inner.failed_account)
        {
            drop(inner);
            self.restart();
        }
    }

    pub fn restart(self: &Arc<Self>) {
        // The account may have changed, and one account's tools are not another's.
        let cached = self.is_remote().then(|| (self.cached_listing(), self.listing_file().load_library()));
        let mut inner = self.inner.lock();
        if matches!(inner.state, State::Closed) {
            return;
        }
        if let Some((listing, library)) = cached {
            inner.set_listing(listing);
            inner.shelf.set(library);
        }
        inner.losses.clear();
        inner.failed_starts = 0;
        inner.keep = Keep::Open;
        self.start(&mut inner);
    }

    pub fn close(&self) {
        self.inner.lock().state = State::Closed;
    }
}
