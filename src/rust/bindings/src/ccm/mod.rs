//! The Community Coevolution Model.

use extendr_api::prelude::*;

mod fit;
mod history;
mod input;
mod network;
mod scan;
mod simulate;

extendr_module! {
    mod ccm;
    use fit;
    use history;
    use network;
    use scan;
    use simulate;
}
