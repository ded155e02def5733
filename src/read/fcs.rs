//! Flow Cytometry Standard files in list mode: offsets, keywords, then one event after another.

use std::collections::HashMap;
use std::io::{self, Read};
use std::str::FromStr;

use super::row::RowVisitor;
use super::row_source::RowSource;
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::source::{Source, unreadable};
use crate::error::{Error, Result};
use crate::table::FileRow;
use crate::text::{counted, quoted};
use crate::warning::WarningKind;

struct Events {
    source: Source,
    start: u64,
    len: usize,
    is_big_endian: bool,
    channels: Vec<Channel>,
}

struct Channel {
    size: usize,
    /// The bits of a whole number that count; `None` for a float.
    mask: Option<u64>,
    scale: Scale,
}

/// From the stored value to what the instrument measured.
enum Scale {
    Linear { gain: f64 },
    Log { decades_a_unit: f64, least: f64 },
}

struct Keywords(HashMap<String, String>);

pub fn open(source: Source) -> Result<Sheet> {
    let header = span(&source, 0, 58)?;
    // A writer may leave the offsets blank, or zero, and give them as keywords.
    let [text_start, text_end, data_start] = [10, 18, 26]
        .map(|at| String::from_utf8_lossy(&header[at..at + 8]).trim().parse().unwrap_or(0u64));
    if text_end <= text_start {
        return Err(Error::input("the FCS header does not say where its keywords are"));
    }
    let keywords = Keywords::parse(&span(&source, text_start, text_end - text_start + 1)?);
    if keywords.text("$MODE").is_some_and(|mode| !mode.eq_ignore_ascii_case("L")) {
        return Err(Error::input("it holds histograms; only list mode, with $MODE L, is read"));
    }
    let (width, len): (usize, usize) = (keywords.get("$PAR")?, keywords.get("$TOT")?);
    ensure_few_columns(width)?;
    let channels = (1..=width.max(1)).map(|n| keywords.channel(n)).collect::<Result<Vec<_>>>()?;
    let is_big_endian = match &*keywords.get::<String>("$BYTEORD")?.replace(' ', "") {
        "1,2,3,4" | "1,2" | "1" => false,
        "4,3,2,1" | "2,1" => true,
        other => return Err(unsupported("$BYTEORD", other)),
    };
    let start = if data_start > 0 { data_start } else { keywords.get("$BEGINDATA")? };
    let size: usize = channels.iter().map(|channel| channel.size).sum();
    let end = start.saturating_add(size.saturating_mul(len) as u64);
    if source.plain_len().is_some_and(|bytes| bytes < end) {
        let events = counted(len, "event");
        return Err(Error::input(format!("$TOT promises {events}, but the file ends before that")));
    }

    let columns = (1..=channels.len()).map(|n| keywords.column(n)).collect();
    let body = Events { source, start, len, is_big_endian, channels };
    let mut sheet = Sheet { len: Some(len), ..Sheet::new("FCS", columns, Box::new(body)) };
    if keywords.get("$NEXTDATA").is_ok_and(|next: u64| next > 0) {
        sheet.warn(
            WarningKind::OtherTables,
            "the file holds further data sets; only the first is read",
        );
    }
    if ["$SPILLOVER", "SPILL"].iter().any(|key| keywords.text(key).is_some()) {
        sheet.warn(
            WarningKind::NotCompensated,
            "the values are as recorded: the file's spillover matrix is not applied",
        );
    }
    Ok(sheet)
}

fn unsupported(key: &str, value: &str) -> Error {
    Error::input(format!("the FCS keyword {key} is {}, which cannot be read", quoted(value)))
}

fn from(source: &Source, start: u64) -> Result<impl Read + use<>> {
    let mut bytes = source.bytes()?;
    io::copy(&mut bytes.by_ref().take(start), &mut io::sink()).map_err(unreadable)?;
    Ok(bytes)
}

fn span(source: &Source, start: u64, len: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = from(source, start)?.take(len).read_to_end(&mut bytes).map_err(unreadable)?;
    if (read as u64) < len {
        Err(unreadable(io::ErrorKind::UnexpectedEof.into()))
    } else {
        Ok(bytes)
    }
}

