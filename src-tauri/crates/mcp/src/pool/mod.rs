//! The servers of one project. A server whose tools are known costs nothing until it is called.

mod cache;
mod library;
mod pins;
mod processes;
mod run;
mod server;
mod views;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use berth_config::{Home, Launch, Secrets};
use berth_platform::Environment;
use berth_protocol::{LibrarySummary, Problem, ServerError, ServerStatus, ToolView};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::task::TaskTracker;

use self::cache::Listing;
use self::server::{Server, State};
use crate::auth::{Auth, Credentials};
use crate::connection::{CallError, CallOptions, Connection, Services};
use crate::log::SharedSecrets;
use crate::tools::{self, Catalog, Tool, ToolResult};
use crate::transport::SharedClient;

pub struct PoolOptions {
    pub home: Home,
    /// For proxies and certificates. A child's environment is part of its `Launch`.
    pub environment: Environment,
    /// Keeps one project's logs and recent use apart from another's.
    pub project_key: String,
    pub auth: Auth,
    pub mode: PoolMode,
    pub services: Services,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolMode {
    /// Lists unknown servers, and keeps remote ones connected.
    Window,
    /// Lists unknown servers.
    Headless,
    /// Ignores the cache and connects every server.
    Fresh,
    /// Starts nothing until asked.
    OnDemand,
}

#[derive(Clone)]
pub struct PooledServer {
    pub launch: Launch,
    pub status: ServerStatus,
    pub error: Option<Problem>,
    pub warnings: Vec<Problem>,
    /// While it starts: the last line that it wrote to stderr.
    pub progress: Option<String>,
    pub revision: Option<String>,
    pub instructions: Option<String>,
    /// Its part of the catalog.
    pub tools: Vec<Arc<Tool>>,
    pub library: LibrarySummary,
}

/// Dropping the last clone stops the servers without waiting for them.
#[derive(Clone)]
pub struct Pool {
    shared: Arc<Shared>,
    roster: Arc<Mutex<Roster>>,
}

struct Shared {
    options: PoolOptions,
    runtime: Handle,
    tasks: TaskTracker,
    changes: watch::Sender<()>,
    secrets: SharedSecrets,
    http: Arc<SharedClient>,
}

impl Shared {
    fn announce(&self) {
        self.changes.send_replace(());
    }

    fn write_in_background(&self, write: impl FnOnce() -> io::Result<()> + Send + 'static) {
        let write =
            || write().unwrap_or_else(|error| tracing::warn!(%error, "could not write the server cache"));
        self.tasks.spawn_blocking_on(write, &self.runtime);
    }
}

#[derive(Default)]
struct Roster {
    servers: BTreeMap<String, Arc<Server>>,
    catalog: Option<Arc<Catalog>>,
    /// The listing of each server when the catalog was made.
    made_from: Vec<Option<Arc<Listing>>>,
}

impl Roster {
    fn ids(&self) -> Vec<&str> {
        self.servers.keys().map(String::as_str).collect()
    }

    fn catalog(&mut self) -> Arc<Catalog> {
        let listings: Vec<_> = self.servers.values().map(|server| server.inner.lock().offered()).collect();
        let address = |listing: &Option<Arc<Listing>>| listing.as_ref().map(Arc::as_ptr);
        if let Some(catalog) = &self.catalog
            && self.made_from.iter().map(address).eq(listings.iter().map(address))
        {
            return catalog.clone();
        }
        let (mut catalog, ids) = (Catalog::default(), self.ids());
        for (server, listing) in self.servers.values().zip(&listings) {
            if let Some(listing) = listing {
                catalog.add(server.launch(), &listing.tools, &ids);
            }
        }
        self.made_from = listings;
        self.catalog.insert(Arc::new(catalog)).clone()
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        self.servers.values().for_each(|server| server.close());
    }
}

impl Pool {
    /// Must be called inside the Tokio runtime on which the servers are to run.
    pub fn new(options: PoolOptions) -> Self {
        let shared = Shared {
            runtime: Handle::current(),
            tasks: TaskTracker::new(),
            changes: watch::Sender::new(()),
            secrets: SharedSecrets::default(),
            http: Arc::new(SharedClient::new(options.environment.clone())),
            options,
        };
        Self { shared: Arc::new(shared), roster: Arc::default() }
    }

