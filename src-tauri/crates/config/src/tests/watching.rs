//! Live reload.

use std::sync::mpsc;
use std::time::Duration;

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);

#[test]
fn each_way_of_saving_is_noticed() {
    let world = World::new();
    world.home.create().unwrap();
    let (sender, changes) = mpsc::channel();
    let watcher = Watcher::new(move || sender.send(()).unwrap()).unwrap();
    watcher.watch(&world.load().watched).unwrap();
    let entry = |command: &str| json!({ "s": { "command": command } }).to_string();
    let seen = |command: &str| loop {
        changes.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no word of {command:?}"));
        if world.load().servers.first().map_or("", |server| &server.info.target) == command {
            break;
        }
    };

    world.write("shop/.cursor/mcp.json", entry("new-folder"));
    seen("new-folder");
    world.write("shop/.cursor/mcp.json", entry("in-place"));
    seen("in-place");
    world.write("shop/.cursor/draft", entry("renamed"));
    fs::rename(world.top.join("shop/.cursor/draft"), world.top.join("shop/.cursor/mcp.json")).unwrap();
    seen("renamed");
    fs::remove_dir_all(world.top.join("shop/.cursor")).unwrap();
    world.write("shop/.cursor/mcp.json", entry("folder-replaced"));
    seen("folder-replaced");
    fs::remove_file(world.top.join("shop/.cursor/mcp.json")).unwrap();
    seen("");
    #[cfg(unix)]
    {
        world.write("dotfiles/mcp.json", entry("linked"));
        std::os::unix::fs::symlink("../dotfiles/mcp.json", world.home.mcp_json()).unwrap();
        seen("linked");
        world.write("dotfiles/mcp.json", entry("behind-the-link"));
        seen("behind-the-link");
    }

    drop(watcher);
    let ended = std::iter::repeat_with(|| changes.recv_timeout(PATIENCE)).find_map(Result::err);
    assert_eq!(ended, Some(mpsc::RecvTimeoutError::Disconnected));
}
