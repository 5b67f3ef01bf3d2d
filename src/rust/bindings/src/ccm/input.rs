//! The list that `ccm_data()` builds.

use coevrs_core::ccm::likelihood::Setting;
use coevrs_core::ccm::model::Root;
use coevrs_core::ccm::profile::Profile;
use coevrs_core::ccm::study::{Centre, Penalty, Study};
use coevrs_core::error::Result;
use coevrs_core::run::Run;
use extendr_api::prelude::*;

use crate::convert::{self, field};
use crate::host::width;

/// A tree and its genes, free of R's memory.
pub struct Input {
    pub setting: Setting,
    pub columns: Vec<Profile>,
    penalty: Penalty,
}

/// A byte of `as_states()`.
pub fn state(byte: u8) -> Option<bool> {
    (byte < 2).then_some(byte == 1)
}

pub fn root(data: &List) -> Root {
    match field::<String>(data, "root").as_str() {
        "stationary" => Root::Stationary,
        _ => Root::Flat,
    }
}

pub fn columns(data: &List) -> Vec<Profile> {
    let (states, roots): (Raw, Raw) = (field(data, "states"), field(data, "root_states"));
    let n_tips = field(&field(data, "tree"), "n_tips");
    std::iter::zip(states.as_slice().chunks(n_tips), roots.as_slice())
        .map(|(tips, &root)| Profile::new(tips.iter().copied().map(state), state(root)))
        .collect()
}

impl Input {
    pub fn new(data: &List, run: &List) -> Result<Self> {
        let tree = convert::tree(&field(data, "tree"))?;
        Ok(Self {
            setting: Setting::new(&tree, root(data), width(run)),
            columns: columns(data),
            penalty: Penalty {
                weight: field(data, "penalty"),
                centre: match field::<String>(data, "centre").as_str() {
                    "zero" => Centre::Zero,
                    _ => Centre::Data,
                },
            },
        })
    }

    pub fn study(self, run: &Run) -> Result<Study> {
        Study::new(self.setting, self.penalty, &self.columns, run)
    }
}
