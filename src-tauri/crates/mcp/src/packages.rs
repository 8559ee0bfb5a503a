//! Finds out a package's version, and fetches one for a sandbox with no network. The registry's own client
//! does both, so the user's mirrors, proxies and credentials count as they do for `npx` and `uvx`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use berth_config::{LaunchPins, Package, Registry, StdioTarget};
use berth_platform::{Environment, Sandbox};
use berth_protocol::{ConfigError, LogSource, PinError, ServerError};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use crate::log::Log;
use crate::transport::program;

const LOOK_UP_LIMIT: Duration = Duration::from_secs(60);
const FETCH_LIMIT: Duration = Duration::from_secs(600);
const OUTPUT_BYTES: u64 = 1 << 20;
const DETAIL_LINES: usize = 4;
/// By default npm goes on trying for over a minute.
const NPM_PATIENCE: [&str; 2] = ["--fetch-retries=1", "--fetch-retry-mintimeout=500"];
/// `uvx` fetches a newer Python if a package needs one, whereas a look-up only refuses.
const RECENT_PYTHON: &str = "3.14";

/// The target as it is to be started: at the kept version, and with its package at hand if it has no network.
pub(crate) async fn prepare(
    pins: &LaunchPins,
    target: &StdioTarget,
    log: &Log,
) -> Result<StdioTarget, ServerError> {
    let mut prepared = target.clone();
    let Some(package) = &pins.package else { return Ok(prepared) };
    let mut wanted = package.wanted.clone();
    if pins.keeps_version {
        let version = match pins.version().map_err(not_stored)? {
            Some(version) => version,
            None => keep_newest(pins, package, target, log).await?,
        };
        package.pin(&mut prepared.args, &version);
        wanted = package.exactly(&version);
    }
    if let Some(sandbox) = target.sandbox.as_ref().filter(|sandbox| !sandbox.network) {
        let cache = fetch(package, &wanted, sandbox, log)
            .await
            .map_err(|detail| PinError::PackageNotFetched { package: wanted.clone(), detail })?;
        let (folder, offline) = match package.registry {
            Registry::Npm => ("NPM_CONFIG_CACHE", "NPM_CONFIG_OFFLINE"),
            Registry::Python => ("UV_CACHE_DIR", "UV_OFFLINE"),
        };
        prepared.environment.set(folder, cache.to_string_lossy());
        prepared.environment.set(offline, "true");
    }
    Ok(prepared)
}

pub(crate) async fn keep_newest(
    pins: &LaunchPins,
    package: &Package,
    target: &StdioTarget,
    log: &Log,
) -> Result<String, ServerError> {
    // If it can, it runs as the server would, and so sees the same registry.
    let offline = target.sandbox.as_ref().filter(|sandbox| !sandbox.network);
    let client = match offline {
        Some(sandbox) => users_own_client(package, sandbox),
        None => StdioTarget { command: package.client.clone(), ..target.clone() },
    };
    let found = match package.registry {
        Registry::Npm => newest_on_npm(package, client, log).await,
        Registry::Python => newest_for_python(package, client, offline.is_some(), log).await,
    };
    let is_version = |text: &String| {
        text.starts_with(|first: char| first.is_ascii_digit())
            && text.chars().all(|next| next.is_ascii_alphanumeric() || ".-+!".contains(next))
    };
    let version = found
        .and_then(|version| {
            version.filter(is_version).ok_or_else(|| format!("no version matches {}", package.wanted))
        })
        .map_err(|detail| PinError::PackageUnresolved { package: package.name.clone(), detail })?;
    pins.keep_version(package, &version).map_err(not_stored)?;
    log.write(LogSource::Host, &format!("Keeping {}", package.exactly(&version)));
    Ok(version)
}

async fn newest_on_npm(package: &Package, client: StdioTarget, log: &Log) -> Result<Option<String>, String> {
    let words =
        [&["view", &package.wanted, "version", "--json", "--prefer-online"], &NPM_PATIENCE[..]].concat();
    let output = run(client, &words, package, "", LOOK_UP_LIMIT, log).await?;
    // A range gives every version in it.
    let versions = match serde_json::from_str(&output).unwrap_or_default() {
        Value::Array(versions) => versions,
        version => vec![version],
    };
    let numbers = |version: &&str| {
        version.split(['.', '-']).take(3).map(|part| part.parse::<u64>().ok()).collect::<Vec<_>>()
    };
    Ok(versions.iter().filter_map(Value::as_str).max_by_key(numbers).map(str::to_owned))
}

/// `is_outside`: the client runs outside the server's sandbox, where the package's build script must not.
async fn newest_for_python(
    package: &Package,
    client: StdioTarget,
    is_outside: bool,
    log: &Log,
) -> Result<Option<String>, String> {
    // `uvx` ignores the settings of the project that it starts in.
    let client = StdioTarget { cwd: top_of(&client.cwd), ..client };
    let asked = package.python.as_deref();
    let output = match compile(package, &client, asked, is_outside, log).await {
        Err(detail) if asked.is_none() && detail.contains("Python") => {
            compile(package, &client, Some(RECENT_PYTHON), is_outside, log).await
        }
        outcome => outcome,
    };
    let version = |line: &str| Some(line.split_once("==")?.1.split_whitespace().next()?.to_owned());
    Ok(output?.lines().find_map(version))
}

