//! The kinds of model.

use super::task_spec::TaskSpec;
use super::{Scaling, Settings, Skip};
use crate::named::named_enum;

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

named_enum! {
    /// How a spectral layer stores its filter g(λ).
    pub enum Generation {
        /// As gains on the eigenvectors of one graph.
        First = "first",
        /// As the coefficients of a polynomial, which needs no eigenvectors and suits any graph.
        Second = "second",
        /// Not at all: the simplified GCN has a fixed filter, and learns only how to mix the channels.
        Third = "third",
    }
}

use ModelKind::*;

impl ModelKind {
    /// The generations of GCN in their order, and the baseline.
    pub const GENERATIONS: &'static [Self] = &[Bruna, Spline, Polynomial, Chebyshev, Gcn, Sgc, Mlp];

    /// Its generation, unless it is no spectral filter.
    pub fn generation(self) -> Option<Generation> {
        match self {
            Bruna | Spline => Some(Generation::First),
            Polynomial | Chebyshev | Magnet | Gpr | Bernstein | Chebyshev2 | Jacobi => {
                Some(Generation::Second)
            }
            Gcn | Sgc | Appnp => Some(Generation::Third),
            Mlp | Gated => None,
        }
    }

    /// Whether a model of this kind is linear in the products of its features with the graph's matrix, and so can train on
    /// [features that stay on disk](crate::nn::Dataset::with_mapped_features). SGC always is, and a polynomial filter if
    /// it has one layer, unless the `settings` add a head, a skip, an encoding of positions, or a bias before the filter.
    pub fn trains_on_disk(self, settings: &Settings) -> bool {
        let is_polynomial = self.is_decoupled() || matches!(self, Polynomial | Chebyshev);
        let is_linear = self == Sgc || (is_polynomial && settings.layers == Some(1));
        is_linear
            && settings.head.unwrap_or(0) == 0
            && settings.positional.unwrap_or(0) == 0
            && settings.skip.unwrap_or(Skip::None) == Skip::None
            && !(self.is_decoupled() && settings.no_bias == Some(false))
            // Shifting by the least entry needs all features at once.
            && settings.scale_features != Some(Scaling::Pyg)
    }

    /// Whether the layer works in the Fourier basis, and so belongs to one graph.
    pub(crate) fn needs_basis(self) -> bool {
        matches!(self, Bruna | Spline)
    }

    /// Whether it is a perceptron with one filter at its end.
    pub(crate) fn is_decoupled(self) -> bool {
        matches!(self, Appnp | Gpr | Bernstein | Chebyshev2 | Jacobi)
    }

    /// Whether it becomes the relational GCN, with a weight matrix for each type of edge.
    pub(crate) fn is_relational(self, spec: &TaskSpec) -> bool {
        self == Gcn && !spec.relations.is_empty()
    }
}
