//! Signals and features that stay in their `.npy` file, and results that are written a block of columns at a time.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use faer::{Mat, MatRef};

use super::signals::{SignalOptions, check_row_count, chosen_signals, default_name};
use crate::data::mapped::{MappedFeatures, MappedMatrix, Numbers};
use crate::error::{Error, Result, quoted};
use crate::filter::{FilterOptions, Propagation, Response};
use crate::graph::{Graph, LaplacianMatrix, Nodes, Operator};
use crate::io::array::npy;
use crate::io::files::mapping::{self, Scratch};
use crate::io::files::{BUFFER_BYTES, atomic};
use crate::linalg::Element;
use crate::linalg::recurrence::PANEL;
use crate::note::Note;
use crate::resources::Resources;

/// The chosen columns of the array at `path`, if it can be mapped and has a row for each of the `nodes`.
fn map_matrix(path: &Path, nodes: &Nodes, options: &SignalOptions) -> Result<Option<MappedMatrix>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mapping = mapping::map(path)?;
    // Whatever is wrong with a file is for the ordinary reader to say.
    let matrix =
        mapping.starts_with(npy::MAGIC).then(|| npy::mapped(&mapping, options.transpose).ok()?).flatten();
    let Some(matrix) = matrix else { return Ok(None) };
    check_row_count(path, [matrix.rows, matrix.width()], nodes)?;
    let chosen = chosen_signals(path, &Vec::from_iter((0..matrix.width()).map(default_name)), options)?;
    let column_starts = chosen.into_iter().map(|column| matrix.column_starts[column]).collect();
    Ok(Some(MappedMatrix { column_starts, ..matrix }))
}

/// The features in a `.npy` file of `float32` or `float64`, which stay there. Any other file gives `None`. What training
/// computes from them goes to files without names in the `scratch_folder`.
pub fn map_features(
    path: impl AsRef<Path>,
    nodes: &Nodes,
    scratch_folder: impl AsRef<Path>,
    options: &SignalOptions,
) -> Result<Option<MappedFeatures>> {
    let folder = scratch_folder.as_ref().to_owned();
    let map_scratch = Arc::new(move |bytes| Scratch::new(&folder)?.into_mapping(bytes));
    Ok(map_matrix(path.as_ref(), nodes, options)?.map(|matrix| MappedFeatures { matrix, map_scratch }))
}

/// Signals that stay in a `.npy` file. Results go to another in the same precision, a block of columns at a time, so the
/// memory depends on neither file's width.
///
/// ```no_run
/// use spectral_gcn::io::{self, MappedSignals};
/// use spectral_gcn::{FilterOptions, Laplacian, Response};
///
/// let graph = io::read_graph("web.sgraph")?;
/// let signals = MappedSignals::open("x.npy", graph.nodes(), &Default::default())?.expect("an array of floats");
/// let laplacian = graph.laplacian(Laplacian::Normalized);
/// signals.filter(&Response::heat(2.0), &laplacian, &FilterOptions::default(), "y.npy".as_ref())?;
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MappedSignals {
    path: PathBuf,
    nodes: Nodes,
    matrix: MappedMatrix,
}

