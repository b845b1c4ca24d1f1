//! Finds a model's columns in a table of features that it was not trained on, and says how that table differs.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::data::{Features, Labels};
use crate::error::{Error, Result, choices, counted, listed, quoted};
use crate::nn::config::{Category, Columns};
use crate::note::Note;
use crate::option::FEATURES;

/// A feature whose mean has moved by this many standard deviations is in another unit, or has become another thing. A
/// judgement.
const FAR_OFF: f64 = 10.0;

impl Columns {
    /// Warnings about `features` that the model can take, but that are not like those that it was trained on.
    pub(in crate::nn) fn differences(&self, features: &Features) -> Vec<Note> {
        let mut warnings = Vec::from_iter(self.warning_of_other_names(features));
        warnings.extend(self.warning_of_far_values(features));
        warnings.extend(self.warnings_of_new_values(features));
        warnings
    }

    fn warning_of_other_names(&self, features: &Features) -> Option<Note> {
        let are_real = |names: &[String]| !names.is_empty() && !are_numbered(names);
        let shares_a_name = features.names().iter().any(|name| self.names.contains(name));
        (are_real(&self.names) && are_real(features.names()) && !shares_a_name).then(|| {
            Note::warning(format!(
                "no feature is called as in training, so they are taken by position, as {}",
                listed(&self.names)
            ))
        })
    }

    fn warning_of_far_values(&self, features: &Features) -> Option<Note> {
        let summaries = self.numbers_in_order(features).ok()?.summaries();
        let is_far = |&j: &usize| {
            let [mean, deviation] = self.moments[j];
            summaries[j].gaps < features.height() && (summaries[j].mean - mean).abs() > FAR_OFF * deviation
        };
        let names = choices((0..self.moments.len()).filter(is_far).map(|j| self.name_of(j)));
        (!names.is_empty()).then(|| {
            Note::warning(format!(
                "the features {names} lie far outside the range that they had in training; check their units"
            ))
        })
    }

    /// Warns of each category that has values which the model has no column for.
    fn warnings_of_new_values(&self, features: &Features) -> Vec<Note> {
        let mut warnings = Vec::new();
        for category in &self.categories {
            let Ok(column) = category.column_in(features) else { continue };
            let hot_columns = category.hot_columns(&column, 0);
            let unknown_rows = (0..column.len()).filter(|&i| hot_columns[i].is_none());
            let unknown = Labels::new(unknown_rows.map(|i| Some(column.name(i).unwrap_or("no value"))));
            if !unknown.is_empty() {
                warnings.push(Note::warning(format!(
                    "in {}, the feature {} has a category that was absent or rare in training ({}); it counts as none of \
                     the known ones",
                    counted(unknown.len(), "row"),
                    quoted(&category.name),
                    listed(unknown.classes())
                )));
            }
        }
        warnings
    }

    /// The model's columns of numbers among those of the `features`. They are found by name if the two share any and the
    /// model's are distinct, and otherwise by position.
    pub(super) fn numbers_in_order<'a>(&self, features: &'a Features) -> Result<Cow<'a, Features>> {
        if let Some((name, values)) =
            features.categories().find(|(name, _)| self.names.iter().any(|own| own == name))
        {
            return Err(Error::Invalid(format!(
                "the feature {} held numbers in training, and here holds text such as {}",
                quoted(name),
                listed(values.classes())
            )));
        }
        let names = features.names();
        let model_column: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        let has_duplicates = model_column.len() < self.names.len();
        let shares_a_name = names.iter().any(|name| model_column.contains_key(name));
        let is_by_name = self.width == 0 || (shares_a_name && !has_duplicates);
        // A file without a header has its columns numbered, and with one more of them any may be the new one.
        if (!is_by_name || are_numbered(&self.names)) && features.width() != self.width {
            return Err(self.count_error(&features.width().to_string()));
        }
        if !is_by_name || (names == self.names && features.width() == self.width) {
            return Ok(Cow::Borrowed(features));
        }

        let destinations: Vec<Option<usize>> =
            names.iter().map(|name| model_column.get(name).copied()).collect();
        let mut sources = vec![0; self.width];
        for &column in destinations.iter().flatten() {
            sources[column] += 1;
        }
        let absent = choices((0..self.width).filter(|&j| sources[j] == 0).map(|j| &self.names[j]));
        if !absent.is_empty() {
            return Err(absent_error(&absent));
        }
        if let Some(j) = sources.iter().position(|&count| count > 1) {
            return Err(Error::Invalid(format!(
                "two features are called {}; rename one",
                quoted(&self.names[j])
            )));
        }
        let row = |i| features.row(i).filter_map(|(j, value)| Some(((*destinations.get(j)?)?, value)));
        Features::from_rows_with_gaps(self.width, (0..features.height()).map(row)).map(Cow::Owned)
    }

    /// The error for features of which another number is `given` than the model takes.
    pub(super) fn count_error(&self, given: &str) -> Error {
        let width = self.width;
        let categories = match self.categories.len() {
            0 => String::new(),
            count => format!(" of numbers and {count} of categories"),
        };
        Error::Invalid(format!(
            "the model takes {width} features{categories}, but {given} are given; give {FEATURES} like those it was trained on"
        ))
    }

    /// Warns of gaps in columns that had none in training, so that the model has no flag for them.
    pub(super) fn warning_of_new_gaps(&self, numbers: &Features) -> Option<Note> {
        let gaps = numbers.matrix.rows().flatten().filter(|(_, value)| value.is_nan());
        let mut columns: Vec<usize> =
            gaps.map(|(j, _)| j).filter(|j| self.flagged.binary_search(j).is_err()).collect();
        columns.sort_unstable();
        columns.dedup();
        let names = choices(columns.iter().map(|&j| self.name_of(j)));
        (!columns.is_empty()).then(|| {
            Note::warning(format!(
                "the features {names} have gaps, which they had not in training; they are filled in"
            ))
        })
    }
}

impl Category {
    /// Its values among the `features`. A column whose cells all happen to be numbers has been read as such.
    pub(super) fn column_in<'a>(&self, features: &'a Features) -> Result<Cow<'a, Labels>> {
        if let Some(column) = features.category(&self.name) {
            return Ok(Cow::Borrowed(column));
        }
        let Some(j) = features.names().iter().position(|name| *name == self.name) else {
            return Err(absent_error(&quoted(&self.name)));
        };
        let numbers = (0..features.height()).map(|i| features.get(i, j));
        Ok(Cow::Owned(Labels::new(numbers.map(|number| (!number.is_nan()).then(|| number.to_string())))))
    }

    /// For each row of its `column`, which of the model's columns is 1, where those start at `first`.
    pub(super) fn hot_columns(&self, column: &Labels, first: usize) -> Vec<Option<usize>> {
        let column_of: HashMap<Option<&str>, usize> =
            self.values.iter().map(Option::as_deref).zip(first..).collect();
        (0..column.len()).map(|i| column_of.get(&column.name(i)).copied()).collect()
    }
}

/// Whether these are the names that the columns of a file without a header get.
fn are_numbered(names: &[String]) -> bool {
    !names.is_empty() && names.iter().enumerate().all(|(j, name)| *name == format!("x{j}"))
}

fn absent_error(names: &str) -> Error {
    Error::Invalid(format!("the model was trained on the features {names}, which are not among those given"))
}
