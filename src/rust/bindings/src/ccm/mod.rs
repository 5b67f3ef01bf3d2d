//! The Community Coevolution Model.

use extendr_api::prelude::*;

mod fit;
mod history;
mod input;
mod modules;
mod network;
mod scan;
mod simulate;

extendr_module! {
    mod ccm;
    use fit;
    use history;
    use modules;
    use network;
    use scan;
    use simulate;
}
