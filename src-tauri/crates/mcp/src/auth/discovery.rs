//! Finding a server's authorization server, as the MCP specification lays down.

use berth_protocol::SignInError;
use reqwest::header::{ACCEPT, WWW_AUTHENTICATE};
use reqwest::{Method, RequestBuilder, StatusCode};
use rmcp::transport::auth::WWWAuthenticateParams;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::Result;
use super::record::{Metadata, scope_union};
use super::services;
use super::web::{Web, tidy};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const OAUTH: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";
const MAX_ISSUERS: usize = 5;

/// What a `WWW-Authenticate` header says.
#[derive(Clone, Default)]
pub struct Challenge {
    pub resource_metadata: Option<Url>,
    pub scopes: Vec<String>,
    pub lacks_scope: bool,
}

pub struct Discovered {
    pub metadata: Metadata,
    /// Exactly as published. `None` for a server that predates resource indicators.
    pub resource: Option<String>,
    pub scopes: Vec<String>,
    /// The server publishes nothing, so these are the default endpoints of the 2025-03-26 revision.
    pub guessed: bool,
}

/// RFC 9728.
#[derive(Deserialize)]
struct ResourceMetadata {
    resource: String,
    authorization_servers: Option<Vec<String>>,
    scopes_supported: Option<Vec<String>>,
}

impl Challenge {
    pub fn parse(header: &str, server: &Url) -> Self {
        // rmcp may log the base address, whose path or query can hold a key.
        let parameters = WWWAuthenticateParams::parse(header, &at_path(server, "/"));
        Self {
            lacks_scope: parameters.is_insufficient_scope(),
            scopes: scope_union(&parameters.scope),
            resource_metadata: parameters.resource_metadata_url,
        }
    }

