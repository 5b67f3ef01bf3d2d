//! Converts between R's values and the core's, and nothing else.
//!
//! R has validated every argument. Functions are named `rs_*`, and a failure is returned as a
//! classed list for `rust_value()` to raise: extendr would pass its text to R as a printf format.

use extendr_api::prelude::*;

mod ccm;
mod convert;
mod host;
mod rj;
mod table;

extendr_module! {
    mod coevrs;
    use ccm;
    use host;
    use table;
    use rj;
}
