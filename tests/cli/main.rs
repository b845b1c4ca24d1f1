//! Tests that drive the real binary, as a user would.

mod accounts;
mod clustering;
mod datasets;
mod edge_lists;
mod experiments;
mod feature_tables;
mod filter;
mod formats;
mod generations;
mod help;
mod jobs;
mod label;
mod matrix_files;
mod messages;
mod output;
mod points_and_flows;
mod regression;
mod scores;
mod sensors;
mod signals;
mod support;
mod tasks;
mod training;
mod verbs;
mod walk_throughs;
