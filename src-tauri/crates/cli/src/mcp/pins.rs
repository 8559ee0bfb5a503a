//! Pins on the command line: their part of a card, the review of changed tools, and `berth mcp update`.

use berth_host::Host;
use berth_protocol::{
    DiffKind, DiffLine, PinChange, PinChangeKind, PinReply, PinRequest, PinsView, Reply, Request,
    SandboxRules, ServerOptions, ToolReview,
};
use clap::Args;

use super::approve::confirm;
use crate::failure::Failure;
use crate::terminal::{self, print};

#[derive(Args, Clone, Copy)]
pub struct Switches {
    /// Run it in a sandbox
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    sandbox: Option<bool>,
    /// You are writing this server, so changes to its scripts and tools ask nothing
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    editing: Option<bool>,
    /// Keep the version that its package has now. On at first
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    keep_version: Option<bool>,
}

impl Switches {
    pub fn over(self, pins: &PinsView) -> Result<ServerOptions, Failure> {
        if self.sandbox == Some(true) && !pins.can_sandbox {
            return Err(Failure::Usage("--sandbox is for local servers, on Linux and macOS.".into()));
        }
        if self.sandbox == Some(false) && pins.sandbox.is_some() {
            return Err(Failure::Usage(
                "The entry itself asks for a sandbox. Remove \"sandbox\" there.".into(),
            ));
        }
        Ok(ServerOptions {
            keep_version: self.keep_version.unwrap_or(pins.options.keep_version),
            sandbox: self.sandbox.unwrap_or(pins.options.sandbox),
            editing: self.editing.unwrap_or(pins.options.editing),
        })
    }
}

pub fn print_pins(pins: &PinsView, options: ServerOptions) {
    let line = |label: &str, text: String| print(format!("  {label:9} {text}"));
    if options.editing {
        line("Editing", "changes to its scripts and tools ask nothing".into());
    } else if !pins.scripts.is_empty() {
        line("Pins", format!("{}, but not what that imports", pins.scripts.join(", ")));
    }
    if let Some(package) = pins.package.as_ref().filter(|_| options.keep_version) {
        line("Keeps", format!("the version of {package} that you get now, until `berth mcp update`"));
    }
    if let Some(rules) = pins.sandbox.clone().or_else(|| options.sandbox.then(SandboxRules::default)) {
        line("Sandbox", if rules.network { "with the network" } else { "with no network" }.into());
        rules.read.iter().for_each(|path| line("Sandbox", format!("also reads {path}")));
        rules.write.iter().for_each(|path| line("Sandbox", format!("also writes {path}")));
    }
}

pub fn print_diff(lines: &[DiffLine]) {
    for line in lines {
        let mark = match line.kind {
            DiffKind::Same => ' ',
            DiffKind::Removed => '-',
            DiffKind::Added => '+',
        };
        print(format!("  {mark} {}", line.text));
    }
}

pub fn print_change(change: &PinChange) {
    let is_unshown = change.diff.is_empty() && change.kind != PinChangeKind::Removed;
    let remark = if is_unshown { ", and too large or not text, so it is not shown" } else { "" };
    print(format!("  {} is {}{remark}", change.name, terminal::word(change.kind)));
    print_diff(&change.diff);
}

/// For a server that may run already: prints what the switches would set and how its tools changed, and gives
/// the requests that accept that.
pub async fn show_changes(host: &Host, name: &str, switches: Switches) -> Result<Vec<PinRequest>, Failure> {
    let server = host.server(name).await?;
    let Some(pins) = server.info.pins else { return Ok(Vec::new()) };
    let mut requests = Vec::new();
    if server.error.is_none() {
        requests.extend(show_tools(host, name).await?);
    }
    let options = switches.over(&pins)?;
    if options != pins.options {
        let ServerOptions { sandbox, editing, keep_version } = options;
        print(format!("{name}  --sandbox={sandbox} --editing={editing} --keep-version={keep_version}"));
        print_pins(&pins, options);
        requests.push(PinRequest::SetServerOptions { server: name.into(), options });
    }
    Ok(requests)
}

/// Prints the server's changed tools, and gives the request that accepts them.
async fn show_tools(host: &Host, name: &str) -> Result<Option<PinRequest>, Failure> {
    let Reply::Pin(PinReply::ToolReview(ToolReview { changes, seal })) =
        send(host, PinRequest::ToolChanges { server: name.into() }).await?
    else {
        unreachable!("a request for changes is answered with them");
    };
    if changes.is_empty() {
        return Ok(None);
    }
    print(format!("{name}  {} to review", terminal::count(changes.len(), "tool")));
    changes.iter().for_each(print_change);
    print("");
    Ok(Some(PinRequest::AcceptTools { server: name.into(), seal }))
}

/// Finds out the version now, and not at the first run, which may be weeks away.
pub async fn keep_first_version(host: &Host, name: &str) -> Result<(), Failure> {
    let pins = host.server(name).await?.info.pins.unwrap_or_default();
    if let Some(package) = pins.package.filter(|_| pins.options.keep_version && pins.version.is_none()) {
        // The approval stands even if the registry is out of reach. The first start tries again.
        match host.request(Request::Pin(PinRequest::UpdatePackage { server: name.into() })).await {
            Ok(Reply::Text(version)) => terminal::note(format!("{name} keeps {package} {version}.")),
            Ok(_) => unreachable!("an update is answered with its version"),
            Err(problem) => terminal::note(format!("{name}: {problem}")),
        }
    }
    Ok(())
}

pub async fn update(host: &Host, name: &str, yes: bool) -> Result<(), Failure> {
    let before = host.server(name).await?.info.pins.and_then(|pins| pins.version);
    let Reply::Text(version) = send(host, PinRequest::UpdatePackage { server: name.into() }).await? else {
        unreachable!("an update is answered with its version");
    };
    terminal::note(match before {
        Some(before) if before == version => format!("{name} has the newest version, {version}."),
        _ => format!("{name} now runs version {version}."),
    });
    if let Some(accept) = show_tools(host, name).await? {
        confirm("Accept these tools?", yes).await?;
        send(host, accept).await?;
    }
    Ok(())
}

pub async fn send(host: &Host, request: PinRequest) -> Result<Reply, Failure> {
    Ok(host.request(Request::Pin(request)).await?)
}
