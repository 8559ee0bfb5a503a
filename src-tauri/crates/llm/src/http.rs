//! The requests that do not go through genai.

use std::time::Duration;

use berth_platform::Environment;
use reqwest::{Client, RequestBuilder, Response};

use crate::failure::Failure;

/// OpenRouter's model list, the longest, is about 1 MB.
const MAX_BODY_MEGABYTES: u64 = 32;

pub(crate) fn client(environment: &Environment) -> Result<Client, String> {
    let builder =
        berth_net::client_builder(environment).tcp_nodelay(true).connect_timeout(Duration::from_secs(15));
    builder.build().map_err(|error| error.to_string())
}

/// Any status but success is a failure.
pub(crate) async fn send(request: RequestBuilder, headers: Vec<(&str, String)>) -> Result<Response, Failure> {
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let response = request.send().await.map_err(|error| Failure::of_request(&error))?;
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Err(Failure::refused(status, headers, String::from_utf8_lossy(&body(response).await?).into_owned()))
}

pub(crate) async fn body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Failure::of_request(&error))? {
        bytes.extend(chunk);
        if bytes.len() as u64 > MAX_BODY_MEGABYTES << 20 {
            return Err(Failure::Endless { megabytes: MAX_BODY_MEGABYTES });
        }
    }
    Ok(bytes)
}
