//! A server names the addresses of its sign-in, so it could aim Berth at the user's own network.
//! It may name only addresses that are at least as public as itself.

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use berth_protocol::SignInError;
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::OnceCell;
use url::{Host, Url};

use super::Result;
use super::web::{host_of, tidy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Public,
    Private,
    Loopback,
    /// Link-local, where clouds keep their credentials, and addresses that name no one host.
    Reserved,
}

#[derive(Clone)]
pub struct Guard(Arc<State>);

struct State {
    server: Url,
    server_reach: OnceCell<Reach>,
    /// The names that the server gave. Any other that is looked up is the user's proxy.
    named: Mutex<HashSet<String>>,
}

impl Guard {
    pub fn new(server: &Url) -> Self {
        Self(Arc::new(State {
            server: server.clone(),
            server_reach: OnceCell::new(),
            named: Mutex::default(),
        }))
    }

    /// An address for Berth to request. A name is judged later, by the lookup that connects to it.
    pub async fn for_request(&self, address: &str) -> Result<Url> {
        self.check(address, self.0.server.scheme() == "http").await
    }

    /// An address for the browser to open.
    pub async fn for_browser(&self, address: &str) -> Result<Url> {
        self.check(address, false).await
    }

    async fn check(&self, address: &str, any_http: bool) -> Result<Url> {
        let unsafe_address = || SignInError::SignInAddressUnsafe { address: tidy(address) };
        let url = Url::parse(address).map_err(|_| unsafe_address())?;
        let reach = written_reach(&url);
        match url.scheme() {
            "https" => {}
            "http" if any_http || reach == Some(Reach::Loopback) => {}
            _ => return Err(unsafe_address()),
        }
        if url.host() != self.0.server.host() {
            if !self.allows(reach.unwrap_or(Reach::Public)).await {
                return Err(SignInError::SignInAddressPrivate { host: host_of(&url) });
            }
            self.0.named.lock().extend(url.domain().map(str::to_owned));
        }
        Ok(url)
    }

    async fn allows(&self, reach: Reach) -> bool {
        reach == Reach::Public || reach <= self.server_reach().await.min(Reach::Loopback)
    }

    /// A name with several addresses is as public as the most public of them.
    async fn server_reach(&self) -> Reach {
        let server = &self.0.server;
        let find = || async {
            if let Some(reach) = written_reach(server) {
                return reach;
            }
            // A name that only a proxy can look up gets no special rights.
            let addresses = look_up(server.host_str().unwrap_or_default()).await.unwrap_or_default();
            addresses.iter().map(|address| reach_of(address.ip())).min().unwrap_or(Reach::Public)
        };
        *self.0.server_reach.get_or_init(find).await
    }

    async fn screen(&self, name: &str, addresses: &[SocketAddr]) -> Result<()> {
        if self.0.named.lock().contains(name) {
            let deepest = addresses.iter().map(|address| reach_of(address.ip())).max();
            if !self.allows(deepest.unwrap_or(Reach::Public)).await {
                return Err(SignInError::SignInAddressPrivate { host: name.to_owned() });
            }
        }
        Ok(())
    }
}

/// The connection goes to the very addresses that were judged, so a second lookup cannot swap them.
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let addresses = look_up(name.as_str()).await?;
            guard.screen(name.as_str(), &addresses).await?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

async fn look_up(name: &str) -> io::Result<Vec<SocketAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.collect())
}

/// `None` for a name that has to be looked up.
fn written_reach(url: &Url) -> Option<Reach> {
    match url.host()? {
        Host::Ipv4(address) => Some(reach_of(address.into())),
        Host::Ipv6(address) => Some(reach_of(address.into())),
        Host::Domain(name) => {
            (name.trim_end_matches('.').rsplit('.').next() == Some("localhost")).then_some(Reach::Loopback)
        }
    }
}