    /// Makes these the pool's servers. One whose launch is unchanged is left alone.
    pub fn reconcile(&self, launches: Vec<Launch>) {
        let mut roster = self.roster.lock();
        let wanted: BTreeMap<_, _> =
            launches.into_iter().map(|launch| (launch.id().to_owned(), launch)).collect();
        if self.shared.tasks.is_closed() {
            return;
        }
        wanted.values().for_each(|launch| self.mask(launch.secrets()));
        let mut before = std::mem::take(&mut roster.servers);
        let mut changed = false;
        for (id, launch) in wanted {
            let server = match before.remove(&id) {
                Some(same) if same.serves_for(&launch) => {
                    same.compare_again();
                    changed |= same.launch().filter().switched_off.follow(&launch.filter().switched_off);
                    same.notice_sign_in();
                    same
                }
                replaced => {
                    changed = true;
                    replaced.iter().for_each(|old| old.close());
                    Server::new(launch, self.shared.clone(), replaced.as_deref())
                }
            };
            roster.servers.insert(id, server);
        }
        before.values().for_each(|removed| removed.close());
        if changed || !before.is_empty() {
            roster.catalog = None;
            self.shared.announce();
        }
    }

    /// When one of these changes, [`Self::reconcile`] connects a server that was waiting for a sign-in.
    pub fn sign_in_files(&self) -> Vec<PathBuf> {
        let roster = self.roster.lock();
        roster
            .servers
            .values()
            .flat_map(|server| &server.dialer.credentials)
            .flat_map(Credentials::files)
            .collect()
    }

    /// Masks these too in logs and errors, such as model keys that a tool might come across.
    pub fn mask(&self, secrets: &Secrets) {
        let mut all = self.shared.secrets.write();
        *all = all.merge(secrets);
    }

    /// The secrets of every server, live tokens included.
    pub fn secrets(&self) -> Secrets {
        let launches = self.roster.lock();
        let tokens = self.shared.options.auth.secrets();
        launches.servers.values().fold(tokens, |all, server| all.merge(server.launch().secrets()))
    }

    /// Marked whenever [`Self::servers`] or [`Self::catalog`] may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.shared.changes.subscribe()
    }

    /// In the order of their ids.
    pub fn servers(&self) -> Vec<PooledServer> {
        let mut roster = self.roster.lock();
        // Read before the catalog, so that a server that shows as running has its tools.
        let mut servers: Vec<_> = roster.servers.values().map(|server| describe(server)).collect();
        let catalog = roster.catalog();
        for server in &mut servers {
            server.tools = catalog.of_server(server.launch.id()).to_vec();
        }
        servers
    }

    /// Every tool of a server, with those that the model is not offered.
    pub fn tool_views(&self, id: &str) -> Vec<ToolView> {
        let roster = self.roster.lock();
        let Some(server) = roster.servers.get(id) else { return Vec::new() };
        let listing = server.inner.lock().listing.clone();
        listing
            .map(|listing| tools::tool_views(server.launch(), &listing.tools, &roster.ids()))
            .unwrap_or_default()
    }

