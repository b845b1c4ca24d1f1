//! Fetches files over HTTP. Nothing else uses the network.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::budget::Budget;
use super::input::read_all;
use crate::error::{Error, Result};
use crate::option::OptionName;
use crate::resources::Resources;

const MIRROR: OptionName = OptionName("mirror");

/// The pause before the first retry. It doubles with each further one (exponential backoff), at most
/// `MAX_DOUBLINGS` times, which makes 16 seconds. Both are judgements.
const FIRST_PAUSE_MILLISECONDS: u64 = 250;
const MAX_DOUBLINGS: u32 = 6;

/// The environment variables that name a proxy, in the order in which the client tries them.
const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// How to download.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DownloadOptions {
    /// What replaces each address's scheme and host, such as `https://mirror.example/data`.
    pub mirror: Option<String>,
    /// How long a server may stay silent; 30 seconds by default.
    pub timeout: Duration,
    /// How often a file is asked for again after a failure that may be temporary; 3 by default.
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

/// An HTTP client that follows the [`DownloadOptions`].
pub(in crate::io) struct Client<'a> {
    agent: ureq::Agent,
    options: &'a DownloadOptions,
}

/// How one request for a file ended.
enum Attempt {
    Fetched(Vec<u8>),
    Failed {
        cause: String,
        is_temporary: bool,
    },
    /// The server's certificate was not accepted, for this reason.
    Untrusted(String),
}

impl<'a> Client<'a> {
    pub fn new(options: &'a DownloadOptions) -> Result<Self> {
        check_proxy()?;
        // ring builds in a fraction of the time of rustls's other provider. A program that has chosen one keeps it.
        #[allow(deprecated)]
        rustls::crypto::ring::default_provider().install_default().ok();
        let timeout = Some(options.timeout);
        let config = ureq::Agent::config_builder()
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout)
            .tls_config(TlsConfig::builder().root_certs(trusted_roots()).build())
            .user_agent(concat!("spectral/", env!("CARGO_PKG_VERSION")))
            .build();
        Ok(Self { agent: config.into(), options })
    }

    /// Fetches a file, and tries again after a temporary failure. Progress is reported under its `name`.
    pub fn fetch(&self, address: &str, name: &str) -> Result<Vec<u8>> {
        let address = self.mirrored(address);
        let mut retries = 0;
        loop {
            match self.request(&address, name)? {
                Attempt::Fetched(bytes) => return Ok(bytes),
                Attempt::Failed { is_temporary: true, .. } if retries < self.options.retries => {}
                Attempt::Untrusted(cause) => {
                    return Err(Error::Invalid(format!(
                        "{address}: {cause}; if a private authority signs it, add that to the system's trust \
                         store, or name its certificate in SSL_CERT_FILE"
                    )));
                }
                Attempt::Failed { cause, .. } => {
                    let message = format!("{address}: {cause}; try again later, or give {MIRROR}");
                    return Err(Error::Invalid(message));
                }
            }
            std::thread::sleep(Duration::from_millis(FIRST_PAUSE_MILLISECONDS << retries.min(MAX_DOUBLINGS)));
            retries += 1;
        }
    }

    /// The address with the mirror, if there is one, in place of its scheme and host.
    fn mirrored(&self, address: &str) -> String {
        let Some(mirror) = &self.options.mirror else { return address.into() };
        // The path is what follows the third slash of `https://host/path`.
        let path = address.splitn(4, '/').last().unwrap_or_default();
        format!("{}/{path}", mirror.trim_end_matches('/'))
    }

    /// Asks for a file once. Only a lack of memory and cancellation are errors here.
    fn request(&self, address: &str, name: &str) -> Result<Attempt> {
        let response = match self.agent.get(address).call() {
            Ok(response) => response,
            Err(error) => return Ok(failed_request(&error)),
        };
        let resources = &self.options.resources;
        let size = response.body().content_length().unwrap_or(0) as usize;
        let mut body = ProgressReader {
            body: &mut response.into_body().into_reader(),
            received: 0,
            size,
            name,
            resources,
            is_cancelled: false,
        };
        let path = Path::new(address);
        match read_all(path, &mut body, size, &Budget::new(path, resources)) {
            Ok(bytes) => Ok(Attempt::Fetched(bytes)),
            Err(_) if body.is_cancelled => Err(Error::Cancelled),
            Err(Error::Input { .. } | Error::Io { .. }) => Ok(Attempt::Failed {
                cause: "the transfer broke off or timed out".into(),
                is_temporary: true,
            }),
            Err(error) => Err(error),
        }
    }
}

/// The authorities of the system's trust store, or of `SSL_CERT_FILE` and `SSL_CERT_DIR`. A system that has none, as
/// a bare container, gets Mozilla's.
fn trusted_roots() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = found.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    if roots.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&roots) }
}

/// Fails if the environment names a proxy, but none that can be used. The client would go direct.
fn check_proxy() -> Result<()> {
    let is_switched_off =
        ["NO_PROXY", "no_proxy"].iter().any(|name| std::env::var(name).is_ok_and(|hosts| hosts == "*"));
    if is_switched_off || ureq::Proxy::try_from_env().is_some() {
        return Ok(());
    }
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match PROXY_VARIABLES.into_iter().find(is_set) {
        // The value is not shown, since it may hold a password.
        Some(name) => Err(Error::Invalid(format!(
            "{name} names no proxy that can be used; write it as http://HOST:PORT or socks5://HOST:PORT, or unset it"
        ))),
        None => Ok(()),
    }
}

/// The error of TLS behind a failed request, if there is one.
fn tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}

/// Says why a request got no file, and whether asking again may help.
fn failed_request(error: &ureq::Error) -> Attempt {
    if let Some(cause @ rustls::Error::InvalidCertificate(_)) = tls_error(error) {
        return Attempt::Untrusted(cause.to_string());
    }
    match error {
        ureq::Error::StatusCode(code) => Attempt::Failed {
            cause: format!("the server answers {code}"),
            // Request Timeout, Too Many Requests, and all errors of the server itself.
            is_temporary: matches!(code, 408 | 429 | 500..),
        },
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            Attempt::Failed { cause: error.to_string(), is_temporary: false }
        }
        _ => Attempt::Failed { cause: error.to_string(), is_temporary: true },
    }
}

/// Reads a response's body, and reports how much of it has arrived.
struct ProgressReader<'a> {
    body: &'a mut dyn Read,
    received: usize,
    /// The length that the server declared, or 0.
    size: usize,
    name: &'a str,
    resources: &'a Resources,
    /// Whether reading failed because the work was cancelled, and not because of the network.
    is_cancelled: bool,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.body.read(buffer)?;
        self.received += count;
        if let Err(cancelled) =
            self.resources.report(self.name, self.received as f64 / self.size.max(1) as f64)
        {
            self.is_cancelled = true;
            return Err(io::Error::other(cancelled));
        }
        Ok(count)
    }
}
