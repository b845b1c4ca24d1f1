//! Which columns of an edge list's file hold what, and the note that tells the user so.

mod detect;

pub(super) use detect::{comes_again, named_ends};

use crate::data::table::edge_columns::{EdgeColumns, NamedColumns};
use crate::error::{Result, choices, quoted};
use crate::io::GraphOptions;
use crate::io::text::{Row, TableLayout, find_column};
use crate::note::Note;
use crate::option::FORMAT;

/// NetworkX writes an edge's attributes as a Python dictionary in the third column.
const DICTIONARY_COLUMN: usize = 2;
/// A list without a header that leaves more columns than this unused may well be a matrix. It is a judgement.
const MOST_IGNORED_COLUMNS: usize = 4;

/// The columns of an edge list, counted from 0.
pub(super) struct Columns {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    /// The kind of each edge.
    pub relation: Option<usize>,
    pub time: Option<usize>,
    /// The number of cells in the header, if there is one.
    pub header: Option<usize>,
}

impl Columns {
    /// Finds the columns from the options and the first row, and notes what was found.
    pub fn find(layout: &TableLayout<'_>, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Self> {
        let first = &layout.sample[0];
        let has_header = match options.header {
            Some(given) => given,
            None => detect::has_header(layout, options, notes)?,
        };
        let named = named_columns(layout, has_header, options)?;
        let relation = chosen_column(layout, has_header, &options.relation_column)?;
        let time = chosen_column(layout, has_header, &options.time_column)?;

        // pandas and R number the rows in a column without a heading.
        let has_index = has_header && first.cell(0).is_empty();
        let mut available =
            (usize::from(has_index)..).filter(|&column| Some(column) != relation && Some(column) != time);
        let EdgeColumns { source, target, mut weight } =
            named.complete(&mut available).expect("the available columns have no end");
        // Without a header a later row may be wider than the first, and have a weight.
        if has_header && named.weight.is_none() {
            weight = weight.filter(|&column| column < first.width());
        }
        if source == target || weight == Some(source) || weight == Some(target) {
            let message = "the source, the target and the weight must be different columns";
            return Err(layout.source.error(first.start, message));
        }

        let columns =
            Self { source, target, weight, relation, time, header: has_header.then_some(first.cells.len()) };
        if has_header {
            notes.push(columns.describe_by_name(layout, options));
        } else {
            notes.extend(columns.describe_ignored(layout, options));
        }
        Ok(columns)
    }

    /// The headings of all columns but the edges' ends. Without a header there are none.
    pub fn attribute_names(&self, layout: &TableLayout<'_>) -> Vec<String> {
        let others =
            (0..self.header.unwrap_or(0)).filter(|&column| column != self.source && column != self.target);
        others
            .map(|column| layout.sample[0].cell(column).to_owned())
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// The columns below `width` that have no role.
    pub fn unused(&self, width: usize) -> impl Iterator<Item = usize> {
        let used = [Some(self.source), Some(self.target), self.weight, self.relation, self.time];
        (0..width).filter(move |&column| !used.contains(&Some(column)))
    }

    /// The columns below `width` that are not read.
    fn ignored(&self, width: usize, options: &GraphOptions) -> Vec<usize> {
        let weight = if options.unweighted { None } else { self.weight };
        let used = [Some(self.source), Some(self.target), weight, self.relation, self.time];
        (0..width).filter(|&column| !used.contains(&Some(column))).collect()
    }

    /// Says which columns of the header are read, and which are not.
    fn describe_by_name(&self, layout: &TableLayout<'_>, options: &GraphOptions) -> Note {
        let header = &layout.sample[0];
        let name = |column| quoted(header.cell(column));
        let mut message = format!("edges from column {} to {}", name(self.source), name(self.target));
        match self.weight {
            Some(column) if !options.unweighted => message += &format!(", weighted by {}", name(column)),
            _ => message += ", unweighted",
        }
        let ignored = self.ignored(header.width(), options);
        if !ignored.is_empty() {
            message += &format!("; ignored {}", choices(ignored.iter().map(|&column| header.cell(column))));
        }
        layout.source.remark(message)
    }

    /// Says which columns of a list without a header are not read, counting from 1.
    fn describe_ignored(&self, layout: &TableLayout<'_>, options: &GraphOptions) -> Option<Note> {
        let width = layout.sample.iter().map(Row::width).max().unwrap_or(0);
        let ignored: Vec<usize> = self.ignored(width, options).iter().map(|column| column + 1).collect();
        match ignored.as_slice() {
            [] => None,
            [only] => Some(layout.source.remark(format!("column {only} is ignored"))),
            [first, .., last] if ignored.len() > MOST_IGNORED_COLUMNS => {
                let message = format!(
                    "read as an edge list, so columns {first} to {last} are ignored; \
                     if it is an adjacency matrix, give {}",
                    FORMAT.set_to("matrix")
                );
                Some(layout.source.warning(layout.sample[0].start, message))
            }
            _ => {
                let numbers: Vec<String> = ignored.iter().map(usize::to_string).collect();
                Some(layout.source.remark(format!("columns {} are ignored", numbers.join(", "))))
            }
        }
    }
}

/// The columns that the user chose or, failing that, the header names.
fn named_columns(layout: &TableLayout<'_>, has_header: bool, options: &GraphOptions) -> Result<NamedColumns> {
    let first = &layout.sample[0];
    let mut usual = if has_header { NamedColumns::usual(&first.cells) } else { NamedColumns::default() };
    let mut chosen = NamedColumns {
        source: chosen_column(layout, has_header, &options.source_column)?,
        target: chosen_column(layout, has_header, &options.target_column)?,
        weight: None,
    };
    if !first.cell(DICTIONARY_COLUMN).starts_with('{') {
        chosen.weight = chosen_column(layout, has_header, &options.weight_column)?;
    } else if options.weight_column.is_some() {
        // The user's name is a key of the dictionary, and not a heading.
        chosen.weight = Some(DICTIONARY_COLUMN);
    } else {
        usual.weight = Some(DICTIONARY_COLUMN);
    }
    Ok(usual.overridden_by(chosen))
}

/// The column that the user chose, if any, by its name in the header or by its number from 1.
fn chosen_column(
    layout: &TableLayout<'_>,
    has_header: bool,
    choice: &Option<String>,
) -> Result<Option<usize>> {
    let Some(name) = choice else { return Ok(None) };
    let first = &layout.sample[0];
    if has_header && let Some(column) = find_column(&first.cells, name) {
        return Ok(Some(column));
    }
    if let Ok(number) = name.parse::<usize>()
        && (1..=first.cells.len()).contains(&number)
    {
        return Ok(Some(number - 1));
    }
    let message = format!("there is no column {}; the first row has {}", quoted(name), choices(&first.cells));
    Err(layout.source.error(first.start, message))
}
