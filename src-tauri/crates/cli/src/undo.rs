//! `berth undo`: what turns did to the project's files, and taking it back.

use std::path::{Path, PathBuf};

use berth_host::{Headless, Host, McpFlags, Startup};
use berth_protocol::{
    ChangeKind, ChangeOrigin, ChangeSet, ChangeSetId, ChangedFile, ChangesError, ChangesReply,
    ChangesRequest, ConfirmedFile, PlannedFile, Reply, Request, UndoState, Unrecorded,
};
use clap::Args;

use crate::failure::Failure;
use crate::session;
use crate::terminal::{self, agrees, count, note, print, word};

#[derive(Args)]
pub struct UndoArguments {
    /// Only these files or folders, as the list names them [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Do not ask. Files that were edited after the turn are left alone
    #[arg(short, long)]
    yes: bool,
    /// Also replace files that were edited after the turn. --redo brings those edits back
    #[arg(long)]
    force: bool,
    /// Take back the last undo
    #[arg(long)]
    redo: bool,
    /// Undo this entry of --list, in place of the last turn
    #[arg(long, value_name = "N", conflicts_with = "redo")]
    id: Option<ChangeSetId>,
    /// Show what each turn and undo changed, newest first, and undo nothing
    #[arg(long, conflicts_with_all = ["paths", "yes", "force", "redo", "id"])]
    list: bool,
    /// Print the list as JSON
    #[arg(long, requires = "list", conflicts_with_all = ["paths", "yes", "force", "redo", "id"])]
    json: bool,
}

pub async fn run(folder: &Path, flags: McpFlags, arguments: UndoArguments) -> Result<(), Failure> {
    let headless = Headless { startup: Startup::None, ..Headless::default() };
    session::with_host(folder, flags, headless, false, async |host| {
        let sets = change_sets(host, None).await?;
        if !arguments.list {
            return undo(host, choose(&sets, &arguments)?, &arguments).await;
        }
        if arguments.json {
            terminal::print_json(&sets);
        } else if sets.is_empty() {
            note(NOTHING_RECORDED);
        } else {
            sets.iter().for_each(print_set);
        }
        Ok(())
    })
    .await
}

const NOTHING_RECORDED: &str = "No changes are recorded in this folder.";

/// The lines that follow a turn of `berth -n` in which a call may have changed something.
pub async fn summarise(host: &Host, conversation: &str, turn: &str) {
    // A store that fails has been reported by the turn.
    let sets = change_sets(host, Some(conversation.to_owned())).await.unwrap_or_default();
    let Some(set) = sets.iter().find(|set| set.turn == turn) else { return };
    if set.file_count > 0 {
        note(format!(
            "{} changed. To review or take back: berth undo",
            count(set.file_count as usize, "file")
        ));
    }
    if set.uncovered_count > 0 {
        note(format!("Undo does not cover the changes to {}.", count(set.uncovered_count as usize, "file")));
    }
    set.problem.iter().for_each(note);
}

async fn request(host: &Host, request: ChangesRequest) -> Result<ChangesReply, Failure> {
    match host.request(Request::Changes(request)).await? {
        Reply::Changes(reply) => Ok(reply),
        _ => unreachable!("a request about changes is answered in kind"),
    }
}

async fn change_sets(host: &Host, conversation: Option<String>) -> Result<Vec<ChangeSet>, Failure> {
    match request(host, ChangesRequest::ChangeSets { conversation }).await? {
        ChangesReply::ChangeSets(sets) => Ok(sets),
        _ => unreachable!("a request for change sets is answered with them"),
    }
}

/// Run twice, the command means the same turn, so a script cannot undo more than it meant to.
fn choose<'a>(sets: &'a [ChangeSet], arguments: &UndoArguments) -> Result<&'a ChangeSet, Failure> {
    let newest = |origin| sets.iter().find(|set| set.origin == origin);
    let (chosen, missing) = match arguments.id {
        Some(id) => (sets.iter().find(|set| set.id == id), ChangesError::UndoGone.to_string()),
        None if arguments.redo => (newest(ChangeOrigin::Undo), "Nothing has been undone here.".into()),
        None => (newest(ChangeOrigin::Turn), NOTHING_RECORDED.into()),
    };
    chosen.ok_or(Failure::Failed(missing))
}

