// Written by `cargo test -p berth-protocol`. Do not edit.

export type AgentError = { "code": "history_damaged", path: string, detail: string, } | { "code": "history_set_aside", path: string, } | { "code": "history_too_new", path: string, } | { "code": "history_unusable", path: string, detail: string, } | { "code": "no_such_conversation", id: string, } | { "code": "conversation_busy" } | { "code": "no_such_call", item: number, } | { "code": "step_limit", steps: number, } | { "code": "time_limit", seconds: number, } | { "code": "token_limit", tokens: number, } | { "code": "cost_limit", cost_usd: number, } | { "code": "call_limit", tool: string, calls: number, } | { "code": "repeated_failure", tool: string, } | { "code": "answer_cut_off" } | { "code": "answer_declined" } | { "code": "answer_empty" } | { "code": "waiting_for_servers" } | { "code": "waiting_for_server", server: string, } | { "code": "summarising" } | { "code": "classifying" } | { "code": "asking_again", attempt: number, seconds: number, cause: Problem, } | { "code": "not_read_only" } | { "code": "tool_changed", server: string, tool: string, } | { "code": "rule_asks", rule: number, } | { "code": "rule_folder_reached", rule: number, folder: string, } | { "code": "rule_used_up", rule: number, calls: number, } | { "code": "arguments_hold_secret", names: string, } | { "code": "touches_secret_file", path: string, } | { "code": "touches_protected_file", path: string, } | { "code": "classifier_doubts", detail: string, } | { "code": "classifier_unclear" } | { "code": "classifier_failed", cause: Problem, } | { "code": "no_such_tool", name: string, } | { "code": "arguments_not_json", detail: string, } | { "code": "arguments_invalid", detail: string, } | { "code": "call_cut_off" } | { "code": "rule_denies", rule: number, } | { "code": "flag_denies", tool: string, } | { "code": "flag_needed", tool: string, } | { "code": "person_needed", detail: string, } | { "code": "user_denied" } | { "code": "user_denied_with_note", note: string, } | { "code": "call_not_started" } | { "code": "call_stopped" } | { "code": "call_timed_out", server: string, seconds: number, } | { "code": "call_outcome_unknown", server: string, } | { "code": "call_needs_sign_in", server: string, reason: string, } | { "code": "call_interrupted" } | { "code": "call_interrupted_early" } | { "code": "result_withheld", names: string, } | { "code": "rule_bad_folder", text: string, } | { "code": "rule_bad_host", text: string, } | { "code": "rule_bad_prefix", text: string, };

export type AllowedBy = { "type": "read_only" } | { "type": "user", edited: boolean, } | { "type": "rule", id: number, } | { "type": "flag" } | { "type": "classifier", reason: string, };

export type Answer = { "type": "allow", arguments: JsonValue | null, rule: NewRule | null, } | { "type": "deny", note: string | null, };

export type Api = "chat" | "responses" | "anthropic" | "gemini";

export type AppError = { "code": "view_missing" } | { "code": "view_not_html", uri: string, } | { "code": "view_too_large", limit_mib: number, } | { "code": "view_addresses_too_many", limit: number, } | { "code": "view_window_failed", detail: string, } | { "code": "view_closed" } | { "code": "view_tool_refused", server: string, tool: string, } | { "code": "view_result_withheld", names: string, } | { "code": "view_requests_too_many", limit: number, } | { "code": "view_request_too_large", limit_kib: number, } | { "code": "view_request_unreadable", detail: string, };

export type ApprovalMode = "manual" | "auto";

export type Ask = { "type": "call" } & CallCard | { "type": "send_secret", item: number, server: string | null, tool: string, secret_names: Array<string>, } | { "type": "server", server: string, wish: Wish, } | { "type": "view", server: string, tool: string, wish: ViewWish, };

/**
 * Something that goes to the model with a message. It is not masked.
 */
export type Attachment = { "type": "text", name: string, text: string, } | { "type": "image", name: string, media_type: string, data: string, };

/**
 * What a conversation shows of an attachment that was sent.
 */
export type AttachmentLabel = { name: string, is_image: boolean, };

export type CallCard = { item: number, 
/**
 * Absent for a built-in tool.
 */
server: string | null, tool: string, title: string, 
/**
 * Whole. `Request::CallArguments` gives the unmasked values for editing.
 */
arguments: JsonValue, reason: Problem, read_only: boolean, change: FileChange | null, 
/**
 * What a rule made from this call could be limited to, narrowest first.
 */
conditions: Array<Condition>, 
/**
 * False when the call would ask again whatever the rules say.
 */
can_make_rule: boolean, };

export type CallDetail = { arguments: JsonValue, change: FileChange | null, output: ToolOutput | null, };

export type CallOutcome = "open" | "ok" | "failed" | "denied" | "cancelled" | "timed_out" | "unknown" | "interrupted" | "needs_sign_in";

export type CallView = { 
/**
 * The server's id. Absent for a built-in tool, or a name that no tool has.
 */
server: string | null, tool: string, title: string, 
/**
 * The arguments on one short line. `Request::CallDetail` gives the rest.
 */
summary: string, outcome: CallOutcome, allowed_by: AllowedBy | null, problem: Problem | null, duration_ms: number | null, 
/**
 * Its tool has a view, and there is a result to show in it.
 */
has_view?: boolean, };

/**
 * Every kind of problem. Codes are unique across the kinds.
 */
export type Cause = AgentError | ConfigError | AppError | ChangesError | ComposeError | EditingError | ExtrasError | HistoryError | PinError | HostError | ModelError | ServerError | SignInError;

export type ChangeDiff = { lines: Array<DiffLine>, hidden: HiddenDiff | null, 
/**
 * Before and after, in octal, if they differ.
 */
modes: [string, string] | null, };

