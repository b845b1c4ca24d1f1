//! From the components' eigenpairs and the twins' contrasts to one ascending basis of the whole graph.

use faer::{ColMut, Mat};
use rayon::prelude::*;

use super::canonical::clusters;
use super::plan::FoldedComponent;
use crate::linalg::lowest::Found;
use crate::linalg::{Scalar, zeros};

/// The fewest vectors that a thread writes, so that a few of them stay on one thread.
const MIN_VECTORS_PER_THREAD: usize = 8;

/// An eigenvalue and where its vector comes from.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub value: f64,
    /// The index of the component on which the vector lives.
    pub component: usize,
    source: Source,
}

impl Mode {
    /// Whether its vector is a contrast between twins.
    pub fn is_contrast(&self) -> bool {
        matches!(self.source, Source::Contrast { .. })
    }
}

#[derive(Clone, Copy)]
enum Source {
    /// This column of the folded component's eigenvectors.
    Folded(usize),
    /// The Helmert vector that sets member `member` of a class against those before it.
    Contrast { class: usize, member: usize },
}

/// All known modes in canonical order: by eigenvalue, then by component, folded before contrasts.
/// The modes of a repeated eigenvalue get exactly the same value.
pub(super) fn modes<T: Scalar>(components: &[FoldedComponent<'_, T>], solved: &[Found<T>]) -> Vec<Mode> {
    let modes = in_tie_breaking_order(components, solved);
    let mut order: Vec<usize> = (0..modes.len()).collect();
    order.sort_by(|&a, &b| modes[a].value.total_cmp(&modes[b].value));
    let near = |first: usize, other: usize| {
        let lower = modes[order[first]];
        let upper = modes[order[other]];
        // A component of tiny weights has tiny eigenvalues, which must not be merged with another's exact zero.
        let coarser = components[lower.component].resolution().max(components[upper.component].resolution());
        upper.value - lower.value <= if lower.value == 0.0 { 0.0 } else { coarser }
    };
    let mut sorted = Vec::with_capacity(modes.len());
    for run in clusters(order.len(), near) {
        let tied = &mut order[run];
        // A contrast's value is known in closed form, so it is preferred to the median of the computed ones.
        let contrast = tied.iter().copied().find(|&i| modes[i].is_contrast());
        let value = modes[contrast.unwrap_or(tied[tied.len() / 2])].value;
        tied.sort_unstable();
        sorted.extend(tied.iter().map(|&i| Mode { value, ..modes[i] }));
    }
    sorted
}

/// All modes, in the order that they keep among equal eigenvalues. Classes of twins go by their first name.
fn in_tie_breaking_order<T: Scalar>(components: &[FoldedComponent<'_, T>], solved: &[Found<T>]) -> Vec<Mode> {
    let mut modes = Vec::new();
    for (index, component) in components.iter().enumerate() {
        for (column, &value) in solved[index].pairs.values.iter().enumerate() {
            modes.push(Mode { value, component: index, source: Source::Folded(column) });
        }
        let mut twin_classes: Vec<usize> =
            (0..component.size()).filter(|&class| component.class(class).len() > 1).collect();
        twin_classes.sort_unstable_by_key(|&class| component.name(component.class(class)[0]));
        for class in twin_classes {
            let members = component.class(class);
            let value = component.contrast_value(members);
            for member in 1..members.len() {
                modes.push(Mode { value, component: index, source: Source::Contrast { class, member } });
            }
        }
    }
    modes
}

/// The modes' orthonormal vectors on all `n` nodes.
pub(super) fn vectors<T: Scalar>(
    n: usize,
    modes: &[Mode],
    components: &[FoldedComponent<'_, T>],
    solved: &[Found<T>],
) -> Mat<T> {
    let mut vectors = zeros(n, modes.len());
    vectors.par_col_iter_mut().zip(modes).with_min_len(MIN_VECTORS_PER_THREAD).for_each(|(vector, mode)| {
        let component = &components[mode.component];
        match mode.source {
            Source::Folded(column) => {
                unfold(vector, component, solved[mode.component].pairs.vectors.col_as_slice(column));
            }
            Source::Contrast { class, member } => write_helmert(vector, component.class(class), member),
        }
    });
    vectors
}

/// Spreads each entry of a `folded` vector over the m nodes of its class. Dividing by √m keeps the length.
fn unfold<T: Scalar>(mut vector: ColMut<'_, T>, component: &FoldedComponent<'_, T>, folded: &[T]) {
    for (class, &entry) in component.classes().zip(folded) {
        let share = if class.len() == 1 { entry } else { entry.over((class.len() as f64).sqrt()) };
        for &i in class {
            vector[i as usize] = share;
        }
    }
}

/// Writes (1, …, 1, −k)/√(k(k + 1)) on the first k + 1 nodes of a class, where k is `member`.
fn write_helmert<T: Scalar>(mut vector: ColMut<'_, T>, class: &[u32], member: usize) {
    let k = member as f64;
    let length = (k * (k + 1.0)).sqrt();
    for &i in &class[..member] {
        vector[i as usize] = T::from(1.0 / length);
    }
    vector[class[member] as usize] = T::from(-k / length);
}
