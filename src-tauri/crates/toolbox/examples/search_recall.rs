//! Measures tool search: `cargo run -p berth-toolbox --example search_recall -- FOLDER`.
//!
//! The folder holds `tools.jsonl` (`server`, `name`, `description`, `inputSchema`) and `queries.jsonl`
//! (`steps`, and `gold`, the names of the tools that the task needs). Each step is searched, and a labelled
//! tool is found if any step has it in its top five. Tune on the first half of the tasks only:
//! `--first-half` keeps the second out of sight.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use berth_toolbox::{Document, SearchIndex, server_blurb};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const TOP: usize = 5;

#[derive(Deserialize)]
struct Tool {
    server: String,
    name: String,
    description: Option<String>,
    #[serde(rename = "inputSchema")]
    schema: Value,
}

impl Tool {
    fn description(&self) -> &str {
        self.description.as_deref().unwrap_or_default()
    }

    /// Its server, name, description and the names of its parameters.
    fn text(&self) -> String {
        let parameters = self.schema["properties"].as_object().into_iter().flat_map(|all| all.keys());
        let parts = [&self.server, &self.name].into_iter().chain(parameters).map(String::as_str);
        parts.chain([self.description()]).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Deserialize)]
struct Task {
    steps: Vec<String>,
    gold: BTreeSet<String>,
}

fn main() -> anyhow::Result<()> {
    let folder = std::env::args().nth(1).context("give the data folder")?;
    let tools: Vec<Tool> = read(&Path::new(&folder).join("tools.jsonl"))?;
    let tasks: Vec<Task> = read(&Path::new(&folder).join("queries.jsonl"))?;

    let started = Instant::now();
    let index = SearchIndex::new(tools.iter().map(|tool| Document {
        server: &tool.server,
        name: &tool.name,
        description: tool.description(),
        schema: &tool.schema,
    }));
    println!("{} tools indexed in {:.1?}", tools.len(), started.elapsed());

    let mut servers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for tool in &tools {
        servers.entry(&tool.server).or_default().push(tool.description());
    }
    let started = Instant::now();
    let list: String = servers
        .iter()
        .map(|(name, texts)| format!("{name}: {}\n", server_blurb(texts.iter().copied())))
        .collect();
    println!("{} servers described in {} bytes and {:.1?}", servers.len(), list.len(), started.elapsed());

    let baseline = PlainBm25::new(&tools);
    let (first, second) = tasks.split_at(tasks.len() / 2);
    let parts = [("first half", first), ("second half", second), ("all", &tasks)];
    let shown = if std::env::args().any(|argument| argument == "--first-half") { 1 } else { parts.len() };
    for (label, tasks) in &parts[..shown] {
        println!("{label}, Berth:      {}", recall(&tools, tasks, |step| index.search(step, TOP)));
        println!("{label}, plain BM25: {}", recall(&tools, tasks, |step| baseline.search(step)));
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<T>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn recall(tools: &[Tool], tasks: &[Task], search: impl Fn(&str) -> Vec<usize>) -> String {
    let chinese: BTreeSet<&String> =
        tools.iter().filter(|tool| tool.description().contains(is_chinese)).map(|tool| &tool.name).collect();
    let (mut all, mut in_chinese, mut by_task) = (Vec::new(), Vec::new(), Vec::new());
    for task in tasks.iter().filter(|task| !task.gold.is_empty()) {
        let found: BTreeSet<&String> =
            task.steps.iter().flat_map(|step| search(step)).map(|at| &tools[at].name).collect();
        let hits: Vec<bool> = task.gold.iter().map(|name| found.contains(name)).collect();
        in_chinese
            .extend(task.gold.iter().filter(|name| chinese.contains(name)).map(|name| found.contains(name)));
        by_task.push(count(&hits) as f64 / hits.len() as f64);
        all.extend(hits);
    }
    format!(
        "{}/{} = {:.3}, mean by task {:.3}, described in Chinese {}/{}",
        count(&all),
        all.len(),
        count(&all) as f64 / all.len() as f64,
        by_task.iter().sum::<f64>() / by_task.len() as f64,
        count(&in_chinese),
        in_chinese.len(),
    )
}

fn is_chinese(sign: char) -> bool {
    matches!(sign, '一'..='鿿')
}

fn count(hits: &[bool]) -> usize {
    hits.iter().filter(|&&hit| hit).count()
}

/// Textbook BM25 (k1 = 1.2, b = 0.75) over [`Tool::text`], cut at signs and at each Chinese character.
struct PlainBm25 {
    documents: Vec<Vec<String>>,
    holders: HashMap<String, usize>,
}

impl PlainBm25 {
    fn new(tools: &[Tool]) -> Self {
        let documents: Vec<_> = tools.iter().map(|tool| split(&tool.text())).collect();
        let mut holders = HashMap::new();
        for word in documents.iter().flat_map(BTreeSet::from_iter) {
            *holders.entry(word.clone()).or_default() += 1;
        }
        Self { documents, holders }
    }

    fn search(&self, query: &str) -> Vec<usize> {
        let total = self.documents.len() as f64;
        let usual = self.documents.iter().map(Vec::len).sum::<usize>() as f64 / total;
        let query = split(query);
        let score = |document: &Vec<String>| -> f64 {
            let gain = |word: &String| {
                let rarity = ((total + 1.0) / (*self.holders.get(word)? as f64 + 0.5)).ln();
                let repeats = document.iter().filter(|&other| other == word).count() as f64;
                Some(rarity * repeats / (repeats + 1.2 * (0.25 + 0.75 * document.len() as f64 / usual)))
            };
            query.iter().filter_map(gain).sum()
        };
        let mut scores: Vec<_> =
            self.documents.iter().map(score).enumerate().filter(|(_, score)| *score > 0.0).collect();
        scores.sort_by(|left, right| right.1.total_cmp(&left.1));
        scores.into_iter().take(TOP).map(|(at, _)| at).collect()
    }
}

fn split(text: &str) -> Vec<String> {
    let spaced: String =
        text.chars().map(|sign| if is_chinese(sign) { format!(" {sign} ") } else { sign.into() }).collect();
    spaced
        .split(|sign: char| !sign.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
