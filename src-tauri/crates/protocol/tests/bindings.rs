//! Keeps the UI's types in step with this crate. When they differ, it rewrites the file and fails.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use berth_protocol::{Cause, NumberedEvent, Reply, Request, ViewRequest, ViewStart};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), text);
        T::visit_dependencies(self);
    }
}

#[test]
fn the_ui_has_the_current_types() {
    let mut found = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    found.visit::<Request>();
    found.visit::<Reply>();
    found.visit::<NumberedEvent>();
    found.visit::<Cause>();
    found.visit::<ViewRequest>();
    found.visit::<ViewStart>();
    let body = found.by_name.into_values().collect::<Vec<_>>().join("\n");
    let wanted = format!("// Written by `cargo test -p berth-protocol`. Do not edit.\n\n{body}");

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/backend/protocol.generated.ts");
    if fs::read_to_string(&path).ok().as_ref() != Some(&wanted) {
        fs::write(&path, wanted).unwrap();
        panic!("{} was out of date and has been rewritten: commit it", path.display());
    }
}
