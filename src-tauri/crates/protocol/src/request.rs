//! What a front end can ask for. Requests about servers and trust concern the project on show.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Answer, CallDetail, ChangesReply, ChangesRequest, ComposeReply, ComposeRequest, ConversationId,
    EditingReply, EditingRequest, ExportFormat, ExtrasReply, ExtrasRequest, HistoryReply, HistoryRequest,
    ItemId, LocalProvider, LogLine, Page, PinReply, PinRequest, ProviderDraft, QuestionId, Rule, RuleId,
    SavedApproval, SavedTrust, SignInMethod, ToolHit, ToolOutput, ToolView, TrustAnswer,
};

/// Each is answered with `Reply::Done` unless it names a reply. It has no `Debug`, because some carry secrets.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Shows a project, or none.
    OpenProject {
        folder: Option<String>,
    },
    /// Stops the turns and servers of the project on show, and shows none.
    CloseProject,
    /// `folder` is the project whose dialog was answered.
    AnswerTrust {
        folder: String,
        answer: TrustAnswer,
    },
    /// Opens the dialog again for what was skipped.
    ReviewTrust,
    Revoke {
        server: String,
    },
    /// Replies `SavedTrust`.
    SavedTrust,
    ForgetApproval {
        approval: SavedApproval,
    },
    ForgetDenial {
        name: String,
    },

    /// Replies `Tools`.
    Tools {
        server: String,
    },
    /// Replies `Hits`.
    SearchTools {
        query: String,
        limit: u32,
    },
    /// The user's own act, so it passes no gate. Replies `Output`.
    RunTool {
        server: String,
        tool: String,
        arguments: Value,
    },
    RestartServer {
        server: String,
    },
    /// Replies `Log`.
    ServerLog {
        server: String,
    },
    /// Keeps a value for a variable that this server lacks.
    SetVariable {
        server: String,
        name: String,
        value: String,
    },
    /// The user began to type, so the servers that this project used lately start.
    WarmUp,

    /// Begins a sign-in, which the server's view then follows.
    SignIn {
        server: String,
        method: SignInMethod,
    },
    PasteRedirect {
        server: String,
        url: String,
    },
    CancelSignIn {
        server: String,
    },
    SignOut {
        server: String,
    },

    /// Shows a conversation, or a new chat.
    OpenConversation {
        conversation: Option<ConversationId>,
    },
    /// Replies `Page`.
    EarlierItems {
        conversation: ConversationId,
        before: ItemId,
    },
    /// Starts a turn, or joins the one that runs. With no conversation it makes and shows one. Replies `Text`: its id.
    SendMessage {
        conversation: Option<ConversationId>,
        text: String,
    },
    /// Goes on with no new message, after a limit, a failure or an interruption.
    Continue {
        conversation: ConversationId,
    },
    Stop {
        conversation: ConversationId,
    },
    Answer {
        question: QuestionId,
        answer: Answer,
    },
    /// The unmasked arguments of a call that waits for approval. Replies `Json`.
    CallArguments {
        question: QuestionId,
    },
    /// Replies `CallDetail`.
    CallDetail {
        conversation: ConversationId,
        item: ItemId,
    },
    /// Replies `Text`.
    Export {
        conversation: ConversationId,
        format: ExportFormat,
    },

    /// The host gives the rule its id and, if it allows, the server's fingerprint.
    AddRule {
        rule: Rule,
    },
    RemoveRule {
        id: RuleId,
    },
    /// Has only the settings that change, so that it cannot undo a change that its sender has yet to hear of.
    SaveSettings {
        #[ts(type = "Partial<Omit<Settings, 'limits'>> & { limits?: Partial<Limits> }")]
        settings: Value,
    },

    SaveProvider {
        provider: ProviderDraft,
    },
    ForgetKey {
        provider: String,
    },
    /// Replies `Names`.
    ListModels {
        provider: ProviderDraft,
    },
    /// Sends the model a few words, and saves nothing.
    TestModel {
        provider: ProviderDraft,
        model: String,
    },
    /// `model` is `provider:model`. It holds from each conversation's next turn.
    ChooseModel {
        model: String,
    },
    /// Replies `LocalProviders`.
    FindLocalProviders,
    /// Answers `ProjectView::model_import`. `base_url` is the address that was shown.
    ImportModel {
        base_url: String,
        accept: bool,
    },

    // These have files of their own. On the wire they look like the rest.
    #[serde(untagged)]
    Changes(ChangesRequest),
    #[serde(untagged)]
    Compose(ComposeRequest),
    #[serde(untagged)]
    Editing(EditingRequest),
    #[serde(untagged)]
    Extras(ExtrasRequest),
    #[serde(untagged)]
    History(HistoryRequest),
    #[serde(untagged)]
    Pin(PinRequest),
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Reply {
    Done,
    Text(String),
    Json(Value),
    Names(Vec<String>),
    SavedTrust(SavedTrust),
    Tools(Vec<ToolView>),
    Hits(Vec<ToolHit>),
    Output(ToolOutput),
    Log(Vec<LogLine>),
    Page(Page),
    CallDetail(CallDetail),
    LocalProviders(Vec<LocalProvider>),
    #[serde(untagged)]
    Changes(ChangesReply),
    #[serde(untagged)]
    Compose(ComposeReply),
    #[serde(untagged)]
    Editing(EditingReply),
    #[serde(untagged)]
    Extras(ExtrasReply),
    #[serde(untagged)]
    History(HistoryReply),
    #[serde(untagged)]
    Pin(PinReply),
}
