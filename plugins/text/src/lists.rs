//! Lists of texts: splitting, mapping over the items, joining, and lookup tables.

use noisyn_plugin::Type::{self, Int, Text};
use noisyn_plugin::{Definition, Laws, List, kernel};

use crate::parts::{first, nth, split};
use crate::patterns::compiled;

const LIST: Type = Type::List;

pub static OPERATORS: &[Definition] = &[
    Definition::new("split", &[Text, Text], LIST, kernel!(|text: &str, mark: &str| Vec::from_iter(split(text, mark))))
        .about("The parts that a mark separates")
        .code("", "", "split_text({0}, {1})"),
    Definition::new(
        "join",
        &[LIST, Text],
        Text,
        kernel!(|list: List, glue: &str| Vec::from_iter(list.iter()).join(glue)),
    )
    .about("The items, with a text between them")
    .code("{1}.join({0})", "{0}.join({1})", "join_texts({0}, {1})"),
    Definition::new("count", &[LIST], Int, kernel!(|list: List| list.iter().count() as i128))
        .about("The number of items")
        .code("len({0})", "BigInt({0}.length)", "len({0})"),
    Definition::new("item", &[LIST, Int], Text, kernel!(|list: List, n: i128| nth(list.iter(), n)))
        .about("The nth item"),
    Definition::new("each_first", &[LIST, Int], LIST, kernel!(|list: List, n: i128| each(list, |item| first(item, n))))
        .about("The first n characters of each item"),
    Definition::new(
        "each_word",
        &[LIST, Int],
        LIST,
        kernel!(|list: List, n: i128| each(list, |item| nth(item.split_whitespace(), n))),
    )
    .about("The nth word of each item"),
    Definition::new("each_trim", &[LIST], LIST, kernel!(|list: List| each(list, str::trim)))
        .about("Each item without white space at its ends"),
    Definition::new(
        "each_erase",
        &[LIST, Text],
        LIST,
        kernel!(|list: List, pattern: &str| {
            let regex = compiled(pattern)?;
            Vec::from_iter(list.iter().map(|item| regex.replace_all(item, "").into_owned()))
        }),
    )
    .about("Each item without the matches of a pattern"),
    Definition::new("matching", &[LIST, Text], LIST, kernel!(|list: List, pattern: &str| filter(list, pattern, true)?))
        .about("The items in which a pattern matches"),
    Definition::new("not_matching", &[LIST, Text], LIST, kernel!(|list: List, p: &str| filter(list, p, false)?))
        .about("The items in which a pattern does not match"),
    Definition::new("lookup", &[Text, LIST], Text, kernel!(|key: &str, table: List| lookup(key, table)?))
        .about("The value of a key in a list of keys and values by turns; undefined for another key")
        .laws(Laws::TABULATES)
        .inverse(1, kernel!(|key: &str, wanted: &str| vec![key, wanted])),
];

fn each<'a>(list: List<'a>, change: impl Fn(&'a str) -> &'a str) -> Vec<&'a str> {
    list.iter().map(change).collect()
}

fn filter<'a>(list: List<'a>, pattern: &str, wanted: bool) -> Option<Vec<&'a str>> {
    let regex = compiled(pattern)?;
    Some(list.iter().filter(|item| regex.is_match(item) == wanted).collect())
}

fn lookup<'a>(key: &str, table: List<'a>) -> Option<&'a str> {
    let mut items = table.iter();
    std::iter::from_fn(|| items.next().zip(items.next())).find(|entry| entry.0 == key).map(|entry| entry.1)
}
