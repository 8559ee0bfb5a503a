//! The views that tools bring with them (MCP Apps).