    /// The same `Arc` until something changes.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.roster.lock().catalog()
    }

    /// Waits until no server whose tools are unknown is still starting.
    pub async fn settled(&self) {
        let is_awaited = |server: &Arc<Server>| {
            let inner = server.inner.lock();
            inner.listing.is_none() && inner.status() == ServerStatus::Connecting
        };
        let mut changes = self.changes();
        while self.roster.lock().servers.values().any(is_awaited) {
            changes.changed().await.expect("the pool holds the sender");
        }
    }

    /// Starts a server if need be. Afterwards the catalog holds its live list.
    pub async fn ready(&self, id: &str) -> Result<(), ServerError> {
        self.server(id)?.connection().await.map(drop)
    }

    /// Calls a tool by its own name. Berth never repeats a call that may have run.
    pub async fn call(
        &self,
        id: &str,
        tool: &str,
        arguments: Value,
        options: CallOptions,
    ) -> Result<ToolResult, CallError> {
        let server = self.server(id)?;
        let lacks = || ServerError::ServerLacksTool { server: id.to_owned(), tool: tool.to_owned() };
        if server.launch().filter().hides(tool).is_some() {
            return Err(lacks().into());
        }
        let call = async |connection: &Connection| {
            let listing = server.inner.lock().listing.clone().ok_or_else(lacks)?;
            let listed = listing.tools.find(tool).ok_or_else(lacks)?;
            if let Some(reason) = listed.set_aside() {
                return Err(reason.into());
            }
            if options.judged.as_ref().is_some_and(|judged| !judged.is_defined_as(listed)) {
                return Err(ServerError::ToolChangedMeanwhile { tool: tool.to_owned() }.into());
            }
            server.note_use();
            connection.call(tool, arguments, &options).await
        };
        ask(&server, &options, call).await
    }

    /// The result as the server sent it.
    pub async fn read_resource(&self, id: &str, uri: &str, options: CallOptions) -> Result<Value, CallError> {
        self.request(id, "resources/read", json!({ "uri": uri }), options).await
    }

    /// Starts the servers that this project called lately. They stop again if no call comes.
    pub fn warm_up(&self) {
        self.roster.lock().servers.values().for_each(Server::warm_up);
    }

    pub fn restart(&self, id: &str) {
        self.roster.lock().servers.get(id).into_iter().for_each(Server::restart);
    }

    /// Stops every server for good, and waits until the processes are gone and the cache is written.
    pub async fn shutdown(&self) {
        self.shared.tasks.close();
        *self.roster.lock() = Roster::default();
        self.shared.announce();
        self.shared.tasks.wait().await;
    }

    fn server(&self, id: &str) -> Result<Arc<Server>, ServerError> {
        self.roster
            .lock()
            .servers
            .get(id)
            .cloned()
            .ok_or_else(|| ServerError::ServerNotLoaded { server: id.into() })
    }

    async fn request(
        &self,
        id: &str,
        method: &str,
        params: Value,
        options: CallOptions,
    ) -> Result<Value, CallError> {
        let request = async |connection: &Connection| connection.converse(method, &params, &options).await;
        ask(&self.server(id)?, &options, request).await
    }
}

/// Runs `request` on the server once it is up, and lets a failure change the server's state.
async fn ask<T>(
    server: &Arc<Server>,
    options: &CallOptions,
    request: impl AsyncFnOnce(&Connection) -> Result<T, CallError>,
) -> Result<T, CallError> {
    let connection =
        options.cancel.run_until_cancelled(server.connection()).await.ok_or(CallError::Cancelled)??;
    request(&connection).await.inspect_err(|error| server.note_failure(&connection, error))
}

fn describe(server: &Server) -> PooledServer {
    let inner = server.inner.lock();
    let listing = inner.listing.as_deref();
    let mut warnings =
        listing.map(|listing| tools::warnings(server.launch(), &listing.tools)).unwrap_or_default();
    warnings.extend(inner.last_loss.clone().map(Problem::from));
    PooledServer {
        launch: server.launch().clone(),
        status: inner.status(),
        error: inner.error().cloned().map(Problem::from),
        warnings,
        progress: matches!(inner.state, State::Starting { .. })
            .then(|| server.dialer.log.last_stderr())
            .flatten(),
        revision: listing.map(|listing| listing.revision.clone()),
        instructions: listing.and_then(|listing| listing.instructions.clone()),
        tools: Vec::new(),
        library: inner.shelf.summary,
    }
}
