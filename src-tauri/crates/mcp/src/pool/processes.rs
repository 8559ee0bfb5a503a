//! Which process is which server.

use std::sync::atomic::Ordering;

use super::Pool;
use super::server::State;

impl Pool {
    /// The id of each local server that is running, and that of its first process.
    pub fn processes(&self) -> Vec<(String, u32)> {
        let roster = self.roster.lock();
        let running = roster.servers.iter().filter(|(_, server)| {
            !server.is_remote() && matches!(server.inner.lock().state, State::Running { .. })
        });
        running
            .map(|(id, server)| (id.clone(), server.dialer.spawner.latest.load(Ordering::Relaxed)))
            .collect()
    }
}