export type ChangeKind = "created" | "edited" | "deleted" | "renamed";

export type ChangeOrigin = "turn" | "undo" | "redo";

/**
 * What one turn, or one undo, changed.
 */
export type ChangeSet = { id: number, origin: ChangeOrigin, conversation: string, 
/**
 * The turn's trace id. An undo has that of the turn that it concerns.
 */
turn: string, at_ms: number, 
/**
 * Its files are known only when it ends.
 */
running: boolean, 
/**
 * Why the files are not known, or may not all be this turn's work.
 */
problem: Problem | null, 
/**
 * The first of `file_count`.
 */
files: Array<ChangedFile>, file_count: number, all_undone: boolean, 
/**
 * The first of `uncovered_count`.
 */
uncovered: Array<UncoveredFile>, uncovered_count: number, };

export type ChangedFile = { 
/**
 * Within its set.
 */
id: number, 
/**
 * A folder's ends with `/`.
 */
path: string, kind: ChangeKind, renamed_from: string | null, undone: boolean, };

export type ChangesError = { "code": "undo_recording" } | { "code": "undo_home_folder" } | { "code": "undo_folder_too_large", files: number, seconds: number, } | { "code": "undo_folder_unreadable", detail: string, } | { "code": "undo_interrupted" } | { "code": "undo_overlapped" } | { "code": "undo_store_failed", path: string, detail: string, } | { "code": "undo_no_folder" } | { "code": "undo_gone" } | { "code": "undo_while_running" } | { "code": "undo_file_changed", path: string, } | { "code": "undo_file_blocked", path: string, } | { "code": "undo_folder_not_empty", path: string, } | { "code": "undo_not_a_folder", path: string, folder: string, } | { "code": "undo_file_failed", path: string, detail: string, };

export type ChangesReply = { "type": "change_sets", "value": Array<ChangeSet> } | { "type": "change_diff", "value": ChangeDiff } | { "type": "undo_plan", "value": Array<PlannedFile> } | { "type": "undone", "value": Undone };

/**
 * These concern the project on show.
 */
export type ChangesRequest = { "type": "change_sets", conversation: string | null, } | { "type": "change_diff", set: number, file: number, } | { "type": "plan_undo", set: number, file: number | null, } | { "type": "undo", set: number, files: Array<ConfirmedFile>, };

/**
 * A conversation, or a project's new chat.
 */
export type ChatPlace = { project: string | null, conversation: string | null, };

export type ComposeError = { "code": "attachment_unsupported", name: string, } | { "code": "attachment_too_large", name: string, limit_mib: number, } | { "code": "attachment_unreadable", name: string, detail: string, } | { "code": "attachment_outside", name: string, } | { "code": "attachment_secret", name: string, } | { "code": "too_many_attachments", limit: number, } | { "code": "no_such_message" } | { "code": "turn_running" };

export type ComposeReply = { "type": "attachment", "value": Attachment } | { "type": "unsent", "value": Unsent } | { "type": "context_limit", "value": number | null };

export type ComposeRequest = { "type": "submit", conversation: string | null, text: string, attachments: Array<Attachment>, 
/**
 * Holds the first step until the servers whose tools are unknown have started.
 */
wait_for_servers: boolean, } | { "type": "resend", conversation: string, item: number, text: string | null, } | { "type": "sent_text", conversation: string, item: number, } | { "type": "sent_image", conversation: string, item: number, position: number, } | { "type": "attach_data", name: string, data: string, } | { "type": "attach_project_file", path: string, } | { "type": "find_files", query: string, } | { "type": "load_unsent", place: ChatPlace, } | { "type": "save_unsent", place: ChatPlace, text: string, attachments: Array<Attachment> | null, } | { "type": "context_limit" };

export type Condition = { "type": "paths_under", folder: string, } | { "type": "urls_on", host: string, } | { "type": "command_prefix", prefix: string, };

/**
 * `at` is a path with a line number, as in `/home/me/shop/.mcp.json:7`.
 */
export type ConfigError = { "code": "home_unknown" } | { "code": "home_not_absolute", value: string, } | { "code": "project_not_a_folder", path: string, } | { "code": "config_file_missing", file: string, } | { "code": "config_file_unreadable", file: string, detail: string, } | { "code": "config_file_unwritable", file: string, detail: string, } | { "code": "config_file_not_regular", file: string, } | { "code": "config_file_too_large", file: string, limit_kib: number, } | { "code": "config_file_encoding", file: string, line: number, } | { "code": "config_file_outside_project", file: string, } | { "code": "config_not_watched", folder: string, detail: string, } | { "code": "toml_invalid", file: string, line: number, column: number, detail: string, } | { "code": "toml_wrong_type", file: string, key: string, } | { "code": "toml_timeout_ignored", file: string, } | { "code": "env_line_invalid", file: string, line: number, } | { "code": "env_reference_kept", file: string, line: number, variable: string, } | { "code": "mcp_syntax", file: string, line: number, column: number, detail: string, } | { "code": "mcp_too_deep", file: string, line: number, limit: number, } | { "code": "mcp_too_many_servers", file: string, limit: number, } | { "code": "mcp_not_an_object", file: string, line: number, } | { "code": "mcp_unknown_key", at: string, key: string, } | { "code": "mcp_duplicate_key", at: string, key: string, } | { "code": "entry_bad_name", at: string, name: string, } | { "code": "entry_no_target", at: string, } | { "code": "entry_both_targets", at: string, } | { "code": "entry_unknown_type", at: string, value: string, } | { "code": "entry_type_mismatch", at: string, value: string, field: string, } | { "code": "entry_wrong_value", at: string, field: string, example: string, } | { "code": "entry_auth_on_stdio", at: string, } | { "code": "entry_auth_with_header", at: string, } | { "code": "entry_both_filters", at: string, } | { "code": "entry_empty_filter", at: string, field: string, } | { "code": "entry_bad_url", at: string, url: string, } | { "code": "entry_bad_header", at: string, header: string, } | { "code": "entry_too_long", at: string, limit_kib: number, } | { "code": "entry_unused_key", key: string, } | { "code": "entry_grant_ignored", key: string, } | { "code": "entry_unknown_placeholder", text: string, } | { "code": "env_file_variable_ignored", file: string, variable: string, } | { "code": "missing_variable", variable: string, } | { "code": "entry_needs_project" } | { "code": "entry_folder_missing", folder: string, } | { "code": "entry_not_found", server: string, } | { "code": "filter_not_allowed" } | { "code": "filter_disabled", pattern: string, } | { "code": "filter_unmatched", field: string, pattern: string, } | { "code": "trust_needed", server: string, } | { "code": "trust_denied", server: string, setting: string, } | { "code": "trust_policy_unreadable", file: string, } | { "code": "trust_old_setting", setting: string, } | { "code": "trust_row_invalid", file: string, } | { "code": "trust_answer_stale", name: string, } | { "code": "trust_shadowed", file: string, } | { "code": "caution_unpinned_package", package: string, } | { "code": "caution_path_outside", path: string, } | { "code": "caution_inline_script" } | { "code": "caution_plain_http" } | { "code": "caution_private_address", host: string, } | { "code": "caution_hidden_characters" } | { "code": "caution_replaces_own" } | { "code": "caution_values_changed", variables: string, } | { "code": "keychain_locked", detail: string, } | { "code": "keychain_unreachable" } | { "code": "vault_unreadable" } | { "code": "model_import_stale" };

