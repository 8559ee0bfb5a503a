//! A view of ours that tries to get out, on addresses that the test listens on.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use berth_tests::model::{KEY, Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, wait_for, wait_until};
use berth_tests::window::{Desktop, button, text};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use super::{change_settings, wait_for_focus};
use crate::window::{approval, said, send, wait_for_answer};

/// Tauri sends its key with each command, so the page gives it away to whoever watches `fetch`.
const INVOKE_KEY: &str = r#"return new Promise((resolve) => {
    const real = fetch;
    window.fetch = (url, options) => (resolve(options.headers.get("Tauri-Invoke-Key")), (window.fetch = real)(url, options));
    window.__TAURI_INTERNALS__.invoke("request", { request: { type: "saved_trust" } });
})"#;

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    (listener, address)
}

/// An address, and how many connections it has had.
async fn counting_listener() -> (String, Arc<AtomicUsize>) {
    let ((listener, address), count) = (listen().await, Arc::new(AtomicUsize::new(0)));
    let counted = count.clone();
    tokio::spawn(async move {
        while listener.accept().await.is_ok() {
            counted.fetch_add(1, Ordering::SeqCst);
        }
    });
    (address, count)
}

async fn site_that_redirects_to(elsewhere: String) -> String {
    let (listener, address) = listen().await;
    let open = [("Access-Control-Allow-Origin", "*")];
    let site = Router::new()
        .route("/hello", get(move || async move { (open, "hello") }))
        .route("/redirect", get(move || async move { (open, Redirect::temporary(&elsewhere)) }));
    tokio::spawn(async { axum::serve(listener, site).await });
    address
}

#[tokio::test(flavor = "multi_thread")]
async fn a_view_reaches_only_what_it_declared_and_what_the_user_allows() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let (undeclared, connections) = counting_listener().await;
    let declared = site_that_redirects_to(undeclared.clone()).await;
    let (record, file) =
        (user.write(user.root().join("record"), ""), user.write(user.root().join("file"), KEY));
    let server = peers::script("views.js").arg(record.display()).arg(&declared).arg(file.display());
    user.user_servers(json!({ "probe": server.entry() }));
    let arguments = Arc::new(OnceLock::<Value>::new());
    let given = arguments.clone();
    let model = ScriptedModel::start(move |seen| match seen.number {
        0 => Say::call("probe_show", given.get().unwrap().clone()),
        1 => Say::text("It is ready."),
        _ => Say::text("Hello, view."),
    })
    .await;
    user.use_model(model.base_url());

    let received = |method: &str| -> Vec<Value> {
        let text = user.read(&record);
        let messages = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages
            .filter(|message| message["method"] == method)
            .map(|message| message["params"].clone())
            .collect()
    };
    let reported = async |topic: &str| {
        let about = |call: &Value| call["arguments"]["topic"] == topic;
        let call = wait_for(topic, async || received("tools/call").into_iter().find(about)).await;
        call["arguments"]["found"].clone()
    };

    user.run(&["mcp", "list"]).await.success();
    let window = desktop.open(&user, &[]).await;
    let command = json!({
        "cmd": "open_link",
        "payload": { "url": format!("{declared}/command") },
        "callback": 1,
        "error": 2,
        "__TAURI_INVOKE_KEY__": window.evaluate(INVOKE_KEY).await,
    });
    arguments.set(json!({ "declared": declared, "undeclared": undeclared, "command": command })).unwrap();
    send(&window, "Show it").await;
    wait_for_answer(&window, "It is ready.").await;

    let offered = model.request(0).await.tool_names;
    let offered: Vec<_> = offered.iter().filter(|name| name.starts_with("probe_")).collect();
    assert_eq!(offered, ["probe_model_only", "probe_show"]);
    assert!(!model.request(1).await.contains("for the view alone"));
    let declarations = received("initialize");
    let views = |hello: &Value| hello["capabilities"]["extensions"]["io.modelcontextprotocol/ui"].clone();
    assert_eq!(
        declarations[0]["capabilities"], declarations[1]["capabilities"],
        "both share one pinned list"
    );
    assert_eq!(views(&declarations[1]), json!({ "mimeTypes": ["text/html;profile=mcp-app"] }));

    window.click(button("Open view")).await;
    window.find(said("asks to reach these addresses")).await;
    window.find(said(&declared)).await;
    window.resize(800, 600).await;
    window.screenshot("view-addresses").await;
    assert_eq!(received("tools/call").len(), 1, "the view has not run yet");
    window.click(button("Allow and open")).await;
    wait_for_focus(&desktop, &user, "probe").await;

    let start = reported("start").await;
    assert_eq!(
        (&start["theme"], &start["result"]["_meta"]["note"]),
        (&json!("light"), &json!("for the view alone"))
    );
    let ways_out = reported("ways out").await;
    let outcomes: Vec<_> = ways_out.as_object().unwrap().values().collect();
    assert_eq!(outcomes, [&json!("refused"); 17], "{ways_out:#}");
    assert_eq!(reported("controls").await, json!({ "fetch": "hello", "storage": "kept" }));
    let refusals = reported("refusals").await;
    for (attempt, reason) in [
        ("modelOnly", "that a view may call"),
        ("builtIn", "that a view may call"),
        ("secret", "holds the secret"),
        ("link", "Only web and mail links"),
    ] {
        assert!(refusals[attempt].as_str().is_some_and(|text| text.contains(reason)), "{refusals:#}");
    }

    let answer = async |shown: &str, choice: &str| {
        window.find(text(shown).within(approval())).await;
        window.click(button(choice).within(approval())).await;
    };
    answer("first", "Deny").await;
    assert!(reported("denied").await.is_string());
    answer("second", "Allow").await;
    assert_eq!(reported("allowed").await["content"][0]["text"], "change ran");
    answer("/denied", "Deny").await;
    assert_eq!(reported("denied link").await["isError"], true);
    answer("/allowed", "Open link").await;
    wait_until("the link to open", || !desktop.opened_addresses().is_empty()).await;
    answer("Hello from the view", "Send as my message").await;
    wait_for_answer(&window, "Hello, view.").await;
    assert_eq!(model.request(2).await.last_user_text(), "Hello from the view");

    change_settings(&user, "theme = \"dark\"\n");
    assert_eq!(reported("dark").await, "rgb(20, 23, 26)");
    window.screenshot("view-probe").await;

    // Closing the view withdraws its question.
    window.find(text("never answered").within(approval())).await;
    desktop.activate("probe").await;
    desktop.close_active_window().await;
    window.wait_until_gone(approval()).await;
    let changes = received("tools/call").into_iter().filter(|call| call["name"] == "change");
    assert_eq!(changes.map(|call| call["arguments"]["step"].clone()).collect::<Vec<_>>(), ["second"]);

    // The controls: the very same command works from the main window, and the listener does count.
    assert_eq!(desktop.opened_addresses(), [format!("{declared}/allowed")]);
    window.evaluate(&format!("webkit.messageHandlers.ipc.postMessage(JSON.stringify({command}))")).await;
    wait_until("the command to run", || desktop.opened_addresses().contains(&format!("{declared}/command")))
        .await;
    assert_eq!(connections.load(Ordering::SeqCst), 0);
    TcpStream::connect(undeclared.trim_start_matches("http://")).await.unwrap();
    wait_until("the listener to count", || connections.load(Ordering::SeqCst) == 1).await;

    wait_for_focus(&desktop, &user, "Berth").await;
    window.quit().await;
}
