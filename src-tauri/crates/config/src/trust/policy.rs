//! The `[mcp]` table of `config.toml`, and the variables that add to it.

use std::path::Path;
use std::time::Duration;

use berth_protocol::{ConfigError, FileProblem, SavedApproval};
use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, InlineTable, Item, TableLike};

use crate::entry::seconds;
use crate::home::Home;
use crate::project::Project;
use crate::source::Declared;
use crate::text::{file_error, file_notice, path_text, same_file};
use crate::toml_file::{self, wrong_type};
use crate::variables::Variables;

const APPROVALS: &str = "enabled_project_server_approvals";
const DENIALS: &str = "disabled_project_servers";
const DENY_VARIABLE: &str = "DEEPAGENTS_CODE_DISABLED_PROJECT_MCP_SERVERS";
const ALLOW_VARIABLE: &str = "DEEPAGENTS_CODE_DANGEROUSLY_ENABLE_PROJECT_MCP_SERVERS";
const OLD_VARIABLE: &str = "DEEPAGENTS_CODE_ENABLED_PROJECT_MCP_SERVERS";

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    mcp: McpTable,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct McpTable {
    pub disabled_project_servers: Vec<String>,
    disabled_servers: Vec<String>,
    enabled_project_server_approvals: Vec<toml::Value>,
    enabled_project_servers: Option<toml::Value>,
    tool_timeout: Value,
}

#[derive(Deserialize)]
pub(super) struct Row {
    #[serde(flatten)]
    pub approval: SavedApproval,
    /// The root is then a repository's `.git` folder, and stands for all its worktrees.
    #[serde(default)]
    git_common_dir: bool,
}

impl McpTable {
    pub fn read(home: &Home) -> Result<Self, ConfigError> {
        toml_file::read::<File>(&home.config_toml()).map(|file| file.mcp)
    }

    pub fn rows(&self) -> Vec<Row> {
        self.enabled_project_server_approvals.iter().filter_map(|row| row.clone().try_into().ok()).collect()
    }
}

impl Row {
    pub fn is_for(&self, project: &Project) -> bool {
        let root = Path::new(&self.approval.project_root);
        if self.git_common_dir {
            project.git_common_dir().is_some_and(|common| common == root)
        } else {
            root == project.root() || root.is_absolute() && same_file(root, project.root())
        }
    }
}

pub(crate) struct Policy {
    table: McpTable,
    rows: Vec<Row>,
    denied_by_variable: Vec<String>,
    /// While this is set, saved approvals do not count.
    allowed_by_variable: Option<Vec<String>>,
    pub tool_timeout: Option<Duration>,
}

impl Policy {
    pub fn load(home: &Home, variables: &Variables, problems: &mut Vec<FileProblem>) -> Option<Self> {
        let path = home.config_toml();
        let table = McpTable::read(home).map_err(|error| problems.push(file_error(&path, error))).ok()?;
        let rows = table.rows();
        if rows.len() < table.enabled_project_server_approvals.len() {
            problems.push(file_notice(&path, ConfigError::TrustRowInvalid { file: path_text(&path) }));
        }
        let old = |setting: &str| ConfigError::TrustOldSetting { setting: setting.into() };
        if table.enabled_project_servers.is_some() {
            problems.push(file_notice(&path, old("[mcp].enabled_project_servers")));
        }
        if variables.get(OLD_VARIABLE).is_some() {
            problems.push(file_notice(&home.env_file(), old(OLD_VARIABLE)));
        }
        let tool_timeout = seconds(&table.tool_timeout);
        if tool_timeout.is_none() && !table.tool_timeout.is_null() {
            problems.push(file_notice(&path, ConfigError::TomlTimeoutIgnored { file: path_text(&path) }));
        }
        let names = |list: &str| list.split([',', '，']).map(str::to_owned).collect::<Vec<_>>();
        // Nothing overrides a deny, not even the same variable in a higher layer.
        let denials = [variables.get(DENY_VARIABLE), variables.home_file().get(DENY_VARIABLE)];
        Some(Self {
            denied_by_variable: denials.into_iter().flatten().flat_map(names).collect(),
            allowed_by_variable: variables.get(ALLOW_VARIABLE).map(names),
            tool_timeout,
            table,
            rows,
        })
    }

    /// The setting that denies the server, if one does.
    pub fn denied_by(&self, declared: &Declared) -> Option<&'static str> {
        if names(&self.table.disabled_project_servers, declared) {
            Some("[mcp].disabled_project_servers")
        } else {
            names(&self.denied_by_variable, declared).then_some(DENY_VARIABLE)
        }
    }

    pub fn allows_by_name(&self, declared: &Declared) -> bool {
        self.allowed_by_variable.as_ref().is_some_and(|list| names(list, declared))
    }

    pub fn ignores_approvals(&self) -> bool {
        self.allowed_by_variable.is_some()
    }

    pub fn turns_off(&self, declared: &Declared) -> bool {
        names(&self.table.disabled_servers, declared)
    }

    pub fn approves(&self, project: &Project, declared: &Declared) -> bool {
        // Anything else could be a different program or address in each worktree.
        let fixed_address = declared.written.get("command").is_none()
            && declared.written["url"].as_str().is_some_and(|url| !url.contains("${"));
        let fits = |row: &Row| {
            row.approval.fingerprint == declared.fingerprint && (fixed_address || !row.git_common_dir)
        };
        !self.ignores_approvals() && self.rows_for(project, declared).any(fits)
    }

    pub fn approved_another_version(&self, project: &Project, declared: &Declared) -> bool {
        self.rows_for(project, declared).any(|row| row.approval.fingerprint != declared.fingerprint)
    }

    fn rows_for(&self, project: &Project, declared: &Declared) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| declared.is_called(&row.approval.name) && row.is_for(project))
    }
}

