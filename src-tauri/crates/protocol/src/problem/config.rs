use serde::Serialize;
use ts_rs::TS;

use super::PinError;

/// `at` is a path with a line number, as in `/home/me/shop/.mcp.json:7`.
#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ConfigError {
    // Folders and files
    #[error("Your home folder is not known. Set DEEPAGENTS_HOME to the folder for Berth's files.")]
    HomeUnknown,
    #[error("DEEPAGENTS_HOME is {value}. Use an absolute path, or one that starts with ~/.")]
    HomeNotAbsolute { value: String },
    #[error("{path} is not a folder. Open the project's folder.")]
    ProjectNotAFolder { path: String },
    #[error("{file} does not exist. Check the path, or create the file.")]
    ConfigFileMissing { file: String },
    #[error("{file} could not be read: {detail}")]
    ConfigFileUnreadable { file: String, detail: String },
    #[error("{file} could not be written: {detail}")]
    ConfigFileUnwritable { file: String, detail: String },
    #[error("{file} is not a regular file, so it was not read. Replace it with one.")]
    ConfigFileNotRegular { file: String },
    #[error("{file} is larger than {limit_kib} KiB, so it was not read. Make it smaller.")]
    ConfigFileTooLarge { file: String, limit_kib: u32 },
    #[error("{file}:{line} is not UTF-8 text. Save the file as UTF-8.")]
    ConfigFileEncoding { file: String, line: u32 },
    #[error("{file} leads outside the project, so it was not read. Keep a copy inside the project.")]
    ConfigFileOutsideProject { file: String },
    #[error("Changes in {folder} will not be noticed until the project is opened again: {detail}")]
    ConfigNotWatched { folder: String, detail: String },
    #[error("Invalid settings at {file}:{line}:{column}: {detail}")]
    TomlInvalid { file: String, line: u32, column: u32, detail: String },
    #[error(
        "In {file}, {key} has the wrong type, so the file was left as it is. Correct or remove that key."
    )]
    TomlWrongType { file: String, key: String },
    #[error("[mcp].tool_timeout in {file} was ignored. Give it as a number of seconds above 0.")]
    TomlTimeoutIgnored { file: String },
    #[error(
        "{file}:{line} is not of the form NAME=value, or has a quote that is not closed. It was skipped."
    )]
    EnvLineInvalid { file: String, line: u32 },
    #[error(
        "{file}:{line} refers to {variable}, which no earlier line sets, so the text was kept as it is. \
         Put the value in single quotes if that is what you mean."
    )]
    EnvReferenceKept { file: String, line: u32, variable: String },

    // A whole MCP config
    #[error("Invalid MCP config at {file}:{line}:{column}: {detail}. Correct the JSON there.")]
    McpSyntax { file: String, line: u32, column: u32, detail: String },
    #[error("Invalid MCP config at {file}:{line}: it is nested more than {limit} levels deep. Flatten it.")]
    McpTooDeep { file: String, line: u32, limit: u32 },
    #[error("Invalid MCP config at {file}: it has more than {limit} servers. Remove some.")]
    McpTooManyServers { file: String, limit: u32 },
    #[error(
        "Invalid MCP config at {file}:{line}: expected an object of servers by name, \
         as in {{\"mcpServers\": {{\"docs\": {{…}}}}}}."
    )]
    McpNotAnObject { file: String, line: u32 },
    #[error("The key \"{key}\" at {at} has no effect. Servers belong under \"mcpServers\".")]
    McpUnknownKey { at: String, key: String },
    #[error("\"{key}\" appears again at {at}, and only the last one counts. Remove or rename one.")]
    McpDuplicateKey { at: String, key: String },

    // One entry
    #[error(
        "Invalid MCP config at {at}: \"{name}\" cannot name a server. \
         Leave out \"..\", a leading slash, backslashes, control characters and shell characters."
    )]
    EntryBadName { at: String, name: String },
    #[error("Invalid MCP config at {at}: a server must be an object with a \"command\" or a \"url\".")]
    EntryNoTarget { at: String },
    #[error("Invalid MCP config at {at}: the server has both a \"command\" and a \"url\". Remove one.")]
    EntryBothTargets { at: String },
    #[error(
        "Invalid MCP config at {at}: the type \"{value}\" is not known. Use \"stdio\", \"http\" or \"sse\"."
    )]
    EntryUnknownType { at: String, value: String },
    #[error(
        "Invalid MCP config at {at}: the type \"{value}\" needs a \"{field}\". Add it, or remove the type."
    )]
    EntryTypeMismatch { at: String, value: String, field: String },
    #[error("Invalid MCP config at {at}: \"{field}\" has the wrong kind of value. Write it like {example}.")]
    EntryWrongValue { at: String, field: String, example: String },
    #[error(
        "Invalid MCP config at {at}: \"auth\" is for servers with a \"url\". Remove it, and pass keys in \"env\"."
    )]
    EntryAuthOnStdio { at: String },
    #[error(
        "Invalid MCP config at {at}: the server has both \"auth\" and an Authorization header. Remove one."
    )]
    EntryAuthWithHeader { at: String },
    #[error(
        "Invalid MCP config at {at}: the server has both \"allowedTools\" and \"disabledTools\". Remove one."
    )]
    EntryBothFilters { at: String },
    #[error("Invalid MCP config at {at}: \"{field}\" is empty. Name at least one tool, or remove it.")]
    EntryEmptyFilter { at: String, field: String },
    #[error("Invalid MCP config at {at}: {url} is not a web address. Write it like https://example.com/mcp.")]
    EntryBadUrl { at: String, url: String },
    #[error(
        "Invalid MCP config at {at}: the header \"{header}\" cannot be sent. \
         Remove spaces and symbols from its name, and line breaks and invisible characters from its value."
    )]
    EntryBadHeader { at: String, header: String },
    #[error("Invalid MCP config at {at}: its variables expand to more than {limit_kib} KiB. Shorten them.")]
    EntryTooLong { at: String, limit_kib: u32 },
    #[error("The key \"{key}\" has no effect on this server. Check its spelling, or remove it.")]
    EntryUnusedKey { key: String },
    #[error(
        "The key \"{key}\" has no effect: a config file cannot approve tools. Add a rule in Berth instead."
    )]
    EntryGrantIgnored { key: String },
    #[error("{text} is not a variable that Berth knows, so it is passed on as written. Use ${{NAME}}.")]
    EntryUnknownPlaceholder { text: String },
    #[error("{variable} in the project's {file} has no effect. Set it in the server's \"env\" instead.")]
    EnvFileVariableIgnored { file: String, variable: String },
    #[error("The variable {variable} is not set. Set it in your environment or in a .env file.")]
    MissingVariable { variable: String },
    #[error("This server uses ${{workspaceFolder}}. Open a folder to start it.")]
    EntryNeedsProject,
    #[error("The working folder {folder} does not exist. Create it, or correct \"cwd\".")]
    EntryFolderMissing { folder: String },
    #[error("No server named {server} is configured.")]
    EntryNotFound { server: String },

    // Tool filters
    #[error("This tool is not in the server's \"allowedTools\".")]
    FilterNotAllowed,
    #[error("This tool is turned off by \"{pattern}\" in the server's \"disabledTools\".")]
    FilterDisabled { pattern: String },
    #[error("\"{pattern}\" in \"{field}\" matches none of the server's tools. Check its spelling.")]
    FilterUnmatched { field: String, pattern: String },

    // Trust
    #[error(
        "The project's server {server} is not approved. \
         Review it in the window, run `berth mcp approve {server}`, or pass --trust-project-mcp."
    )]
    TrustNeeded { server: String },
    #[error("The project's server {server} is denied by {setting}. Remove it there to be asked again.")]
    TrustDenied { server: String, setting: String },
    #[error("The project's servers stay off until {file} can be read, because it may deny some of them.")]
    TrustPolicyUnreadable { file: String },
    #[error("{setting} no longer approves anything. Remove it, and approve servers for each project.")]
    TrustOldSetting { setting: String },
    #[error("An approval in {file} lacks its project_root, name or fingerprint, and was ignored. Remove it.")]
    TrustRowInvalid { file: String },
    #[error("{name} changed while you were reviewing it, so it was not approved. Review it again.")]
    TrustAnswerStale { name: String },
    #[error("{file} has a server of the same name. Yours is used until that one is approved.")]
    TrustShadowed { file: String },

    // Cautions on a trust card
    #[error("{package} has no exact version, so what runs can change at any time.")]
    CautionUnpinnedPackage { package: String },
    #[error("{path} is outside the project.")]
    CautionPathOutside { path: String },
    #[error("It runs a script written in the config itself. Read all of it.")]
    CautionInlineScript,
    #[error("It uses plain http, so others on the network can read and change the traffic.")]
    CautionPlainHttp,
    #[error("{host} is on this computer or on a private network.")]
    CautionPrivateAddress { host: String },
    #[error("It contains invisible or direction-changing characters, shown here by their codes.")]
    CautionHiddenCharacters,
    #[error("It would replace your own server of the same name in this project.")]
    CautionReplacesOwn,
    #[error("These values from the project's files changed since you approved it: {variables}.")]
    CautionValuesChanged { variables: String },

    // Stored secrets
    #[error("The keychain is locked. Unlock it and try again. ({detail})")]
    KeychainLocked { detail: String },
    #[error(
        "This secret is protected by a keychain that cannot be reached here. Use your desktop session, or enter it again."
    )]
    KeychainUnreachable,
    #[error(
        "A saved secret cannot be opened, because it is damaged or its key has left the keychain. Enter it again."
    )]
    VaultUnreadable,
    #[error(
        "The project's .env changed while you were reviewing it, so nothing was imported. Review it again."
    )]
    ModelImportStale,

    /// Sent under the pin error's own code.
    #[error(transparent)]
    #[serde(untagged)]
    #[ts(skip)]
    Pin(#[from] PinError),
}