impl Keywords {
    /// The first byte parts keys and values; doubled, it stands for itself. Against the standard,
    /// some instruments write empty values too, so a key never holds it.
    fn parse(text: &[u8]) -> Self {
        let (mut words, mut rest) = (vec![Vec::new()], text.get(1..).unwrap_or_default());
        while let [byte, after @ ..] = rest {
            let (last, is_value) = (words.len() - 1, words.len() % 2 == 0);
            rest = after;
            if *byte != text[0] {
                words[last].push(*byte);
            } else if is_value && after.first() == Some(byte) {
                words[last].push(*byte);
                rest = &after[1..];
            } else {
                words.push(Vec::new());
            }
        }
        let word = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        let pairs = words.as_chunks::<2>().0.iter();
        Self(pairs.map(|[key, value]| (word(key).to_uppercase(), word(value))).collect())
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn get<T: FromStr>(&self, key: &str) -> Result<T> {
        let value = self
            .text(key)
            .ok_or_else(|| Error::input(format!("the FCS keyword {key} is missing")))?;
        value.parse().map_err(|_| unsupported(key, value))
    }

    /// Named by its marker, or else by its detector.
    fn column(&self, n: usize) -> (String, ColumnType) {
        let [marker, detector] = ["S", "N"].map(|letter| self.text(&format!("$P{n}{letter}")));
        let is_time = detector.is_some_and(|name| name.eq_ignore_ascii_case("time"));
        (
            marker.or(detector).unwrap_or_default().into(),
            if is_time { ColumnType::Other } else { ColumnType::Numbers },
        )
    }

    fn channel(&self, n: usize) -> Result<Channel> {
        let key = |letter: &str| format!("$P{n}{letter}");
        let kind: String = self.get(&key("DATATYPE")).or_else(|_| self.get("$DATATYPE"))?;
        let bits: usize = self.get(&key("B"))?;
        let range = self.get::<f64>(&key("R")).ok().filter(|&range| range >= 1.0);
        let mask = match (&*kind.to_uppercase(), bits) {
            ("F", 32) | ("D", 64) => None,
            ("I", 8..=64) if bits.is_multiple_of(8) => {
                let top = range.and_then(|range| (range as u64).checked_next_power_of_two());
                Some(top.map_or(u64::MAX, |top| top - 1))
            }
            ("F" | "D" | "I", _) => return Err(unsupported(&key("B"), &bits.to_string())),
            _ => return Err(unsupported("$DATATYPE", &kind)),
        };
        let amplifier = self.text(&key("E")).and_then(|pair| pair.split_once(','));
        let positive = |text: &str| text.trim().parse().ok().filter(|&number: &f64| number > 0.0);
        let scale = match (amplifier.map(|(a, b)| (positive(a), positive(b))), range, mask) {
            (Some((Some(decades), least)), Some(range), Some(_)) => {
                Scale::Log { decades_a_unit: decades / range, least: least.unwrap_or(1.0) }
            }
            _ if self.column(n).1 == ColumnType::Other => Scale::Linear { gain: 1.0 },
            _ => Scale::Linear { gain: self.text(&key("G")).and_then(positive).unwrap_or(1.0) },
        };
        Ok(Channel { size: bits / 8, mask, scale })
    }
}

impl Channel {
    fn value(&self, bytes: &[u8], is_big_endian: bool) -> f64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if is_big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        };
        let stored = match (self.mask, self.size) {
            (Some(mask), _) => (bits & mask) as f64,
            (None, 4) => f32::from_bits(bits as u32).into(),
            (None, _) => f64::from_bits(bits),
        };
        match self.scale {
            Scale::Linear { gain } => stored / gain,
            Scale::Log { decades_a_unit, least } => least * 10f64.powf(decades_a_unit * stored),
        }
    }
}

impl RowSource for Events {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<usize> {
        let mut bytes = from(&self.source, self.start)?;
        let mut event = vec![0; self.channels.iter().map(|channel| channel.size).sum()];
        let mut numbers = vec![0.0; self.channels.len()];
        for row in 0..self.len {
            bytes
                .read_exact(&mut event)
                .map_err(unreadable)
                .map_err(|error| error.at(FileRow(row)))?;
            let mut rest = &event[..];
            for (number, channel) in numbers.iter_mut().zip(&self.channels) {
                let (own, later) = rest.split_at(channel.size);
                (*number, rest) = (channel.value(own, self.is_big_endian), later);
            }
            if visit(&&numbers[..]).map_err(|error| error.at(FileRow(row)))?.is_break() {
                break;
            }
        }
        Ok(0)
    }
}
