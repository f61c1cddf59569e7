//! What a person is told while adding a domain, in the API and the dashboard alike.

use linnet_domain::{BrandedDomain, Host};

use crate::{Domains, Platform};

pub struct SetupStep {
    pub title: &'static str,
    pub text: String,
}

impl Domains {
    /// What to know before a host is verified. `None` once it has been.
    pub fn warning(&self, domain: &BrandedDomain) -> Option<String> {
        let host = &domain.host;
        domain.verified_at.is_none().then(|| {
            format!(
                "Verify {host} only if it is for short links alone, and not your website. \
                Once it is verified, no link may lead to it. That is for good as soon as it has \
                a link of its own."
            )
        })
    }

    /// What remains after verifying, for the place where this deployment runs.
    pub fn setup_steps(&self, host: &Host) -> [SetupStep; 2] {
        let (certificate, destination) = match self.policy.platform {
            Platform::Aws => (
                format!(
                    "Whoever runs this Linnet gets an ACM certificate in us-east-1 that also covers \
                    {host}, then updates the stack with that CertificateArn, and {host} at the end \
                    of DomainNames."
                ),
                "the stack's DistributionDomainName, which ends in cloudfront.net",
            ),
            Platform::Machine => (
                format!(
                    "Whoever runs this Linnet adds {host}, with an HTTPS certificate, to the web \
                    server in front of it, such as Caddy or nginx."
                ),
                "the name of that web server",
            ),
        };
        let record = format!(
            "At your DNS provider, add a CNAME record from {host} to {destination}. For a domain \
            with nothing before it, such as example.com, use your provider's ALIAS record."
        );
        [
            SetupStep { title: "Get it a certificate", text: certificate },
            SetupStep { title: "Point it here", text: record },
        ]
    }
}
