use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum HostError {
    #[error("There is no server named {name}. This project has: {}.", if known.is_empty() { "none".into() } else { known.join(", ") })]
    UnknownServer { name: String, known: Vec<String> },
    #[error("{name} is turned off in its configuration.")]
    ServerOff { name: String },
    #[error("{name} has no approval in this project.")]
    NothingToRevoke { name: String },
    #[error("No sign-in to {name} is under way.")]
    NoSignIn { name: String },
    #[error("{folder} is no longer open.")]
    ProjectClosed { folder: String },
    #[error("That conversation belongs to another project. Open {} to go on with it.", folder.as_deref().unwrap_or("the window with no project"))]
    ConversationElsewhere { folder: Option<String> },
    #[error("The message is empty.")]
    MessageEmpty,
    #[error("The message is over {limit_mib} MiB. Put the text in a file, and ask the model to read it.")]
    MessageTooLarge { limit_mib: u32 },
    #[error("That question is no longer open.")]
    QuestionGone,
    #[error("Berth is closing.")]
    Closing,
    #[error(
        "Your shell sets DEEPAGENTS_HOME to {shell_home}, but this window uses {home}. Start it with `berth` from that shell to use the same one."
    )]
    HomeDiffers { home: String, shell_home: String },
    #[error("The debug log {path} could not be made: {detail}")]
    DebugLogFailed { path: String, detail: String },
    #[error("Only web and mail links are opened, and {url} is neither.")]
    LinkRefused { url: String },
    #[error("The browser did not open: {detail}")]
    BrowserFailed { detail: String },
    #[error("{path} could not be written: {detail}")]
    ExportFailed { path: String, detail: String },
}
