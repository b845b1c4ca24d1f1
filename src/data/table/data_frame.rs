//! The rules for tables, applied to a DataFrame: a table whose header, index and types are known.

use super::edge_columns::{EdgeColumns, NamedColumns};
use super::headings::folded;
use super::matrix::{AxisNames, EDGE_LIST_WIDTH, Evidence, TableKind};
use super::node_column::{self, ColumnType, Columns, NodeColumn};
use crate::data::join::Join;

/// A first column of integers gets a warning if more than this share of it could be different nodes. The share and
/// the number of rows are judgements: in a short column, small counts pass for nodes by chance.
const SUSPICIOUS_SHARE: f64 = 0.9;
const MOST_ROWS_WITHOUT_SUSPICION: usize = 10;

/// How the index of a DataFrame relates to its header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axes {
    /// The table is square, and both axes have only the numbers that pandas gives by default.
    Default,
    /// Both have the same names.
    Same,
    /// The table is square, and only the rows have names.
    RowsNamed,
    /// The table is square, and only the columns have names.
    ColumnsNamed,
    /// Anything else.
    Unrelated,
}

/// What is known of a DataFrame that holds a graph.
pub(crate) struct GraphTable<'a> {
    pub header: &'a [String],
    pub axes: Axes,
    /// Whether every column holds numbers.
    pub is_numeric: bool,
    /// Whether the index holds no integers or the header has a title, as in a pivot table.
    pub is_labelled_like_matrix: bool,
    /// It is needed only for a square of numbers with names on one axis.
    pub evidence: Option<Evidence>,
}

impl GraphTable<'_> {
    /// Whether it is a matrix or an edge list. Where a file would be read with a warning, this is ambiguous.
    pub fn kind(&self) -> TableKind {
        let is_wide = self.header.len() > EDGE_LIST_WIDTH;
        match self.axes {
            Axes::Default if !is_wide => return TableKind::Ambiguous,
            Axes::Default | Axes::Same => return TableKind::Matrix,
            Axes::RowsNamed | Axes::ColumnsNamed | Axes::Unrelated => {}
        }
        if !self.is_numeric || NamedColumns::usual(self.header).ends().is_some() {
            return TableKind::EdgeList;
        }
        // An edge list has no names in its index, so a table that has them may be a matrix of any size.
        let smallest_matrix = if self.axes == Axes::RowsNamed { 1 } else { EDGE_LIST_WIDTH };
        if let Some(evidence) = &self.evidence
            && evidence.kind(AxisNames::Labels, smallest_matrix) == TableKind::Matrix
        {
            return TableKind::Matrix;
        }
        if is_wide || self.is_labelled_like_matrix { TableKind::Ambiguous } else { TableKind::EdgeList }
    }
}

/// The columns of a DataFrame of edges, if it has enough.
///
/// A file is refused if one column would have two roles. Here a choice takes its column from the role that had it,
/// in the order source, target, weight, and that role moves to a free column.
pub(crate) fn edge_columns(header: &[String], chosen: NamedColumns) -> Option<EdgeColumns> {
    let mut named = NamedColumns::usual(header).overridden_by(chosen);
    if named.source == chosen.target || named.source == chosen.weight {
        named.source = None;
    }
    if named.target == named.source || named.target == chosen.weight {
        named.target = None;
    }
    named.complete(&mut (0..header.len()))
}

/// What is known of a DataFrame that holds values on nodes.
pub(crate) struct NodeTable<'a> {
    pub header: &'a [String],
    pub index_name: Option<&'a str>,
    /// Whether the index holds signed integers, as row numbers do.
    pub index_is_integers: bool,
    /// What a row stands for, which is also the usual heading of its name: "node", "graph", ….
    pub noun: &'a str,
    /// Whether rows that name no node are skipped.
    pub skip_unknown_nodes: bool,
}

/// Where a DataFrame has the names of its rows.
pub(crate) enum RowNames {
    Index,
    /// In the index, though the first column looks like them.
    IndexInDoubt,
    Column(usize),
    /// In the first column, though this other one may be meant.
    FirstColumnOr(usize),
}

impl NodeTable<'_> {
    /// Finds the names. In order of precedence, they are:
    ///
    /// 1. the column that is headed by the noun;
    /// 2. an index that is more than row numbers;
    /// 3. the column that [`node_column`] finds, as it does in a file;
    /// 4. the row numbers.
    pub fn row_names<C: Columns>(&self, columns: &C) -> Result<RowNames, C::Error> {
        let index_has_noun = self.index_name.is_some_and(|name| folded(name) == self.noun);
        let noun_column = self.header.iter().position(|heading| folded(heading) == self.noun);
        if !index_has_noun && let Some(column) = noun_column {
            let prefers_index = self.index_name.is_some() && !columns.is_distinct(column)?;
            return Ok(if prefers_index { RowNames::Index } else { RowNames::Column(column) });
        }
        // Integers without a name may be row numbers that sorting or filtering left behind, and these name nothing.
        if self.index_name.is_some() || !self.index_is_integers {
            return Ok(RowNames::Index);
        }

        let first_type = columns.column_type(0)?;
        let by_first = if first_type == ColumnType::Integers { Some(columns.join(0)?) } else { None };
        let lists_nodes = |join: &Join| join.named_nodes > 0 && join.is_exact(self.skip_unknown_nodes);
        let first_holds_names = first_type == ColumnType::Text
            || (by_first.as_ref().is_some_and(lists_nodes) && columns.is_distinct(0)?);
        Ok(match node_column::find(self.header, columns, first_holds_names, self.skip_unknown_nodes)? {
            // A DataFrame is never taken by order, so the join reports names that are no nodes.
            NodeColumn::Found(column) | NodeColumn::Foreign(column) => RowNames::Column(column),
            NodeColumn::FirstOr(rival) => RowNames::FirstColumnOr(rival),
            NodeColumn::Absent if by_first.as_ref().is_some_and(looks_like_names) => RowNames::IndexInDoubt,
            NodeColumn::Absent => RowNames::Index,
        })
    }
}

/// Whether nearly every row of a column names a different node. All unknown names together count as one.
fn looks_like_names(join: &Join) -> bool {
    let rows = join.row_count();
    let different = join.named_nodes + usize::from(!join.unknown_rows.is_empty());
    rows > MOST_ROWS_WITHOUT_SUSPICION && different as f64 > SUSPICIOUS_SHARE * rows as f64
}
