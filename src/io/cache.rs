//! Puts a published data set in the cache.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::GraphOptions;
use super::datasets::catalogue::Published;
use super::files::atomic::check_writable_folder;
use super::files::download::{Client, DownloadOptions};
use super::read::read_dataset_with;
use crate::error::{Error, Result};
use crate::resources::Resources;

/// Fetches a data set unless the cache has it, and returns its folder. The folder appears only once all
/// files have arrived and have been read, so a failure leaves the cache as it was.
pub fn download(dataset: &Published, options: &DownloadOptions) -> Result<PathBuf> {
    let folder = dataset.folder()?;
    if folder.is_dir() && !options.force {
        return Ok(folder);
    }
    let client = Client::new(options)?;
    // The files are staged inside the cache, so that one rename puts them all in place.
    let unwritable = |error| Error::io(&folder, error);
    let cache = folder.parent().unwrap_or(&folder);
    check_writable_folder(cache)?;
    let mut files = Vec::new();
    for address in &dataset.addresses {
        let name = address.rsplit('/').next().unwrap_or_default();
        files.push((name, client.fetch(address, name)?));
    }

    fs::create_dir_all(cache).map_err(unwritable)?;
    let scratch = tempfile::Builder::new().prefix(".partial-").tempdir_in(cache).map_err(unwritable)?;
    let staged = scratch.path().join(folder.file_name().unwrap_or_default());
    fs::create_dir(&staged).map_err(unwritable)?;
    for (name, bytes) in files {
        fs::write(staged.join(name), bytes).map_err(unwritable)?;
    }
    check_readable(dataset, &staged, scratch.path(), &options.resources)?;

    if folder.is_dir() {
        // The former copy is deleted along with the scratch folder.
        fs::rename(&folder, scratch.path().join(".former")).map_err(unwritable)?;
    }
    fs::rename(staged, &folder).map_err(unwritable)?;
    Ok(folder)
}

/// Fails unless the folder `staged` can be read as a data set. The message leaves out the path of `scratch`,
/// which is gone by the time that the user reads it.
fn check_readable(dataset: &Published, staged: &Path, scratch: &Path, resources: &Resources) -> Result<()> {
    let options = GraphOptions { resources: resources.clone(), ..GraphOptions::default() };
    match read_dataset_with(staged, &options) {
        Ok(_) => Ok(()),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => {
            let cause = error.message().replace(&format!("{}{MAIN_SEPARATOR}", scratch.display()), "");
            let name = &dataset.name;
            Err(Error::Invalid(format!("what the server sent is not {name}, and is not kept: {cause}")))
        }
    }
}
