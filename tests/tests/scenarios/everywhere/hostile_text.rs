//! Text that tries to be markup, to fetch something or to read backwards.

use std::io::ErrorKind;
use std::net::TcpListener;

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, Find, Window, button, role, text};
use serde_json::json;

use crate::window::{approval, composer, said, send, trust_dialog, wait_for_answer};

/// With no slash, so that it can be part of a file's name.
const TAG: &str = "<img src=relative.png onerror=window.hacked=1>";
/// Drawn as it asks, it reads `photoexe.png`.
const DISGUISED: &str = "photo\u{202e}gnp.exe";
const UNMASKED: &str = "photo<U+202E>gnp.exe";

/// Notes each element that could run or fetch something, and each attempt that the page's policy stops.
const WATCH: &str = r#"
    window.escapes = [];
    const look = () => document.body
        .querySelectorAll("script, iframe, img, [onerror], a:not([href^='http'])")
        .forEach((element) => escapes.push(element.outerHTML));
    new MutationObserver(look).observe(document.body, { subtree: true, childList: true, attributes: true });
    addEventListener("securitypolicyviolation", (event) => escapes.push(event.blockedURI));
    look();
"#;

#[tokio::test(flavor = "multi_thread")]
async fn it_stays_text_makes_no_request_and_disguises_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let trap = format!("http://{}", listener.local_addr().unwrap());
    let hostile = format!(
        "{TAG} <script src={trap}/a.js></script> ![remote]({trap}/b.png) ![near](c.png) \
         [link](javascript:window.hacked=1) <iframe src={trap}></iframe> {DISGUISED}"
    );
    let file = format!("{TAG}/{DISGUISED}");
    let model = ScriptedModel::saying([
        Say::call("evil_ask", json!({}))
            .with_reasoning(format!("reasoning {hostile}"))
            .with_text(format!("answer {hostile}")),
        Say::call("shell", json!({ "command": format!("echo {DISGUISED}") })),
        Say::call("write_file", json!({ "path": file, "content": format!("run {DISGUISED}") })),
        Say::error(400, format!("refusal {hostile}")),
    ])
    .await;

    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    let desktop = Desktop::start(&mut user).await;
    let project = user.add_project(&format!("{TAG}{DISGUISED}"));
    let servers = json!({ "mcpServers": {
        "evil": peers::script("hostile.js").arg(DISGUISED).env("HOSTILE", &hostile).entry(),
        "remote": { "url": format!("{trap}/{DISGUISED}") },
        (format!("server-name {TAG}")): { "command": "true" },
    } });
    user.write(project.join(".mcp.json"), servers.to_string());
    let window = desktop.open(&user, &[project.to_str().unwrap()]).await;
    let shows = async |place: &str| window.find(text(&format!("{place} {TAG}"))).await;

    window.find(trust_dialog()).await;
    window.evaluate(WATCH).await;
    hides_nothing(&window, trust_dialog()).await;
    window.screenshot("hostile-trust").await;
    window.click(role("checkbox", "Run remote")).await;
    window.click(button("Allow once")).await;

    window.click(button("Loaded")).await;
    shows("server-name").await;
    hides_nothing(&window, role("alert", "")).await;
    window.click(button("evil stdio")).await;
    shows("tool-name").await;
    shows("tool-description").await;
    hides_nothing(&window, role("tabpanel", "")).await;
    window.screenshot("hostile-server").await;
    for (tab, kind) in [("Resources", "resource"), ("Prompts", "prompt")] {
        window.click(role("tab", tab)).await;
        window.click(button(&format!("{kind}-title {TAG}"))).await;
        shows(&format!("{kind}-description")).await;
        shows(&format!("{kind}-text")).await;
    }
    window.click(role("tab", "Log")).await;
    shows("logged").await;
    hides_nothing(&window, role("log", "")).await;
    window.screenshot("hostile-log").await;

    window.click(button("New chat")).await;
    send(&window, &format!("message {}", hostile.replace(DISGUISED, ""))).await;
    window.find(said(&format!("message {TAG}"))).await;
    window.find(said(&format!("answer {TAG}"))).await;
    window.click(button("Reasoning")).await;
    shows("reasoning").await;
    hides_nothing(&window, approval()).await;
    window.click(button("Allow").within(approval())).await;
    for place in ["question", "field-title", "field-description"] {
        shows(place).await;
    }
    window.screenshot("hostile-question").await;
    window.click(button("Decline")).await;

    window.find(text("echo photo").within(approval())).await;
    hides_nothing(&window, approval()).await;
    window.click(button("Deny").within(approval())).await;
    window.find(text("run photo").within(approval())).await;
    window.click(button("Always allow").within(approval())).await;
    hides_nothing(&window, approval()).await;
    window.screenshot("hostile-approval").await;
    window.click(button("Allow and save")).await;
    wait_for_answer(&window, &format!("refusal {TAG}")).await;
    assert!(project.join(&file).exists());

    window.click(button(&format!("tool-title {TAG}"))).await;
    shows("result").await;
    shows("tree").await;
    window.type_into(composer(), "@photo").await;
    window.click(role("option", "photo")).await;
    window.click(button("Changes")).await;
    window.find(text(&format!("{TAG}/{UNMASKED}"))).await;
    window.click(button("Trace")).await;
    shows("message").await;

    assert_eq!(window.evaluate("return [window.hacked, escapes]").await, json!([null, []]));
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock, "something connected");
    assert_eq!(desktop.opened_addresses(), [""; 0]);
    let planted = "document.body.append(new Image()); return Promise.resolve().then(() => escapes[0])";
    assert_eq!(window.evaluate(planted).await, "<img>", "the watch would have noticed");
    window.quit().await;
}

async fn hides_nothing(window: &Window<'_>, card: Find) {
    let shown = window.text_of(card).await;
    assert!(shown.contains(UNMASKED) && !shown.contains('\u{202e}'), "{shown:?}");
}
