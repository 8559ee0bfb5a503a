use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum AppError {
    #[error("This call has no view, or its tool no longer has one.")]
    ViewMissing,
    #[error("The server's {uri} is not a view: it must be of the type text/html;profile=mcp-app.")]
    ViewNotHtml { uri: String },
    #[error("The view is over {limit_mib} MiB.")]
    ViewTooLarge { limit_mib: u32 },
    #[error("The view declares more than {limit} addresses.")]
    ViewAddressesTooMany { limit: u32 },
    #[error("The view's window did not open: {detail}")]
    ViewWindowFailed { detail: String },
    #[error("The view is closed.")]
    ViewClosed,
    #[error("{server} has no tool named {tool} that a view may call.")]
    ViewToolRefused { server: String, tool: String },
    #[error("The result holds the secret {names}, so the view is not given it.")]
    ViewResultWithheld { names: String },
    #[error("A view may have {limit} requests open at once.")]
    ViewRequestsTooMany { limit: u32 },
    #[error("The view's request is over {limit_kib} KiB.")]
    ViewRequestTooLarge { limit_kib: u32 },
    #[error("The view's request could not be read: {detail}")]
    ViewRequestUnreadable { detail: String },
}
