//! Whether a table that is about square is an adjacency matrix, or a short edge list.
//!
//! Most adjacency matrices are symmetric or have a zero diagonal, and an edge list is either only by chance. The
//! smaller the table, the likelier that chance, and the more evidence is asked for. The sizes are judgements.

/// The columns of a usual edge list: source, target and weight.
pub(crate) const EDGE_LIST_WIDTH: usize = 3;
/// An edge list often has one more column, such as a time.
pub(crate) const WIDE_EDGE_LIST_WIDTH: usize = 4;

/// By what share of the larger two mirrored entries of a symmetric matrix may differ. It is a convention of
/// `docs/formats.md`, which allows for rounding in the program that wrote the matrix.
const SYMMETRY_TOLERANCE: f64 = 1e-12;

/// The same for two entries of single precision, which is about a hundred of their roundings.
const SINGLE_SYMMETRY_TOLERANCE: f64 = 1e-5;

/// Whether two entries are equal but for rounding, as those of a symmetric matrix must be.
pub(crate) fn nearly_equal(a: f64, b: f64) -> bool {
    let tolerance = if are_rounded_to_single(a, b) { SINGLE_SYMMETRY_TOLERANCE } else { SYMMETRY_TOLERANCE };
    (a - b).abs() <= tolerance * a.abs().max(b.abs())
}

/// Whether both have only the digits of an `f32`, whatever type they came in. Counts have as few, but are exact.
fn are_rounded_to_single(a: f64, b: f64) -> bool {
    let is_single = |value: f64| f64::from(value as f32) == value;
    let is_count = |value: f64| value.fract() == 0.0 && value.abs() < f64::from(1u32 << f32::MANTISSA_DIGITS);
    is_single(a) && is_single(b) && !(is_count(a) && is_count(b))
}

/// Whether the n×n matrix with these entries is symmetric.
pub(crate) fn is_symmetric(n: usize, entry: impl Fn(usize, usize) -> f64) -> bool {
    (0..n).all(|i| (0..i).all(|j| nearly_equal(entry(i, j), entry(j, i))))
}

/// What a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableKind {
    Matrix,
    EdgeList,
    /// The user has to say.
    Ambiguous,
}

/// The names that stand around a table's square of numbers.
#[derive(Clone, Copy)]
pub(crate) enum AxisNames {
    /// The rows and the columns have the same names.
    Same,
    /// Both have names, which differ. pandas and R leave the corner above the rows' names empty.
    Different { empty_corner: bool },
    /// Only the columns have names, and these are 0, 1, 2, …, as pandas writes them.
    CountingHeader,
    /// Only one axis has names, and they are numbers. So they may as well be a row or a column of an edge list.
    Numbers,
    /// Only one axis has names, and they cannot be taken for values.
    Labels,
    /// There are no names. A cell that is no number is then a damaged entry.
    Absent { damaged: bool },
}

/// What speaks for a square of numbers being an adjacency matrix.
pub(crate) struct Evidence {
    size: usize,
    zero_diagonal: bool,
    symmetric: bool,
}

impl Evidence {
    /// Looks at the entries of a `size`×`size` square.
    pub fn of(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let zero_diagonal = (0..size).all(|i| entry(i, i) == 0.0);
        Self { size, zero_diagonal, symmetric: is_symmetric(size, entry) }
    }

    /// What the table holds. Unless both axes have names, a square below `smallest_matrix` is an edge list.
    pub fn kind(&self, names: AxisNames, smallest_matrix: usize) -> TableKind {
        let n = self.size;
        let has_one_sign = self.zero_diagonal || self.symmetric;
        let has_both_signs = self.zero_diagonal && self.symmetric;
        let is_wide = n > EDGE_LIST_WIDTH;
        let is_matrix = match names {
            AxisNames::Same => true,
            AxisNames::Different { empty_corner } if is_wide => has_one_sign || empty_corner,
            AxisNames::Different { .. } => n == EDGE_LIST_WIDTH && has_both_signs,
            _ if n < smallest_matrix => false,
            AxisNames::CountingHeader => self.zero_diagonal || (self.symmetric && is_wide),
            AxisNames::Numbers => has_both_signs || (has_one_sign && n > WIDE_EDGE_LIST_WIDTH),
            AxisNames::Labels | AxisNames::Absent { .. } if has_one_sign => true,
            // Reading it as a matrix gives the error that points at the damaged cell.
            AxisNames::Absent { damaged: true } => is_wide,
            AxisNames::Labels if !is_wide => false,
            AxisNames::Labels | AxisNames::Absent { damaged: false } => return TableKind::Ambiguous,
        };
        if is_matrix { TableKind::Matrix } else { TableKind::EdgeList }
    }
}
