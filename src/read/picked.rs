//! Goes through a file's rows: their cells are read on all threads, and handed on in order.

use std::sync::{Mutex, PoisonError};

use super::sheet::{Passed, Pieces, Row, Sheet, at_row};
use super::text_column::TextColumn;
use crate::error::{Error, Result};
use crate::exec::Exec;

/// Fills in a row's numbers, or says that they are not wanted.
type Numbers<'a> = &'a (dyn Fn(&dyn Row, &mut Vec<f64>) -> Result<bool> + Sync);

/// What is wanted of each row.
pub struct Picking<'a> {
    pub numbers: Numbers<'a>,
    /// The places of the cells that are wanted as text.
    pub carried: &'a [usize],
}

pub struct Picked<'a> {
    /// Its place among the file's rows.
    pub place: usize,
    pub numbers: Option<&'a [f64]>,
    cells: &'a [TextColumn],
    within: usize,
}

impl Picked<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cells| cells.get(self.within))
    }
}

pub type Take<'a> = &'a mut dyn FnMut(Picked<'_>) -> Result<()>;

/// Some rows, picked. Its buffers serve again and again.
#[derive(Default)]
struct Part {
    /// The number of its piece and, unless that failed, the lines passed over in it.
    piece: Option<(usize, Option<Passed>)>,
    row: Vec<f64>,
    numbers: Vec<f64>,
    /// Where each row's numbers end, if it has any.
    ends: Vec<Option<usize>>,
    cells: Vec<TextColumn>,
}

impl Part {
    fn clear(&mut self, picking: &Picking<'_>) {
        self.numbers.clear();
        self.ends.clear();
        self.cells.resize(picking.carried.len(), TextColumn::default());
        self.cells.iter_mut().for_each(TextColumn::clear);
    }

    fn add(&mut self, given: &dyn Row, picking: &Picking<'_>) -> Result<()> {
        let is_wanted = (picking.numbers)(given, &mut self.row)?;
        self.numbers.extend_from_slice(if is_wanted { &self.row } else { &[] });
        self.ends.push(is_wanted.then_some(self.numbers.len()));
        let cells = self.cells.iter_mut().zip(picking.carried);
        cells.for_each(|(cells, &place)| cells.push(&given.text(place)));
        Ok(())
    }

    fn rows(&self, first: usize) -> impl Iterator<Item = Picked<'_>> {
        let mut start = 0;
        self.ends.iter().enumerate().map(move |(within, end)| Picked {
            place: first + within,
            numbers: end.map(|end| &self.numbers[std::mem::replace(&mut start, end)..end]),
            cells: &self.cells,
            within,
        })
    }
}

impl Picking<'_> {
    /// Gives how many lines among the rows were no rows.
    pub fn each(&self, sheet: &Sheet, exec: &Exec, take: Take<'_>) -> Result<usize> {
        let mut taken = 0;
        if let Some(pieces) = sheet.body.pieces()?
            && let Some(non_rows) = self.in_pieces(pieces, &mut taken, &exec.silent(), take)?
        {
            return Ok(non_rows);
        }
        // A piece knows neither its line nor whether it was cut within quotes. So from the first
        // that fails, the rows are read one by one.
        let (mut part, mut place) = (Part::default(), 0);
        sheet.body.rows(usize::MAX, &mut |given| {
            exec.check()?;
            if place >= taken {
                part.clear(self);
                part.add(given, self)?;
                part.rows(place).try_for_each(&mut *take)?;
            }
            place += 1;
            Ok(())
        })?;
        Ok(sheet.body.non_rows())
    }

    /// `None` if a piece failed.
    fn in_pieces(
        &self,
        pieces: Pieces<'_>,
        taken: &mut usize,
        exec: &Exec,
        take: Take<'_>,
    ) -> Result<Option<usize>> {
        let (pieces, mut passed) = (Mutex::new(pieces.fuse().enumerate()), Passed::default());
        let fill = |part: &mut Part| {
            let next = pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
            part.clear(self);
            part.piece = next.map(|(number, piece)| {
                (number, piece.and_then(|piece| piece(&mut |given| part.add(given, self))).ok())
            });
            Ok(())
        };
        let mut hand_on = |parts: &[Part]| {
            for (part, (_, own)) in parts.iter().filter_map(|part| Some((part, part.piece?))) {
                let Some(own) = own else { return Ok(false) };
                for row in part.rows(*taken) {
                    take(row).map_err(|error| at_row(*taken)(error))?;
                    *taken += 1;
                }
                passed = passed.then(own, !part.ends.is_empty());
            }
            Ok::<_, Error>(true)
        };
        // One wave of pieces is handed on while the next is read. Short waves get a small file
        // going sooner, and long ones leave the threads less often idle, so they grow.
        const LONGEST_WAVE: usize = 24;
        let (mut ready, mut next, mut wave) = (Vec::new(), Vec::new(), 3 * exec.threads());
        loop {
            next.resize_with(wave.min(LONGEST_WAVE), Part::default);
            wave += 1;
            let (filled, is_whole) = exec.overlap(|| exec.map(&mut next, fill), || hand_on(&ready));
            if !is_whole? {
                return Ok(None);
            }
            filled?;
            if next.iter().all(|part| part.piece.is_none()) {
                return Ok(Some(passed.among));
            }
            next.sort_by_key(|part| part.piece.map(|(number, _)| number));
            std::mem::swap(&mut ready, &mut next);
        }
    }
}
