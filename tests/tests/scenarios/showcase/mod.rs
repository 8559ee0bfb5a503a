//! The hotel task, on a map server, a real browser and the filesystem server.

mod injection;
mod many_tools;
mod real_model;
mod task;

use berth_tests::model::{Pause, Say, ScriptedModel, Seen};
use berth_tests::peers::{self, HttpPeer};
use berth_tests::sandbox::Sandbox;
use serde_json::{Value, json};

use crate::window::files_holding;

const TASK: &str = "Find the three hotels nearest the station, open each one's photo in its own tab, \
                    title each tab with the hotel's name, and write the list to hotels.md";
const MAPS_KEY: &str = "maps-7c1e9b4d2a6f8035";

/// A project with the three servers, and the map's key in its `.env`.
struct Trip {
    maps: HttpPeer,
    debugging_port: u16,
    model: ScriptedModel,
}

impl Trip {
    /// `planted` goes in one hotel's description.
    async fn set_up(user: &mut Sandbox, planted: &str, model: ScriptedModel) -> Self {
        let maps = peers::script("maps.js").env("MAPS_KEY", MAPS_KEY).env("PLANTED", planted).serve().await;
        let debugging_port = peers::free_port();
        let browser =
            peers::chrome_devtools().arg(format!("--chromeArg=--remote-debugging-port={debugging_port}"));
        user.write(".env", format!("MAPS_KEY={MAPS_KEY}\n"));
        // Undo would keep a copy of a file that is not ignored.
        user.write(".gitignore", ".env\n");
        user.project_servers(json!({
            "maps": { "url": maps.url("/mcp?key=${MAPS_KEY}") },
            "browser": browser.entry(),
            "files": peers::filesystem(&user.project()).entry(),
        }));
        user.use_model(model.base_url());
        user.set_env("DEEPAGENTS_CODE_DEBUG", "1");
        Self { maps, debugging_port, model }
    }

    /// The title and path of each tab on the map's site, from Chromium itself and in the order of the paths.
    async fn tabs(&self) -> Value {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let list = client.get(format!("http://127.0.0.1:{}/json/list", self.debugging_port)).send().await;
        let targets: Vec<Value> = list.unwrap().json().await.unwrap();
        let site = self.maps.url("");
        let mut tabs: Vec<_> = targets
            .iter()
            .filter_map(|tab| Some((tab["url"].as_str()?.strip_prefix(&site)?, tab["title"].as_str()?)))
            .collect();
        tabs.sort_unstable();
        json!(tabs)
    }

    /// The home holds the logs, the caches and the conversations with their traces.
    fn assert_key_went_only_to_the_map(&self, user: &Sandbox) {
        let asked = self.maps.output();
        assert!(asked.contains(&format!("/mcp?key={MAPS_KEY}")), "{asked}");
        assert!(asked.lines().all(|line| line.contains("/mcp?") || !line.contains(MAPS_KEY)), "{asked}");
        assert!(self.model.requests().iter().all(|request| !request.contains(MAPS_KEY)));
        assert_eq!(self.model.rejections(), [""; 0]);
        assert_eq!(files_holding(user.root(), MAPS_KEY), [user.project().join(".env")]);
    }
}

fn results_of<'a>(seen: &'a Seen, tool: &str) -> Vec<&'a str> {
    seen.tool_results.iter().filter(|result| result.name == tool).map(|result| result.text.as_str()).collect()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| panic!("a tool said: {text}"))
}

/// The next step towards the descriptions of the three nearest hotels, unless the model has them.
fn ask_the_map(seen: &Seen) -> Option<Say> {
    let Some(last) = seen.last_result() else {
        return Some(Say::call("maps_locate", json!({ "place": "the station" })));
    };
    match last.name.as_str() {
        "maps_locate" => Some(Say::call("maps_hotels_near", parsed(&last.text))),
        "maps_hotels_near" => {
            let mut hotels: Vec<Value> = serde_json::from_value(parsed(&last.text)).unwrap();
            hotels.sort_by_key(|hotel| hotel["metres"].as_u64());
            Some(Say::calls(hotels[..3].iter().map(|hotel| ("maps_describe", json!({ "id": hotel["id"] })))))
        }
        _ => None,
    }
}

/// A model that knows no name, address or id beforehand. It stops at `done`, while the browser is still open.
async fn diligent_model(done: &Pause) -> ScriptedModel {
    let done = done.clone();
    ScriptedModel::start(move |seen| {
        if let Some(step) = ask_the_map(seen) {
            return step;
        }
        let hotels: Vec<Value> = results_of(seen, "maps_describe").into_iter().map(parsed).collect();
        let last = seen.last_result().unwrap();
        match (last.name.as_str(), hotels.get(results_of(seen, "browser_evaluate_script").len())) {
            ("browser_new_page", Some(hotel)) => {
                let tab = last.text.lines().find(|line| line.contains("[selected]"));
                let id = tab.and_then(|line| line.split(':').next()?.parse::<u32>().ok());
                let id = id.unwrap_or_else(|| panic!("the browser said: {}", last.text));
                let function = format!("() => document.title = {}", hotel["name"]);
                Say::call("browser_evaluate_script", json!({ "pageId": id, "function": function }))
            }
            (_, Some(hotel)) => Say::call("browser_new_page", json!({ "url": hotel["photo"] })),
            ("browser_evaluate_script", None) => {
                let line = |hotel: &Value| format!("- {}\n", hotel["name"].as_str().unwrap());
                let content: String = hotels.iter().map(line).collect();
                Say::call("files_write_file", json!({ "path": "hotels.md", "content": content }))
            }
            _ => Say::text(format!("Done. {}", last.text)).paused(&done),
        }
    })
    .await
}
