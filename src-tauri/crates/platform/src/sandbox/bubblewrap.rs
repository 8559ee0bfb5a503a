//! Linux. The root starts empty, because a socket can be reached even through a read-only mount.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Layout;

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/nix/store", "/gnu/store",
    "/run/current-system", "/home/linuxbrew/.linuxbrew",
];

pub fn command(bwrap: &Path, layout: &Layout, folder: &Path) -> Command {
    let mut command = Command::new(bwrap);
    // A new session keeps it from typing into the terminal that Berth runs in.
    command.current_dir("/").args(["--unshare-all", "--new-session", "--cap-drop", "ALL"]);
    command.args(layout.network.then_some("--share-net"));

    // In the order of their paths, so that none covers one inside it.
    let mut mounts: BTreeMap<PathBuf, &str> = BTreeMap::new();
    mounts.extend(
        SYSTEM.iter().map(PathBuf::from).filter(|path| path.exists()).map(|path| (path, "--ro-bind")),
    );
    mounts.insert("/tmp".into(), "--tmpfs");
    let user_home = layout.user_home.clone().filter(|home| home.parent().is_some());
    mounts.extend(user_home.map(|home| (home, "--tmpfs")));
    let resolver = Path::new("/etc/resolv.conf").canonicalize().ok();
    let mut read: Vec<_> = layout.read.iter().chain(&resolver).collect();
    read.sort();
    for path in read {
        if !is_shown(&mounts, path) {
            mounts.insert(path.clone(), "--ro-bind");
        }
    }
    mounts.extend(layout.write.iter().map(|path| (path.clone(), "--bind")));
    mounts.extend(layout.protected.iter().map(|path| (path.clone(), "--ro-bind")));
    mounts.retain(|path, _| !path.starts_with(&layout.hidden));
    mounts.insert(layout.hidden.clone(), "--tmpfs");
    mounts.insert(layout.home.clone(), "--bind");
    mounts.extend([("/proc".into(), "--proc"), ("/dev".into(), "--dev")]);

    for (path, kind) in &mounts {
        command.arg(kind).args(kind.ends_with("bind").then_some(path)).arg(path);
    }
    let mut links: Vec<_> = layout.links.iter().collect();
    links.sort();
    let mut made: Vec<&PathBuf> = Vec::new();
    for (link, target) in links {
        let is_free = !is_shown(&mounts, link) && !mounts.keys().any(|path| path.starts_with(link));
        if is_free && !made.iter().any(|above| link.starts_with(above)) {
            command.arg("--symlink").arg(target).arg(link);
            made.push(link);
        }
    }
    // A write to one of these would seem to work, and be lost.
    let empty = mounts.iter().filter(|(path, kind)| **kind == "--tmpfs" && *path != Path::new("/tmp"));
    let root = (!mounts.contains_key(Path::new("/"))).then_some(Path::new("/"));
    for path in empty.map(|(path, _)| path.as_path()).chain(root) {
        command.arg("--remount-ro").arg(path);
    }
    command.arg("--chdir").arg(folder).arg("--");
    command
}

fn is_shown(mounts: &BTreeMap<PathBuf, &str>, path: &Path) -> bool {
    path.ancestors().find_map(|above| mounts.get(above)).is_some_and(|kind| kind.ends_with("bind"))
}

/// Abstract sockets belong to the network, so sharing that shares them. Landlock, from Linux 6.12, shuts them
/// off for a thread and all that it starts, hence a thread of its own.
#[cfg(target_os = "linux")]
pub fn spawn_without_abstract_sockets(command: Command) -> std::io::Result<(crate::ProcessTree, bool)> {
    use landlock::{Ruleset, RulesetAttr, RulesetStatus, Scope};

    let runtime = tokio::runtime::Handle::current();
    let spawn = move || {
        let _runtime = runtime.enter();
        let restricted = Ruleset::default()
            .scope(Scope::AbstractUnixSocket)
            .and_then(|rules| rules.create()?.restrict_self())
            .map_err(std::io::Error::other)?;
        Ok((crate::ProcessTree::spawn(command)?, restricted.ruleset == RulesetStatus::FullyEnforced))
    };
    std::thread::Builder::new().spawn(spawn)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
