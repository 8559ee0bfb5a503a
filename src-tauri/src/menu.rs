//! The native menus. The page describes them, because it has the commands and the dictionary.

use serde::Deserialize;
use tauri::menu::{AboutMetadata, Menu, MenuItem, PredefinedMenuItem, Submenu, WINDOW_SUBMENU_ID};
use tauri::{AppHandle, Wry};

#[derive(Deserialize)]
pub struct Group {
    id: String,
    label: String,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Entry {
    /// Choosing it sends `id` back to the page.
    Command {
        id: String,
        label: String,
        accelerator: Option<String>,
        enabled: bool,
    },
    /// The system carries it out.
    System {
        role: Role,
        label: String,
    },
    Separator,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Role {
    About,
    Services,
    Hide,
    HideOthers,
    ShowAll,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Minimize,
    Zoom,
    FullScreen,
    CloseWindow,
    BringAllToFront,
}

/// With no groups there is no menu bar.
fn set(app: &AppHandle, groups: &[Group]) -> tauri::Result<()> {
    if groups.is_empty() {
        return app.remove_menu().map(drop);
    }
    let menu = Menu::new(app)?;
    for Group { id, label, entries } in groups {
        // macOS lists the open windows in the menu with this id.
        let id = if id == "window" { WINDOW_SUBMENU_ID } else { id };
        let submenu = Submenu::with_id(app, id, label, true)?;
        for entry in entries {
            match entry {
                Entry::Command { id, label, accelerator, enabled } => {
                    submenu.append(&MenuItem::with_id(app, id, label, *enabled, accelerator.as_ref())?)?;
                }
                Entry::System { role, label } => submenu.append(&system_item(app, *role, label)?)?,
                Entry::Separator => submenu.append(&PredefinedMenuItem::separator(app)?)?,
            }
        }
        menu.append(&submenu)?;
    }
    app.set_menu(menu).map(drop)
}

fn system_item(app: &AppHandle, role: Role, label: &str) -> tauri::Result<PredefinedMenuItem<Wry>> {
    let label = Some(label);
    match role {
        Role::About => {
            let package = app.package_info();
            let (name, version) = (Some(package.name.clone()), Some(package.version.to_string()));
            PredefinedMenuItem::about(app, label, Some(AboutMetadata { name, version, ..Default::default() }))
        }
        Role::Services => PredefinedMenuItem::services(app, label),
        Role::Hide => PredefinedMenuItem::hide(app, label),
        Role::HideOthers => PredefinedMenuItem::hide_others(app, label),
        Role::ShowAll => PredefinedMenuItem::show_all(app, label),
        Role::Quit => PredefinedMenuItem::quit(app, label),
        Role::Undo => PredefinedMenuItem::undo(app, label),
        Role::Redo => PredefinedMenuItem::redo(app, label),
        Role::Cut => PredefinedMenuItem::cut(app, label),
        Role::Copy => PredefinedMenuItem::copy(app, label),
        Role::Paste => PredefinedMenuItem::paste(app, label),
        Role::SelectAll => PredefinedMenuItem::select_all(app, label),
        Role::Minimize => PredefinedMenuItem::minimize(app, label),
        Role::Zoom => PredefinedMenuItem::maximize(app, label),
        Role::FullScreen => PredefinedMenuItem::fullscreen(app, label),
        Role::CloseWindow => PredefinedMenuItem::close_window(app, label),
        Role::BringAllToFront => PredefinedMenuItem::bring_all_to_front(app, label),
    }
}

#[tauri::command]
pub fn set_menus(app: AppHandle, groups: Vec<Group>) -> Result<(), String> {
    set(&app, &groups).map_err(|error| error.to_string())
}
