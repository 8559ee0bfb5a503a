//! A server's id, which names files and prefixes tools.

use crate::fingerprint::hash;
use crate::text::is_hidden;

const LONGEST_ID: usize = 100;

/// It depends on the name alone, so it stays the same whatever other servers come and go. `None` rejects the name.
pub(crate) fn server_id(name: &str) -> Option<String> {
    let forbidden =
        |character| is_hidden(character) && character != '\u{3000}' || "\\|&;<>()$`\"'*?".contains(character);
    if name.contains(forbidden) {
        return None;
    }
    // Approvals ignore the spaces around a name. With another id, it would keep its approval and shed its pins.
    let name = name.trim();
    if name.is_empty() || name.contains("..") || name.starts_with('/') {
        return None;
    }
    let foreign = |character: char| !character.is_ascii_alphanumeric() && !matches!(character, '_' | '-');
    if name.len() <= LONGEST_ID && !name.contains(foreign) {
        return Some(name.to_owned());
    }
    let mut stem = name.split(foreign).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    stem.truncate(24);
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("server");
    Some(format!("{stem}-{}", &hash(&name.into())[..8]))
}
