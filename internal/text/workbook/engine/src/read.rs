//! Reads the values of `.xls`, `.xlsb` and `.ods` files with calamine.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, Dimensions, Ods, Reader as Workbook, SheetType, SheetVisible, Xls, Xlsb};

use crate::wire::{BOOL, DATE, EMPTY, ERROR, NUMBER, Reader, TEXT, Writer};

type File<'a> = Cursor<&'a [u8]>;

/// The request is the format's name and then the file.
pub fn run(mut request: Reader, reply: &mut Writer) -> Result<(), String> {
    let format = request.text();
    let file = Cursor::new(request.0);
    match format.as_str() {
        "xls" => write_sheets(Xls::new(file), reply, |book, name| {
            book.merge_cells_by_sheet_name(name).unwrap_or_default()
        }),
        "xlsb" => write_sheets(Xlsb::new(file), reply, |book, name| {
            book.merge_cells_by_sheet_name(name).unwrap_or_default()
        }),
        "ods" => write_sheets(Ods::new(file), reply, |_, _| vec![]),
        _ => Err(format!("unknown format {format}")),
    }
}

/// Writes for each sheet its name, whether it is hidden, its merged ranges and its cells, row by row.
fn write_sheets<'a, W: Workbook<File<'a>, Error: Display>>(
    opened: Result<W, W::Error>,
    reply: &mut Writer,
    merges_of: impl Fn(&mut W, &str) -> Vec<Dimensions>,
) -> Result<(), String> {
    let mut book = opened.map_err(|error| error.to_string())?;
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    for sheet in sheets {
        reply.text(&sheet.name);
        reply.byte((sheet.visible != SheetVisible::Visible).into());
        let merges = merges_of(&mut book, &sheet.name);
        reply.int(merges.len() as i32);
        for Dimensions { start, end } in merges {
            for index in [start.0, start.1, end.0, end.1] {
                reply.int(index as i32 + 1);
            }
        }
        let range = book
            .worksheet_range(&sheet.name)
            .map_err(|error| error.to_string())?;
        let (top, left) = range.start().unwrap_or_default();
        reply.int(range.used_cells().count() as i32);
        for (row, column, value) in range.used_cells() {
            reply.int(top as i32 + row as i32 + 1);
            reply.int(left as i32 + column as i32 + 1);
            write_value(value, reply);
        }
    }
    Ok(())
}

fn write_value(value: &Data, reply: &mut Writer) {
    match value {
        Data::Int(number) => reply.number_value(NUMBER, *number as f64),
        Data::Float(number) => reply.number_value(NUMBER, *number),
        Data::Bool(truth) => reply.number_value(BOOL, (*truth).into()),
        Data::String(text) | Data::DurationIso(text) => reply.text_value(TEXT, text),
        // A time of day or a length of time has no date.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            let (hours, minutes) = (seconds / 3600, (seconds / 60 % 60).abs());
            let text = format!("{hours}:{minutes:02}:{:02}", (seconds % 60).abs());
            reply.text_value(TEXT, &text);
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
            reply.text_value(DATE, &text);
        }
        Data::DateTimeIso(text) => reply.text_value(DATE, text),
        Data::Error(error) => reply.text_value(ERROR, &error.to_string()),
        Data::Empty => reply.byte(EMPTY),
    }
}
