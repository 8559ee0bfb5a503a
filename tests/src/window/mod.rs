//! The real window, driven through WebDriver on a desktop of its own.
//!
//! ```text
//! let desktop = Desktop::start(&mut sandbox).await;
//! let window = desktop.open(&sandbox, &[]).await;
//! window.click(button("Open Folder")).await;
//! window.quit().await;
//! ```

mod audit;
mod desktop;
mod find;
mod looks;

use std::net::Ipv4Addr;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs, thread};

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};

use self::desktop::spawn;
pub use self::desktop::{Desktop, screenshot_file};
pub use self::find::{Find, button, label, role, text};
use crate::peers::{free_port, node_modules, require_isolation};
use crate::sandbox::{PATIENCE, Sandbox, built, finish, poll, wait_for};

/// Put in the text given to [`Window::type_into`], it presses Enter.
pub const ENTER: &str = "\u{e007}";

/// If a test fails while it is open, a picture of the screen is saved under `screenshots/`.
pub struct Window<'a> {
    desktop: &'a Desktop,
    /// For what the methods here do not cover.
    pub client: Client,
    app: Option<Child>,
    _driver: Child,
    /// What the audits have found. They fail the test when the window closes, so that one run shows them all.
    faults: Mutex<Vec<String>>,
}

impl Desktop {
    /// Starts `berth-desktop` as this user.
    pub async fn open(&self, user: &Sandbox, arguments: &[&str]) -> Window<'_> {
        let mut command = user.command(built("berth-desktop"));
        // A desktop starts programs in the home, and not in any project.
        command.args(arguments).current_dir(user.user_home());
        self.open_with(command).await
    }

    /// Runs a command that opens the window, itself or by starting the program that does.
    pub async fn open_with(&self, command: Command) -> Window<'_> {
        self.open_undisturbed(command, Duration::ZERO).await
    }

    /// Leaves the app alone for a while before the driver attaches, so that its launch can be timed.
    pub async fn open_undisturbed(&self, mut command: Command, pause: Duration) -> Window<'_> {
        // The screen and the driver accept anyone who can connect.
        require_isolation();
        // The driver could start the app, but attaching to it lets a test start and end it as a user does.
        let inspector = free_port();
        command.env("TAURI_WEBVIEW_AUTOMATION", "true");
        command.env("WEBKIT_INSPECTOR_SERVER", format!("127.0.0.1:{inspector}"));
        let log = fs::File::create(self.files().join("app.log")).expect("create the app's log");
        let app = spawn(command.stdout(log.try_clone().expect("share the app's log")).stderr(log));
        tokio::time::sleep(pause).await;
        let shown = poll(async || self.attempt("xdotool", &["getactivewindow"]).await);
        assert!(shown.await.is_some(), "no window opened:\n{}", self.app_log());

        let port = free_port();
        let mut driver = self.sandbox.command("WebKitWebDriver");
        driver.args([format!("--port={port}"), format!("--target=127.0.0.1:{inspector}")]);
        let driver = spawn(driver.stdout(Stdio::null()).stderr(Stdio::null()));
        wait_for("WebKitWebDriver", async || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok())
            .await;
        let (builder, address) =
            (ClientBuilder::new(HttpConnector::new()), format!("http://127.0.0.1:{port}"));
        let client = in_time(builder.connect(&address)).await;
        let client =
            client.unwrap_or_else(|error| panic!("attach to the window: {error}\n{}", self.app_log()));
        Window { desktop: self, client, app: Some(app), _driver: driver, faults: Mutex::default() }
    }
}

