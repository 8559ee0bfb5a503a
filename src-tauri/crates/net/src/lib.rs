//! HTTP clients with the user's proxy and the system's certificates, for servers, sign-in and models alike.

mod certificates;
mod proxy;

use berth_platform::Environment;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{ClientBuilder, StatusCode};

const MAX_REDIRECTS: usize = 5;

/// Building the client is quick, because certificates are read at the first TLS handshake.
pub fn client_builder(environment: &Environment) -> ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("Berth/", env!("CARGO_PKG_VERSION")))
        .tls_backend_preconfigured(certificates::tls_config(environment))
        .redirect(Policy::custom(stay_on_origin));
    proxy::apply(builder, environment)
}

/// Headers and bodies carry credentials, so any other redirect is handed to the caller as the response.
fn stay_on_origin(attempt: Attempt<'_>) -> Action {
    let same_origin =
        attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    let keeps_method =
        matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    if same_origin && keeps_method && attempt.previous().len() <= MAX_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}
