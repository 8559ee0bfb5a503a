//! A user with a scripted model and the fixture server, whose tools the model knows as `fx_*`.

use std::fs;
use std::sync::Arc;

use berth_config::Home;
use berth_host::{Browser, Environment, FrontEnd, Host, Options};
use berth_protocol::{
    Answer, Ask, CallCard, CallOutcome, CallView, Event, ExportFormat, Item, ItemBody, NumberedEvent,
    Question, QuestionId, Reply, Request, Settings, TokenStore, TurnEnd,
};
use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Finished, PATIENCE, Sandbox, built, wait_until};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;

/// The fixture server has it in `FX_TOKEN`.
pub const TOKEN: &str = "71c0-fixture-token-5d2e";

pub struct Stage {
    pub sandbox: Sandbox,
    pub model: ScriptedModel,
}

impl Stage {
    pub async fn saying(answers: impl IntoIterator<Item = Say>) -> Self {
        Self::with(ScriptedModel::saying(answers).await)
    }

    pub fn with(model: ScriptedModel) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.use_model(model.base_url());
        let stage = Self { sandbox, model };
        stage.serve(&[]);
        stage.settings(|_| {});
        stage
    }

    pub fn fixture(&self, switches: &[&str]) -> Value {
        let record = self.sandbox.root().join("record").display().to_string();
        let arguments = [&["--record", &record], switches].concat();
        json!({ "command": built("fixture-server"), "args": arguments, "env": { "FX_TOKEN": TOKEN } })
    }

    pub fn serve(&self, switches: &[&str]) {
        self.sandbox.user_servers(json!({ "fx": self.fixture(switches) }));
    }

    pub fn settings(&self, change: impl FnOnce(&mut Settings)) {
        let mut settings = Settings { token_storage: TokenStore::File, ..Settings::default() };
        change(&mut settings);
        let home = Home::locate(&self.environment()).unwrap();
        home.create().unwrap();
        berth_config::save_settings(&home, &settings).unwrap();
    }

    /// The parameters of each message of this method that the server has received.
    pub fn received(&self, method: &str) -> Vec<Value> {
        let record = fs::read_to_string(self.sandbox.root().join("record")).unwrap_or_default();
        let messages = record.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages
            .filter(|message| message["method"] == method)
            .map(|message| message["params"].clone())
            .collect()
    }

    pub fn tools_called(&self) -> Vec<String> {
        self.received("tools/call").iter().map(|call| call["name"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn server_has_calls(&self, count: usize) {
        wait_until("calls to reach the server", || self.tools_called().len() >= count).await;
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.sandbox.project().join(name).exists()
    }

    /// The texts of all tool results in the model's latest request.
    pub fn results(&self) -> Vec<String> {
        assert_eq!(self.model.rejections(), [""; 0]);
        self.model.requests().pop().unwrap().tool_results.into_iter().map(|result| result.text).collect()
    }

    pub async fn headless(&self, flags: &[&str]) -> Finished {
        self.sandbox.run(&[&["-n", "go"], flags].concat()).await
    }

    pub async fn attend(&self) -> Chat {
        let front_end = FrontEnd::Window { ask_login_shell: false };
        let host =
            Host::start(Options { environment: self.environment(), front_end, browser: Arc::new(NoBrowser) })
                .unwrap();
        host.open(Some(&self.sandbox.project()), None).await.unwrap();
        host.settled().await;
        Chat { events: host.subscribe(), host, heard: Vec::new(), conversation: None }
    }

    fn environment(&self) -> Environment {
        environment_of(&self.sandbox)
    }
}

fn environment_of(user: &Sandbox) -> Environment {
    user.environment().iter().map(|(name, value)| (name, value.to_string_lossy())).collect()
}

/// Exports a conversation that another process held.
pub async fn export(user: &Sandbox, conversation: &str, format: ExportFormat) -> String {
    let front_end = FrontEnd::Headless(Default::default());
    let host =
        Host::start(Options { environment: environment_of(user), front_end, browser: Arc::new(NoBrowser) })
            .unwrap();
    let exported = host.export(conversation, format).unwrap();
    host.shutdown().await;
    exported
}

struct NoBrowser;

impl Browser for NoBrowser {
    fn open(&self, url: &str) {
        panic!("no scenario here signs in, but {url} was opened");
    }

    fn signed_in(&self) {}
}

/// What the window does, without the window.
pub struct Chat {
    pub host: Host,
    events: UnboundedReceiver<NumberedEvent>,
    pub heard: Vec<Event>,
    pub conversation: Option<String>,
}

impl Chat {
    pub async fn request(&self, request: Request) -> Reply {
        self.host.request(request).await.unwrap()
    }

    pub fn id(&self) -> String {
        self.conversation.clone().unwrap()
    }

    pub async fn send(&mut self, text: &str) {
        let request = Request::SendMessage { conversation: self.conversation.clone(), text: text.into() };
        let Reply::Text(id) = self.request(request).await else { panic!("no id") };
        self.conversation = Some(id);
    }

    pub async fn until<T>(&mut self, pick: impl Fn(&Event) -> Option<T>) -> T {
        loop {
            let Ok(Some(NumberedEvent { event, .. })) =
                tokio::time::timeout(PATIENCE, self.events.recv()).await
            else {
                panic!("the event never came: {:#?}", self.items());
            };
            let picked = pick(&event);
            self.heard.push(event);
            if let Some(picked) = picked {
                return picked;
            }
        }
    }

    /// `None` if the turn ends first.
    async fn next_question(&mut self) -> Option<Question> {
        self.until(|event| match event {
            Event::Question { question } => Some(Some((**question).clone())),
            Event::TurnOver { .. } => Some(None),
            _ => None,
        })
        .await
    }

    pub async fn question(&mut self) -> Question {
        self.next_question().await.unwrap_or_else(|| panic!("nothing was asked: {:#?}", self.items()))
    }

    pub async fn card(&mut self) -> (QuestionId, CallCard) {
        match self.question().await {
            Question { id, ask: Ask::Call(card), .. } => (id, *card),
            other => panic!("not a card: {other:?}"),
        }
    }

    pub async fn answer(&self, question: QuestionId, answer: Answer) {
        self.request(Request::Answer { question, answer }).await;
    }

    /// Answers the next card, and gives the code of its reason.
    pub async fn answer_card(&mut self, answer: Answer) -> String {
        let (id, card) = self.card().await;
        self.answer(id, answer).await;
        card.reason.code
    }

    /// Waits for the turn's end, with no further question.
    pub async fn end(&mut self) -> TurnEnd {
        assert_eq!(self.next_question().await, None);
        match self.items().pop().unwrap().body {
            ItemBody::End { end, .. } => end,
            other => panic!("the turn ended with {other:?}"),
        }
    }

    /// The conversation as the events have built it.
    pub fn items(&self) -> Vec<Item> {
        let items = self
            .heard
            .iter()
            .filter_map(|event| if let Event::Item { item, .. } = event { Some(item) } else { None });
        let latest: std::collections::BTreeMap<_, _> =
            items.map(|item| (item.id, (**item).clone())).collect();
        latest.into_values().collect()
    }

    pub fn calls(&self) -> Vec<CallView> {
        calls_in(self.items())
    }

    pub fn outcomes(&self) -> Vec<CallOutcome> {
        self.calls().iter().map(|call| call.outcome).collect()
    }

    /// The conversation as it opens from the store.
    pub async fn reopen(&mut self, conversation: &str) -> Vec<Item> {
        self.request(Request::OpenConversation { conversation: None }).await;
        self.request(Request::OpenConversation { conversation: Some(conversation.into()) }).await;
        while let Ok(numbered) = self.events.try_recv() {
            self.heard.push(numbered.event);
        }
        self.conversation = Some(conversation.into());
        let page = |event: &Event| {
            if let Event::Snapshot { snapshot } = event { Some(snapshot.page.clone()) } else { None }
        };
        self.heard.iter().rev().find_map(page).unwrap().items
    }

    /// Every event and both exports.
    pub fn everything_shown(&self) -> String {
        let exports = [ExportFormat::Markdown, ExportFormat::Json]
            .map(|format| self.host.export(&self.id(), format).unwrap());
        let streamed = self.heard.iter().filter_map(|event| {
            if let Event::Delta { delta, .. } = event { Some(&*delta.text) } else { None }
        });
        format!("{}\n{}\n{}", json!(self.heard), streamed.collect::<String>(), exports.join("\n"))
    }
}

pub fn calls_in(items: Vec<Item>) -> Vec<CallView> {
    items
        .into_iter()
        .filter_map(|item| if let ItemBody::Call(call) = item.body { Some(call) } else { None })
        .collect()
}

pub fn allow() -> Answer {
    Answer::Allow { arguments: None, rule: None }
}

pub fn deny() -> Answer {
    Answer::Deny { note: None }
}

pub fn done() -> Say {
    Say::text("Done.")
}

pub fn write(path: &str) -> (&'static str, Value) {
    ("write_file", json!({ "path": path, "content": "hello\n" }))
}

pub fn echo(text: &str) -> (&'static str, Value) {
    ("fx_echo", json!({ "text": text }))
}

/// A read-only call that never returns.
pub fn hang() -> (&'static str, Value) {
    ("fx_sleep", json!({ "ms": 600_000 }))
}

#[track_caller]
pub fn limit_code(end: TurnEnd) -> String {
    let TurnEnd::Limit { problem } = end else { panic!("not a limit: {end:?}") };
    problem.code
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
