use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, button, role, text};

use super::{UNCOMMITTED_WORK, contents, set_up, sh};
use crate::window::{approval, said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn changes_are_reviewed_undone_and_redone_in_a_repo() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let folder = user.project();
    let calls = set_up(&user, &folder).await;
    sh(&user, &folder, UNCOMMITTED_WORK).await;
    let model = ScriptedModel::saying([calls, Say::text("All tidy.")]).await;
    user.use_model(model.base_url());
    let before = contents(&user, &folder).await;

    let window = desktop.open(&user, &[folder.to_str().unwrap()]).await;
    window.find(button("Loaded 14 MCP tools")).await;
    send(&window, "Tidy up this folder").await;
    for call in ["# Order", "deux", "help.md", "rm -r old"] {
        window.find(text(call).within(approval())).await;
        window.click(button("Allow").within(approval())).await;
    }
    wait_for_answer(&window, "All tidy.").await;
    window.find(said("11 files changed")).await;
    window.screenshot("changes-turn").await;

    let (pane, dialog) = (|| role("region", "Changes"), || role("dialog", ""));
    let confirm = async |name| {
        window.click(button(name).within(dialog())).await;
        window.wait_until_gone(dialog()).await;
    };
    window.click(button("Review")).await;
    window.click(text("src/main.txt").within(pane())).await;
    window.find(text("+ deux").within(pane())).await;
    let shown = window.text_of(pane()).await;
    assert!(shown.contains("guide.md → src/help.md") && !shown.contains("untouched"), "{shown}");
    window.find(text("Not covered: ignored").within(pane())).await;
    window.screenshot("changes-pane").await;

    window.click(button("Undo src/main.txt")).await;
    confirm("Undo 1 file").await;
    assert_eq!(user.read("src/main.txt"), "one\ntwo\nstaged\nunstaged\n");
    assert!(folder.join("订单.md").exists());

    user.write("notes.md", "mine\n");
    window.click(button("Undo all")).await;
    window.find(text("Edited since").within(dialog())).await;
    window.screenshot("changes-undo").await;
    confirm("Undo 8 files").await;
    assert_eq!(user.read("notes.md"), "mine\n");

    window.click(button("Changes")).await;
    window.click(button("Undo all")).await;
    window.click(role("checkbox", "notes.md")).await;
    confirm("Undo 1 file").await;
    assert_eq!(contents(&user, &folder).await, before);

    window.reload().await;
    window.click(button("Redo all")).await;
    confirm("Redo 1 file").await;
    assert_eq!(user.read("notes.md"), "mine\n");
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_headless_turn_in_a_plain_folder_is_undone_in_chinese() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let folder = user.root().join("plain");
    std::fs::create_dir(&folder).unwrap();
    let model = ScriptedModel::saying([set_up(&user, &folder).await, Say::text("整理好了。")]).await;
    user.use_model(model.base_url());
    user.write(user.home().join("berth/settings.toml"), "language = \"zh\"\ntheme = \"dark\"\n");
    let (before, path) = (contents(&user, &folder).await, folder.to_str().unwrap());
    user.run(&[path, "-n", "整理这个文件夹", "--allow-tool", "*"]).await.success();

    let window = desktop.open(&user, &[path]).await;
    window.resize(800, 600).await;
    window.click(button("整理这个文件夹")).await;
    window.find(text("更改了 10 个文件")).await;
    window.screenshot("changes-turn-zh").await;
    window.click(button("全部撤销")).await;
    window.find(button("撤销 9 个文件")).await;
    window.screenshot("changes-undo-zh").await;
    window.click(button("撤销 9 个文件")).await;
    window.find(text("已撤销")).await;
    assert_eq!(contents(&user, &folder).await, before);

    window.click(button("更改")).await;
    window.find(text("撤销：整理这个文件夹")).await;
    window.screenshot("changes-pane-zh").await;
    window.quit().await;
}
