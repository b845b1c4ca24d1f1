//! Each model's default settings on each task. `docs/training.md` says where they come from.

use crate::data::Task;
use crate::error::{Error, Result};
use crate::nn::ModelKind::{self, *};
use crate::nn::TaskSpec;
use crate::nn::config::settings::{Norm, Recipe, Select, Settings, Skip};

impl ModelKind {
    /// The defaults, changed by those of `settings` that apply.
    pub(crate) fn recipe(self, settings: &Settings, spec: &TaskSpec) -> Result<Recipe> {
        let settings = settings.filtered(|name| self.objection(name, spec).is_none())?;
        let mut base = self.for_task(self.for_nodes(), &settings, spec);
        if self == Sgc {
            (base.layers, base.skip, base.norm) = (1, Skip::None, Norm::None);
            base.hidden.truncate(1);
        }
        let follows =
            base.input_dropout == base.dropout && !matches!(spec.task, Task::Graphs | Task::Signals);
        let mut recipe = base.with(&settings);
        if follows && settings.input_dropout.is_none() {
            recipe.input_dropout = recipe.dropout;
        }
        if !self.is_decoupled() && settings.filter_lr.is_none() {
            recipe.filter_lr = recipe.lr;
        }
        if settings.add_loops.is_none() {
            recipe.add_loops = recipe.operator.default_loop_weight();
        }
        recipe.head = settings.head.unwrap_or(recipe.head.max(recipe.needs_head(self, spec).into()));
        if settings.head_width.is_some_and(|width| width > 0) && recipe.head < 2 {
            return Err(Error::Usage(
                "--head-width does not apply: it is the width between the layers of a --head of 2 or more"
                    .into(),
            ));
        }
        let unlisted = usize::from(recipe.head == 0);
        match (&settings.layers, &settings.hidden) {
            (None, Some(widths)) if widths.len() > 1 => recipe.layers = widths.len() + unlisted,
            (Some(layers), None) if recipe.hidden.len() > 1 => {
                recipe.hidden.resize(*layers, recipe.hidden[1])
            }
            _ => {}
        }
        recipe.checked(self, spec)
    }

    fn for_nodes(self) -> Recipe {
        let kipf = Recipe::default();
        let learned = Recipe {
            degree: 10,
            hidden: vec![64],
            decay_all: true,
            epochs: 1000,
            patience: 200,
            filter_dropout: 0.5,
            ..Recipe::default()
        };
        match self {
            Sgc => Recipe {
                dropout: 0.0,
                input_dropout: 0.0,
                lr: 0.2,
                weight_decay: 2.355e-5,
                epochs: 150,
                select: Select::Last,
                ..kipf
            },
            Appnp => {
                Recipe { filter_dropout: 0.0, weight_decay: 5e-3, decay_all: false, patience: 100, ..learned }
            }
            Gpr | Bernstein | Chebyshev2 => learned,
            Jacobi => Recipe {
                layers: 1,
                alpha: 0.5,
                filter_dropout: 0.7,
                lr: 0.05,
                weight_decay: 1e-3,
                filter_decay: 5e-5,
                select: Select::Accuracy,
                ..learned
            },
            Magnet => Recipe {
                degree: 1,
                hidden: vec![32],
                input_dropout: 0.0,
                lr: 0.005,
                decay_all: true,
                epochs: 1000,
                patience: 200,
                ..kipf
            },
            Gated => {
                Recipe { skip: Skip::Residual, norm: Norm::Batch, hidden: vec![32], decay_all: true, ..kipf }
            }
            _ => kipf,
        }
    }

