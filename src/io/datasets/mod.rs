//! The standard data sets, told apart by the names of their files.
//!
//! Each family of data sets has a *marker*: a file whose name shows the family, such as `ind.cora.graph`. The
//! family's reader starts from the marker, and finds the other files in the same folder.

pub(super) mod bitcoin;
pub(super) mod catalogue;
mod entities;
pub(super) mod karate;
mod linqs;
mod mnist;
pub(super) mod npz;
mod pickle;
mod planetoid;
mod ppi;
pub(super) mod tables;
mod tu;

use super::GraphOptions;
use super::files::bundle::{Bundle, Member};
use super::graph::draft::Draft;
use super::text::Source;
use crate::error::Result;
use crate::note::Note;

/// Data sets that are published in the same format.
struct Family {
    /// Whether a file of this name is a marker.
    is_marker: fn(&str) -> bool,
    /// Whether one data set has several markers: one each for its training and test parts.
    has_marker_per_part: bool,
    /// Reads the data set that a marker belongs to.
    read: fn(&Bundle, &Member, &GraphOptions, &mut Vec<Note>) -> Result<Draft>,
}

const FAMILIES: [Family; 6] = [
    Family { is_marker: planetoid::is_marker, has_marker_per_part: false, read: planetoid::read },
    Family { is_marker: linqs::is_marker, has_marker_per_part: false, read: linqs::read },
    Family { is_marker: tu::is_marker, has_marker_per_part: false, read: tu::read },
    Family { is_marker: ppi::is_marker, has_marker_per_part: true, read: ppi::read },
    Family { is_marker: entities::is_marker, has_marker_per_part: false, read: entities::read },
    Family { is_marker: mnist::is_marker, has_marker_per_part: true, read: mnist::read },
];

/// The family that has markers of this name.
fn family_of(name: &str) -> Option<&'static Family> {
    FAMILIES.iter().find(|family| (family.is_marker)(name))
}

/// Whether a file of this name is a marker, and so stands for the data set that it is part of.
pub(super) fn marks(name: &str) -> bool {
    family_of(name).is_some()
}

/// Reads the data set in a bundle, if there is one. `marker` chooses among several by the name of a file.
pub(super) fn read(
    bundle: &Bundle,
    marker: Option<&str>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<Draft>> {
    let is_wanted = |name: &str| match marker {
        Some(marker) => name == marker,
        None => is_first_marker(bundle, name),
    };
    if let Some(member) = bundle.unique_member(is_wanted)? {
        let Some(family) = family_of(&member.name) else { return Ok(None) };
        return Ok(Some((family.read)(bundle, member, options, notes)?));
    }
    // Our folder of tables is not a family, since its `edges.csv` is also a graph that can be read alone.
    match bundle.unique_member(|name| name == tables::EDGES_FILE)? {
        Some(edges) => Ok(Some(tables::read(bundle, edges, options, notes)?)),
        None => Ok(None),
    }
}

/// Whether `name` is a marker, and the first one if its data set has several. So each data set counts once.
fn is_first_marker(bundle: &Bundle, name: &str) -> bool {
    let Some(family) = family_of(name) else { return false };
    if !family.has_marker_per_part {
        return true;
    }
    let first = bundle.members().iter().find(|member| (family.is_marker)(&member.name));
    first.is_some_and(|member| member.name == name)
}

/// A member's content as text.
fn read_text(bundle: &Bundle, member: &Member) -> Result<Source> {
    Source::decode(bundle.open(member)?)
}
