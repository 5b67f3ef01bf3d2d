//! What happened on each branch.

use coevrs_core::ccm::community::Query;
use extendr_api::prelude::*;

use super::input::Input;
use crate::convert::answer;
use crate::host::watch;

/// The joint history of the columns at `theta`; without `theta`, that of each column alone.
#[extendr]
fn rs_ccm_history(data: List, theta: &[f64], run: List) -> Robj {
    answer(|| {
        let input = Input::new(&data, &run)?;
        let history = watch(&run, |run| match theta {
            [] => input.study(run)?.separate_histories(run),
            _ => Query::new(&input.setting, &input.columns, theta, run).history(),
        })?;
        Ok(list!(
            root = history.root,
            present = history.present.t().iter().collect::<Vec<_>>(),
            flips = history.flips.t().iter().collect::<Vec<_>>()
        ))
    })
}

extendr_module! {
    mod history;
    fn rs_ccm_history;
}
