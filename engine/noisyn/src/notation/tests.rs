use noisyn_core::Type;
use noisyn_table::{Cells, Table};

use super::{Conventions, Kind, Typing};

fn table(cells: &str) -> Table {
    Table::from_columns([("c", cells.split('|').collect::<Cells>())]).unwrap()
}

#[test]
fn cells_tell_a_columns_kind() {
    for (cells, kind) in [
        ("0x0f|0xA0|", Kind::Word(8)),
        ("0x5|0x1f3", Kind::Word(16)),
        ("0x0ab|0xfff", Kind::Word(12)),
        ("#b00101|#b11111", Kind::Word(5)),
        ("deadbeef|00c0ffee|12345678", Kind::Word(32)),
        ("0x01|0x02|0x03|0x04|0x05|0x06|0x07|0x08|0x09|0x100", Kind::Word(8)),
        ("1|-2|n/a|3o", Kind::Integer),
        ("1.0|2.0", Kind::Integer),
        ("1,200|15", Kind::Integer),
        ("007|012", Kind::Number),
        ("12.00|13.00", Kind::Number),
        ("$5|$6", Kind::Number),
        ("1,5|2,25", Kind::Number),
        ("Yes|no", Kind::Truth),
        ("face|cafe", Kind::Text),
        ("2024-01-02|2024-03-04", Kind::Text),
        ("A-1|A-2", Kind::Text),
        ("| ", Kind::Empty),
    ] {
        assert_eq!(Typing::new(&table(cells), Conventions::default()).kind(0), kind, "{cells}");
    }
}

