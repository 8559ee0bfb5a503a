use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum EditingError {
    #[error("{file} already has a server named {name}. Edit that one, or choose another name.")]
    EditNameTaken { name: String, file: String },
    #[error(
        "\"{name}\" cannot name a server. Leave out \"..\", a leading slash, backslashes and shell characters."
    )]
    EditNameInvalid { name: String },
    #[error("The address of {name} is not a web address. Write it like https://example.com/mcp.")]
    EditAddressInvalid { name: String },
    #[error("No project is open. Open a folder, or add the server for all projects.")]
    EditNeedsProject,
    #[error("{file} has changed in the meantime, so nothing was saved. Look at it again, then retry.")]
    EditOutdated { file: String },
    #[error(
        "{file} is a link that leads out of the project, so Berth did not write to it. Edit it yourself."
    )]
    EditLeavesProject { file: String },
    #[error("Berth could not change {file} without affecting its other servers. Edit it yourself.")]
    EditUnsafe { file: String },
    #[error(
        "The value of {name} holds ********, which only stands for a hidden secret. Type the real value."
    )]
    EditMaskLeft { name: String },
    #[error("You switched this tool off.")]
    ToolSwitchedOff,

    #[error("No server was found in that text. Paste the JSON, the command line or the address of one.")]
    PasteHasNoServer,
    #[error("The text is over {limit_kib} KiB. Paste only the part that defines the server.")]
    PasteTooLarge { limit_kib: u32 },
    #[error("Line {line}, column {column} of the text cannot be read: {detail}")]
    PasteSyntax { line: u32, column: u32, detail: String },
    #[error("The command has a quote that is not closed.")]
    PasteOpenQuote,
    #[error("A server is started without a shell. Paste one command, with no pipe, redirection, && or $(…).")]
    PasteNeedsShell,
    #[error("The option {option} is not known, or its value is missing or malformed. Correct or remove it.")]
    PasteBadOption { option: String },

    #[error("A server has changed in the other client, so nothing was imported. Open the list again.")]
    ImportOutdated,
    #[error("{file} is not one of this project's configuration files.")]
    EditorFileUnknown { file: String },
    #[error("No editor could be started. Set VISUAL to one, or open {file} yourself.")]
    EditorNotStarted { file: String },
}
