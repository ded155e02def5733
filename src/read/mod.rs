//! Turns a file into blocks of named columns. There is one file a format, and no statistics.

mod archive;
mod array;
mod block;
mod blocks;
mod decimal;
mod delimited;
mod dialect;
mod fcs;
mod filter;
mod format;
mod header;
mod label_file;
mod matrix;
mod notation;
mod parquet;
mod picked;
mod picker;
mod plain;
mod records;
mod settings;
mod sheet;
pub mod source;
mod stamp;
mod text_column;
mod text_rows;
mod workbook;

pub use block::Block;
pub use blocks::{Selection, for_each_batch};
pub use format::open;
pub use label_file::labels;
pub use matrix::matrix_blocks;
pub use notation::{is_missing, is_number, looks_numeric};
pub use settings::ReadSettings;
pub use sheet::{ColumnType, Sheet, default_name};
pub use stamp::FileStamp;
pub use text_column::TextColumn;