async fn undo(host: &Host, set: &ChangeSet, arguments: &UndoArguments) -> Result<(), Failure> {
    let ChangesReply::UndoPlan(plan) =
        request(host, ChangesRequest::PlanUndo { set: set.id, file: None }).await?
    else {
        unreachable!("a request for a plan is answered with one");
    };
    if let Some(problem) = &set.problem {
        if plan.is_empty() {
            return Err(problem.clone().into());
        }
        note(problem);
    }
    let mut plan = only(plan, &arguments.paths)?;
    plan.retain(|planned| planned.state != UndoState::Restored);
    for planned in &plan {
        let caution = caution(planned.state).map(|text| format!("  ({text})")).unwrap_or_default();
        print(format!("{}{caution}", line(&planned.file)));
    }
    if arguments.paths.is_empty() {
        print_uncovered(set);
    }
    if plan.is_empty() {
        note("There is nothing left to undo. For earlier turns, see: berth undo --list");
        return Ok(());
    }

    let files = confirm(&plan, arguments).await?;
    let ChangesReply::Undone(undone) = request(host, ChangesRequest::Undo { set: set.id, files }).await?
    else {
        unreachable!("an undo is answered with its outcome");
    };
    undone.failures.iter().for_each(note);
    if undone.restored > 0 {
        let way_back =
            if set.origin == ChangeOrigin::Undo { "" } else { " To take that back: berth undo --redo" };
        note(format!("Restored {}.{way_back}", count(undone.restored as usize, "file")));
    }
    match plan.len().saturating_sub(undone.restored as usize) {
        0 => Ok(()),
        left => {
            let can_force = !arguments.force && plan.iter().any(|planned| needs_own_yes(planned.state));
            let advice = if can_force { " --force replaces the marked files, and keeps a copy." } else { "" };
            Err(Failure::Failed(format!("Left {} alone.{advice}", count(left, "file"))))
        }
    }
}

fn only(mut plan: Vec<PlannedFile>, paths: &[PathBuf]) -> Result<Vec<PlannedFile>, Failure> {
    let is_under = |file: &ChangedFile, path: &Path| {
        let path = path.strip_prefix(".").unwrap_or(path);
        file.renamed_from.iter().chain([&file.path]).any(|name| Path::new(name).starts_with(path))
    };
    if let Some(path) = paths.iter().find(|path| !plan.iter().any(|planned| is_under(&planned.file, path))) {
        let path = path.display();
        return Err(Failure::Failed(format!("{path} is not among those changes. See: berth undo --list")));
    }
    plan.retain(|planned| paths.is_empty() || paths.iter().any(|path| is_under(&planned.file, path)));
    Ok(plan)
}

async fn confirm(plan: &[PlannedFile], arguments: &UndoArguments) -> Result<Vec<ConfirmedFile>, Failure> {
    let mut input = terminal::input_lines();
    if !arguments.yes && !agrees(&mut input, "Undo these changes?").await {
        return Err(Failure::Failed("Nothing was undone. A script can pass --yes.".into()));
    }
    let mut files = Vec::new();
    for PlannedFile { file, state, seal } in plan {
        let confirmed = match caution(*state) {
            Some(caution) if needs_own_yes(*state) && !arguments.force => {
                !arguments.yes && agrees(&mut input, &format!("{}: {caution}. Undo it too?", file.path)).await
            }
            _ => true,
        };
        if confirmed {
            files.push(ConfirmedFile { id: file.id, seal: seal.clone() });
        }
    }
    Ok(files)
}

fn needs_own_yes(state: UndoState) -> bool {
    matches!(state, UndoState::Uncertain | UndoState::MovedIn | UndoState::EditedSince)
}

fn caution(state: UndoState) -> Option<&'static str> {
    match state {
        UndoState::Restored | UndoState::Ready => None,
        UndoState::Uncertain => Some("may have been edited since"),
        UndoState::MovedIn => Some("moved in from elsewhere, so it may be the only copy"),
        UndoState::EditedSince => Some("edited since"),
        UndoState::Blocked => Some("what is there now cannot be copied"),
    }
}

fn print_set(set: &ChangeSet) {
    let running = if set.running { ", still running" } else { "" };
    print(format!("{}  {} in conversation {}{running}", set.id, word(set.origin), set.conversation));
    set.problem.iter().for_each(|problem| print(format!("  ! {problem}")));
    for file in &set.files {
        print(format!("{}{}", line(file), if file.undone { "  (undone)" } else { "" }));
    }
    print_rest(set.file_count, set.files.len());
    print_uncovered(set);
}

fn print_uncovered(set: &ChangeSet) {
    for file in &set.uncovered {
        let reason = match file.reason {
            Unrecorded::Ignored => "ignored",
            Unrecorded::TooLarge => "too large",
            Unrecorded::OverLimit => "over the folder's limit",
            Unrecorded::Unreadable => "unreadable",
            Unrecorded::Special => "not a regular file",
        };
        print(format!("{}  (not covered: {reason})", entry(file.kind, &file.path)));
    }
    print_rest(set.uncovered_count, set.uncovered.len());
}

fn print_rest(total: u32, listed: usize) {
    if total as usize > listed {
        print(format!("  and {} more", total as usize - listed));
    }
}

fn line(file: &ChangedFile) -> String {
    let from = file.renamed_from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
    entry(file.kind, &format!("{from}{}", file.path))
}

fn entry(kind: ChangeKind, name: &str) -> String {
    format!("  {:8} {name}", word(kind))
}
