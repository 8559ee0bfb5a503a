//! A Linux desktop for one test: a screen, a window manager, a session bus and an unlocked keychain.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, thread};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::sandbox::{PATIENCE, Sandbox, built, finish, wait_for, wait_until};

/// The usual session bus starts portals and other services on demand, which is slow. This one starts none.
const BUS_CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

/// Dropping it ends the desktop.
pub struct Desktop {
    /// Not the test's own, so that the desktop's processes do not count as Berth's.
    pub(super) sandbox: Sandbox,
    services: Vec<Child>,
}

impl Desktop {
    /// Starts a desktop, and puts `user` on it: what they run from now on sees its screen and keychain.
    pub async fn start(user: &mut Sandbox) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.set_env("XDG_RUNTIME_DIR", sandbox.user_home());
        let mut desktop = Self { sandbox, services: Vec::new() };

        // The socket files of X servers are shared with other network namespaces, and would collide.
        let screen = ["-displayfd", "1", "-screen", "0", "1440x960x24", "-nolisten", "unix", "-noreset"];
        let display = format!(":{}", desktop.start_and_read("Xvfb", &screen).await);
        let config = desktop.sandbox.write("bus.xml", BUS_CONFIG);
        let config = format!("--config-file={}", config.display());
        let bus = desktop.start_and_read("dbus-daemon", &[&config, "--print-address"]).await;

        for sandbox in [&mut desktop.sandbox, &mut *user] {
            sandbox.set_env("DISPLAY", &display);
            sandbox.set_env("DBUS_SESSION_BUS_ADDRESS", &bus);
            sandbox.set_env("NO_AT_BRIDGE", "1");
        }
        // No real browser opens. A test that wants one adds an `xdg-open` of its own after this.
        user.add_program(
            "xdg-open",
            &format!("printf '%s\\n' \"$1\" >>'{}'", desktop.opened_file().display()),
        );

