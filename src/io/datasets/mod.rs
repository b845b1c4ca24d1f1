//! The standard data sets, told apart by the names of their files.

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
use crate::error::Result;
use crate::note::Note;

type Reader = fn(&Bundle, &Member, &GraphOptions, &mut Vec<Note>) -> Result<Draft>;

/// A family of data sets: whether a file's name marks one of them, and how to read it from there.
type Family = (fn(&str) -> bool, Reader);

const FAMILIES: [Family; 6] = [
    (planetoid::marks, planetoid::read),
    (linqs::marks, linqs::read),
    (tu::marks, tu::read),
    (ppi::marks, ppi::read),
    (entities::marks, entities::read),
    (mnist::marks, mnist::read),
];

/// Whether a file of this name stands for the data set that it is part of.
pub(super) fn marks(name: &str) -> bool {
    FAMILIES.iter().any(|family| family.0(name))
}

/// The data set in a bundle, or else the one that the file `marker` is part of.
pub(super) fn read(
    bundle: &Bundle,
    marker: Option<&str>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Option<Draft>> {
    // The parts of PPI and of MNIST all mark the same data set.
    let first = |marks: fn(&str) -> bool| {
        bundle.members().iter().map(|member| &*member.name).find(|name| marks(name))
    };
    let is_later_part = |name: &str| {
        [ppi::marks, mnist::marks].into_iter().any(|marks| marks(name) && first(marks) != Some(name))
    };
    let chosen =
        |name: &str| marker.map_or_else(|| marks(name) && !is_later_part(name), |marker| name == marker);
    let Some(member) = bundle.unique_member(chosen)? else {
        return bundle
            .unique_member(tables::marks)?
            .map(|edges| tables::read(bundle, edges, options, notes))
            .transpose();
    };
    FAMILIES
        .iter()
        .find(|family| family.0(&member.name))
        .map(|family| family.1(bundle, member, options, notes))
        .transpose()
}
