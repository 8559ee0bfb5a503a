//! What must not reach the model by way of an attachment or the shell.

use berth_protocol::{Attachment, ComposeReply, ComposeRequest, Reply, Request};
use berth_tests::model::{KEY, Say};
use serde_json::json;

use super::PICTURE;
use crate::turn::stage::{Stage, TOKEN, allow, assert_has, done};

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_cannot_be_attached_says_why_and_nothing_is_sent() {
    let stage = Stage::saying([]).await;
    let user = &stage.sandbox;
    let outside = user.write(user.root().join("outside.txt"), "private");
    std::os::unix::fs::symlink(&outside, user.project().join("link.txt")).unwrap();
    user.write(".env", "A=1");
    user.write("notes.md", format!("The token is {TOKEN}"));
    user.write("large.txt", "x".repeat((1 << 20) + 1));
    user.write("program", [0, 1, 2]);
    user.write("broken.png", &PICTURE[..100]);
    user.write("gbk.txt", [0xbe, 0xc6, 0xb5, 0xea]);
    user.write(".gitignore", "large.txt");
    let chat = stage.attend().await;
    let ask =
        async |request| chat.host.request(Request::Compose(request)).await.map_err(|problem| problem.code);
    let attach = async |path: &str| ask(ComposeRequest::AttachProjectFile { path: path.into() }).await;

    for (path, code) in [
        ("../outside.txt", "attachment_outside"),
        ("link.txt", "attachment_outside"),
        (".env", "attachment_secret"),
        ("notes.md", "attachment_secret"),
        ("large.txt", "attachment_too_large"),
        ("program", "attachment_unsupported"),
        (".", "attachment_unsupported"),
        ("broken.png", "attachment_unreadable"),
        ("absent", "attachment_unreadable"),
    ] {
        assert_eq!(attach(path).await, Err(code.into()), "{path}");
    }
    let text = |text: &str| Attachment::Text { name: "gbk.txt".into(), text: text.into() };
    assert_eq!(attach("gbk.txt").await, Ok(Reply::Compose(ComposeReply::Attachment(text("酒店")))));
    let find = async |query: &str| ask(ComposeRequest::FindFiles { query: query.into() }).await;
    assert_eq!(find("TXT").await, Ok(Reply::Names(vec!["gbk.txt".into()])));
    assert_eq!(find("env").await, Ok(Reply::Names(Vec::new())));

    for (attachments, code) in [
        (vec![text(KEY)], "attachment_secret"),
        (vec![text("a"); 21], "too_many_attachments"),
        (vec![], "message_empty"),
    ] {
        let submit = ComposeRequest::Submit {
            conversation: None,
            text: String::new(),
            attachments,
            wait_for_servers: false,
        };
        assert_eq!(ask(submit).await, Err(code.into()));
    }
    assert_eq!(chat.host.conversations().unwrap(), []);
    chat.host.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_shell_gets_the_proxy_from_the_homes_env_file_and_no_secret_from_it() {
    let stage = Stage::saying([Say::call("shell", json!({ "command": "env" })), done()]).await;
    let variables = "HTTPS_PROXY=http://proxy.invalid:3128\nALL_PROXY=socks5://ada:hidden1@proxy.invalid\n\
                     PIP_INDEX_URL=https://mirror.invalid/hidden2/simple\nSHOP_KEY=hidden3\n";
    stage.sandbox.write(stage.sandbox.home().join(".env"), variables);
    let mut chat = stage.attend().await;
    chat.send("Show the environment").await;
    chat.answer_card(allow()).await;
    chat.end().await;
    let printed = &stage.results()[0];
    assert_has(printed, "HTTPS_PROXY=http://proxy.invalid:3128");
    assert!(!printed.contains("hidden"), "{printed}");
    chat.host.shutdown().await;
}
