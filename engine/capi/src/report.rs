//! What learning found.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use noisyn::{Error, ErrorKind, Report, Status};

use crate::call::{NoisynError, c_string, fill, give, give_text, need, text, usage, within};
use crate::program::NoisynProgram;

/// The rule, the rows that break it, and the blanks filled.
pub struct NoisynReport {
    report: Report,
    /// The expected and the predicted cell of each outlier.
    cells: OnceLock<Vec<[CString; 2]>>,
    message: CString,
}

/// How far a result can be trusted.
#[repr(C)]
pub enum NoisynStatus {
    /// The program explains the data, and none costs less.
    Optimal,
    /// The program explains the data, and is the best that was found.
    Best,
    /// Nothing that was found explains the data, so no row is blamed.
    Unexplained,
}

/// A report in brief.
#[repr(C)]
pub struct NoisynSummary {
    pub status: NoisynStatus,
    /// The same in words.
    pub message: *const c_char,
    /// The number of rows that have a target.
    pub rows: usize,
    /// The number of those that break the program.
    pub outliers: usize,
}

/// A row that breaks the program.
#[repr(C)]
pub struct NoisynOutlier {
    /// Its position among the data rows, from 0.
    pub row: usize,
    /// The target's cell.
    pub expected: *const c_char,
    /// What the program says that it should be.
    pub predicted: *const c_char,
}

impl NoisynReport {
    pub(crate) fn new(report: Report) -> Self {
        Self { message: c_string(&report.summary), report, cells: OnceLock::new() }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_report_delete(report: Option<Box<NoisynReport>>) {
    drop(report);
}

/// The status and the counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_report_summary(
    report: Option<&NoisynReport>,
    out: *mut NoisynSummary,
) -> *mut NoisynError {
    fill(out, || {
        let NoisynReport { report, message, .. } = need(report, "report")?;
        let status = match report.status {
            Status::Optimal => NoisynStatus::Optimal,
            Status::Best => NoisynStatus::Best,
            Status::Unexplained => NoisynStatus::Unexplained,
        };
        Ok(NoisynSummary { status, message: message.as_ptr(), rows: report.rows, outliers: report.outliers.len() })
    })
}

/// The outlier at `index`, in the table's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_report_outlier(
    report: Option<&NoisynReport>,
    index: usize,
    out: *mut NoisynOutlier,
) -> *mut NoisynError {
    fill(out, || {
        let NoisynReport { report: Report { outliers, .. }, cells, .. } = need(report, "report")?;
        let row = outliers[within(index, outliers.len(), "outlier")?].at.row - 1;
        let convert = || outliers.iter().map(|row| [c_string(&row.expected), c_string(&row.predicted)]).collect();
        let [expected, predicted] = &cells.get_or_init(convert)[index];
        Ok(NoisynOutlier { row, expected: expected.as_ptr(), predicted: predicted.as_ptr() })
    })
}

/// A copy of the best program. If the status is unexplained, it is only the best try, and there may be none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_report_program(
    report: Option<&NoisynReport>,
    out: *mut *mut NoisynProgram,
) -> *mut NoisynError {
    give(out, || {
        let report = &need(report, "report")?.report;
        report.program.clone().map(NoisynProgram).ok_or_else(|| Error::new(ErrorKind::Engine, &report.summary))
    })
}

/// The whole report as "text", "json" or "html".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_report_format(
    report: Option<&NoisynReport>,
    format: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let report = &need(report, "report")?.report;
        match text(format, "format")? {
            "text" => Ok(report.to_string()),
            "json" => Ok(report.to_json()),
            "html" => Ok(report.to_html()),
            other => Err(usage(format!("there is no format `{other}`; choose from text, json, html"))),
        }
    })
}
