//! `berth -n`: one turn.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use berth_host::{Headless, Host, McpFlags};
use berth_protocol::{AllowedBy, ConversationId, Event, ItemBody, Reply, Request, TurnEnd};
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, timeout, timeout_at};

use crate::arguments::TurnArguments;
use crate::failure::Failure;
use crate::progress::Progress;
use crate::{session, terminal, undo};

const MAX_PIPED_BYTES: u64 = 10 << 20;

pub async fn run(folder: &Path, flags: McpFlags, arguments: TurnArguments) -> Result<(), Failure> {
    let headless = Headless {
        model: arguments.model.clone(),
        max_steps: arguments.max_turns,
        allow_tools: arguments.allow_tool.clone(),
        deny_tools: arguments.deny_tool.clone(),
        ..Headless::default()
    };
    let started = Instant::now();
    session::with_host(folder, flags, headless, false, async |host| match arguments.timeout {
        None => converse(host, &arguments).await,
        Some(seconds) => {
            timeout_at(started + Duration::from_secs(seconds.into()), converse(host, &arguments))
                .await
                .unwrap_or_else(|_| {
                    Err(Failure::Limit(format!("The run reached its --timeout of {seconds} s.")))
                })
        }
    })
    .await
}

async fn converse(host: &Host, arguments: &TurnArguments) -> Result<(), Failure> {
    let text = message(arguments).await?;
    let conversation = resumed(host, arguments)?;
    host.check_model().await?;
    // Past the wait, the turn goes on without the servers that are still starting.
    timeout(Duration::from_secs(arguments.mcp_wait.into()), host.settled()).await.ok();

    let mut progress = Progress::new(arguments.quiet, arguments.json);
    progress.servers(host.project(), &host.problems());
    let mut events = host.subscribe_to_changes();
    let Reply::Text(conversation) = host.request(Request::SendMessage { conversation, text }).await? else {
        unreachable!("a message is answered with its conversation's id");
    };

    let (mut ending, mut changing_turn) = (TurnEnd::Interrupted, None);
    while let Some(numbered) = events.recv().await {
        progress.show(host, &numbered.event).await;
        match numbered.event {
            Event::Item { item, .. } => match item.body {
                ItemBody::End { end, .. } => ending = end,
                ItemBody::Call(call) if !matches!(call.allowed_by, None | Some(AllowedBy::ReadOnly)) => {
                    changing_turn = Some(item.turn);
                }
                _ => {}
            },
            Event::Problems { problems } => problems.iter().for_each(terminal::note),
            Event::TurnOver { .. } => break,
            _ => {}
        }
    }
    if let Some(turn) = changing_turn.filter(|_| !arguments.quiet) {
        undo::summarise(host, &conversation, &turn).await;
    }
    match ending {
        TurnEnd::Answered => Ok(()),
        TurnEnd::Limit { problem } => {
            Err(Failure::Limit(format!("{problem} To go on, use -r {conversation}.")))
        }
        TurnEnd::Failed { problem } => Err(problem.into()),
        TurnEnd::Stopped => Err(Failure::Interrupted),
        TurnEnd::Interrupted => Err(Failure::Failed("The turn ended without an answer.".into())),
    }
}

fn resumed(host: &Host, arguments: &TurnArguments) -> Result<Option<ConversationId>, Failure> {
    match &arguments.resume {
        None => Ok(None),
        Some(Some(id)) => Ok(Some(id.clone())),
        Some(None) => match host.conversations()?.into_iter().next() {
            Some(latest) => Ok(Some(latest.id)),
            None => Err(Failure::Failed("This project has no conversation to resume.".into())),
        },
    }
}

/// The prompt, followed by whatever is piped in.
async fn message(arguments: &TurnArguments) -> Result<String, Failure> {
    let prompt = arguments.prompt.as_deref().unwrap_or_default();
    let piped =
        if std::io::stdin().is_terminal() { String::new() } else { piped_text(arguments.quiet).await? };
    let parts: Vec<&str> = [prompt, &piped].into_iter().filter(|part| !part.trim().is_empty()).collect();
    if parts.is_empty() {
        return Err(Failure::Usage("The prompt is empty.".into()));
    }
    Ok(parts.join("\n\n"))
}

async fn piped_text(quiet: bool) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let mut input = tokio::io::stdin().take(MAX_PIPED_BYTES + 1);
    let mut read = timeout(Duration::from_secs(3), input.read_to_end(&mut bytes)).await;
    if read.is_err() {
        if !quiet {
            terminal::note("Waiting for piped input to end. If there is none, add < /dev/null.");
        }
        read = Ok(input.read_to_end(&mut bytes).await);
    }
    if let Ok(Err(error)) = read {
        return Err(Failure::Failed(format!("Could not read the piped input: {error}")));
    }
    if bytes.len() as u64 > MAX_PIPED_BYTES {
        return Err(Failure::Usage(format!("The piped input is over {} MiB.", MAX_PIPED_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(Failure::Usage("The piped input is not UTF-8 text.".into())),
    }
}
