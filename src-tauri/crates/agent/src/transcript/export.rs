//! A whole conversation with its trace, as one document.

use std::time::{Duration, UNIX_EPOCH};

use berth_config::Secrets;
use berth_protocol::{
    AgentError, AllowedBy, CallDetail, CallView, ConversationSummary, ExportFormat, Item, ItemBody,
    OutputPart, TurnEnd, Usage,
};
use berth_store::Store;
use serde::Serialize;
use serde_json::json;

use super::recovery::recover_if_abandoned;
use crate::masking::Mask;

#[derive(Serialize)]
struct Exported {
    #[serde(flatten)]
    item: Item,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<CallDetail>,
}

pub fn export(
    store: &Store,
    conversation: &str,
    format: ExportFormat,
    secrets: &Secrets,
) -> Result<String, AgentError> {
    recover_if_abandoned(store, conversation)?;
    let mut summary = store.get(conversation)?;
    summary.title = summary.title.masked(secrets);
    let mut items = Vec::new();
    for item in store.page(conversation, None, usize::MAX)?.items {
        let detail =
            if matches!(item.body, ItemBody::Call(_)) { store.detail(conversation, item.id)? } else { None };
        items.push(Exported { item: item.masked(secrets), detail: detail.masked(secrets) });
    }
    Ok(match format {
        ExportFormat::Json => format!("{:#}\n", json!({ "conversation": summary, "items": items })),
        ExportFormat::Markdown => markdown(&summary, &items),
    })
}

/// All that a user, model or server wrote goes in a fence or a code span. So it cannot load an image, run as
/// HTML, or pass itself off as another message.
fn markdown(summary: &ConversationSummary, items: &[Exported]) -> String {
    let mut blocks = vec![format!("# {}", span(&summary.title))];
    blocks.extend(summary.project.as_ref().map(|project| format!("Project: {}", span(project))));
    for Exported { item, detail } in items {
        match &item.body {
            ItemBody::User { text, attachments } => {
                let time = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_millis(item.at_ms));
                blocks.extend(["## User".into(), time, fence("text", text)]);
                blocks.extend(attachments.iter().map(|label| format!("Attached: {}", span(&label.name))));
            }
            ItemBody::Assistant { text, reasoning, model, usage, duration_ms } => {
                blocks.extend([
                    "## Assistant".into(),
                    format!("{}, {}, {duration_ms} ms", span(model), used(usage)),
                ]);
                if !reasoning.is_empty() {
                    blocks.extend(["Reasoning:".into(), fence("text", reasoning)]);
                }
                blocks.extend((!text.is_empty()).then(|| fence("markdown", text)));
            }
            ItemBody::Call(view) => blocks.extend(call(view, detail.as_ref())),
            ItemBody::Summary { text } => {
                blocks.extend(["## Summary of the earlier turns".into(), fence("text", text)])
            }
            ItemBody::End { end, usage } => {
                let how = match end {
                    TurnEnd::Answered => "answered".into(),
                    TurnEnd::Stopped => "stopped".into(),
                    TurnEnd::Interrupted => "interrupted".into(),
                    TurnEnd::Limit { problem } | TurnEnd::Failed { problem } => span(&problem.message),
                };
                blocks.extend([format!("Turn {}: {how}, {}", span(&item.turn), used(usage)), "---".into()]);
            }
        }
    }
    blocks.join("\n\n") + "\n"
}

fn call(view: &CallView, detail: Option<&CallDetail>) -> Vec<String> {
    let server = view.server.as_ref().map(|server| format!(" on {}", span(server))).unwrap_or_default();
    let mut facts =
        vec![format!("Outcome: {}", json!(view.outcome).as_str().unwrap_or_default().replace('_', " "))];
    facts.extend(view.allowed_by.as_ref().map(|by| match by {
        AllowedBy::ReadOnly => "allowed as read-only".into(),
        AllowedBy::User { edited: false } => "allowed by the user".into(),
        AllowedBy::User { edited: true } => "edited and allowed by the user".into(),
        AllowedBy::Rule { id } => format!("allowed by rule {id}"),
        AllowedBy::Flag => "allowed by `--allow-tool`".into(),
        AllowedBy::Classifier { reason } => format!("allowed by Auto: {}", span(reason)),
    }));
    facts.extend(view.duration_ms.map(|duration| format!("{duration} ms")));

    let mut blocks = vec![format!("### Call {}{server}", span(&view.tool)), facts.join(", ")];
    blocks.extend(detail.map(|detail| fence("json", &format!("{:#}", detail.arguments))));
    blocks.extend(view.problem.as_ref().map(|problem| fence("text", &problem.message)));
    for part in detail.and_then(|detail| detail.output.as_ref()).iter().flat_map(|output| &output.parts) {
        match part {
            OutputPart::Text { text, omitted_bytes } => {
                blocks.push(fence("text", text));
                blocks.extend(
                    (*omitted_bytes > 0).then(|| format!("{omitted_bytes} more bytes are left out.")),
                );
            }
            OutputPart::Json { value } => blocks.push(fence("json", &format!("{value:#}"))),
            OutputPart::Image { media_type, .. } => blocks.push(format!("An image ({}).", span(media_type))),
        }
    }
    blocks
}

fn used(usage: &Usage) -> String {
    let Usage { input_tokens, output_tokens, cache_read_tokens, .. } = usage;
    let cost = usage.cost_usd.map(|cost| format!(", about {cost:.4} USD")).unwrap_or_default();
    format!("{input_tokens} tokens in ({cache_read_tokens} cached), {output_tokens} out{cost}")
}

fn fence(language: &str, text: &str) -> String {
    let ticks = ticks(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end_matches('\n'))
}

fn span(text: &str) -> String {
    let (ticks, line) = (ticks(text, 1), text.replace(char::is_control, " "));
    let gap = if line.is_empty() || line.contains('`') { " " } else { "" };
    format!("{ticks}{gap}{line}{gap}{ticks}")
}

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_fence_or_span() {
        assert_eq!(fence("text", "a\n````\n<img src=x>\n"), "`````text\na\n````\n<img src=x>\n`````");
        assert_eq!(span("`a`\n\n# b"), "`` `a`  # b ``");
    }
}
