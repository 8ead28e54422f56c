"""The addresses at which a class can reach this server. No other host is contacted to find them."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

# Containers, virtual machines and VPNs, which a phone in the room is seldom on.
_VIRTUAL = (
    *("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox"),
    *("podman", "cni", "lxc", "lxd", "tun", "utun", "tap", "wg", "tailscale", "zt", "ppp"),
)


def addresses_of(listening: IPv4Address | IPv6Address) -> list[str]:
    """As hosts of a URL, the likeliest first."""
    found = _interface_addresses(listening.version) if listening.is_unspecified else [listening]
    usable = (one for one in found if not (one.is_loopback or one.is_link_local))
    return list(dict.fromkeys(f"[{one}]" if one.version == 6 else str(one) for one in usable))


def _interface_addresses(version: int) -> list[IPv4Address | IPv6Address]:
    import psutil

    family = socket.AF_INET6 if version == 6 else socket.AF_INET
    interfaces = psutil.net_if_addrs()
    running = [name for name, state in psutil.net_if_stats().items() if state.isup]
    running.sort(key=lambda name: name.lower().startswith(_VIRTUAL))
    return [
        ip_address(entry.address)
        for name in running
        for entry in interfaces.get(name, [])
        if entry.family == family
    ]
