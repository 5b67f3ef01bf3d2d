//! Users' data, as the methods take it.

mod cells;
mod gene_order;
mod text;

pub use cells::{Cells, Dialect};
pub use gene_order::{gene_order, Locus};
pub use text::{read_text, Unreadable};
