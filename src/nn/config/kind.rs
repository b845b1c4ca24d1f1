//! The models, and which tasks and settings each has no use for.

use crate::data::Task;
use crate::error::{Error, Result};
use crate::named::named_enum;
use crate::nn::TaskSpec;
use crate::nn::config::settings::Settings;

named_enum! {
    /// Which kind of layer a network is made of. σ is ReLU.
    #[derive(Default)]
    pub enum ModelKind {
        /// σ(U diag(θ) Uᵀ X W), with a free gain θ for each frequency (Bruna et al. 2014).
        Bruna = "bruna",
        /// The same, with θ a cubic spline of the eigenvalue (Henaff et al. 2015).
        Spline = "spline",
        /// σ(Σ αⱼ Lʲ X W).
        Polynomial = "polynomial",
        /// σ(Σ Tⱼ(L̃) X Θⱼ) (Defferrard et al. 2016).
        Chebyshev = "chebyshev",
        /// σ(Â X W + b) (Kipf and Welling 2017). On typed edges it is the relational GCN.
        #[default]
        Gcn = "gcn",
        /// Âᴷ X W, with no hidden layer (Wu et al. 2019).
        Sgc = "sgc",
        /// σ(X W + b), the baseline that ignores the graph.
        Mlp = "mlp",
        /// A perceptron, and then personalised PageRank (Gasteiger et al. 2019).
        Appnp = "appnp",
        /// The same with a learned weight for each power of Â (Chien et al. 2021).
        Gpr = "gpr",
        /// A perceptron, and then a filter in Bernstein's basis, which is never negative (He et al. 2021).
        Bernstein = "bernstein",
        /// A perceptron, and then the polynomial through learned gains at the Chebyshev nodes (He et al. 2022).
        Chebyshev2 = "chebyshev2",
        /// A linear map, and then a filter in Jacobi's basis for each class (Wang and Zhang 2022).
        Jacobi = "jacobi",
        /// Chebyshev layers of the magnetic Laplacian, for directed graphs (Zhang et al. 2021).
        Magnet = "magnet",
        /// Layers in which each edge has a gate for each channel (Dwivedi et al. 2023).
        Gated = "gated",
    }
}

use ModelKind::*;

impl ModelKind {
    /// The generations of GCN in their order, and the baseline.
    pub const GENERATIONS: &'static [Self] = &[Bruna, Spline, Polynomial, Chebyshev, Gcn, Sgc, Mlp];

    /// Whether the layer works in the Fourier basis, and so belongs to one graph.
    pub(crate) fn needs_basis(self) -> bool {
        matches!(self, Bruna | Spline)
    }

    /// Whether it is a perceptron with one filter at its end.
    pub(crate) fn is_decoupled(self) -> bool {
        matches!(self, Appnp | Gpr | Bernstein | Chebyshev2 | Jacobi)
    }

    pub(crate) fn is_relational(self, spec: &TaskSpec) -> bool {
        self == Gcn && !spec.relations.is_empty()
    }

    /// Why this model cannot do a task, if it cannot.
    pub(crate) fn refusal(self, spec: &TaskSpec) -> Option<&'static str> {
        match spec.task {
            Task::Edges if self.needs_basis() => {
                Some("a Fourier basis belongs to one graph, and this graph changes; use chebyshev or gcn")
            }
            _ if self.needs_basis() && spec.many_graphs => {
                Some("a Fourier basis belongs to one graph, and there are many; use chebyshev or gcn")
            }
            Task::Signals if matches!(self, Magnet | Gated) => {
                Some("it takes features on the nodes, not a set of signals; use chebyshev")
            }
            _ => None,
        }
    }

    /// Why this model has no use for a setting on a task, if it has none.
    pub(crate) fn objection(self, setting: &str, spec: &TaskSpec) -> Option<&'static str> {
        let (task, relational) = (spec.task, self.is_relational(spec));
        let (applies, reason) = match setting {
            "degree" => {
                (!matches!(self, Bruna | Spline | Gcn | Mlp | Gated), "its layers have no degree to choose")
            }
            "frequencies" | "per-channel" => (self.needs_basis(), "it does not work in the Fourier basis"),
            "control-points" => (self == Spline, "it has no spline"),
            "laplacian" if spec.many_graphs || task == Task::Edges => {
                (false, "only the normalized one has the same bound on every graph")
            }
            "laplacian" if self == Magnet => (false, "it has the normalized magnetic Laplacian"),
            "laplacian" => {
                (!matches!(self, Gcn | Sgc | Mlp | Appnp | Gpr | Gated), "it is no function of a Laplacian")
            }
            "operator" | "add-loops" if relational => {
                (false, "on typed edges it takes the mean over each relation")
            }
            "operator" | "add-loops" => {
                (matches!(self, Gcn | Sgc), "only gcn and sgc propagate by an operator")
            }
            "alpha" => (matches!(self, Appnp | Gpr | Jacobi), "only appnp, gpr and jacobi have an α"),
            "jacobi-a" | "jacobi-b" => (self == Jacobi, "it has no Jacobi basis"),
            "charge" => (self == Magnet, "only magnet keeps direction as a phase"),
            "bases" => (relational, "only gcn on edges with types has a matrix for each relation"),
            "filter-dropout" => (self.is_decoupled(), "it has no filter after a perceptron"),
            "filter-lr" | "filter-decay" => (
                matches!(self, Bruna | Spline | Polynomial | Gpr | Bernstein | Chebyshev2 | Jacobi),
                "it learns no filter apart from its weights",
            ),
            "layers" | "skip" | "positional" => {
                (self != Sgc, "it is one linear layer, whose hops --degree sets")
            }
            "hidden" | "norm" | "head" | "head-width" if task == Task::Nodes => {
                (self != Sgc, "it is one linear layer, whose hops --degree sets")
            }
            _ => (true, ""),
        };
        let (fits, misfit) = match setting {
            "pool" => (task == Task::Signals, "only signals on one graph are pooled"),
            "positional" => {
                (task != Task::Signals, "a network for signals knows each node by its place already")
            }
            "readout" => (
                task == Task::Graphs,
                "only whole graphs are read out, and this data set's examples are none",
            ),
            "history" => (task == Task::Edges, "only edges in time have snapshots"),
            "minority-weight" => {
                (!spec.multi_label, "with many labels for each example there is no rarest class")
            }
            _ => (true, ""),
        };
        (!fits).then_some(misfit).or((!applies).then_some(reason))
    }
}

/// Refuses a setting that none of the models has a use for.
pub(crate) fn check_use(models: &[ModelKind], settings: &Settings, spec: &TaskSpec) -> Result<()> {
    for (name, _) in settings.given() {
        let reasons: Option<Vec<&str>> = models.iter().map(|model| model.objection(&name, spec)).collect();
        if let Some([reason, ..]) = reasons.as_deref() {
            return Err(Error::Usage(format!(
                "--{name} does not apply to {} on {}: {reason}",
                models[0], spec.task
            )));
        }
    }
    Ok(())
}
