//! `berth mcp add`, `remove` and `import`.

use std::io::Read;
use std::path::{Path, PathBuf};

use berth_host::Host;
use berth_protocol::{EditingReply, EditingRequest, OtherClient, Reply, Request, Scope, ServerDraft};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use crate::failure::Failure;
use crate::terminal::{self, count, word};

/// More than the host accepts, so that it is the host that says so.
const MOST_BYTES_READ: u64 = 1 << 20;

#[derive(Args)]
pub struct AddArguments {
    /// The server's name. With --from, it renames the one server found
    #[arg(required_unless_present = "from")]
    name: Option<String>,
    /// Its address, or its command and arguments. Put -- before a command that has options
    #[arg(value_name = "URL | COMMAND", required_unless_present = "from", conflicts_with = "from")]
    target: Vec<String>,
    /// Read a README's JSON, TOML or command line from a file, or with - from stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["env", "header", "transport"])]
    from: Option<PathBuf>,
    #[arg(short, long, value_enum, default_value = "user")]
    scope: Level,
    /// Set a variable for a local server (repeatable)
    #[arg(short, long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Send a header to a remote server (repeatable)
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// [default: told from the address]
    #[arg(short, long, value_parser = ["stdio", "http", "sse"])]
    transport: Option<String>,
    /// Keep this variable or header, or `url`, as a secret although its name does not say so (repeatable)
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    /// For all projects
    User,
    /// In this project's .mcp.json
    Project,
}

#[derive(Args)]
pub struct ImportArguments {
    /// [default: all]
    #[arg(value_name = "CLIENT", value_parser = client())]
    clients: Vec<OtherClient>,
    /// Import only the server with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Only list what would be imported
    #[arg(long)]
    dry_run: bool,
}

fn client() -> impl TypedValueParser<Value = OtherClient> {
    PossibleValuesParser::new(["claude-desktop", "claude-code", "cursor", "vscode", "codex"])
        .try_map(|name| serde_json::from_value::<OtherClient>(name.into()))
}

pub async fn add(host: &Host, arguments: AddArguments) -> Result<(), Failure> {
    let mut servers = match &arguments.from {
        Some(path) => match ask(host, EditingRequest::ReadPastedServers { text: read(path)? }).await? {
            Reply::Editing(EditingReply::ServerDrafts(drafts)) => drafts,
            _ => unreachable!("the request names its reply"),
        },
        None => vec![ServerDraft { name: String::new(), entry: entry(&arguments)?, secrets: Vec::new() }],
    };
    match (arguments.name, &mut servers[..]) {
        (Some(name), [only]) => only.name = name,
        (Some(_), _) => {
            return Err(Failure::Usage("The text has several servers, so leave out the name.".into()));
        }
        (None, _) => {}
    }
    servers.iter_mut().for_each(|server| server.secrets.clone_from(&arguments.secret));
    let scope = match arguments.scope {
        Level::User => Scope::User,
        Level::Project => Scope::Project,
    };
    report_added(host, &ask(host, EditingRequest::AddServers { scope, servers }).await?);
    Ok(())
}

pub async fn remove(host: &Host, names: &[String]) -> Result<(), Failure> {
    // A slip in one name removes nothing.
    let mut servers = Vec::new();
    for name in names {
        servers.push(host.server(name).await?.info);
    }
    servers.sort_by(|one, other| one.id.cmp(&other.id));
    servers.dedup();
    for server in servers {
        ask(host, EditingRequest::RemoveServer { server: server.id }).await?;
        terminal::note(format!("Removed {} from {}.", server.name, server.source));
    }
    Ok(())
}

pub async fn import(
    host: &Host,
    ImportArguments { clients, only, dry_run }: ImportArguments,
) -> Result<(), Failure> {
    let Reply::Editing(EditingReply::Imports(mut found)) =
        ask(host, EditingRequest::FindImports { clients: clients.clone() }).await?
    else {
        unreachable!("the request names its reply");
    };
    found.problems.iter().for_each(terminal::note);
    if let Some(name) = only.iter().find(|name| !found.offers.iter().any(|offer| offer.name == **name)) {
        return Err(Failure::Failed(format!(
            "No server named {name} was found. --dry-run lists those that are."
        )));
    }
    found.offers.retain(|offer| only.is_empty() || only.contains(&offer.name));
    let mut keys = Vec::new();
    for offer in found.offers {
        if let Some(obstacle) = offer.obstacle {
            terminal::note(format!("Skipped {}: {obstacle}", offer.name));
        } else {
            terminal::print(format!(
                "{}\t{}\t{}\t{}",
                offer.name,
                word(offer.client),
                word(offer.scope),
                offer.target
            ));
            keys.push(offer.key);
        }
    }
    if keys.is_empty() {
        terminal::note("There is nothing to import.");
    } else if !dry_run {
        report_added(host, &ask(host, EditingRequest::ImportServers { clients, keys }).await?);
    }
    match found.problems.len() {
        0 => Ok(()),
        files => Err(Failure::Failed(format!("{} could not be read.", count(files, "file")))),
    }
}

async fn ask(host: &Host, request: EditingRequest) -> Result<Reply, Failure> {
    Ok(host.request(Request::Editing(request)).await?)
}

fn report_added(host: &Host, reply: &Reply) {
    let Reply::Names(ids) = reply else { unreachable!("the request names its reply") };
    let servers = host.project().servers;
    for id in ids {
        let server = servers.iter().find(|server| server.info.id == *id);
        terminal::note(format!("Added {}.", server.map_or(id, |server| &server.info.name)));
        if let Some(advice) = server.and_then(super::report::advice) {
            terminal::note(format!("  ! {advice}"));
        }
    }
}

fn entry(arguments: &AddArguments) -> Result<Value, Failure> {
    let pairs = |items: &[String], separator: char, usage: &str| {
        let pair = |item: &String| {
            item.split_once(separator).map(|(name, value)| (name.trim().to_owned(), json!(value.trim())))
        };
        items.iter().map(pair).collect::<Option<Map<_, _>>>().ok_or_else(|| Failure::Usage(usage.into()))
    };
    let env = pairs(&arguments.env, '=', "Write --env as NAME=VALUE.")?;
    let headers = pairs(&arguments.header, ':', "Write --header as \"NAME: VALUE\".")?;
    let (first, rest) = arguments.target.split_first().expect("clap requires it");
    let remote =
        arguments.transport.as_deref().map_or(first.contains("://"), |transport| transport != "stdio");
    let mut entry = match remote {
        true if rest.is_empty() && env.is_empty() => {
            json!({ "type": arguments.transport, "url": first, "headers": headers })
        }
        false if headers.is_empty() => json!({ "command": first, "args": rest, "env": env }),
        true => {
            return Err(Failure::Usage("An address takes no arguments and no --env. Use --header.".into()));
        }
        false => return Err(Failure::Usage("A command takes no --header. Use --env.".into())),
    };
    if let Some(fields) = entry.as_object_mut() {
        fields.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
    }
    Ok(entry)
}

fn read(path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(MOST_BYTES_READ).read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES_READ).read_to_end(&mut bytes)),
    };
    read.map_err(|error| Failure::Usage(format!("{} could not be read: {error}", path.display())))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Failure::Usage(format!("{} is not UTF-8 text. Save it as UTF-8.", path.display()))),
    }
}
