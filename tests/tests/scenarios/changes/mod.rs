//! Changes and Undo, after turns in which the real filesystem server and the shell tool changed files.

mod command;
mod window;

use std::path::Path;

use berth_tests::model::Say;
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::json;

const FILES: &str = r"
    mkdir -p src old/deep
    printf 'one\ntwo\n' > src/main.txt; echo 茶 > notes.md; echo guide > guide.md; echo same > untouched
    printf '\377\0\r\n' > old/deep/data.bin; chmod 600 old/deep/data.bin; chmod 750 old
    echo 'echo hi' > run.sh; chmod 755 run.sh; ln -s notes.md link; echo '*.log' > .gitignore";

/// Leaves a stash, a staged edit, an unstaged edit on top of it and an untracked file.
const UNCOMMITTED_WORK: &str = "
    git config user.name Mei; git config user.email mei@example.com
    git add .; git commit -qm First; echo stashed >> notes.md; git stash -q
    echo staged >> src/main.txt; git add src; echo unstaged >> src/main.txt; echo draft > old/draft";

async fn sh(user: &Sandbox, folder: &Path, script: &str) -> String {
    let mut shell = user.command("sh");
    finish(shell.args(["-ec", script]).current_dir(folder).spawn().unwrap()).await.success().stdout
}

/// The kind, mode and checksum of everything in the folder, `.git` included, but for the ignored logs.
async fn contents(user: &Sandbox, folder: &Path) -> String {
    let script = r"find . ! -name '*.log' -exec ls -ld {} + | awk '{ print $1, $NF }' | sort
                   find . ! -name '*.log' -type f -exec cksum {} + | sort";
    sh(user, folder, script).await
}

/// Fills the folder and serves it. The answer makes the server and the shell each create, edit and rename,
/// and the shell delete.
async fn set_up(user: &Sandbox, folder: &Path) -> Say {
    sh(user, folder, FILES).await;
    user.user_servers(json!({ "files": peers::filesystem(folder).entry() }));
    let edits = json!([{ "oldText": "two", "newText": "deux" }]);
    let command = "rm -r old; chmod 644 run.sh; echo more >> notes.md; mkdir made; echo x > made/new.txt; \
                   mv link shortcut; echo built > build.log";
    Say::calls([
        ("files_write_file", json!({ "path": folder.join("订单.md"), "content": "# Order\n" })),
        ("files_edit_file", json!({ "path": folder.join("src/main.txt"), "edits": edits })),
        (
            "files_move_file",
            json!({ "source": folder.join("guide.md"), "destination": folder.join("src/help.md") }),
        ),
        ("shell", json!({ "command": command })),
    ])
}
