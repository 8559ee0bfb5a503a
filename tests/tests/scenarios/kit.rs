//! Other scenarios assert that nothing is running or listening. These show that the kit would notice.

use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, finish, kill, wait_for, wait_until};

#[tokio::test]
async fn a_sandbox_sees_its_own_orphans_and_no_others() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    let shell = sandbox.command("sh").args(["-c", "sleep 600 >/dev/null 2>&1 &"]).spawn().unwrap();
    finish(shell).await.success();

    let orphan =
        wait_for("the orphan", async || sandbox.processes().into_iter().find(|p| p.command == "sleep 600"))
            .await;
    assert_eq!(other.processes(), []);
    kill(orphan.id);
    sandbox.wait_for_no_processes().await;
}

#[tokio::test]
async fn a_peer_listens_until_it_is_dropped() {
    let peer = peers::everything("streamableHttp").serve().await;
    assert_eq!(reqwest::get(peer.url("/nothing")).await.unwrap().status(), 404);

    let address = ("127.0.0.1", peer.port());
    drop(peer);
    wait_until("the port to close", || std::net::TcpStream::connect(address).is_err()).await;
}
