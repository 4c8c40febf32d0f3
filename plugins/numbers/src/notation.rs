//! Numbers as people write them.

use noisyn_plugin::Type::{self, Text};
use noisyn_plugin::{Decimal, Definition, kernel};

use crate::decimals::round;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

pub static OPERATORS: &[Definition] = &[
    Definition::new("number", &[Text], Type::Decimal, kernel!(|text: &str| parse(text, '.', ',')?))
        .about("The number in a cell such as `-1,234.5`, `$12` or `3e-2`"),
    Definition::new("comma_number", &[Text], Type::Decimal, kernel!(|text: &str| parse(text, ',', '.')?))
        .about("The number in a cell with a decimal comma, such as `1.234,5`"),
    Definition::new(
        "format_number",
        &[Type::Decimal, Text],
        Text,
        kernel!(|n: Decimal, picture: &str| format(n, picture)?),
    )
    .about("A number written after a picture such as `0.00`, `000` or `#,##0.#`")
    .inverse(1, kernel!(|number: Decimal, wanted: &str| picture(number, wanted)?)),
    Definition::new(
        "format_comma_number",
        &[Type::Decimal, Text],
        Text,
        kernel!(|number: Decimal, picture: &str| format(number, picture)?.chars().map(swap_marks).collect::<String>()),
    )
    .about("As `format_number`, with points and commas changing places"),
];

fn swap_marks(letter: char) -> char {
    match letter {
        '.' => ',',
        ',' => '.',
        _ => letter,
    }
}

/// Reads a whole cell. The last group must have three digits, so that `1,5` is never taken for 15.
fn parse(text: &str, point: char, grouper: char) -> Option<Decimal> {
    let text = text.trim_matches(|letter| letter == ' ' || CURRENCIES.contains(&letter));
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).trim_start_matches(CURRENCIES);
    if !unsigned.starts_with(|letter: char| letter.is_ascii_digit() || letter == point) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));
    let grouped = whole.rsplit_once(grouper).is_none_or(|(_, last)| last.len() == 3)
        && whole.split(grouper).skip(1).all(|group| matches!(group.len(), 2 | 3));
    let mut digits = whole.chars().filter(|&letter| letter != grouper).chain(fraction.chars()).peekable();
    digits.peek().filter(|_| grouped)?;
    let value = digits.try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
    let scale = i64::try_from(fraction.len()).ok()? - i64::from(exponent.parse::<i16>().ok()?);
    let value = value.checked_mul(10i128.checked_pow((-scale).max(0) as u32)?)?;
    let signed = if text.starts_with('-') { -value } else { value };
    Decimal::try_from_i128_with_scale(signed, u32::try_from(scale.max(0)).ok()?).ok()
}

/// In a picture `0` is a digit, `#` a digit if needed, and `?` a digit or a space. Commas show the groups, and a
/// last `*` stands for any number of `#`. The number is rounded to the picture's places.
fn format(number: Decimal, picture: &str) -> Option<String> {
    let (front, back) = picture.split_once('.').unwrap_or((picture, ""));
    if !front.bytes().all(|byte| b"0#?,".contains(&byte)) || !back.bytes().all(|byte| b"0#?*".contains(&byte)) {
        return None;
    }
    let count = |part: &str, mark: u8| part.bytes().filter(|&byte| byte == mark).count();
    let rounded = if back.ends_with('*') { number } else { round(number, back.len() as i128)? }.normalize();
    let digits = rounded.abs().to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));

    let mut whole = "0".repeat(count(front, b'0').saturating_sub(whole.len())) + whole;
    let mut sizes = front.split(',').skip(1).map(str::len).filter(|&size| size > 0).collect::<Vec<_>>();
    let (mut end, mut size) = (whole.len(), usize::MAX);
    loop {
        size = sizes.pop().unwrap_or(size);
        if end <= size {
            break;
        }
        end -= size;
        whole.insert(end, ',');
    }
    if rounded < Decimal::ZERO {
        whole.insert(0, '-');
    }

    let width = if front.contains('?') { front.len() } else { 0 };
    let zeros = count(back, b'0');
    let fraction = format!("{fraction:0<zeros$}");
    let places = zeros + count(back, b'?');
    let point = if fraction.is_empty() && places == 0 { "" } else { "." };
    Some(format!("{whole:>width$}{point}{fraction:<places$}"))
}

/// The picture of a written number, if it writes this number so.
fn picture(number: Decimal, wanted: &str) -> Option<String> {
    let unsigned = wanted.replace('-', "");
    let (whole, fraction) = unsigned.split_once('.').map_or((&*unsigned, None), |(a, b)| (a, Some(b)));
    let blank = |part: &str| part.chars().map(|letter| if letter == ' ' { '?' } else { '0' }).collect::<String>();
    let front = match whole {
        _ if whole.contains(',') => "#,##0".into(),
        _ if whole.starts_with(' ') => "?".repeat(whole.len() - 1) + "0",
        _ if whole.starts_with('0') => blank(whole),
        _ => "0".into(),
    };
    let picture = fraction.map_or(front.clone(), |fraction| format!("{front}.{}", blank(fraction)));
    (format(number, &picture)? == wanted).then_some(picture)
}
