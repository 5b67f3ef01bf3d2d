//! What happened on each branch, and how long that makes it.

use coevrs_core::ccm::branch_lengths::branch_lengths;
use coevrs_core::ccm::community::Query;
use extendr_api::prelude::*;

use super::input::Input;
use crate::convert::{self, answer, field};
use crate::host::watch;

/// The joint history of the columns at `theta`; without `theta`, that of each column alone.
#[extendr]
fn rs_ccm_history(data: List, theta: &[f64], run: List) -> Robj {
    answer(|| {
        let input = Input::new(&data, &run)?;
        let tree = convert::tree(&field(&data, "tree"))?;
        let history = watch(&run, |run| match theta {
            [] => input.study(run)?.separate_histories(&tree, run),
            _ => Query::new(&input.setting, &input.columns, theta, run).history(),
        })?;
        Ok(list!(
            root = history.root,
            likeliest = history.likeliest.concat(),
            present = history.present.t().iter().collect::<Vec<_>>(),
            flips = history.flips.t().iter().collect::<Vec<_>>()
        ))
    })
}

#[extendr]
fn rs_ccm_branch_lengths(data: List, run: List) -> Robj {
    answer(|| {
        let (input, tree) = (
            Input::new(&data, &run)?,
            convert::tree(&field(&data, "tree"))?,
        );
        let found = watch(&run, |run| branch_lengths(input.study(run)?, &tree, run))?;
        Ok(list!(
            lengths = found.lengths,
            gain = found.gain,
            converged = found.converged
        ))
    })
}

extendr_module! {
    mod history;
    fn rs_ccm_history;
    fn rs_ccm_branch_lengths;
}
