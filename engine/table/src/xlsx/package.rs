//! A workbook as the archive of XML parts that it is, so that one sheet can change and all else stay.

use std::io::{BufRead, BufReader, BufWriter, Cursor, Read, Write};
use std::sync::Arc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer, XmlVersion};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::Error;

const BOOK: &str = "xl/workbook.xml";
const RELATIONS: &str = "xl/_rels/workbook.xml.rels";
/// The cache of the order of formulas. It must not name a cell that has lost its formula.
const CHAIN: &str = "calcChain";
/// The elements of a workbook that come after its `calcPr`.
const AFTER_CALCULATION: [&str; 10] = [
    "oleSize",
    "customWorkbookViews",
    "pivotCaches",
    "smartTagPr",
    "smartTagTypes",
    "webPublishing",
    "fileRecoveryPr",
    "webPublishObjects",
    "extLst",
    "workbook",
];

pub(super) type XmlIn<'a> = Reader<Box<dyn BufRead + 'a>>;
pub(super) type XmlOut<'a> = Writer<BufWriter<&'a mut dyn Write>>;

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        Error::new(format!("the workbook cannot be copied ({error}); write the table as CSV"))
    }
}

impl From<quick_xml::Error> for Error {
    fn from(error: quick_xml::Error) -> Self {
        Error::new(format!("the workbook is damaged ({error}); write the table as CSV"))
    }
}

pub(super) struct Package {
    archive: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The part that holds the sheet.
    sheet: String,
}

impl Package {
    pub fn open(bytes: Arc<[u8]>, sheet: &str) -> Result<Self, Error> {
        let mut package = Self { archive: ZipArchive::new(Cursor::new(bytes))?, sheet: String::new() };
        let id = package
            .find(BOOK, |tag| attribute(tag, "id").filter(|_| attribute(tag, "name").as_deref() == Some(sheet)))?;
        let part = package.find(RELATIONS, |tag| attribute(tag, "Target").filter(|_| attribute(tag, "Id") == id))?;
        let part = part.ok_or_else(|| Error::new(format!("the workbook is damaged: sheet `{sheet}` has no part")))?;
        package.sheet = part.strip_prefix('/').map_or_else(|| format!("xl/{part}"), String::from);
        Ok(package)
    }

    /// The first answer that `take` gives for a tag of the sheet.
    pub fn find_in_sheet<T>(&mut self, take: impl Fn(&BytesStart) -> Option<T>) -> Result<Option<T>, Error> {
        self.find(&self.sheet.clone(), take)
    }

    fn find<T>(&mut self, part: &str, take: impl Fn(&BytesStart) -> Option<T>) -> Result<Option<T>, Error> {
        let (mut xml, mut buffer) = (xml(self.archive.by_name(part)?), Vec::new());
        while let Some(event) = next(&mut xml, &mut buffer)? {
            if let Some(found) = opened(&event).and_then(&take) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The workbook with its sheet rewritten. If cells have changed, formulas are computed again when it is opened.
    pub fn copy(
        mut self,
        has_changed: bool,
        rewrite: impl Fn(&mut XmlIn, &mut XmlOut) -> Result<(), Error>,
    ) -> Result<Vec<u8>, Error> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.archive.len() {
            let name = self.archive.by_index_raw(index)?.name()?.into_owned();
            let edit: &dyn Fn(&mut XmlIn, &mut XmlOut) -> Result<(), Error> = match name.as_str() {
                name if name == self.sheet => &rewrite,
                BOOK if has_changed => &recalculate,
                RELATIONS | "[Content_Types].xml" if has_changed => &forget_chain,
                name if has_changed && name.contains(CHAIN) => continue,
                _ => {
                    copy.raw_copy_file(self.archive.by_index_raw(index)?)?;
                    continue;
                }
            };
            copy.start_file(name, SimpleFileOptions::default().compression_level(Some(3)))?;
            let mut out = Writer::new(BufWriter::with_capacity(1 << 16, &mut copy as &mut dyn Write));
            edit(&mut xml(self.archive.by_index(index)?), &mut out)?;
            out.into_inner().flush()?;
        }
        Ok(copy.finish()?.into_inner())
    }
}

fn xml<'a>(part: impl Read + 'a) -> XmlIn<'a> {
    Reader::from_reader(Box::new(BufReader::new(part)))
}

pub(super) fn next<'b>(xml: &mut XmlIn, buffer: &'b mut Vec<u8>) -> Result<Option<Event<'b>>, Error> {
    buffer.clear();
    Ok(Some(xml.read_event_into(buffer)?).filter(|event| *event != Event::Eof))
}

/// The tag of an element that starts here.
pub(super) fn opened<'a, 'b>(event: &'a Event<'b>) -> Option<&'a BytesStart<'b>> {
    if let Event::Start(tag) | Event::Empty(tag) = event { Some(tag) } else { None }
}

pub(super) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().with_checks(false).flatten().find(|it| it.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// The tag with another value for an attribute, or with none.
pub(super) fn changed(tag: &BytesStart, name: &str, value: Option<&str>) -> BytesStart<'static> {
    let kept = tag.attributes().flatten().filter(|it| it.key.0 != name);
    BytesStart::new(tag.name().0.to_owned()).with_attributes(kept).with_attributes(value.map(|value| (name, value)))
}

/// What stands before the names in an element's namespace.
pub(super) fn prefix(name: &str) -> &str {
    &name[..name.find(':').map_or(0, |colon| colon + 1)]
}

fn recalculate(xml: &mut XmlIn, out: &mut XmlOut) -> Result<(), Error> {
    let (mut buffer, mut is_done) = (Vec::new(), false);
    let marked = |tag: &BytesStart| changed(tag, "fullCalcOnLoad", Some("1"));
    while let Some(mut event) = next(xml, &mut buffer)? {
        let name = match &mut event {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "calcPr" => {
                (*tag, is_done) = (marked(tag), true);
                None
            }
            Event::Start(tag) | Event::Empty(tag) => {
                Some(tag.name()).filter(|it| it.local_name().as_ref() != "workbook")
            }
            Event::End(tag) => Some(tag.name()),
            _ => None,
        };
        if let Some(name) = name.filter(|name| !is_done && AFTER_CALCULATION.contains(&name.local_name().as_ref())) {
            out.write_event(Event::Empty(marked(&BytesStart::new(format!("{}calcPr", prefix(name.0))))))?;
            is_done = true;
        }
        out.write_event(event)?;
    }
    Ok(())
}

fn forget_chain(xml: &mut XmlIn, out: &mut XmlOut) -> Result<(), Error> {
    let mut buffer = Vec::new();
    while let Some(event) = next(xml, &mut buffer)? {
        match event {
            Event::Empty(tag) if tag.contains(CHAIN) => {}
            Event::Start(tag) if tag.contains(CHAIN) => _ = xml.read_to_end_into(tag.name(), &mut Vec::new())?,
            event => out.write_event(event)?,
        }
    }
    Ok(())
}
