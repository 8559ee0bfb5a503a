//! The log that `DEEPAGENTS_CODE_DEBUG=1` asks for.

use std::path::PathBuf;
use std::sync::Mutex;

use berth_config::Home;
use berth_platform::{Environment, files, now_ms};
use berth_protocol::HostError;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

pub fn start(home: &Home, environment: &Environment) -> Result<Option<PathBuf>, HostError> {
    let switch = environment.get("DEEPAGENTS_CODE_DEBUG").unwrap_or_default().to_lowercase();
    if !matches!(switch.as_str(), "1" | "true" | "yes" | "on") {
        return Ok(None);
    }
    let path = home.log_dir().join(format!("debug-{}-{}.log", now_ms(), std::process::id()));
    let failed = |detail: String| HostError::DebugLogFailed { path: path.display().to_string(), detail };
    let file = files::private_options().open(&path).map_err(|error| failed(error.to_string()))?;
    let subscriber =
        tracing_subscriber::fmt().with_max_level(Level::DEBUG).with_writer(Mutex::new(file)).finish();
    // Libraries log whole requests, secrets included, so only Berth's own lines are kept.
    let own_lines = Targets::new().with_target("berth", Level::DEBUG);
    tracing::subscriber::set_global_default(subscriber.with(own_lines))
        .map_err(|error| failed(error.to_string()))?;
    tracing::debug!(version = env!("CARGO_PKG_VERSION"), home = %home.root().display(), "started");
    Ok(Some(path))
}
