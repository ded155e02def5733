//! Flow Cytometry Standard files in list mode: offsets, keywords, then one event after another.

use std::collections::HashMap;
use std::io::{self, Read};
use std::str::FromStr;

use super::cytometer::{Cytometer, Detector};
use super::non_rows::NonRows;
use super::row::RowVisitor;
use super::row_source::RowSource;
use super::sheet::{ColumnType, Sheet, ensure_few_columns};
use super::source::{Source, unreadable};
use super::spillover::{Compensation, Spillover};
use crate::error::{Error, Result};
use crate::table::FileRow;
use crate::text::{counted, quoted};
use crate::warning::WarningKind;

/// The header holds the version and then offsets, each as eight characters of text.
const HEADER_LEN: u64 = 58;
const KEYWORDS_START_FIELD: usize = 10;
const KEYWORDS_END_FIELD: usize = 18;
const DATA_START_FIELD: usize = 26;

/// The most bytes of supplemental keywords that are read, which is as many as the others can have.
const LONGEST_SUPPLEMENT: u64 = 100_000_000;
/// The keywords under which the standard's versions and the makers store a spillover matrix.
const SPILLOVER_KEYWORDS: [&str; 4] = ["$SPILLOVER", "SPILLOVER", "$SPILL", "SPILL"];
/// The matrix of FCS 3.0. It names no detectors, and writers differ on whether it has been applied.
const UNNAMED_MATRIX_KEYWORD: &str = "$COMP";
/// The format in words, if the matrix is applied.
pub const COMPENSATED_FORM: &str = "FCS, compensated";
/// The first words of what instruments call their clocks, in lower case. MACSQuant has `HDR-T`, and
/// MoFlo stores the time in two halves.
const CLOCK_NAMES: [&str; 4] = ["time", "hdr-t", "tlsw", "tmsw"];

/// The rows of an FCS file. Each is an event, such as one cell passing the laser.
struct Events {
    source: Source,
    /// The offset of the first event in the file.
    start: u64,
    len: usize,
    is_big_endian: bool,
    channels: Vec<Channel>,
    compensation: Option<Compensation>,
}

/// How one column's values are stored.
struct Channel {
    /// The bytes that a value takes.
    size: usize,
    /// The bits of an integer that hold its value, since the others may be flags. `None` for a float.
    mask: Option<u64>,
    scale: Amplifier,
}

/// How a stored value x maps to what the instrument measured.
enum Amplifier {
    /// x / gain
    Linear { gain: f64 },
    /// minimum · 10^(decades_per_unit · x)
    Log { decades_per_unit: f64, minimum: f64 },
}

/// The file's keywords, in upper case, and their values. Those of channel n begin with `$Pn`.
struct Keywords(HashMap<String, String>);

pub fn begins_like_fcs(bytes: &[u8]) -> bool {
    matches!(bytes, [b'F', b'C', b'S', b'2'..=b'3', b'.', _, b' ', b' ', ..])
}

pub fn is_fcs(source: &Source) -> Result<bool> {
    Ok(begins_like_fcs(source.bytes()?.fill_buf().map_err(unreadable)?))
}