#[test]
fn a_column_is_read_and_written_in_its_own_notation() {
    for (ty, cells, values) in [
        ("u16", "0x00FF|0xA000", "0xff 0xa000"),
        ("u4", "0b0011|0b1000", "3 8"),
        ("u16", "00ff|a000", "0xff 0xa000"),
        ("i8", "-2|127", "-2 127"),
        ("u8", "Yes|No", "1 0"),
        ("bool", "1|0", "true false"),
        ("int", "007|123|170141183460469231731687303715884105727", "7 123 170141183460469231731687303715884105727"),
        ("decimal", "1.234,50|-0,25", "1234.5 -0.25"),
        ("decimal", "1\u{a0}234,5|2,25", "1234.5 2.25"),
        ("decimal", "$1,200.00|-$3.10", "1200 -3.1"),
        ("decimal", "$1,200.00|$(3.10)", "1200 -3.1"),
        ("decimal", "(3.10)|2.00", "-3.1 2"),
        ("decimal", "CHF -1’200.50|CHF 3.00", "-1200.5 3"),
        ("decimal", "1.200,50-|3,00|4,00-", "-1200.5 3 -4"),
        ("decimal", "₹12,34,567.50|₹1,000.00", "1234567.5 1000"),
        ("date", "20240517", r#"date("2024-05-17")"#),
        ("date", "17. 5. 2024", r#"date("2024-05-17")"#),
        ("date", "2024年5月7日", r#"date("2024-05-07")"#),
        ("decimal", "15%|2.5%", "0.15 0.025"),
        ("decimal", "3 kg|4.5 kg|5 kg", "3 4.5 5"),
        ("float", "0.10|2.50", "0.1 2.5"),
        ("date", "31/01/2024|01/02/2024", r#"date("2024-01-31") date("2024-02-01")"#),
        ("date", "1/31/2024|1/2/2024", r#"date("2024-01-31") date("2024-01-02")"#),
        ("date", "5 Mar 2024 14:30", r#"date("2024-03-05T14:30:00")"#),
        ("date", "3. März 2024|17. Mai 2024", r#"date("2024-03-03") date("2024-05-17")"#),
        ("date", "03. Mrz 24|17. Dez 24", r#"date("2024-03-03") date("2024-12-17")"#),
        ("date", "3 janv. 2024|17 juil. 2024", r#"date("2024-01-03") date("2024-07-17")"#),
        ("date", "3 de marzo de 2024", r#"date("2024-03-03")"#),
        ("date", "3 марта 2024 г.", r#"date("2024-03-03")"#),
        ("date", "14-MAR-24|01-SEP-24", r#"date("2024-03-14") date("2024-09-01")"#),
        ("date", "Sept. 3, 2024|March 4, 2024", r#"date("2024-09-03") date("2024-03-04")"#),
        ("date", "August 1st, 2024|August 12th, 2024", r#"date("2024-08-01") date("2024-08-12")"#),
        ("date", "22nd June 2024", r#"date("2024-06-22")"#),
        ("date", "27TH FEB 2023|1ST MAR 2023", r#"date("2023-02-27") date("2023-03-01")"#),
        ("date", "3rd of April 2023", r#"date("2023-04-03")"#),
        ("date", "3/14/2024 3:05:22 PM", r#"date("2024-03-14T15:05:22")"#),
        ("date", "23JUL2023", r#"date("2023-07-23")"#),
        ("date", "22-NİS-22|03-EKİ-22", r#"date("2022-04-22") date("2022-10-03")"#),
        ("date", "1. tammikuuta 2022", r#"date("2022-01-01")"#),
        ("date", "27-FEB-23 03.20.04.000000 AM", r#"date("2023-02-27T03:20:04")"#),
        ("date", "27/Feb/2023:03:20:04 +0000", r#"date("2023-02-27T03:20:04")"#),
        ("date", "Mon Feb 27 03:20:04 UTC 2023", r#"date("2023-02-27T03:20:04")"#),
        ("date", "2025-W01-1", r#"date("2024-12-30")"#),
        ("date", "2024-03-05T14:30:00Z", r#"date("2024-03-05T14:30:00")"#),
        ("date", "2024-03-05 14:30:00+00", r#"date("2024-03-05T14:30:00")"#),
        ("date", "Tue, 05 Mar 2024 14:30:00 GMT", r#"date("2024-03-05T14:30:00")"#),
        ("date", "Tuesday, March 5, 2024", r#"date("2024-03-05")"#),
        ("date", "3/14/2024 11:05:22 PM", r#"date("2024-03-14T23:05:22")"#),
    ] {
        let (table, ty) = (table(cells), ty.parse::<Type>().unwrap());
        let field = Typing::new(&table, Conventions::default()).field(0, ty).unwrap();
        let read: Vec<_> = cells.split('|').map(|cell| field.parse(cell).expect(cell)).collect();
        assert_eq!(read.iter().map(|value| value.literal(ty)).collect::<Vec<_>>().join(" "), values);
        let written: Vec<_> = read.iter().map(|value| field.format(value).unwrap()).collect();
        assert_eq!(written.join("|"), cells);
    }
}

#[test]
fn a_date_that_the_column_lacks_is_written_like_the_others() {
    for (cells, written) in [
        ("3. März 2024|4. April 2024", "2. Oktober 2024"),
        ("3 janv. 2024|4 août 2024", "2 oct. 2024"),
        ("03-MAR-24|04-APR-24", "02-OCT-24"),
        ("2024-03-05T14:30:00+01:00|2024-07-05T14:30:00+02:00", "2024-10-02T00:00:00"),
    ] {
        let field = Typing::new(&table(cells), Conventions::default()).field(0, Type::Date).unwrap();
        assert!(cells.split('|').all(|cell| field.parse(cell).is_some()), "{cells}");
        assert_eq!(field.format(&field.parse("2024-10-02").unwrap()).unwrap(), written);
    }
}

#[test]
fn a_month_is_written_only_in_a_language_that_the_table_shows() {
    let march = |other: &str| {
        let columns = [("a", "1 september 2023|2 oktober 2023"), ("b", other)];
        let table = Table::from_columns(columns.map(|(name, cells)| (name, cells.split('|').collect::<Cells>())));
        let field = Typing::new(&table.unwrap(), Conventions::default()).field(0, Type::Date).unwrap();
        field.format(&field.parse("2024-03-17").unwrap())
    };
    assert_eq!(march("1|2"), None);
    assert_eq!(march("3 augustus 2023|4 mei 2023").unwrap(), "17 maart 2024");
    assert_eq!(march("3 augusti 2023|4 maj 2023").unwrap(), "17 mars 2024");
}

#[test]
fn the_accounting_format_is_read() {
    let cells = "$1,200.00|$(1,137.33)|$(3.10)|$-|($2.00)|$4.50";
    let field = Typing::new(&table(cells), Conventions::default()).field(0, Type::Decimal).unwrap();
    let read: Vec<_> = cells.split('|').map(|cell| field.parse(cell).expect(cell).literal(Type::Decimal)).collect();
    assert_eq!(read.join(" "), "1200 -1137.33 -3.1 0 -2 4.5");
}

#[test]
fn an_open_day_and_month_is_never_guessed() {
    let table = table("01/01/2024|01/02/2024");
    let field = |dates| Typing::new(&table, Conventions { dates, ..Conventions::default() }).field(0, Type::Date);
    assert!(field(None).unwrap_err().to_string().contains("01/02/2024 may have the day or the month first"));
    let date = field("mdy".parse().ok()).unwrap().parse("01/02/2024").unwrap();
    assert_eq!(date.literal(Type::Date), r#"date("2024-01-02")"#);
}
