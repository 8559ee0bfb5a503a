//! Proxy variables, read from the given environment since the login shell's may differ from the process's.

use berth_platform::Environment;
use reqwest::{ClientBuilder, NoProxy, Proxy};

/// A proxy cannot reach this computer's own servers.
const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

type MakeProxy = fn(String) -> reqwest::Result<Proxy>;

/// With no variable set, reqwest follows the system's proxy settings.
pub fn apply(mut builder: ClientBuilder, environment: &Environment) -> ClientBuilder {
    let variable = |name: &str| {
        let spellings = [name.to_owned(), name.to_uppercase()];
        spellings.iter().filter_map(|name| environment.get(name)).find(|value| !value.is_empty())
    };
    let direct = NoProxy::from_string(&format!("{LOOPBACK},{}", variable("no_proxy").unwrap_or_default()));
    let kinds: [(&str, MakeProxy); 3] =
        [("https_proxy", Proxy::https), ("http_proxy", Proxy::http), ("all_proxy", Proxy::all)];
    for (name, make) in kinds {
        match variable(name).map(str::to_owned).map(make) {
            Some(Ok(proxy)) => builder = builder.proxy(proxy.no_proxy(direct.clone())),
            Some(Err(_)) => tracing::warn!("{name} is not an address, and is ignored"),
            None => {}
        }
    }
    builder
}
