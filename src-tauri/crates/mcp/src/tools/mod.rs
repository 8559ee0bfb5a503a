//! What servers list and return, read leniently, and the catalog that the model is offered.

mod catalog;
mod listing;
mod names;
mod pins;
mod result;

pub use catalog::{Catalog, Tool};
pub(crate) use catalog::{tool_views, warnings};
pub(crate) use listing::ToolList;
pub use pins::ToolPin;
pub use result::{Content, ToolResult};
