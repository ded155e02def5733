//! Turns a file into blocks of named columns. This module only parses: what the columns mean, and
//! any statistics of them, are left to `pipeline`.
//!
//! [`open`] recognises the format and returns a [`Sheet`], which knows the columns.
//! [`for_each_batch`] then reads the sheet's rows into [`Block`]s. To add a format, implement
//! `row_source::RowSource` for it, and name its first bytes in `format`.
//!
//! Each format has source files of its own, and delimited text has the most. `chunker` cuts it
//! between records, and `parser` splits the records into cells. `dialect`, `header` and `head` work
//! out the table's layout from its first records, `notation` reads its numbers, `line_kinds` tells
//! its rows from other lines, and `text_rows` gives those rows.

mod archive;
mod array;
mod array_rows;
mod block;
mod block_builder;
mod blocks;
mod chunker;
mod cytometer;
mod decimal;
mod delimited;
mod dialect;
mod dtype;
mod fcs;
mod fcs_set;
mod filter;
mod format;
mod head;
mod header;
// Its types are public only by way of `internals`.
#[allow(missing_docs)]
mod held;
mod label_file;
mod line_kinds;
mod matrix;
mod meta;
mod non_rows;
mod notation;
mod notation_evidence;
mod numeric_columns;
mod pandas;
mod parquet;
mod parquet_column;
mod parquet_list;
mod parser;
mod parts;
mod plain;
mod record;
mod records;
mod row;
mod row_source;
mod settings;
mod sheet;
pub mod source;
mod sparse;
mod sparse_columns;
mod spillover;
mod stamp;
mod stray_quotes;
mod summary_labels;
mod text_column;
mod text_rows;
mod transpose;
mod unreadable;
mod workbook;
mod worksheet;
mod written;

pub use block::Block;
pub use blocks::{PassNotes, Selection, for_each_batch};
pub use cytometer::Cytometer;
pub use fcs_set::{FILE_COLUMN, open as open_together};
pub use format::{is_fcs_file, open, open_held};
pub use held::{Held, HeldCells, HeldNumbers, HeldTable, NumberRows};
pub use label_file::labels;
pub use matrix::matrix_blocks;
pub use meta::with_meta;
pub use non_rows::KEEP_THEM;
pub use notation::{Notation, is_missing, is_number};
pub use settings::{NonRowPolicy, ReadSettings, WantedLists};
pub use sheet::{ColumnType, MatrixKind, Sheet, default_name};
pub use stamp::FileStamp;
pub use summary_labels::SummaryLabel;
pub use text_column::TextColumn;
