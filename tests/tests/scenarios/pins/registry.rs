//! An npm registry and a Python index on loopback, each with one package: `notes-server`.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{StatusCode, Uri, header};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub struct Registry {
    /// Its project folder is what is served.
    files: Sandbox,
    address: String,
    requests: Arc<AtomicUsize>,
    versions: Value,
    wheels: String,
}

impl Registry {
    /// Publishes 1.0.0, and makes this the user's registry and index in their own settings files.
    pub async fn start(user: &Sandbox) -> Self {
        let (files, requests) = (Sandbox::new(), Arc::<AtomicUsize>::default());
        let (folder, counted) = (files.project(), requests.clone());
        let serve = move |address: Uri| {
            counted.fetch_add(1, Ordering::SeqCst);
            let path = folder.join(address.path().trim_matches('/'));
            let kind = if address.path().starts_with("/simple") { "text/html" } else { "application/json" };
            let found = fs::read(path).map(|bytes| ([(header::CONTENT_TYPE, kind)], bytes));
            std::future::ready(found.map_err(|_| StatusCode::NOT_FOUND))
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(serve)).into_future());

        let home = user.user_home();
        user.write(home.join(".npmrc"), format!("registry={address}/\n"));
        user.write(home.join(".config/uv/uv.toml"), format!("index-url = \"{address}/simple\"\n"));
        for program in ["uv", "uvx"] {
            let installed = peers::node_modules().with_file_name("venv").join("bin").join(program);
            symlink(installed, user.bin().join(program)).unwrap();
        }

        let mut registry = Self { files, address, requests, versions: json!({}), wheels: String::new() };
        registry.publish("1.0.0").await;
        registry
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }

    pub async fn publish(&mut self, version: &str) {
        self.publish_on_npm(version).await;
        self.publish_wheel(version).await;
    }

    async fn publish_on_npm(&mut self, version: &str) {
        let mut manifest =
            json!({ "name": "notes-server", "version": version, "bin": { "notes-server": "server.cjs" } });
        self.files.write("package/package.json", manifest.to_string());
        self.files
            .write("package/server.cjs", format!("#!/usr/bin/env node\n{}", super::notes_server(version)));
        let archive = format!("notes-server-{version}.tgz");
        self.run("tar", &["czf", &archive, "package"]).await;

        manifest["dist"] = json!({ "tarball": format!("{}/{archive}", self.address) });
        self.versions[version] = manifest;
        let all =
            json!({ "name": "notes-server", "dist-tags": { "latest": version }, "versions": self.versions });
        self.files.write("notes-server", all.to_string());
    }

    async fn publish_wheel(&mut self, version: &str) {
        let about = format!("notes_server-{version}.dist-info");
        for (name, text) in [
            ("METADATA", &*format!("Metadata-Version: 2.1\nName: notes-server\nVersion: {version}\n")),
            ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
            ("entry_points.txt", "[console_scripts]\nnotes-server = notes_server:main\n"),
            ("RECORD", ""),
        ] {
            self.files.write(format!("{about}/{name}"), text);
        }
        self.files.write(
            "notes_server.py",
            include_str!("../../../peers/notes_server.py").replace("1.0.0", version),
        );
        let wheel = format!("notes_server-{version}-py3-none-any.whl");
        self.run("python3", &["-m", "zipfile", "-c", &wheel, "notes_server.py", &about]).await;

        self.wheels += &format!("<a href=\"/{wheel}\">{wheel}</a>\n");
        self.files.write("simple/notes-server", &self.wheels);
    }

    async fn run(&self, program: &str, arguments: &[&str]) {
        finish(self.files.command(program).args(arguments).spawn().unwrap()).await.success();
    }
}
