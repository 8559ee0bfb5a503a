//! A system notification when a chat that the user is not looking at needs an answer.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Mutex;

use berth_host::Host;
use berth_protocol::{ConversationId, Event, QuestionId};
use tauri::{AppHandle, Manager, State, Wry};
use tauri_plugin_notification::{ActionPerformed, Notification, NotificationExt};

use crate::window;

const CONVERSATION: &str = "conversation";

/// What a notification says, in the page's language.
#[derive(Default)]
pub struct Wording(Mutex<String>);

#[tauri::command]
pub fn word_notifications(wording: State<'_, Wording>, waiting: String) {
    *wording.0.lock().expect("nothing panics under this lock") = waiting;
}

/// A chat has one notification, however many questions it asks at once, and loses it with the last answer.
#[derive(Default)]
pub struct Notifier {
    asking: HashMap<QuestionId, ConversationId>,
    shown: HashMap<ConversationId, i32>,
}

impl Notifier {
    pub fn follow(&mut self, app: &AppHandle, event: &Event) {
        match event {
            Event::Question { question } if !question.conversation.is_empty() => {
                if let Err(error) = self.asked(app, question.id, &question.conversation) {
                    tracing::warn!("could not show a notification: {error}");
                }
            }
            Event::QuestionClosed { id } => self.closed(app, *id),
            _ => {}
        }
    }

    fn asked(&mut self, app: &AppHandle, question: QuestionId, chat: &str) -> Result<(), Box<dyn Error>> {
        self.asking.insert(question, chat.to_owned());
        let host = app.state::<Host>();
        if self.shown.contains_key(chat) || (host.is_on_show(chat) && window::has_focus(app)) {
            return Ok(());
        }
        let id = i32::try_from(question)?;
        let body = app.state::<Wording>().0.lock().expect("nothing panics under this lock").clone();
        // Linux reads a body as markup, so the user's own words go only in the title.
        let notification = service(app)?.builder().id(id).title(host.conversation(chat)?.title).body(body);
        notification.extra(CONVERSATION, chat).show()?;
        self.shown.insert(chat.to_owned(), id);
        Ok(())
    }

    fn closed(&mut self, app: &AppHandle, question: QuestionId) {
        if let Some(chat) = self.asking.remove(&question)
            && self.asking.values().all(|other| *other != chat)
            && let Some(id) = self.shown.remove(&chat)
        {
            let app = app.clone();
            // It waits for the desktop's service, which the page's events must not.
            tauri::async_runtime::spawn_blocking(move || app.notification().remove_active(vec![id]));
        }
    }
}

/// The plugin is added at first use, which keeps its script out of the page and its cost out of the launch.
fn service(app: &AppHandle) -> Result<&Notification<Wry>, Box<dyn Error>> {
    if app.try_state::<Notification<Wry>>().is_none() {
        app.plugin(tauri_plugin_notification::init())?;
        let handle = app.clone();
        app.notification().on_action(move |action| on_click(&handle, action))?;
    }
    Ok(app.notification())
}

fn on_click(app: &AppHandle, action: &ActionPerformed) {
    window::come_forward(app);
    if let Some(chat) = action.notification().and_then(|clicked| clicked.extra().get(CONVERSATION)) {
        window::tell_page(app, "go-to-conversation", chat);
    }
}
