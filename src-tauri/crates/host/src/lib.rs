//! Projects and conversations, wired together. Both front ends talk to a [`Host`], which owns all state.

mod apps;
mod changes;
mod compose;
mod debug_log;
mod editing;
mod extras;
mod history;
mod links;
mod models;
mod options;
mod pins;
mod project;
mod projects;
mod questions;
mod requests;
mod servers;
mod sign_in;
mod state;
mod trust;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use berth_config::{Grants, Home, Variables, Vault};
use berth_mcp::auth::Auth;
use berth_protocol::{HostError, Problem};
use berth_store::Store;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio_util::task::TaskTracker;

pub use apps::View;
pub use berth_platform::Environment;
pub use links::checked_link;
pub use options::{Browser, FrontEnd, Headless, McpFlags, Options, Startup};

use crate::state::State;

type Result<T = ()> = std::result::Result<T, Problem>;

const LOGIN_SHELL_LIMIT: Duration = Duration::from_secs(10);

/// Cheap to clone. Its methods need a Tokio runtime, apart from those that only read.
#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    options: Options,
    home: Home,
    store: Store,
    vault: Vault,
    grants: Grants,
    debug_log: Option<PathBuf>,
    surroundings: OnceCell<Surroundings>,
    /// Events are sent under this lock, so a snapshot and the events after it never overlap or leave a gap.
    state: Mutex<State>,
    /// Held from the check that a conversation has no turn until the new one is registered.
    starting_turn: tokio::sync::Mutex<()>,
    /// Held while the user's own files are read and put in force, so that an older reading cannot win.
    reading_user_files: tokio::sync::Mutex<()>,
    /// Turns and closing projects, which `shutdown` waits for.
    tasks: TaskTracker,
}

/// What has to wait for the login shell.
struct Surroundings {
    environment: Environment,
    /// With `<home>/.env` under it, for proxies and certificates.
    network_environment: Environment,
    auth: Auth,
}

impl Host {
    /// Does only what the first picture of the window needs. Follow it with [`Self::open`] or [`Self::resume`].
    pub fn start(options: Options) -> Result<Self> {
        let home = Home::locate(&options.environment)?;
        home.create()?;
        let store = Store::open(&home.database())?;
        // It can be started only once, and a window tries again after a failure.
        let debug_log = debug_log::start(&home, &options.environment)?;
        // A fault in the file is reported when it is read again, with the user's other files.
        let settings = berth_config::load_settings(&home).unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            vault: Vault::new(&home, settings.token_storage),
            state: Mutex::new(State::new(settings)),
            grants: Grants::default(),
            surroundings: OnceCell::new(),
            starting_turn: tokio::sync::Mutex::default(),
            reading_user_files: tokio::sync::Mutex::default(),
            tasks: TaskTracker::new(),
            options,
            home,
            store,
            debug_log,
        })))
    }

    /// Stops every turn and server, and waits until all is stored and no process is left.
    pub async fn shutdown(&self) {
        self.0.tasks.close();
        let open: Vec<_> = self.0.state.lock().projects.keys().cloned().collect();
        open.iter().for_each(|key| self.close(key));
        self.0.tasks.wait().await;
        if let Err(problem) = self.erase_all_deleted() {
            tracing::warn!("could not erase the deleted conversations: {problem}");
        }
        if let Some(surroundings) = self.0.surroundings.get() {
            surroundings.auth.shutdown().await;
        }
    }

    /// Says so if this launch set a damaged history aside. A window is told by [`Self::resume`].
    pub fn history_set_aside(&self) -> Option<Problem> {
        self.0.store.just_set_aside().map(Problem::from)
    }

    pub fn debug_log(&self) -> Option<&Path> {
        self.0.debug_log.as_deref()
    }

    fn headless(&self) -> Option<&Headless> {
        match &self.0.options.front_end {
            FrontEnd::Headless(headless) => Some(headless),
            FrontEnd::Window { .. } => None,
        }
    }

    async fn surroundings(&self) -> &Surroundings {
        let find = async || {
            let Shared { options, home, vault, .. } = &*self.0;
            let mut environment = options.environment.clone();
            if let FrontEnd::Window { ask_login_shell: true } = options.front_end {
                environment = Environment::from_login_shell(&environment, LOGIN_SHELL_LIMIT).await;
                if let Some(other) =
                    Home::locate(&environment).ok().filter(|other| other.root() != home.root())
                {
                    let [home, shell_home] = [home, &other].map(|home| home.root().display().to_string());
                    self.report(HostError::HomeDiffers { home, shell_home });
                }
            }
            let network_environment = Variables::load(home, &environment).0.environment();
            let auth = Auth::new(home, vault.clone(), &network_environment);
            Surroundings { environment, network_environment, auth }
        };
        self.0.surroundings.get_or_init(find).await
    }
}

/// The user's settings, or else the defaults, for a front end whose host did not start.
pub fn saved_settings(environment: &Environment) -> berth_protocol::Settings {
    Home::locate(environment)
        .ok()
        .and_then(|home| berth_config::load_settings(&home).ok())
        .unwrap_or_default()
}

/// For files and the keychain, which may wait for another process or for the user.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}
