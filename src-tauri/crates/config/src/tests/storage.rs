//! The vault, and the files that Berth writes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use berth_platform::keychain::KeychainError;
use parking_lot::Mutex;
use secrecy::ExposeSecret;

use super::*;
use crate::vault::Keychain;

/// The system's keychain cannot be locked or taken away from within a test.
#[derive(Default)]
struct MemoryKeychain {
    entries: Mutex<HashMap<String, String>>,
    locked: AtomicBool,
    missing: AtomicBool,
}

impl MemoryKeychain {
    fn reach(&self) -> Result<(), KeychainError> {
        match (self.missing.load(Ordering::SeqCst), self.locked.load(Ordering::SeqCst)) {
            (true, _) => Err(KeychainError::Missing(String::new())),
            (_, true) => Err(KeychainError::Locked(String::new())),
            _ => Ok(()),
        }
    }
}

impl Keychain for MemoryKeychain {
    fn read(&self, account: &str) -> Result<Option<String>, KeychainError> {
        self.reach().map(|()| self.entries.lock().get(account).cloned())
    }

    fn write(&self, account: &str, secret: &str) -> Result<(), KeychainError> {
        self.reach().map(|()| drop(self.entries.lock().insert(account.into(), secret.into())))
    }
}

/// Each one stands for another process.
fn vault(world: &World, keychain: &Arc<MemoryKeychain>) -> Vault {
    Vault::with_keychain(&world.home, TokenStore::Keychain, keychain.clone())
}

fn secret(vault: &Vault, name: &str) -> Result<Option<String>, ConfigError> {
    Ok(vault.get(name)?.map(|secret| secret.expose_secret().to_owned()))
}

fn vault_files(world: &World) -> Vec<PathBuf> {
    fs::read_dir(world.home.berth_dir().join("vault")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn secrets_are_sealed_and_a_locked_keychain_overwrites_nothing() {
    let (world, keychain) = (World::new(), Arc::<MemoryKeychain>::default());
    assert_eq!(vault(&world, &keychain).set("key", &"sk-first".into()), Ok(TokenStore::Keychain));
    let stored: String = vault_files(&world).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    assert!(!stored.contains("sk-first") && !stored.contains(&hex::encode("sk-first")));

    keychain.locked.store(true, Ordering::SeqCst);
    let later = vault(&world, &keychain);
    assert_eq!((later.stored_in("key"), secret(&later, "other")), (Some(TokenStore::Keychain), Ok(None)));
    assert!(matches!(secret(&later, "key"), Err(ConfigError::KeychainLocked { .. })));
    assert!(matches!(later.set("key", &"sk-second".into()), Err(ConfigError::KeychainLocked { .. })));
    keychain.locked.store(false, Ordering::SeqCst);
    assert_eq!(secret(&later, "key"), Ok(Some("sk-first".into())));

    let mut sealed = later.seal(b"record").unwrap().unwrap();
    assert_eq!(later.open(&sealed).unwrap(), b"record");
    sealed[15] ^= 1;
    assert_eq!(later.open(&sealed), Err(ConfigError::VaultUnreadable));
    keychain.entries.lock().clear();
    assert_eq!(secret(&vault(&world, &keychain), "key"), Err(ConfigError::VaultUnreadable));
    later.remove("key").unwrap();
    assert_eq!(later.stored_in("key"), None);
}

#[test]
fn without_a_keychain_a_private_file_is_used() {
    let (world, keychain) =
        (World::new(), Arc::new(MemoryKeychain { missing: true.into(), ..Default::default() }));
    let vault = vault(&world, &keychain);
    assert_eq!(
        (vault.set("key", &"sk-plain".into()), vault.seal(b"record")),
        (Ok(TokenStore::File), Ok(None))
    );
    assert_eq!(secret(&vault, "key"), Ok(Some("sk-plain".into())));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&vault_files(&world)[0]), mode(&world.home.berth_dir())), (0o600, 0o700));
    }
}

