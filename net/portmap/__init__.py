"""Opening a server's ports on a home's router, when its host asks for that.

A *mapping* forwards an outside IPv4 port to this machine; for IPv6 it is a *pinhole* in the
firewall. Either has a *lease*, and ends unless it is renewed. A *router* here is one way of asking
for them: PCP, NAT-PMP or UPnP. The *outcome* is what the host is told.
"""