/**
 * The user's yes for one file. It holds only while the file is as it was in the plan.
 */
export type ConfirmedFile = { id: number, seal: string, };

export type ConversationSummary = { id: string, 
/**
 * The project's folder.
 */
project: string | null, title: string, updated_ms: number, pinned: boolean, };

export type DiffKind = "same" | "removed" | "added";

export type DiffLine = { kind: DiffKind, text: string, };

/**
 * Text from the model that is not yet an item.
 */
export type Draft = { text: string, reasoning: string, };

export type EditingError = { "code": "edit_name_taken", name: string, file: string, } | { "code": "edit_name_invalid", name: string, } | { "code": "edit_address_invalid", name: string, } | { "code": "edit_needs_project" } | { "code": "edit_outdated", file: string, } | { "code": "edit_leaves_project", file: string, } | { "code": "edit_unsafe", file: string, } | { "code": "edit_mask_left", name: string, } | { "code": "tool_switched_off" } | { "code": "paste_has_no_server" } | { "code": "paste_too_large", limit_kib: number, } | { "code": "paste_syntax", line: number, column: number, detail: string, } | { "code": "paste_open_quote" } | { "code": "paste_needs_shell" } | { "code": "paste_bad_option", option: string, } | { "code": "import_outdated" } | { "code": "editor_file_unknown", file: string, } | { "code": "editor_not_started", file: string, };

export type EditingReply = { "type": "server_drafts", "value": Array<ServerDraft> } | { "type": "server_draft", "value": ServerDraft } | { "type": "imports", "value": Imports } | { "type": "server_memory", "value": { [key in string]: number } } | { "type": "sign_ins", "value": Array<SavedSignIn> };

export type EditingRequest = { "type": "read_pasted_servers", text: string, } | { "type": "draft_of_server", server: string, } | { "type": "add_servers", scope: Scope, servers: Array<ServerDraft>, } | { "type": "edit_server", server: string, fingerprint: string, draft: ServerDraft, } | { "type": "remove_server", server: string, } | { "type": "switch_server", server: string, on: boolean, } | { "type": "switch_tool", server: string, tool: string, on: boolean, } | { "type": "find_imports", clients: Array<OtherClient>, } | { "type": "import_servers", clients: Array<OtherClient>, keys: Array<string>, } | { "type": "server_memory" } | { "type": "other_sign_ins" } | { "type": "forget_sign_in", record: string, };

export type Effect = "allow" | "ask" | "deny";

export type Event = { "type": "snapshot", snapshot: Snapshot, } | { "type": "settings", settings: Settings, } | { "type": "models", models: ModelsView, } | { "type": "rules", rules: Array<Rule>, } | { "type": "problems", problems: Array<Problem>, } | { "type": "project", project: ProjectView, } | { "type": "conversation", summary: ConversationSummary, } | { "type": "conversations", conversations: Array<ConversationSummary>, has_older: boolean, } | { "type": "item", conversation: string, item: Item, } | { "type": "delta", conversation: string, delta: Draft, } | { "type": "draft_dropped", conversation: string, } | { "type": "turn", turn: TurnView, } | { "type": "turn_over", conversation: string, } | { "type": "question", question: Question, } | { "type": "question_closed", id: number, };

export type ExcerptPart = { text: string, matched: boolean, };

export type ExportFormat = "markdown" | "json";

export type ExtrasError = { "code": "task_left_running", server: string, } | { "code": "task_server_gone", server: string, } | { "code": "resource_too_large", mebibytes: number, };

export type ExtrasReply = { "type": "libraries", "value": { [key in string]: Library } };

export type ExtrasRequest = { "type": "libraries", server: string | null, } | { "type": "read_resource", server: string, uri: string, } | { "type": "follow_resource", server: string, uri: string, follow: boolean, } | { "type": "get_prompt", server: string, name: string, arguments: { [key in string]: string }, } | { "type": "complete_argument", server: string, of: Fillable, argument: string, arguments: { [key in string]: string }, } | { "type": "open_asked_link", question: number, } | { "type": "dismiss_question", question: number, };

export type FactKind = "runs" | "contacts" | "folder" | "env" | "env_file" | "header" | "sign_in";