#[test]
fn writers_at_the_same_time_share_one_key_and_lose_nothing() {
    let (world, keychain) = (World::new(), Arc::<MemoryKeychain>::default());
    let names = ["a", "b", "c", "d", "e", "f"];
    let start = std::sync::Barrier::new(names.len());
    std::thread::scope(|scope| {
        for name in names {
            scope.spawn(|| {
                start.wait();
                vault(&world, &keychain).set(name, &(*name).into()).unwrap();
                set_provider(
                    &world.home,
                    name,
                    &ProviderConfig { api: Some(Api::Chat), ..Default::default() },
                )
                .unwrap();
            });
        }
    });
    assert_eq!(names.map(|name| secret(&vault(&world, &keychain), name).unwrap().unwrap()), names);
    assert_eq!(
        (keychain.entries.lock().len(), ConfigToml::load(&world.home).unwrap().models.providers.len()),
        (1, names.len())
    );
}

#[test]
fn model_tables_are_edited_in_place() {
    let world = World::new();
    let before = "# mine\n[models]\n# chosen\ndefault = 'a:b' # for now\n\n[models.providers.x]\nclass_path = 'kept'\napi_key_env = 'K'\n";
    world.write(".deepagents/config.toml", before);
    set_default_model(&world.home, "x:y").unwrap();
    let provider = ProviderConfig { base_url: Some("http://h".into()), ..Default::default() };
    set_provider(&world.home, "x", &provider).unwrap();
    let after = before.replace("'a:b'", "\"x:y\"").replace("api_key_env = 'K'", "base_url = \"http://h\"");
    assert_eq!(world.read(".deepagents/config.toml"), after);

    world.write(".deepagents/config.toml", "models = { default = 'a:b' }");
    set_provider(&world.home, "x.y", &provider).unwrap();
    assert_eq!(ConfigToml::load(&world.home).unwrap().models.providers["x.y"], provider);
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    let world = World::new();
    world.write(".deepagents/config.toml", "\u{FEFF}[models]\ndefault = oops");
    assert!(matches!(
        set_default_model(&world.home, "x:y"),
        Err(ConfigError::TomlInvalid { line: 2, column: 11, .. })
    ));
    assert_eq!(world.read(".deepagents/config.toml"), "\u{FEFF}[models]\ndefault = oops");
    assert_eq!(ConfigToml::load(&world.home).unwrap_err().line, Some(2));
}

#[test]
fn settings_keep_comments_and_leave_defaults_unwritten() {
    let world = World::new();
    let mut settings = load_settings(&world.home).unwrap();
    assert_eq!(settings, Settings::default());
    world.write(".deepagents/berth/settings.toml", "# mine\nlater = 1\ntemperature = 1\n");
    (settings.theme, settings.limits.steps) = (Theme::Dark, 5);
    save_settings(&world.home, &settings).unwrap();
    assert_eq!(
        world.read(".deepagents/berth/settings.toml"),
        "# mine\nlater = 1\ntheme = \"dark\"\n\n[limits]\nsteps = 5\n"
    );
    assert_eq!(load_settings(&world.home).unwrap(), settings);
}

#[test]
fn secrets_are_masked_in_each_spelling() {
    let secrets = Secrets::default()
        .with("key", "a/b c+\"d\"~e")
        .with("other", "~e-overlapping")
        .with("short", "ollama");
    for spelling in
        ["a/b c+\"d\"~e", r#"a\/b c+\"d\"~e"#, "a%2Fb+c%2B%22d%22%7Ee", "a%2Fb%20c%2B%22d%22~e-overlapping"]
    {
        assert_eq!(secrets.mask(&format!("<{spelling}> ollama")), "<********> ollama");
    }
    assert_eq!(
        secrets.mask_json(&json!({ "~e-overlapping": ["~e-overlapping", 1] })),
        json!({ "********": ["********", 1] })
    );
    let rest = secrets.without(&Secrets::default().with("any name", "~e-overlapping"));
    assert_eq!(
        (rest.find("a/b c+\"d\"~e-overlapping"), format!("{rest:?}")),
        (vec!["key".to_owned()], r#"{"key"}"#.into())
    );
}
