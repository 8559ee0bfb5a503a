//! One open project: its configuration as last read, and the pool that runs it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use berth_config::{Flags, Inputs, Loaded, Plan, Project, Secrets, Server, Watcher};
use berth_mcp::auth::{Auth, SignIn};
use berth_mcp::{Pool, PoolMode, PoolOptions, PooledServer};
use berth_protocol::{ProjectInfo, ProjectView, ServerStatus, ServerView};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::state::ProjectKey;
use crate::{Host, Startup, blocking};

/// A server that floods stderr while it starts must not flood the window too.
const PAUSE_BETWEEN_VIEWS: Duration = Duration::from_millis(40);

pub struct OpenProject {
    pub project: Option<Project>,
    info: Option<ProjectInfo>,
    pub flags: Mutex<Flags>,
    loaded: Mutex<Option<Arc<Loaded>>>,
    /// Made at the first load, when the environment is known.
    running: OnceLock<Running>,
    /// Held while the files are read and put in force, so that an older reading cannot win.
    pub loading: tokio::sync::Mutex<()>,
    /// By server id. A sign-in that failed stays, to show why, until it is cancelled or begun again.
    pub sign_ins: Mutex<HashMap<String, SignIn>>,
    pub closed: CancellationToken,
}

struct Running {
    pool: Pool,
    auth: Auth,
    watcher: Option<Watcher>,
}

/// A project that has been read at least once.
pub struct Ready {
    pub open: Arc<OpenProject>,
    pub loaded: Arc<Loaded>,
    pub pool: Pool,
}

impl OpenProject {
    pub fn new(project: Option<Project>, info: Option<ProjectInfo>, flags: Flags) -> Self {
        Self {
            project,
            info,
            flags: Mutex::new(flags),
            loaded: Mutex::default(),
            running: OnceLock::new(),
            loading: tokio::sync::Mutex::default(),
            sign_ins: Mutex::default(),
            closed: CancellationToken::new(),
        }
    }

    pub fn key(&self) -> ProjectKey {
        self.info.as_ref().map(|info| info.folder.clone())
    }

    pub fn ready(self: &Arc<Self>) -> Option<Ready> {
        let loaded = self.loaded.lock().clone()?;
        Some(Ready { open: self.clone(), loaded, pool: self.running.get()?.pool.clone() })
    }

    pub fn secrets(self: &Arc<Self>) -> Secrets {
        self.ready().map(|ready| ready.loaded.secrets.merge(&ready.pool.secrets())).unwrap_or_default()
    }

    pub fn view(self: &Arc<Self>) -> ProjectView {
        let info = self.info.clone();
        let Some(Ready { loaded, pool, .. }) = self.ready() else {
            return ProjectView { info, loading: true, ..ProjectView::default() };
        };
        let mut pooled: HashMap<_, _> =
            pool.servers().into_iter().map(|server| (server.launch.id().to_owned(), server)).collect();
        ProjectView {
            info,
            loading: false,
            servers: loaded
                .servers
                .iter()
                .map(|one| self.server_view(one, pooled.remove(&one.info.id)))
                .collect(),
            problems: loaded.problems.clone(),
            trust: loaded.prompt.clone(),
            model_import: loaded.model_import.clone(),
        }
    }

    pub fn server_view(&self, server: &Server, pooled: Option<PooledServer>) -> ServerView {
        let mut view = ServerView {
            info: server.info.clone(),
            status: ServerStatus::Idle,
            error: None,
            progress: None,
            revision: None,
            tool_count: 0,
            library: Default::default(),
            signed_in: None,
            sign_in: self.sign_ins.lock().get(&server.info.id).map(|sign_in| sign_in.view().borrow().clone()),
        };
        if let Plan::Blocked { status, problem } = &server.plan {
            (view.status, view.error) = (*status, problem.clone());
        } else if let (Some(pooled), Some(running)) = (pooled, self.running.get()) {
            view.signed_in =
                running.auth.credentials(&pooled.launch).and_then(|credentials| credentials.store());
            (view.tool_count, view.library) = (pooled.tools.len() as u32, pooled.library);
            view.info.warnings.extend(pooled.warnings);
            (view.status, view.error) = (pooled.status, pooled.error);
            (view.progress, view.revision) = (pooled.progress, pooled.revision);
        }
        view
    }

