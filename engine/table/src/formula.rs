/// Whether a spreadsheet would run this CSV cell as a formula. Signed values and phone numbers are not formulas.
#[inline]
pub(crate) fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    match cell.as_bytes() {
        [b'=' | b'@', _, ..] => true,
        [b'+' | b'-', ..] => !is_value(&cell[1..]),
        _ => false,
    }
}

/// Whether what follows a sign is an amount, perhaps with its unit, or a phone number.
fn is_value(rest: &str) -> bool {
    if !rest.contains(char::is_alphabetic) {
        return !rest.contains(['=', '+', '*', '^', '&', '|', '!', '"', '@', '<', '>']);
    }
    let starts_with_amount = rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let has_no_operator = rest.chars().all(|c| c.is_alphanumeric() || " .,°".contains(c));
    starts_with_amount && (has_no_operator || rest.parse::<f64>().is_ok())
}
