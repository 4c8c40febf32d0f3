//! Decimal numbers as people write them: `-5`, `1.234,50`, `$1,200.00`, `15%`, `3 kg`.

use std::borrow::Cow;

use noisyn_core::{Decimal, Type};
use rust_decimal::RoundingStrategy;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::minus::Minus;
use super::{commonest, is_blank_amount};

/// What may stand between thousands, besides the point or comma that is not the decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];
const CURRENCIES: &str = "$€£¥₹₩₽₺₪₫฿";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Number {
    pub(super) decimal_comma: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) group: Option<char>,
    #[serde(skip_serializing_if = "String::is_empty")]
    prefix: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    suffix: String,
    /// The whole part is padded with zeros to this many digits.
    digits: u8,
    least_decimals: u8,
    /// Values are rounded to this many decimals.
    pub(super) most_decimals: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    minus: Minus,
    /// Whether digits above the first thousand are grouped by two, as in India.
    #[serde(skip_serializing_if = "is_default")]
    in_lakhs: bool,
    /// Whether a blank cell stands for 0.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) blank_is_zero: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) static PLAIN: Number = Number {
    decimal_comma: false,
    group: None,
    prefix: String::new(),
    suffix: String::new(),
    digits: 0,
    least_decimals: 0,
    most_decimals: None,
    minus: Minus::First,
    in_lakhs: false,
    blank_is_zero: false,
};

impl Number {
    /// The notation of most of these cells, given their decimal mark.
    pub(super) fn infer(cells: &[&str], decimal_comma: bool) -> Self {
        let (prefix, suffix) = commonest(cells.iter().map(|cell| affixes(cell)).map(|(a, b)| (present(a), present(b))))
            .unwrap_or_default()
            .0;
        let (prefix, suffix) = (prefix.unwrap_or_default(), suffix.unwrap_or_default());
        let mut number =
            Self { decimal_comma, prefix: prefix.to_owned(), suffix: suffix.to_owned(), ..Self::default() };
        let read: Vec<_> = cells.iter().filter_map(|cell| Some((*cell, number.standard(cell)?))).collect();
        let group = |cell: &str| number.bare(cell).1.chars().find(|&c| number.is_group_mark(c));
        number.group = commonest(read.iter().filter_map(|(cell, _)| group(cell))).map(|(mark, _)| mark);
        let has_lakhs =
            |cell: &str| cell.rsplit(',').nth(1).is_some_and(|it| it.len() == 2) && cell.matches(',').count() > 1;
        number.in_lakhs = read.iter().any(|(cell, _)| has_lakhs(cell));
        let negatives = read.iter().filter(|(_, text)| text.starts_with('-'));
        number.minus = commonest(negatives.map(|(cell, _)| Minus::of(cell))).unwrap_or_default().0;

        let parts = read.iter().map(|(_, text)| text.trim_start_matches('-').split_once('.').unwrap_or((text, "")));
        let padded = parts.clone().map(|(whole, _)| whole).filter(|whole| whole.len() > 1 && whole.starts_with('0'));
        if let Some((length, count)) = commonest(padded.map(str::len))
            && 4 * parts.clone().filter(|(whole, _)| whole.len() < length).count() < count
        {
            number.digits = length.min(64) as u8;
        }
        let mut decimals: Vec<u8> = parts.map(|(_, fraction)| fraction.len().min(28) as u8).collect();
        decimals.sort_unstable();
        // The few cells at either end may be wrong rows.
        let (few, has_exponents) =
            (decimals.len() / 8, 8 * read.iter().filter(|(_, text)| text.contains(['e', 'E'])).count() > read.len());
        if let (Some(&least), Some(&most)) = (decimals.get(few), decimals.iter().nth_back(few))
            && !has_exponents
        {
            let is_fixed = least == most || read.iter().any(|(_, text)| text.ends_with("0") && text.contains('.'));
            number.least_decimals = if is_fixed { least } else { 0 };
            number.most_decimals = Some(most).filter(|&most| most > 0);
        }
        number
    }

    /// The same notation with this decimal mark, and the other mark between thousands if it had one there.
    pub(super) fn with_decimal_comma(&self, decimal_comma: bool) -> Self {
        let regroup = |mark| if matches!(mark, '.' | ',') { [',', '.'][usize::from(decimal_comma)] } else { mark };
        Self { decimal_comma, group: self.group.map(regroup), ..self.clone() }
    }

    /// Whether cells have more than digits and a sign.
    pub(super) fn is_adorned(&self) -> bool {
        !self.prefix.is_empty() || !self.suffix.is_empty() || self.digits > 0
    }