fn names(list: &[String], declared: &Declared) -> bool {
    list.iter().any(|name| declared.is_called(name))
}

/// Removes the rows that `remove` picks and adds `add`, in whichever spelling the file uses. Returns those removed.
pub(super) fn change_approvals(
    home: &Home,
    remove: impl Fn(&Row) -> bool,
    add: Option<&SavedApproval>,
) -> Result<Vec<SavedApproval>, ConfigError> {
    let (path, mut removed) = (home.config_toml(), Vec::new());
    let mut keep = |table: &dyn TableLike| {
        let gone = row_of(table).filter(&remove);
        let kept = gone.is_none();
        removed.extend(gone.map(|row| row.approval));
        kept
    };
    let added = add.map(|SavedApproval { project_root, name, fingerprint }| {
        InlineTable::from_iter([("project_root", project_root), ("name", name), ("fingerprint", fingerprint)])
    });
    toml_file::edit(home, &path, |editor| {
        let table = editor.table(&["mcp"])?;
        if added.is_none() && !table.contains_key(APPROVALS) {
            return Ok(());
        }
        match table.entry(APPROVALS).or_insert(toml_edit::value(Array::new())) {
            Item::ArrayOfTables(rows) => {
                rows.retain(|row| keep(row));
                rows.extend(added.map(InlineTable::into_table));
            }
            Item::Value(toml_edit::Value::Array(rows)) => {
                remove_items(rows, |row| row.as_inline_table().is_some_and(|row| !keep(row)));
                added.into_iter().for_each(|row| push_on_own_line(rows, row.into()));
            }
            _ => return Err(wrong_type(&path, &["mcp", APPROVALS])),
        }
        Ok(())
    })?;
    Ok(removed)
}

pub(super) fn set_denied(home: &Home, name: &str, denied: bool) -> Result<(), ConfigError> {
    let path = home.config_toml();
    toml_file::edit(home, &path, |editor| {
        let table = editor.table(&["mcp"])?;
        if !denied && !table.contains_key(DENIALS) {
            return Ok(());
        }
        let list = table.entry(DENIALS).or_insert(toml_edit::value(Array::new()));
        let list = list.as_array_mut().ok_or_else(|| wrong_type(&path, &["mcp", DENIALS]))?;
        let is_it = |item: &toml_edit::Value| item.as_str().map(str::trim) == Some(name.trim());
        if !denied {
            remove_items(list, is_it);
        } else if !list.iter().any(is_it) {
            push_on_own_line(list, name.into());
        }
        Ok(())
    })
}

fn row_of(table: &dyn TableLike) -> Option<Row> {
    let text = |key| Some(table.get(key)?.as_str()?.to_owned());
    Some(Row {
        approval: SavedApproval {
            project_root: text("project_root")?,
            name: text("name")?,
            fingerprint: text("fingerprint")?,
        },
        git_common_dir: table.get("git_common_dir").and_then(Item::as_bool).unwrap_or_default(),
    })
}

/// A comment after an item is stored before the next one, so it is handed on when that one goes.
fn remove_items(list: &mut Array, mut remove: impl FnMut(&toml_edit::Value) -> bool) {
    let prefix = |item: &toml_edit::Value| {
        item.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default().to_owned()
    };
    for index in (0..list.len()).rev() {
        if !list.get(index).is_some_and(&mut remove) {
            continue;
        }
        let before = prefix(&list.remove(index));
        if !before.contains('#') {
            continue;
        }
        let joined =
            |after: &str| format!("{}\n{}", before.trim_end(), after.strip_prefix('\n').unwrap_or(after));
        match list.get_mut(index) {
            Some(next) => {
                let text = joined(&prefix(next));
                next.decor_mut().set_prefix(text);
            }
            None => list.set_trailing(joined(list.trailing().as_str().unwrap_or_default())),
        }
    }
}

fn push_on_own_line(list: &mut Array, item: toml_edit::Value) {
    // What stood before the closing bracket, such as a comment on the last item, stays ahead of the new one.
    let mut before = list.trailing().as_str().unwrap_or_default().to_owned();
    if let Some(last) = list.iter_mut().last() {
        before.insert_str(0, last.decor().suffix().and_then(|text| text.as_str()).unwrap_or_default());
        last.decor_mut().set_suffix("");
    }
    list.push_formatted(item.decorated(format!("{}\n    ", before.trim_end()), ""));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}
