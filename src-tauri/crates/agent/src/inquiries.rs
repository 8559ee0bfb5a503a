//! Puts a server's question to the user, and with their leave to their model.

use std::sync::Arc;

use berth_config::Secrets;
use berth_llm::{Finish, Message, Model, Part, Prompt, Streamed};
use berth_mcp::{Asker, Inquiry, Response};
use berth_protocol::{Answer, Ask, SampleMessage, Usage, Wish};
use futures::FutureExt;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::Attendance;
use crate::history::text_tokens;
use crate::masking::Mask;
use crate::output::Output;
use crate::turn::Turn;

/// Providers count tokens only at the end, so an answer is cut by its length.
const BYTES_PER_TOKEN: usize = 4;

impl Turn {
    /// Asks in this conversation. With nobody there, the pool's own asker answers.
    pub(crate) fn asker(&self) -> Option<Asker> {
        let (journal, clock, model) = (self.journal.clone(), self.clock.clone(), self.setup.model.clone());
        let ask = move |server: String, inquiry: Inquiry| {
            let (journal, clock, model) = (journal.clone(), clock.clone(), model.clone());
            let answering = async move {
                let _pause = clock.pause();
                let ask = |ask, real| journal.front.ask(ask, real);
                let (response, usage) =
                    answer_server(server, inquiry, ask, Some(&model), &journal.secrets()).await;
                journal.count(&usage);
                response
            };
            answering.boxed()
        };
        matches!(self.setup.attendance, Attendance::Attended)
            .then(|| Asker { place: self.journal.conversation.clone(), ask: Arc::new(ask) })
    }
}

/// `ask` is as [`crate::Front::ask`]. For a link, its second argument is the unmasked address.
pub async fn answer_server(
    server: String,
    inquiry: Inquiry,
    ask: impl FnOnce(Ask, Value) -> oneshot::Receiver<Answer>,
    model: Option<&Model>,
    secrets: &Secrets,
) -> (Response, Usage) {
    let ask = |wish, real| ask(Ask::Server { server, wish }, real);
    let answer = match inquiry {
        Inquiry::Form { message, schema } => {
            ask(Wish::Form { message: message.masked(secrets), schema: schema.masked(secrets) }, Value::Null)
        }
        Inquiry::Link { message, url, waits } => {
            let [message, shown, host] = [message.as_str(), url.as_str(), url.host_str().unwrap_or_default()]
                .map(|text| secrets.mask(text).into_owned());
            ask(Wish::Link { message, url: shown, host, waits }, url.as_str().into())
        }
        Inquiry::Sample { system, messages: given, max_tokens } => {
            let Some(model) = model else {
                return (Response::Failed("No model is set up.".into()), Usage::default());
            };
            // The model is sent what the user is shown, so both are masked.
            let system = system.masked(secrets);
            let (mut shown, mut messages) = (Vec::new(), Vec::new());
            for (is_assistant, content) in given {
                let mut output = Output::of(content, &CancellationToken::new()).await;
                output.text.mask(secrets);
                shown.push(SampleMessage { is_assistant, content: output.view(usize::MAX, None) });
                messages.push(message_of(is_assistant, output));
            }
            let wish = Wish::Sample {
                model: model.name().into(),
                max_tokens,
                system: system.clone(),
                messages: shown,
            };
            return match ask(wish, Value::Null).await {
                Ok(Answer::Allow { .. }) => sample(model, &system, &messages, max_tokens).await,
                _ => (Response::Decline, Usage::default()),
            };
        }
    };
    let response = match answer.await {
        Ok(Answer::Allow { arguments: Some(Value::Object(values)), .. }) => Response::Accept(values),
        Ok(Answer::Allow { .. }) => Response::Accept(serde_json::Map::new()),
        Ok(Answer::Deny { .. }) => Response::Decline,
        Err(_) => Response::Cancel,
    };
    (response, Usage::default())
}

fn message_of(is_assistant: bool, Output { text, images, .. }: Output) -> Message {
    if is_assistant {
        return Message::Assistant(berth_llm::Answer { text, ..berth_llm::Answer::default() });
    }
    let images = images.into_iter().map(|(media_type, data)| Part::Image { media_type, data });
    Message::User { parts: (!text.is_empty()).then(|| Part::text(text)).into_iter().chain(images).collect() }
}

async fn sample(model: &Model, system: &str, messages: &[Message], max_tokens: u32) -> (Response, Usage) {
    let limit = (max_tokens as usize).saturating_mul(BYTES_PER_TOKEN);
    let (mut streamed, enough) = (String::new(), CancellationToken::new());
    let answering = model.complete(Prompt { system, tools: &[], messages }, |piece| {
        match piece {
            Streamed::Text(text) => streamed += text,
            Streamed::Retrying { .. } => streamed.clear(),
            Streamed::Reasoning(_) => {}
        }
        if streamed.len() > limit {
            enough.cancel();
        }
    });
    let answered = enough.run_until_cancelled(answering).await;
    let (mut text, finish, usage) = match answered {
        Some(Ok(answer)) => (answer.text, answer.finish, answer.usage),
        // The provider's own words may name the user's account or address.
        Some(Err(error)) => {
            tracing::warn!("Sampling failed. {error}");
            return (Response::Failed("The user's model did not answer.".into()), Usage::default());
        }
        None => {
            let usage = Usage { output_tokens: text_tokens(&streamed), ..Usage::default() };
            (streamed, Finish::Length, usage)
        }
    };
    let is_cut = finish == Finish::Length || text.len() > limit;
    text.truncate(text.floor_char_boundary(limit));
    (Response::Sampled { model: model.name().into(), text, is_cut }, usage)
}