export type FileChange = { path: string, diff: Array<DiffLine>, };

/**
 * A problem at a place in a file that the user can open.
 */
export type FileProblem = { file: string, line: number | null, severity: Severity, problem: Problem, };

/**
 * Something that takes arguments.
 */
export type Fillable = { "type": "prompt", name: string, } | { "type": "template", uri: string, };

export type HiddenDiff = "secret" | "binary" | "too_long";

export type HistoryError = { "code": "title_length", limit: number, } | { "code": "search_too_long", limit: number, };

export type HistoryReply = { "type": "found", "value": Array<SearchHit> };

export type HistoryRequest = { "type": "rename_conversation", conversation: string, title: string, } | { "type": "pin_conversation", conversation: string, pinned: boolean, } | { "type": "delete_conversation", conversation: string, } | { "type": "restore_conversation", conversation: string, } | { "type": "erase_conversation", conversation: string, } | { "type": "older_conversations" } | { "type": "search_history", text: string, } | { "type": "go_to_conversation", conversation: string, item: number | null, };

export type HostError = { "code": "unknown_server", name: string, known: Array<string>, } | { "code": "server_off", name: string, } | { "code": "nothing_to_revoke", name: string, } | { "code": "no_sign_in", name: string, } | { "code": "project_closed", folder: string, } | { "code": "conversation_elsewhere", folder: string | null, } | { "code": "message_empty" } | { "code": "message_too_large", limit_mib: number, } | { "code": "question_gone" } | { "code": "closing" } | { "code": "home_differs", home: string, shell_home: string, } | { "code": "debug_log_failed", path: string, detail: string, } | { "code": "link_refused", url: string, } | { "code": "browser_failed", detail: string, } | { "code": "export_failed", path: string, detail: string, };

/**
 * A server that another client has.
 */
export type ImportOffer = { 
/**
 * It changes with the entry, so that only what was shown is imported.
 */
key: string, client: OtherClient, 
/**
 * The name that it would get.
 */
name: string, 
/**
 * Where it would go.
 */
scope: Scope, 
/**
 * The command line or address, on one line.
 */
target: string, 
/**
 * Why it cannot be imported.
 */
obstacle: Problem | null, };

export type Imports = { offers: Array<ImportOffer>, 
/**
 * Files that were found but could not be read.
 */
problems: Array<Problem>, };

export type InstructionsCard = { file: string, text: string, seal: string, };

export type Item = { id: number, 
/**
 * The trace id of its turn.
 */
turn: string, at_ms: number, } & ({ "type": "user", text: string, attachments: Array<AttachmentLabel>, } | { "type": "assistant", text: string, reasoning: string, model: string, usage: Usage, duration_ms: number, } | { "type": "call" } & CallView | { "type": "summary", text: string, } | { "type": "end", end: TurnEnd, usage: Usage, });

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = { "type": "missing" } | { "type": "variable", name: string, } | { "type": "saved", store: TokenStore, };

export type Language = "system" | "en" | "zh";

/**
 * A server's resources and prompts.
 */
export type Library = { resources: Array<ResourceInfo>, prompts: Array<PromptInfo>, };

export type LibrarySummary = { resources: number, prompts: number, 
/**
 * Rises when the lists change.
 */
edition: number, 
/**
 * Rises when a resource that is followed changes.
 */
updates: number, };

/**
 * What one turn may use. Time spent waiting for the user does not count.
 */
export type Limits = { steps: number, 
/**
 * For a built-in tool. A server's calls follow its `tool_timeout_sec`.
 */
call_seconds: number, turn_seconds: number | null, tokens: number | null, cost_usd: number | null, calls_per_tool: number | null, };

/**
 * A model server found running on this computer.
 */
export type LocalProvider = { id: string, models: Array<string>, };

export type LogLine = { at_ms: number, source: LogSource, text: string, };

export type LogSource = "stderr" | "stdout" | "sent" | "received" | "server" | "host";

/**
 * `provider` is a provider's id, and `detail` its own words with the key masked.
 */
export type ModelError = { "code": "no_model" } | { "code": "model_name_invalid", name: string, } | { "code": "provider_unknown", provider: string, known: string, } | { "code": "provider_id_invalid", provider: string, } | { "code": "provider_address_invalid", provider: string, } | { "code": "model_key_missing", provider: string, variable: string, } | { "code": "model_key_invalid", provider: string, } | { "code": "model_key_needed", provider: string, base_url: string, } | { "code": "model_key_refused", provider: string, detail: string, } | { "code": "model_quota_spent", provider: string, detail: string, } | { "code": "model_rate_limited", provider: string, detail: string, } | { "code": "model_unavailable", provider: string, detail: string, } | { "code": "model_not_found", provider: string, detail: string, } | { "code": "model_request_refused", provider: string, detail: string, } | { "code": "model_unreachable", provider: string, base_url: string, detail: string, } | { "code": "model_reply_unreadable", provider: string, detail: string, } | { "code": "model_stream_cut", provider: string, } | { "code": "model_stalled", provider: string, seconds: number, } | { "code": "model_answer_endless", provider: string, megabytes: number, } | { "code": "model_too_many_tools", provider: string, count: number, limit: number, } | { "code": "context_overflow" };

/**
 * A model key in the project's `.env`, which is used only if the user imports it.
 */
export type ModelImport = { provider: string, variable: string, 
/**
 * Where the key and the conversation would be sent.
 */
base_url: string, };

export type ModelsView = { 
/**
 * True until the environment has been read for the first time.
 */
loading: boolean, 
/**
 * `provider:model`. Absent on a first run.
 */
current: string | null, 
/**
 * Why the current model cannot be used, such as a missing key.
 */
problem: Problem | null, providers: Array<ProviderView>, };

