//! Adding, changing and importing servers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Problem, Scope, TokenStore};

#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EditingRequest {
    /// Finds the servers in a README's JSON, TOML, command line or address. Replies `ServerDrafts`, unmasked.
    ReadPastedServers {
        text: String,
    },
    /// Replies `ServerDraft`. A mask that comes back unchanged stands for the secret that it hid.
    DraftOfServer {
        server: String,
    },
    /// Adds all of them or none. Replies `Names`: their ids.
    AddServers {
        scope: Scope,
        servers: Vec<ServerDraft>,
    },
    /// `fingerprint` is that of the entry that was shown. Replies `Text`: the id, which follows the name.
    EditServer {
        server: String,
        fingerprint: String,
        draft: ServerDraft,
    },
    RemoveServer {
        server: String,
    },
    SwitchServer {
        server: String,
        on: bool,
    },
    SwitchTool {
        server: String,
        tool: String,
        on: bool,
    },
    /// Looks in these clients, or with none in all. Replies `Imports`.
    FindImports {
        clients: Vec<OtherClient>,
    },
    /// Takes the `key` of each offer. Replies `Names`: the new ids.
    ImportServers {
        clients: Vec<OtherClient>,
        keys: Vec<String>,
    },
    /// Replies `ServerMemory`.
    ServerMemory,
    /// The saved sign-ins that no server of the project on show uses. Replies `SignIns`.
    OtherSignIns,
    ForgetSignIn {
        record: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum EditingReply {
    ServerDrafts(Vec<ServerDraft>),
    ServerDraft(ServerDraft),
    Imports(Imports),
    /// By id, the resident bytes of each running program and all that it started.
    ServerMemory(BTreeMap<String, u64>),
    SignIns(Vec<SavedSignIn>),
}

/// A server that is not saved yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerDraft {
    pub name: String,
    /// As it would stand in `.mcp.json`, but with its secrets in place.
    pub entry: Value,
    /// Variables and headers, or `url`, whose values are secret whatever their names say.
    pub secrets: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Imports {
    pub offers: Vec<ImportOffer>,
    /// Files that were found but could not be read.
    pub problems: Vec<Problem>,
}

/// A server that another client has.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ImportOffer {
    /// It changes with the entry, so that only what was shown is imported.
    pub key: String,
    pub client: OtherClient,
    /// The name that it would get.
    pub name: String,
    /// Where it would go.
    pub scope: Scope,
    /// The command line or address, on one line.
    pub target: String,
    /// Why it cannot be imported.
    pub obstacle: Option<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OtherClient {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SavedSignIn {
    pub record: String,
    /// The id of the server that it was made for.
    pub server: String,
    pub store: TokenStore,
}
