//! Which model, address and key are used, and where a key may go.

use berth_protocol::{Api, KeySource, LocalProvider, ProviderDraft, ProviderView};
use berth_tests::model::{Options, Say};

use super::*;

fn provider(user: &User, id: &str) -> ProviderView {
    user.models().view(None).providers.into_iter().find(|provider| provider.id == id).unwrap()
}

fn draft(id: &str, base_url: &str, key: Option<&str>) -> ProviderDraft {
    ProviderDraft { id: id.into(), base_url: Some(base_url.into()), api: None, key: key.map(str::to_owned) }
}

async fn open_server() -> ScriptedModel {
    let options =
        Options { key: None, models: vec!["small".into(), "nomic-embed".into()], ..Options::default() };
    ScriptedModel::start_with(options, |_| Say::text("OK")).await
}

#[test]
fn a_key_in_the_environment_gives_a_default_model() {
    assert_eq!(User::new(&[("OPENAI_API_KEY", " ")]).models().view(None).current, None);
    let user = User::new(&[("GOOGLE_API_KEY", KEY)]);
    let view = user.models().view(None);
    assert_eq!((view.current.as_deref(), view.problem), (Some("gemini:gemini-3.8-flash"), None));
    assert_eq!(provider(&user, "gemini").key, KeySource::Variable { name: "GOOGLE_API_KEY".into() });
    assert_eq!(user.models().secrets().find(KEY), ["gemini key"]);
    user.configure("[models]\ndefault = 'kimi:kimi-k3'");
    assert_eq!(user.models().view(None).problem.unwrap().params["variable"], "MOONSHOT_API_KEY");
}

#[test]
fn a_name_is_read_as_people_type_it_or_the_fault_is_named() {
    let user = User::new(&[
        ("DEEPSEEK_API_KEY", KEY),
        ("ANTHROPIC_API_KEY", "sk-“pasted”"),
        ("GEMINI_BASE_URL", "example"),
    ]);
    let resolve = |name: &str| match user.models().resolve(Some(name), &Settings::default()) {
        Ok(model) => model.name().to_owned(),
        Err(problem) => problem.code,
    };
    for (name, expected) in [
        (" DeepSeek: anything ", "deepseek:anything"),
        ("deepseek：deepseek-flash", "deepseek:deepseek-flash"),
        ("deepseek-v4-pro", "deepseek:deepseek-v4-pro"),
        ("ollama:qwen3:8b", "ollama:qwen3:8b"),
        ("unheard-of", "model_name_invalid"),
        ("deepseek:", "model_name_invalid"),
        ("nobody:m", "provider_unknown"),
        ("openai:m", "model_key_missing"),
        ("anthropic:m", "model_key_invalid"),
        ("google_genai:m", "provider_address_invalid"),
    ] {
        assert_eq!(resolve(name), expected);
    }
}

#[test]
fn addresses_come_from_the_right_variables() {
    let own = "http://127.0.0.1:9/v1";
    assert_eq!(provider(&User::new(&[]), "openai").api, Api::Responses);
    assert_eq!(provider(&User::new(&[("OPENAI_BASE_URL", own)]), "openai").api, Api::Chat);
    let address = |environment: &[(&str, &str)], file: &str| {
        let user = User::new(environment);
        std::fs::write(user.home.env_file(), file).unwrap();
        provider(&user, "deepseek").base_url
    };
    let both = format!("DEEPSEEK_API_KEY={KEY}\nBASEURL={own}/chat/completions/");
    assert_eq!(address(&[], &both), own);
    assert_eq!(address(&[("DEEPSEEK_API_KEY", "sk-another")], &both), "https://api.deepseek.com");
    assert_eq!(address(&[("DEEPSEEK_API_KEY", KEY), ("BASEURL", own)], ""), "https://api.deepseek.com");
}

