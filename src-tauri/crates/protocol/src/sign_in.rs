//! Signing in to a remote server.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Problem;

/// Where a sign-in that is under way stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SignInView {
    Preparing,
    /// Waiting for the redirect from `url`, or for the user to paste it.
    Browser {
        url: String,
        /// The redirect's port, if Berth cannot listen on it, so that only pasting will do.
        taken_port: Option<u16>,
        offers: SignInOffers,
    },
    /// Waiting for the user to enter `code` at `url`.
    Device {
        url: String,
        code: String,
        offers: SignInOffers,
    },
    /// The server registers no clients, so the user has to bring an id.
    NeedsClient {
        service: SignInService,
        redirect_url: String,
        offers: SignInOffers,
    },
    Failed {
        problem: Problem,
        offers: SignInOffers,
    },
}

/// The other ways in that this server allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SignInOffers {
    pub device: bool,
    pub github_cli: bool,
    pub access_token: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SignInService {
    Slack,
    Github,
    Other,
}

/// It has no `Debug`, because it carries secrets.
#[derive(Clone, Default, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SignInMethod {
    /// The server's usual flow.
    #[default]
    Usual,
    Device,
    /// The usual flow with a client that the user registered. It is remembered.
    Client {
        /// Without it, only the team changes.
        client_id: Option<String>,
        client_secret: Option<String>,
        team: Option<String>,
    },
    GithubCli,
    AccessToken {
        token: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TokenStore {
    /// Encrypted under a key in the OS keychain.
    #[default]
    Keychain,
    /// In a file that only the user can read.
    File,
}