/**
 * An allow rule for the tool that a card asks about.
 */
export type NewRule = { reach: Reach, condition: Condition | null, max_per_turn: number | null, };

/**
 * Numbers rise by one within a subscription. A front end that sees a gap subscribes again.
 */
export type NumberedEvent = { number: number, event: Event, };

export type OtherClient = "claude-desktop" | "claude-code" | "cursor" | "vscode" | "codex";

export type OutputPart = { "type": "text", text: string, omitted_bytes: number, } | { "type": "json", value: JsonValue, } | { "type": "image", media_type: string, data: string, };

/**
 * The newest items of a conversation, or those before a given one, oldest first.
 */
export type Page = { items: Array<Item>, has_earlier: boolean, };

/**
 * How a script or a tool differs from what the user last saw.
 */
export type PinChange = { name: string, kind: PinChangeKind, 
/**
 * Empty if either version is too large or is not text.
 */
diff: Array<DiffLine>, };

export type PinChangeKind = "new" | "changed" | "removed";

export type PinError = { "code": "pin_changed", server: string, changed: string, } | { "code": "pin_not_stored", detail: string, } | { "code": "package_unresolved", package: string, detail: string, } | { "code": "package_not_fetched", package: string, detail: string, } | { "code": "package_not_kept", server: string, } | { "code": "tools_changed", server: string, tools: string, } | { "code": "tools_noticed", server: string, tools: string, } | { "code": "sandbox_unsupported" } | { "code": "sandbox_missing", package: string, } | { "code": "sandbox_failed", detail: string, } | { "code": "sandbox_holds_home", folder: string, };

export type PinReply = { "type": "tool_review", "value": ToolReview };

/**
 * Each concerns a server of the project on show.
 */
export type PinRequest = { "type": "tool_changes", server: string, } | { "type": "accept_tools", server: string, seal: string, } | { "type": "update_package", server: string, } | { "type": "set_server_options", server: string, options: ServerOptions, };

/**
 * A server's switches, and what each of them would act on.
 */
export type PinsView = { options: ServerOptions, 
/**
 * The package whose version can be kept.
 */
package: string | null, 
/**
 * The version that is kept, once it is known.
 */
version: string | null, 
/**
 * The project's scripts that it runs, from the project's root.
 */
scripts: Array<string>, 
/**
 * What its entry asks for. The switch cannot turn this off.
 */
sandbox: SandboxRules | null, 
/**
 * Whether it is a local program, on a system that has a sandbox.
 */
can_sandbox: boolean, };

export type PlannedFile = { file: ChangedFile, state: UndoState, 
/**
 * Stands for the file as it is now.
 */
seal: string, };

/**
 * A [`Cause`] as it is sent and stored. The loose form still reads after its code has been retired.
 */
export type Problem = { code: string, params: Record<string, unknown>, 
/**
 * The English sentence.
 */
message: string, };

export type ProjectInfo = { 
/**
 * The folder that was opened, with links resolved. It identifies the project in requests and events.
 */
folder: string, name: string, 
/**
 * The folder with the user's home written as `~`.
 */
short_path: string, };

export type ProjectView = { 
/**
 * Absent when no folder is open. The user's own servers are loaded all the same.
 */
info: ProjectInfo | null, 
/**
 * True until the configuration has been read for the first time.
 */
loading: boolean, servers: Array<ServerView>, problems: Array<FileProblem>, 
/**
 * What the trust dialog asks. The dialog is open while this is present.
 */
trust: TrustPrompt | null, model_import: ModelImport | null, };

export type PromptArgument = { name: string, description: string, required: boolean, };

export type PromptInfo = { name: string, title: string, description: string, arguments: Array<PromptArgument>, };

/**
 * A provider as typed into the form. What is absent keeps its value. It has no `Debug`, because of the key.
 */
export type ProviderDraft = { id: string, base_url: string | null, api: Api | null, key: string | null, };

export type ProviderView = { 
/**
 * The part of a model's name before the colon.
 */
id: string, label: string, base_url: string, api: Api, 
/**
 * Whether it runs on this computer and needs no key.
 */
local: boolean, key: KeySource, 
/**
 * The page that hands out keys, or the download page of a local one.
 */
help_url: string | null, 
/**
 * Names to offer until its list has been fetched.
 */
models: Array<string>, };

export type Question = { id: number, 
/**
 * Empty for a question from a server that belongs to no one conversation.
 */
conversation: string, ask: Ask, };

export type Reach = "chat" | "project" | "everywhere";

export type ReasoningEffort = "off" | "low" | "medium" | "high" | "max";

/**
 * What the view's own code asks for.
 */
export type RelayedRequest = { "type": "call_tool", name: string, arguments: JsonValue, } | { "type": "read_resource", uri: string, } | { "type": "list_resources" } | { "type": "open_link", url: string, } | { "type": "send_message", text: string, };

export type Reply = { "type": "done" } | { "type": "text", "value": string } | { "type": "json", "value": JsonValue } | { "type": "names", "value": Array<string> } | { "type": "saved_trust", "value": SavedTrust } | { "type": "tools", "value": Array<ToolView> } | { "type": "hits", "value": Array<ToolHit> } | { "type": "output", "value": ToolOutput } | { "type": "log", "value": Array<LogLine> } | { "type": "page", "value": Page } | { "type": "call_detail", "value": CallDetail } | { "type": "local_providers", "value": Array<LocalProvider> } | ChangesReply | ComposeReply | EditingReply | ExtrasReply | HistoryReply | PinReply;

/**
 * Each is answered with `Reply::Done` unless it names a reply. It has no `Debug`, because some carry secrets.
 */
