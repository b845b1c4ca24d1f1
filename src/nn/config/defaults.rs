//! Each model's default settings on each task.
//!
//! A recipe follows the paper that its comment names. One that names none is this project's judgement.
//! `docs/training.md` lists them all, and `docs/accuracy.md` has what they score.

use super::choices::{Norm, Select, Skip};
use super::kind::ModelKind::{self, *};
use super::settings::{Recipe, Settings};
use super::task_spec::{Hints, TaskSpec};
use crate::data::Task;

/// The defaults of a model on a task. Of the `settings`, only pooling, skips and what rules those out choose
/// between recipes.
pub(super) fn recipe(kind: ModelKind, settings: &Settings, spec: &TaskSpec) -> Recipe {
    let base = for_nodes(kind);
    let pools = settings.pool.is_some_and(|size| size > 1);
    let skips = settings.skip.is_some_and(|skip| skip != Skip::None);
    let mut recipe = match spec.task {
        Task::Signals if pools => for_pooled_signals(kind, base),
        Task::Signals => for_signals(kind, base),
        Task::Graphs => for_graphs(base),
        Task::Edges => for_edges(base),
        // Schlichtkrull et al. 2018.
        Task::Nodes if kind.is_relational(spec) => Recipe { epochs: 50, ..unregularized(base) },
        Task::Nodes if spec.multi_label && kind != Sgc => for_many_labels(base, spec.many_graphs),
        Task::Nodes if settings.skip == Some(Skip::Linear) && kind != Sgc => for_depth(base),
        Task::Nodes if skips => {
            Recipe { hidden: vec![64], input_dropout: 0.8, weight_decay: 5e-3, decay_all: true, ..base }
        }
        // With any skip given, even `none`, a table gets the recipe that other features get.
        Task::Nodes if settings.skip.is_none() && (spec.hints.mixed_table || spec.regression) => {
            for_tables(kind, settings, base)
        }
        Task::Nodes => base,
    };
    // A dropped input makes a predicted number noisy, and biased once nothing is dropped.
    if spec.regression {
        recipe.dropout = 0.0;
        recipe.input_dropout = 0.0;
        recipe.filter_dropout = 0.0;
    }
    // The loss is ruled by the common class, and says little about how well the rare one is found.
    if spec.hints.skewed_pair && recipe.select != Select::Last {
        recipe.select = Select::Auc;
    }
    if let Some(width) = spec.hints.width_on_disk {
        recipe = for_terms_on_disk(kind, settings, width, spec.hints, recipe);
    }
    // SGC is one linear layer on every task.
    if kind == Sgc {
        recipe.layers = 1;
        recipe.hidden.truncate(1);
        recipe.skip = Skip::None;
        recipe.norm = Norm::None;
    }
    recipe
}

/// One layer on precomputed terms of this `width`, in batches. The papers' recipes are for a few labels, and their weight decay
/// leaves a single layer near the baseline. These values were chosen on the validation nodes of Cora and Amazon Photo.
fn for_terms_on_disk(
    kind: ModelKind,
    settings: &Settings,
    width: usize,
    hints: Hints,
    base: Recipe,
) -> Recipe {
    /// A batch has at most this many numbers, which take 32 MB, and so many examples.
    const NUMBERS_IN_BATCH: usize = 1 << 23;
    const MAX_BATCH: usize = 256;
    /// Few labels make few batches, and so need more epochs to reach so many steps.
    const EPOCHS: usize = 40;
    const MIN_STEPS: usize = 400;

    let terms = if kind == Sgc { 1 } else { settings.degree.unwrap_or(base.degree).saturating_add(1) };
    let batch_size = (NUMBERS_IN_BATCH / width / terms).clamp(1, MAX_BATCH);
    let batches = hints.training_examples.div_ceil(batch_size).max(1);
    let epochs = EPOCHS.max(MIN_STEPS.div_ceil(batches));
    // A bias before the filter would need the terms of a constant too.
    let no_bias = base.no_bias || kind.is_decoupled();
    Recipe {
        layers: 1,
        skip: Skip::None,
        norm: Norm::None,
        dropout: 0.0,
        input_dropout: 0.0,
        filter_dropout: 0.0,
        no_bias,
        batch_size,
        // Rows that sum to 1 have tiny entries, and so need large weights.
        lr: if hints.words_on_disk { 0.2 } else { 0.01 },
        weight_decay: 0.0,
        epochs,
        patience: epochs / 8,
        ..base
    }
}

