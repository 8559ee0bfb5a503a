//! The user's own changes to servers. Each takes effect at the next load.

mod command_line;
mod dialects;
mod document;
mod import;
mod paste;
mod secrets;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use berth_protocol::{ConfigError, EditingError, Problem, Scope, ServerDraft, ServerInfo, TrustChoice};
use serde_json::Value;

pub use import::{find_imports, import};
pub use paste::read_pasted;

use self::document::Document;
use crate::context::{Context, Flags, Inputs};
use crate::entry::{Entry, Kind, is_disabled};
use crate::launch::web_address;
use crate::name::server_id;
use crate::pins::Records;
use crate::redact::{map_strings, redact};
use crate::source::Declared;
use crate::switches::{Switch, Switches};
use crate::text::{is_hidden, path_text, same_file, visible};
use crate::toml_file;
use crate::trust::{self, Verdict};

type Result<T = ()> = std::result::Result<T, Problem>;

/// What the window's form shows of an entry.
const FORM_FIELDS: &[&str] = &["type", "command", "args", "env", "cwd", "url", "headers"];

/// Adds all of them or none, and gives their ids.
pub fn add(inputs: &Inputs, scope: Scope, drafts: &[ServerDraft]) -> Result<Vec<String>> {
    let (path, scope) = destination(inputs, scope)?;
    let mut document = Document::lock(inputs, &path, scope)?;
    let mut added = Vec::new();
    for draft in drafts {
        let id = document.free_id(&draft.name)?;
        let (entry, values) = secrets::take_out(draft, &id, None, inputs.environment)?;
        document.add(draft.name.trim(), &id, &entry);
        added.push((id, values));
    }
    let edited = document.finish()?;
    let entries = added.iter().map(|(id, _)| edited.entry(id)).collect::<Result<Vec<_>>>()?;
    entries.iter().try_for_each(|declared| check(declared))?;

    let context = Context::new(inputs);
    for (declared, (_, values)) in entries.iter().zip(&added) {
        secrets::keep(&context, declared, values)?;
    }
    edited.save()?;
    for declared in entries {
        // An earlier server of that name may have been deleted from the file by hand.
        Switches::change(inputs, scope, &path, &declared.id, |switch| *switch = Switch::default())?;
        approve(inputs, declared, TrustChoice::Remember)?;
    }
    Ok(added.into_iter().map(|(id, _)| id).collect())
}

/// The entry as a form shows it, with its secrets masked.
pub fn draft_of(shown: &ServerInfo) -> Result<ServerDraft> {
    let declared = document::declared(shown)?;
    Ok(ServerDraft { entry: redact(&declared.written), name: declared.name, secrets: Vec::new() })
}

/// Gives the server's id, which changes with its name.
pub fn edit(inputs: &Inputs, shown: &ServerInfo, draft: &ServerDraft) -> Result<String> {
    let mut document = Document::lock(inputs, Path::new(&shown.source), shown.scope)?;
    let old = document::declared(shown)?;
    let renamed = id_of(&draft.name)? != old.id;
    let id = if renamed { document.free_id(&draft.name)? } else { old.id.clone() };
    let (entry, values) = secrets::take_out(draft, &id, Some(&old.written), inputs.environment)?;
    document.change(&old, draft.name.trim(), &id, &entry);
    let edited = document.finish()?;
    let new = edited.entry(&id)?;
    check(new)?;

    // An edit vouches for what the user saw or had approved, and not for what a repository put beside it.
    let vouched = without_overrides(inputs, |context| match trust::decide(&old, context).verdict {
        Verdict::Run(_) => true,
        // An entry that is off, denied or broken was not searched for scripts.
        Verdict::Refuse(..) => {
            is_shown_whole(&old.written) && !names_scripts(&trust::decide(new, context).verdict)
        }
        asked => is_shown_whole(&old.written) && !names_scripts(&asked),
    });
    let once = inputs.project.is_some_and(|project| inputs.grants.has_allowed_once(project, &old));
    let context = Context::new(inputs);
    if renamed {
        secrets::copy(&context, &old, new)?;
        // Before the file is saved, so that it never runs without its sandbox, its version or its tools' pins.
        Records::of(&old, &context).copy_to(&Records::of(new, &context))?;
    }
    secrets::keep(&context, new, &values)?;
    edited.save()?;
    if renamed {
        let before = forget(&context, &old)?;
        Switches::change(inputs, new.scope, &new.file, &id, |switch| *switch = before)?;
    } else {
        secrets::forget(&context, &old, &new.written)?;
    }
    if vouched {
        approve(inputs, new, if once { TrustChoice::Once } else { TrustChoice::Remember })?;
    }
    Ok(id)
}

/// Its secrets, switches and approval go with it.
pub fn remove(inputs: &Inputs, shown: &ServerInfo) -> Result {
    let mut document = Document::lock(inputs, Path::new(&shown.source), shown.scope)?;
    let old = document::declared(shown)?;
    document.remove(&old.id);
    document.finish()?.save()?;
    forget(&Context::new(inputs), &old).map(drop)
}

