//! Converts between R's values and the core's, and nothing else.
//!
//! R has validated every argument. Functions are named `rs_*`, and a failure is returned as a
//! classed list for `rust_value()` to raise: extendr would pass its text to R as a printf format.

use extendr_api::prelude::*;

mod ccm;
mod convert;
mod files;
mod host;
mod local;
mod local_labels;
mod rj;
mod table;
mod tree;

extendr_module! {
    mod coevrs;
    use ccm;
    use files;
    use host;
    use local;
    use local_labels;
    use table;
    use tree;
    use rj;
}
