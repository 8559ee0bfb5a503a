//! Services whose sign-in departs from the MCP specification.

use berth_protocol::SignInService;
use url::Url;

use super::discovery::Discovered;
use super::record::Metadata;

/// Slack matches the redirect address exactly. Other services that need a client of the user's own get the
/// same port, so that there is one address to register.
pub const FIXED_PORT: u16 = 3118;

pub fn service_of(server: &Url) -> SignInService {
    match server.domain().filter(|_| server.scheme() == "https") {
        Some("api.githubcopilot.com") => SignInService::Github,
        Some(host) if host == "slack.com" || host.ends_with(".slack.com") => SignInService::Slack,
        _ => SignInService::Other,
    }
}

/// Set by whoever builds Berth and has registered an app.
pub fn built_in_client_id(service: SignInService) -> Option<&'static str> {
    let id = match service {
        SignInService::Slack => option_env!("BERTH_SLACK_CLIENT_ID"),
        SignInService::Github => option_env!("BERTH_GITHUB_CLIENT_ID"),
        SignInService::Other => None,
    };
    id.filter(|id| !id.is_empty())
}

/// What stands in for discovery.
pub fn known_endpoints(server: &Url) -> Option<Discovered> {
    (service_of(server) == SignInService::Github).then(|| {
        let device =
            ("device_authorization_endpoint".to_owned(), "https://github.com/login/device/code".into());
        let metadata = Metadata {
            issuer: "https://github.com/login/oauth".to_owned(),
            authorization_endpoint: "https://github.com/login/oauth/authorize".to_owned(),
            token_endpoint: "https://github.com/login/oauth/access_token".to_owned(),
            other: [device].into_iter().collect(),
        };
        let scopes = vec!["repo".to_owned(), "read:org".to_owned()];
        Discovered { metadata, resource: None, scopes, guessed: false }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_alike_is_no_known_service() {
        for (address, expected) in [
            ("https://MCP.slack.com/mcp", SignInService::Slack),
            ("https://slack.com/mcp", SignInService::Slack),
            ("https://notslack.com/mcp", SignInService::Other),
            ("https://slack.com.example/mcp", SignInService::Other),
            ("https://api.githubcopilot.com/mcp/", SignInService::Github),
            ("http://api.githubcopilot.com/mcp/", SignInService::Other),
            ("https://api.githubcopilot.com@host.example/", SignInService::Other),
        ] {
            assert_eq!(service_of(&address.parse().unwrap()), expected, "{address}");
        }
    }
}
