//! What servers list and return, read leniently, and the catalog that the model is offered.

mod catalog;
mod listing;
mod names;
mod pins;
mod result;
mod views;

pub use catalog::{Catalog, Tool};
pub(crate) use catalog::{tool_for_view, tool_views, warnings};
pub(crate) use listing::ToolList;
pub use pins::ToolPin;
pub use result::{Content, ToolResult};
pub use views::VIEW_MEDIA_TYPE;