/// From a block of signals to their results, with its part of the progress.
type Work<'a, T> = &'a mut dyn FnMut(MatRef<'_, T>, &Resources) -> Result<Mat<T>>;

impl MappedSignals {
    /// Maps an array of `float32` or `float64` with a row for each of the `nodes`. Any other file gives `None`.
    pub fn open(path: impl AsRef<Path>, nodes: &Nodes, options: &SignalOptions) -> Result<Option<Self>> {
        let path = path.as_ref();
        Ok(map_matrix(path, nodes, options)?.map(|matrix| Self {
            path: path.into(),
            nodes: nodes.clone(),
            matrix,
        }))
    }

    /// Writes what [`Response::apply_with`] gives to `output`, and returns its notes.
    pub fn filter(
        &self,
        response: &Response,
        laplacian: &LaplacianMatrix,
        options: &FilterOptions,
        output: &Path,
    ) -> Result<Vec<Note>> {
        if self.works_in_single_precision(laplacian.graph()) {
            self.filter_in::<f32>(response, laplacian, options, output)
        } else {
            self.filter_in::<f64>(response, laplacian, options, output)
        }
    }

    /// Writes what [`Graph::propagate`] gives to `output`.
    pub fn propagate(
        &self,
        graph: &Graph,
        operator: Operator,
        loop_weight: f64,
        hops: usize,
        resources: &Resources,
        output: &Path,
    ) -> Result<()> {
        if graph.areas().is_some() {
            return Err(Error::Invalid("signals on a mesh are propagated in memory".into()));
        }
        let graph = graph.with_loops(loop_weight)?;
        if self.works_in_single_precision(&graph) {
            self.propagate_in::<f32>(&graph, operator, hops, resources, output)
        } else {
            self.propagate_in::<f64>(&graph, operator, hops, resources, output)
        }
    }

    fn is_single(&self) -> bool {
        matches!(self.matrix.numbers, Numbers::Single(_))
    }

    /// Weights would have to be copied into single precision, and might not fit its range.
    fn works_in_single_precision(&self, graph: &Graph) -> bool {
        self.is_single() && graph.links().uniform() == Some(1.0)
    }

    /// How many signals are taken at once, if each needs so many `blocks` of T beside the matrix.
    fn block_width<T: Element<Double = f64>>(&self, blocks: usize, resources: &Resources) -> Result<usize> {
        let n = self.matrix.rows;
        let work = format!("one signal on {n} nodes");
        resources.room_for_up_to(
            PANEL.min(self.matrix.width()),
            Propagation::<T>::BYTES_PER_NODE * n,
            blocks * size_of::<T>() * n,
            &work,
        )
    }

    fn filter_in<T: Element<Double = f64>>(
        &self,
        response: &Response,
        laplacian: &LaplacianMatrix,
        options: &FilterOptions,
        output: &Path,
    ) -> Result<Vec<Note>> {
        // The input, the last two terms, and for each band its sum and its result.
        let bands = response.bands();
        let width = self.block_width::<T>(3 + 2 * bands, &options.resources)?;
        let filter = response.prepare_for::<T>(laplacian, false, Some(width), options)?;
        let mut notes = filter.notes().to_vec();
        if size_of::<T>() == size_of::<f32>() {
            notes.push(Note::remark(format!(
                "the work is in float32, whose rounding may leave an error of {:.0e}",
                filter.error()
            )));
        }
        let mut about_offset = None;
        self.write_results(
            width,
            bands,
            &options.resources,
            output,
            &mut |signals: MatRef<'_, T>, resources| {
                let in_double =
                    |j: usize| Mat::from_fn(signals.nrows(), 1, |i, _| signals[(i, j)].to_double());
                if about_offset.is_none() {
                    about_offset = (0..signals.ncols())
                        .find_map(|j| laplacian.warning_about_offset(in_double(j).as_ref()));
                }
                Ok(filter.apply_within(signals, resources)?.tell(&mut notes))
            },
        )?;
        notes.extend(about_offset);
        notes.dedup();
        Ok(notes)
    }

    fn propagate_in<T: Element<Double = f64>>(
        &self,
        graph: &Graph,
        operator: Operator,
        hops: usize,
        resources: &Resources,
        output: &Path,
    ) -> Result<()> {
        // The input, the last two powers, and the result.
        let width = self.block_width::<T>(4, resources)?;
        let matrix = Propagation::<T>::new(graph, operator, hops, width)?;
        self.write_results(width, 1, resources, output, &mut |signals, resources| {
            matrix.apply(hops, signals, resources)
        })
    }

    /// Does the `work` on `width` signals at a time, and writes the `bands` of each.
    fn write_results<T: Element<Double = f64>>(
        &self,
        width: usize,
        bands: usize,
        resources: &Resources,
        output: &Path,
        work: Work<'_, T>,
    ) -> Result<()> {
        let columns = self.matrix.width();
        let shape = [self.matrix.rows, columns * bands];
        let header = if self.is_single() {
            npy::header_bytes::<f32>("<f4", shape)
        } else {
            npy::header_bytes::<f64>("<f8", shape)
        };
        atomic::write_while(output, |file| {
            header.and_then(|header| file.write_all(&header)).map_err(|error| Error::io(output, error))?;
            for first in (0..columns).step_by(width) {
                let signals = self.matrix.columns::<T>(first, width.min(columns - first));
                self.check_finite(&signals)?;
                let share = first as f64 / columns as f64..(first + signals.ncols()) as f64 / columns as f64;
                let results = work(signals.as_ref(), &resources.for_part(share))?;
                (0..results.ncols())
                    .try_for_each(|j| self.write_column(file, results.col_as_slice(j), output))?;
            }
            Ok(())
        })
    }

    fn check_finite<T: Element<Double = f64>>(&self, signals: &Mat<T>) -> Result<()> {
        let not_finite =
            |j: usize| signals.col_as_slice(j).iter().position(|value| !value.to_double().is_finite());
        let Some(node) = (0..signals.ncols()).find_map(not_finite) else { return Ok(()) };
        Err(Error::input(
            &self.path,
            format!("a signal is NaN or infinite at node {}; fill it in", quoted(self.nodes.name(node))),
        ))
    }

    fn write_column<T: Element<Double = f64>>(
        &self,
        file: &mut dyn Write,
        column: &[T],
        output: &Path,
    ) -> Result<()> {
        let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(|error| Error::io(output, error));
        if !self.is_single() || size_of::<T>() == size_of::<f32>() {
            return write(bytemuck::cast_slice(column));
        }
        for part in column.chunks(BUFFER_BYTES) {
            let singles: Vec<f32> = part.iter().map(|value| value.to_double() as f32).collect();
            if singles.iter().any(|value| value.is_infinite()) {
                return Err(Error::Numerical(
                    "the result overflows float32; save the signals as float64".into(),
                ));
            }
            write(bytemuck::cast_slice(&singles))?;
        }
        Ok(())
    }
}
