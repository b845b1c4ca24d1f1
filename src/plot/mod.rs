//! Pictures of graphs, spectra and results, as SVG or PNG, and a report as one HTML page.
//!
//! ```
//! use spectral_gcn::plot::{Figure, Panel, Scene};
//! use spectral_gcn::{Laplacian, Spectrum, io};
//!
//! let graph = io::read_graph("karate")?;
//! let (scene, spectrum) = (Scene::new(&graph), Spectrum::full(&graph.laplacian(Laplacian::Normalized))?);
//! let fiedler = Panel::signal("The Fiedler vector", &scene, spectrum.eigenvectors().col(1))?;
//! assert!(Figure::new([Panel::spectrum(spectrum.eigenvalues()), fiedler]).to_svg().starts_with("<svg"));
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

// Sizes and offsets in these modules are in pixels unless they say otherwise, and are matters of taste.
mod chart;
mod colour;
mod colouring;
mod drawing;
mod figure;
mod lesson;
mod placer;
mod report;
mod scene;
mod svg;
mod text;

pub(crate) use colour::CLASS_COLOURS;
pub use colouring::Colouring;
pub use figure::{Figure, Panel, Size};
pub use report::{Report, ReportOptions};
pub use scene::Scene;
