//! Keeps one IronCalc model, which the host fills and changes cell by cell.

use std::collections::HashMap;

use ironcalc_base::Model;
use ironcalc_base::expressions::token::{Error, get_error_by_english_name};
use ironcalc_base::types::{ArrayKind, Cell, FormulaValue, Row, SpillValue, Table};

use crate::wire::{BOOL, ERROR, NUMBER, Reader, TEXT, Writer};

// The commands.
const OPEN: u8 = 0;
const SET_VALUE: u8 = 1;
const SET_FORMULA: u8 = 2;

// The kinds of formula. Any other is an array formula that fills a fixed block.
const ORDINARY: u8 = 0;
const SPILL: u8 = 2;

pub struct Book {
    model: Model<'static>,
    /// IronCalc's index of each formula, by the number that the host gave it.
    formulas: HashMap<i32, i32>,
}

pub fn run(book: &mut Option<Book>, mut request: Reader, reply: &mut Writer) -> Result<(), String> {
    const CLOSED: &str = "no workbook is open";
    while !request.0.is_empty() {
        match request.byte() {
            OPEN => {
                *book = None;
                *book = Some(Book::open(&mut request)?);
            }
            SET_VALUE => book.as_mut().ok_or(CLOSED)?.set_value(&mut request)?,
            SET_FORMULA => book.as_mut().ok_or(CLOSED)?.set_formula(&mut request)?,
            other => return Err(format!("unknown command {other}")),
        }
    }
    let book = book.as_mut().ok_or(CLOSED)?;
    book.model.evaluate();
    book.write_results(reply);
    Ok(())
}

impl Book {
    /// Reads the sheets: for each its name, its hidden rows and its filtered ranges.
    fn open(request: &mut Reader) -> Result<Book, String> {
        let mut workbook = Model::new_empty("book", "en", "UTC", "en")?.workbook;
        let blank = workbook.worksheets.remove(0);
        for id in 1..=request.int() {
            let mut sheet = blank.clone();
            sheet.name = request.text();
            sheet.sheet_id = id as u32;
            for _ in 0..request.int() {
                sheet.rows.push(hidden_row(request.int()));
            }
            for _ in 0..request.int() {
                let name = format!("filter.{}", workbook.tables.len());
                let table = filter(&name, &sheet.name, request.text());
                workbook.tables.insert(name, table);
            }
            workbook.worksheets.push(sheet);
        }
        Ok(Book {
            model: Model::from_workbook(workbook, "en")?,
            formulas: HashMap::new(),
        })
    }

    fn put(&mut self, sheet: u32, row: i32, column: i32, cell: Cell) {
        let cells = &mut self.model.workbook.worksheets[sheet as usize].sheet_data;
        cells.set_cell(row, column, cell);
    }

    fn set_value(&mut self, request: &mut Reader) -> Result<(), String> {
        let (sheet, row, column) = (request.int() as u32, request.int(), request.int());
        let cell = match request.byte() {
            NUMBER => Cell::NumberCell {
                v: request.number(),
                s: 0,
            },
            BOOL => Cell::BooleanCell {
                v: request.number() != 0.0,
                s: 0,
            },
            ERROR => Cell::ErrorCell {
                ei: get_error_by_english_name(&request.text()).unwrap_or(Error::NIMPL),
                s: 0,
            },
            TEXT => {
                let text = request.text();
                return self.model.update_cell_with_text(sheet, row, column, &text);
            }
            _ => Cell::EmptyCell { s: 0 },
        };
        self.put(sheet, row, column, cell);
        Ok(())
    }

    /// A formula that is filled along a row is parsed once: later cells give only its number.
    fn set_formula(&mut self, request: &mut Reader) -> Result<(), String> {
        let (sheet, row, column) = (request.int() as u32, request.int(), request.int());
        let (mode, width, height) = (request.byte(), request.int(), request.int());
        let (number, text) = (request.int(), request.text());
        if !text.is_empty() {
            let index = self.parse(sheet, row, column, &text)?;
            self.formulas.insert(number, index);
        }
        let f = *self.formulas.get(&number).ok_or("unknown formula")?;
        let (s, v) = (0, FormulaValue::Unevaluated);
        if mode == ORDINARY {
            self.put(sheet, row, column, Cell::CellFormula { f, s, v });
            return Ok(());
        }
        let (kind, r) = match mode {
            SPILL => (ArrayKind::Dynamic, (1, 1)),
            _ => (ArrayKind::Cse, (width, height)),
        };
        for offset in 1..r.0 * r.1 {
            let (a, v) = ((row, column), SpillValue::Number(0.0));
            let member = Cell::SpillCell { s, a, v };
            self.put(sheet, row + offset / r.0, column + offset % r.0, member);
        }
        self.put(sheet, row, column, Cell::ArrayFormula { f, s, r, kind, v });
        Ok(())
    }

    fn parse(&mut self, sheet: u32, row: i32, column: i32, text: &str) -> Result<i32, String> {
        self.model
            .update_cell_with_formula(sheet, row, column, format!("={text}"))?;
        let cell = self.model.workbook.worksheet(sheet)?.cell(row, column);
        cell.and_then(|cell| cell.get_formula())
            .ok_or_else(|| "the formula was not stored".to_string())
    }

    /// Writes the place and the value of every cell that a formula fills.
    fn write_results(&self, reply: &mut Writer) {
        for (sheet, worksheet) in self.model.workbook.worksheets.iter().enumerate() {
            if worksheet.shared_formulas.is_empty() {
                continue;
            }
            for (row, column, cell) in worksheet.sheet_data.cells() {
                let value = match cell.as_ref() {
                    Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. } => plain(v),
                    Cell::SpillCell { v, .. } => v.clone(),
                    _ => continue,
                };
                reply.int(sheet as i32);
                reply.int(row);
                reply.int(column);
                match value {
                    SpillValue::Number(number) => reply.number_value(NUMBER, number),
                    SpillValue::Boolean(truth) => reply.number_value(BOOL, truth.into()),
                    SpillValue::Text(text) => reply.text_value(TEXT, &text),
                    SpillValue::Error(error) => reply.text_value(ERROR, &error.to_string()),
                }
            }
        }
    }
}

fn plain(value: &FormulaValue) -> SpillValue {
    match value {
        FormulaValue::Number(number) => SpillValue::Number(*number),
        FormulaValue::Boolean(truth) => SpillValue::Boolean(*truth),
        FormulaValue::Text(text) => SpillValue::Text(text.clone()),
        FormulaValue::Error { ei, .. } => SpillValue::Error(ei.clone()),
        FormulaValue::Unevaluated => SpillValue::Error(Error::ERROR),
    }
}

fn hidden_row(r: i32) -> Row {
    Row {
        r,
        height: 0.0,
        custom_format: false,
        custom_height: false,
        s: 0,
        hidden: true,
    }
}

/// IronCalc takes a hidden row for a filtered one only inside a table that has filters.
fn filter(name: &str, sheet: &str, reference: String) -> Table {
    Table {
        name: name.to_string(),
        display_name: name.to_string(),
        sheet_name: sheet.to_string(),
        reference,
        totals_row_count: 0,
        header_row_count: 1,
        header_row_dxf_id: None,
        data_dxf_id: None,
        totals_row_dxf_id: None,
        columns: vec![],
        style_info: Default::default(),
        has_filters: true,
    }
}