/// If `compensate` is set, the values are multiplied by the inverse of the file's spillover matrix.
pub fn open(source: Source, compensate: bool) -> Result<Sheet> {
    let header = read_range(&source, 0, HEADER_LEN)?;
    // A writer may leave an offset blank, or zero, and give it as a keyword.
    let offset_in = |field: usize| -> u64 {
        String::from_utf8_lossy(&header[field..field + 8]).trim().parse().unwrap_or(0)
    };
    let keywords_start = offset_in(KEYWORDS_START_FIELD);
    let keywords_end = offset_in(KEYWORDS_END_FIELD);
    let data_start = offset_in(DATA_START_FIELD);
    if keywords_end <= keywords_start {
        return Err(Error::input("the FCS header does not say where its keywords are"));
    }
    let keywords_len = keywords_end - keywords_start + 1;
    let mut keywords = Keywords::parse(&read_range(&source, keywords_start, keywords_len)?);
    keywords.add_supplement(&source);
    if keywords.text("$MODE").is_some_and(|mode| !mode.eq_ignore_ascii_case("L")) {
        return Err(Error::input("it holds histograms; only list mode, with $MODE L, is read"));
    }
    let width: usize = keywords.get("$PAR")?;
    let len: usize = keywords.get("$TOT")?;
    ensure_few_columns(width)?;
    let channels = (1..=width.max(1)).map(|n| keywords.channel(n)).collect::<Result<Vec<_>>>()?;
    let is_big_endian = match &*keywords.get::<String>("$BYTEORD")?.replace(' ', "") {
        "1,2,3,4" | "1,2" | "1" => false,
        "4,3,2,1" | "2,1" => true,
        other => return Err(unsupported("$BYTEORD", other)),
    };
    let start = match (data_start, keywords.get::<u64>("$BEGINDATA")) {
        (0, by_keyword) => by_keyword?,
        (in_header, Ok(by_keyword)) if by_keyword != 0 && by_keyword != in_header => {
            return Err(Error::input(format!(
                "the FCS header and $BEGINDATA disagree on where the events begin, at byte {in_header} or {by_keyword}; the wrong one would shift the columns, so export the file again"
            )));
        }
        (in_header, _) => in_header,
    };
    let event_size: usize = channels.iter().map(|channel| channel.size).sum();
    let end = start.saturating_add(event_size.saturating_mul(len) as u64);
    if source.plain_len().is_some_and(|bytes| bytes < end) {
        let events = counted(len, "event");
        return Err(Error::input(format!("$TOT promises {events}, but the file ends before that")));
    }

    let columns = (1..=channels.len()).map(|n| keywords.column(n)).collect();
    let cytometer = keywords.cytometer(&channels);
    let (compensation, doubt) = keywords.compensation(compensate, &cytometer)?;
    let form = if compensation.is_some() { COMPENSATED_FORM } else { "FCS" };
    let events = Events { source, start, len, is_big_endian, channels, compensation };
    let mut sheet = Sheet::new(form, columns, Box::new(events));
    sheet.len = Some(len);
    sheet.cytometer = Some(cytometer);
    if keywords.get("$NEXTDATA").is_ok_and(|next: u64| next > 0) {
        sheet.warn(
            WarningKind::OtherTables,
            "the file holds further data sets; only the first is read",
        );
    }
    if let Some(doubt) = doubt {
        sheet.warn(WarningKind::NotCompensated, format!("the values are as recorded: {doubt}"));
    }
    Ok(sheet)
}

fn unsupported(key: &str, value: &str) -> Error {
    Error::input(format!("the FCS keyword {key} is {}, which cannot be read", quoted(value)))
}

/// A reader of the file from this offset on.
fn reader_from(source: &Source, start: u64) -> Result<impl Read + use<>> {
    let mut bytes = source.bytes()?;
    io::copy(&mut bytes.by_ref().take(start), &mut io::sink()).map_err(unreadable)?;
    Ok(bytes)
}

fn read_range(source: &Source, start: u64, len: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader_from(source, start)?.take(len).read_to_end(&mut bytes).map_err(unreadable)?;
    if (bytes.len() as u64) < len {
        return Err(unreadable(io::ErrorKind::UnexpectedEof.into()));
    }
    Ok(bytes)
}

