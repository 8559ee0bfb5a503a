//! Listing a server's resources and prompts, and hearing of changes to them.

use std::collections::{BTreeSet, HashSet};
use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use berth_config::Secrets;
use berth_protocol::{Library, LogSource, PromptArgument, PromptInfo, ResourceInfo, ServerError};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::{CallOptions, Connection};

const TEXT_BYTES: usize = 500;
const MAX_ARGUMENTS: usize = 100;
const MAX_LISTEN_PAUSE: Duration = Duration::from_secs(60);

impl Connection {
    /// Whether the server announced the capability at this JSON pointer.
    pub fn announces(&self, pointer: &str) -> bool {
        let capability = self.wire.capabilities.get().and_then(|all| all.pointer(pointer));
        capability.is_some_and(|value| !value.is_null() && *value != false)
    }

    pub fn has_library(&self) -> bool {
        self.announces("/resources") || self.announces("/prompts")
    }

    pub async fn list_library(&self) -> Result<Library, ServerError> {
        let (resources, templates, prompts) = tokio::try_join!(
            self.list_announced("/resources", "resources/list", "resources"),
            self.list_announced("/resources", "resources/templates/list", "resourceTemplates"),
            self.list_announced("/prompts", "prompts/list", "prompts"),
        )?;
        Ok(read_library(&[resources, templates].concat(), &prompts, &self.wire.log.secrets().read()))
    }

    /// One list that fails does not take the others with it.
    async fn list_announced(
        &self,
        capability: &str,
        method: &str,
        key: &str,
    ) -> Result<Vec<Value>, ServerError> {
        if !self.announces(capability) {
            return Ok(Vec::new());
        }
        let late = ServerError::ServerTimedOut { seconds: self.call_timeout.as_secs() };
        match timeout(self.call_timeout, self.list(method, key)).await.unwrap_or(Err(late)) {
            Ok((entries, _)) => Ok(entries),
            Err(error @ (ServerError::ServerRejected { .. } | ServerError::ServerListTooLong { .. })) => {
                self.wire.log.write(LogSource::Host, &format!("{method}: {error}"));
                Ok(Vec::new())
            }
            Err(error) => Err(error),
        }
    }

    /// Asks for log messages, for changes to the lists, and for changes to the resources that are followed.
    pub async fn subscribe(&self, mut followed: watch::Receiver<BTreeSet<String>>) -> Infallible {
        if !self.is_modern && self.announces("/logging") {
            self.tell("logging/setLevel", json!({ "level": "info" })).await;
        }
        let mut before = BTreeSet::new();
        loop {
            let mut uris = followed.borrow_and_update().clone();
            uris.retain(|_| self.announces("/resources/subscribe"));
            if !self.is_modern {
                for uri in uris.difference(&before) {
                    self.tell("resources/subscribe", json!({ "uri": uri })).await;
                }
                for uri in before.difference(&uris) {
                    self.tell("resources/unsubscribe", json!({ "uri": uri })).await;
                }
            }
            tokio::select! {
                never = self.listen_to_library(&uris), if self.is_modern => match never {},
                Ok(()) = followed.changed() => before = uris.clone(),
                else => return pending().await,
            }
        }
    }

    async fn listen_to_library(&self, uris: &BTreeSet<String>) -> Infallible {
        let [resources, prompts] =
            ["/resources/listChanged", "/prompts/listChanged"].map(|one| self.announces(one));
        let wanted = json!({ "resourcesListChanged": resources, "promptsListChanged": prompts, "resourceSubscriptions": uris });
        let mut pause = Duration::from_secs(1);
        if resources || prompts || !uris.is_empty() {
            loop {
                let params = json!({ "notifications": wanted });
                let ended = async { self.send("subscriptions/listen", params).await?.reply().await }.await;
                if let Err(error @ ServerError::ServerRejected { .. }) = ended {
                    self.wire.log.write(LogSource::Host, &error.to_string());
                    break;
                }
                sleep(pause).await;
                pause = (pause * 2).min(MAX_LISTEN_PAUSE);
                // A change may have been missed in between.
                self.wire.library_changes.notify_one();
            }
        }
        pending().await
    }

    /// Sends a request whose failure is only worth a line in the log.
    pub(super) async fn tell(&self, method: &str, params: Value) {
        if let Err(error) = self.exchange(method, params, &CallOptions::default()).await {
            self.wire.log.write(LogSource::Host, &format!("{method}: {error}"));
        }
    }
}

/// An entry that cannot be used is left out, and so is a repeat. So are the views of MCP Apps.
fn read_library(resources: &[Value], prompts: &[Value], secrets: &Secrets) -> Library {
    let whole =
        |value: &Value| Some(secrets.mask(value.as_str().filter(|text| !text.is_empty())?).into_owned());
    let short =
        |value: &Value| whole(value).map(|text| text[..text.floor_char_boundary(TEXT_BYTES)].to_owned());
    let title = |entry: &Value| short(&entry["title"]).or_else(|| short(&entry["name"]));
    let description = |entry: &Value| short(&entry["description"]).unwrap_or_default();

    let resource = |entry: &Value| {
        let template = whole(&entry["uriTemplate"]);
        let is_template = template.is_some();
        let uri = template.or_else(|| whole(&entry["uri"])).filter(|uri| !uri.starts_with("ui://"))?;
        Some(ResourceInfo {
            title: title(entry).unwrap_or_else(|| uri.clone()),
            description: description(entry),
            media_type: short(&entry["mimeType"]),
            is_template,
            uri,
        })
    };
    let argument = |entry: &Value| {
        let required = entry["required"] == true;
        Some(PromptArgument { name: whole(&entry["name"])?, description: description(entry), required })
    };
    let prompt = |entry: &Value| {
        let arguments = entry["arguments"].as_array().into_iter().flatten().take(MAX_ARGUMENTS);
        Some(PromptInfo {
            name: whole(&entry["name"])?,
            title: title(entry)?,
            description: description(entry),
            arguments: distinct(arguments.filter_map(argument), |argument| &argument.name),
        })
    };
    Library {
        resources: distinct(resources.iter().filter_map(resource), |resource| &resource.uri),
        prompts: distinct(prompts.iter().filter_map(prompt), |prompt| &prompt.name),
    }
}

fn distinct<T>(entries: impl Iterator<Item = T>, key: fn(&T) -> &String) -> Vec<T> {
    let mut seen = HashSet::new();
    entries.filter(|entry| seen.insert(key(entry).clone())).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_odd_entry_harms_no_other(odd in any_json()) {
            let good = json!({ "uri": "note://a", "name": "good", "description": "key-0123456789abcdef" });
            let entries = [json!({ "uri": "ui://view" }), good.clone(), good, odd];
            let library = read_library(&entries, &entries, &Secrets::default().with("KEY", "key-0123456789abcdef"));
            prop_assert_eq!(library.resources.len(), 1);
            prop_assert_eq!(&library.resources[0].description, "********");
            prop_assert_eq!(library.prompts.iter().filter(|prompt| prompt.name == "good").count(), 1);
        }
    }
}
