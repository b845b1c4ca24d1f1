//! Which tasks a model cannot do, and which settings it has no use for. Each answer is a reason for the user.

use super::kind::ModelKind::{self, *};
use super::settings::Settings;
use super::task_spec::TaskSpec;
use crate::data::{Dataset, Task};
use crate::error::{Error, Result};
use crate::graph::Operator;
use crate::option::DEGREE;

impl ModelKind {
    /// Whether training it on this data set gives a [`response`](crate::nn::Trained::response) g(λ). A GCN has none on
    /// typed edges, or with an operator that is not I minus a Laplacian.
    pub fn has_response(self, dataset: &Dataset, settings: &Settings) -> Result<bool> {
        let spec = TaskSpec::of(dataset);
        Ok(match self {
            Mlp | Gated => false,
            Gcn if self.is_relational(&spec) => false,
            Gcn | Sgc => matches!(self.recipe(settings, &spec)?.operator, Operator::Gcn | Operator::Mean),
            _ => true,
        })
    }

    /// The `settings` without those that have no effect here and are only the recipe's own, as a trained model lists them.
    #[cfg(feature = "python")]
    pub(crate) fn without_idle_defaults(self, settings: &Settings, dataset: &Dataset) -> Result<Settings> {
        let spec = TaskSpec::of(dataset);
        let mut kept = Settings::default();
        for (name, value) in settings.given().iter().filter(|(name, _)| self.uses(name, &spec)) {
            kept.set(name, value)?;
        }
        let Ok(recipe) = self.recipe(&kept, &spec) else { return Ok(settings.clone()) };
        let own = recipe.settings();
        for (name, value) in
            settings.given().iter().filter(|(name, value)| own.get(name).as_ref() != Some(value))
        {
            kept.set(name, value)?;
        }
        Ok(kept)
    }

    /// Why this model cannot do a task, if it cannot.
    pub(crate) fn refusal(self, spec: &TaskSpec) -> Option<&'static str> {
        if self.needs_basis() && spec.task == Task::Edges {
            Some("a Fourier basis belongs to one graph, and this graph changes; use chebyshev or gcn")
        } else if self.needs_basis() && spec.many_graphs {
            Some("a Fourier basis belongs to one graph, and there are many; use chebyshev or gcn")
        } else if matches!(self, Magnet | Gated) && spec.task == Task::Signals {
            Some("it takes features on the nodes, not a set of signals; use chebyshev")
        } else {
            None
        }
    }

    /// Whether the `setting` of this name has an effect on this model and task.
    pub(crate) fn uses(self, setting: &str, spec: &TaskSpec) -> bool {
        self.why_unused(setting, spec).is_none()
    }

    /// Why a `setting` has no effect on this model and task, if it has none.
    fn why_unused(self, setting: &str, spec: &TaskSpec) -> Option<String> {
        if let Some(reason) = why_task_ignores(setting, spec) {
            return Some(reason.into());
        }
        if self == Sgc && is_fixed_in_sgc(setting, spec.task) {
            return Some(format!("it is one linear layer, whose hops {DEGREE} sets"));
        }
        self.why_layers_ignore(setting, spec).map(String::from)
    }

    /// Why this kind of layer has no use for a `setting`, if it has none.
    fn why_layers_ignore(self, setting: &str, spec: &TaskSpec) -> Option<&'static str> {
        let relational = self.is_relational(spec);
        let learns_filter =
            matches!(self, Bruna | Spline | Polynomial | Gpr | Bernstein | Chebyshev2 | Jacobi);
        let reason = match setting {
            "degree" if matches!(self, Bruna | Spline | Gcn | Mlp | Gated) => {
                "its layers have no degree to choose"
            }
            "frequencies" | "per-channel" if !self.needs_basis() => "it does not work in the Fourier basis",
            "control-points" if self != Spline => "it has no spline",
            "laplacian" if self == Magnet => "it has the normalized magnetic Laplacian",
            "laplacian" if matches!(self, Gcn | Sgc | Mlp | Appnp | Gpr | Gated) => {
                "it is no function of a Laplacian"
            }
            "operator" | "add-loops" if relational => "on typed edges it takes the mean over each relation",
            "operator" | "add-loops" if !matches!(self, Gcn | Sgc) => {
                "only gcn and sgc propagate by an operator"
            }
            "alpha" if !matches!(self, Appnp | Gpr | Jacobi) => "only appnp, gpr and jacobi have an α",
            "jacobi-a" | "jacobi-b" if self != Jacobi => "it has no Jacobi basis",
            "charge" if self != Magnet => "only magnet keeps direction as a phase",
            "bases" if !relational => "only gcn on edges with types has a matrix for each relation",
            "filter-dropout" if !self.is_decoupled() => "it has no filter after a perceptron",
            "filter-lr" | "filter-decay" if !learns_filter => "it learns no filter apart from its weights",
            _ => return None,
        };
        Some(reason)
    }
}

/// Why no model has a use for a `setting` on this task, if none has.
fn why_task_ignores(setting: &str, spec: &TaskSpec) -> Option<&'static str> {
    let task = spec.task;
    let reason = match setting {
        "laplacian" if spec.many_graphs || task == Task::Edges => {
            "only the normalized one has the same bound on every graph"
        }
        "pool" if task != Task::Signals => "only signals on one graph are pooled",
        "positional" if task == Task::Signals => "a network for signals knows each node by its place already",
        "readout" if task != Task::Graphs => {
            "only whole graphs are read out, and this data set's examples are none"
        }
        "history" if task != Task::Edges => "only edges in time have snapshots",
        "minority-weight" if spec.multi_label => "with many labels for each example there is no rarest class",
        "minority-weight" if spec.regression => "targets are numbers, so there is no rarest class",
        _ => return None,
    };
    Some(reason)
}

/// Whether a `setting` shapes something that SGC does not have. It is always one layer. On nodes that layer gives
/// the logits, so there is no hidden width and no head either.
fn is_fixed_in_sgc(setting: &str, task: Task) -> bool {
    match setting {
        "layers" | "skip" | "positional" => true,
        "hidden" | "norm" | "head" | "head-width" => task == Task::Nodes,
        _ => false,
    }
}

/// Refuses a setting that none of the `models` has a use for, with the first model's reason.
pub(crate) fn check_use(models: &[ModelKind], settings: &Settings, spec: &TaskSpec) -> Result<()> {
    let Some((first, others)) = models.split_first() else { return Ok(()) };
    for (name, _) in settings.given() {
        if let Some(reason) = first.why_unused(&name, spec)
            && !others.iter().any(|model| model.uses(&name, spec))
        {
            let option = Settings::option(&name);
            return Err(Error::Usage(format!(
                "{option} does not apply to {first} on {}: {reason}",
                spec.task
            )));
        }
    }
    Ok(())
}