        desktop.start_and_read("openbox", &["--startup", "echo ready"]).await;
        desktop.start_keychain().await;
        desktop
    }

    /// The folder with the desktop's own files, the keychain among them.
    pub fn files(&self) -> &Path {
        self.sandbox.root()
    }

    /// The addresses that have been handed to the system's browser.
    pub fn opened_addresses(&self) -> Vec<String> {
        let exists = self.opened_file().exists();
        let text = if exists { self.sandbox.read(self.opened_file()) } else { String::new() };
        text.lines().map(str::to_owned).collect()
    }

    /// The keychain's items for a service, with their secrets, as `secret-tool` prints them.
    pub async fn keychain_items(&self, service: &str) -> String {
        self.run("secret-tool", &["search", "--all", "service", service]).await
    }

    /// The pixels come from the screen, because the driver's own screenshot never returns when it is attached.
    pub(super) async fn capture_window(&self, name: &str) {
        let window = self.active_window().await;
        finish(spawn(self.screen_tool("capture", &screenshot_file(name)).arg(window))).await.success();
    }

    /// Prints the app's output and saves a picture of the whole screen, for a test that is failing. It must
    /// not panic, which would abort every other test too.
    pub(super) fn keep_evidence(&self) {
        eprintln!("The app printed:\n{}", self.app_log());
        let file = screenshot_file(&format!("failed-{}", thread::current().name().unwrap_or("test")));
        match self.screen_tool("capture", &file).into_std().status() {
            Ok(status) if status.success() => eprintln!("The screen is saved in {}", file.display()),
            failure => eprintln!("The screen could not be saved: {failure:?}"),
        }
    }

    pub(super) fn app_log(&self) -> String {
        fs::read_to_string(self.files().join("app.log"))
            .unwrap_or_else(|error| format!("(unreadable: {error})"))
    }

    fn screen_tool(&self, action: &str, path: &Path) -> Command {
        // The system's Python, as another one on PATH would not have GTK.
        let mut command = self.sandbox.command("/usr/bin/python3");
        command.args(["-c", include_str!("screen.py"), action]).arg(path).stderr(Stdio::inherit());
        command
    }

    /// Moves the real pointer, presses real keys or finds windows, and gives what `xdotool` prints.
    pub async fn xdotool(&self, arguments: &str) -> String {
        self.run("xdotool", &arguments.split(' ').collect::<Vec<_>>()).await
    }

    /// Its id. For a moment after a window has closed, none is active.
    pub async fn active_window(&self) -> String {
        let id = wait_for("an active window", async || self.attempt("xdotool", &["getactivewindow"]).await);
        id.await.trim().to_owned()
    }

    /// Waits for a window with this in its title, and gives it the focus.
    pub async fn activate(&self, title: &str) {
        wait_for(&format!("the window {title}"), async || {
            // Either fails while windows come and go.
            self.attempt("wmctrl", &["-a", title]).await?;
            self.attempt("xdotool", &["getactivewindow", "getwindowname"])
                .await?
                .contains(title)
                .then_some(())
        })
        .await;
    }

    /// As its close button does. Alt+F4 is lost now and then, because the first key from `xdotool` changes
    /// the keyboard's map, and the window manager drops its shortcuts while it reads the new one.
    pub async fn close_active_window(&self) {
        wait_for("a window to close", async || self.attempt("wmctrl", &["-c", ":ACTIVE:"]).await).await;
    }

    pub(super) async fn attempt(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let finished = finish(spawn(self.sandbox.command(program).args(arguments))).await;
        (finished.code == Some(0)).then_some(finished.stdout)
    }

    async fn run(&self, program: &str, arguments: &[&str]) -> String {
        finish(spawn(self.sandbox.command(program).args(arguments))).await.success().stdout.trim().to_owned()
    }

    fn opened_file(&self) -> PathBuf {
        self.files().join("opened-addresses")
    }

    /// Starts a service that prints a line when it is ready, and gives that line.
    async fn start_and_read(&mut self, program: &str, arguments: &[&str]) -> String {
        let output = self.files().join(format!("{program}.out"));
        let file = fs::File::create(&output).expect("create a file for the service's output");
        self.services
            .push(spawn(self.sandbox.command(program).args(arguments).stdout(file).stderr(Stdio::null())));
        wait_until(program, || self.sandbox.read(&output).ends_with('\n')).await;
        self.sandbox.read(&output).trim().to_owned()
    }

    async fn start_keychain(&mut self) {
        let mut command = self.sandbox.command("gnome-keyring-daemon");
        command.args(["--foreground", "--unlock", "--components=secrets"]);
        let mut keychain = spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
        let mut password = keychain.stdin.take().expect("the input is piped");
        password.write_all(b"a password for tests").await.expect("unlock the keychain");
        drop(password);
        self.services.push(keychain);

        wait_for("the keychain", async || self.attempt("secret-tool", &["search", "service", "any"]).await)
            .await;
    }

    /// Drags a file or folder from another window, and lets go of it over the middle of the active one.
    pub async fn drop_on_window(&self, path: &Path) {
        let window = self.active_window().await;
        let mut source = spawn(&mut self.screen_tool("drag", path));
        let mut reports = BufReader::new(source.stdout.take().expect("the output is piped")).lines();
        let shown = timeout(PATIENCE, reports.next_line()).await.expect("the drag source opens in time");
        assert_eq!(shown.expect("read from the drag source").as_deref(), Some("shown"));

        self.xdotool("mousemove 10 10 mousedown 1 mousemove 30 30").await;
        // The two programs negotiate only as the pointer moves, so it goes on moving until the app has
        // asked what is being dragged, and a little longer for the app to accept.
        let wiggle =
            format!("mousemove --window {window} 500 300 sleep 0.1 mousemove_relative 20 20 sleep 0.1");
        wait_for("the window to notice the drag", async || {
            self.xdotool(&wiggle).await;
            timeout(std::time::Duration::from_millis(50), reports.next_line()).await.ok()
        })
        .await
        .expect("read from the drag source");
        self.xdotool(&format!("{wiggle} {wiggle} mouseup 1")).await;
        finish(source).await.success();
    }
}

pub fn screenshot_file(name: &str) -> PathBuf {
    let folder = built("berth-desktop").with_file_name("screenshots");
    fs::create_dir_all(&folder).expect("create the folder for screenshots");
    folder.join(format!("{}.png", name.replace("::", "-")))
}

pub(super) fn spawn(command: &mut Command) -> Child {
    command.spawn().unwrap_or_else(|error| {
        panic!(
            "start {:?}: {error}. `cargo xtask test` installs what tests need.",
            command.as_std().get_program()
        )
    })
}
