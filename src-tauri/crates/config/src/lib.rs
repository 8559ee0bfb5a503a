//! Discovery, parsing, variables, trust and settings. Every call blocks, and none uses the network or runs a program.
//!
//! [`load`] takes each server from `Declared` (it is in a file) through `Trusted` (the user allows it) to a
//! [`Launch`] (its variables are expanded). Each step has one constructor, so no caller can skip one.

// A `FileProblem` is made once a file at most, so boxing it would only burden the callers.
#![allow(clippy::result_large_err)]

mod config_toml;
mod context;
mod diff;
mod dotenv;
pub mod editing;
mod entry;
mod expand;
mod filter;
mod fingerprint;
mod home;
mod invocation;
mod launch;
mod load;
mod model_import;
mod name;
mod pins;
mod project;
mod redact;
mod sandbox;
mod secrets;
mod settings;
mod source;
mod switches;
mod text;
mod toml_file;
mod trust;
mod variables;
mod vault;
mod watcher;

pub use config_toml::{ConfigToml, ModelsConfig, ProviderConfig, set_default_model, set_provider};
pub use context::{Flags, Inputs};
pub use diff::diff;
pub use filter::{NamePattern, ToolFilter};
pub use home::Home;
pub use launch::{Launch, OAuthConfig, RemoteTarget, StdioTarget, Target};
pub use load::{Loaded, Plan, Server, load, set_options, set_variable};
pub use model_import::{dismiss_model_import, import_model};
pub use pins::{LaunchPins, Package, Record, Registry, ToolPolicy};
pub use project::Project;
pub use redact::secrets_of_address;
pub use sandbox::share_registry_settings;
pub use secrets::Secrets;
pub use settings::{load_settings, save_settings};
pub use switches::ToolsOff;
pub use text::visible;
pub use trust::{Grants, answer_trust, forget_approval, forget_denial, revoke, saved_trust};
pub use variables::Variables;
pub use vault::Vault;
pub use watcher::Watcher;

#[cfg(test)]
mod tests;
