//! The names of a graph's nodes, in the order that rows of signals follow.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::error::{Error, Result, quoted};
use crate::linalg::{Buffer, SparseMatrix};

/// Distinct names in a fixed order. Cloning is cheap.
///
/// ```
/// let nodes = spectral_gcn::Nodes::new(["Paris", "Lyon"])?;
/// assert_eq!((nodes.name(0), nodes.position("Lyon")), ("Paris", Some(1)));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone)]
pub struct Nodes(Arc<Names>);

/// The storage behind [`Nodes`].
#[derive(Default)]
struct Names {
    /// All names end to end; one allocation serves millions of them.
    text: String,
    /// Where each name ends in `text`.
    ends: Vec<usize>,
    /// The text and the ends of names that lie in a file, in place of those two. Each is known to be UTF-8.
    mapped: Option<(Buffer<u8>, Buffer<usize>)>,
    /// The names are only positions, as those of a bare matrix are.
    anonymous: bool,
    /// The names are positions in a list of this length, as those of a mesh's vertices are in its file.
    listed: Option<usize>,
    /// The nodes' positions, sorted by name. The first search makes them.
    by_name: OnceLock<Vec<u32>>,
}

impl Names {
    /// The decimal spellings of these `integers`.
    fn of_integers(integers: impl Iterator<Item = u32>) -> Self {
        let mut names = Self::default();
        let mut digits = itoa::Buffer::new();
        for integer in integers {
            names.push(digits.format(integer));
        }
        names
    }

    fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }
}

impl Nodes {
    /// The most nodes that a graph can have.
    pub const MAX: usize = i32::MAX as usize;

