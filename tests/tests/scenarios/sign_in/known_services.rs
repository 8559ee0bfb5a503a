//! Slack and GitHub. The mock answers for their hosts as a proxy, so the real ones are never contacted.

use berth_protocol::{SignInError, SignInOffers, SignInService};

use super::*;

const SLACK: &str = "https://mcp.slack.com/mcp";
const GITHUB: &str = "https://api.githubcopilot.com/mcp";
const PERSONAL_TOKEN: &str = "ghp_personal_token_0001";

/// One test, because Slack's redirect port is fixed.
#[tokio::test]
async fn slack_asks_once_for_a_client_and_is_sent_the_team() {
    let (service, mut sandbox) = (Service::mock().await, user_of(SLACK));
    let mut browser = service.stand_in_for_hosts(&mut sandbox).await;
    let engine = Engine::start(&sandbox);
    let redirect_url = "http://localhost:3118/callback".to_owned();
    let asked = SignInView::NeedsClient {
        service: SignInService::Slack,
        redirect_url,
        offers: SignInOffers::default(),
    };
    assert_eq!(engine.begin(SignInMethod::Usual).await.1, asked);

    let typed = |secret: &str| SignInMethod::Client {
        client_id: Some(" own-client\n".to_owned()),
        client_secret: Some(secret.to_owned()),
        team: Some("T0123".to_owned()),
    };
    for (secret, works) in [("mistyped-secret", false), ("own/secret+4821", true)] {
        assert_eq!(engine.begin(SignInMethod::Usual).await.1, asked);
        let (sign_in, view) = engine.begin(typed(secret)).await;
        browser.visit(&browser_address(view)).await;
        assert_eq!(sign_in.finished().await.is_ok(), works);
    }
    age_record(&sandbox, -1);
    assert_signed_in(&sandbox).await;
    assert_eq!(service.seen().await["refreshes"], 1);

    sandbox.run(&["mcp", "logout", SERVER]).await.success();
    let mut login = Login::start(&sandbox);
    browser.visit(&login.address().await).await;
    login.end().await.success();
    let sent = service.seen().await["authorizations"][2].take();
    assert_eq!(
        [&sent["client_id"], &sent["team"], &sent["resource"]],
        ["own-client", "T0123", "https://mcp.slack.com"]
    );

    let mut login = Login::start_with(&sandbox, &["--team", "T0456"]);
    browser.visit(&login.address().await).await;
    login.end().await.success();
    let sent = service.seen().await["authorizations"][3].take();
    assert_eq!([&sent["client_id"], &sent["team"]], ["own-client", "T0456"]);

    for _ in 0..2 {
        sandbox.run(&["mcp", "logout", SERVER]).await.success();
    }
    assert_eq!(engine.begin(SignInMethod::Usual).await.1, asked);
}

#[tokio::test]
async fn github_is_polled_through_errors_under_http_200() {
    let (service, mut sandbox) = (Service::mock().await, Sandbox::new());
    sandbox.user_servers(json!({ SERVER: { "url": GITHUB, "oauth": { "clientId": "github-app" } } }));
    service.stand_in_for_hosts(&mut sandbox).await;
    for (answer, words) in
        [("access_denied", "was refused in the browser"), ("expired_token", "not finished in time")]
    {
        service.set(json!({ "deviceAnswers": [answer] })).await;
        assert_fails_with(Login::start(&sandbox).end().await, words);
        assert_eq!(record_file(&sandbox), None);
    }

    service.set(json!({ "deviceAnswers": ["authorization_pending", "slow_down"] })).await;
    let printed = Login::start(&sandbox).end().await.success().stderr;
    assert!(
        printed.contains("https://github.com/login/device") && printed.contains("WDJB-MJHT"),
        "{printed}"
    );
    assert_eq!(service.seen().await["polls"], 5);
    assert_signed_in(&sandbox).await;
}

#[cfg(unix)]
#[tokio::test]
async fn github_takes_the_cli_token_or_a_pasted_one() {
    let (service, mut sandbox) = (Service::mock().await, user_of(GITHUB));
    service.stand_in_for_hosts(&mut sandbox).await;
    let engine = Engine::start(&sandbox);
    let offers = async || match engine.begin(SignInMethod::Usual).await.1 {
        SignInView::NeedsClient { service: SignInService::Github, offers, .. } => offers,
        view => panic!("{view:?}"),
    };
    let sign_in = async |method| {
        let sign_in = engine.auth.sign_in(&engine.launch, method);
        sign_in.finished().await
    };
    let pasted = |token: &str| SignInMethod::AccessToken { token: token.to_owned() };

    sandbox.add_program("gh", "echo 'not logged in' >&2; exit 1");
    assert_eq!(offers().await, SignInOffers { device: true, github_cli: false, access_token: true });
    assert_eq!(sign_in(SignInMethod::GithubCli).await, Err(SignInError::SignInGithubCliMissing));
    assert_eq!(sign_in(pasted("ghp_mistyped")).await, Err(SignInError::SignInTokenRejected));
    assert_eq!(record_file(&sandbox), None);

    sandbox.add_program(
        "gh",
        &format!(r#"[ "$*" = "auth token --hostname github.com" ] && echo {PERSONAL_TOKEN}"#),
    );
    for method in [SignInMethod::GithubCli, pasted(&format!(" {PERSONAL_TOKEN}\n"))] {
        assert!(offers().await.github_cli);
        assert_eq!(sign_in(method).await, Ok(()));
        assert_signed_in(&sandbox).await;
        engine.auth.sign_out(&engine.launch).await.unwrap();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn no_other_server_is_given_the_github_token() {
    let service = Service::mock().await;
    let sandbox = user_of(&service.url());
    sandbox.add_program("gh", &format!("echo {PERSONAL_TOKEN}"));
    let (sign_in, _) = Engine::start(&sandbox).begin(SignInMethod::GithubCli).await;
    assert_eq!(sign_in.finished().await, Err(SignInError::SignInMethodUnavailable));
}
