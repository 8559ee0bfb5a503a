//! Tokens that end while a conversation is under way.

use std::sync::Arc;

use berth_host::{FrontEnd, Host, Options};
use berth_protocol::{Request, ServerStatus};
use berth_tests::model::{Pause, Say, ScriptedModel};

use super::*;

const TOOL: &str = "demo_whoami";

/// Starts a turn, and waits until it has connected, made one call and reached `pause`.
async fn paused_turn(sandbox: &Sandbox, pause: &Pause, then: Vec<Say>) -> (Child, ScriptedModel) {
    let model = ScriptedModel::saying([Say::call(TOOL, json!({}))].into_iter().chain(then)).await;
    let child = sandbox.berth(&["-n", "Who am I?"]).envs(model.environment()).spawn().unwrap();
    pause.reached().await;
    (child, model)
}

async fn results(child: Child, model: &ScriptedModel) -> Vec<String> {
    finish(child).await.success();
    model.requests().pop().unwrap().tool_results.into_iter().map(|result| result.text).collect()
}

#[tokio::test]
async fn twenty_parallel_calls_from_each_of_three_processes_cause_one_refresh() {
    let service = Service::oidc_provider().await;
    let sandbox = signed_in_user_of(&service).await;
    let mut turns = Vec::new();
    for pause in [(); 3].map(|()| Pause::new()) {
        let calls = Say::calls((0..20).map(|number| (TOOL, json!({ "number": number })))).paused(&pause);
        turns.push((paused_turn(&sandbox, &pause, vec![calls, Say::text("Done.")]).await, pause));
    }

    age_record(&sandbox, -1);
    turns.iter().for_each(|(_, pause)| pause.release());
    for ((child, model), _) in turns {
        let results = results(child, &model).await;
        assert_eq!(results.iter().filter(|text| text.contains("You are ada")).count(), 21, "{results:?}");
    }
    assert_signed_in(&sandbox).await;
    let seen = service.seen().await;
    assert_eq!(
        [&seen["grants"], &seen["errors"]],
        [&json!(["authorization_code", "refresh_token"]), &json!([])]
    );
}

/// The system browser of a user who allows everything.
struct Willing;

impl berth_host::Browser for Willing {
    fn open(&self, url: &str) {
        let url = url.to_owned();
        tokio::spawn(async move { Browser::default().visit(&url).await });
    }

    fn signed_in(&self) {}
}

#[tokio::test]
async fn the_model_is_told_of_a_dead_grant_and_one_click_mends_it_in_the_same_turn() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    // This host runs in the test's process, whose keychain is the developer's.
    sandbox.write(sandbox.home().join("berth/settings.toml"), "token_storage = \"file\"\n");
    let (dying, mending) = (Pause::new(), Pause::new());
    let call_after = |pause| Say::call(TOOL, json!({})).paused(pause);
    let model = ScriptedModel::saying([call_after(&dying), call_after(&mending), Say::text("Done.")]).await;
    let mut environment = environment_of(&sandbox);
    model.environment().into_iter().for_each(|(name, value)| environment.set(name, value));
    let front_end = FrontEnd::Window { ask_login_shell: false };
    let host = Host::start(Options { environment, front_end, browser: Arc::new(Willing) }).unwrap();
    host.open(Some(&sandbox.project()), None).await.unwrap();
    let becomes = async |status: ServerStatus| {
        let has_it = async || (host.server(SERVER).await.unwrap().status == status).then_some(());
        wait_for("the server's status", has_it).await;
    };
    becomes(ServerStatus::Ok).await;
    host.request(Request::SendMessage { conversation: None, text: "Who am I?".into() }).await.unwrap();

    dying.reached().await;
    service.set(json!({ "action": "endGrants" })).await;
    dying.release();
    mending.reached().await;
    becomes(ServerStatus::Unauthenticated).await;
    host.request(Request::SignIn { server: SERVER.into(), method: SignInMethod::Usual }).await.unwrap();
    becomes(ServerStatus::Ok).await;
    mending.release();

    let results = model.request(2).await.tool_results;
    assert!(results[0].text.contains("must sign in"), "{results:?}");
    assert!(results[1].text.contains("You are ada"), "{results:?}");
    host.shutdown().await;
}
