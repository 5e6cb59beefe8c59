//! `postgresql://[user[:password]@][host[:port],...][/database][?name=value&...]`, taken apart.
//!
//! No message repeats a value, since a slip in the URL can put a password anywhere.

use percent_encoding::percent_decode_str;

/// The parameters that `url` sets, in order, under libpq's names.
pub(super) fn parameters(url: &str) -> Result<Vec<(String, String)>, String> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    // A password is often pasted with its `?` and `/` as they are.
    let starts_query = |&at: &usize| {
        let name = rest[at + 1..].split_once('=').map(|(name, _)| name);
        !rest[at..].contains('@') || name.is_some_and(is_name)
    };
    let query = rest.match_indices('?').map(|(at, _)| at).find(starts_query);
    let (head, query) = query.map_or((rest, ""), |at| (&rest[..at], &rest[at + 1..]));
    let (credentials, head) = head.split_once('@').unwrap_or(("", head));
    if head.contains('@') {
        return Err("write each @ in a name or password as %40".into());
    }
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (servers, database) = head.split_once('/').unwrap_or((head, ""));
    let servers = servers.split(',').map(server);
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.collect::<Result<_, _>>()?;
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let mut found = vec![
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let pair = parameter.split_once('=').filter(|(name, _)| is_name(name));
        found.push(pair.ok_or("write each parameter after the ? as name=value, with & between")?);
    }
    // The likes of `?application_name=x?sslmode=require` must not pass for one parameter.
    let hides_another = |value: &str| {
        let mut pieces = value.split(['?', ';', ',', ' ']).skip(1);
        pieces.any(|piece| piece.starts_with("ssl") && piece.contains('='))
    };
    if found[4..].iter().any(|(_, value)| hides_another(value)) {
        return Err("put a ? before the first parameter, and an & before each other one".into());
    }
    let decode = |(name, value): (&str, &str)| match percent_decode_str(value).decode_utf8() {
        Ok(value) => Ok((name.into(), value.into())),
        Err(_) => Err(format!("{name} is not UTF-8; write a % in it as %25")),
    };
    found.into_iter().map(decode).collect()
}

fn is_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

/// The host and the port.
fn server(text: &str) -> Result<(&str, &str), String> {
    let (host, port) = match text.strip_prefix('[').and_then(|it| it.split_once(']')) {
        Some((address, port)) => (address, port.strip_prefix(':').unwrap_or(port)),
        None => text.split_once(':').unwrap_or((text, "")),
    };
    match port.is_empty() || port.parse::<u16>().is_ok() {
        true => Ok((host, port)),
        false => Err("the port is not a number; an IPv6 address goes in square brackets".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Result<String, String> {
        let found = parameters(&format!("postgresql://{url}"))?.into_iter();
        let set = found.filter(|(_, value)| !value.is_empty());
        Ok(Vec::from_iter(set.map(|(name, value)| format!("{name}={value}"))).join(" "))
    }

    #[test]
    fn each_part_is_optional() {
        for (url, expected) in [
            ("", ""),
            (":5433?", "port=5433"),
            ("me:a%40b@h/d", "user=me password=a@b host=h dbname=d"),
            (
                "me:a/b?c@h?ssl=true",
                "user=me password=a/b?c host=h ssl=true",
            ),
            ("h/d?user=me@corp", "host=h dbname=d user=me@corp"),
            ("[::1]:1,h:2/d", "host=::1,h port=1,2 dbname=d"),
            ("%2Frun%2Fpg/d", "host=/run/pg dbname=d"),
            (
                "/d?options=-cx%3Dy&host=/run",
                "dbname=d options=-cx=y host=/run",
            ),
        ] {
            assert_eq!(read(url).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_slip_is_refused_and_shows_no_password() {
        for url in [
            "me:a@secret@h",
            "me:secret/d",
            "h?secret",
            "h?password=secret%ff",
            "h?application_name=a?sslmode=require",
            "h/d;sslmode=require",
        ] {
            assert!(!read(url).unwrap_err().contains("secret"));
        }
    }

    #[test]
    fn any_text_is_read_or_refused() {
        let pieces = [
            "a", "1", "é", "%", "%2F", ":", "@", "/", "?", "=", "&", ",", "[", "]",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut url = || String::from_iter((0..rng.usize(..12)).map(|_| pieces[rng.usize(..14)]));
        assert!((0..20_000).filter(|_| read(&url()).is_ok()).count() > 2000);
    }
}