export type Request = { "type": "open_project", folder: string | null, } | { "type": "close_project" } | { "type": "answer_trust", folder: string, answer: TrustAnswer, } | { "type": "review_trust" } | { "type": "revoke", server: string, } | { "type": "saved_trust" } | { "type": "forget_approval", approval: SavedApproval, } | { "type": "forget_denial", name: string, } | { "type": "tools", server: string, } | { "type": "search_tools", query: string, limit: number, } | { "type": "run_tool", server: string, tool: string, arguments: JsonValue, } | { "type": "restart_server", server: string, } | { "type": "server_log", server: string, } | { "type": "set_variable", server: string, name: string, value: string, } | { "type": "warm_up" } | { "type": "sign_in", server: string, method: SignInMethod, } | { "type": "paste_redirect", server: string, url: string, } | { "type": "cancel_sign_in", server: string, } | { "type": "sign_out", server: string, } | { "type": "open_conversation", conversation: string | null, } | { "type": "earlier_items", conversation: string, before: number, } | { "type": "send_message", conversation: string | null, text: string, } | { "type": "continue", conversation: string, } | { "type": "stop", conversation: string, } | { "type": "answer", question: number, answer: Answer, } | { "type": "call_arguments", question: number, } | { "type": "call_detail", conversation: string, item: number, } | { "type": "export", conversation: string, format: ExportFormat, } | { "type": "add_rule", rule: Rule, } | { "type": "remove_rule", id: number, } | { "type": "save_settings", settings: Partial<Omit<Settings, 'limits'>> & { limits?: Partial<Limits> }, } | { "type": "save_provider", provider: ProviderDraft, } | { "type": "forget_key", provider: string, } | { "type": "list_models", provider: ProviderDraft, } | { "type": "test_model", provider: ProviderDraft, model: string, } | { "type": "choose_model", model: string, } | { "type": "find_local_providers" } | { "type": "import_model", base_url: string, accept: boolean, } | ChangesRequest | ComposeRequest | EditingRequest | ExtrasRequest | HistoryRequest | PinRequest;

export type ResourceInfo = { uri: string, 
/**
 * Whether `uri` is an RFC 6570 template, to be filled in first.
 */
is_template: boolean, title: string, description: string, media_type: string | null, };

export type Rule = { id: number, effect: Effect, 
/**
 * The server's id. Absent for the built-in tools.
 */
server: string | null, 
/**
 * Absent for every tool of that server.
 */
tool: string | null, 
/**
 * An allow rule holds only while the server has this fingerprint. The others follow the name.
 */
fingerprint: string | null, 
/**
 * Absent for every project.
 */
project: string | null, 
/**
 * Absent for every chat.
 */
conversation: string | null, condition: Condition | null, max_per_turn: number | null, };

export type RunningCall = { item: number, 
/**
 * From 0 to 1.
 */
fraction: number | null, 
/**
 * The latest progress message, or the end of a command's output.
 */
message: string | null, };

export type SampleMessage = { is_assistant: boolean, content: ToolOutput, };

export type SandboxRules = { network: boolean, 
/**
 * Beyond the project and the system.
 */
read: Array<string>, write: Array<string>, };

export type SavedApproval = { project_root: string, name: string, fingerprint: string, };

export type SavedSignIn = { record: string, 
/**
 * The id of the server that it was made for.
 */
server: string, store: TokenStore, };

/**
 * The approvals and denials in `config.toml`.
 */
export type SavedTrust = { approvals: Array<SavedApproval>, denied: Array<string>, };

export type Scope = "user" | "project" | "explicit";

export type SealedChoice = { seal: string, choice: TrustChoice, };

export type SearchHit = { conversation: ConversationSummary, 
/**
 * Absent when it is the title that matches.
 */
item: number | null, at_ms: number, 
/**
 * One line of the text around the match.
 */
excerpt: Array<ExcerptPart>, };

export type ServerChoice = { id: string, 
/**
 * Saved with a yes. If absent, they stay as they are.
 */
options?: ServerOptions, seal: string, choice: TrustChoice, };

/**
 * A server that is not saved yet.
 */
export type ServerDraft = { name: string, 
/**
 * As it would stand in `.mcp.json`, but with its secrets in place.
 */
entry: JsonValue, 
/**
 * Variables and headers, or `url`, whose values are secret whatever their names say.
 */
secrets: Array<string>, };

export type ServerError = { "code": "command_not_found", command: string, searched: Array<string>, } | { "code": "server_folder_missing", folder: string, } | { "code": "server_not_started", command: string, detail: string, } | { "code": "server_exited", exit_code: number, stderr: string, } | { "code": "server_killed", stderr: string, } | { "code": "server_still_starting", seconds: number, stderr: string, } | { "code": "server_keeps_stopping", count: number, } | { "code": "server_unreachable", host: string, detail: string, } | { "code": "server_tls", host: string, detail: string, } | { "code": "server_connection_lost" } | { "code": "server_timed_out", seconds: number, } | { "code": "server_http_status", status: number, detail: string, } | { "code": "server_refused_access", status: number, detail: string, } | { "code": "server_redirected", origin: string, } | { "code": "server_not_mcp", content_type: string, } | { "code": "server_header_invalid", header: string, } | { "code": "server_handshake", detail: string, } | { "code": "server_revision_unknown", revision: string, } | { "code": "server_rejected", rpc_code: number, detail: string, } | { "code": "server_answer_unreadable", detail: string, } | { "code": "server_answer_too_large", mebibytes: number, } | { "code": "server_list_too_long", pages: number, items: number, } | { "code": "server_needs_input", method: string, } | { "code": "server_keeps_asking", rounds: number, } | { "code": "server_input_refused", detail: string, } | { "code": "server_task_failed", detail: string, } | { "code": "server_task_cancelled" } | { "code": "server_not_loaded", server: string, } | { "code": "server_lacks_tool", server: string, tool: string, } | { "code": "tool_changed_meanwhile", tool: string, } | { "code": "tool_unnamed", position: number, } | { "code": "tool_repeated", tool: string, } | { "code": "tool_schema_unusable", tool: string, } | { "code": "tool_headers_invalid", tool: string, } | { "code": "tool_not_for_models", tool: string, } | { "code": "tool_hint_invalid", tool: string, };