    /// Nodes with these names, which must be distinct and not empty.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let nodes = Self::from_distinct(names);
        nodes.check()?;
        Ok(nodes)
    }

    /// Nodes called 0, 1, …, `count` − 1.
    pub fn numbered(count: usize) -> Result<Self> {
        Self::check_count(count)?;
        Ok(Self(Arc::new(Names { anonymous: true, ..Names::of_integers(0..count as u32) })))
    }

    /// Nodes named by integers, which the caller knows to be distinct.
    pub(crate) fn of_integers(distinct: impl Iterator<Item = u32>) -> Self {
        Self(Arc::new(Names::of_integers(distinct)))
    }

    /// The vertices that are `used` of the `listed` ones, named by their positions among those.
    pub(crate) fn of_vertices(used: &[usize], listed: usize) -> Result<Self> {
        Self::check_count(listed)?;
        let names = Names::of_integers(used.iter().map(|&vertex| vertex as u32));
        Ok(Self(Arc::new(Names { anonymous: used.len() == listed, listed: Some(listed), ..names })))
    }

    /// The rows and columns of a `matrix` on these nodes that belong to the `wanted` ones, in their order.
    pub fn select(&self, matrix: &SparseMatrix, wanted: &Self) -> Result<SparseMatrix> {
        if matrix.size() != self.len() {
            return Err(Error::Invalid(format!(
                "the matrix has {} rows for {} nodes",
                matrix.size(),
                self.len()
            )));
        }
        if self.iter().eq(wanted.iter()) {
            return Ok(matrix.clone());
        }
        let row_of = |name| {
            self.position(name)
                .ok_or_else(|| Error::Invalid(format!("the matrix has no row for node {}", quoted(name))))
        };
        let rows = wanted.iter().map(row_of).collect::<Result<Vec<usize>>>()?;
        let columns: Vec<Option<usize>> = self.iter().map(|name| wanted.position(name)).collect();
        Ok(SparseMatrix::from_rows(rows.len(), |i, row| {
            row.extend(matrix.row(rows[i]).filter_map(|(j, entry)| Some((columns[j]?, entry))));
        }))
    }

    /// The nodes at these `positions`, which are distinct.
    pub(crate) fn subset(&self, positions: &[usize]) -> Self {
        let mut names = Names { listed: self.0.listed, ..Names::default() };
        positions.iter().for_each(|&i| names.push(self.name(i)));
        Self(Arc::new(names))
    }

    /// Each node's row among so many `rows` without names, if those are all the vertices of a mesh that has lost some.
    pub(crate) fn rows_of_vertices(&self, rows: usize) -> Option<Vec<usize>> {
        let fits = rows != self.len() && self.0.listed == Some(rows);
        fits.then(|| self.iter().map(|name| name.parse().ok()).collect())?
    }

    /// Nodes with names that the caller knows to be distinct and not empty. Nothing is checked.
    pub(crate) fn from_distinct(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut all = Names::default();
        for name in names {
            all.push(name.as_ref());
        }
        Self(Arc::new(all))
    }

    /// Refuses too many names, an empty one, or one that comes twice.
    fn check(&self) -> Result<()> {
        Self::check_count(self.len())?;
        if self.iter().any(str::is_empty) {
            return Err(Error::Invalid("a node has an empty name".into()));
        }
        for adjacent in self.by_name().windows(2) {
            let name = self.name(adjacent[0] as usize);
            if name == self.name(adjacent[1] as usize) {
                return Err(Error::Invalid(format!("node {} is listed twice", quoted(name))));
            }
        }
        Ok(())
    }

    fn check_count(count: usize) -> Result<()> {
        if count > Self::MAX {
            return Err(Error::Invalid(format!("{count} nodes are past the limit of {}", Self::MAX)));
        }
        Ok(())
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.text_and_ends().1.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of node `i`.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn name(&self, i: usize) -> &str {
        let (text, ends) = self.text_and_ends();
        let start = if i == 0 { 0 } else { ends[i - 1] };
        match self.0.mapped {
            Some(_) => str::from_utf8(&text[start..ends[i]]).expect("the names have been checked"),
            None => &self.0.text[start..ends[i]],
        }
    }

    /// All names end to end, and where each ends.
    pub(crate) fn text_and_ends(&self) -> (&[u8], &[usize]) {
        match &self.0.mapped {
            Some((text, ends)) => (text, ends),
            None => (self.0.text.as_bytes(), &self.0.ends),
        }
    }

    /// The inverse of [`text_and_ends`](Self::text_and_ends). It fails unless the `ends` cut the `text` into UTF-8 names.
    pub(crate) fn from_text_and_ends(text: Buffer<u8>, ends: Buffer<usize>, anonymous: bool) -> Option<Self> {
        let letters = str::from_utf8(&text).ok()?;
        let are_names = ends.last() == Some(&text.len())
            && ends.len() <= Self::MAX
            && ends.is_sorted()
            && (letters.is_ascii() || ends.iter().all(|&end| letters.is_char_boundary(end)));
        are_names.then(|| Self(Arc::new(Names { mapped: Some((text, ends)), anonymous, ..Names::default() })))
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|i| self.name(i))
    }

    /// The position of the node with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        let sorted = self.by_name();
        let rank = sorted.binary_search_by(|&i| self.name(i as usize).cmp(name)).ok()?;
        Some(sorted[rank] as usize)
    }

    /// [`Self::position`], without a search if the node is at `guess`.
    pub(crate) fn position_near(&self, name: &str, guess: usize) -> Option<usize> {
        if guess < self.len() && self.name(guess) == name { Some(guess) } else { self.position(name) }
    }

    /// Whether the nodes were only [`numbered`](Self::numbered), and not named by anyone.
    pub(crate) fn is_anonymous(&self) -> bool {
        self.0.anonymous
    }

    /// The positions of all nodes, in the order of their names.
    fn by_name(&self) -> &[u32] {
        if let Some(sorted) = self.0.by_name.get() {
            return sorted;
        }
        // Sorting inside the cell's lock could deadlock with a task that this thread steals.
        let mut sorted: Vec<u32> = (0..self.len() as u32).collect();
        sorted.par_sort_unstable_by_key(|&i| self.name(i as usize));
        self.0.by_name.get_or_init(|| sorted)
    }
}

impl PartialEq for Nodes {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