    /// Asks the server for its challenge. `None` if it lets the request in.
    pub async fn provoke(web: &Web, server: &Url, token: Option<&str>) -> Result<Option<Self>> {
        // A server with the older SSE transport takes only GET at its address.
        for method in [Method::POST, Method::GET] {
            let fill = |mut request: RequestBuilder| {
                if method == Method::POST {
                    request = request.json(&json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" }));
                }
                if let Some(token) = token {
                    request = request.bearer_auth(token);
                }
                request.header(ACCEPT, "application/json, text/event-stream")
            };
            let response = web.open(method.clone(), server.as_str(), fill).await?;
            if response.status() == StatusCode::UNAUTHORIZED {
                let headers = response.headers().get_all(WWW_AUTHENTICATE);
                let headers: Vec<_> = headers.iter().filter_map(|header| header.to_str().ok()).collect();
                return Ok(Some(Self::parse(&headers.join(", "), server)));
            }
            if response.status().is_success() {
                break;
            }
        }
        Ok(None)
    }
}

pub async fn discover(web: &Web, server: &Url, challenge: &Challenge) -> Result<Discovered> {
    if let Some(known) = services::known_endpoints(server) {
        return Ok(known);
    }
    let (resource, issuers, scopes) = match resource_metadata(web, server, challenge).await? {
        Some(found) => (Some(found.resource), found.authorization_servers, found.scopes_supported),
        None => (None, None, None),
    };
    let (issuers, scopes) = (issuers.unwrap_or_default(), scopes.unwrap_or_default());

    let mut first_error = None;
    for issuer in issuers.iter().take(MAX_ISSUERS) {
        let error = match issuer_metadata(web, issuer).await {
            Ok(Some(metadata)) => return Ok(Discovered { metadata, resource, scopes, guessed: false }),
            Ok(None) => SignInError::SignInMetadataMissing { issuer: tidy(issuer) },
            Err(error) => error,
        };
        first_error.get_or_insert(error);
    }
    if let Some(error) = first_error {
        return Err(error);
    }

    // In the 2025-03-26 revision a server is its own authorization server.
    let origin = server.origin().ascii_serialization();
    let published = first_metadata(web, server, &[OAUTH.to_owned(), OPENID.to_owned()]).await?;
    let guessed = published.is_none();
    let metadata = published.unwrap_or_else(|| Metadata {
        authorization_endpoint: format!("{origin}/authorize"),
        token_endpoint: format!("{origin}/token"),
        other: [("registration_endpoint".to_owned(), format!("{origin}/register").into())]
            .into_iter()
            .collect(),
        issuer: origin.clone(),
    });
    Ok(Discovered { metadata: issued_by(metadata, &origin)?, resource, scopes, guessed })
}

async fn resource_metadata(
    web: &Web,
    server: &Url,
    challenge: &Challenge,
) -> Result<Option<ResourceMetadata>> {
    let with_path = format!("{RESOURCE}{}", server.path().trim_end_matches('/'));
    let mut candidates: Vec<Url> = challenge.resource_metadata.iter().cloned().collect();
    candidates.extend([at_path(server, &with_path), at_path(server, RESOURCE)]);
    candidates.dedup();
    for candidate in candidates {
        let document = web.document(candidate).await?;
        if let Some(Ok(found)) = document.map(serde_json::from_value::<ResourceMetadata>) {
            if !covers(&found.resource, server) {
                return Err(SignInError::SignInResourceMismatch { resource: tidy(&found.resource) });
            }
            return Ok(Some(found));
        }
    }
    Ok(None)
}

async fn issuer_metadata(web: &Web, issuer: &str) -> Result<Option<Metadata>> {
    let url = web.guard.for_request(issuer).await?;
    let path = url.path().trim_end_matches('/');
    let mut paths = vec![format!("{OAUTH}{path}"), format!("{OPENID}{path}"), format!("{path}{OPENID}")];
    paths.dedup();
    first_metadata(web, &url, &paths).await?.map(|metadata| issued_by(metadata, issuer)).transpose()
}

async fn first_metadata(web: &Web, base: &Url, paths: &[String]) -> Result<Option<Metadata>> {
    for path in paths {
        if let Some(Ok(metadata)) = web.document(at_path(base, path)).await?.map(serde_json::from_value) {
            return Ok(Some(metadata));
        }
    }
    Ok(None)
}

fn issued_by(metadata: Metadata, expected: &str) -> Result<Metadata> {
    if same_issuer(&metadata.issuer, expected) {
        return Ok(metadata);
    }
    Err(SignInError::SignInIssuerMismatch { expected: tidy(expected), received: tidy(&metadata.issuer) })
}

/// URL libraries add a slash to a bare origin, so servers publish it both ways.
pub fn same_issuer(one: &str, other: &str) -> bool {
    let adds_slash =
        |bare: &str, full: &str| full.strip_suffix('/') == Some(bare) && bare.matches('/').count() == 2;
    one == other || adds_slash(one, other) || adds_slash(other, one)
}

/// Whether `resource` is the server's address or a folder above it.
fn covers(resource: &str, server: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource).is_ok_and(|resource| {
        resource.origin() == server.origin() && folder(server).starts_with(&folder(&resource))
    })
}

fn at_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_its_own_address_and_those_below_it() {
        let server = "https://host.example/team/mcp?key=1".parse().unwrap();
        for (resource, expected) in [
            ("https://host.example/team/mcp", true),
            ("https://HOST.example:443/team/mcp/", true),
            ("https://host.example", true),
            ("https://host.example/team/m", false),
            ("https://host.example/team/mcp/admin", false),
            ("http://host.example/team/mcp", false),
            ("https://other.example/team/mcp", false),
            ("mcp", false),
        ] {
            assert_eq!(covers(resource, &server), expected, "{resource}");
        }
    }

    #[test]
    fn only_a_bare_origin_may_differ_by_a_slash() {
        assert!(same_issuer("https://a.example", "https://a.example/"));
        assert!(same_issuer("https://a.example/", "https://a.example"));
        assert!(!same_issuer("https://a.example/tenant", "https://a.example/tenant/"));
        assert!(!same_issuer("https://a.example", "https://A.example"));
    }
}