/**
 * The user's switches for one server.
 */
export type ServerOptions = { 
/**
 * Launch the version that its package had just after approval.
 */
keep_version: boolean, 
/**
 * Sandbox it, even if its entry does not ask for that.
 */
sandbox: boolean, 
/**
 * The user is writing it, so changes to its scripts and tools ask nothing.
 */
editing: boolean, };

export type ServerStatus = "ok" | "unauthenticated" | "error" | "untrusted" | "denied" | "disabled" | "idle" | "connecting";

export type ServerView = { status: ServerStatus, error: Problem | null, 
/**
 * While it starts: the last line that it wrote to stderr.
 */
progress: string | null, 
/**
 * The protocol revision in use, once known.
 */
revision: string | null, 
/**
 * How many of its tools the model is offered. `Request::Tools` gives the tools themselves.
 */
tool_count: number, library: LibrarySummary, 
/**
 * Where its tokens are, if the user is signed in.
 */
signed_in: TokenStore | null, sign_in: SignInView | null, name: string, id: string, scope: Scope, source: string, line: number | null, 
/**
 * Absent for an entry too broken to tell.
 */
transport: Transport | null, fingerprint: string, 
/**
 * The command line or address as written, on one line.
 */
target: string, 
/**
 * The entry as written, as indented JSON.
 */
definition: string, 
/**
 * Whether a saved approval or "Allow once" covers it, so that Revoke has something to remove.
 */
approved: boolean, 
/**
 * Absent unless it may run, and its pins count.
 */
pins: PinsView | null, warnings: Array<Problem>, };

export type Settings = { theme: Theme, text_size: TextSize, language: Language, 
/**
 * For Windows and Linux. macOS always has one.
 */
menu_bar: boolean, approval_mode: ApprovalMode, 
/**
 * The `provider:model` that judges calls in Auto mode. Absent: the conversation's model.
 */
classifier_model: string | null, temperature: number | null, reasoning_effort: ReasoningEffort | null, 
/**
 * Overrides what is known of the model's context size.
 */
context_tokens: number | null, token_storage: TokenStore, 
/**
 * Exposed names of tools that stay on offer directly when the others are behind search.
 */
pinned_tools: Array<string>, limits: Limits, };

export type Severity = "error" | "notice";

export type SignInError = { "code": "sign_in_needed" } | { "code": "sign_in_expired" } | { "code": "sign_in_renewal_refused", detail: string, } | { "code": "sign_in_scope_needed", scopes: string, } | { "code": "sign_in_scope_refused", scopes: string, } | { "code": "sign_in_forbidden", status: number, } | { "code": "sign_in_service_unreachable", host: string, detail: string, } | { "code": "sign_in_service_failing", host: string, detail: string, } | { "code": "sign_in_answer_unreadable", host: string, detail: string, } | { "code": "sign_in_request_refused", host: string, detail: string, } | { "code": "sign_in_unsupported" } | { "code": "sign_in_method_unavailable" } | { "code": "sign_in_metadata_missing", issuer: string, } | { "code": "sign_in_resource_mismatch", resource: string, } | { "code": "sign_in_issuer_mismatch", expected: string, received: string, } | { "code": "sign_in_issuer_missing", expected: string, } | { "code": "sign_in_pkce_missing", host: string, } | { "code": "sign_in_address_unsafe", address: string, } | { "code": "sign_in_address_private", host: string, } | { "code": "sign_in_client_needed", redirect_url: string, } | { "code": "sign_in_listener_failed", detail: string, } | { "code": "sign_in_paste_unusable" } | { "code": "sign_in_state_mismatch" } | { "code": "sign_in_denied" } | { "code": "sign_in_timed_out" } | { "code": "sign_in_cancelled" } | { "code": "sign_in_github_cli_missing" } | { "code": "sign_in_token_rejected" } | { "code": "sign_in_keychain_closed", detail: string, } | { "code": "sign_in_keychain_away" } | { "code": "sign_in_file_failed", file: string, detail: string, } | { "code": "sign_in_record_damaged", file: string, } | { "code": "sign_in_record_too_new", file: string, } | { "code": "sign_in_busy" };

/**
 * It has no `Debug`, because it carries secrets.
 */
export type SignInMethod = { "type": "usual" } | { "type": "device" } | { "type": "client", 
/**
 * Without it, only the team changes.
 */
client_id: string | null, client_secret: string | null, team: string | null, } | { "type": "github_cli" } | { "type": "access_token", token: string, };

/**
 * The other ways in that this server allows.
 */
export type SignInOffers = { device: boolean, github_cli: boolean, access_token: boolean, };

export type SignInService = "slack" | "github" | "other";

/**
 * Where a sign-in that is under way stands.
 */
export type SignInView = { "type": "preparing" } | { "type": "browser", url: string, 
/**
 * The redirect's port, if Berth cannot listen on it, so that only pasting will do.
 */
taken_port: number | null, offers: SignInOffers, } | { "type": "device", url: string, code: string, offers: SignInOffers, } | { "type": "needs_client", service: SignInService, redirect_url: string, offers: SignInOffers, } | { "type": "failed", problem: Problem, offers: SignInOffers, };

