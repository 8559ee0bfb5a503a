use std::fs;
use std::path::Path;
use std::process::Stdio;

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Finished, Sandbox, finish};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::{UNCOMMITTED_WORK, contents, set_up, sh};

const TURN: &[&str] = &["-n", "Tidy up", "--allow-tool", "*"];

async fn berth(user: &Sandbox, folder: &Path, arguments: &[&str], typed: &str) -> Finished {
    let mut child = user.berth(arguments).current_dir(folder).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).await.unwrap();
    finish(child).await
}

async fn answering(user: &mut Sandbox, answers: impl IntoIterator<Item = Say>) -> ScriptedModel {
    let model = ScriptedModel::saying(answers).await;
    user.use_model(model.base_url());
    model
}

fn shell(command: &str) -> Say {
    Say::call("shell", json!({ "command": command }))
}

#[tokio::test]
async fn undo_restores_a_repo_with_uncommitted_work_and_can_be_undone() {
    let mut user = Sandbox::new();
    let folder = user.project();
    let calls = set_up(&user, &folder).await;
    sh(&user, &folder, UNCOMMITTED_WORK).await;
    let _model = answering(&mut user, [calls, Say::text("Done.")]).await;
    let before = contents(&user, &folder).await;

    let turn = user.run(TURN).await.success();
    assert!(turn.stderr.contains("10 files changed. To review or take back: berth undo"), "{turn}");
    let after = contents(&user, &folder).await;
    let unconfirmed = user.run(&["undo"]).await.exits_with(1);
    let listed = [
        "deleted  link",
        "created  made/new.txt",
        "edited   notes.md",
        "deleted  old/deep/data.bin",
        "deleted  old/draft",
        "edited   run.sh",
        "created  shortcut",
        "renamed  guide.md → src/help.md",
        "edited   src/main.txt",
        "created  订单.md",
        "created  build.log  (not covered: ignored)",
    ];
    assert_eq!(unconfirmed.stdout.lines().map(str::trim).collect::<Vec<_>>(), listed);
    assert_eq!(contents(&user, &folder).await, after);

    for _ in 0..2 {
        user.run(&["undo", "--yes"]).await.success();
        assert_eq!(contents(&user, &folder).await, before);
    }
    assert_eq!(user.read("build.log"), "built\n");
    assert_eq!(user.run(&["undo", "--list", "--json"]).await.success().json()[1]["all_undone"], true);
    user.run(&["undo", "--redo", "--yes"]).await.success();
    assert_eq!(contents(&user, &folder).await, after);
}

#[tokio::test]
async fn in_a_plain_folder_a_later_edit_is_never_lost() {
    let mut user = Sandbox::new();
    let folder = user.root().join("plain");
    fs::create_dir(&folder).unwrap();
    let calls = set_up(&user, &folder).await;
    let _model = answering(&mut user, [calls, Say::text("Done.")]).await;
    let before = contents(&user, &folder).await;
    let run = async |arguments: &[&str], typed| berth(&user, &folder, arguments, typed).await;
    let own_edits = || [user.read(folder.join("notes.md")), user.read(folder.join("订单.md"))];

    run(TURN, "").await.success();
    sh(&user, &folder, "echo mine > notes.md; echo mine > 订单.md").await;
    run(&["undo", "untouched", "--yes"], "").await.exits_with(1);
    assert_eq!(run(&["undo", "old"], "y\n").await.success().stdout, "  deleted  old/deep/data.bin\n");
    assert!(folder.join("old/deep/data.bin").exists() && folder.join("made").exists());

    let careful = run(&["undo", "--yes"], "").await.exits_with(1);
    assert!(careful.stdout.contains("notes.md  (edited since)"), "{careful}");
    assert!(careful.stderr.contains("Left 2 files alone. --force"), "{careful}");
    run(&["undo"], "y\nn\nn\n").await.exits_with(1);
    assert_eq!(own_edits(), ["mine\n", "mine\n"]);

    run(&["undo", "--yes", "--force"], "").await.success();
    assert_eq!(contents(&user, &folder).await, before);
    run(&["undo", "--redo", "--yes"], "").await.success();
    assert_eq!(own_edits(), ["mine\n", "mine\n"]);
}

#[tokio::test]
async fn a_turn_that_was_killed_can_be_undone_but_not_while_it_runs() {
    let mut user = Sandbox::new();
    user.write("a", "old\n");
    let model = answering(&mut user, [shell("echo new > a"), Say::text("a b").paused(&Pause::new())]).await;
    let mut turn = user.spawn(TURN);
    model.request(1).await;
    assert!(user.run(&["undo", "--yes"]).await.exits_with(1).stderr.contains("still changing"));
    turn.kill().await.unwrap();

    let undo = berth(&user, &user.project(), &["undo"], "y\ny\n").await.success();
    assert!(undo.stderr.contains("Berth ended during this turn"), "{undo}");
    assert_eq!(user.read("a"), "old\n");
}

#[tokio::test]
async fn reading_records_nothing_and_the_home_folder_is_never_copied() {
    let mut user = Sandbox::new();
    let done = || Say::text("Done.");
    let answers = [
        Say::call("list_dir", json!({})),
        done(),
        shell("touch refused"),
        done(),
        shell("touch made"),
        done(),
    ];
    let _model = answering(&mut user, answers).await;
    let store = user.home().join("berth/undo");

    user.run(TURN).await.success();
    user.run(&["-n", "Unallowed"]).await.success();
    assert!(user.run(&["undo", "--yes"]).await.exits_with(1).stderr.contains("No changes are recorded"));
    assert!(!store.exists());

    let home = user.user_home();
    user.write(home.join("photo"), vec![7; 1 << 20]);
    let turn = berth(&user, &home, TURN, "").await.success();
    assert!(turn.stderr.contains("not recorded in your home folder") && home.join("made").exists(), "{turn}");
    assert!(berth(&user, &home, &["undo", "--yes"], "").await.exits_with(1).stderr.contains("home folder"));
    let kilobytes: u32 = sh(&user, &store, "du -sk . | cut -f1").await.trim().parse().unwrap();
    assert!(kilobytes < 200, "{kilobytes}");
}
