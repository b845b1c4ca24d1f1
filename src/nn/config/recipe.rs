//! Makes a model's recipe from its defaults and the user's settings, and checks that its values go together.

use super::choices::Skip;
use super::kind::ModelKind;
use super::settings::{Recipe, Settings};
use super::task_spec::TaskSpec;
use super::{HIDDEN, defaults};
use crate::data::Task;
use crate::error::{Error, Result};
use crate::option::OptionName;

const ALPHA: OptionName = OptionName("alpha");
const HEAD: OptionName = OptionName("head");
const HEAD_WIDTH: OptionName = OptionName("head-width");
const POOL: OptionName = OptionName("pool");
const SKIP: OptionName = OptionName("skip");

impl ModelKind {
    /// The defaults, changed by those of `settings` that apply. Some settings that are not given follow others.
    pub(crate) fn recipe(self, settings: &Settings, spec: &TaskSpec) -> Result<Recipe> {
        let given = settings.filtered(|name| self.uses(name, spec))?;
        let defaults = defaults::recipe(self, &given, spec);
        let has_one_dropout_rate =
            defaults.input_dropout == defaults.dropout && !spec.classifies_whole_inputs() && !spec.regression;
        let mut recipe = defaults.with(&given);
        if given.input_dropout.is_none() && has_one_dropout_rate {
            recipe.input_dropout = recipe.dropout;
        }
        if given.filter_lr.is_none() && !self.is_decoupled() {
            recipe.filter_lr = recipe.lr;
        }
        if given.add_loops.is_none() {
            recipe.add_loops = recipe.operator.default_loop_weight();
        }
        if given.head.is_none() && recipe.needs_head(self, spec) {
            recipe.head = recipe.head.max(1);
        }
        if given.head_width.is_some_and(|width| width > 0) && recipe.head < 2 {
            return Err(Error::Usage(format!(
                "{HEAD_WIDTH} does not apply: it is the width between the layers of a {HEAD} of 2 or more"
            )));
        }
        recipe.match_layers_and_widths(&given);
        recipe.checked(self, spec)
    }
}

impl Recipe {
    /// Whether a linear map brings the features to the hidden width before the first layer.
    pub(crate) fn embeds_features(&self) -> bool {
        !matches!(self.skip, Skip::None | Skip::Linear) || self.positional > 0
    }

    /// Whether the last layer cannot give the logits itself, because a read-out or a skip follows it, or because
    /// its output is complex.
    fn needs_head(&self, kind: ModelKind, spec: &TaskSpec) -> bool {
        spec.task != Task::Nodes || self.skip != Skip::None || kind == ModelKind::Magnet
    }

    /// How many layers take their width from the number of classes: the last one, if there is no head.
    fn logit_layers(&self) -> usize {
        usize::from(self.head == 0)
    }

    /// If only the number of layers or only a list of widths was `given`, makes the other fit it.
    fn match_layers_and_widths(&mut self, given: &Settings) {
        match (given.layers, &given.hidden) {
            (None, Some(widths)) if widths.len() > 1 => self.layers = widths.len() + self.logit_layers(),
            // Further layers repeat the second default width.
            (Some(layers), None) if self.hidden.len() > 1 => self.hidden.resize(layers, self.hidden[1]),
            _ => {}
        }
    }

    /// Refuses a model that cannot do the task, and settings that do not go together.
    pub(crate) fn checked(self, kind: ModelKind, spec: &TaskSpec) -> Result<Self> {
        if let Some(reason) = kind.refusal(spec) {
            return Err(Error::Invalid(format!("{kind} cannot classify these {}: {reason}", spec.task)));
        }
        match self.conflict(kind, spec) {
            Some(message) => Err(Error::Usage(message)),
            None => Ok(self),
        }
    }

    /// The first conflict among the settings, or between them and the task.
    fn conflict(&self, kind: ModelKind, spec: &TaskSpec) -> Option<String> {
        let listed = self.hidden.len();
        let needed = self.layers - self.logit_layers();
        if listed > 1 && listed != needed {
            let layers = self.layers;
            return Some(format!(
                "{HIDDEN} lists {listed} widths, but {layers} layers need {needed}; give one width for all"
            ));
        }
        let adds_input = matches!(self.skip, Skip::Residual | Skip::Partial);
        if adds_input && self.hidden.iter().any(|&width| width != self.hidden[0]) {
            let skip = SKIP.set_to(self.skip);
            return Some(format!("{skip} adds a layer's input to its output, so give one width in {HIDDEN}"));
        }
        if !self.pool.is_power_of_two() {
            let pool = POOL.set_to(self.pool);
            return Some(format!("{pool} is no power of 2, and each coarsening halves the nodes"));
        }
        if matches!(kind, ModelKind::Appnp | ModelKind::Gpr) && self.alpha > 1.0 {
            return Some(format!("{} is no chance between 0 and 1", ALPHA.set_to(self.alpha)));
        }
        if self.head == 0 && self.needs_head(kind, spec) {
            return Some(format!(
                "{HEAD} must be at least 1: here the last layer cannot give the classes itself"
            ));
        }
        let on_signals = spec.task == Task::Signals;
        if (self.pool > 1 && !on_signals) || (self.positional > 0 && on_signals) {
            return Some("only signals are pooled, and they have no positional encodings".into());
        }
        None
    }
}
