//! Questions to the user are state, so they survive a reload of the page. A dropped question means no.

use berth_protocol::{Answer, Ask, ConversationId, Event, HostError, Question, QuestionId};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{Host, Result};

pub struct OpenQuestion {
    pub question: Question,
    /// Unmasked, for Edit.
    real_arguments: Value,
    answer: oneshot::Sender<Answer>,
}

impl Host {
    pub(crate) fn ask(
        &self,
        conversation: ConversationId,
        ask: Ask,
        real_arguments: Value,
    ) -> oneshot::Receiver<Answer> {
        let (answer, from_user) = oneshot::channel();
        let mut state = self.0.state.lock();
        state.questions_asked += 1;
        let id = state.questions_asked;
        let question = Question { id, conversation, ask };
        state.emit(&Event::Question { question: Box::new(question.clone()) });
        state.questions.insert(id, OpenQuestion { question, real_arguments, answer });

        let (mut to_turn, receiver) = oneshot::channel();
        let host = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                // If the turn has just stopped, the answer no longer matters.
                answer = from_user => drop(answer.map(|answer| to_turn.send(answer))),
                () = to_turn.closed() => drop(host.close_question(id)),
            }
        });
        receiver
    }

    pub(crate) fn answer(&self, id: QuestionId, answer: Answer) -> Result {
        let open = self.close_question(id).ok_or(HostError::QuestionGone)?;
        open.answer.send(answer).map_err(|_| HostError::QuestionGone.into())
    }

    pub(crate) fn real_arguments(&self, id: QuestionId) -> Result<Value> {
        Ok(self.0.state.lock().questions.get(&id).ok_or(HostError::QuestionGone)?.real_arguments.clone())
    }

    pub(crate) fn close_question(&self, id: QuestionId) -> Option<OpenQuestion> {
        let mut state = self.0.state.lock();
        let open = state.questions.remove(&id)?;
        state.emit(&Event::QuestionClosed { id });
        Some(open)
    }
}
