//! Opening a configuration file in the user's editor. The page names the file, and the host picks the program.

use berth_host::Host;
use berth_protocol::{EditingError, Problem};
use tauri::{AppHandle, Manager, State, Wry};
use tauri_plugin_shell::{Shell, ShellExt};

#[tauri::command]
pub async fn open_in_editor(
    app: AppHandle,
    host: State<'_, Host>,
    file: String,
    line: u32,
) -> Result<(), Problem> {
    let (program, arguments) = host.editor_command(&file, line).await?;
    let failed = |error: &dyn std::error::Error| {
        tracing::warn!("could not start {}: {error}", program.display());
        Problem::from(EditingError::EditorNotStarted { file: file.clone() })
    };
    // Added at first use, so that it costs the launch nothing and puts no script in the page.
    if app.try_state::<Shell<Wry>>().is_none() {
        app.plugin(tauri_plugin_shell::init()).map_err(|error| failed(&error))?;
    }
    app.shell().command(&program).args(arguments).spawn().map(drop).map_err(|error| failed(&error))
}
