//! Authorization servers that others wrote.

use berth_tests::peers::free_port;

use super::*;

#[tokio::test]
async fn oidc_provider_signs_in_refreshes_and_revokes() {
    let service = Service::oidc_provider().await;
    let sandbox = signed_in_user_of(&service).await;
    for _ in 0..2 {
        age_record(&sandbox, -1);
        assert_signed_in(&sandbox).await;
    }
    let seen = service.seen().await;
    assert_eq!(seen["grants"], json!(["authorization_code", "refresh_token", "refresh_token"]));
    assert_eq!(seen["errors"], json!([]));

    let (file, copy) = (record_file(&sandbox).unwrap(), record(&sandbox));
    sandbox.run(&["mcp", "logout", SERVER]).await.success();
    sandbox.write(file, copy.to_string());
    assert_eq!(listed(&sandbox).await["status"], "unauthenticated");
}

#[tokio::test]
async fn oidc_provider_completes_the_device_grant() {
    let service = Service::oidc_provider().await;
    let sandbox = user_of(&service.url());
    let engine = Engine::start(&sandbox);
    let (_, usual) = engine.begin(SignInMethod::Usual).await;
    assert!(matches!(usual, SignInView::Browser { offers, .. } if offers.device), "{usual:?}");

    let (sign_in, view) = engine.begin(SignInMethod::Device).await;
    let SignInView::Device { url, code, .. } = view else { panic!("{view:?}") };
    let page = Browser::default().enter_device_code(&url, &code).await;
    assert!(page.text.contains("Sign-in Success"), "{}", page.text);
    assert_eq!(sign_in.finished().await, Ok(()));
    age_record(&sandbox, -1);
    assert_signed_in(&sandbox).await;
    assert_eq!(service.seen().await["grants"][1], "refresh_token");
}

#[tokio::test]
async fn fastmcp_signs_in_refreshes_and_is_signed_in_to_again_after_it_forgets_all() {
    let port = free_port();
    let service = Service::fastmcp(port).await;
    let sandbox = signed_in_user_of(&service).await;
    let first = record(&sandbox);
    age_record(&sandbox, -1);
    assert_signed_in(&sandbox).await;
    assert_ne!(record(&sandbox)["tokens"]["refresh_token"], first["tokens"]["refresh_token"]);

    drop(service);
    let _service = Service::fastmcp(port).await;
    log_in(&sandbox).await.success();
    assert_signed_in(&sandbox).await;
}
