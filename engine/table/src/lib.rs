//! Tables as people save them: CSV, TSV, JSON, JSON Lines and xlsx.
//!
//! This crate finds the table in a file and hands over its cells as the text that the user wrote, with the number
//! that their editor gives each row. What the cells mean is for its caller to decide.
//!
//! ```
//! use noisyn_table::{ReadOptions, Reader};
//!
//! let file = "Prices\n\nid;price\n007;1,50\n";
//! let table = Reader::new(file.as_bytes(), "prices.csv", &ReadOptions::default())?.read_all()?;
//! assert_eq!(table.names(), ["id", "price"]);
//! assert_eq!(table.column(0).get(0), "007");
//! assert_eq!(table.place(0).to_string(), "line 4");
//! # Ok::<(), noisyn_table::Error>(())
//! ```

#![forbid(unsafe_code)]

mod atomic;
mod cells;
mod delimited;
mod error;
mod formula;
mod header;
mod input;
mod json;
mod reader;
mod record;
mod table;
mod writer;
#[cfg(feature = "spreadsheets")]
mod xlsx;

pub use atomic::{AtomicFile, same_file, write_atomically};
pub use cells::Cells;
pub use error::Error;
pub use reader::{ReadOptions, Reader};
pub use table::{Place, Table, Unit};
pub use writer::{Addition, Writer};
