//! One gate for every call. It only decides: asking the user and running the call happen elsewhere.

mod command;
mod conditions;
mod guard;
mod operands;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use berth_config::NamePattern;
use berth_mcp::ToolPin;
use berth_protocol::{AgentError, AllowedBy, Effect, Rule, RuleId};

pub use conditions::checked_rule;
pub(crate) use conditions::suggestions;
pub(crate) use guard::Guard;
pub(crate) use operands::{Bases, Operands};

use crate::Attendance;

/// Whose tool it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    Server {
        id: String,
        fingerprint: String,
    },
    Builtin,
    /// The tools that page results and search tools, which touch nothing outside the conversation.
    Berth,
}

/// A call, as the gate sees it.
pub(crate) struct Subject {
    pub owner: Owner,
    pub tool: String,
    pub exposed_name: String,
    pub read_only: bool,
    pub pin: ToolPin,
    pub operands: Operands,
    /// The names of secrets in the arguments that the tool's server was not given.
    pub foreign_secrets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    Allow(AllowedBy),
    Refuse(AgentError),
    /// Only the user may allow it, so Auto is not consulted.
    Insist(AgentError),
    /// Nothing speaks for or against it: Manual asks, and Auto consults the classifier.
    Undecided,
}

pub(crate) struct Gate<'a> {
    pub guard: &'a Guard,
    pub attendance: &'a Attendance,
    /// Those that reach this conversation.
    pub rules: &'a [Rule],
    /// How many calls each rule has allowed in this turn.
    pub uses: &'a HashMap<RuleId, u32>,
}

impl Gate<'_> {
    pub fn decide(&self, call: &Subject) -> Verdict {
        let Attendance::Headless { allow, deny } = self.attendance else {
            return self.by_rules(call, false);
        };
        let named =
            |patterns: &[NamePattern]| patterns.iter().any(|pattern| pattern.matches(&call.exposed_name));
        let tool = call.exposed_name.clone();
        if named(deny) {
            return Verdict::Refuse(AgentError::FlagDenies { tool });
        }
        match self.by_rules(call, named(allow)) {
            Verdict::Undecided | Verdict::Insist(AgentError::RuleUsedUp { .. }) => {
                Verdict::Refuse(AgentError::FlagNeeded { tool })
            }
            Verdict::Insist(reason @ AgentError::ToolChanged { .. }) => Verdict::Refuse(reason),
            Verdict::Insist(reason) => {
                Verdict::Refuse(AgentError::PersonNeeded { detail: reason.to_string() })
            }
            decided => decided,
        }
    }

    fn by_rules(&self, call: &Subject, allowed_by_flag: bool) -> Verdict {
        let rules: Vec<&Rule> = self.rules.iter().filter(|rule| names(rule, call)).collect();
        let (allowing, restricting): (Vec<&Rule>, Vec<&Rule>) =
            rules.into_iter().partition(|rule| rule.effect == Effect::Allow);

        let touched: Vec<&&Rule> = restricting
            .iter()
            .filter(|rule| {
                rule.condition.as_ref().is_none_or(|limit| conditions::touches(limit, &call.operands))
            })
            .collect();
        if let Some(rule) = touched.iter().find(|rule| rule.effect == Effect::Deny) {
            return Verdict::Refuse(AgentError::RuleDenies { rule: rule.id });
        }
        // The guard speaks before an ask rule, as both ask and its reason is the one that the user must see.
        if let Some(reason) = self.guard.objection(call) {
            return Verdict::Insist(reason);
        }
        if let Some(rule) = touched.first() {
            return Verdict::Insist(AgentError::RuleAsks { rule: rule.id });
        }
        for rule in restricting {
            if let Some(folder) =
                rule.condition.as_ref().and_then(|limit| conditions::enclosed(limit, &call.operands))
            {
                return Verdict::Insist(AgentError::RuleFolderReached {
                    rule: rule.id,
                    folder: folder.to_owned(),
                });
            }
        }

        if let (ToolPin::Changed, Owner::Server { id, .. }, false) = (call.pin, &call.owner, allowed_by_flag)
        {
            return Verdict::Insist(AgentError::ToolChanged { server: id.clone(), tool: call.tool.clone() });
        }

        let mut used_up = None;
        for rule in allowing.into_iter().filter(|rule| outlasts_change(rule, call.pin)) {
            if rule.condition.as_ref().is_none_or(|limit| conditions::covers(limit, &call.operands)) {
                match rule.max_per_turn {
                    Some(calls) if self.uses.get(&rule.id).copied().unwrap_or(0) >= calls => {
                        used_up = Some(AgentError::RuleUsedUp { rule: rule.id, calls });
                    }
                    _ => return Verdict::Allow(AllowedBy::Rule { id: rule.id }),
                }
            }
        }
        if call.read_only {
            Verdict::Allow(AllowedBy::ReadOnly)
        } else if allowed_by_flag {
            Verdict::Allow(AllowedBy::Flag)
        } else {
            // The user set that number, so Auto may not go past it.
            used_up.map_or(Verdict::Undecided, Verdict::Insist)
        }
    }
}

/// A permission is for tools as the user knew them.
fn outlasts_change(rule: &Rule, pin: ToolPin) -> bool {
    match pin {
        ToolPin::Holds | ToolPin::Reworded => true,
        ToolPin::New => rule.tool.is_some(),
        ToolPin::Changed => false,
    }
}

/// Whether the rule is about this tool. A namesake inherits restrictions, and no permission.
fn names(rule: &Rule, call: &Subject) -> bool {
    let owner = match &call.owner {
        Owner::Server { id, fingerprint } => {
            rule.server.as_ref() == Some(id)
                && (rule.effect != Effect::Allow || rule.fingerprint.as_ref() == Some(fingerprint))
        }
        Owner::Builtin => rule.server.is_none(),
        Owner::Berth => false,
    };
    owner && rule.tool.as_ref().is_none_or(|tool| *tool == call.tool)
}
