//! The settings of a model and of its training, in one table that Rust, the front ends and saved models share.

use std::fmt;
use std::sync::LazyLock;

use super::choices::{Norm, Readout, Scaling, Select, Skip};
use super::value::{SettingValue, parse_within};
use crate::error::{Error, Result, quoted};
use crate::graph::{Laplacian, Operator};
use crate::option::{self, Mention, OptionName};

/// A setting as a front end needs to know it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// The command line's name for it, without the leading dashes.
    pub name: String,
    /// What stands for its value in a usage line. It is empty for a switch.
    pub value: &'static str,
    /// What it does.
    pub help: &'static str,
}

/// The range that a row of the table gives for its numbers. Without one, any finite number is allowed.
macro_rules! allowed_range {
    () => {
        f64::MIN..=f64::MAX
    };
    ($range:expr) => {
        $range
    };
}

/// Defines [`Settings`] and [`Recipe`] from a table. A row is a line of help, and then
/// `name: type = default, "placeholder in a usage line" in range;`, where the range may be left out.
macro_rules! settings {
    ($(#[doc = $help:literal] $name:ident: $type:ty = $default:expr, $placeholder:literal $(in $range:expr)?;)+) => {
        /// What to change in a model's recipe. What is `None` keeps the default for the model and the task.
        ///
        /// ```
        /// let mut settings = spectral_gcn::nn::Settings::default();
        /// settings.dropout = Some(0.8);
        /// settings.set("weight-decay", "1e-3")?;
        /// assert_eq!(settings.to_string(), "--dropout 0.8 --weight-decay 0.001");
        /// # Ok::<(), spectral_gcn::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Settings {
            $(#[doc = $help] pub $name: Option<$type>,)+
        }

        /// A value for every setting. Saved models that lack one get the default here.
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct Recipe {
            $(pub $name: $type,)+
        }

        impl Default for Recipe {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Recipe {
            /// The same, with the values that `settings` give.
            pub fn with(self, settings: &Settings) -> Self {
                Self { $($name: settings.$name.clone().unwrap_or(self.$name),)+ }
            }

            /// Its values as settings, all of which are set.
            pub fn settings(&self) -> Settings {
                Settings { $($name: Some(self.$name.clone()),)+ }
            }
        }

        impl Settings {
            /// Every setting there is.
            pub fn list() -> Vec<Setting> {
                vec![$(Setting { name: hyphenated(stringify!($name)), value: $placeholder, help: $help.trim() },)+]
            }

            /// Sets one by its name, with dashes or underscores, from text. A switch takes `true` or `false`.
            pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
                match name.replace('-', "_").as_str() {
                    $(stringify!($name) => {
                        let parsed = parse_within(value, allowed_range!($($range)?));
                        self.$name = Some(parsed.map_err(|cause| invalid_value(name, &cause))?);
                    })+
                    _ => return Err(Error::Invalid(format!("there is no setting {}", quoted(name)))),
                }
                Ok(())
            }

            /// The same, with those that `changes` sets taken from there.
            pub fn with(&self, changes: &Self) -> Self {
                Self { $($name: changes.$name.clone().or_else(|| self.$name.clone()),)+ }
            }

            /// The names and values of those that are set.
            pub fn given(&self) -> Vec<(String, String)> {
                let all = [$(self.$name.as_ref().map(|value| (hyphenated(stringify!($name)), value.show())),)+];
                all.into_iter().flatten().collect()
            }
        }
    };
}

// The defaults are those of Kipf and Welling's GCN, and `defaults.rs` changes them by model and task. Where a range
// does not follow from the setting's meaning, it is a generous judgement that only stops mistakes.
settings! {
    /// The degree of a layer's polynomial, which is how many hops it reaches
    degree: usize = 2, "K" in 0.0..=1000.0;
    /// For bruna and spline, how many of the lowest frequencies to use; 0 is all
    frequencies: usize = 0, "D";
    /// For spline, the number of control points
    control_points: usize = 8, "Q" in 4.0..=1000.0;
    /// For bruna and spline, a θ for each pair of channels, as in the paper
    per_channel: bool = false, "";
    /// Which Laplacian the filters are functions of: normalized, combinatorial or random-walk
    laplacian: Laplacian = Laplacian::Normalized, "NAME";
    /// For gcn and sgc, the matrix to propagate by: adjacency, mean, two-sided, gcn, …
    operator: Operator = Operator::Gcn, "NAME";
    /// For gcn and sgc, the weight of the self-loop that a node without one gets
    add_loops: f64 = 1.0, "λ";
    /// For appnp and gpr, the chance of returning to the start; for jacobi, the bound on each degree's factor
    alpha: f64 = 0.1, "α" in 0.001..=2.0;
    /// For jacobi, the basis's weight at the lowest frequency
    jacobi_a: f64 = 1.0, "A" in -0.99..=10.0;
    /// For jacobi, the same at the highest
    jacobi_b: f64 = 1.0, "B" in -0.99..=10.0;
    /// For magnet, the turn of phase along a one-way edge
    charge: f64 = 0.25, "Q";
    /// For gcn on typed edges, how many matrices all relations combine; 0 gives each its own
    bases: usize = 0, "N" in 0.0..=65536.0;
    /// The number of layers
    layers: usize = 2, "N" in 1.0..=256.0;
    /// The width of the hidden layers, or of each in turn
    hidden: Vec<usize> = vec![16], "N,…" in 1.0..=65536.0;
    /// How a layer's input gets past it: none, residual, dense, partial or linear
    skip: Skip = Skip::None, "KIND";
    /// How a layer's output is standardised: none, batch or layer
    norm: Norm = Norm::None, "KIND";
    /// How many Laplacian eigenvectors tell each node its position
    positional: usize = 0, "K" in 0.0..=1000.0;
    /// For signals, about how many nodes become one after each layer: 1, 2, 4, …
    pool: usize = 1, "N" in 1.0..=1024.0;
    /// For whole graphs, how the nodes make one answer: sum, mean or max
    readout: Readout = Readout::Sum, "RULE";
    /// For edges in time, how many earlier snapshots an answer sees
    history: usize = 10, "N" in 1.0..=1000.0;
    /// The number of plain linear layers at the end
    head: usize = 0, "N" in 0.0..=16.0;
    /// The width between those; 0 is that of the last hidden layer
    head_width: usize = 0, "N" in 0.0..=65536.0;
    /// Leave out the biases
    no_bias: bool = false, "";
    /// How features are scaled: auto, rows, columns, binary, standard, pyg or none
    scale_features: Scaling = Scaling::Auto, "RULE";
    /// The share of a layer's inputs that is dropped in training; for whole graphs and signals, only the last's
    dropout: f64 = 0.5, "P" in 0.0..=0.99;
    /// The same for the features, if it differs
    input_dropout: f64 = 0.5, "P" in 0.0..=0.99;
    /// For a learned filter, the same for what enters it
    filter_dropout: f64 = 0.0, "P" in 0.0..=0.99;
    /// Adam's learning rate
    lr: f64 = 0.01, "RATE" in 1e-12..=1e30;
    /// The same for a filter's coefficients, if it differs
    filter_lr: f64 = 0.01, "RATE" in 1e-12..=1e30;
    /// Halve the learning rates after this many epochs, again and again; 0 never does
    halve_every: usize = 0, "N";
    /// The L2 penalty on the first layer
    weight_decay: f64 = 5e-4, "RATE" in 0.0..=1e30;
    /// Put the penalty on all layers
    decay_all: bool = false, "";
    /// The L2 penalty on a filter's coefficients
    filter_decay: f64 = 0.0, "RATE" in 0.0..=1e30;
    /// How many times an example of the rarest class counts in the loss
    minority_weight: f64 = 1.0, "W" in 1e-6..=1e6;
    /// The most passes over the training data
    epochs: usize = 200, "N" in 1.0..=1e9;
    /// Stop after this many epochs without a better validation result; 0 never stops early
    patience: usize = 0, "N";
    /// Which epoch is kept: last, loss, accuracy or auc
    select: Select = Select::Loss, "RULE";
    /// How many training examples make one step, or whole graphs or snapshots of them; 0 is all
    batch_size: usize = 0, "N";
}

impl Settings {
    /// The setting of this `name` as an option that a message can mention. There must be such a setting.
    pub(crate) fn option(name: &str) -> OptionName {
        static ALL: LazyLock<Vec<Setting>> = LazyLock::new(Settings::list);
        let name = hyphenated(name);
        let setting = ALL.iter().find(|setting| setting.name == name).expect("the name is a setting's");
        OptionName(&setting.name)
    }

    /// Those that are set, as options for a message.
    pub(crate) fn mentioned(&self) -> String {
        let mut mentions = Vec::new();
        for (name, value) in self.given() {
            let option = Self::option(&name);
            mentions.push(match value.as_str() {
                "true" => option.to_string(),
                "false" => format!("{option}=false"),
                _ => option.set_to(value),
            });
        }
        mentions.join(" ")
    }

    /// The value of the setting of this `name` as text, if it is set.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.given().into_iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    /// Only the settings that `keep` accepts. Their ranges are checked, since the fields can be set directly.
    pub(super) fn filtered(&self, keep: impl Fn(&str) -> bool) -> Result<Self> {
        let mut kept = Self::default();
        for (name, value) in self.given() {
            if keep(&name) {
                kept.set(&name, &value)?;
            }
        }
        Ok(kept)
    }
}

/// As flags of the command line.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&option::spelled(&self.mentioned(), Mention::to_string))
    }
}

/// A setting's name as users see it, from the name of its field.
fn hyphenated(field: &str) -> String {
    field.replace('_', "-")
}

fn invalid_value(name: &str, cause: &str) -> Error {
    Error::Invalid(format!("{}: {cause}", Settings::option(name)))
}
