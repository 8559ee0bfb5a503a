//! The tools that the model is offered: all of them while they fit, and otherwise a way to search.

use std::sync::{Arc, OnceLock};

use berth_llm::ToolSpec;
use berth_mcp::Catalog;
use berth_toolbox::{Builtin, Document, SearchIndex};
use serde_json::json;

use crate::history::text_tokens;
use crate::masking::Mask;
use crate::output::clip;
use crate::tool::{Tool, call_tool_spec};
use crate::turn::Turn;

/// With the built-in tools, this stays below the 128 that some providers allow.
const MAX_DIRECT_TOOLS: usize = 100;
const ASSUMED_CONTEXT_TOKENS: u64 = 128_000;
const FOUND_DESCRIPTION_BYTES: usize = 2 << 10;

pub(crate) struct Offer {
    pub catalog: Arc<Catalog>,
    /// In a fixed order, so that provider caches hit.
    pub specs: Vec<ToolSpec>,
    pub tokens: u64,
    pub behind_search: bool,
    has_resources: bool,
    index: OnceLock<SearchIndex>,
}

impl Turn {
    pub(crate) fn context_tokens(&self) -> u64 {
        self.setup.model.context_tokens().unwrap_or(ASSUMED_CONTEXT_TOKENS)
    }

    /// The same offer for as long as the pool's catalog is the same.
    pub(crate) fn offer(&self) -> Arc<Offer> {
        let (catalog, has_resources) = (self.setup.pool.catalog(), self.setup.pool.has_resources());
        let mut kept = self.offer.lock();
        kept.take_if(|offer| !Arc::ptr_eq(&offer.catalog, &catalog) || offer.has_resources != has_resources);
        kept.get_or_insert_with(|| Arc::new(self.make_offer(catalog, has_resources))).clone()
    }

    fn make_offer(&self, catalog: Arc<Catalog>, has_resources: bool) -> Offer {
        let secrets = self.journal.secrets();
        let spec = |tool: &Arc<berth_mcp::Tool>| Tool::Server(tool.clone()).spec().masked(&secrets);
        let direct = (catalog.tools().len() <= MAX_DIRECT_TOOLS)
            .then(|| catalog.tools().iter().map(spec).collect::<Vec<_>>())
            .filter(|specs| tokens(specs) <= self.context_tokens() / 10);
        let behind_search = direct.is_none();

        let mut specs = Vec::new();
        if self.workspace.is_some() {
            specs.extend(Builtin::ALL.map(|tool| Tool::Builtin(tool).spec()));
        }
        specs.extend(direct.unwrap_or_else(|| {
            let is_pinned =
                |tool: &&Arc<berth_mcp::Tool>| self.setup.settings.pinned_tools.contains(&tool.exposed_name);
            let pinned = catalog.tools().iter().filter(is_pinned).take(MAX_DIRECT_TOOLS).map(spec);
            pinned.chain([Tool::SearchTools.spec(), call_tool_spec()]).collect()
        }));
        if has_resources {
            specs.extend([Tool::ListResources.spec(), Tool::ReadResource.spec()]);
        }
        // It is offered before it is needed, because adding it later would void the provider's cache.
        if !specs.is_empty() {
            specs.push(Tool::ReadResult.spec());
        }
        Offer { catalog, tokens: tokens(&specs), specs, behind_search, has_resources, index: OnceLock::new() }
    }
}

impl Offer {
    /// One line of JSON for each tool found.
    pub fn search(&self, query: &str, limit: usize) -> String {
        let found = self.index.get_or_init(|| index(&self.catalog)).search(query, limit);
        if found.is_empty() {
            return "No tool matches. Try other words, or a server's name.".into();
        }
        let line = |position: usize| {
            let tool = &self.catalog.tools()[position];
            let description = clip(&tool.description, FOUND_DESCRIPTION_BYTES);
            json!({ "name": tool.exposed_name, "description": description, "schema": tool.input_schema })
                .to_string()
        };
        found.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

pub(crate) fn index(catalog: &Catalog) -> SearchIndex {
    SearchIndex::new(catalog.tools().iter().map(|tool| Document {
        server: &tool.server,
        name: &tool.name,
        description: &tool.description,
        schema: &tool.input_schema,
    }))
}

fn tokens(specs: &[ToolSpec]) -> u64 {
    let texts = |spec: &ToolSpec| {
        [&spec.name, &spec.description, &spec.schema.to_string()].map(|text| text_tokens(text))
    };
    specs.iter().flat_map(texts).sum()
}
