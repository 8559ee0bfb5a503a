//! Where a sign-in is kept.

use super::*;

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../data/dcode-vectors.json")).unwrap()
}

#[test]
fn each_of_dcodes_files_is_found_by_its_name() {
    let vectors = vectors();
    for vector in vectors["token_file_names"].as_array().unwrap() {
        let sandbox = Sandbox::new();
        sandbox.user_servers(json!({ vector["server"].as_str().unwrap(): { "url": vector["url"] } }));
        let credentials = Engine::start(&sandbox).credentials();
        assert_eq!(credentials.store(), None);
        let file = token_folder(&sandbox).join(vector["file"].as_str().unwrap());
        sandbox.write(file, vectors["token_file"]["text"].as_str().unwrap());
        assert_eq!(credentials.store(), Some(TokenStore::File), "{vector}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn with_no_keychain_the_file_has_dcodes_modes_and_format() {
    use std::os::unix::fs::PermissionsExt;

    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let file = record_file(&sandbox).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&token_folder(&sandbox)), mode(&file)], [0o700, 0o600]);
    assert!(file.with_extension("json.lock").exists());

    let sample: Value = serde_json::from_str(vectors()["token_file"]["text"].as_str().unwrap()).unwrap();
    let written = record(&sandbox);
    assert_eq!(written["version"], sample["version"]);
    assert!(written["expires_at"].as_f64() > Some(berth_platform::now_ms() as f64 / 1000.0));
    for part in ["client_info", "tokens", "oauth_metadata"] {
        // The mock gives neither of these.
        let given =
            |key: &&String| !["client_id_issued_at", "response_types_supported"].contains(&key.as_str());
        for key in sample[part].as_object().unwrap().keys().filter(given) {
            let kind = |record: &Value| std::mem::discriminant(&record[part][key]);
            assert_eq!(kind(&written), kind(&sample), "{part}.{key}");
        }
    }
}

#[tokio::test]
async fn dcodes_sample_is_used_in_place_and_refreshed_under_dcodes_lock() {
    let vector = vectors()["token_file"].take();
    let url = url::Url::parse(vector["url"].as_str().unwrap()).unwrap();
    let service =
        Service { peer: berth_tests::peers::script("oauth-mock.js").serve_on(url.port().unwrap()).await };
    let sandbox = user_of(url.as_str());
    let with_unknown_keys = |name: &str| {
        let mut record: Value = serde_json::from_str(vector[name].as_str().unwrap()).unwrap();
        record["later"] = json!({ "kept": [1] });
        record["tokens"]["later"] = json!("kept");
        record
    };
    let file = token_folder(&sandbox).join(vector["file"].as_str().unwrap());
    sandbox.write(&file, with_unknown_keys("text").to_string());
    let answer = json!({ "access_token": "fake-access-2", "token_type": "Bearer", "expires_in": 3600 });
    service.set(json!({ "refreshAnswer": [200, answer] })).await;
    age_record(&sandbox, -1);

    let lock = berth_platform::files::lock(&file.with_extension("json.lock")).unwrap();
    let credentials = Engine::start(&sandbox).credentials();
    let mut renewal = std::pin::pin!(credentials.bearer());
    assert!(tokio::time::timeout(std::time::Duration::from_millis(500), &mut renewal).await.is_err());
    drop(lock);
    renewal.await.unwrap();
    let mut expected = with_unknown_keys("text_after_refresh");
    expected["expires_at"] = record(&sandbox)["expires_at"].take();
    assert_eq!(record(&sandbox), expected);

    service.set(json!({ "refreshAnswer": null })).await;
    assert_signed_in(&sandbox).await;
    assert_eq!(record(&sandbox)["tokens"]["refresh_token"], service.seen().await["tokens"][1]);
}

#[tokio::test]
async fn a_damaged_record_is_replaced_but_a_newer_one_is_not() {
    let service = Service::mock().await;
    let sandbox = signed_in_user_of(&service).await;
    let file = record_file(&sandbox).unwrap();

    sandbox.write(&file, r#"{"version":2}"#);
    assert_fails_with(Login::start(&sandbox).end().await, "written by a newer program");
    assert_eq!(record(&sandbox), json!({ "version": 2 }));

    sandbox.write(&file, r#"{"version":1,"tok"#);
    assert_eq!(listed(&sandbox).await["status"], "unauthenticated");
    log_in(&sandbox).await.success();
    assert_signed_in(&sandbox).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_a_keychain_no_token_is_readable_on_disk() {
    let service = Service::mock().await;
    let mut sandbox = user_of(&service.url());
    let _desktop = berth_tests::window::Desktop::start(&mut sandbox).await;
    log_in(&sandbox).await.success();
    service.set(json!({ "action": "expireAccessTokens" })).await;
    assert_signed_in(&sandbox).await;
    let tokens: Vec<String> = serde_json::from_value(service.seen().await["tokens"].take()).unwrap();
    assert_eq!(tokens.len(), 4);
    for file in files_under(sandbox.root()) {
        let content = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        assert!(!tokens.iter().any(|token| content.contains(token)), "{}", file.display());
    }

    // As over SSH, where the desktop's keychain is out of reach.
    let mut command = sandbox.berth(&["mcp", "login", SERVER, "--no-browser"]);
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", sandbox.root().display()));
    assert_fails_with(finish(command.spawn().unwrap()).await, "keychain that cannot be reached");
    assert_eq!(record_file(&sandbox), None);

    let sealed = files_under(&sandbox.home().join("berth/sign-ins")).remove(0);
    let abandoned_in_dcode = json!({ "version": 1, "client_info": { "client_id": "fake-client" } });
    sandbox.write(token_folder(&sandbox).join(sealed.file_name().unwrap()), abandoned_in_dcode.to_string());
    assert_signed_in(&sandbox).await;

    sandbox.run(&["mcp", "logout", SERVER]).await.success();
    assert!(!sealed.exists());
}
