//! Files as people save them, and what comes back out.

use std::fs;
use std::io::{Cursor, Write};

use noisyn_table::{Addition, AtomicFile, Cells, Error, ReadOptions, Reader, Table, Writer};

fn reader(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reader, Error> {
    Reader::new(Cursor::new(bytes.as_ref().to_vec()), "data", options)
}

/// The table on one line: its names, then each row after its number.
fn summary(table: &Table) -> String {
    let cells = |row| (0..table.names().len()).map(|column| table.column(column).get(row)).collect::<Vec<_>>();
    let rows = (0..table.len()).map(|row| format!(" / {}: {}", table.place(row).number, cells(row).join("|")));
    table.names().join("|") + &rows.collect::<String>()
}

fn read(bytes: impl AsRef<[u8]>) -> String {
    let table = reader(bytes, &ReadOptions::default()).and_then(Reader::read_all);
    table.map_or_else(|error| error.to_string(), |table| summary(&table))
}

#[test]
fn finds_the_table_and_numbers_its_rows() {
    for (file, table) in [
        ("a,b\n007,12345678901234567890123", "a|b / 2: 007|12345678901234567890123"),
        ("\u{feff}a,b\r\n\r\n1,2\r\n , \r\n3,4\r\n,\r\n", "a|b / 3: 1|2 / 5: 3|4"),
        ("a,b\r1,2\r3,4\r", "a|b / 2: 1|2 / 3: 3|4"),
        ("a,b\n\"x\ny\",\"\"\"\"\n z ,4", "a|b / 2: x\ny|\" / 4:  z |4"),
        ("a;b\n1,5;2,5\n", "a|b / 2: 1,5|2,5"),
        ("a\tb\nx, y\tz; w\n", "a|b / 2: x, y|z; w"),
        ("a|b\n1|2\n", "a|b / 2: 1|2"),
        ("tags\nx;y\nz;w\n", "tags / 2: x;y / 3: z;w"),
        ("a,b\nx;y;z,1\nx;y;z,2\n", "a|b / 2: x;y;z|1 / 3: x;y;z|2"),
        ("sep=;\na,b;c\n1,2;3\n", "a,b|c / 3: 1,2|3"),
        ("a, b\nx, \"y\"\n", "a|b / 2: x|y"),
        ("```csv\na,b\n1,2\n```\n", "a|b / 3: 1|2"),
        ("Sales, March\n\na;b;c\n1;2;3\n4;5;6\n", "a|b|c / 4: 1|2|3 / 5: 4|5|6"),
        ("# By: Ann\na;b;c\n1,5;2;3\n4;5,5;6\n", "a|b|c / 3: 1,5|2|3 / 4: 4|5,5|6"),
        ("By,Ann\nOn,Monday\n\nx,y\n1,2\n3,4\n", "x|y / 5: 1|2 / 6: 3|4"),
        ("In,,Out\na,b,c\n1,2,3\n4,5,6\n", "a|b|c / 3: 1|2|3 / 4: 4|5|6"),
        ("a,b\nx,y\n\nz,w\nu,v\n", "a|b / 2: x|y / 4: z|w / 5: u|v"),
        (",a,b\n0,x,y\n1,z,w\n", "A|a|b / 2: 0|x|y / 3: 1|z|w"),
        (",a\n0,x\n1,z\n", "A|a / 2: 0|x / 3: 1|z"),
        ("0x1,0x2\n0x3,0x4\n", "A|B / 1: 0x1|0x2 / 2: 0x3|0x4"),
        ("a ,a\n1\n2,3,\n", "a|a_2 / 2: 1| / 3: 2|3"),
        (r#"[{"a": 1.50, "b": "\u00e9"}, {"b": null, "c": [1], "a": true},]"#, "a|b|c / 1: 1.50|é| / 2: true||[1]"),
        ("{\"a\": 18446744073709551616}\n\n{\"a\": 2}", "a / 1: 18446744073709551616 / 3: 2"),
        (r#"{"count": 2, "data": [{"a": 1}, {"a": 2}]}"#, "a / 1: 1 / 2: 2"),
    ] {
        assert_eq!(read(file), table, "{file:?}");
    }
}

#[test]
fn names_the_line_and_the_cause_of_a_fault() {
    for (file, message) in [
        (&b""[..], "data: there is no table here"),
        (b"a,b\n1,2\n\"3,4\n5,6\n", "data, line 3: a quote opens here and never closes"),
        (b"a,b\n1,2\n3,4\n3,4\n3,4,5\n", "data, line 5: this row has 3 cells, but the header has 2"),
        (b"a,b\nZo\xeb,2\n", "data, line 2: this is not UTF-8 text"),
        (b"a\0,\0b\0", "data, line 1: this is not UTF-8 text"),
        (b"[{\"a\": 1},\n{\"a\":\n x}]", "data, line 3: this is not valid JSON"),
        (b"[{\"a\": 1},", "data, line 1: the file ends before its closing `]`"),
        (b"{\"a\": 1, \"a\": 2}", "data, line 1: the key `a` stands twice"),
    ] {
        assert!(read(file).starts_with(message), "{}", read(file));
    }
}

#[test]
fn decodes_by_mark_or_by_name() {
    let utf16: Vec<u8> = "\u{feff}a\tb\nZoë\t2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), "a|b / 2: Zoë|2");
    let options = ReadOptions { encoding: Some("windows-1252".into()), ..ReadOptions::default() };
    assert_eq!(summary(&reader(b"a,b\nZo\xeb,2", &options).unwrap().read_all().unwrap()), "a|b / 2: Zoë|2");
}

#[test]
fn rows_survive_every_buffer_boundary() {
    let csv: String = (0..30_000).map(|row| format!("\"é\r\n{row}\",-{row}.5e-3\r\n")).collect();
    let json: String = (0..30_000).map(|row| format!("{{\"a\":\"é\\r\\n{row}\",\n\"b\":-{row}.5e-3}}\n")).collect();
    for (file, first_line) in [(format!("a,b\r\n{csv}"), 2), (json, 1)] {
        let table = reader(file, &ReadOptions::default()).unwrap().read_all().unwrap();
        assert_eq!(table.len(), 30_000);
        for row in 0..table.len() {
            assert_eq!(table.column(0).get(row), format!("é\r\n{row}"));
            assert_eq!(table.column(1).get(row), format!("-{row}.5e-3"));
            assert_eq!(table.place(row).number, first_line + 2 * row as u64);
        }
    }
}

fn write(mut reader: Reader, mut writer: Writer, cells: &[&str], replaces: Option<(usize, &[bool])>) {
    let (table, cells) = (reader.read(100).unwrap(), cells.iter().collect::<Cells>());
    writer.write(&table, &Addition { cells: &cells, is_text: false, replaces }).unwrap();
    writer.finish().unwrap();
}

#[test]
fn added_formulas_become_text_and_values_stay() {
    let formulas = ["=1+1", "@SUM(A1)", "-2+3+cmd|' /C calc'!A0", "+SUM(A1)", "\t=A1", "-A1", "-1-LEN(A1)"];
    let values = ["-5", "+44 20 7946 0000", "+1 (555) 010-0199", "-1.5e-3", "-0x1f", "-5 kg", "-", "a=b"];
    for (cell, quote) in formulas.map(|cell| (cell, "'")).into_iter().chain(values.map(|cell| (cell, ""))) {
        let mut output = Vec::new();
        write(reader("a\n=mine", &ReadOptions::default()).unwrap(), Writer::new(&mut output, "new"), &[cell], None);
        assert_eq!(String::from_utf8(output).unwrap(), format!("a,new\n=mine,{quote}{cell}\n"));
    }
}

#[test]
fn a_csv_file_keeps_its_dialect() {
    let folder = tempfile::tempdir().unwrap();
    let (path, input) =
        (folder.path().join("out.csv"), reader("\u{feff}a ;new\n1,5;\n", &ReadOptions::default()).unwrap());
    let writer = Writer::create(&path, &input, "new").unwrap();
    write(input, writer, &["3,0"], Some((1, &[true])));
    assert_eq!(fs::read_to_string(path).unwrap(), "\u{feff}a ;new;new_3\n1,5;3,0;3,0\n");
}

#[test]
fn an_unfinished_write_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    noisyn_table::write_atomically(&path, "old").unwrap();
    AtomicFile::create(&path).unwrap().write_all(b"new").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(feature = "spreadsheets")]
#[test]
fn a_workbook_keeps_its_cells_there_and_back() -> Result<(), Box<dyn std::error::Error>> {
    use rust_xlsxwriter::{Format, Workbook};
    let format = |code| Format::new().set_num_format(code);
    let mut book = Workbook::new();
    book.add_worksheet();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Orders")?.write_row(2, 0, ["zip", "price", "sum", "day", "id", "paid"])?;
    sheet.write_with_format(4, 0, 501, &format("00000"))?.write_with_format(4, 1, 12.5, &format("#,##0.00"))?;
    sheet.write(4, 2, 0.1 + 0.2)?.write_with_format(4, 3, 45_352, &format("dd/mm/yyyy"))?;
    sheet.write(4, 4, "007")?.write(4, 5, true)?;
    let bytes = book.save_to_buffer()?;
    assert_eq!(read(&bytes), "zip|price|sum|day|id|paid / 5: 00501|12.50|0.3|2024-03-01|007|true");

    let folder = tempfile::tempdir()?;
    let (path, input) = (folder.path().join("out.xlsx"), reader(&bytes, &ReadOptions::default())?);
    let writer = Writer::create(&path, &input, "new")?;
    write(input, writer, &["=1+1"], None);
    let from_the_top = ReadOptions { header: Some(1), ..ReadOptions::default() };
    assert_eq!(Reader::open(&path, &from_the_top)?.names()[0], "Orders");
    assert_eq!(read(fs::read(path)?), "zip|price|sum|day|id|paid|new / 5: 00501|12.50|0.3|2024-03-01|007|true|=1+1");
    Ok(())
}

#[cfg(feature = "spreadsheets")]
#[test]
fn a_filled_workbook_keeps_its_formulas_and_its_other_sheets() -> Result<(), Box<dyn std::error::Error>> {
    use calamine::{Data, Reader as _, Xlsx};
    use rust_xlsxwriter::{Format, Formula, Workbook};
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("R&D")?;
    sheet.write_row(0, 0, ["n", "due", "twice"])?.write(1, 0, 1)?.write(2, 0, 2)?.write(3, 0, 3)?;
    sheet.write_with_format(2, 1, 45_352, &Format::new().set_num_format("dd/mm/yyyy"))?.write(3, 1, "soon")?;
    sheet.write(1, 2, Formula::new("A2*Rates!A1").set_result("2"))?;
    sheet.write(4, 0, 4)?.write(4, 1, Formula::new("B3+1").set_result(" "))?;
    book.add_worksheet().set_name("Rates")?.write(0, 0, 2)?;

    let folder = tempfile::tempdir()?;
    let (path, input) = (folder.path().join("out.xlsx"), reader(book.save_to_buffer()?, &ReadOptions::default())?);
    let writer = Writer::create(&path, &input, "new")?;
    write(input, writer, &["2024-02-29", "2024-03-01", " <a>\u{7}_x0041_", "x"], Some((1, &[true, false, true, true])));
    let (first, last) = ("2: 1|2024-02-29|2|2024-02-29", "4: 3| <a>\u{7}_x0041_|| <a>\u{7}_x0041_");
    assert_eq!(
        read(fs::read(&path)?),
        format!("n|due|twice|new / {first} / 3: 2|2024-03-01||2024-03-01 / {last} / 5: 4| ||x")
    );
    let mut copy: Xlsx<_> = calamine::open_workbook(&path)?;
    assert_eq!(copy.worksheet_formula("R&D")?.get_value((1, 2)).unwrap(), "A2*Rates!A1");
    assert_eq!(copy.worksheet_formula("R&D")?.get_value((4, 1)).unwrap(), "B3+1");
    assert!(matches!(copy.worksheet_range("R&D")?.get_value((1, 1)), Some(Data::DateTime(_))));
    assert_eq!(copy.worksheet_range("Rates")?.get_value((0, 0)), Some(&Data::Float(2.0)));
    Ok(())
}