impl Keywords {
    /// The first byte is the delimiter between keys and values. In a value, a doubled delimiter stands
    /// for itself. After a key it means an empty value, which some instruments write although the
    /// standard forbids it.
    fn parse(text: &[u8]) -> Self {
        let mut keywords = HashMap::new();
        let mut key = None;
        let mut word = Vec::new();
        let mut bytes = text.iter().copied().peekable();
        let delimiter = bytes.next();
        let take_text =
            |word: &mut Vec<u8>| String::from_utf8_lossy(&std::mem::take(word)).trim().to_owned();
        while let Some(byte) = bytes.next() {
            let is_literal =
                Some(byte) != delimiter || (key.is_some() && bytes.next_if_eq(&byte).is_some());
            if is_literal {
                word.push(byte);
            } else if let Some(key) = key.take() {
                keywords.insert(key, take_text(&mut word));
            } else {
                key = Some(take_text(&mut word).to_uppercase());
            }
        }
        // The last value may lack its delimiter.
        if let Some(key) = key {
            keywords.insert(key, take_text(&mut word));
        }
        Self(keywords)
    }

    /// Adds the keywords of the supplemental segment. The events can be read without them, so a
    /// segment that is not where it should be is passed over.
    fn add_supplement(&mut self, source: &Source) {
        if let (Ok(start @ 1..), Ok(end)) =
            (self.get::<u64>("$BEGINSTEXT"), self.get::<u64>("$ENDSTEXT"))
            && start < end
            && let Ok(text) = read_range(source, start, (end - start + 1).min(LONGEST_SUPPLEMENT))
        {
            for (key, value) in Self::parse(&text).0 {
                self.0.entry(key).or_insert(value);
            }
        }
    }

    /// The value of a keyword, unless it is absent or empty.
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The value of a keyword that must be there.
    fn get<T: FromStr>(&self, key: &str) -> Result<T> {
        let value = self
            .text(key)
            .ok_or_else(|| Error::input(format!("the FCS keyword {key} is missing")))?;
        value.parse().map_err(|_| unsupported(key, value))
    }

    fn channel_text(&self, n: usize, suffix: &str) -> Option<&str> {
        self.text(&format!("$P{n}{suffix}"))
    }

    fn is_time(&self, n: usize) -> bool {
        let names =
            ["N", "S", "TYPE"].into_iter().filter_map(|suffix| self.channel_text(n, suffix));
        let mut first_words = names.filter_map(|name| name.split([' ', '_', '(', '[']).next());
        first_words.any(|word| CLOCK_NAMES.iter().any(|clock| word.eq_ignore_ascii_case(clock)))
    }

    /// The name and type of channel `n`. It is named by its marker, or else by its detector.
    fn column(&self, n: usize) -> (String, ColumnType) {
        let name = self.channel_text(n, "S").or(self.channel_text(n, "N")).unwrap_or_default();
        let column_type = if self.is_time(n) { ColumnType::Date } else { ColumnType::Numbers };
        (name.into(), column_type)
    }

    fn cytometer(&self, channels: &[Channel]) -> Cytometer {
        let detector = |(n, channel): (usize, &Channel)| Detector {
            name: self.channel_text(n, "N").unwrap_or_default().into(),
            top_of_scale: self.get(&format!("$P{n}R")).ok().map(|range| channel.measured(range)),
        };
        let model = self.text("$CYT").unwrap_or_default().into();
        Cytometer { model, detectors: (1..).zip(channels).map(detector).collect() }
    }

    /// The compensation, if it `is_wanted` and the file has one, or else why the lack may matter.
    fn compensation(
        &self,
        is_wanted: bool,
        cytometer: &Cytometer,
    ) -> Result<(Option<Compensation>, Option<&'static str>)> {
        let matrix = SPILLOVER_KEYWORDS.iter().find_map(|key| Some((key, self.text(key)?)));
        let has_unnamed_matrix = self.text(UNNAMED_MATRIX_KEYWORD).is_some();
        if !is_wanted {
            let has_any = matrix.is_some() || has_unnamed_matrix;
            return Ok((None, has_any.then_some("the file's spillover matrix is not applied")));
        }
        let detectors: Vec<&str> = cytometer.detectors.iter().map(|own| &*own.name).collect();
        let spillover = match matrix {
            None => Spillover::Empty,
            Some((key, text)) => Spillover::parse(text, &detectors).map_err(|error| {
                Error::input(format!(
                    "the spillover matrix in {key} cannot be applied: {error}; to search the values as recorded, add --set data.compensate=false"
                ))
            })?,
        };
        Ok(match spillover {
            Spillover::Matrix(compensation) => (Some(compensation), None),
            Spillover::AlreadyApplied => (None, None),
            // Metals hardly spill over, so their files seldom have a matrix.
            Spillover::Empty if cytometer.is_mass() => (None, None),
            Spillover::Empty if has_unnamed_matrix => {
                (None, Some("the matrix in $COMP names no detectors, and is not applied"))
            }
            Spillover::Empty => (None, Some("the file has no spillover matrix to compensate by")),
        })
    }