    pub async fn stop_servers(&self) {
        self.sign_ins.lock().clear();
        if let Some(running) = self.running.get() {
            running.pool.shutdown().await;
        }
    }
}

impl Host {
    /// Reads the project's files, and makes the pool match them. Every change of configuration or trust ends here.
    pub(crate) async fn reload(&self, open: &Arc<OpenProject>) -> Ready {
        let _loading = open.loading.lock().await;
        self.read_user_files().await;
        let loaded = Arc::new(self.with_inputs(open, berth_config::load).await);
        let surroundings = self.surroundings().await;
        let Running { pool, watcher, .. } =
            open.running.get_or_init(|| self.start_running(open, surroundings));

        let launches = if open.closed.is_cancelled() { Vec::new() } else { loaded.launches() };
        // A sign-in ends with the approval of the entry that it was begun for.
        let earlier =
            open.loaded.lock().replace(loaded.clone()).map(|earlier| earlier.launches()).unwrap_or_default();
        let unchanged =
            |id: &str| launches.iter().any(|launch| launch.id() == id && earlier.contains(launch));
        open.sign_ins.lock().retain(|id, _| unchanged(id));
        pool.mask(&self.secrets());
        pool.reconcile(launches);

        let files = || [loaded.watched.clone(), pool.sign_in_files()].concat();
        if let Some(Err(error)) = watcher.as_ref().map(|watcher| watcher.watch(&files())) {
            self.report(error);
        }
        self.0.state.lock().publish_project();
        Ready { open: open.clone(), loaded, pool: pool.clone() }
    }

    pub(crate) async fn ready(&self, open: &Arc<OpenProject>) -> Ready {
        match open.ready() {
            Some(ready) => ready,
            None => self.reload(open).await,
        }
    }

    /// Runs a function of `berth_config` on this project.
    pub(crate) async fn with_inputs<T: Send + 'static>(
        &self,
        open: &Arc<OpenProject>,
        work: impl FnOnce(&Inputs) -> T + Send + 'static,
    ) -> T {
        let environment = self.surroundings().await.environment.clone();
        let (shared, open) = (self.0.clone(), open.clone());
        blocking(move || {
            let flags = open.flags.lock().clone();
            work(&Inputs {
                home: &shared.home,
                project: open.project.as_ref(),
                environment: &environment,
                flags: &flags,
                grants: &shared.grants,
                vault: &shared.vault,
            })
        })
        .await
    }

    fn start_running(&self, open: &Arc<OpenProject>, surroundings: &crate::Surroundings) -> Running {
        let pool = Pool::new(PoolOptions {
            home: self.0.home.clone(),
            environment: surroundings.network_environment.clone(),
            project_key: open.key().unwrap_or_default(),
            auth: surroundings.auth.clone(),
            mode: match self.headless().map(|headless| headless.startup) {
                None => PoolMode::Window,
                Some(Startup::None) => PoolMode::OnDemand,
                Some(Startup::Unknown) => PoolMode::Headless,
                Some(Startup::All) => PoolMode::Fresh,
            },
            services: self.services(open),
        });
        let (host, mut changes) = (self.clone(), pool.changes());
        tokio::spawn(open.closed.clone().run_until_cancelled_owned(async move {
            while changes.changed().await.is_ok() {
                host.0.state.lock().publish_project();
                tokio::time::sleep(PAUSE_BETWEEN_VIEWS).await;
            }
        }));
        let watcher = self.headless().is_none().then(|| self.watch_files(open)).flatten();
        Running { pool, auth: surroundings.auth.clone(), watcher }
    }

    fn watch_files(&self, open: &Arc<OpenProject>) -> Option<Watcher> {
        let edited = Arc::new(Notify::new());
        let (host, open, edits) = (self.clone(), open.clone(), edited.clone());
        tokio::spawn(open.closed.clone().run_until_cancelled_owned(async move {
            loop {
                edits.notified().await;
                host.reload(&open).await;
            }
        }));
        Watcher::new(move || edited.notify_one()).map_err(|error| self.report(error)).ok()
    }
}
