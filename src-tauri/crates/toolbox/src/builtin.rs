//! What the model is told about the built-in tools. It is sent with every request, so it is kept short.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    ReadFile,
    ListDir,
    Glob,
    Grep,
    WriteFile,
    EditFile,
    Shell,
}

impl Builtin {
    pub const ALL: [Self; 7] =
        [Self::ReadFile, Self::ListDir, Self::Glob, Self::Grep, Self::WriteFile, Self::EditFile, Self::Shell];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadFile => "read_file",
            Self::ListDir => "list_dir",
            Self::Glob => "glob",
            Self::Grep => "grep",
            Self::WriteFile => "write_file",
            Self::EditFile => "edit_file",
            Self::Shell => "shell",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::ReadFile => {
                "Read a text file in the opened folder. offset is the first line (from 1), limit a line count."
            }
            Self::ListDir => "List a folder (default: the opened folder).",
            Self::Glob => "Find files under path by a glob such as src/**/*.rs. Skips git-ignored files.",
            Self::Grep => {
                "Search files under path for a regular expression; glob filters the files. \
                 Skips git-ignored and secret files."
            }
            Self::WriteFile => "Create or replace a text file, and any missing folders.",
            Self::EditFile => {
                "Replace old_text in a file. It must match exactly, and only once unless replace_all is set."
            }
            Self::Shell if cfg!(windows) => {
                "Run a PowerShell command in the opened folder. It gets no input and has a time limit; \
                 background processes end with it."
            }
            Self::Shell => {
                "Run a shell command in the opened folder. It gets no input and has a time limit; \
                 background processes end with it."
            }
        }
    }

    pub fn schema(self) -> Value {
        let text = json!({ "type": "string" });
        let number = json!({ "type": "integer" });
        let flag = json!({ "type": "boolean" });
        let (properties, required): (Value, &[&str]) = match self {
            Self::ReadFile => (json!({ "path": text, "offset": number, "limit": number }), &["path"]),
            Self::ListDir => (json!({ "path": text }), &[]),
            Self::Glob => (json!({ "pattern": text, "path": text }), &["pattern"]),
            Self::Grep => {
                (json!({ "pattern": text, "path": text, "glob": text, "ignore_case": flag }), &["pattern"])
            }
            Self::WriteFile => (json!({ "path": text, "content": text }), &["path", "content"]),
            Self::EditFile => (
                json!({ "path": text, "old_text": text, "new_text": text, "replace_all": flag }),
                &["path", "old_text", "new_text"],
            ),
            Self::Shell => (json!({ "command": text }), &["command"]),
        };
        json!({ "type": "object", "properties": properties, "required": required })
    }

    pub fn read_only(self) -> bool {
        matches!(self, Self::ReadFile | Self::ListDir | Self::Glob | Self::Grep)
    }
}
