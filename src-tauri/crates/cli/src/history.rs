//! `berth history …`.

use std::path::Path;

use berth_host::{Headless, Host, McpFlags, Startup};
use berth_protocol::{ConversationSummary, ExportFormat};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::{session, terminal};

#[derive(Subcommand)]
pub enum HistoryCommand {
    /// List this project's conversations, newest first
    List(Listing),
    /// Find titles and messages that have all of these words. Put a phrase in double quotes
    Search {
        #[arg(value_name = "TEXT", required = true)]
        words: Vec<String>,
        /// The most matches to print
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print a conversation with its tool calls, as Markdown
    Export {
        id: String,
        /// Print JSON instead
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Listing {
    /// Cover every project
    #[arg(long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

pub async fn run(folder: &Path, flags: McpFlags, command: HistoryCommand) -> Result<(), Failure> {
    let headless = Headless { startup: Startup::None, ..Headless::default() };
    session::with_host(folder, flags, headless, false, async |host| match command {
        HistoryCommand::List(listing) => list(host, &listing),
        HistoryCommand::Search { words, limit, listing } => {
            search(host, &words.join(" "), limit, &listing).await
        }
        HistoryCommand::Export { id, json } => {
            let format = if json { ExportFormat::Json } else { ExportFormat::Markdown };
            terminal::write(&host.export(&id, format)?);
            Ok(())
        }
    })
    .await
}

fn list(host: &Host, listing: &Listing) -> Result<(), Failure> {
    let conversations = if listing.all { host.all_conversations() } else { host.conversations() }?;
    let rows =
        conversations.iter().map(|summary| (json!(summary), listing.line(summary, summary.updated_ms)));
    listing.print(rows.collect(), "No conversations");
    Ok(())
}

async fn search(host: &Host, text: &str, limit: u16, listing: &Listing) -> Result<(), Failure> {
    if text.trim().is_empty() {
        return Err(Failure::Usage("The text to search for is empty.".into()));
    }
    let hits = host.search_history(text, listing.all, limit.into()).await?;
    let rows = hits.into_iter().map(|hit| {
        let excerpt: String = hit.excerpt.into_iter().map(|part| part.text).collect();
        let line = format!("{}\t{excerpt}", listing.line(&hit.conversation, hit.at_ms));
        let ConversationSummary { id, title, project, .. } = hit.conversation;
        let value = json!({
            "conversation": id, "title": title, "project": project,
            "item": hit.item, "at_ms": hit.at_ms, "excerpt": excerpt,
        });
        (value, line)
    });
    listing.print(rows.collect(), "Nothing matches");
    Ok(())
}

impl Listing {
    fn line(&self, summary: &ConversationSummary, at_ms: u64) -> String {
        let ConversationSummary { id, project, title, .. } = summary;
        let time = jiff::Timestamp::from_millisecond(at_ms.cast_signed()).unwrap_or_default();
        let place = if self.all { format!("{}\t", project.as_deref().unwrap_or("-")) } else { String::new() };
        format!("{id}\t{time:.0}\t{place}{title}")
    }

    /// Each row comes as JSON and as a line.
    fn print(&self, rows: Vec<(Value, String)>, if_none: &str) {
        let (values, lines): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        if self.json {
            terminal::print(format!("{:#}", Value::Array(values)));
        } else if !lines.is_empty() {
            terminal::print(lines.join("\n"));
        } else if self.all {
            terminal::note(format!("{if_none}."));
        } else {
            terminal::note(format!("{if_none} in this project. --all covers the others."));
        }
    }
}
