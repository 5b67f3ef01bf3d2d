//! Delimited text as cells. A gene table repeats a few values millions of times, so each distinct
//! text is kept once.

use std::collections::HashMap;

/// In a table of locus tags, this many cells of each record are kept as they are.
const NAMING_CELLS: usize = 3;
/// A shorter cell could be a word such as "absent".
const SHORTEST_TAG: usize = 8;

#[derive(Debug, Default)]
pub struct Cells {
    /// The distinct texts, without surrounding spaces.
    pub texts: Vec<String>,
    /// Every cell's place in `texts`, record after record.
    pub codes: Vec<u32>,
    /// The number of cells in each record.
    pub widths: Vec<usize>,
    /// The line on which each record begins, from 1.
    pub lines: Vec<u64>,
}

impl Cells {
    /// Records without any text are skipped. A `separator` of space stands for any run of spaces.
    /// Below the line `tags_below`, cells hold locus tags, of which only the number matters. They
    /// are all distinct, so each is replaced by the same text.
    pub fn split(text: &str, separator: u8, tags_below: u64) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut cells = Self::default();
        cells.texts.extend((0..10).map(|digit| digit.to_string()));
        let mut known: HashMap<String, u32> = HashMap::new();
        let mut record = csv::StringRecord::new();
        // Reading valid UTF-8 from memory into records of any width cannot fail.
        while reader.read_record(&mut record).unwrap_or(false) {
            if record.iter().all(|field| field.trim().is_empty()) {
                continue;
            }
            let before = cells.codes.len();
            let line = record.position().map_or(0, csv::Position::line);
            for (place, field) in record.iter().enumerate() {
                let is_tag = line > tags_below && place >= NAMING_CELLS && is_one_tag(field);
                let field = if is_tag { "tag" } else { field };
                let code = match (field.as_bytes(), field.trim()) {
                    ([], _) if separator == b' ' => continue,
                    (&[digit @ b'0'..=b'9'], _) => u32::from(digit - b'0'),
                    (_, field) => known.get(field).copied().unwrap_or_else(|| {
                        let code = cells.texts.len() as u32;
                        known.insert(field.to_owned(), code);
                        cells.texts.push(field.to_owned());
                        code
                    }),
                };
                cells.codes.push(code);
            }
            cells.widths.push(cells.codes.len() - before);
            cells.lines.push(line);
        }
        cells
    }
}

fn is_one_tag(cell: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-#".contains(&byte);
    cell.len() >= SHORTEST_TAG && cell.bytes().all(is_plain) && cell.parse::<f64>().is_err()
}
