//! The WebAssembly module behind Cabinet's `workbook` package: IronCalc works out formulas, and
//! calamine reads the older spreadsheet formats. All judgement is left to the Go side.
//!
//! The host asks `reserve` for room, writes a request there, and calls one of the other functions.
//! Each returns the reply's address and length as the high and low halves of one number.
//! A reply starts with 0, or with 1 and the text of an error.

mod calculate;
mod read;
mod wire;

use std::cell::RefCell;

use ironcalc_base::language::get_language;

use wire::{Reader, Writer};

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static BOOK: RefCell<Option<calculate::Book>> = const { RefCell::new(None) };
}

/// Returns the address at which to write a request of this length.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; length];
        buffer.as_mut_ptr()
    })
}

/// Carries out the request's commands on the open workbook, and replies with every result.
#[unsafe(no_mangle)]
pub extern "C" fn calculate() -> u64 {
    answer(|request, reply| BOOK.with_borrow_mut(|book| calculate::run(book, request, reply)))
}

/// Replies with 1 if IronCalc has a function of the name that the request holds, and else with 0.
#[unsafe(no_mangle)]
pub extern "C" fn knows() -> u64 {
    answer(|mut request, reply| {
        let functions = &get_language("en")?.functions;
        reply.byte(functions.lookup(&request.text()).is_some().into());
        Ok(())
    })
}

/// Replies with the cells of the file that the request holds.
#[unsafe(no_mangle)]
pub extern "C" fn read() -> u64 {
    answer(read::run)
}

fn answer(work: impl FnOnce(Reader, &mut Writer) -> Result<(), String>) -> u64 {
    BUFFER.with_borrow_mut(|buffer| {
        let mut reply = Writer(vec![0]);
        if let Err(message) = work(Reader(buffer), &mut reply) {
            reply = Writer(vec![1]);
            reply.text(&message);
        }
        *buffer = reply.0;
        ((buffer.as_ptr() as u64) << 32) | buffer.len() as u64
    })
}
