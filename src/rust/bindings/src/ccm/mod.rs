//! The Community Coevolution Model.

use extendr_api::prelude::*;

mod background;
mod fit;
mod history;
mod input;
mod modules;
mod network;
mod scan;
mod simulate;
mod traits;

extendr_module! {
    mod ccm;
    use background;
    use fit;
    use history;
    use modules;
    use network;
    use scan;
    use simulate;
    use traits;
}
