use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SignInError {
    #[error("This server needs you to sign in.")]
    SignInNeeded,
    #[error("The server no longer accepts your sign-in. Sign in again.")]
    SignInExpired,
    #[error("The sign-in service refused to renew your sign-in ({detail}). Sign in again.")]
    SignInRenewalRefused { detail: String },
    #[error("The server needs more access than you gave it ({scopes}). Sign in again to allow it.")]
    SignInScopeNeeded { scopes: String },
    #[error(
        "Your sign-in asked for the access that the server wants ({scopes}), but the server still refuses. \
         Check that your account may have it, then sign out and in again."
    )]
    SignInScopeRefused { scopes: String },
    #[error("The server does not allow this (HTTP {status}). Check what your account may do there.")]
    SignInForbidden { status: u16 },

    #[error("The sign-in service at {host} could not be reached ({detail}). Try again in a moment.")]
    SignInServiceUnreachable { host: String, detail: String },
    #[error("The sign-in service at {host} is failing ({detail}). Try again in a moment.")]
    SignInServiceFailing { host: String, detail: String },
    #[error(
        "The answer from the sign-in service at {host} could not be read ({detail}). \
         Try again, or tell whoever runs the server."
    )]
    SignInAnswerUnreadable { host: String, detail: String },
    #[error(
        "The sign-in service at {host} refused the request ({detail}). \
         Try again, and check the server's `oauth` settings if it has any."
    )]
    SignInRequestRefused { host: String, detail: String },

    #[error(
        "This server does not take an OAuth sign-in. If it needs a key, put that in an `Authorization` header."
    )]
    SignInUnsupported,
    #[error("This server does not offer that way to sign in. Use its usual sign-in.")]
    SignInMethodUnavailable,
    #[error(
        "The server names {issuer} as its sign-in service, which publishes no sign-in details. \
         Tell whoever runs the server."
    )]
    SignInMetadataMissing { issuer: String },
    #[error(
        "The server's sign-in details are for another address, {resource}, so Berth stopped. \
         Check the server's `url`."
    )]
    SignInResourceMismatch { resource: String },
    #[error(
        "The answer should have come from {expected} but names {received}, so Berth stopped. \
         Tell whoever runs the server."
    )]
    SignInIssuerMismatch { expected: String, received: String },
    #[error(
        "The answer does not say that it came from {expected}, so Berth stopped. Tell whoever runs the server."
    )]
    SignInIssuerMissing { expected: String },
    #[error(
        "The sign-in service at {host} does not offer PKCE with S256, which keeps a sign-in from being \
         stolen. Ask whoever runs it to turn that on."
    )]
    SignInPkceMissing { host: String },
    #[error(
        "The server gave {address} as a sign-in address. Berth uses only https, or http on this computer, \
         so tell whoever runs the server."
    )]
    SignInAddressUnsafe { address: String },
    #[error(
        "The server sent the sign-in to {host}, a private address that it may not use. \
         Tell whoever runs the server."
    )]
    SignInAddressPrivate { host: String },
    #[error(
        "This server needs the client id of an app that you register with it, with the redirect address \
         {redirect_url}. Enter the id, or set `oauth.client_id` in the server's entry."
    )]
    SignInClientNeeded { redirect_url: String },

    #[error("Berth could not listen for the browser's answer ({detail}). Check your firewall and try again.")]
    SignInListenerFailed { detail: String },
    #[error("That is not the address that the sign-in ended at. Copy the whole address from the browser.")]
    SignInPasteUnusable,
    #[error(
        "The browser's answer belongs to another sign-in (its `state` differs), so Berth did not use it. \
         Close older sign-in tabs and try again."
    )]
    SignInStateMismatch,
    #[error("The sign-in was refused in the browser. Sign in again and allow access to use this server.")]
    SignInDenied,
    #[error("The sign-in was not finished in time. Start it again.")]
    SignInTimedOut,
    #[error("The sign-in was cancelled.")]
    SignInCancelled,
    #[error("The GitHub CLI gave no token. Run `gh auth login` and try again.")]
    SignInGithubCliMissing,
    #[error("The server does not accept that access token. Check that it is whole and has not expired.")]
    SignInTokenRejected,

    #[error("The keychain did not open ({detail}). Unlock it and try again; your sign-in is kept.")]
    SignInKeychainClosed { detail: String },
    #[error(
        "Your sign-in is protected by a keychain that cannot be reached from here. \
         Use your desktop session, or sign out and in again to keep it in a file."
    )]
    SignInKeychainAway,
    #[error("The saved sign-in at {file} could not be read or written ({detail}). Check its permissions.")]
    SignInFileFailed { file: String, detail: String },
    #[error("The saved sign-in at {file} can no longer be read. Sign in again to replace it.")]
    SignInRecordDamaged { file: String },
    #[error("The saved sign-in at {file} was written by a newer program. Update Berth, or sign out.")]
    SignInRecordTooNew { file: String },
    #[error("Another program is still renewing this sign-in. Try again in a moment.")]
    SignInBusy,
}

impl SignInError {
    /// Whether a new sign-in is the fix. It is not for a fault that may pass.
    pub fn needs_sign_in(&self) -> bool {
        matches!(
            self,
            Self::SignInNeeded
                | Self::SignInExpired
                | Self::SignInRenewalRefused { .. }
                | Self::SignInScopeNeeded { .. }
                | Self::SignInRecordDamaged { .. }
        )
    }
}
