//! A real model on llama.cpp, as a check of the plumbing. It needs `llama-server` on `PATH`, and runs only when asked:
//!
//! ```text
//! BERTH_TEST_MODEL=model.gguf cargo test -p berth-tests --test scenarios -- --ignored --nocapture real_model
//! ```
//!
//! `BERTH_TEST_CHAT_TEMPLATE` names a Jinja template, for a model whose own has no tools.

use std::env;

use berth_tests::peers::Peer;
use berth_tests::sandbox::wait_until;

use super::*;

#[tokio::test]
#[ignore = "needs llama-server and BERTH_TEST_MODEL"]
async fn it_calls_a_real_server_and_uses_the_result() {
    let weights = env::var("BERTH_TEST_MODEL").expect("BERTH_TEST_MODEL names a GGUF file");
    let template = env::var("BERTH_TEST_CHAT_TEMPLATE").map(|file| ["--chat-template-file".to_owned(), file]);
    let llama = Peer::new(which::which("llama-server").expect("llama-server is on PATH"))
        .args(["-m", &weights, "--host", "127.0.0.1", "--port", "{port}", "-c", "8192"])
        .args(["--temp", "0", "-n", "200", "--jinja", "--offline"])
        .args(template.into_iter().flatten());
    let llama = llama.serve().await;
    wait_until("the model to load", || llama.output().contains("model loaded")).await;

    let mut user = Sandbox::new();
    user.set_env("LLAMACPP_BASE_URL", llama.url("/v1"));
    let mut everything = peers::everything("stdio").entry();
    everything["allowedTools"] = json!(["get-sum"]);
    user.user_servers(json!({ "math": everything }));

    // The tool is named, because the smallest models cannot choose between it and the built-in ones.
    let question = "Use math_get-sum to add 1917 and 2305.";
    let turn = user.run(&["-n", question, "-M", "llamacpp:model", "--max-turns", "3"]).await;
    println!("{turn}");
    let log = user.run(&["mcp", "logs", "math"]).await.success();
    assert!(log.stdout.contains("The sum of 1917 and 2305 is 4222."), "{log}");
    assert!(turn.success().stdout.contains("4222"));
}
