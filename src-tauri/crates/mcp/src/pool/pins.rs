//! Reviewing a server's changed tools, and updating its package.

use std::sync::Arc;

use berth_config::Target;
use berth_protocol::{ConfigError, PinError, Problem, ServerError, ToolReview};

use super::Pool;
use super::cache::Listing;
use super::server::Server;

impl Pool {
    /// It goes by the last list that the server gave, and starts nothing.
    pub fn tool_review(&self, id: &str) -> Result<ToolReview, ServerError> {
        let server = self.server(id)?;
        let listing = server.inner.lock().listing.clone();
        Ok(listing.map(|listing| listing.tools.review(server.launch())).unwrap_or_default())
    }

    pub fn accept_tools(&self, id: &str, seal: &str) -> Result<(), Problem> {
        let server = self.server(id)?;
        let listing = server.inner.lock().listing.clone().filter(|listing| listing.tools.seal() == seal);
        let listing = listing.ok_or_else(|| ConfigError::TrustAnswerStale { name: id.to_owned() })?;
        listing.tools.accept(server.launch())?;
        server.compare_again();
        Ok(())
    }

    /// Keeps the package's newest version from now on, and gives it. If it replaces another, the server is
    /// started again, so that its changed tools can be reviewed at once.
    pub async fn update_package(&self, id: &str) -> Result<String, ServerError> {
        let server = self.server(id)?;
        let pins = server.launch().pins();
        let (Target::Stdio(target), Some(package), true) =
            (server.launch().target(), &pins.package, pins.keeps_version)
        else {
            return Err(PinError::PackageNotKept { server: id.to_owned() }.into());
        };
        // A damaged record is replaced.
        let before = pins.version().ok().flatten();
        let version = crate::packages::keep_newest(pins, package, target, &server.dialer.log).await?;
        if before.is_some_and(|before| before != version) {
            server.restart();
            server.connection().await?;
        }
        Ok(version)
    }
}

impl Server {
    pub(super) fn cached_listing(&self) -> Option<Arc<Listing>> {
        self.listing_file().load().map(|listing| listing.compared(self.launch()))
    }

    /// Takes up an acceptance, which may have come from another process.
    pub(super) fn compare_again(&self) {
        let mut inner = self.inner.lock();
        if let Some(listing) = inner.listing.clone().filter(|listing| listing.tools.unseen().next().is_some())
        {
            inner.set_listing(Some(Listing::clone(&listing).compared(self.launch())));
            self.shared.announce();
        }
    }

    /// The version is to be that of the day of approval, not that of the first call.
    pub(super) fn lacks_version(&self) -> bool {
        let pins = self.launch().pins();
        pins.keeps_version && !matches!(pins.version(), Ok(Some(_)))
    }
}

impl Listing {
    pub(super) fn compared(mut self, launch: &berth_config::Launch) -> Arc<Self> {
        self.tools.compare_with_pins(launch);
        Arc::new(self)
    }
}