#[tokio::test]
async fn a_saved_key_goes_only_to_its_own_address() {
    let (first, second) = (ScriptedModel::start(|_| Say::text("OK")).await, open_server().await);
    let user = User::new(&[]);
    let without_key = draft("mine", &first.base_url(), None);
    assert_eq!(user.models().test(&without_key, "m").await.unwrap_err().code, "model_key_needed");
    let with_key = draft("mine", &first.base_url(), Some(&format!(" {KEY}\n")));
    user.models().save_provider(&user.home, &with_key).unwrap();
    assert_eq!(provider(&user, "mine").key, KeySource::Saved { store: TokenStore::File });
    let config = std::fs::read_to_string(user.home.config_toml()).unwrap();
    assert!(!config.contains(KEY));
    user.models().test(&without_key, "m").await.unwrap();

    user.models().test(&draft("mine", &second.base_url(), None), "m").await.unwrap();
    user.configure(&config.replace(&first.base_url(), &second.base_url()));
    greet(&user.models().resolve(Some("mine:m"), &Settings::default()).unwrap()).await.unwrap();
    let sent: Vec<_> =
        second.requests().iter().map(|seen| seen.headers.contains_key("authorization")).collect();
    assert_eq!(sent, [false, false]);

    user.configure(&config);
    user.models().forget_key("mine").unwrap();
    assert_eq!(provider(&user, "mine").key, KeySource::Missing);
}

#[tokio::test]
async fn a_variable_s_key_does_not_follow_an_address_changed_in_the_form() {
    let (first, second) = (ScriptedModel::start(|_| Say::text("OK")).await, open_server().await);
    let user = User::new(&[("DEEPSEEK_API_KEY", KEY), ("DEEPSEEK_BASE_URL", &first.base_url())]);
    let use_saved = async |draft: ProviderDraft| {
        user.models().test(&draft, "m").await.unwrap();
        user.models().save_provider(&user.home, &draft).unwrap();
        greet(&user.models().resolve(Some("deepseek:m"), &Settings::default()).unwrap()).await.unwrap();
    };
    use_saved(draft("deepseek", &second.base_url(), None)).await;
    let sent: Vec<_> =
        second.requests().iter().map(|seen| seen.headers.contains_key("authorization")).collect();
    assert_eq!(sent, [false, false]);
    use_saved(draft("deepseek", &first.base_url(), None)).await;
    assert_eq!(first.requests().len(), 2);
}

#[tokio::test]
async fn lists_are_fetched_on_every_api_and_give_context_sizes() {
    let options = Options {
        context_tokens: Some(9000),
        models: vec!["one".into(), "two".into()],
        ..Options::default()
    };
    let server = ScriptedModel::start_with(options, |_| Say::text("OK")).await;
    let models = User::at(&server.base_url()).models();
    let context = |name: &str, context_tokens| {
        models
            .resolve(Some(name), &Settings { context_tokens, ..Settings::default() })
            .unwrap()
            .context_tokens()
    };
    assert_eq!(
        [context("openai:one", None), context("deepseek:deepseek-flash", None)],
        [None, Some(1_000_000)]
    );
    for id in ["deepseek", "openai", "anthropic", "gemini", "ollama"] {
        assert_eq!(
            models.list(&ProviderDraft { id: id.into(), ..ProviderDraft::default() }).await.unwrap(),
            ["one", "two"]
        );
        assert_eq!(context(&format!("{id}:one"), None), Some(if id == "ollama" { 32_768 } else { 9000 }));
        assert_eq!(context(&format!("{id}:one"), Some(5)), Some(5));
        let problem =
            models.list(&draft(id, &server.base_url(), Some("sk-a-mistyped-key"))).await.unwrap_err();
        assert_eq!(
            (problem.code.as_str(), problem.message.contains("mistyped")),
            ("model_key_refused", false)
        );
    }
}

#[tokio::test]
async fn local_servers_are_found_where_they_answer() {
    let (server, closed) = (open_server().await, berth_tests::peers::free_port());
    let user = User::new(&[
        ("OLLAMA_BASE_URL", &server.base_url()),
        ("LMSTUDIO_BASE_URL", &format!("http://127.0.0.1:{closed}/v1")),
        ("LLAMACPP_BASE_URL", &server.base_url()),
    ]);
    let found = |id: &str| LocalProvider { id: id.into(), models: vec!["small".into()] };
    assert_eq!(user.models().find_local().await, [found("ollama"), found("llamacpp")]);
}
