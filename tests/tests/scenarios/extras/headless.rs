use berth_tests::model::{KEY, Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, built, finish, wait_until};
use serde_json::json;

use super::{last_result, obedient_model, workshop, workshop_received};

async fn call(user: &Sandbox, model: &ScriptedModel, call: &str) -> String {
    user.run(&["-n", &format!("call {call}"), "--allow-tool", "*"]).await.success();
    last_result(model)
}

/// The server that has no folder of its own shows that roots do arrive, and when they have.
#[tokio::test]
async fn roots_do_not_widen_a_filesystem_server_that_was_started_on_a_subfolder() {
    let mut user = Sandbox::new();
    let above = user.write("plans.txt", "Open a second shop");
    let inside = user.write("public/menu.txt", "Oolong");
    let narrow = peers::filesystem(&user.project().join("public")).entry();
    let mut open = narrow.clone();
    open["args"].as_array_mut().unwrap().pop();
    user.user_servers(json!({ "narrow": narrow, "open": open }));

    let model = ScriptedModel::start(move |seen| {
        let read = |server: &str, path| (format!("{server}_read_text_file"), json!({ "path": path }));
        match seen.new_results() {
            [_, _, _] => Say::text("Done."),
            [open] if open.text == "Open a second shop" => {
                Say::calls([read("open", &above), read("narrow", &inside), read("narrow", &above)])
            }
            // A failure that repeats ends the turn, so each try is another.
            _ => Say::call("open_read_text_file", json!({ "path": above, "head": seen.number + 1 })),
        }
    })
    .await;
    user.use_model(model.base_url());
    user.run(&["-n", "Read"]).await.success();

    let seen = model.requests().pop().unwrap();
    let [_, inside, above] = seen.new_results() else { panic!("{:?}", seen.tool_results) };
    assert_eq!(inside.text, "Oolong");
    assert!(above.text.contains("Access denied"), "{}", above.text);
}

#[tokio::test]
async fn with_nobody_there_forms_links_and_sampling_are_declined() {
    let mut user = Sandbox::new();
    let model = ScriptedModel::saying([
        Say::calls([
            ("all_trigger-elicitation-request", json!({})),
            ("all_trigger-url-elicitation", json!({ "url": "https://shop.example/" })),
            ("all_trigger-sampling-request", json!({ "prompt": "Hello" })),
        ]),
        Say::text("Done."),
    ])
    .await;
    user.use_model(model.base_url());
    user.user_servers(json!({ "all": peers::everything("stdio").entry() }));
    user.run(&["-n", "Go", "--allow-tool", "*"]).await.success();

    let results = model.request(1).await.tool_results;
    assert!(results[..2].iter().all(|result| result.text.contains("User declined")), "{results:?}");
    assert!(results[2].text.contains("did not allow sampling"), "{results:?}");
    assert_eq!(model.requests().len(), 2);
}

#[tokio::test]
async fn the_model_gets_the_resource_tools_only_when_there_are_resources() {
    let mut user = Sandbox::new();
    let model = obedient_model(&mut user).await;
    let offered = || model.requests().pop().unwrap().tool_names.contains(&"read_resource".into());
    user.user_servers(json!({ "plain": { "command": built("fixture-server") } }));
    user.run(&["-n", "Hello"]).await.success();
    assert!(!offered());

    // A list of resources that never comes does not hold up the tools.
    user.user_servers(json!({ "shop": workshop(&user) }));
    user.write("../workshop/stalled", "yes");
    user.write("../workshop/glaze", "blue");
    user.write("../workshop/fired", "yes");
    assert_eq!(call(&user, &model, "shop_fire {}").await, "A blue cup");
    assert!(!offered() && workshop_received(&user, "resources/list") == 1);
    assert!(user.run(&["mcp", "logs", "shop"]).await.success().stdout.contains("warning kiln: Stand back"));

    user.write("../workshop/stalled", "");
    call(&user, &model, "shop_fire {}").await;
    let starts = workshop_received(&user, "server/discover");
    assert!(call(&user, &model, "list_resources {}").await.contains("shop://notes"));
    assert!(offered());
    assert_eq!(workshop_received(&user, "server/discover"), starts);

    let read = |server: &str| format!("read_resource {}", json!({ "server": server, "uri": "shop://notes" }));
    assert_eq!(call(&user, &model, &read("shop")).await, "Wedge the clay.");
    assert!(call(&user, &model, &read("nowhere")).await.contains("No server has the id nowhere"));

    // It passes the gate, which keeps a secret from a server that was not given it.
    let leak = json!({ "server": "shop", "uri": format!("shop://{KEY}") });
    assert!(call(&user, &model, &format!("read_resource {leak}")).await.contains("hold a secret"));
    assert_eq!(workshop_received(&user, KEY), 0);
}

async fn crashed_during_a_task() -> (Sandbox, ScriptedModel) {
    let mut user = Sandbox::new();
    let model = obedient_model(&mut user).await;
    user.user_servers(json!({ "shop": workshop(&user) }));
    user.write("../workshop/glaze", "blue");
    let mut run = user.spawn(&["-n", "call shop_fire {}"]);
    wait_until("the task to be polled", || workshop_received(&user, "tasks/get") > 0).await;
    run.start_kill().unwrap();
    finish(run).await;
    user.wait_for_no_processes().await;
    (user, model)
}

#[tokio::test]
async fn a_task_whose_server_is_out_of_reach_has_an_unknown_outcome() {
    let (user, model) = crashed_during_a_task().await;
    user.write("../workshop/closed", "yes");
    user.run(&["-n", "Is it ready?", "-r"]).await.success();
    let told = &model.request(1).await.tool_results[0].text;
    assert!(told.contains("outcome unknown"), "{told}");
}

#[tokio::test]
async fn a_task_is_picked_up_after_a_crash_and_not_begun_again() {
    let (user, model) = crashed_during_a_task().await;
    user.write("../workshop/fired", "yes");
    let events = user.run(&["-n", "Is it ready?", "-r", "--json"]).await.success().stdout;
    assert!(events.contains(r#""has_view":true"#), "{events}");
    assert_eq!(model.request(1).await.tool_results[0].text, "A blue cup");
    assert_eq!(workshop_received(&user, "tools/call"), 1);
}
