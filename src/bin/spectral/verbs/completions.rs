//! `spectral completions`

use std::io::Write;

use clap_complete::Shell;

use crate::{Result, help};

/// Print the script that lets a shell complete verbs and flags
///
/// For bash, add this line to ~/.bashrc: source <(spectral completions bash)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral completions bash")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(&self) -> Result {
        // The generator panics if its writer fails, as a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut help::command(), "spectral", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}
