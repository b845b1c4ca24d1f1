//! Tests of the library's public interface. They share one binary, because linking faer is slow.

mod basis_files;
mod canonical;
mod circuits;
mod closed_forms;
mod clustering;
mod damaged_files;
mod filters;
mod generators;
mod graded_cases;
mod graded_properties;
mod graph_files;
mod jobs;
mod label;
mod large_lowest;
mod layouts;
mod lowest;
mod magnetic_eigenmap;
mod matrices;
mod neighbours;
mod operators;
mod properties;
mod references;
mod sensors;
mod support;
mod surfaces;
mod training;