    fn is_percent(&self) -> bool {
        self.suffix.as_bytes().last() == Some(&b'%')
    }

    fn is_group_mark(&self, c: char) -> bool {
        c == if self.decimal_comma { '.' } else { ',' } || GROUP_MARKS.contains(&c)
    }

    /// Whether a cell is negative, and what is left of it without sign, currency and unit.
    fn bare<'a>(&self, cell: &'a str) -> (bool, &'a str) {
        let signed = |text: &'a str| match text.strip_prefix(['-', '−']) {
            Some(rest) => (true, rest),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let (prefix, suffix) = (present(self.prefix.trim_end()), present(self.suffix.trim_start()));
        let after = |text: &'a str| prefix.and_then(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
        let before = |text: &'a str| suffix.and_then(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
        // Accountants put the currency before the bracket, and write a dash for zero.
        let unadorned = after(cell).trim();
        if unadorned == "-" && unadorned.len() < cell.trim().len() {
            return (false, "0");
        }
        let in_brackets = unadorned.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let marked = in_brackets.or_else(|| unadorned.strip_suffix('-').filter(|_| !self.suffix.ends_with('-')));
        let (negative, rest) = marked.map_or_else(|| signed(cell), |rest| (true, rest));
        let rest = before(after(rest).trim_start()).trim_end();
        if negative { (true, rest) } else { signed(rest) }
    }

    /// A cell as Rust writes numbers, if it is one.
    #[inline]
    pub(super) fn standard<'a>(&self, cell: &'a str) -> Option<Cow<'a, str>> {
        let unsigned = cell.strip_prefix('-').unwrap_or(cell);
        let is_plain = |byte: u8| byte.is_ascii_digit() || byte == b'.' && !self.decimal_comma;
        if !self.is_percent() && unsigned.bytes().all(is_plain) {
            let points = unsigned.bytes().filter(|&byte| byte == b'.').count();
            return (points <= 1 && unsigned.len() > points).then_some(cell.into());
        }
        if cell.contains(|c| ('０'..='９').contains(&c)) {
            return self.standard(&cell.nfkc().collect::<String>()).map(|text| text.into_owned().into());
        }
        let (negative, rest) = self.bare(cell);
        let (whole, fraction) = rest.split_once(if self.decimal_comma { ',' } else { '.' }).unwrap_or((rest, ""));
        let groups: Vec<_> = whole.split(|c| self.is_group_mark(c)).collect();
        // India groups by two above the first thousand.
        let is_grouped = match &groups[..] {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && middle.iter().all(|group| (2..=3).contains(&group.len()) && group.len() == middle[0].len())
            }
            _ => true,
        };
        let (sign, point) = (if negative { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
        let text = format!("{sign}{}{point}{fraction}", groups.concat());
        let starts_well = text[sign.len()..].starts_with(|c: char| c.is_ascii_digit() || c == '.');
        (is_grouped && starts_well && text.parse::<f64>().is_ok_and(f64::is_finite)).then_some(text.into())
    }

    #[inline]
    pub(super) fn integer(&self, cell: &str) -> Option<i128> {
        if let (Ok(number), false) = (cell.parse::<i64>(), self.is_percent()) {
            return Some(number.into());
        }
        let long = || self.standard(cell)?.parse().ok().filter(|_| !self.is_percent());
        long().or_else(|| self.decimal(cell).filter(Decimal::is_integer).map(|number| number.normalize().mantissa()))
    }

    #[inline]
    pub(super) fn decimal(&self, cell: &str) -> Option<Decimal> {
        if self.blank_is_zero && is_blank_amount(cell) {
            return Some(Decimal::ZERO);
        }
        let text = self.standard(cell)?;
        let number = text.parse().or_else(|_| Decimal::from_scientific(&text)).ok()?;
        if self.is_percent() { number.checked_div(Decimal::ONE_HUNDRED) } else { Some(number) }
    }

    pub(super) fn float(&self, cell: &str) -> Option<f64> {
        let number: f64 = self.standard(cell)?.parse().ok()?;
        Some(if self.is_percent() { number / 100.0 } else { number }).filter(|number| number.is_finite())
    }

    pub(super) fn tolerance(&self, ty: Type) -> f64 {
        let decimals = self.most_decimals.or((ty == Type::Float && self.is_percent()).then_some(0));
        decimals.map_or(0.0, |decimals| 0.5 / 10f64.powi(i32::from(decimals) + 2 * i32::from(self.is_percent())))
    }

    #[inline]
    pub(super) fn write_integer(&self, number: i128, out: &mut String) {
        let number = if self.is_percent() { number.saturating_mul(100) } else { number };
        let mut buffer = itoa::Buffer::new();
        match i64::try_from(number) {
            Ok(small)
                if !self.is_adorned()
                    && self.minus == Minus::First
                    && self.group.is_none()
                    && self.least_decimals == 0 =>
            {
                out.push_str(buffer.format(small))
            }
            Ok(small) => self.write(buffer.format(small), out),
            Err(_) => self.write(buffer.format(number), out),
        }
    }

    pub(super) fn write_decimal(&self, number: Decimal, out: &mut String) -> Option<()> {
        let number = if self.is_percent() { number.checked_mul(Decimal::ONE_HUNDRED)? } else { number };
        let round = |most: u8| number.round_dp_with_strategy(most.into(), RoundingStrategy::MidpointAwayFromZero);
        let number = self.most_decimals.map_or(number, round);
        let mut buffer = itoa::Buffer::new();
        let (digits, scale) = (buffer.format(number.mantissa().unsigned_abs()), number.scale() as usize);
        match digits.len().checked_sub(scale) {
            Some(whole @ 1..) => self.write_parts(number.is_sign_negative(), digits.split_at(whole), out),
            _ => self.write(&number.to_string(), out),
        }
        Some(())
    }

    pub(super) fn write_float(&self, number: f64, out: &mut String) {
        let number = if self.is_percent() { number * 100.0 } else { number };
        // Fifteen digits hide the error of binary arithmetic.
        let tidy = || format!("{number:.14e}").parse().unwrap_or(number).to_string();
        self.write(&self.most_decimals.map_or_else(tidy, |most| format!("{number:.*}", usize::from(most))), out);
    }

    /// Appends a number that is given as Rust writes it.
    #[inline]
    fn write(&self, standard: &str, out: &mut String) {
        let unsigned = standard.trim_start_matches('-');
        self.write_parts(standard.starts_with('-'), unsigned.split_once('.').unwrap_or((unsigned, "")), out);
    }

    #[inline]
    fn write_parts(&self, is_negative: bool, (whole, fraction): (&str, &str), out: &mut String) {
        let fraction = fraction.trim_end_matches('0');
        let zeros =
            |wanted: u8, present: &str| std::iter::repeat_n('0', usize::from(wanted).saturating_sub(present.len()));
        let [first, inner, last] =
            if is_negative && (whole, fraction) != ("0", "") { self.minus.marks() } else { [""; 3] };
        out.extend([first, &self.prefix, inner]);
        out.extend(zeros(self.digits, whole));
        match self.group {
            None => out.push_str(whole),
            Some(mark) => whole.char_indices().for_each(|(index, digit)| {
                let left = whole.len() - index;
                let starts_group = if self.in_lakhs { left >= 3 && left % 2 == 1 } else { left % 3 == 0 };
                out.extend((index > 0 && starts_group).then_some(mark));
                out.push(digit);
            }),
        }
        if !fraction.is_empty() || self.least_decimals > 0 {
            out.push(if self.decimal_comma { ',' } else { '.' });
            out.extend(fraction.chars().chain(zeros(self.least_decimals, fraction)));
        }
        out.extend([&self.suffix, last]);
    }
}

