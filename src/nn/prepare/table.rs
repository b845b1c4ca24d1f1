//! Treats each column of a table of features by its kind: numbers are scaled, their gaps are flagged, and each value of
//! a category gets a column of 0 and 1.

use super::inputs::Inputs;
use super::scaling;
use crate::data::{Dataset, Features, Labels};
use crate::error::{Error, Result, choices, counted, quoted};
use crate::linalg::{Csr, Real};
use crate::nn::config::{Category, Columns, Scaling};
use crate::note::Note;
use crate::option::{FEATURES, SCALE_FEATURES};
use crate::resources::Resources;

/// A value that comes only once could teach nothing but the label of its own row.
const MIN_OCCURRENCES: usize = 2;
/// A feature keeps at most this many of its values, the commonest. A judgement, which bounds the first layer's size.
const MAX_VALUES: usize = 1000;

impl Columns {
    /// Measures what the encoding needs on a `sample` of the features of a `dataset`.
    pub(super) fn fit(
        sample: &Features,
        dataset: &Dataset,
        scaling: Scaling,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let (scaling, moments) = scaling::measure(scaling, sample);
        let mut has_gaps = vec![false; sample.width()];
        for (j, value) in sample.matrix.rows().flatten() {
            has_gaps[j] |= value.is_nan();
        }
        let mut categories = Vec::new();
        for (name, column) in sample.categories() {
            let whole_column = dataset.features().and_then(|features| features.category(name));
            if let Some(what) = whole_column.and_then(|column| dataset.repeated_by(column)) {
                notes.push(Note::remark(format!(
                    "the column {} holds {what}, so it is no feature",
                    quoted(name)
                )));
            } else if are_mostly_distinct(column) {
                notes.push(Note::warning(format!(
                    "the feature {} is left out: it holds text that seldom repeats, such as {}, and so no categories",
                    quoted(name),
                    quoted(&column.classes()[0])
                )));
            } else {
                categories.push(Category { name: name.into(), values: common_values(column) });
            }
        }
        categories.retain(|category| !category.values.is_empty());
        if sample.width() == 0 && categories.is_empty() {
            return Err(Error::Invalid(format!(
                "no feature has numbers or categories; leave out {FEATURES}"
            )));
        }
        let flagged = (0..sample.width()).filter(|&j| has_gaps[j]).collect();
        Ok(Self {
            width: sample.width(),
            names: sample.names().to_vec(),
            scaling,
            moments,
            flagged,
            categories,
        })
    }

    /// Tells the user what is done to the features.
    pub(super) fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.width > 0 {
            notes.push(Note::remark(match self.scaling {
                Scaling::None => "the features are not scaled".into(),
                Scaling::Columns => format!(
                    "the features are standardised, except those of 0 and 1, as by {}",
                    SCALE_FEATURES.set_to(self.scaling)
                ),
                rule => format!("the features are scaled as by {}", SCALE_FEATURES.set_to(rule)),
            }));
        }
        if !self.flagged.is_empty() {
            let names = choices(self.flagged.iter().map(|&j| self.name_of(j)));
            notes.push(Note::remark(format!("the gaps in the features {names} are filled in and flagged")));
        }
        if !self.categories.is_empty() {
            let names = choices(self.categories.iter().map(|category| &category.name));
            let columns =
                counted(self.categories.iter().map(|category| category.values.len()).sum(), "column");
            notes.push(Note::remark(format!(
                "the features {names} are categories, one-hot encoded in {columns}"
            )));
        }
        notes
    }

    /// The matrix for some `features`, which need not be those that were measured.
    pub(super) fn apply<T: Real>(
        &self,
        features: &Features,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Inputs<T>> {
        let numbers = self.numbers_in_order(features)?;
        notes.extend(self.warning_of_new_gaps(&numbers));
        let mut hot_columns = Vec::new();
        let mut width = self.flagged.len();
        for category in &self.categories {
            let column = category.column_in(features)?;
            hot_columns.push(category.hot_columns(&column, width));
            width += category.values.len();
        }
        let row = |i: usize| {
            let gaps = numbers.row(i).filter(|(_, value)| value.is_nan());
            let flags = gaps.filter_map(|(j, _)| self.flagged.binary_search(&j).ok());
            let categories = hot_columns.iter().filter_map(move |columns| columns[i]);
            flags.chain(categories).map(|column| (column, 1.0))
        };
        let indicators = Csr::from_rows(width, (0..features.height()).map(row));
        scaling::apply(&numbers, &indicators, self, resources)
    }

    pub(super) fn name_of(&self, column: usize) -> String {
        self.names.get(column).cloned().unwrap_or_else(|| column.to_string())
    }
}

/// Whether most of a column's values come only once, as names, dates and remarks do.
fn are_mostly_distinct(column: &Labels) -> bool {
    let sizes = column.sizes();
    let rare: usize = sizes.iter().filter(|&&size| size < MIN_OCCURRENCES).sum();
    2 * rare > sizes.iter().sum()
}

/// The values of a column that get a column of 0 and 1, in the order of their names. A missing value is the last.
fn common_values(column: &Labels) -> Vec<Option<String>> {
    let sizes = column.sizes();
    let mut kept: Vec<usize> = (0..sizes.len()).filter(|&class| sizes[class] >= MIN_OCCURRENCES).collect();
    kept.sort_by_key(|&class| std::cmp::Reverse(sizes[class]));
    kept.truncate(MAX_VALUES);
    kept.sort_unstable();
    let mut values: Vec<Option<String>> =
        kept.into_iter().map(|class| Some(column.classes()[class].clone())).collect();
    if sizes.iter().sum::<usize>() < column.len() {
        values.push(None);
    }
    values
}
