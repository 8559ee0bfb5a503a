use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum PinError {
    /// `changed` lists scripts and variables.
    #[error(
        "{changed} changed since you approved {server}. \
         Review it in the window, or run `berth mcp approve {server}`."
    )]
    PinChanged { server: String, changed: String },
    #[error("What Berth keeps about this server could not be read or saved. {detail}")]
    PinNotStored { detail: String },

    #[error(
        "The version of {package} could not be looked up, so the server was not started. Check the network \
         and the registry and try again, or stop keeping its version. ({detail})"
    )]
    PackageUnresolved { package: String, detail: String },
    #[error(
        "{package} could not be fetched for a sandbox with no network. \
         Check the network and the registry, and try again. ({detail})"
    )]
    PackageNotFetched { package: String, detail: String },
    #[error("No package version is kept for {server}, so there is nothing to update.")]
    PackageNotKept { server: String },

    #[error(
        "These tools changed, and are neither read-only nor allowed by your rules until you have seen how: \
         {tools}. Review them in the window, or run `berth mcp approve {server}`."
    )]
    ToolsChanged { server: String, tools: String },
    #[error(
        "These tools are new or were reworded: {tools}. \
         Review them in the window, or run `berth mcp approve {server}`."
    )]
    ToolsNoticed { server: String, tools: String },

    #[error(
        "This server is to run in a sandbox, which Berth has only on Linux and macOS, so it was not started. \
         Remove \"sandbox\" to run it without one."
    )]
    SandboxUnsupported,
    #[error("This server is to run in a sandbox, so it was not started. Install {package}, which makes one.")]
    SandboxMissing { package: String },
    #[error(
        "The sandbox could not be set up, so the server was not started. Check its folder, and on Linux that \
         bubblewrap may create user namespaces. ({detail})"
    )]
    SandboxFailed { detail: String },
    #[error(
        "The project {folder} holds your home folder, which a sandbox has to hide, so the server was not \
         started. Open a folder further down."
    )]
    SandboxHoldsHome { folder: String },
}
