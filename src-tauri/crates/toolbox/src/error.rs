use std::io;
use std::time::Duration;

/// The model reads these, so each names the cause and, where there is one, another way.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("The arguments do not fit this tool: {0}.")]
    Arguments(#[from] serde_json::Error),
    #[error("{path} is outside the opened folder, or a link leads it there. Use a path inside {folder}.")]
    Outside { path: String, folder: String },
    #[error("{0} cannot be resolved: its links go round in a circle.")]
    LinkLoop(String),
    #[error("{0} does not exist. Use list_dir or glob to find the right path.")]
    NotFound(String),
    #[error("{0} is a folder. Use list_dir to see what is in it.")]
    IsFolder(String),
    #[error("{0} is not a folder. Give the folder that holds it, or use read_file.")]
    NotFolder(String),
    #[error("{0} is a pipe, socket or device. File tools work only on regular files.")]
    NotRegular(String),
    #[error("{path} is over the limit of {megabytes} MB for reading and writing. Use grep or shell.")]
    TooLarge { path: String, megabytes: usize },
    #[error("{0} is a binary file, not text. Use shell to work with it.")]
    Binary(String),
    #[error(
        "{0} is not UTF-8, so changing it here would corrupt it. It was left as it is. \
         Write to another file, or use shell to convert it first."
    )]
    NotUtf8(String),
    #[error("{0} is marked read-only and was left as it is. Ask the user whether it should change.")]
    ReadOnly(String),
    #[error("{0} may hold secrets, so grep does not search it. read_file can ask the user for it.")]
    Secret(String),
    #[error("Could not use {path}: {source}.")]
    Io { path: String, source: io::Error },
    #[error("{path} has {lines} lines. Use a smaller offset.")]
    PastEnd { path: String, lines: usize },
    #[error("old_text is empty. Give the text to replace, or use write_file to write a whole file.")]
    EmptyOldText,
    #[error("old_text is not in {0}. Read the file again and copy the text exactly, with its indentation.")]
    NoMatch(String),
    #[error("old_text is in {0} more than once. Add the lines around it, or set replace_all.")]
    ManyMatches(String),
    #[error("The glob is not valid: {0}.")]
    Glob(#[from] globset::Error),
    #[error("The pattern is not a valid regular expression. Put \\ before a sign meant literally. {0}")]
    Pattern(#[from] grep_regex::Error),
    #[error("The shell could not be run: {0}.")]
    Shell(io::Error),
    #[error("The command failed ({status}).\n{output}")]
    CommandFailed { status: String, output: String },
    #[error("Stopped at the time limit of {limit:?}. Try a smaller job.\n{output}")]
    TimedOut { limit: Duration, output: String },
    #[error("Cancelled before it finished.")]
    Cancelled,
    #[error("The tool crashed: {0}.")]
    Crashed(#[from] tokio::task::JoinError),
    #[error("The image cannot be shown, as it is no readable PNG, JPEG, GIF or WebP: {0}.")]
    Image(#[from] image::ImageError),
    #[error(
        "The image is over {megabytes} MB or {megapixels} million pixels and cannot be shown. \
         Ask for a smaller one."
    )]
    ImageTooLarge { megabytes: usize, megapixels: u64 },
}

impl ToolError {
    pub(crate) fn io(path: &str, source: io::Error) -> Self {
        match source.kind() {
            io::ErrorKind::NotFound => Self::NotFound(path.into()),
            _ => Self::Io { path: path.into(), source },
        }
    }
}