/// The recipe for nodes with one label each, which those of the other tasks start from.
fn for_nodes(kind: ModelKind) -> Recipe {
    // Kipf and Welling 2017.
    let gcn = Recipe::default();
    // What the papers of the decoupled models have in common.
    let decoupled = Recipe {
        degree: 10,
        hidden: vec![64],
        decay_all: true,
        epochs: 1000,
        patience: 200,
        filter_dropout: 0.5,
        ..Recipe::default()
    };
    match kind {
        Bruna | Spline | Polynomial | Chebyshev | Gcn | Mlp => gcn,
        // Wu et al. 2019, on CiteSeer.
        Sgc => Recipe {
            dropout: 0.0,
            input_dropout: 0.0,
            lr: 0.2,
            weight_decay: 2.355e-5,
            epochs: 150,
            select: Select::Last,
            ..gcn
        },
        // Gasteiger et al. 2019.
        Appnp => {
            Recipe { filter_dropout: 0.0, weight_decay: 5e-3, decay_all: false, patience: 100, ..decoupled }
        }
        Gpr | Bernstein | Chebyshev2 => decoupled,
        // Wang and Zhang 2022.
        Jacobi => Recipe {
            layers: 1,
            alpha: 0.5,
            filter_dropout: 0.7,
            lr: 0.05,
            weight_decay: 1e-3,
            filter_decay: 5e-5,
            select: Select::Accuracy,
            ..decoupled
        },
        Magnet => Recipe {
            degree: 1,
            hidden: vec![32],
            input_dropout: 0.0,
            lr: 0.005,
            decay_all: true,
            epochs: 1000,
            patience: 200,
            ..gcn
        },
        Gated => Recipe { skip: Skip::Residual, norm: Norm::Batch, hidden: vec![32], decay_all: true, ..gcn },
    }
}

/// The same network without the dropout, weight decay and early stopping that suit a few labelled nodes.
fn unregularized(base: Recipe) -> Recipe {
    Recipe {
        input_dropout: 0.0,
        filter_dropout: 0.0,
        dropout: 0.0,
        weight_decay: 0.0,
        lr: 0.01,
        patience: 0,
        select: Select::Loss,
        ..base
    }
}

/// For a table of facts about the nodes. Words in a bag stand in for each other, but a dropped age is lost, so no input
/// is dropped. A node's own row may say more than its neighbours' do, so layers that only mix them get a linear skip.
fn for_tables(kind: ModelKind, settings: &Settings, base: Recipe) -> Recipe {
    let plain = Recipe { input_dropout: 0.0, filter_dropout: 0.0, ..base };
    if !matches!(kind, Bruna | Spline | Polynomial | Chebyshev | Gcn | Mlp) {
        return plain;
    }
    // A skip needs a head, and with a head a list of widths would mean another network.
    let fixes_shape =
        settings.head == Some(0) || settings.hidden.as_ref().is_some_and(|widths| widths.len() > 1);
    let needs_skip = !matches!(kind, Chebyshev | Mlp) && !fixes_shape;
    Recipe {
        skip: if needs_skip { Skip::Linear } else { Skip::None },
        hidden: vec![32],
        dropout: 0.3,
        weight_decay: 5e-3,
        decay_all: true,
        epochs: 500,
        patience: 100,
        ..plain
    }
}

/// What Luo et al. 2024 train 12 layers with on Minesweeper.
fn for_depth(base: Recipe) -> Recipe {
    Recipe { hidden: vec![64], norm: Norm::Batch, dropout: 0.2, epochs: 2000, ..unregularized(base) }
}

/// One layer of 10 filters with 20 coefficients each: the GC10 of Defferrard et al. 2016.
fn for_signals(kind: ModelKind, base: Recipe) -> Recipe {
    Recipe {
        layers: 1,
        hidden: vec![10],
        degree: if kind == Chebyshev { 19 } else { base.degree },
        control_points: 20,
        per_channel: kind.needs_basis(),
        input_dropout: 0.1,
        lr: 0.003,
        halve_every: 3,
        weight_decay: 1e-3,
        decay_all: true,
        epochs: 10,
        batch_size: 25,
        ..unregularized(base)
    }
}

/// Layers of 32 and 64 filters with 25 coefficients each, and a linear one of 512: the same paper's deeper net.
fn for_pooled_signals(kind: ModelKind, base: Recipe) -> Recipe {
    Recipe {
        layers: 2,
        // A skip needs one width throughout.
        hidden: if base.skip == Skip::None { vec![32, 64] } else { vec![32] },
        degree: if kind == Chebyshev { 24 } else { base.degree },
        control_points: 25,
        per_channel: kind.needs_basis(),
        head: 2,
        head_width: 512,
        dropout: 0.5,
        lr: 0.001,
        halve_every: 3,
        epochs: 10,
        batch_size: 25,
        ..unregularized(base)
    }
}

/// After PyTorch Geometric's benchmark of graph classification.
fn for_graphs(base: Recipe) -> Recipe {
    Recipe {
        layers: 3,
        hidden: vec![32],
        head: 2,
        dropout: 0.5,
        epochs: 100,
        halve_every: 50,
        batch_size: 128,
        ..unregularized(base)
    }
}

/// One sign is usually much the rarer, so its edges count more in the loss.
fn for_edges(base: Recipe) -> Recipe {
    Recipe {
        hidden: vec![16],
        head: 2,
        minority_weight: 4.0,
        epochs: 200,
        patience: 100,
        ..unregularized(base)
    }
}

/// A wider and deeper network, for nodes with many labels each. With many graphs, a step takes two of them.
fn for_many_labels(base: Recipe, many_graphs: bool) -> Recipe {
    Recipe {
        layers: 3,
        hidden: vec![128],
        skip: Skip::Residual,
        norm: Norm::Layer,
        lr: 0.005,
        epochs: 200,
        batch_size: if many_graphs { 2 } else { 0 },
        ..unregularized(base)
    }
}
