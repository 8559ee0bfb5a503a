//! Makes the pictures in `docs/images/`. The servers are real and the model is scripted.

use std::fs;
use std::path::{Path, PathBuf};

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, wait_for};
use berth_tests::window::{Desktop, ENTER, Window, button, role, screenshot_file, text};
use berth_tests::{history, peers};
use serde_json::json;

const MAPS_KEY: &str = "maps-7c1e94b20d5a";
const HOUR_MS: u64 = 60 * 60 * 1000;

struct Story {
    language: &'static str,
    earlier_chats: [&'static str; 4],
    request: &'static str,
    answer: &'static str,
    list: &'static str,
}

const ENGLISH: Story = Story {
    language: "en",
    earlier_chats: [
        "Why is the map page slow?",
        "Draft the release notes",
        "Trains from Shanghai",
        "Review the booking form",
    ],
    request: "Find the three hotels nearest the station and save the list",
    answer: "All three are within a ten-minute walk:\n\n| Hotel | Distance | On foot |\n|---|--:|--:|\n\
             | Station Hotel | 80 m | 1 min |\n| 西湖饭店 | 361 m | 5 min |\n| Corner Inn | 793 m | 10 min |",
    list: "# Hotels near the station\n1. Station Hotel, 80 m\n2. 西湖饭店, 361 m\n3. Corner Inn, 793 m\n",
};

const CHINESE: Story = Story {
    language: "zh",
    earlier_chats: ["地图页为什么加载很慢？", "起草发布说明", "从上海出发的车次", "检查预订表单"],
    request: "找出离车站最近的三家酒店，并保存清单",
    answer: "三家都在步行十分钟以内：\n\n| 酒店 | 距离 | 步行 |\n|---|--:|--:|\n\
             | 车站酒店 | 80 米 | 1 分钟 |\n| 西湖饭店 | 361 米 | 5 分钟 |\n| 街角客栈 | 793 米 | 10 分钟 |",
    list: "# 车站附近的酒店\n1. 车站酒店，80 米\n2. 西湖饭店，361 米\n3. 街角客栈，793 米\n",
};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "rewrites docs/images"]
async fn for_the_readme() {
    let maps = peers::script("maps.js").env("MAPS_KEY", MAPS_KEY).serve_on(8787).await;
    for story in [ENGLISH, CHINESE] {
        let mut user = Sandbox::new();
        let desktop = Desktop::start(&mut user).await;
        let (project, _model) = set_up(&mut user, &story, maps.port()).await;
        let settings = user.home().join("berth/settings.toml");
        user.write(&settings, format!("theme = 'light'\nlanguage = '{}'\n", story.language));
        // With the login shell's PATH, the real launchers would be found.
        let window = desktop.open(&user, &["--from-shell", project.to_str().unwrap()]).await;
        window.resize(1200, 800).await;
        desktop.xdotool("mousemove 0 0").await;

        if story.language == "zh" {
            window.click(button("在此项目中允许")).await;
            wait_for_servers(&window).await;
            window.type_into(role("textbox", "消息"), &format!("{}{ENTER}", story.request)).await;
            window.find(button("拒绝")).await;
            keep(&window, "chat-zh").await;
        } else {
            window.find(role("dialog", "wants to use 3 servers")).await;
            window.find(text("idle").within(role("navigation", ""))).await;
            keep(&window, "trust").await;
            window.click(button("Allow for this project")).await;
            wait_for_servers(&window).await;
            window.type_into(role("textbox", "Message"), &format!("{}{ENTER}", story.request)).await;
            window.find(button("Deny")).await;
            keep(&window, "chat").await;

            user.write(&settings, "theme = 'dark'\n");
            window.click(button("Allow").within(role("region", "Approval"))).await;
            window.wait_until_gone(button("Stop")).await;
            window.click(button("Loaded")).await;
            window.click(button("maps http")).await;
            window.click(button("locate")).await;
            window.type_into(role("textbox", "place"), "Hangzhou East Station").await;
            window.click(button("Run")).await;
            window.find(text("30.2906")).await;
            keep(&window, "servers").await;
        }
        window.quit().await;
    }
}

async fn set_up(user: &mut Sandbox, story: &Story, maps_port: u16) -> (PathBuf, ScriptedModel) {
    let project = user.add_project("home/code/trip-planner");
    // These stand in for the launchers, which would need the network, and start the installed servers.
    let launch = |peer: peers::Peer| {
        let entry = peer.entry();
        let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().unwrap());
        let variables =
            entry["env"].as_object().unwrap().iter().map(|(name, value)| format!("{name}={value}"));
        format!("exec env {}", variables.chain(words.map(ToString::to_string)).collect::<Vec<_>>().join(" "))
    };
    let (files, browser) = (launch(peers::filesystem(&project)), launch(peers::chrome_devtools()));
    user.add_program("npx", &format!("case \"$*\" in *filesystem*) {files};; *) {browser};; esac"));
    user.add_program("uvx", &launch(peers::git(&project)));
    user.user_servers(json!({ "git": { "command": "uvx", "args": ["mcp-server-git"] } }));
    let servers = json!({ "mcpServers": {
        "maps": { "url": format!("http://localhost:{maps_port}/mcp?key=${{MAPS_API_KEY}}") },
        "browser": { "command": "npx", "args": ["-y", "chrome-devtools-mcp@1.17.0", "--isolated"] },
        "files": { "command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "."] },
    } });
    user.write(project.join(".mcp.json"), format!("{servers:#}"));
    user.set_env("MAPS_API_KEY", MAPS_KEY);

    let store = history::store(user).unwrap();
    for (title, hours) in story.earlier_chats.into_iter().zip([1, 2, 24, 25]) {
        store.create(project.to_str(), title, berth_platform::now_ms() - hours * HOUR_MS).unwrap();
    }
    let model = ScriptedModel::saying([
        Say::call("maps_locate", json!({ "place": "Hangzhou East Station" })),
        Say::call("maps_hotels_near", json!({ "latitude": 30.2906, "longitude": 120.2125 })),
        Say::calls([4, 1, 3].map(|id| ("maps_describe", json!({ "id": id })))),
        Say::call("files_write_file", json!({ "path": project.join("hotels.md"), "content": story.list }))
            .with_text(story.answer),
        Say::text("Saved."),
    ])
    .await;
    for (name, value) in model.environment() {
        user.set_env(name, value);
    }
    (project, model)
}

async fn wait_for_servers(window: &Window<'_>) {
    let ready = "return document.querySelectorAll('nav :is([data-status=ok], [data-status=idle])').length";
    wait_for("the servers", async || (window.evaluate(ready).await == 4).then_some(())).await;
}

async fn keep(window: &Window<'_>, name: &str) {
    window.screenshot(&format!("readme-{name}")).await;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/images");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(screenshot_file(&format!("readme-{name}")), folder.join(format!("{name}.png"))).unwrap();
}