/// A text, unless it is empty. With AVX-512, `memcmp` is very slow on the dangling pointer of an empty one.
fn present(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// The currency before a cell's digits, and the unit or currency after them.
fn affixes(cell: &str) -> (&str, &str) {
    const LONGEST_UNIT: usize = 6;
    let in_brackets = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let cell = in_brackets.unwrap_or(cell).trim_start_matches(['-', '−', '+']);
    let is_digit = |c: char| c.is_ascii_digit();
    let (Some(first), Some(last)) = (cell.find(is_digit), cell.rfind(is_digit)) else { return ("", "") };
    let (prefix, suffix) = (cell[..first].trim_end_matches(['-', '−', '.', ',']), &cell[last + 1..]);
    let (prefix, suffix) = prefix.strip_suffix('(').zip(suffix.strip_suffix(')')).unwrap_or((prefix, suffix));
    let is_code = prefix.strip_suffix(' ').is_some_and(|code| code.len() == 3 && !code.contains(char::is_lowercase));
    let is_currency = is_code || prefix.chars().count() <= 4 && prefix.contains(|c| CURRENCIES.contains(c));
    // A dash right after the digits is a minus, unlike that of `5,-`.
    let suffix = if suffix == "-" { "" } else { suffix };
    (if is_currency { prefix } else { "" }, if suffix.chars().count() <= LONGEST_UNIT { suffix } else { "" })
}