async fn compile(
    package: &Package,
    client: &StdioTarget,
    python: Option<&str>,
    is_outside: bool,
    log: &Log,
) -> Result<String, String> {
    let mut words = vec!["pip", "compile", "-", "--no-deps", "--no-header", "--no-annotate", "--quiet"];
    words.extend(is_outside.then_some("--no-build"));
    words.extend(["--refresh-package", &package.name]);
    words.extend(python.iter().flat_map(|version| ["--python-version", version]));
    run(client.clone(), &words, package, &package.wanted, LOOK_UP_LIMIT, log).await
}

/// Fills a cache outside the sandbox, running none of the package's code, and only then moves it inside.
async fn fetch(package: &Package, wanted: &str, sandbox: &Sandbox, log: &Log) -> Result<PathBuf, String> {
    let (cache, mark) = (sandbox.home.join("packages"), sandbox.home.with_extension("fetched"));
    if cache.exists() && fs::read_to_string(&mark).is_ok_and(|fetched| fetched == wanted) {
        return Ok(cache);
    }
    let text = |error: io::Error| error.to_string();
    berth_platform::files::create_private_dir(&sandbox.home).map_err(text)?;
    let work = tempfile::tempdir_in(sandbox.home.with_file_name("")).map_err(text)?;
    let [filled, unpacked] =
        ["cache", "unpacked"].map(|name| work.path().join(name).to_string_lossy().into_owned());
    let mut client = users_own_client(package, sandbox);
    let steps = match package.registry {
        Registry::Npm => {
            client.command = "npm".into();
            // A dependency from git would have its scripts run all the same.
            let install = ["install", "--ignore-scripts", "--git=false", "--no-audit", "--prefix", &unpacked];
            // `npx` also asks for a shorter form of the package's description, which an install does not cache.
            let rest = [&["--cache", &filled, wanted], &NPM_PATIENCE[..]].concat();
            vec![[&install[..], &rest].concat(), [&["cache", "add"], &rest[..]].concat()]
        }
        Registry::Python => {
            let mut install =
                vec!["pip", "install", "--no-build", "--target", &unpacked, "--cache-dir", &filled, wanted];
            install.extend(package.python.iter().flat_map(|version| ["--python", version]));
            vec![install]
        }
    };
    for words in steps {
        run(client.clone(), &words, package, "", FETCH_LIMIT, log).await?;
    }
    match fs::rename(&cache, work.path().join("earlier")) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(text(error)),
        _ => fs::rename(&filled, &cache).and_then(|()| fs::write(mark, wanted)).map_err(text)?,
    }
    Ok(cache)
}

/// It runs outside the sandbox, so it takes nothing from the entry or from what the server can write.
fn users_own_client(package: &Package, sandbox: &Sandbox) -> StdioTarget {
    let is_kept = |(name, _): &(&str, &str)| !["VIRTUAL_ENV", "CONDA_PREFIX"].contains(name);
    let mut environment: Environment = sandbox.user.iter().filter(is_kept).collect();
    let mut path = sandbox.user.search_path();
    path.retain(|folder| !sandbox.write.iter().any(|open| folder.starts_with(open)));
    environment.set("PATH", std::env::join_paths(path).unwrap_or_default().to_string_lossy());
    let command = Path::new(&package.client).file_name().unwrap_or_default().to_string_lossy().into_owned();
    StdioTarget {
        command,
        args: Vec::new(),
        environment,
        own_environment: Environment::default(),
        cwd: top_of(&sandbox.home),
        sandbox: None,
    }
}

fn top_of(folder: &Path) -> PathBuf {
    folder.ancestors().last().unwrap_or(folder).to_owned()
}

/// Gives the client's output, or its complaint.
async fn run(
    mut client: StdioTarget,
    words: &[&str],
    package: &Package,
    input: &str,
    limit: Duration,
    log: &Log,
) -> Result<String, String> {
    client.args = words.iter().map(|word| (*word).to_owned()).chain(package.sources.clone()).collect();
    let mut tree = program::start(&client, log).map_err(|error| error.to_string())?;
    let (stdin, stdout, stderr) = (tree.stdin.take(), tree.stdout.take(), tree.stderr.take());
    let finish = async {
        if let Some(mut stdin) = stdin {
            // A client that ends without reading says why on stderr.
            stdin.write_all(input.as_bytes()).await.ok();
        }
        tokio::try_join!(read(stdout), read(stderr), tree.wait())
    };
    let finished = timeout(limit, finish).await;
    tree.terminate(Duration::ZERO).await;
    let (stdout, stderr, status) = finished
        .map_err(|_| format!("{} did not end within {} s", client.command, limit.as_secs()))?
        .map_err(|error| error.to_string())?;
    stderr.lines().for_each(|line| log.write(LogSource::Host, line));
    if status.success() {
        return Ok(stdout);
    }
    let complaint =
        stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("npm warn"));
    Err(log.clean(&complaint.take(DETAIL_LINES).collect::<Vec<_>>().join(" ")))
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.ok_or(ErrorKind::BrokenPipe)?.take(OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn not_stored(error: ConfigError) -> PinError {
    PinError::PinNotStored { detail: error.to_string() }
}
