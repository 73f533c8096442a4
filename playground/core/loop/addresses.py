"""Which URLs and addresses a request may go to."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from playground.core.phrases import InputError, Phrase, _

# "private" adds loopback and private networks to the public internet.
Reach = Literal["public", "private"]

# Cloud metadata services that live outside the link-local ranges.
_METADATA = frozenset(map(ipaddress.ip_address, ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")))
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Network:
    """Where one person's requests may go. With no reach, nowhere."""

    reach: Reach | None = "public"
    # Private sites that are allowed all the same.
    allowed: frozenset[str] = frozenset()

    def reach_for(self, url: str) -> Reach:
        if self.reach is None:
            raise InputError(_("A learner can use only the Simulator, and no tool that reaches the network."))
        return "private" if site_of(url) in self.allowed else self.reach


def site_of(url: str) -> str:
    """Scheme, host and port: what secrets and permissions are bound to."""
    found = re.match(r"https?://[^/?#]*", url.strip(), re.IGNORECASE)
    return found[0].lower() if found else ""


def refusal_for(host: str, reach: Reach) -> Phrase | None:
    """Why this IP address may not be connected to, if it may not."""
    address = ipaddress.ip_address(host.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_link_local or address.is_multicast or address in _METADATA:
        return _("The host is a link-local or metadata address, which is never contacted.")
    if reach == "public" and not address.is_global:
        return _("The host is on a private network, which members reach only if an admin allows it.")
    return None


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in parts.netloc:
        raise InputError(_("Enter a URL that starts with http:// or https:// and names a host."))
    if "@" in parts.netloc:
        raise InputError(_("Keep passwords out of the URL. Put them in a header, where they are encrypted."))
