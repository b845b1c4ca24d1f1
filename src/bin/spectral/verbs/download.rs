//! `spectral download`

use std::time::Duration;

use spectral_gcn::io::{Cell, DownloadOptions, Published, Table, download};

use crate::Result;
use crate::context::Context;

/// Fetch a standard data set into the cache, where every verb then finds it by name
///
/// The cache is the folder SPECTRAL_CACHE, or else "spectral" in the user's cache folder.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral download --list")]
pub struct Args {
    /// Such as cora, or tu:NAME for any set of the TU collection
    #[arg(required_unless_present = "list", value_name = "NAME")]
    names: Vec<String>,
    /// List the names, and where each is fetched from
    #[arg(long, conflicts_with = "names")]
    list: bool,
    /// What replaces each address's scheme and host
    #[arg(long, value_name = "URL", env = "SPECTRAL_MIRROR")]
    mirror: Option<String>,
    /// How long a server may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// How often to ask again for a file after a fault that may pass
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
    /// Fetch it even if the cache has it
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output_of_text()?;
        if self.list {
            let sets = Published::all();
            let addresses: Vec<String> = sets.iter().map(|set| set.addresses[0].clone()).collect();
            return context.emit(&table(&sets, "address", &addresses));
        }
        // Every name is checked before anything is fetched.
        let mut sets = Vec::new();
        for name in &self.names {
            sets.push(Published::named(name)?);
        }
        let options = self.options(context);
        let mut folders = Vec::new();
        for set in &sets {
            folders.push(download(set, &options)?.display().to_string());
        }
        context.emit(&table(&sets, "folder", &folders))
    }

    fn options(&self, context: &Context) -> DownloadOptions {
        let mut options = DownloadOptions::default();
        options.mirror = self.mirror.clone().filter(|mirror| !mirror.is_empty());
        options.timeout = Duration::from_secs(self.timeout.into());
        options.retries = self.retries;
        options.force = self.force;
        options.resources = context.resources();
        options
    }
}

/// Each data set's name and, under the `heading`, where it is.
fn table<'a>(sets: &'a [Published], heading: &'static str, places: &'a [String]) -> Table<'a> {
    Table::new(["name", heading], sets.len(), move |i, row| {
        row.push(Cell::Text(sets[i].name.as_str().into()));
        row.push(Cell::Text(places[i].as_str().into()));
    })
}
