//! macOS. The last rule that matches decides. Paths are passed as parameters, so none is read as a rule.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Layout;

/// The keychain, the window server and the pasteboard are Mach services, and are not among those allowed.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm-read* file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger"
    "com.apple.system.notification_center" "com.apple.logd" "com.apple.bsd.dirhelper"))
(allow file-read* file-map-executable (literal "/") (subpath "/System" "/Library" "/Applications" "/usr" "/bin"
    "/sbin" "/opt" "/nix/store" "/private/etc" "/private/var/db" "/private/var/select"))
(deny file-read-data (subpath "/System/Volumes/Data" "/Library/Keychains"))
(allow file-read* (literal "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/dtracehelper") (subpath "/dev/fd"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd" "com.apple.trustd.agent" "com.apple.networkd"
    "com.apple.dnssd.service" "com.apple.SystemConfiguration.configd"
    "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

const READ: &str = "allow file-read* file-map-executable";
const WRITE: &str = "allow file-read* file-map-executable file-write*";

pub fn command(layout: &Layout, folder: &Path) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = [BASE, if layout.network { NETWORK } else { "" }].concat();
    let (hidden, home) = (std::slice::from_ref(&layout.hidden), std::slice::from_ref(&layout.home));
    let rules: [(&str, &[PathBuf]); 7] = [
        ("deny file-read-data", layout.user_home.as_slice()),
        (READ, &layout.read),
        (WRITE, &layout.write),
        ("deny file-write*", &layout.protected),
        ("deny file-read-data file-write*", hidden),
        (WRITE, home),
        // Its own sockets, which tools such as tsx make in the temporary folder.
        ("allow network-bind network-inbound network-outbound", home),
    ];
    let each = rules.iter().flat_map(|(rule, paths)| paths.iter().map(move |path| (rule, path)));
    for (number, (rule, path)) in each.enumerate() {
        // A rule for one operation outranks a wildcard, so an allowance has to name it as well.
        let named = if rule.starts_with("allow file") { " file-read-data" } else { "" };
        profile += &format!("({rule}{named} (subpath (param \"PATH_{number}\")))\n");
        let mut parameter = OsString::from(format!("-DPATH_{number}="));
        parameter.push(path);
        command.arg(parameter);
    }
    command.current_dir(folder).args(["-p", &profile, "--"]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_out_of_the_profile_and_denials_follow_what_they_narrow() {
        let project = PathBuf::from("/Users/me/\") (allow default) (\"");
        let layout = Layout {
            protected: vec![project.join(".git")],
            write: vec![project.clone()],
            hidden: "/Users/me/.deepagents".into(),
            home: "/Users/me/.deepagents/berth/sandboxes/a".into(),
            ..Layout::default()
        };
        let command = command(&layout, &project);
        let words: Vec<_> = command.as_std().get_args().map(|word| word.to_str().unwrap()).collect();
        let profile = words[words.len() - 2];
        assert_eq!(words[0], format!("-DPATH_0={}", project.display()));
        assert!(!profile.contains("allow default") && !profile.contains("remote ip"), "{profile}");
        let rules: Vec<_> =
            profile.lines().filter(|line| line.contains("param")).map(|line| &line[1..5]).collect();
        assert_eq!(rules, ["allo", "deny", "deny", "allo", "allo"]);
    }
}
