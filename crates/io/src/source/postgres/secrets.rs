//! The password file, and who may read a secret.

use std::path::Path;

/// Whether a file is closed to other users. `group` lets root's file be read by its group.
#[cfg(unix)]
pub(super) fn is_private(path: &Path, group: bool) -> bool {
    use std::os::unix::fs::MetadataExt;
    let forbidden = |owner| if group && owner == 0 { 0o037 } else { 0o077 };
    let metadata = path.metadata().ok();
    metadata.is_none_or(|file| file.mode() & forbidden(file.uid()) == 0)
}

#[cfg(not(unix))]
pub(super) fn is_private(_: &Path, _: bool) -> bool {
    true
}

/// The password on the first line of a password file that fits the host, port, database and user.
pub(super) fn password(text: &str, wanted: [&str; 4]) -> Option<String> {
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.find_map(|line| {
        let mut rest = line;
        for wanted in wanted {
            rest = match (rest.strip_prefix("*:"), field(rest)) {
                (Some(rest), _) => rest,
                (None, (value, rest)) => rest.filter(|_| value == wanted)?,
            };
        }
        Some(field(rest).0)
    })
}

/// The first field without its escapes, and what follows its colon.
fn field(text: &str) -> (String, Option<&str>) {
    let (mut value, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            ':' => return (value, Some(chars.as_str())),
            '\\' => value.push(chars.next().unwrap_or(c)),
            _ => value.push(c),
        }
    }
    (value, None)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_line_that_fits_has_the_password() {
        let text =
            "#h:1:d:me:no\nh:1:d:me\n\\:\\:1:*:*:me:a\\:b\\\\:c\r\n\\*:*:*:*:no\n*:1:*:me:last";
        let of = |host, port| super::password(text, [host, port, "d", "me"]);
        assert_eq!(of("::1", "1").as_deref(), Some("a:b\\"));
        assert_eq!(of("h", "1").as_deref(), Some("last"));
        assert_eq!(of("h", "2"), None);
    }
}
