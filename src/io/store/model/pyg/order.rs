//! The order in which the layers of a `state_dict` run, which a `.safetensors` file does not keep.
//!
//! Two things tell it. Layers whose names differ only in their numbers run in the order of those, and each layer takes
//! as many inputs as the one before it gives. These must leave exactly one order.

use std::collections::BTreeMap;

use super::layers::Layer;
use crate::error::listed;

/// The search gives up after this many steps, and the order counts as unknown. It is a judgement: a real network needs
/// a few steps for each layer.
const MOST_STEPS: usize = 100_000;
/// The search recurses once for each layer. This is the most that a model may have.
const MOST_LAYERS: usize = 256;

/// The `layers` from first to last, or why their order is not known.
pub(super) fn in_running_order(layers: Vec<Layer>) -> Result<Vec<Layer>, String> {
    if layers.len() > MOST_LAYERS {
        return Err(format!("there are more than {MOST_LAYERS} layers"));
    }
    let mut search = Search {
        layers: &layers,
        waiting: series_of(&layers),
        chain: Vec::new(),
        orders: Vec::new(),
        steps: 0,
    };
    search.extend();
    let names = listed(layers.iter().map(|layer| &layer.name));
    if search.orders.len() > 1 || search.steps > MOST_STEPS {
        return Err(format!(
            "neither their names nor their widths tell the order of the layers {names}; rename them conv1, conv2, … \
             in the order in which they run"
        ));
    }
    let Some(order) = search.orders.pop() else {
        return Err(format!(
            "the layers {names} are no plain stack: their outputs and inputs do not fit together"
        ));
    };
    let mut layers: Vec<Option<Layer>> = layers.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|index| layers[index].take()).collect())
}

/// The indices of the layers, grouped by their names without digits. Each series has its last layer first.
fn series_of(layers: &[Layer]) -> Vec<Vec<usize>> {
    let numbers_in = |name: &str| -> Vec<u64> {
        name.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let mut by_stem: BTreeMap<(String, usize), Vec<usize>> = BTreeMap::new();
    for (index, layer) in layers.iter().enumerate() {
        let stem = layer.name.replace(|letter: char| letter.is_ascii_digit(), "");
        // A bare `conv` may come before `conv1` or after it, so the count of numbers tells series apart too.
        by_stem.entry((stem, numbers_in(&layer.name).len())).or_default().push(index);
    }
    let mut all: Vec<Vec<usize>> = by_stem.into_values().collect();
    for series in &mut all {
        series.sort_by_key(|&index| std::cmp::Reverse(numbers_in(&layers[index].name)));
    }
    all
}

/// A depth-first search for the ways to interleave the series. It stops at the second.
struct Search<'a> {
    layers: &'a [Layer],
    /// For each series, the layers that are not in the `chain` yet.
    waiting: Vec<Vec<usize>>,
    chain: Vec<usize>,
    orders: Vec<Vec<usize>>,
    steps: usize,
}

impl Search<'_> {
    fn extend(&mut self) {
        self.steps += 1;
        if self.chain.len() == self.layers.len() {
            self.orders.push(self.chain.clone());
        }
        for series in 0..self.waiting.len() {
            if self.orders.len() > 1 || self.steps > MOST_STEPS {
                return;
            }
            let Some(next) = self.waiting[series].pop() else { continue };
            if self.chain.last().is_none_or(|&last| self.layers[last].outputs == self.layers[next].inputs) {
                self.chain.push(next);
                self.extend();
                self.chain.pop();
            }
            self.waiting[series].push(next);
        }
    }
}