/// Turning a server on also undoes `disabled` in its entry and `[mcp].disabled_servers`. It approves nothing.
pub fn switch_server(inputs: &Inputs, shown: &ServerInfo, on: bool) -> Result {
    let declared = document::declared(shown)?;
    if on && is_disabled(&declared.written) {
        let mut document = Document::lock(inputs, &declared.file, declared.scope)?;
        let mut entry = declared.written.clone();
        if let Some(fields) = entry.as_object_mut() {
            fields.retain(|key, _| key != "disabled" && key != "enabled");
        }
        document.change(&declared, &declared.name, &declared.id, &entry);
        document.finish()?.save()?;
    }
    if on && Context::new(inputs).policy.is_some_and(|policy| policy.turns_off(&declared)) {
        toml_file::edit(inputs.home, &inputs.home.config_toml(), |editor| {
            if let Some(names) =
                editor.table(&["mcp"])?.get_mut("disabled_servers").and_then(|item| item.as_array_mut())
            {
                names.retain(|name| !name.as_str().is_some_and(|name| declared.is_called(name)));
            }
            Ok(())
        })?;
    }
    Switches::change(inputs, declared.scope, &declared.file, &declared.id, |switch| switch.off = !on)?;
    Ok(())
}

pub fn switch_tool(inputs: &Inputs, shown: &ServerInfo, tool: &str, on: bool) -> Result {
    Switches::change(inputs, shown.scope, Path::new(&shown.source), &shown.id, |switch| {
        if on {
            switch.tools_off.remove(tool);
        } else {
            switch.tools_off.insert(tool.to_owned());
        }
    })?;
    Ok(())
}

/// The file that takes new servers, and the scope in which it is read.
fn destination(inputs: &Inputs, scope: Scope) -> Result<(PathBuf, Scope)> {
    let user = inputs.home.mcp_json();
    if scope != Scope::Project {
        return Ok((user, Scope::User));
    }
    let path = inputs.project.ok_or(EditingError::EditNeedsProject)?.root().join(".mcp.json");
    let explicit = inputs.flags.mcp_config.as_ref().is_some_and(|explicit| same_file(explicit, &path));
    let scope = match (explicit, path == user) {
        (true, _) => Scope::Explicit,
        (_, true) => Scope::User,
        _ => Scope::Project,
    };
    Ok((path, scope))
}

fn id_of(name: &str) -> Result<String> {
    Ok(server_id(name).ok_or_else(|| EditingError::EditNameInvalid { name: visible(name) })?)
}

fn name_taken(name: &str, file: &Path) -> Problem {
    EditingError::EditNameTaken { name: visible(name.trim()), file: path_text(file) }.into()
}

/// Refuses what a load would reject.
fn check(declared: &Declared) -> Result {
    let Kind::Remote(remote) = Entry::parse(declared, &declared.written)?.kind else { return Ok(()) };
    let usable = match remote.url.split_once("${") {
        Some((start, _)) => start.is_empty() || start.starts_with("http://") || start.starts_with("https://"),
        None => web_address(&remote.url).is_some(),
    };
    if usable {
        Ok(())
    } else {
        Err(EditingError::EditAddressInvalid { name: visible(&declared.name) }.into())
    }
}

/// Whether the form leaves nothing out: no other field, mask, variable or invisible character.
fn is_shown_whole(entry: &Value) -> bool {
    let mut plain = true;
    map_strings(entry, &mut |slot| {
        plain &=
            slot.secret_ranges().is_empty() && !slot.text.contains("${") && !slot.text.contains(is_hidden);
        String::new()
    });
    plain
        && entry
            .as_object()
            .is_some_and(|fields| fields.keys().all(|key| FORM_FIELDS.contains(&key.as_str())))
}

fn names_scripts(verdict: &Verdict) -> bool {
    let Verdict::Ask(review) = verdict else { return false };
    review.scripts.iter().any(|scripts| scripts.files().next().is_some())
}

/// Approves this very text, and nothing else in its file.
fn approve(
    inputs: &Inputs,
    declared: &Declared,
    choice: TrustChoice,
) -> std::result::Result<(), ConfigError> {
    without_overrides(inputs, |context| match trust::decide(declared, context).verdict {
        Verdict::Ask(review) => trust::vouch(&review, choice, context),
        _ => Ok(()),
    })
}

/// An approval outlasts this run's flags, and the time for which a server is switched off.
fn without_overrides<T>(inputs: &Inputs, work: impl FnOnce(&Context) -> T) -> T {
    let flags = Flags::default();
    let mut context = Context::new(&Inputs { flags: &flags, ..*inputs });
    context.switches = Switches::default();
    work(&context)
}

/// Drops all that is kept under a server's id, and gives its switches.
fn forget(context: &Context, old: &Declared) -> Result<Switch> {
    secrets::forget(context, old, &Value::Null)?;
    Records::of(old, context).remove()?;
    if old.scope == Scope::Project {
        trust::revoke(&context.inputs, &old.name)?;
    }
    Ok(Switches::change(&context.inputs, old.scope, &old.file, &old.id, |switch| {
        *switch = Switch::default()
    })?)
}
