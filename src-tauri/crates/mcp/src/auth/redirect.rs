//! Catching the browser's redirect on loopback, and judging it.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use berth_config::Secrets;
use berth_protocol::SignInError;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use url::{Url, form_urlencoded};

use super::Result;
use super::record::Metadata;
use super::token_endpoint::Failure;
use super::web::{host_of, tidy};

const PATH: &str = "/callback";
const PAGE: &str = include_str!("finished.html");
const BIND_ATTEMPTS: usize = 5;
const BIND_PAUSE: Duration = Duration::from_millis(50);
const PAGE_PATIENCE: Duration = Duration::from_secs(1);

pub fn redirect_url(port: u16) -> String {
    format!("http://localhost:{port}{PATH}")
}

/// The port in an address that [`redirect_url`] could have made.
pub fn port_of(address: &str) -> Option<u16> {
    Url::parse(address).ok()?.port().filter(|port| redirect_url(*port) == address)
}

/// The query that the browser came back with.
pub struct Redirect {
    query: HashMap<String, String>,
    /// Tells the waiting page that the sign-in worked. Dropping it tells the page that it did not.
    pub page: Option<oneshot::Sender<()>>,
}

impl Redirect {
    /// Takes a query or a whole address. `None` if it is no answer to a sign-in.
    pub fn parse(text: &str) -> Option<Self> {
        // A terminal breaks a long address into lines.
        let text: String = text.split_whitespace().collect();
        let query =
            text.split_once('?').filter(|(start, _)| !start.contains('=')).map_or(&*text, |parts| parts.1);
        let query = query.split('#').next()?.trim_end_matches(['"', '\'', '>']);
        let query: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let has_code = query.get("code").is_some_and(|code| !code.is_empty());
        (has_code || query.contains_key("error")).then_some(Self { query, page: None })
    }

    /// An error's text is believed only after `state` and `iss` have shown where it came from.
    pub fn code(&self, state: &str, metadata: &Metadata, opened: &Url, secrets: &Secrets) -> Result<&str> {
        let get = |key: &str| self.query.get(key).map(String::as_str);
        if get("state") != Some(state) {
            return Err(SignInError::SignInStateMismatch);
        }
        let expected = tidy(&metadata.issuer);
        match get("iss") {
            Some(issuer) if issuer != metadata.issuer => {
                return Err(SignInError::SignInIssuerMismatch { expected, received: tidy(issuer) });
            }
            None if metadata.says("authorization_response_iss_parameter_supported") => {
                return Err(SignInError::SignInIssuerMissing { expected });
            }
            _ => {}
        }
        match get("error") {
            Some(error) => {
                Err(Failure::from_code(host_of(opened), error, get("error_description"), secrets).into())
            }
            None => Ok(get("code").unwrap_or_default()),
        }
    }
}

/// Dropping it frees the port.
pub struct Listener {
    pub port: u16,
    servers: JoinSet<io::Result<()>>,
    closing: CancellationToken,
}

impl Listener {
    /// Port 0 is any free one.
    pub async fn start(port: u16, redirects: &mpsc::Sender<Redirect>) -> io::Result<Self> {
        let mut attempt = 1;
        let sockets = loop {
            match bind(port).await {
                // A sign-in that was cancelled a moment ago may still be letting go of it.
                Err(error) if error.kind() == ErrorKind::AddrInUse && attempt < BIND_ATTEMPTS => attempt += 1,
                sockets => break sockets?,
            }
            tokio::time::sleep(BIND_PAUSE).await;
        };
        let port = sockets[0].local_addr()?.port();
        let router = Router::new().route(PATH, axum::routing::get(answer)).with_state(redirects.clone());
        let closing = CancellationToken::new();
        let servers = sockets.into_iter().map(|socket| {
            axum::serve(socket, router.clone())
                .with_graceful_shutdown(closing.clone().cancelled_owned())
                .into_future()
        });
        Ok(Self { port, servers: servers.collect(), closing })
    }