    /// How channel `n` is stored. Channels are counted from 1.
    fn channel(&self, n: usize) -> Result<Channel> {
        let key = |suffix: &str| format!("$P{n}{suffix}");
        let data_type: String = self.get(&key("DATATYPE")).or_else(|_| self.get("$DATATYPE"))?;
        let bits: usize = self.get(&key("B"))?;
        let range = self.get::<f64>(&key("R")).ok().filter(|&range| range >= 1.0);
        let mask = match (&*data_type.to_uppercase(), bits) {
            ("F", 32) | ("D", 64) => None,
            ("I", 8..=64) if bits.is_multiple_of(8) => {
                let limit = range.and_then(|range| (range as u64).checked_next_power_of_two());
                Some(limit.map_or(u64::MAX, |limit| limit - 1))
            }
            ("F" | "D" | "I", _) => return Err(unsupported(&key("B"), &bits.to_string())),
            _ => return Err(unsupported("$DATATYPE", &data_type)),
        };

        let positive = |text: &str| text.trim().parse().ok().filter(|&number: &f64| number > 0.0);
        // `$PnE` is "decades,minimum". It means a logarithmic amplifier only for integers.
        let amplifier = self.channel_text(n, "E").and_then(|pair| pair.split_once(','));
        let scale = if mask.is_some()
            && let Some(range) = range
            && let Some((decades, minimum)) = amplifier
            && let Some(decades) = positive(decades)
        {
            Amplifier::Log {
                decades_per_unit: decades / range,
                minimum: positive(minimum).unwrap_or(1.0),
            }
        } else if self.is_time(n) {
            Amplifier::Linear { gain: 1.0 }
        } else {
            Amplifier::Linear { gain: self.channel_text(n, "G").and_then(positive).unwrap_or(1.0) }
        };
        Ok(Channel { size: bits / 8, mask, scale })
    }
}

impl Channel {
    /// The measurement that these bytes stand for.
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
        self.measured(stored)
    }

    /// Undoes the amplifier.
    fn measured(&self, stored: f64) -> f64 {
        match self.scale {
            Amplifier::Linear { gain } => stored / gain,
            Amplifier::Log { decades_per_unit, minimum } => {
                minimum * 10f64.powf(decades_per_unit * stored)
            }
        }
    }
}

impl RowSource for Events {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        let mut bytes = reader_from(&self.source, self.start)?;
        let mut event = vec![0; self.channels.iter().map(|channel| channel.size).sum()];
        let mut numbers = vec![0.0; self.channels.len()];
        let mut buffer = Vec::new();
        for row in 0..self.len {
            bytes
                .read_exact(&mut event)
                .map_err(unreadable)
                .map_err(|error| error.at(FileRow(row)))?;
            let mut rest = &event[..];
            for (number, channel) in numbers.iter_mut().zip(&self.channels) {
                let (stored, later) = rest.split_at(channel.size);
                *number = channel.value(stored, self.is_big_endian);
                rest = later;
            }
            if let Some(compensation) = &self.compensation {
                compensation.apply(&mut numbers, &mut buffer);
            }
            if visit(&&numbers[..]).map_err(|error| error.at(FileRow(row)))?.is_break() {
                break;
            }
        }
        Ok(NonRows::default())
    }
}
