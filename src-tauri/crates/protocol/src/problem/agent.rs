use serde::Serialize;
use ts_rs::TS;

use super::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum AgentError {
    #[error(
        "The history in {path} is damaged ({detail}). Quit Berth everywhere and start it again. It then checks the file, and sets it aside if it cannot be used."
    )]
    HistoryDamaged { path: String, detail: String },
    #[error(
        "The history was damaged, so Berth has started a new one. The old one is kept as {path}. Check your approval rules in Settings, since they were in it too."
    )]
    HistorySetAside { path: String },
    #[error("The history in {path} was written by a newer version of Berth. Update Berth to open it.")]
    HistoryTooNew { path: String },
    #[error(
        "Berth cannot use the history in {path}: {detail}. Check the disk's free space and the folder's permissions."
    )]
    HistoryUnusable { path: String, detail: String },
    #[error("There is no conversation with the id {id}.")]
    NoSuchConversation { id: String },
    #[error(
        "Another Berth process is running a turn in this conversation. Wait for it to end, or start a new chat."
    )]
    ConversationBusy,
    #[error("This conversation has no call with the id {item}.")]
    NoSuchCall { item: i64 },

    // Why a turn ended.
    #[error("The turn reached its limit of {steps} steps.")]
    StepLimit { steps: u32 },
    #[error("The turn reached its limit of {seconds} seconds.")]
    TimeLimit { seconds: u64 },
    #[error("The turn reached its limit of {tokens} tokens.")]
    TokenLimit { tokens: u64 },
    #[error("The turn reached its cost limit of ${cost_usd}.")]
    CostLimit { cost_usd: f64 },
    #[error("The turn reached its limit of {calls} calls of {tool}.")]
    CallLimit { tool: String, calls: u32 },
    #[error("The same call of {tool} failed three times running, so the turn was stopped.")]
    RepeatedFailure { tool: String },
    #[error("The answer was cut off at the model's limit on output. Continue to get the rest.")]
    AnswerCutOff,
    #[error("The model or its provider declined to answer. Reword the message, or choose another model.")]
    AnswerDeclined,
    #[error("The model gave an empty answer. Continue to ask it again, or choose another model.")]
    AnswerEmpty,

    // What a turn is waiting for.
    #[error("Waiting for servers to start.")]
    WaitingForServers,
    #[error("Waiting for {server} to start.")]
    WaitingForServer { server: String },
    #[error("Summarising the earlier turns, which no longer fit in the model's context.")]
    Summarising,
    #[error("Checking the calls with the Auto model.")]
    Classifying,
    #[error("Asking the model again in {seconds} s (retry {attempt}). {cause}")]
    AskingAgain { attempt: u32, seconds: u64, cause: Box<Problem> },

    // Why a call asks.
    #[error("This tool is not marked read-only, so it may change something.")]
    NotReadOnly,
    #[error(
        "{tool} changed, so it is neither read-only nor allowed by your rules until you have seen how. \
         Review it in the window, or run `berth mcp approve {server}`."
    )]
    ToolChanged { server: String, tool: String },
    #[error("One of your rules says to ask before this call.")]
    RuleAsks { rule: i64 },
    #[error("This call may reach into {folder}, which one of your rules restricts.")]
    RuleFolderReached { rule: i64, folder: String },
    #[error("Your rule allows this tool {calls} times a turn, and those are used up.")]
    RuleUsedUp { rule: i64, calls: u32 },
    #[error("The arguments hold a secret that this tool was not given: {names}.")]
    ArgumentsHoldSecret { names: String },
    #[error("This call names {path}, which may hold secrets.")]
    TouchesSecretFile { path: String },
    #[error("This call may write to {path}, which decides what Git or Berth runs.")]
    TouchesProtectedFile { path: String },
    #[error("Auto did not allow this call. {detail}")]
    ClassifierDoubts { detail: String },
    #[error("Auto got no clear verdict on this call, so it is yours to decide.")]
    ClassifierUnclear,
    #[error("Auto could not check this call. {cause}")]
    ClassifierFailed { cause: Box<Problem> },

    // Why a call did not run, or gave no result.
    #[error("No tool named {name} is available.")]
    NoSuchTool { name: String },
    #[error("The arguments are not a JSON object: {detail}.")]
    ArgumentsNotJson { detail: String },
    #[error("The arguments do not fit the tool's schema: {detail}.")]
    ArgumentsInvalid { detail: String },
    #[error("The call was not run, because the answer that asked for it was cut short.")]
    CallCutOff,
    #[error("One of the user's rules denies this call.")]
    RuleDenies { rule: i64 },
    #[error("{tool} is denied by --deny-tool.")]
    FlagDenies { tool: String },
    #[error(
        "{tool} needs approval, and nobody can be asked in a headless run. Pass --allow-tool {tool} to allow it."
    )]
    FlagNeeded { tool: String },
    #[error("{detail} Only a person can allow that, in the window: --allow-tool does not.")]
    PersonNeeded { detail: String },
    #[error("The user denied this call.")]
    UserDenied,
    #[error("The user denied this call, and said: {note}")]
    UserDeniedWithNote { note: String },
    #[error("The call was cancelled before it ran.")]
    CallNotStarted,
    #[error("The call was cancelled while it ran. It may have taken effect in part.")]
    CallStopped,
    #[error(
        "{server} did not answer within {seconds} s, so the call was cancelled. It may have taken effect in part."
    )]
    CallTimedOut { server: String, seconds: u64 },
    #[error(
        "{server} went away during the call: outcome unknown. Check whether it took effect before repeating it."
    )]
    CallOutcomeUnknown { server: String },
    #[error("The user must sign in to {server} before its tools can be used. {reason}")]
    CallNeedsSignIn { server: String, reason: String },
    #[error(
        "The call was interrupted: Berth ended while it ran, so it may or may not have taken effect. Check before repeating it."
    )]
    CallInterrupted,
    #[error("The call was interrupted: Berth ended before it ran.")]
    CallInterruptedEarly,
    #[error("The tool ran, but its result was withheld from the model because it holds a secret: {names}.")]
    ResultWithheld { names: String },

    #[error("\"{text}\" is not a full path to a folder.")]
    RuleBadFolder { text: String },
    #[error("\"{text}\" is not a host. Write one such as example.com or localhost:3000.")]
    RuleBadHost { text: String },
    #[error(
        "\"{text}\" cannot be a command prefix. Write the first words of one plain command, such as git status."
    )]
    RuleBadPrefix { text: String },
}