    /// Lets the page go out first, since the process may exit next.
    pub async fn close(mut self) {
        self.closing.cancel();
        let served = async { while self.servers.join_next().await.is_some() {} };
        if tokio::time::timeout(PAGE_PATIENCE, served).await.is_err() {
            tracing::debug!("the browser kept a connection to the sign-in listener open");
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

/// A browser may take `localhost` for either address, so both must be ours where both exist.
async fn bind(port: u16) -> io::Result<Vec<TcpListener>> {
    let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    match TcpListener::bind((Ipv6Addr::LOCALHOST, first.local_addr()?.port())).await {
        Ok(second) => Ok(vec![first, second]),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        Err(_) => Ok(vec![first]),
    }
}

async fn answer(State(redirects): State<mpsc::Sender<Redirect>>, RawQuery(query): RawQuery) -> Response {
    let Some(redirect) = query.as_deref().and_then(Redirect::parse) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let (page, worked) = oneshot::channel();
    let worked =
        redirects.try_send(Redirect { page: Some(page), ..redirect }).is_ok() && worked.await.is_ok();
    let (status, outcome) =
        if worked { (StatusCode::OK, "done") } else { (StatusCode::BAD_REQUEST, "failed") };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CONNECTION, "close"),
    ];
    (status, headers, Html(PAGE.replace("{outcome}", outcome))).into_response()
}

#[cfg(test)]
mod tests {
    use berth_fuzz::{mutated_text, seeded};
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn text_without_an_answer_is_no_redirect() {
        for text in
            ["", "hello", "https://login.example/authorize?response_type=code&state=s", "state=s&code="]
        {
            assert!(Redirect::parse(text).is_none(), "{text}");
        }
    }

    const CALLBACKS: &[&str] = &[
        "http://localhost:3118/callback?code=a%2Fb&state=s3cret&iss=https%3A%2F%2Flogin.example",
        "state=s3cret&error=access_denied&error_description=No+thanks%0A%1B&iss=https://login.example",
        "<localhost:3118/callback?state=other&code=c#state=s3cret>",
    ];

    proptest! {
        #![proptest_config(seeded())]

        /// No code is taken, and no error's text is shown, without the state and the issuer.
        #[test]
        fn fuzz_callbacks(text in mutated_text(CALLBACKS)) {
            let other = [("authorization_response_iss_parameter_supported".to_owned(), true.into())];
            let issuer = "https://login.example";
            let metadata = Metadata { issuer: issuer.into(), other: other.into_iter().collect(), ..Metadata::default() };
            let Some(redirect) = Redirect::parse(&text) else { return Ok(()) };
            let read = redirect.code("s3cret", &metadata, &Url::parse(issuer).unwrap(), &Secrets::default());

            let bare: String = text.split_whitespace().collect();
            let values: Vec<_> = bare.split(['?', '#']).flat_map(|part| {
                form_urlencoded::parse(part.trim_end_matches(['"', '\'', '>']).as_bytes()).into_owned()
            }).collect();
            let has = |key: &str, value: &str| values.contains(&(key.to_owned(), value.to_owned()));
            match read {
                Ok(code) => prop_assert!(!code.is_empty() && has("state", "s3cret") && has("iss", issuer)),
                Err(SignInError::SignInStateMismatch) => {}
                Err(error) => {
                    let shown = error.to_string();
                    prop_assert!(has("state", "s3cret") && !shown.contains(char::is_control) && shown.len() < 2000, "{}", shown);
                }
            }
        }

        #[test]
        fn a_pasted_address_gives_its_code_however_it_was_copied(code in "\\PC{1,40}", cut in 0..40_usize) {
            let url = Url::parse_with_params(&redirect_url(3118), [("state", "s"), ("code", &code)]).unwrap();
            let (start, end) = url.as_str().split_at(cut);
            for text in [
                url.query().unwrap().to_owned(),
                format!(" \"{url}\"\r\n"),
                format!("{start}\n{end}"),
                format!("{}#_=_", &url.as_str()["http://".len()..]),
            ] {
                let redirect = Redirect::parse(&text).unwrap();
                let read = redirect.code("s", &Metadata::default(), &url, &Secrets::default());
                prop_assert_eq!(read, Ok(code.as_str()));
            }
        }
    }
}
