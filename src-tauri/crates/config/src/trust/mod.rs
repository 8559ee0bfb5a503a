//! Whether a server may run. Until a project's server may, none of the user's variables is put into it.

mod answer;
mod card;
mod cautions;
mod grants;
pub(crate) mod instructions;
mod masking;
mod pins;
mod policy;
mod review;

use std::path::PathBuf;

use berth_platform::Environment;
use berth_protocol::{ConfigError, Problem, Scope, ServerOptions, ServerStatus};

pub(crate) use answer::vouch;
pub use answer::{answer_trust, forget_approval, forget_denial, revoke, saved_trust};
pub use grants::Grants;
pub(crate) use pins::History;
pub(crate) use policy::Policy;

use crate::context::Context;
use crate::entry::{Entry, is_disabled};
use crate::pins::Records;
use crate::pins::scripts::Scripts;
use crate::project::Project;
use crate::source::Declared;
use crate::text::path_text;
use review::Review;

/// Proof that a server may run. Only [`decide`] makes one.
pub(crate) struct Trusted<'a> {
    declared: &'a Declared,
    /// The very values that were compared with the approval. The file is not read again.
    env_file: Environment,
    pub basis: Basis,
    pub options: ServerOptions,
}

/// Why a server may run, which decides the pins that it is held to.
pub(crate) enum Basis {
    /// The user's own, or allowed by name.
    Own,
    /// `--trust-project-mcp`.
    Flag,
    /// With the scripts as they were compared with it.
    Approval(Option<Scripts>),
}

impl Trusted<'_> {
    pub fn declared(&self) -> &Declared {
        self.declared
    }

    pub fn scripts(&self) -> Option<&Scripts> {
        if let Basis::Approval(scripts) = &self.basis { scripts.as_ref() } else { None }
    }

    pub fn env_file(&self) -> &Environment {
        &self.env_file
    }
}

pub(crate) struct Decision<'a> {
    pub verdict: Verdict<'a>,
    /// Whether the user stands behind the entry, even if it is off or broken. Only then does it replace their own.
    pub trusted: bool,
    /// Whether that is by an approval, which can be revoked.
    pub approved: bool,
    pub warnings: Vec<Problem>,
}

pub(crate) enum Verdict<'a> {
    Run(Trusted<'a>),
    Ask(Box<Review<'a>>),
    Refuse(ServerStatus, Option<ConfigError>),
}

/// What is known from the server's name and fingerprint alone.
enum Standing<'a> {
    /// The user's own, or allowed for this run whatever it holds.
    Allowed(Basis),
    /// It needs an approval whose pins still hold. `saved` says whether `config.toml` has one.
    Open {
        project: &'a Project,
        saved: bool,
    },
    Barred(ServerStatus, ConfigError),
}

fn standing<'a>(declared: &Declared, context: &Context<'a>) -> Standing<'a> {
    let Some(project) = context.inputs.project.filter(|_| declared.scope == Scope::Project) else {
        return Standing::Allowed(Basis::Own);
    };
    let unreadable = |path: PathBuf| {
        Standing::Barred(
            ServerStatus::Untrusted,
            ConfigError::TrustPolicyUnreadable { file: path_text(&path) },
        )
    };
    let Some(policy) = &context.policy else { return unreadable(context.inputs.home.config_toml()) };
    if context.variables.home_unreadable() {
        return unreadable(context.inputs.home.env_file());
    }
    if let Some(setting) = policy.denied_by(declared) {
        let error = ConfigError::TrustDenied { server: declared.name.clone(), setting: setting.into() };
        return Standing::Barred(ServerStatus::Denied, error);
    }
    if context.inputs.flags.trust_project_mcp {
        return Standing::Allowed(Basis::Flag);
    }
    if policy.allows_by_name(declared) {
        return Standing::Allowed(Basis::Own);
    }
    Standing::Open { project, saved: policy.approves(project, declared) }
}

pub(crate) fn decide<'a>(declared: &'a Declared, context: &Context<'a>) -> Decision<'a> {
    let standing = standing(declared, context);
    let approved = matches!(standing, Standing::Open { saved: true, .. });
    let trusted = approved || matches!(standing, Standing::Allowed(_));
    let refuse = |status, error| Decision {
        verdict: Verdict::Refuse(status, error),
        trusted,
        approved,
        warnings: Vec::new(),
    };

    if let Standing::Barred(status, error) = standing {
        return refuse(status, Some(error));
    }
    if is_disabled(&declared.written)
        || context.switches.of(&context.inputs, declared).off
        || context.policy.as_ref().is_some_and(|policy| policy.turns_off(declared))
    {
        return refuse(ServerStatus::Disabled, None);
    }
    let env_file = match Entry::parse(declared, &declared.written)
        .and_then(|entry| context.read_env_file(declared, &entry))
    {
        Ok(env_file) => env_file,
        Err(error) => return refuse(ServerStatus::Error, Some(error)),
    };
    let mut warnings: Vec<_> = env_file.problems.into_iter().map(|problem| problem.problem).collect();
    // Options that cannot be read may have asked for a sandbox.
    let options = match Records::of(declared, context).read_options() {
        Ok(options) => options,
        Err(error) => return refuse(ServerStatus::Error, Some(error)),
    };
    let run = |basis| Verdict::Run(Trusted { declared, env_file: env_file.values.clone(), basis, options });
    let (project, saved) = match standing {
        Standing::Open { project, saved } => (project, saved),
        Standing::Allowed(basis) => return Decision { verdict: run(basis), trusted, approved, warnings },
        Standing::Barred(..) => unreachable!("it was refused above"),
    };

    let review = match Review::new(declared, project, &env_file.values, options, context) {
        Ok(review) => review,
        Err(error) => return refuse(ServerStatus::Error, Some(error)),
    };
    let once = context
        .inputs
        .grants
        .allowed_once(project, declared)
        .is_some_and(|approval| review.is_covered_by(&approval));
    let covered = once
        || saved
            && pins_hold(&review, context).unwrap_or_else(|error| {
                warnings.push(error.into());
                false
            });
    let verdict = if covered { run(Basis::Approval(review.scripts)) } else { Verdict::Ask(Box::new(review)) };
    Decision { verdict, trusted: covered, approved: covered || saved, warnings }
}

fn pins_hold(review: &Review, context: &Context) -> Result<bool, ConfigError> {
    let history = review.history(context);
    match history.read()?.iter().find(|approval| approval.fingerprint == review.declared.fingerprint) {
        Some(approval) => Ok(review.is_covered_by(approval)),
        // The approval was made in dcode, which keeps no pins, so they are taken now.
        None => review.keep_scripts(context).and_then(|()| history.add(review.approval())).map(|()| true),
    }
}
