//! The client that the MCP conformance suite starts. It writes a config for the suite's server, and then uses
//! Berth's own pool and sign-in as a user would. The suite only tells it which tools to call.

use std::collections::BTreeMap;
use std::env;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use berth_config::{Flags, Grants, Home, Inputs, Launch, Vault};
use berth_mcp::auth::Auth;
use berth_mcp::{Asker, CallError, CallOptions, Pool, PoolMode, PoolOptions, Response, Services};
use berth_platform::Environment;
use berth_protocol::{SignInMethod, SignInView, TokenStore};
use berth_tests::sandbox::wait_for;
use futures::FutureExt;
use serde_json::{Value, json};

const SERVER: &str = "suite";
/// More than the suite allows, so that it is Berth that has to give up.
const MAX_SIGN_INS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let url = env::args().nth(1).context("give the server's address")?;
    let scenario = env::var("MCP_CONFORMANCE_SCENARIO")?;
    let context: Value = serde_json::from_str(&env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or("{}".into()))?;

    let folder = tempfile::tempdir()?;
    // Scenarios run side by side, and a client that is registered beforehand would use one fixed port.
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let oauth = json!({
        "callbackPort": context.get("client_id").map(|_| port),
        "client_id": context["client_id"],
        "client_secret": context["client_secret"],
        "client_metadata_url": "https://conformance-test.local/client-metadata.json",
    });
    let config = json!({ "mcpServers": { SERVER: { "type": "http", "url": url, "oauth": oauth } } });
    std::fs::write(folder.path().join(".mcp.json"), config.to_string())?;
    let mut environment = Environment::from_process();
    environment.set("DEEPAGENTS_HOME", folder.path().to_string_lossy());
    let home = Home::locate(&environment)?;
    let vault = Vault::new(&home, TokenStore::File);
    let (flags, grants) = (&Flags::default(), &Grants::default());
    let inputs =
        Inputs { home: &home, project: None, environment: &environment, flags, grants, vault: &vault };
    let loaded = berth_config::load(&inputs);
    let launch = loaded.launches().pop().with_context(|| format!("{loaded:?}"))?;

    let auth = Auth::new(&home, vault, &environment);
    let ask = Arc::new(|_, _| async { Response::Accept(Default::default()) }.boxed());
    let pool = Pool::new(PoolOptions {
        home: home.clone(),
        environment,
        project_key: String::new(),
        auth: auth.clone(),
        mode: PoolMode::OnDemand,
        services: Services { asker: Some(Asker { place: String::new(), ask }), ..Services::default() },
    });
    pool.reconcile(vec![launch.clone()]);
    let mut outcome = play(&pool, &scenario, &context).await;
    for _ in 0..MAX_SIGN_INS {
        if matches!(outcome, Err(CallError::NeedsSignIn(_))) {
            sign_in(&auth, &launch).await?;
            pool.restart(SERVER);
            outcome = play(&pool, &scenario, &context).await;
        }
    }
    pool.shutdown().await;
    for line in berth_mcp::read_log(&home, "", SERVER) {
        eprintln!("{:?} {}", line.source, line.text);
    }
    Ok(outcome?)
}

/// Plays the browser: the suite's sign-in page redirects at once.
async fn sign_in(auth: &Auth, launch: &Launch) -> Result<()> {
    let sign_in = auth.sign_in(launch, SignInMethod::Usual);
    let view = sign_in.view().wait_for(|view| *view != SignInView::Preparing).await?.clone();
    let SignInView::Browser { url, .. } = view else { bail!("no page to open: {view:?}") };
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    browser.get(url).send().await?;
    // The suite cannot end a driver that waits out the five minutes that a person gets.
    Ok(tokio::time::timeout(Duration::from_secs(30), sign_in.finished()).await??)
}

async fn play(pool: &Pool, scenario: &str, context: &Value) -> Result<(), CallError> {
    pool.ready(SERVER).await?;
    let catalog = pool.catalog();
    let call = async |tool: &str, arguments| pool.call(SERVER, tool, arguments, CallOptions::default()).await;
    match scenario {
        "json-schema-ref-no-deref" => {}
        "tools_call" => drop(call("add_numbers", json!({ "a": 2, "b": 3 })).await?),
        "http-custom-headers" => {
            for planned in context["toolCalls"].as_array().into_iter().flatten() {
                call(planned["name"].as_str().unwrap_or_default(), planned["arguments"].clone()).await?;
            }
        }
        "json-schema-2020-12-preservation" => {
            for tool in catalog.tools().iter().filter(|tool| tool.name == "json_schema_2020_12_tool") {
                call("json_schema_echo", json!({ "schema": tool.input_schema })).await?;
            }
        }
        _ => {
            for tool in catalog.tools() {
                call(&tool.name, json!({})).await?;
            }
        }
    }
    if scenario == "http-standard-headers" {
        let library = wait_for("the library", async || pool.libraries().remove(SERVER)).await;
        for resource in &library.resources {
            pool.resource(SERVER, &resource.uri, CallOptions::default()).await?;
        }
        for prompt in &library.prompts {
            pool.prompt(SERVER, &prompt.name, BTreeMap::new()).await?;
        }
    }
    Ok(())
}
