//! Delimited text.

use coevrs_core::data::Cells;
use extendr_api::prelude::*;

#[extendr]
fn rs_split_cells(lines: Vec<String>, separator: &str, tags_below: f64) -> List {
    let cells = Cells::split(
        &lines.join("\n"),
        separator.as_bytes()[0],
        tags_below as u64,
    );
    list!(
        texts = cells.texts,
        codes = cells
            .codes
            .iter()
            .map(|&code| code as i32 + 1)
            .collect::<Vec<_>>(),
        widths = cells
            .widths
            .iter()
            .map(|&width| width as i32)
            .collect::<Vec<_>>(),
        lines = cells
            .lines
            .iter()
            .map(|&line| line as i32)
            .collect::<Vec<_>>()
    )
}

extendr_module! {
    mod table;
    fn rs_split_cells;
}
