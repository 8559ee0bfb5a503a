//! How much memory other programs use.

use std::collections::{HashMap, HashSet};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// For each process, the resident bytes of it and its descendants. It blocks while the system's list is read.
pub fn memory_of_trees(roots: &[u32]) -> Vec<u64> {
    // Zero stands for "not known", which is all that a failure means to the user.
    let Ok(mut system) = System::new() else { return vec![0; roots.len()] };
    // Linux lists threads as processes, each with the memory of the whole.
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mut children = HashMap::<Pid, Vec<Pid>>::new();
    for (id, process) in system.processes() {
        if let Some(parent) = process.parent() {
            children.entry(parent).or_default().push(*id);
        }
    }
    let total = |root: &u32| {
        let (mut waiting, mut seen, mut bytes) = (vec![Pid::from_u32(*root)], HashSet::new(), 0);
        while let Some(id) = waiting.pop() {
            // Windows reuses the ids of dead parents, so the links can form a ring.
            if seen.insert(id) {
                bytes += system.process(id).map_or(0, sysinfo::Process::memory);
                waiting.extend(children.get(&id).into_iter().flatten());
            }
        }
        bytes
    };
    roots.iter().map(total).collect()
}