/// 198.18.0.0/15 counts as public, because tunnelling proxies such as Clash hand it out for every name.
fn reach_of(address: IpAddr) -> Reach {
    match address {
        IpAddr::V4(address) => match address.octets() {
            [127, ..] => Reach::Loopback,
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Reach::Private,
            [0 | 224..=255, ..] | [169, 254, ..] => Reach::Reserved,
            _ => Reach::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 1] => Reach::Loopback,
            // These three forms carry an IPv4 address.
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
            | [0x64, 0xff9b, .., high, low]
            | [0x2002, high, low, ..] => {
                reach_of(Ipv4Addr::from((u32::from(high) << 16) | u32::from(low)).into())
            }
            [0xfc00..=0xfdff, ..] => Reach::Private,
            [0xfe80..=0xffff, ..] => Reach::Reserved,
            _ => Reach::Public,
        },
    }
}

/// These only ask the guard. They look up no name and connect to nothing.
#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PUBLIC: &str = "https://203.0.113.5/mcp";
    const INTRANET: &str = "http://10.1.2.3/mcp";
    const LOCAL: &str = "http://localhost:3000/mcp";

    fn guard(server: &str) -> Guard {
        Guard::new(&server.parse().unwrap())
    }

    #[tokio::test]
    async fn a_server_may_name_only_addresses_as_public_as_itself() {
        for (address, expected) in [
            ("https://login.example/token", [true, true, true]),
            ("https://198.18.0.7/", [true, true, true]),
            ("https://192.168.1.1/", [false, true, true]),
            ("https://100.64.0.1/", [false, true, true]),
            ("https://[fd00::1]/", [false, true, true]),
            ("https://[64:ff9b::a00:1]/", [false, true, true]),
            ("http://login.example/token", [false, true, true]),
            ("http://127.0.0.1:9/", [false, false, true]),
            ("https://0x7f.1/", [false, false, true]),
            ("https://App.LOCALHOST./", [false, false, true]),
            ("https://[::ffff:127.0.0.1]/", [false, false, true]),
            ("https://169.254.7.7/", [false, false, false]),
            ("https://[fe80::1]/", [false, false, false]),
            ("https://0.0.0.0/", [false, false, false]),
            ("https://[::]/", [false, false, false]),
            ("file:///tmp/page.html", [false, false, false]),
        ] {
            for (server, expected) in [PUBLIC, INTRANET, LOCAL].into_iter().zip(expected) {
                assert_eq!(guard(server).for_request(address).await.is_ok(), expected, "{server}: {address}");
            }
        }
    }

    #[tokio::test]
    async fn the_browser_gets_only_https_and_loopback_http() {
        for (address, expected) in [
            ("https://login.example/", true),
            ("http://127.0.0.1:9/", true),
            ("http://login.example/", false),
            ("http://localhost.example/", false),
            ("http://localhost@login.example/", false),
            ("javascript:alert(1)", false),
            ("/authorize", false),
        ] {
            assert_eq!(guard(LOCAL).for_browser(address).await.is_ok(), expected, "{address}");
        }
    }

    #[tokio::test]
    async fn a_name_is_judged_by_its_addresses_but_the_proxy_is_not() {
        let mixed = ["203.0.113.9:0".parse().unwrap(), "10.0.0.9:0".parse().unwrap()];
        for (server, expected) in [(PUBLIC, false), (INTRANET, true)] {
            let guard = guard(server);
            guard.for_request("https://login.example/").await.unwrap();
            assert_eq!(guard.screen("login.example", &mixed).await.is_ok(), expected);
            assert!(guard.screen("login.example", &mixed[..1]).await.is_ok());
            assert!(guard.screen("proxy.example", &mixed).await.is_ok());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 4096, ..ProptestConfig::default()
        })]

        #[test]
        fn no_spelling_makes_an_inner_address_public(bits: u32) {
            let address = Ipv4Addr::from(bits);
            let reach = reach_of(address.into());
            if address.is_private() || address.is_loopback() || address.is_link_local() {
                prop_assert_ne!(reach, Reach::Public);
            }
            for host in [bits.to_string(), format!("[::ffff:{address}]"), format!("[64:ff9b::{address}]")] {
                prop_assert_eq!(written_reach(&format!("https://{host}/").parse().unwrap()), Some(reach));
            }
        }
    }
}
