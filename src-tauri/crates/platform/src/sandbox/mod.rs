//! Runs a program with most of the user's files out of its sight: bubblewrap on Linux, Seatbelt on macOS.

mod bubblewrap;
mod seatbelt;
mod toolchains;

use std::io;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::files::create_private_dir;
use crate::{Environment, ProcessTree, find_program};

/// They lead to the desktop, to agents, or to folders that are out of sight. A trailing `_` matches any ending.
#[rustfmt::skip]
const WITHHELD: &[&str] = &[
    "DBUS_", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_", "SSH_AUTH_SOCK", "DOCKER_", "TMP", "TEMP", "TMPDIR",
    "NPM_CONFIG_CACHE", "NPM_CONFIG_PREFIX", "UV_CACHE_DIR", "UV_TOOL_DIR", "BUN_INSTALL", "PNPM_HOME", "DENO_DIR",
    "CARGO_HOME", "GOPATH",
];

/// All paths are absolute. Those that do not exist are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sandbox {
    pub network: bool,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Read-only, though inside `write`.
    pub protected: Vec<PathBuf>,
    /// Out of sight, though inside `read` or `write`.
    pub hidden: PathBuf,
    /// The program's home, which holds its caches too. No program outside the sandbox uses it.
    pub home: PathBuf,
    /// The user's own variables, which say where their home and their programs are.
    pub user: Environment,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("this system has no sandbox")]
    Unsupported,
    #[error("{0} is not installed")]
    Missing(&'static str),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A sandbox's paths with their links resolved.
#[derive(Debug, Default)]
struct Layout {
    network: bool,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    protected: Vec<PathBuf>,
    hidden: PathBuf,
    home: PathBuf,
    user_home: Option<PathBuf>,
    /// Readable paths as they were spelled, where that differs, with what they lead to.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Sandbox {
    pub const EXISTS_HERE: bool = cfg!(any(target_os = "linux", target_os = "macos"));

    /// The environment that the user's part of a program's becomes inside.
    pub fn environment(&self) -> Environment {
        let withheld = |name: &str| {
            let name = name.to_ascii_uppercase();
            WITHHELD.iter().any(|known| name == *known || known.ends_with('_') && name.starts_with(known))
        };
        let mut inside: Environment = self.user.iter().filter(|(name, _)| !withheld(name)).collect();
        for (variable, folder) in toolchains::managed(&self.user) {
            inside.set(variable, folder.to_string_lossy());
        }
        inside.set("HOME", self.home.to_string_lossy());
        if cfg!(target_os = "macos") {
            inside.set("TMPDIR", self.home.join("tmp").to_string_lossy());
        }
        inside
    }

    /// The command that runs `program` inside. Start it with [`Self::spawn`].
    pub fn command(
        &self,
        program: &Path,
        arguments: &[String],
        folder: &Path,
        environment: &Environment,
    ) -> Result<Command, SandboxError> {
        if !Self::EXISTS_HERE {
            return Err(SandboxError::Unsupported);
        }
        create_private_dir(&self.home)?;
        let layout = self.layout(program)?;
        let mut command = if cfg!(target_os = "macos") {
            create_private_dir(&self.home.join("tmp"))?;
            seatbelt::command(&layout, folder)
        } else {
            // One that the program could have written would be no sandbox.
            let found = find_program("bwrap", &self.user, Path::new("/")).ok();
            let bwrap = found.filter(|path| !self.write.iter().any(|open| path.starts_with(open)));
            bubblewrap::command(&bwrap.ok_or(SandboxError::Missing("bubblewrap"))?, &layout, folder)
        };
        // The launcher runs outside, where a variable such as LD_PRELOAD would load the program's code, and
        // its arguments are public. So the variables travel under other names, and a shell inside sets them.
        command.env_clear();
        let mut script = String::new();
        for (number, (name, value)) in environment.iter().enumerate() {
            command.env(format!("BERTH_{number}"), format!("{name}={value}"));
            script += &format!("command export \"$BERTH_{number}\"; unset BERTH_{number}; ");
        }
        command.args(["/bin/sh", "-c", &(script + "exec \"$@\""), "sandbox"]).arg(program).args(arguments);
        Ok(command)
    }

    /// Also says whether abstract sockets, such as X11's, are out of reach.
    pub fn spawn(&self, command: Command) -> io::Result<(ProcessTree, bool)> {
        #[cfg(target_os = "linux")]
        if self.network {
            return bubblewrap::spawn_without_abstract_sockets(command);
        }
        Ok((ProcessTree::spawn(command)?, true))
    }

    /// Whether this is the launcher's own complaint, and not the program's output.
    pub fn is_complaint(stderr: &str) -> bool {
        ["bwrap:", "sandbox-exec:"].iter().any(|launcher| stderr.starts_with(launcher))
    }

    fn layout(&self, program: &Path) -> io::Result<Layout> {
        let real = |path: &PathBuf| path.canonicalize().ok();
        // The program can put links into what it may write, so no path is followed through there.
        let is_inside = |path: &Path, folders: &[PathBuf]| {
            folders.iter().any(|folder| path != folder && path.starts_with(folder))
        };
        let mut writable = self.write.clone();
        writable.extend(self.write.iter().filter_map(real));
        writable.push(self.home.clone());
        let is_firm = |path: &&PathBuf| {
            !path.ancestors().skip(1).any(|above| {
                writable.iter().any(|open| above == open)
                    || above.canonicalize().is_ok_and(|above| writable.contains(&above))
            })
        };

        let mut layout = Layout {
            network: self.network,
            hidden: self.hidden.canonicalize()?,
            home: self.home.canonicalize()?,
            user_home: self.user.user_home().as_ref().and_then(real),
            write: self.write.iter().filter(is_firm).filter_map(real).collect(),
            ..Layout::default()
        };
        let programs = toolchains::readable(&self.user, program);
        let holds_home = |path: &PathBuf| {
            layout.user_home.as_ref().zip(real(path)).is_some_and(|(home, path)| home.starts_with(path))
        };
        let wanted = programs.iter().filter(|path| !holds_home(path)).chain(&self.read);
        layout.read = wanted.clone().filter(is_firm).filter_map(real).collect();
        layout.read.retain(|path| !layout.write.iter().any(|open| path.starts_with(open)));
        layout.links = (wanted.chain(&self.write).chain([&self.home]))
            .filter_map(|path| Some((path.clone(), real(path).filter(|real| real != path)?)))
            .collect();
        layout.protected =
            self.protected.iter().filter_map(real).filter(|path| is_inside(path, &layout.write)).collect();
        Ok(layout)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_in_the_project_and_a_home_on_the_path_open_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        for name in ["shop/.git", ".ssh", "own/private", "notes"] {
            fs::create_dir_all(home.join(name)).unwrap();
        }
        for name in ["shop/out", "shop/.vscode", "shop/bin"] {
            symlink(home.join(".ssh"), home.join(name)).unwrap();
        }
        let (shop, text) = (home.join("shop"), home.to_str().unwrap());
        let sandbox = Sandbox {
            network: true,
            read: vec![shop.join("out"), home.join("notes")],
            write: vec![shop.clone(), shop.join("out")],
            protected: vec![shop.join(".git"), shop.join(".vscode"), shop.join(".cursor")],
            hidden: home.join("own"),
            home: home.join("own/private"),
            user: [("HOME", text), ("PATH", &format!("{text}:{text}/shop/bin")), ("DISPLAY", ":0")]
                .into_iter()
                .collect(),
        };
        let layout = sandbox.layout(Path::new("/nowhere")).unwrap();
        assert_eq!(
            (layout.read, layout.write, layout.protected),
            (vec![home.join("notes")], vec![shop.clone()], vec![shop.join(".git")])
        );
        let inside = sandbox.environment();
        assert_eq!((inside.get("DISPLAY"), inside.user_home()), (None, Some(sandbox.home)));
    }
}