    fn for_task(self, own: Recipe, settings: &Settings, spec: &TaskSpec) -> Recipe {
        let plain = Recipe {
            input_dropout: 0.0,
            filter_dropout: 0.0,
            dropout: 0.0,
            weight_decay: 0.0,
            lr: 0.01,
            patience: 0,
            select: Select::Loss,
            ..own.clone()
        };
        let pools = settings.pool.is_some_and(|size| size > 1);
        let signals =
            Recipe { per_channel: self.needs_basis(), batch_size: 100, epochs: 10, ..plain.clone() };
        let degree = |degree| if matches!(self, Chebyshev) { degree } else { own.degree };
        match spec.task {
            Task::Signals if pools => Recipe {
                hidden: if own.skip == Skip::None { vec![32, 64] } else { vec![32] },
                layers: 2,
                degree: degree(24),
                control_points: 25,
                head: 2,
                head_width: 512,
                dropout: 0.5,
                lr: 0.001,
                halve_every: 3,
                batch_size: 25,
                ..signals
            },
            Task::Signals => Recipe {
                layers: 1,
                hidden: vec![10],
                degree: degree(19),
                control_points: 20,
                lr: 0.003,
                halve_every: 3,
                batch_size: 25,
                input_dropout: 0.1,
                weight_decay: 1e-3,
                decay_all: true,
                ..signals
            },
            Task::Graphs => Recipe {
                layers: 3,
                hidden: vec![32],
                head: 2,
                dropout: 0.5,
                epochs: 100,
                halve_every: 50,
                batch_size: 128,
                ..plain
            },
            Task::Edges => Recipe {
                hidden: vec![16],
                head: 2,
                minority_weight: 4.0,
                epochs: 200,
                patience: 100,
                ..plain
            },
            Task::Nodes if self.is_relational(spec) => Recipe { epochs: 50, ..plain },
            Task::Nodes if spec.multi_label && self != Sgc => Recipe {
                layers: 3,
                hidden: vec![128],
                skip: Skip::Residual,
                norm: Norm::Layer,
                lr: 0.005,
                epochs: 200,
                batch_size: if spec.many_graphs { 2 } else { 0 },
                ..plain
            },
            Task::Nodes if settings.skip.is_some_and(|skip| skip != Skip::None) => {
                Recipe { hidden: vec![64], input_dropout: 0.8, weight_decay: 5e-3, decay_all: true, ..own }
            }
            Task::Nodes => own,
        }
    }
}

impl Recipe {
    fn needs_head(&self, kind: ModelKind, spec: &TaskSpec) -> bool {
        spec.task != Task::Nodes || self.skip != Skip::None || kind == Magnet
    }

    /// Refuses settings that do not go together, or with the task.
    pub(crate) fn checked(self, kind: ModelKind, spec: &TaskSpec) -> Result<Self> {
        if let Some(reason) = kind.refusal(spec) {
            return Err(Error::Invalid(format!("{kind} cannot classify these {}: {reason}", spec.task)));
        }
        let (listed, needed) = (self.hidden.len(), self.layers - usize::from(self.head == 0));
        let adds = matches!(self.skip, Skip::Residual | Skip::Partial);
        Err(Error::Usage(if listed > 1 && listed != needed {
            format!(
                "--hidden lists {listed} widths, but {} layers need {needed}; give one width for all",
                self.layers
            )
        } else if adds && self.hidden.iter().any(|&width| width != self.hidden[0]) {
            format!("--skip {} adds a layer's input to its output, so give one width in --hidden", self.skip)
        } else if !self.pool.is_power_of_two() {
            format!("--pool {} is no power of 2, and each coarsening halves the nodes", self.pool)
        } else if matches!(kind, Appnp | Gpr) && self.alpha > 1.0 {
            format!("--alpha {} is no chance between 0 and 1", self.alpha)
        } else if self.head == 0 && self.needs_head(kind, spec) {
            "--head must be at least 1: here the last layer cannot give the classes itself".into()
        } else if self.pool > 1 && spec.task != Task::Signals
            || self.positional > 0 && spec.task == Task::Signals
        {
            "only signals are pooled, and they have no positional encodings".into()
        } else {
            return Ok(self);
        }))
    }
}
