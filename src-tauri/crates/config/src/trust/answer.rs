//! Recording the user's answers, and taking them back. Each takes effect at the next load.

use std::path::Path;

use berth_protocol::{
    ConfigError, SavedApproval, SavedTrust, SealedChoice, ServerChoice, TrustAnswer, TrustChoice,
};

use super::pins::forget;
use super::policy::{McpTable, Row, change_approvals, set_denied};
use super::review::Review;
use super::{Verdict, decide, instructions};
use crate::context::{Context, Inputs};
use crate::home::Home;
use crate::load::{Loaded, discover};
use crate::name::server_id;
use crate::pins::Records;
use crate::project::Project;
use crate::text::path_text;

/// The files are read again, so a choice counts only if its seal still fits. The others are recorded all the same,
/// and the first failure is returned.
pub fn answer_trust(inputs: &Inputs, answer: &TrustAnswer) -> Result<(), ConfigError> {
    let Some(project) = inputs.project else { return Ok(()) };
    let context = Context::new(inputs);
    let found = discover(inputs, &mut Loaded::default());
    let mut outcome = Ok(());
    for choice in &answer.servers {
        let declared = found.get(&choice.id).and_then(|rivals| rivals.project.as_ref());
        let recorded = match declared.map(|declared| decide(declared, &context).verdict) {
            Some(Verdict::Ask(review)) => answer_server(&review, choice, &context),
            Some(Verdict::Run(trusted)) if choice.answer.choice == TrustChoice::Deny => {
                set_denied(inputs.home, &trusted.declared().name, true)
            }
            Some(Verdict::Run(_)) => Ok(()),
            _ => check_seal(&choice.answer, None, &choice.id),
        };
        outcome = outcome.and(recorded);
    }
    outcome.and(
        answer.instructions.as_ref().map_or(Ok(()), |choice| answer_instructions(inputs, project, choice)),
    )
}

/// Approves an entry that the user has just written.
pub(crate) fn vouch(review: &Review, choice: TrustChoice, context: &Context) -> Result<(), ConfigError> {
    let answer = SealedChoice { seal: review.seal(), choice };
    answer_server(review, &ServerChoice { id: review.declared.id.clone(), answer, options: None }, context)
}

/// Only a yes needs the seal to fit.
fn check_seal(answer: &SealedChoice, seal: Option<&str>, name: &str) -> Result<(), ConfigError> {
    match answer.choice {
        TrustChoice::Once | TrustChoice::Remember if seal != Some(&answer.seal) => {
            Err(ConfigError::TrustAnswerStale { name: name.into() })
        }
        _ => Ok(()),
    }
}

fn answer_server(review: &Review, choice: &ServerChoice, context: &Context) -> Result<(), ConfigError> {
    let answer = &choice.answer;
    let (declared, project, Inputs { home, grants, .. }) = (review.declared, review.project, context.inputs);
    check_seal(answer, Some(&review.seal()), &declared.name)?;
    if matches!(answer.choice, TrustChoice::Once | TrustChoice::Remember) {
        // Before the approval, so that the server never runs without the sandbox that was chosen.
        choice.options.map_or(Ok(()), |options| Records::of(declared, context).save_options(options))?;
        review.keep_scripts(context)?;
    }
    match answer.choice {
        TrustChoice::Skip => grants.skip(&answer.seal),
        TrustChoice::Once => grants.allow_once(project, &declared.id, review.approval()),
        TrustChoice::Deny => set_denied(home, &declared.name, true)?,
        TrustChoice::Remember => {
            // Pins first: a row without them would take whatever the files hold at the next load.
            review.history(context).replace(review.approval())?;
            let approval = SavedApproval {
                project_root: path_text(project.root()),
                name: declared.name.trim().to_owned(),
                fingerprint: declared.fingerprint.clone(),
            };
            // A row for all worktrees stays, since another one may still have that version.
            let replaced = |row: &Row| {
                declared.is_called(&row.approval.name) && row.approval.project_root == approval.project_root
            };
            change_approvals(home, replaced, Some(&approval))?;
            if context.policy.as_ref().is_some_and(|policy| policy.ignores_approvals()) {
                grants.allow_once(project, &declared.id, review.approval());
            } else {
                grants.withdraw(project, &declared.id);
            }
        }
    }
    Ok(())
}

fn answer_instructions(inputs: &Inputs, project: &Project, answer: &SealedChoice) -> Result<(), ConfigError> {
    let instructions::Verdict::Ask(card) = instructions::decide(inputs, project)? else { return Ok(()) };
    check_seal(answer, Some(&card.seal), instructions::FILE_NAME)?;
    match answer.choice {
        TrustChoice::Skip => inputs.grants.skip(&answer.seal),
        TrustChoice::Once => inputs.grants.accept_instructions(project),
        TrustChoice::Remember => instructions::save(inputs.home, project.root(), Some(true))?,
        TrustChoice::Deny => instructions::save(inputs.home, project.root(), Some(false))?,
    }
    Ok(())
}

/// Takes back every approval of the server, by name or id, in this project. Returns whether there was one.
pub fn revoke(inputs: &Inputs, server: &str) -> Result<bool, ConfigError> {
    let (Some(project), Some(id)) = (inputs.project, server_id(server)) else { return Ok(false) };
    let once = inputs.grants.withdraw(project, &id);
    let is_it = |row: &Row| server_id(&row.approval.name).as_ref() == Some(&id) && row.is_for(project);
    let removed = change_approvals(inputs.home, is_it, None)?;
    let mut names = removed.iter().map(|row| row.name.as_str()).chain(once.then_some(server));
    names.try_for_each(|name| forget(inputs.home, project.root(), name))?;

    // The dialog does not spring up to ask about what was just revoked.
    let (context, found) = (Context::new(inputs), discover(inputs, &mut Loaded::default()));
    if let Some(declared) = found.get(&id).and_then(|rivals| rivals.project.as_ref())
        && let Verdict::Ask(review) = decide(declared, &context).verdict
    {
        inputs.grants.skip(&review.seal());
    }
    Ok(once || !removed.is_empty())
}

/// An accepted `AGENTS.md` is listed as an approval with no fingerprint, and a denied one by its path.
pub fn saved_trust(home: &Home) -> Result<SavedTrust, ConfigError> {
    let table = McpTable::read(home)?;
    let approvals = table.rows().into_iter().map(|row| row.approval).collect();
    let mut saved = SavedTrust { approvals, denied: table.disabled_project_servers };
    for (project_root, accepted) in instructions::saved(home)? {
        if accepted {
            saved.approvals.push(SavedApproval {
                project_root,
                name: instructions::FILE_NAME.into(),
                fingerprint: String::new(),
            });
        } else {
            saved.denied.push(path_text(&Path::new(&project_root).join(instructions::FILE_NAME)));
        }
    }
    Ok(saved)
}

pub fn forget_approval(home: &Home, approval: &SavedApproval) -> Result<(), ConfigError> {
    let root = Path::new(&approval.project_root);
    if approval.name == instructions::FILE_NAME && approval.fingerprint.is_empty() {
        return instructions::save(home, root, None);
    }
    let removed = change_approvals(home, |row| row.approval == *approval, None)?;
    removed.iter().try_for_each(|row| forget(home, root, &row.name))
}

pub fn forget_denial(home: &Home, name: &str) -> Result<(), ConfigError> {
    let path = Path::new(name);
    match path.parent().filter(|_| path.is_absolute() && path.ends_with(instructions::FILE_NAME)) {
        Some(root) => instructions::save(home, root, None),
        None => set_denied(home, name, false),
    }
}
