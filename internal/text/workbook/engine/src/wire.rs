//! The encoding of requests and replies, which `wire.go` mirrors. Numbers are little-endian,
//! and a text is its length in bytes followed by UTF-8.

pub const EMPTY: u8 = 0;
pub const NUMBER: u8 = 1;
pub const TEXT: u8 = 2;
pub const BOOL: u8 = 3;
pub const ERROR: u8 = 4;
pub const DATE: u8 = 5;

/// What is left of a request. The host wrote it, so one that is cut short is a bug, and traps.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (head, rest) = self.0.split_first_chunk().expect("a whole request");
        self.0 = rest;
        *head
    }

    pub fn byte(&mut self) -> u8 {
        self.take::<1>()[0]
    }

    pub fn int(&mut self) -> i32 {
        i32::from_le_bytes(self.take())
    }

    pub fn number(&mut self) -> f64 {
        f64::from_le_bytes(self.take())
    }

    pub fn text(&mut self) -> String {
        let length = self.int() as usize;
        let (text, rest) = self.0.split_at(length);
        self.0 = rest;
        String::from_utf8_lossy(text).into_owned()
    }
}

pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn byte(&mut self, value: u8) {
        self.0.push(value);
    }

    pub fn int(&mut self, value: i32) {
        self.0.extend(value.to_le_bytes());
    }

    pub fn text(&mut self, value: &str) {
        self.int(value.len() as i32);
        self.0.extend(value.as_bytes());
    }

    pub fn number_value(&mut self, kind: u8, value: f64) {
        self.byte(kind);
        self.0.extend(value.to_le_bytes());
    }

    pub fn text_value(&mut self, kind: u8, value: &str) {
        self.byte(kind);
        self.text(value);
    }
}
