//! Names of tables and columns: matching them loosely, and what they suggest.

/// A name without its letter case, spaces, hyphens and underscores.
pub(crate) fn folded(name: &str) -> String {
    let kept = name
        .chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    kept.flat_map(char::to_lowercase).collect()
}

/// The position of `wanted`: as spelled, or else the only name that folds alike.
pub(crate) fn find<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| {
        let wanted = folded(wanted);
        let mut alike = names.enumerate().filter(|(_, name)| folded(name) == wanted);
        let (first, _) = alike.next()?;
        alike.next().is_none().then_some(first)
    })
}

/// The words of `atom1_id`, `SupportRepId` or `Order No`, in lower case and without digits.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for c in name.chars() {
        if !c.is_alphabetic() || (after_lower && c.is_uppercase()) {
            words.push(String::new());
        }
        if let (true, Some(word)) = (c.is_alphabetic(), words.last_mut()) {
            word.extend(c.to_lowercase());
        }
        after_lower = c.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether any word of `name` is among `listed`.
pub(crate) fn mentions(name: &str, listed: &[&str]) -> bool {
    words(name).iter().any(|word| listed.contains(&&**word))
}

/// Whether the last word of `name` is among `listed`.
pub(crate) fn ends_with(name: &str, listed: &[&str]) -> bool {
    words(name).last().is_some_and(|w| listed.contains(&&**w))
}

/// Words that make a column an identifier, whatever it holds.
const ID: &[&str] = &["id", "uuid", "guid", "pk", "fk"];

/// Words that follow a table's name in the name of its key.
const KEY: &[&str] = &[
    "id", "uuid", "guid", "pk", "fk", "key", "code", "no", "nr", "num", "number", "ref", "sk",
];

/// Whether the name says that the column is an identifier: `store_id`, `ID_Client`.
pub(crate) fn is_id(name: &str) -> bool {
    ends_with(name, ID) || words(name).first().is_some_and(|word| word == "id")
}

/// Whether the name would suit a key: also `invoice_no`, `code`.
pub(crate) fn suits_key(name: &str) -> bool {
    is_id(name) || ends_with(name, KEY)
}

/// Whether the name could be that of any table's key, and so says nothing of which.
pub(crate) fn is_generic(name: &str) -> bool {
    let name = folded(name);
    KEY.contains(&&*name) || ["name", "index", "rowid", ""].contains(&&*name)
}

/// What one row of `table` may be called, folded: `categories` gives `category`.
pub(crate) fn stems(table: &str) -> Vec<String> {
    let table = table.rsplit('.').next().unwrap_or(table);
    let whole = folded(table);
    let mut stems = vec![whole.clone()];
    let parts = words(table);
    if let [prefix, rest @ ..] = &parts[..]
        && !rest.is_empty()
        && ["tbl", "t", "dim", "fact", "stg", "raw"].contains(&&**prefix)
    {
        stems.push(rest.concat());
    }
    for plural in stems.clone() {
        let endings = [("ies", "y"), ("es", ""), ("s", ""), ("people", "person")];
        for (ending, singular) in endings {
            stems.extend(
                plural
                    .strip_suffix(ending)
                    .map(|s| format!("{s}{singular}")),
            );
        }
    }
    stems.retain(|stem| !stem.is_empty());
    stems
}

/// What the key of `customers` may be called, folded: `customerid`, `customerno`, `idcustomer`.
pub(crate) fn key_names(table: &str) -> Vec<String> {
    let mut names = Vec::new();
    for stem in stems(table) {
        names.extend(KEY.iter().map(|word| format!("{stem}{word}")));
        names.push(format!("id{stem}"));
    }
    names
}

/// Whether `column` is one of the [`key_names`] of `table`.
pub(crate) fn is_key_of(column: &str, table: &str) -> bool {
    key_names(table).contains(&folded(column))
}

/// The root of the verb in `shipper`, `supplier` or `editor`.
pub(crate) fn deed_of_agent(noun: &str) -> Option<String> {
    noun.strip_suffix("er")
        .or(noun.strip_suffix("or"))
        .map(root)
}

/// The root of the verb in `shipVia` or `supplied_by`, which name the one who does it.
pub(crate) fn deed_of_column(name: &str) -> Option<String> {
    let name = folded(name);
    let verb = ["via", "by", "through", "with"]
        .iter()
        .find_map(|it| name.strip_suffix(it))?;
    Some(root(verb.strip_suffix("ed").unwrap_or(verb)))
}

/// A verb without the letters that an ending doubles, drops or changes.
fn root(verb: &str) -> String {
    let mut letters = Vec::from_iter(verb.trim_end_matches(['e', 'i', 'y']).chars());
    letters.dedup();
    String::from_iter(letters)
}

/// The name without each number of its leading words, the whole name first.
pub(crate) fn tails(name: &str) -> Vec<String> {
    let words = words(name);
    (0..words.len()).map(|n| words[n..].concat()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_into_words() {
        assert_eq!(words("SupportRepId"), ["support", "rep", "id"]);
        assert_eq!(words("atom1_id"), ["atom", "id"]);
        assert!(is_id("Customer ID") && !is_id("paid") && !is_id("grid"));
        assert!(is_key_of("CategoryID", "categories") && !is_key_of("order_id", "order_items"));
    }

    #[test]
    fn an_exact_name_wins_and_a_tie_is_no_match() {
        let names = ["Ab", "AB", "Order Date"];
        assert_eq!(find(names.into_iter(), "AB"), Some(1));
        assert_eq!(find(names.into_iter(), "ab"), None);
        assert_eq!(find(names.into_iter(), "order_date"), Some(2));
    }
}
