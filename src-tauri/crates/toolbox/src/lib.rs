//! The built-in tools, large results and tool search. Nothing here knows of the gate or the model:
//! whoever calls [`Workspace::run`] has already decided that the call may run.

mod builtin;
mod edit;
mod error;
mod find_files;
mod grep;
mod ignored;
mod images;
mod paths;
mod preview;
mod read;
mod results;
mod search;
mod shell;
mod text_file;
mod walk;
mod workspace;

pub use builtin::Builtin;
pub use error::ToolError;
pub use find_files::find_files;
pub use ignored::IgnoreRules;
pub use images::{fit_image, is_image};
pub use paths::{is_secret_file, resolve_path};
pub use preview::{ChangeTool, diff_lines, preview_change};
pub use results::{LARGE_RESULT_BYTES, excerpt, find, page};
pub use search::{Document, SearchIndex, server_blurb};
pub use text_file::as_text;
pub use workspace::{OnOutput, RunOptions, Workspace};
