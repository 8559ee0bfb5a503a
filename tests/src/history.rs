//! Fills a home with conversations, as months of use would.

use crate::sandbox::{MODEL, Sandbox};
use anyhow::Result;
use berth_config::Home;
use berth_platform::Environment;
use berth_protocol::{ItemBody, Usage};
use berth_store::{Entry, NewItem, Store};
use serde_json::json;

const WORDS: &str = "the station hotel price room because server table 酒店 车站 价格 report file and of with \
                     nearest photo 服务器 window list 文件 request answer";

pub fn store(user: &Sandbox) -> Result<Store> {
    let home = Home::locate(&Environment::from_iter([("DEEPAGENTS_HOME", user.home().to_string_lossy())]))?;
    home.create()?;
    Ok(Store::open(&home.database())?)
}

/// Gives its id. Each message starts with `Message N.`, counted from 0.
pub fn add_conversation(user: &Sandbox, store: &Store, title: &str, messages: usize) -> Result<String> {
    let now = berth_platform::now_ms();
    let id = store.create(user.project().to_str(), title, now)?.id;
    for number in (0..messages).step_by(2) {
        let question = format!("Message {number}. {}?", prose(number, 12));
        let answer = format!("Message {}. {}", number + 1, markdown(number));
        let bodies: [ItemBody; 3] = serde_json::from_value(json!([
            { "type": "user", "text": question },
            { "type": "assistant", "text": answer, "reasoning": "", "model": MODEL, "usage": Usage::default(), "duration_ms": 900 },
            { "type": "end", "end": { "type": "answered" }, "usage": Usage::default() },
        ]))?;
        let sent = [
            Some(json!({ "role": "user", "parts": [{ "type": "text", "text": question }] })),
            Some(json!({ "role": "assistant", "text": answer, "model": MODEL })),
            None,
        ];
        let items = bodies.iter().zip(sent).map(|(body, message)| NewItem {
            entry: Entry {
                body: Some(body),
                message: message.map(|one| one.to_string()),
                ..Entry::default()
            },
            ..NewItem::default()
        });
        store.append(&id, &format!("turn-{number}"), now, &items.collect::<Vec<_>>())?;
    }
    Ok(id)
}

/// A paragraph, and now and then a list, code or a table.
pub fn markdown(seed: usize) -> String {
    let line = |offset: usize| prose(seed + offset, 5);
    let more = match seed / 2 % 6 {
        0 => format!("- {}\n- **{}**\n- `{}`\n\n", line(1), line(2), line(3)),
        2 => format!("```python\nfor hotel in hotels[:{seed}]:\n    print(\"{}\")\n```\n\n", line(1)),
        4 => format!("| Name | Note |\n|---|---|\n| {seed} | {} |\n| {} | none |\n\n", line(1), line(2)),
        _ => String::new(),
    };
    format!("{}.\n\n{more}", prose(seed, 35))
}

fn prose(seed: usize, length: usize) -> String {
    let words: Vec<&str> = WORDS.split(' ').collect();
    let pick =
        |place: usize| words[((seed + 1) * (place + 7)).wrapping_mul(2_654_435_761) / 4096 % words.len()];
    (0..length).map(pick).collect::<Vec<_>>().join(" ")
}
