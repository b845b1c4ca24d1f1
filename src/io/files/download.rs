//! Fetches a data set into the cache. Nothing else uses the network.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::input::read_all;
use crate::error::{Error, Result};
use crate::io::{GraphOptions, Published, read_dataset_with};
use crate::resources::Resources;

/// How to download.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DownloadOptions {
    /// What replaces each address's scheme and host, such as `https://mirror.example/data`.
    pub mirror: Option<String>,
    /// How long a server may stay silent; 30 seconds by default.
    pub timeout: Duration,
    /// How often a file is asked for again after a fault that may pass; 3 by default.
    pub retries: u32,
    /// Fetches a data set even if the cache has it.
    pub force: bool,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Default for DownloadOptions {
    fn default() -> Self {
        Self {
            mirror: None,
            timeout: Duration::from_secs(30),
            retries: 3,
            force: false,
            resources: Resources::default(),
        }
    }
}

/// Fetches a data set unless the cache has it, and returns its folder. The folder appears only once all
/// files have arrived and have been read, so a failure leaves the cache as it was.
pub fn download(dataset: &Published, options: &DownloadOptions) -> Result<PathBuf> {
    let folder = dataset.folder()?;
    if folder.is_dir() && !options.force {
        return Ok(folder);
    }
    // ring builds in a fraction of the time of rustls's other provider. A program that has chosen one keeps it.
    #[allow(deprecated)]
    rustls::crypto::ring::default_provider().install_default().ok();
    let limit = Some(options.timeout);
    let config = ureq::Agent::config_builder()
        .timeout_resolve(limit)
        .timeout_connect(limit)
        .timeout_per_read(limit)
        .timeout_per_write(limit);
    let agent: ureq::Agent =
        config.user_agent(concat!("spectral/", env!("CARGO_PKG_VERSION"))).build().into();
    let mut files = Vec::new();
    for address in &dataset.addresses {
        let (path, name) = (
            address.splitn(4, '/').last().unwrap_or_default(),
            address.rsplit('/').next().unwrap_or_default(),
        );
        let address = options
            .mirror
            .as_ref()
            .map_or(address.clone(), |mirror| format!("{}/{path}", mirror.trim_end_matches('/')));
        files.push((name, fetch(&agent, &address, name, options)?));
    }

    let (cache, unwritable) = (folder.parent().unwrap_or(&folder), |error| Error::io(&folder, error));
    fs::create_dir_all(cache).map_err(unwritable)?;
    let scratch = tempfile::Builder::new().prefix(".partial-").tempdir_in(cache).map_err(unwritable)?;
    let new = scratch.path().join(folder.file_name().unwrap_or_default());
    fs::create_dir(&new)
        .and_then(|()| files.into_iter().try_for_each(|(name, bytes)| fs::write(new.join(name), bytes)))
        .map_err(unwritable)?;
    read_dataset_with(
        &new,
        &GraphOptions { resources: options.resources.clone(), ..GraphOptions::default() },
    )
    .map_err(|error| {
        let cause = error
            .to_string()
            .replace(&format!("{}{}", scratch.path().display(), std::path::MAIN_SEPARATOR), "");
        Error::Invalid(format!("what the server sent is not {}, and is not kept: {cause}", dataset.name))
    })?;
    if folder.is_dir() {
        fs::rename(&folder, scratch.path().join(".former")).map_err(unwritable)?;
    }
    fs::rename(new, &folder).map_err(unwritable)?;
    Ok(folder)
}

fn fetch(agent: &ureq::Agent, address: &str, name: &str, options: &DownloadOptions) -> Result<Vec<u8>> {
    let mut attempt = 0;
    loop {
        let (cause, may_pass) = match agent.get(address).call() {
            Ok(response) => {
                let size = response.body().content_length().unwrap_or(0) as usize;
                let body = Counted {
                    inner: response.into_body().into_reader(),
                    done: 0,
                    size,
                    name,
                    resources: &options.resources,
                };
                match read_all(Path::new(address), body, size, &options.resources) {
                    Err(Error::Input { .. } | Error::Io { .. }) => {
                        ("the transfer broke off or timed out".into(), true)
                    }
                    other => return other,
                }
            }
            Err(ureq::Error::StatusCode(code)) => {
                (format!("the server answers {code}"), code >= 500 || code == 408 || code == 429)
            }
            Err(error) => {
                (error.to_string(), !matches!(error, ureq::Error::BadUri(_) | ureq::Error::Http(_)))
            }
        };
        if !may_pass || attempt == options.retries {
            return Err(Error::Invalid(format!("{address}: {cause}; try again later, or give --mirror")));
        }
        std::thread::sleep(Duration::from_millis(250 << attempt.min(6)));
        attempt += 1;
    }
}

/// Reports how much of a body has arrived.
struct Counted<'a, R> {
    inner: R,
    done: usize,
    size: usize,
    name: &'a str,
    resources: &'a Resources,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.inner.read(buffer).inspect(|count| {
            self.done += count;
            self.resources.report(self.name, self.done as f64 / self.size.max(1) as f64);
        })
    }
}
