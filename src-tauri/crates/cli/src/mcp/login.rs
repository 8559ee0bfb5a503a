//! `berth mcp login`.

use berth_host::Host;
use berth_protocol::{
    Event, Request, ServerStatus, SignInMethod, SignInOffers, SignInService, SignInView, TokenStore,
};

use crate::arguments::LoginArguments;
use crate::failure::Failure;
use crate::terminal::{self, count, note};

pub async fn login(host: &Host, arguments: LoginArguments) -> Result<(), Failure> {
    let server = host.server(&arguments.name).await?.info.id;
    let mut input = terminal::input_lines();
    let method = if arguments.with_token {
        let token = input.next_line().await.ok().flatten().unwrap_or_default();
        SignInMethod::AccessToken { token: token.trim().to_owned() }
    } else {
        method(arguments)
    };
    let mut events = host.subscribe_to_changes();
    host.request(Request::SignIn { server: server.clone(), method }).await?;

    let mut shown = None;
    while let Some(view) = host.server(&server).await?.sign_in {
        if shown.as_ref() != Some(&view) {
            show(&view)?;
        }
        let takes_paste = matches!(view, SignInView::Browser { .. });
        shown = Some(view);
        let changed = async {
            while events.recv().await.is_some_and(|next| !matches!(next.event, Event::Project { .. })) {}
        };
        tokio::select! {
            () = changed => {}
            Ok(Some(url)) = input.next_line(), if takes_paste => {
                if !url.trim().is_empty()
                    && let Err(problem) = host.request(Request::PasteRedirect { server: server.clone(), url }).await
                {
                    note(problem);
                }
            }
        }
    }
    report(host, &server).await
}

fn method(arguments: LoginArguments) -> SignInMethod {
    let LoginArguments { client_id, team, device, github_cli, .. } = arguments;
    if client_id.is_some() || team.is_some() {
        SignInMethod::Client { client_id, client_secret: std::env::var("BERTH_CLIENT_SECRET").ok(), team }
    } else if device {
        SignInMethod::Device
    } else if github_cli {
        SignInMethod::GithubCli
    } else {
        SignInMethod::Usual
    }
}

fn show(view: &SignInView) -> Result<(), Failure> {
    match view {
        SignInView::Preparing => {}
        SignInView::Browser { url, taken_port: Some(port), .. } => {
            note(format!(
                "Port {port} is taken, so the browser cannot answer Berth. Sign in at this address, then paste here the address that the browser ends on."
            ));
            terminal::print(url);
        }
        SignInView::Browser { url, .. } => {
            note(
                "Sign in at this address. If the browser then cannot load the page it ends on, paste that address here.",
            );
            terminal::print(url);
        }
        SignInView::Device { url, code, .. } => {
            note("Open this address and enter the code under it.");
            terminal::print(format!("{url}\n{code}"));
        }
        SignInView::NeedsClient { service, redirect_url, offers } => {
            let step = match service {
                SignInService::Slack => {
                    format!("Create an app at https://api.slack.com/apps with the redirect {redirect_url}")
                }
                SignInService::Github => {
                    "Create an OAuth app at https://github.com/settings/developers with Device Flow on".into()
                }
                SignInService::Other => {
                    format!("Register one with its provider, with the redirect {redirect_url}")
                }
            };
            let others = other_ways(*offers);
            return Err(Failure::Failed(format!(
                "This server needs a client id. {step}, then pass --client-id.{others}"
            )));
        }
        SignInView::Failed { problem, offers } => {
            return Err(Failure::Failed(format!("{problem}{}", other_ways(*offers))));
        }
    }
    Ok(())
}

fn other_ways(offers: SignInOffers) -> String {
    let ways = [
        (offers.device, "--device"),
        (offers.github_cli, "--github-cli"),
        (offers.access_token, "--with-token"),
    ];
    let flags: Vec<&str> = ways.into_iter().filter_map(|(offered, flag)| offered.then_some(flag)).collect();
    if flags.is_empty() { String::new() } else { format!(" You can also try {}.", flags.join(" or ")) }
}

/// Connects, since a token that the server will not take is no sign-in.
async fn report(host: &Host, name: &str) -> Result<(), Failure> {
    let connected = host.connect(name).await;
    let server = host.server(name).await?;
    let place = match server.signed_in {
        Some(TokenStore::Keychain) => "encrypted under a key in the keychain",
        Some(TokenStore::File) | None => "in a file that only you can read",
    };
    note(format!("Signed in to {name}. The tokens are kept {place}."));
    connected?;
    if matches!(server.status, ServerStatus::Ok | ServerStatus::Idle) {
        note(format!("✓ Loaded {}", count(server.tool_count as usize, "MCP tool")));
    }
    Ok(())
}
