//! Delimited text as cells. A gene table repeats a few values millions of times, so each distinct
//! text is kept once.

use std::collections::HashMap;

use super::Locus;

/// How a table is written.
#[derive(Debug, Clone, Copy)]
pub struct Dialect<'a> {
    /// A space stands for any run of spaces.
    pub separator: u8,
    /// Whether a quote at the start of a cell opens a quoted cell.
    pub quotes: bool,
    /// The header's line, and which columns below it may list locus tags.
    pub header_line: u64,
    pub tag_columns: &'a [bool],
    /// The characters between the tags of one cell.
    pub between_tags: &'a [char],
}

#[derive(Debug, Default)]
pub struct Cells {
    /// The distinct texts, without surrounding spaces. Locus tags are all distinct, so a cell of
    /// them becomes a mark for each: `#` if whole, `!` for a pseudogene, `%` for a fragment.
    pub texts: Vec<String>,
    /// Every cell's place in `texts`, record after record.
    pub codes: Vec<u32>,
    /// The number of cells in each record.
    pub widths: Vec<usize>,
    /// The line on which each record begins, from 1.
    pub lines: Vec<u64>,
    /// The locus tags that end in a number. Their `gene` is their record.
    pub loci: Vec<Locus>,
}

impl Cells {
    /// Records without any text are skipped.
    pub fn split(text: &str, dialect: Dialect) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(dialect.separator)
            .quoting(dialect.quotes)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut cells = Self::default();
        cells.texts.extend((0..10).map(|digit| digit.to_string()));
        cells.texts.extend([String::new(), "#".to_owned()]);
        let mut known: HashMap<String, u32> = HashMap::new();
        let mut tags = Tags::default();
        let mut record = csv::StringRecord::new();
        // Reading valid UTF-8 from memory into records of any width cannot fail.
        while reader.read_record(&mut record).unwrap_or(false) {
            if record.iter().all(|field| field.trim().is_empty()) {
                continue;
            }
            let before = cells.codes.len();
            let line = record.position().map_or(0, |at| {
                let skipped = text.bytes().skip(at.byte() as usize);
                at.line() + skipped.take_while(|&byte| byte == b'\n').count() as u64
            });
            for (place, field) in record.iter().enumerate() {
                if field.is_empty() && dialect.separator == b' ' {
                    continue;
                }
                let mut field = field.trim();
                if line > dialect.header_line && dialect.tag_columns.get(place) == Some(&true) {
                    field = tags.marks(field, dialect.between_tags, cells.widths.len(), place);
                }
                cells.codes.push(match field.as_bytes() {
                    &[digit @ b'0'..=b'9'] => u32::from(digit - b'0'),
                    [] => 10,
                    b"#" => 11,
                    _ => known.get(field).copied().unwrap_or_else(|| {
                        let code = cells.texts.len() as u32;
                        known.insert(field.to_owned(), code);
                        cells.texts.push(field.to_owned());
                        code
                    }),
                });
            }
            cells.widths.push(cells.codes.len() - before);
            cells.lines.push(line);
        }
        cells.loci = tags.loci;
        cells
    }
}

#[derive(Default)]
struct Tags {
    marks: String,
    loci: Vec<Locus>,
    /// For each column, the number of the series of each prefix.
    series: Vec<HashMap<String, u32>>,
    n_series: u32,
}

impl Tags {
    /// Notes a cell's loci. A word or a number stays as it is, since it may not be a tag.
    fn marks<'a>(&'a mut self, cell: &'a str, between: &[char], gene: usize, at: usize) -> &'a str {
        let is_word = !cell
            .bytes()
            .any(|b| b.is_ascii_digit() || b",;".contains(&b));
        if is_word || cell.splitn(2, ',').all(|part| part.parse::<f64>().is_ok()) {
            return cell;
        }
        self.marks.clear();
        for tag in cell.split(between).filter(|tag| !tag.trim().is_empty()) {
            // Panaroo's suffixes, and PIRATE's brackets around the pieces of one gene.
            let mark = if tag.ends_with("_stop") || tag.ends_with("_pseudo") {
                '!'
            } else if tag.ends_with("_len") || tag.starts_with('(') {
                '%'
            } else {
                '#'
            };
            self.marks.push(mark);
            self.note(tag, gene as u32, at);
        }
        &self.marks
    }

    fn note(&mut self, tag: &str, gene: u32, column: usize) {
        let prefix = tag.trim_end_matches(|c: char| c.is_ascii_digit());
        let Ok(number) = tag[prefix.len()..].parse() else {
            return;
        };
        // Panaroo numbers the genes that it finds itself in the order of finding. After a dot
        // comes an accession's version.
        if prefix.ends_with("refound_") || (prefix.ends_with('.') && number < 10) {
            return;
        }
        if self.series.len() <= column {
            self.series.resize_with(column + 1, HashMap::new);
        }
        let series = self.series[column].get(prefix).copied().unwrap_or_else(|| {
            self.n_series += 1;
            self.series[column].insert(prefix.to_owned(), self.n_series);
            self.n_series
        });
        self.loci.push(Locus {
            series,
            number,
            gene,
        });
    }
}
