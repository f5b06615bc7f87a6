"""Homes and the internet between them, as network namespaces that have no route out.

A machine is a namespace, and `with machine:` moves this thread into it. Sockets, threads and
processes stay in the namespace where they were made.
"""

import ctypes
import os
import re
import subprocess
import time
from pathlib import Path

CLONE_NEWNET = 0x40000000
INTERNET = "11.22.33"
"""miniupnpd maps nothing while its outside address is a reserved one, as those for examples are."""
ROUTER = """
table inet filter {
    chain input { type filter hook input priority 0; iifname wan ct state new jump strangers; }
    chain forward {
        type filter hook forward priority 0
        iifname lan accept
        ct state established,related accept
        jump miniupnpd
        jump strangers
    }
    chain strangers { meta l4proto { tcp, udp } reject with icmpx no-route; }
    chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
    chain postrouting {
        type nat hook postrouting priority 100
        jump postrouting_miniupnpd
        meta nfproto ipv4 oifname wan masquerade
    }
    chain miniupnpd {}
    chain prerouting_miniupnpd {}
    chain postrouting_miniupnpd {}
}
"""
"""A home's router. It says no where a real one is silent, so that no test waits for a timeout."""
MINIUPNPD = """
ext_ifname=wan
listening_ip=lan
uuid=00000000-0000-0000-0000-000000000001
secure_mode=yes
min_lifetime=1
enable_upnp={upnp}
enable_natpmp={pcp}
{rule} 0-65535 0.0.0.0/0 0-65535
"""


def _libc(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), name)


def _current():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


class Machine:
    def __init__(self, cleanup):
        self._cleanup, self._outer = cleanup, [_current()]
        _libc("unshare", CLONE_NEWNET)
        self._namespace = _current()
        cleanup.callback(os.close, self._namespace)
        for key, value in [("ipv6/conf/default/accept_dad", 0), ("ipv4/icmp_ratelimit", 0)]:
            Path("/proc/sys/net", key).write_text(str(value))
        self.__exit__()
        self.ip("link set lo up")

    def __enter__(self):
        self._outer.append(_current())
        _libc("setns", self._namespace, CLONE_NEWNET)
        return self

    def __exit__(self, *error):
        _libc("setns", outer := self._outer.pop(), CLONE_NEWNET)
        os.close(outer)

    def run(self, command, text=""):
        with self:
            return subprocess.check_output(command.split(), input=text, text=True, timeout=60)

    def ip(self, *lines):
        self.run("ip -batch -", "\n".join(lines))

    def plug(self, name, into, *addresses):
        """Add an interface on another machine's network, with that machine as the default route."""
        there, far = f"/proc/{os.getpid()}/fd/{into._namespace}", f"port{self._namespace}"
        self.ip(
            f"link add name {name} type veth peer name {far} netns {there}",
            *(f"address add {each} dev {name}" for each in addresses),
            f"link set {name} up",
        )
        into.ip(f"link set {far} master lan up")
        gateways = [into.gateways[":" in each] for each in addresses]
        self.ip(*(f"route add default via {each} dev {name}" for each in gateways))
        return self


class Network(Machine):
    """A machine that forwards, with a bridge for others to plug into."""

    def __init__(self, cleanup, ipv4, ipv6):
        super().__init__(cleanup)
        self.gateways = f"{ipv4}.1", "fe80::1"
        self.ip(
            "link add name lan type bridge mcast_snooping 0",
            "link set lan addrgenmode none",
            *(
                f"address add {each} dev lan"
                for each in (f"{ipv4}.1/24", "fe80::1/64", f"{ipv6}::1/64")
            ),
            "link set lan up",
        )
        with self:
            for key in ("ipv4/ip_forward", "ipv6/conf/all/forwarding"):
                Path("/proc/sys/net", key).write_text("1")


class Home(Network):
    """A router. Every home uses 192.168.1.x, as most real ones do."""

    def __init__(self, internet, number, folder, *, shared=False):
        cleanup, self._prefix = internet._cleanup, f"3abc:{number}"
        super().__init__(cleanup, "192.168.1", self._prefix)
        self.public, self._daemon = f"{INTERNET}.{number}", None
        self._files = folder / str(number)
        self.run("nft -f -", ROUTER)
        if shared:
            provider = Network(cleanup, "100.64.0", "fd00")
            provider.plug("wan", internet, f"{self.public}/24").run("nft -f -", ROUTER)
            self.plug("wan", provider, "100.64.0.2/24")
        else:
            self.plug("wan", internet, f"{self.public}/24", f"3abc::{number}/64")
            internet.ip(f"route add {self._prefix}::/64 via 3abc::{number}")
        cleanup.callback(self.stop_miniupnpd)

    def computer(self, number=20, *, ipv4=True, ipv6=False):
        addresses = [f"192.168.1.{number}/24"] * ipv4 + [f"{self._prefix}::{number}/64"] * ipv6
        return Machine(self._cleanup).plug("eth0", self, *addresses)

    def start_miniupnpd(self, *, upnp=True, pcp=True, allows=True):
        """Start it once a computer is plugged in, so that the bridge is up."""
        words = {True: "yes", False: "no"}
        config, log = self._files.with_suffix(".conf"), self._files.with_suffix(".log")
        rule = "allow" if allows else "deny"
        config.write_text(MINIUPNPD.format(upnp=words[upnp], pcp=words[pcp], rule=rule))
        command = ["miniupnpd", "-d", "-f", config, "-P", self._files.with_suffix(".pid")]
        with self, log.open("w") as file:
            self._daemon = subprocess.Popen(command, stdout=file, stderr=file)
        last = "Listening for NAT-PMP" if pcp else "HTTP IPv6 address"
        wait_for(lambda: last in log.read_text() or self._daemon.poll() is not None)
        assert self._daemon.poll() is None, log.read_text()

    def stop_miniupnpd(self):
        """It forgets its mappings, as a router that restarts does."""
        if self._daemon:
            self._daemon.kill()
            self._daemon.wait()
            self._files.with_suffix(".pid").unlink(missing_ok=True)
            self.run("nft -f -", f"flush ruleset\n{ROUTER}")

    def mappings(self):
        """Return the ports that nftables lets in, once for each protocol and address family."""
        rules = self.run("nft list chain inet filter miniupnpd")
        return sorted(map(int, re.findall(r"dport (\d+)", rules)))


def wait_for(condition, step=lambda: None, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end
        step()
        time.sleep(0.01)
    return result
