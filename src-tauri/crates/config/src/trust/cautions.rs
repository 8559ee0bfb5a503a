//! What a trust card points out. These guide the eye: the absence of one proves nothing.

use std::net::Ipv4Addr;
use std::path::Path;

use berth_protocol::ConfigError;
use url::{Host, Url};

use super::review::Review;
use crate::context::Context;
use crate::entry::Stdio;
use crate::invocation::Invocation;
use crate::text::visible;

const MOST_PATHS: usize = 20;

pub(super) fn of_command(review: &Review, stdio: &Stdio, context: &Context) -> Vec<ConfigError> {
    let invocation = Invocation::new(&stdio.command, &stdio.args);
    let mut cautions = Vec::new();
    cautions.extend(
        invocation
            .unpinned_package()
            .map(|package| ConfigError::CautionUnpinnedPackage { package: visible(package) }),
    );
    cautions.extend(invocation.has_inline_script().then_some(ConfigError::CautionInlineScript));

    let (root, folder) = (review.project.root(), context.working_folder(review.declared, stdio));
    let outside = |from: &Path, text: &str| {
        let text = text.strip_prefix("${HOME}").map_or_else(|| text.to_owned(), |rest| format!("~{rest}"));
        !review.project.contains(&context.path_from(from, &text))
    };
    let values = stdio.args.iter().map(|word| {
        word.split_once('=').filter(|_| word.starts_with('-')).map_or(&word[..], |(_, value)| value)
    });
    // `/c` is a switch of Windows' `cmd`. With a folder outside, each bare word would count as outside too.
    let is_path = |word: &&str| {
        word.contains(['/', '\\']) && !word.eq_ignore_ascii_case("/c")
            || ["..", "~", "${HOME}"].contains(word)
    };
    let paths = stdio
        .cwd
        .as_deref()
        .filter(|cwd| outside(root, cwd))
        .into_iter()
        .chain(values.filter(is_path).filter(|word| outside(&folder, word)));
    cautions
        .extend(paths.take(MOST_PATHS).map(|path| ConfigError::CautionPathOutside { path: visible(path) }));
    cautions
}

pub(super) fn of_address(text: &str, url: Option<&Url>) -> Vec<ConfigError> {
    let plain = url.map_or_else(|| text.to_lowercase().starts_with("http:"), |url| url.scheme() == "http");
    // Traffic to this computer crosses no network.
    let plain = plain && !url.and_then(Url::host).is_some_and(|host| is_loopback(&host));
    let private = url.and_then(Url::host).filter(is_private);
    let private = private.map(|host| ConfigError::CautionPrivateAddress { host: host.to_string() });
    plain.then_some(ConfigError::CautionPlainHttp).into_iter().chain(private).collect()
}

fn is_loopback(host: &Host<&str>) -> bool {
    match *host {
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
        Host::Domain(name) => name == "localhost",
    }
}

fn is_private(host: &Host<&str>) -> bool {
    let private_v4 = |address: Ipv4Addr| {
        let carrier_grade = matches!(address.octets(), [100, 64..=127, ..]);
        address.is_loopback()
            || address.is_private()
            || address.is_link_local()
            || address.is_unspecified()
            || carrier_grade
    };
    match *host {
        Host::Ipv4(address) => private_v4(address),
        Host::Ipv6(address) => {
            address.is_loopback()
                || address.is_unspecified()
                || address.is_unique_local()
                || address.is_unicast_link_local()
                || address.to_ipv4_mapped().is_some_and(private_v4)
        }
        Host::Domain(name) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, ending)) => ["localhost", "local", "internal", "lan", "home", "arpa"].contains(&ending),
            None => true,
        },
    }
}
