//! Names and numbers as Prolog writes them.

/// A name as a Prolog atom.
pub fn atom(name: &str) -> String {
    if is_plain(name) {
        return name.into();
    }
    let escaped = name.replace('\\', "\\\\").replace('\'', "\\'");
    format!("'{}'", escaped.replace('\n', "\\n").replace('\t', "\\t"))
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The name of a constant as a term: a number, a compound term, or an atom.
pub fn constant(name: &str) -> String {
    let inner = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    match inner {
        Some(inner) => atom(inner),
        None if number(name).is_some() || name.ends_with([')', ']']) => name.into(),
        None => atom(name),
    }
}

/// The value of a constant that is a decimal number.
pub fn number(name: &str) -> Option<f64> {
    let digits = name.strip_prefix('-').unwrap_or(name);
    let is_digit = |c: char| c.is_ascii_digit();
    let is_numeral = digits.starts_with(is_digit) && digits.ends_with(is_digit);
    let value = is_numeral.then(|| name.parse::<f64>().ok()).flatten();
    value.filter(|value| value.is_finite())
}
