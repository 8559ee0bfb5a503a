use std::sync::{Arc, OnceLock};

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers::Peer;
use berth_tests::sandbox::{Process, Sandbox, built};
use parking_lot::Mutex;
use serde_json::{Map, json};

use super::start_capped;

const SERVERS: usize = 50;

/// Resident KiB, file descriptors and threads.
fn figures(berth: &Process) -> [u64; 3] {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", berth.id)).unwrap().count() as u64;
    [berth.figure("status", "VmRSS").unwrap(), descriptors, berth.figure("status", "Threads").unwrap()]
}

/// One turn in which every step calls every server. `BERTH_SOAK_CALLS=5000` gives the full size.
#[tokio::test]
async fn many_calls_leave_memory_descriptors_and_threads_flat() {
    let calls = std::env::var("BERTH_SOAK_CALLS").map_or(1000, |calls| calls.parse::<usize>().unwrap());
    let steps = calls / SERVERS;
    let (mut servers, mut services) = (Map::new(), Vec::new());
    for number in 0..SERVERS {
        let peer = Peer::new(built("fixture-server")).args(["--tools", "1", "--log-lines", "2"]);
        let peer = peer.args(["--revision", if number % 2 == 0 { "2025-11-25" } else { "2026-07-28" }]);
        let entry = match number {
            0..6 => Some(("http", "/mcp")),
            6 | 8 | 10 | 12 => Some(("sse", "/sse")),
            _ => None,
        };
        let entry = match entry {
            Some((transport, path)) => {
                let service = peer.args(["--transport", transport, "--port", "{port}"]).serve().await;
                let entry = json!({ "url": service.url(path) });
                services.push(service);
                entry
            }
            None => peer.entry(),
        };
        servers.insert(format!("s{number}"), entry);
    }

    let (berth, samples) = (Arc::new(OnceLock::new()), Arc::new(Mutex::new(Vec::new())));
    let shared = (berth.clone(), samples.clone());
    let model = ScriptedModel::start(move |seen| {
        if seen.tools.is_empty() {
            return Say::text("A summary.");
        }
        let mut samples = shared.1.lock();
        samples.push(figures(shared.0.get().unwrap()));
        let call =
            |number| (format!("s{number}_tool_0"), json!({ "text": format!("step {}", samples.len()) }));
        if samples.len() > steps { Say::text("Done.") } else { Say::calls((0..SERVERS).map(call)) }
    })
    .await;
    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    user.user_servers(servers.into());
    // The conversation itself is held in memory, so the context is small enough to be summarised early.
    user.write(user.home().join("berth/settings.toml"), "context_tokens = 24000\n");

    let (process, child) =
        start_capped(&user, &["-n", "Go", "--max-turns", "100000", "--timeout", "900", "--mcp-wait", "90"]);
    berth.set(process).unwrap();
    // The full size can outlast the kit's patience.
    let stderr = String::from_utf8(child.wait_with_output().await.unwrap().stderr).unwrap();
    assert_eq!(stderr.lines().filter(|line| line.starts_with("✓ s")).count(), calls, "{stderr}");

    let most = |quarter: usize| {
        let samples = &samples.lock()[1 + quarter * steps / 4..=(quarter + 1) * steps / 4];
        [0, 1, 2].map(|figure| samples.iter().map(|sample| sample[figure]).max().unwrap())
    };
    let quarters = [0, 1, 2, 3].map(most);
    println!("{calls} calls. The most KiB, descriptors and threads in each quarter: {quarters:?}");
    // Connections and blocking threads are pooled, so their number varies a little.
    for (figure, slack) in [4096, 10, 2].into_iter().enumerate() {
        assert!(quarters[3][figure] <= quarters[1][figure] + slack, "{quarters:?}");
    }
}
