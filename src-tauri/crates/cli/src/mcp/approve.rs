//! `berth mcp approve` and `revoke`: the trust dialog, as text.

use berth_host::Host;
use berth_protocol::{
    FactKind, Request, Scope, SealedChoice, ServerChoice, ServerOptions, ServerStatus, Severity, TrustAnswer,
    TrustCard, TrustChoice, VariableSource,
};

use super::pins::{self, Switches};
use crate::failure::Failure;
use crate::terminal::{self, print, word};

const INSTRUCTIONS: &str = "AGENTS.md";

pub async fn approve(host: &Host, names: &[String], yes: bool, switches: Switches) -> Result<(), Failure> {
    let project = host.project();
    let (cards, instructions) =
        project.trust.map(|prompt| (prompt.servers, prompt.instructions)).unwrap_or_default();
    let remember = |seal: &str| SealedChoice { seal: seal.to_owned(), choice: TrustChoice::Remember };

    let (mut answer, mut changes) = (TrustAnswer::default(), Vec::new());
    for name in names {
        if let Some(card) = cards.iter().find(|card| card.id == *name || card.name == *name) {
            let options = switches.over(&card.pins)?;
            print_card(card, options);
            answer.servers.push(ServerChoice {
                id: card.id.clone(),
                answer: remember(&card.seal),
                options: Some(options),
            });
        } else if let Some(card) = instructions.as_ref().filter(|_| name == INSTRUCTIONS) {
            print(format!("{} would be given to the model as instructions:\n\n{}\n", card.file, card.text));
            answer.instructions = Some(remember(&card.seal));
        } else {
            let found = if name == INSTRUCTIONS {
                Vec::new()
            } else {
                if host.server(name).await.is_err() {
                    // The server may be in a file that did not load.
                    let faults = project.problems.iter().filter(|found| found.severity == Severity::Error);
                    faults.for_each(|found| terminal::note(&found.problem));
                }
                pins::show_changes(host, name, switches).await?
            };
            if found.is_empty() {
                terminal::note(format!("{name}: {}", why_not_asked(host, name).await?));
            }
            changes.extend(found);
        }
    }
    let has_cards = answer != TrustAnswer::default();
    if !has_cards && changes.is_empty() {
        return Ok(());
    }
    confirm(if has_cards { "Allow for this project, until changed?" } else { "Accept this?" }, yes).await?;
    for change in changes {
        pins::send(host, change).await?;
    }
    if !has_cards {
        terminal::note("Accepted.");
        return Ok(());
    }
    let folder = project.info.map(|info| info.folder).unwrap_or_default();
    host.request(Request::AnswerTrust { folder, answer: answer.clone() }).await?;
    terminal::note("Approved for this project, until changed.");
    for choice in &answer.servers {
        pins::keep_first_version(host, &choice.id).await?;
    }
    Ok(())
}

pub async fn confirm(question: &str, yes: bool) -> Result<(), Failure> {
    if yes || terminal::agrees(&mut terminal::input_lines(), question).await {
        return Ok(());
    }
    Err(Failure::Failed("Nothing was approved. A script can pass --yes.".into()))
}

async fn why_not_asked(host: &Host, name: &str) -> Result<&'static str, Failure> {
    if name == INSTRUCTIONS {
        return Ok("it is accepted already, or this project has none.");
    }
    let server = host.server(name).await?;
    match (server.info.scope, server.status) {
        (Scope::User | Scope::Explicit, _) => Ok("this is your own server, which needs no approval."),
        _ if server.info.approved => Ok("it is approved already."),
        (_, ServerStatus::Idle | ServerStatus::Ok) => Err(Failure::Failed(format!(
            "{name} is allowed for this run by a flag or variable. Approve it without."
        ))),
        (_, status) => {
            let reason =
                server.error.map_or_else(|| format!("It is {}.", word(status)), |problem| problem.message);
            Err(Failure::Failed(format!("{name} cannot be approved. {reason}")))
        }
    }
}

fn print_card(card: &TrustCard, options: ServerOptions) {
    let news = if card.changed { "changed since you approved it" } else { "new" };
    print(format!("{}  {} · {news}  ({})", card.name, word(card.transport), card.source));
    for fact in &card.facts {
        let label = match fact.kind {
            FactKind::Runs => "Runs",
            FactKind::Contacts => "Contacts",
            FactKind::Folder => "In",
            FactKind::Env => "Sets",
            FactKind::EnvFile => "Reads",
            FactKind::Header => "Header",
            FactKind::SignIn => "Sign-in",
        };
        print(format!("  {label:9} {}", fact.text));
    }
    for variable in &card.variables {
        let source = match variable.source {
            VariableSource::Environment => "from your environment",
            VariableSource::Typed => "as you typed it in Berth",
            VariableSource::ProjectEnv => "from this project's .env",
            VariableSource::HomeEnv => "from your own .env",
            VariableSource::Default => "not set, so its default",
            VariableSource::Missing => "which is not set",
        };
        print(format!("  {:9} {}, {source}", "Receives", variable.name));
    }
    pins::print_pins(&card.pins, options);
    pins::print_diff(&card.diff);
    card.script_changes.iter().for_each(pins::print_change);
    card.cautions.iter().for_each(|caution| print(format!("  ! {caution}")));
    print("");
}

pub async fn revoke(host: &Host, names: &[String]) -> Result<(), Failure> {
    for name in names {
        host.request(Request::Revoke { server: name.clone() }).await?;
        terminal::note(format!("{name} is no longer approved for this project."));
    }
    Ok(())
}
