//! Edges in time: each one's answer comes from its two ends, in the graph of the snapshots before its own.
//!
//! A node's features there are the logarithms of its counts of positive and negative edges, out and in.
//! Nothing of an edge's own snapshot, or of a later one, reaches its answer.

use std::borrow::Cow;

use foldhash::HashMap;

use super::TaskGraph;
use crate::data::{Features, TimedEdge};
use crate::error::Result;
use crate::graph::{GraphBuilder, Nodes};
use crate::linalg::Csr;
use crate::nn::Scaling;

const COUNTS: [&str; 4] = ["positive out", "negative out", "positive in", "negative in"];

pub(super) fn layout<'a>(
    nodes: &TaskGraph<'_>,
    events: &[TimedEdge],
    history: usize,
) -> Result<TaskGraph<'a>> {
    // Each snapshot gets a copy of the nodes that it or its past touches.
    let (mut copies, mut arcs, mut ends) =
        (Vec::<(usize, [f64; 4])>::new(), Vec::new(), vec![[0; 2]; events.len()]);
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by_key(|&at| events[at].snapshot);
    for now in order.chunk_by(|&a, &b| events[a].snapshot == events[b].snapshot) {
        let mut places = HashMap::default();
        let mut place = |node: u32, copies: &mut Vec<_>| {
            *places.entry(node).or_insert_with(|| {
                copies.push((node as usize, [0.0; 4]));
                copies.len() - 1
            })
        };
        let start = |snapshot: usize| order.partition_point(|&at| (events[at].snapshot as usize) < snapshot);
        let snapshot = events[now[0]].snapshot as usize;
        let past =
            order[start(snapshot.saturating_sub(history))..start(snapshot)].iter().map(|&at| events[at]);
        for event in past.filter(|event| event.weight != 0.0) {
            let ([from, to], sign) =
                (event.ends.map(|node| place(node, &mut copies)), usize::from(event.weight < 0.0));
            copies[from].1[sign] += 1.0;
            copies[to].1[2 + sign] += 1.0;
            arcs.push((from, to, 1.0));
        }
        now.iter().for_each(|&at| ends[at] = events[at].ends.map(|node| place(node, &mut copies)));
    }
    let given = nodes.features.as_deref();
    let own = |node: usize| {
        given
            .into_iter()
            .flat_map(move |features| features.row(node))
            .map(|(j, value)| (COUNTS.len() + j, value))
    };
    let rows =
        copies.iter().map(|&(node, counts)| counts.into_iter().map(f64::ln_1p).enumerate().chain(own(node)));
    let mut features = Features::from_rows(COUNTS.len() + given.map_or(0, Features::width), rows)?;
    if given.is_none_or(|own| !own.names().is_empty()) {
        features = features.with_names(
            COUNTS.into_iter().chain(given.iter().flat_map(|own| own.names()).map(String::as_str)),
        )?;
    }
    Ok(TaskGraph {
        graph: GraphBuilder::new(Nodes::numbered(copies.len())?).directed(true).edges(arcs).build()?.value,
        features: Some(Cow::Owned(features)),
        scaling: if given.is_some() { Scaling::Standard } else { Scaling::None },
        // Counts that were measured over all snapshots would carry the future into each.
        sample: Some(Features::from_rows(
            COUNTS.len() + given.map_or(0, Features::width),
            (0..nodes.graph.node_count()).map(own),
        )?),
        reading: Some(Csr::from_rows(copies.len(), ends.into_iter().flatten().map(|copy| [(copy, 1.0)]))),
        groups: Some(events.iter().map(|event| event.snapshot as usize).collect()),
    })
}