export type Snapshot = { settings: Settings, models: ModelsView, rules: Array<Rule>, recent_projects: Array<ProjectInfo>, 
/**
 * The project on show.
 */
project: ProjectView, 
/**
 * The first of that project's conversations, pinned and then newest, and the one on show.
 */
conversations: Array<ConversationSummary>, has_older: boolean, 
/**
 * The conversation on show. Absent for a new chat.
 */
conversation: string | null, page: Page, 
/**
 * The item in the page that a search led to.
 */
found_item: number | null, 
/**
 * For each message on its current branch that was edited or retried: every version, oldest first.
 */
forks: Array<Array<number>>, 
/**
 * Turns, drafts and questions are those of every project.
 */
turns: { [key in string]: TurnView }, drafts: { [key in string]: Draft }, questions: Array<Question>, 
/**
 * Faults outside any request, such as a settings file that does not parse.
 */
problems: Array<Problem>, };

export type TextSize = "small" | "normal" | "large" | "largest";

export type Theme = "system" | "light" | "dark";

export type TokenStore = "keychain" | "file";

export type ToolHit = { server: string, name: string, exposed_name: string, };

export type ToolOutput = { is_error: boolean, parts: Array<OutputPart>, };

export type ToolReview = { changes: Array<PinChange>, 
/**
 * Stands for the changes. The answer repeats it, so a later one is not accepted by the click.
 */
seal: string, };

export type ToolView = { name: string, 
/**
 * The name that the model sees.
 */
exposed_name: string, title: string | null, description: string, read_only: boolean, input_schema: JsonValue, 
/**
 * Why the model is not offered it, such as a filter.
 */
hidden: Problem | null, };

export type Transport = "stdio" | "http" | "sse";

/**
 * One choice for each card that was shown. "Not now" is `Skip` for all.
 */
export type TrustAnswer = { servers: Array<ServerChoice>, instructions: SealedChoice | null, };

export type TrustCard = { id: string, name: string, source: string, transport: Transport, 
/**
 * Stands for all that the card shows. The answer repeats it, so a later edit is not approved by the click.
 */
seal: string, facts: Array<TrustFact>, 
/**
 * The host of a remote server, to stress within its address.
 */
host: string | null, variables: Array<VariableUse>, 
/**
 * Whether a different version of it was approved before.
 */
changed: boolean, 
/**
 * Against that version. Empty if it was approved in another program, which keeps no text.
 */
diff: Array<DiffLine>, 
/**
 * The scripts that differ from that version's.
 */
script_changes: Array<PinChange>, pins: PinsView, cautions: Array<Problem>, };

export type TrustChoice = "skip" | "once" | "remember" | "deny";

export type TrustFact = { kind: FactKind, text: string, };

export type TrustPrompt = { servers: Array<TrustCard>, 
/**
 * The project's `AGENTS.md`, if it has one that is not yet accepted.
 */
instructions: InstructionsCard | null, };

export type TurnEnd = { "type": "answered" } | { "type": "stopped" } | { "type": "limit", problem: Problem, } | { "type": "failed", problem: Problem, } | { "type": "interrupted" };

/**
 * A turn that is running.
 */
export type TurnView = { conversation: string, project: string | null, step: number, max_steps: number, usage: Usage, 
/**
 * What the turn is waiting for, when that needs saying: a retry, a summary, a server's start.
 */
waiting: Problem | null, running: Array<RunningCall>, 
/**
 * Messages typed during the turn, which join it at the next step.
 */
queued: Array<string>, };

/**
 * It changed, but Undo leaves it alone.
 */
export type UncoveredFile = { path: string, kind: ChangeKind, reason: Unrecorded, };

/**
 * From least to most in need of attention.
 */
export type UndoState = "restored" | "ready" | "uncertain" | "moved_in" | "edited_since" | "blocked";

export type Undone = { restored: number, 
/**
 * One for each confirmed file that was not restored.
 */
failures: Array<Problem>, };

/**
 * Why no copy was kept.
 */
export type Unrecorded = "ignored" | "too_large" | "over_limit" | "unreadable" | "special";

/**
 * What waits in the composer. It is not masked.
 */
export type Unsent = { text: string, attachments: Array<Attachment>, };

export type Usage = { 
/**
 * Cached tokens included.
 */
input_tokens: number, output_tokens: number, cache_read_tokens: number, cache_write_tokens: number, 
/**
 * An estimate, absent when the price is not known.
 */
cost_usd: number | null, };

export type VariableSource = "environment" | "typed" | "project_env" | "home_env" | "default" | "missing";

export type VariableUse = { name: string, source: VariableSource, };

/**
 * All that a view's window can ask. It never sends a `Request`.
 */
export type ViewRequest = { "type": "start" } | { "type": "watch", seen: ViewState | null, } | { "type": "relay", id: number, request: RelayedRequest, } | { "type": "cancel", id: number, } | { "type": "show_question" } | { "type": "close" };

export type ViewStart = { 
/**
 * The server's id.
 */
server: string, title: string, 
/**
 * Berth's own.
 */
version: string, 
/**
 * Those that it may reach.
 */
addresses: Array<string>, 
/**
 * What it declared that is not an address that can be allowed.
 */
refused: Array<string>, arguments: JsonValue, result: JsonValue, };

export type ViewState = { theme: Theme, language: Language, 
/**
 * A question is open in the main window, which the view's window may be lying over.
 */
waiting: boolean, closing: boolean, };

/**
 * What a view needs the user's word for.
 */
export type ViewWish = { "type": "call", card: CallCard, } | { "type": "link", url: string, } | { "type": "message", text: string, };

/**
 * What a server asks of the user. `Answer::Allow` accepts, with a form's values as its arguments.
 */
export type Wish = { "type": "form", message: string, schema: JsonValue, } | { "type": "link", message: string, url: string, 
/**
 * In ASCII, so that a look-alike shows as Punycode.
 */
host: string, 
/**
 * The request is sent again on accepting, so the user must be done with the page first.
 */
waits: boolean, } | { "type": "sample", model: string, max_tokens: number, system: string, messages: Array<SampleMessage>, };
