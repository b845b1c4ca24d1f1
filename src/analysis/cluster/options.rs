//! How to cluster.

use crate::error::{Error, Result};
use crate::named::named_enum;
use crate::option::{CHARGE, COUNT, OptionName};
use crate::resources::Resources;

pub(super) const BALANCE: OptionName = OptionName("balance");
pub(super) const OBJECTIVE: OptionName = OptionName("objective");
pub(super) const RESOLUTION: OptionName = OptionName("resolution");

named_enum! {
    /// What makes one partition better than another.
    #[derive(Default)]
    pub enum Objective {
        /// More weight inside the clusters than chance would put there. It suits networks with hubs, dangling trees
        /// and outliers, and also meshes and roads.
        #[default]
        Modularity = "modularity",
        /// A small normalized cut, by Shi and Malik's spectral clustering. It finds well separated clusters of any
        /// sizes, but on most real networks those are a few dangling trees.
        Cut = "cut",
    }
}

/// How to cluster.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// The number of clusters, besides stray components. By default it is that of the highest modularity, at present up to 48.
    /// For [`Objective::Cut`], the widest gap in the spectrum sets it.
    pub count: Option<usize>,
    /// The seed of k-means, and of the order in which nodes are moved.
    pub seed: u64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
    /// What is optimised, unless `balance` or `charge` is given.
    pub objective: Objective,
    /// The factor on what chance would put inside the clusters; 1 by default. A lower one gives fewer clusters, or for
    /// a given count, cleaner cuts and less even sizes. Without one, a graph that nearly falls apart into `count`
    /// pieces is cut there, even if more even clusters have a higher modularity.
    pub resolution: Option<f64>,
    /// Divides all nodes into `count` parts with the least weight between them, none larger than 1 + `balance` times
    /// the mean.
    pub balance: Option<f64>,
    /// Groups nodes by the direction of their edges too, through the magnetic Laplacian of this charge.
    pub charge: Option<f64>,
}

impl ClusterOptions {
    /// Refuses values that are out of range, and options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        if let Some(balance) = self.balance.filter(|balance| !(0.0..f64::INFINITY).contains(balance)) {
            return Err(Error::Invalid(format!(
                "{BALANCE} is {balance}, and must be 0 or more, such as 0.03"
            )));
        }
        if let Some(resolution) =
            self.resolution.filter(|&resolution| !(resolution > 0.0 && resolution.is_finite()))
        {
            return Err(Error::Invalid(format!("{RESOLUTION} is {resolution}, and must be above 0")));
        }
        let seeks_modularity =
            self.objective == Objective::Modularity && self.balance.is_none() && self.charge.is_none();
        let conflict = if self.balance.is_some() && self.count.is_none() {
            format!("{BALANCE} needs the number of parts; give {COUNT}")
        } else if self.balance.is_some() && self.charge.is_some() {
            format!("balanced parts ignore direction; give {BALANCE} or {CHARGE}, and not both")
        } else if self.resolution.is_some() && !seeks_modularity {
            let cut = OBJECTIVE.set_to(Objective::Cut);
            format!("{RESOLUTION} belongs to modularity, so it does not go with {cut}, {BALANCE} or {CHARGE}")
        } else {
            return Ok(());
        };
        Err(Error::Usage(conflict))
    }
}
