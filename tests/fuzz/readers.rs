//! Every reader, behind one function that takes a file's bytes. `target.rs` hands it to the fuzzer, and the library's
//! tests run it on the seeds, so that it keeps up with the readers.

use std::fs;
use std::path::{Path, PathBuf};

use spectral_gcn::io::{self, GraphOptions, SignalOptions};
use spectral_gcn::nn::Settings;
use spectral_gcn::{Laplacian, Nodes, Resources, Result};

/// So small a limit lets the fuzzer reach the refusals.
const MAX_MEMORY: u64 = 16 << 20;

/// A line of `cases.txt`: a reader, and a seed under `tests/fixtures` that it accepts.
pub struct Case {
    reader: String,
    folder: tempfile::TempDir,
    /// Where the bytes are put, under the seed's name.
    file: PathBuf,
}

impl Case {
    /// Makes a scratch folder. If the seed belongs to a data set, that gets whole copies of its siblings.
    pub fn new(reader: &str, seed: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if reader == "dataset" {
            for sibling in fs::read_dir(seed.parent().unwrap()).unwrap().flatten() {
                fs::copy(sibling.path(), folder.path().join(sibling.file_name())).unwrap();
            }
        }
        let file = folder.path().join(seed.file_name().unwrap());
        Self { reader: reader.into(), folder, file }
    }

    /// Reads the `bytes`. The bits of `variant` switch options on, and 0 is the defaults.
    pub fn read(&self, bytes: &[u8], variant: usize) -> Result<()> {
        let file = &self.file;
        fs::write(file, bytes).unwrap();
        let resources = Resources::default().with_max_memory(MAX_MEMORY);
        let is_set = |bit: u32| variant >> bit & 1 == 1;

        let mut graph = GraphOptions::default();
        graph.resources = resources.clone();
        graph.directed = is_set(0).then_some(is_set(1));
        graph.largest_component = is_set(2);
        graph.unweighted = is_set(3);
        let mut table = SignalOptions::default();
        table.resources = resources.clone();
        table.header = is_set(0).then_some(is_set(1));
        table.transpose = is_set(2);
        table.allow_missing = is_set(3);

        let nodes = &Nodes::new(["a", "b", "c", "d"])?;
        match self.reader.as_str() {
            "graph" => io::read_dataset_with(file, &graph).map(drop),
            "dataset" => io::read_dataset_with(self.folder.path(), &graph).map(drop),
            "nodes" => {
                graph.nodes = Some(file.clone());
                io::read_dataset_with("tests/fixtures/formats/g.csv", &graph).map(drop)
            }
            "signals" if is_set(4) => {
                io::read_signals_with::<spectral_gcn::faer::c64>(file, nodes, &table).map(drop)
            }
            "signals" => io::read_signals_with::<f64>(file, nodes, &table).map(drop),
            "points" => io::read_points_with(file, &table).map(drop),
            "features" if is_set(4) => io::read_samples_with(file, nodes, &table).map(drop),
            "features" => io::read_features_with(file, nodes, &table).map(drop),
            "labels" => io::read_labels_with(file, nodes, &table).map(drop),
            "targets" => io::read_targets_with(file, nodes, &table).map(drop),
            "pairs" => io::read_pairs_with(file, nodes, &table).map(drop),
            "matrix" => io::read_matrix_with(file, &graph).map(drop),
            "splits" => io::read_splits_with(file, nodes, &table).map(drop),
            "gains" => io::read_gains_with(file, &resources).map(drop),
            "coefficients" => io::read_coefficients_with(file, &resources).map(drop),
            "model" => io::read_model_within(file, &Settings::default(), &resources).map(drop),
            "basis" => {
                let laplacian = io::read_graph("data/karate.csv")?.laplacian(Laplacian::Combinatorial);
                io::read_basis_with(file, &laplacian, &resources).map(drop)
            }
            other => panic!("there is no reader {other}"),
        }
    }
}
