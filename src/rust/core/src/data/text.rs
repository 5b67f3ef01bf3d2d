//! A file as UTF-8 text. R's own connections take a compressed file that is cut short for a whole
//! one; these decoders check each stream's length and checksum.

use std::io::{ErrorKind, Read};

/// bgzip writes many gzip streams, and marks the last by leaving it empty.
const BGZIP_START: &[u8] = b"\x06\0BC\x02\0";
const BGZIP_END: &[u8] = b"\x1b\0\x03\0\0\0\0\0\0\0\0\0";

#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// The compressed data are cut short or damaged.
    Damaged,
    /// The text is longer than the limit.
    TooLong,
    /// This line, counted from 1, is not UTF-8 or holds a zero byte.
    NotText(usize),
}

/// The text in a file's `bytes`, without a byte-order mark and with every line ended by `\n`.
pub fn read_text(bytes: &[u8], limit: u64) -> Result<String, Unreadable> {
    let reader: Box<dyn Read> = match bytes {
        [0x1f, 0x8b, ..] => {
            if bytes.get(10..16) == Some(BGZIP_START) && !bytes.ends_with(BGZIP_END) {
                return Err(Unreadable::Damaged);
            }
            Box::new(flate2::bufread::MultiGzDecoder::new(bytes))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(bytes)),
        [0xfd, b'7', b'z', ..] => Box::new(lzma_rust2::XzReader::new(bytes, true)),
        _ => Box::new(bytes),
    };
    let mut plain = Vec::new();
    match reader.take(limit).read_to_end(&mut plain) {
        Ok(length) if (length as u64) < limit => as_text(plain),
        Err(error) if error.kind() != ErrorKind::OutOfMemory => Err(Unreadable::Damaged),
        _ => Err(Unreadable::TooLong),
    }
}

fn as_text(bytes: Vec<u8>) -> Result<String, Unreadable> {
    let after = |good: &[u8]| Unreadable::NotText(1 + good.iter().filter(|&&b| b == b'\n').count());
    let mut text = String::from_utf8(bytes)
        .map_err(|error| after(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
    if let Some(zero) = text.find('\0') {
        return Err(after(&text.as_bytes()[..zero]));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(text)
}