impl Window<'_> {
    pub fn process_id(&self) -> i32 {
        self.app.as_ref().and_then(Child::id).expect("the app runs until it is quit").cast_signed()
    }

    /// What matches now, without waiting.
    pub async fn find_all(&self, find: Find) -> Vec<Element> {
        self.query(&find).await.unwrap_or_else(|error| panic!("look for {find:?}: {error}"))
    }

    /// Waits for something to appear.
    pub async fn find(&self, find: Find) -> Element {
        self.act(&find, async |element| Ok(element)).await
    }

    /// Waits until nothing matches.
    pub async fn wait_until_gone(&self, find: Find) {
        wait_for(&format!("{find:?} to go"), async || self.query(&find).await.ok()?.is_empty().then_some(()))
            .await;
    }

    /// Waits for something to appear, and gives the text that it shows.
    pub async fn text_of(&self, find: Find) -> String {
        // The driver's own text leaves out whatever could be cut short with an ellipsis.
        let text = self.act(&find, async |element| element.prop("innerText").await).await;
        text.unwrap_or_default().trim().to_owned()
    }

    /// Waits until something can be clicked, and clicks it.
    pub async fn click(&self, find: Find) {
        self.act(&find, async |element| {
            let clicked = element.click().await;
            if clicked.is_err() {
                // The driver does not scroll to what is in the window but past the edge of its own box.
                let script = "arguments[0].scrollIntoView({ block: 'nearest' })";
                self.client.execute(script, vec![json!(element)]).await?;
            }
            clicked
        })
        .await;
    }

    /// Waits for a field, and types after what it holds.
    pub async fn type_into(&self, find: Find, text: &str) {
        self.act(&find, async |element| element.send_keys(text).await).await;
    }

    /// Waits for a field, and types over what it holds.
    pub async fn fill(&self, find: Find, text: &str) {
        // Control and A, then Control is let go.
        self.type_into(find.clone(), "\u{e009}a\u{e000}").await;
        self.type_into(find, text).await;
    }

    /// Runs the body of a function in the page, and gives what it returns.
    pub async fn evaluate(&self, script: &str) -> Value {
        in_time(self.client.execute(script, Vec::new()))
            .await
            .unwrap_or_else(|error| panic!("run {script}: {error}"))
    }

    /// Loads the page again, so that it loses all that the host does not hold.
    pub async fn reload(&self) {
        self.evaluate("window.isBeforeReload = true").await;
        in_time(self.client.refresh()).await.expect("reload the page");
        assert_eq!(
            self.evaluate("return window.isBeforeReload").await,
            Value::Null,
            "the page did not reload"
        );
    }

    pub async fn resize(&self, width: u32, height: u32) {
        let window = self.desktop.active_window().await;
        self.desktop.xdotool(&format!("windowsize {window} {width} {height}")).await;
        wait_for("the page to take the new size", async || {
            (self.evaluate("return [innerWidth, innerHeight]").await == json!([width, height])).then_some(())
        })
        .await;
    }

    /// Captures the page and audits it, which shows each theme for a moment.
    pub async fn screenshot(&self, name: &str) {
        self.capture(name).await;
        let faults = self.audit().await;
        self.faults.lock().extend(faults.iter().map(|fault| format!("{name}: {fault}")));
        if env::var_os("BERTH_TEST_LOOKS").is_some() {
            self.capture_every_look(name).await;
        }
    }

    /// Saves a picture of the page as `screenshots/NAME.png`, beside the built programs.
    pub async fn capture(&self, name: &str) {
        let painted = r#"
            const frame = () => new Promise(requestAnimationFrame);
            const ending = document.getAnimations().filter((one) => one.effect.getTiming().iterations < Infinity);
            return Promise.allSettled(ending.map((one) => one.finished)).then(frame).then(frame).then(frame);
        "#;
        self.evaluate(painted).await;
        self.desktop.capture_window(name).await;
    }

    /// Closes the window through the window manager, and checks that the command ends well.
    pub async fn quit(mut self) {
        self.desktop.close_active_window().await;
        let finished = finish(self.app.take().expect("the app runs until it is quit")).await;
        assert_eq!(finished.code, Some(0), "the app did not end well");
    }

    /// Tries an action until it works, since the page may replace or cover an element at any moment.
    async fn act<T>(&self, find: &Find, action: impl AsyncFn(Element) -> Result<T, CmdError>) -> T {
        let mut obstacle = String::new();
        let done = poll(async || {
            let attempt = async {
                let element = self.query(find).await?.into_iter().next();
                let element = element.ok_or_else(|| anyhow::anyhow!("nothing matches"))?;
                anyhow::ensure!(element.is_enabled().await?, "it is disabled");
                Ok(in_time(action(element)).await?)
            };
            attempt.await.map_err(|error| obstacle = error.to_string()).ok()
        });
        match done.await {
            Some(value) => value,
            None => {
                let page = self.evaluate("return document.body.innerText").await;
                panic!(
                    "gave up on {find:?}: {obstacle}\nThe page says:\n{}",
                    page.as_str().unwrap_or_default()
                )
            }
        }
    }

    async fn query(&self, find: &Find) -> anyhow::Result<Vec<Element>> {
        let mut found = in_time(self.client.execute(find::SCRIPT, vec![json!(find)])).await?;
        if found.is_null() {
            let library = node_modules().join("@testing-library/dom/dist/@testing-library/dom.umd.min.js");
            let script = format!("{}\n{}", fs::read_to_string(library)?, find::SCRIPT);
            found = in_time(self.client.execute(&script, vec![json!(find)])).await?;
        }
        // WebDriver gives an element as an object whose only value is its id.
        let references: Vec<std::collections::HashMap<String, String>> = serde_json::from_value(found)?;
        let ids = references.into_iter().flat_map(|reference| reference.into_values());
        Ok(ids.map(|id| Element::from_element_id(self.client.clone(), id.into())).collect())
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.desktop.keep_evidence();
        } else {
            let faults = self.faults.get_mut();
            assert!(faults.is_empty(), "axe-core found:\n{}", faults.join("\n\n"));
        }
    }
}

/// The driver waits for ever on a page that has hung.
async fn in_time<T>(command: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, command).await.expect("the window answers in time")
}
