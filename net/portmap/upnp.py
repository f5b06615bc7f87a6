"""UPnP's Internet Gateway Device, versions 1 and 2, through async-upnp-client."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from ipaddress import ip_address, ip_network
from socket import IPPROTO_TCP
from typing import Any
from urllib.parse import urlsplit

from aiohttp import ClientSession, ClientTimeout, TCPConnector
from async_upnp_client.client import UpnpRequester, UpnpService
from async_upnp_client.client_factory import UpnpFactory
from async_upnp_client.const import HttpRequest, HttpResponse
from async_upnp_client.exceptions import UpnpActionError, UpnpError
from async_upnp_client.search import SsdpSearchListener
from async_upnp_client.utils import CaseInsensitiveDict

from net.portmap.gateway import IPV4, Uplink
from net.portmap.router import NoAddressError, Router, TakenError

DEVICE = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"
"""What is searched for. A device of version 2 answers to it too."""
SEARCHES, SEARCH_WAIT = 3, 0.7
REQUEST_SECONDS = 4
DESCRIPTION_SECONDS = 10
LARGEST_ANSWER = 256 * 1024
DESCRIPTION = "Backcourt"
_CONFLICT, _ONLY_PERMANENT = 718, 725


async def find(link: Uplink) -> AsyncIterator[Router]:
    """Yield the gateway's services. A modem often has several, of which one is connected."""
    if not (location := await _search(link)):
        return
    async with asyncio.timeout(DESCRIPTION_SECONDS):
        factory = UpnpFactory(_Requester(link), non_strict=True)
        services = (await factory.async_create_device(location)).all_services
    for service in services:
        if link.family == IPV4 and service.has_action("AddPortMapping"):
            yield Mappings(service, link.own)
        elif link.family != IPV4 and service.has_action("AddPinhole"):
            yield Pinholes(service, link.own)


class Mappings:
    def __init__(self, service: UpnpService, own: str) -> None:
        self._service, self._own, self.outside = service, own, ""

    async def map(self, protocol: int, port: int, outside_port: int, lease: int) -> tuple[int, int]:
        told = await self._service.async_call_action("GetExternalIPAddress")
        self.outside = told.get("NewExternalIPAddress") or ""
        if not self.outside:  # miniupnpd hides an outside address that is a private one.
            raise NoAddressError
        entry = _entry(protocol, outside_port)
        if await self._is_anothers(entry, port):
            raise TakenError
        entry |= {
            "NewInternalPort": port,
            "NewInternalClient": self._own,
            "NewEnabled": True,
            "NewPortMappingDescription": DESCRIPTION,
        }
        try:
            await self._service.async_call_action("AddPortMapping", **entry, NewLeaseDuration=lease)
        except UpnpActionError as error:
            if error.error_code != _ONLY_PERMANENT:
                raise TakenError if error.error_code == _CONFLICT else error from None
            await self._service.async_call_action("AddPortMapping", **entry, NewLeaseDuration=0)
        return outside_port, lease

    async def unmap(self, protocol: int, port: int, outside_port: int) -> None:
        if not await self._is_anothers(entry := _entry(protocol, outside_port), port):
            await self._service.async_call_action("DeletePortMapping", **entry)

    async def _is_anothers(self, entry: dict[str, Any], port: int) -> bool:
        """Some routers would let one machine overwrite or delete another's mapping."""
        with suppress(UpnpError, KeyError):  # There is no such mapping, or no such action.
            found = await self._service.async_call_action("GetSpecificPortMappingEntry", **entry)
            return (found["NewInternalClient"], found["NewInternalPort"]) != (self._own, port)
        return False


class Pinholes:
    def __init__(self, service: UpnpService, own: str) -> None:
        self._service, self._own, self.outside = service, own, ""
        self._ids: dict[tuple[int, int], int] = {}

    async def map(self, protocol: int, port: int, outside_port: int, lease: int) -> tuple[int, int]:
        """Adding a pinhole again renews it."""
        added = await self._service.async_call_action(
            "AddPinhole",
            RemoteHost="",
            RemotePort=0,
            InternalClient=self._own,
            InternalPort=port,
            Protocol=int(protocol),
            LeaseTime=lease,
        )
        self._ids[protocol, port] = added["UniqueID"]
        return port, lease

    async def unmap(self, protocol: int, port: int, outside_port: int) -> None:
        await self._service.async_call_action("DeletePinhole", UniqueID=self._ids[protocol, port])


def _entry(protocol: int, outside_port: int) -> dict[str, Any]:
    name = "TCP" if protocol == IPPROTO_TCP else "UDP"
    return {"NewRemoteHost": "", "NewExternalPort": outside_port, "NewProtocol": name}


async def _search(link: Uplink) -> str | None:
    """Return the URL of the gateway's description. No answer can send this machine elsewhere."""
    found: asyncio.Queue[str] = asyncio.Queue()

    def heard(headers: CaseInsensitiveDict) -> None:
        with suppress(ValueError, KeyError):
            sender, location = headers["_host"].partition("%")[0], headers["location"]
            host = ip_address((urlsplit(location).hostname or "").partition("%")[0])
            # Over IPv6, a router answers from its link-local address, and may name its global one.
            beside = link.family != IPV4 and host in ip_network((link.own, 64), strict=False)
            if link.gateway in (None, sender) and (str(host) == sender or beside):
                found.put_nowait(location)

    source = (link.own, 0) if link.family == IPV4 else ("::", 0, 0, link.interface)
    listener = SsdpSearchListener(callback=heard, source=source, timeout=1, search_target=DEVICE)
    await listener.async_start()
    try:
        for _ in range(SEARCHES):
            listener.async_search()
            with suppress(TimeoutError):
                return await asyncio.wait_for(found.get(), SEARCH_WAIT)
        return None
    finally:
        listener.async_stop()


class _Requester(UpnpRequester):
    """Calls from the address that is to be mapped, follows no redirect, and reads only so much."""

    def __init__(self, link: Uplink) -> None:
        self._own = link.own

    async def async_http_request(self, http_request: HttpRequest) -> HttpResponse:
        connector, timeout = TCPConnector(local_addr=(self._own, 0)), ClientTimeout(REQUEST_SECONDS)
        async with (
            ClientSession(connector=connector, timeout=timeout, auto_decompress=False) as session,
            session.request(
                http_request.method,
                http_request.url,
                headers={**http_request.headers, "Accept-Encoding": "identity"},
                data=http_request.body,
                allow_redirects=False,
            ) as response,
        ):
            body = b""
            async for chunk in response.content.iter_any():
                if len(body := body + chunk) > LARGEST_ANSWER:
                    raise UpnpError("the router's answer is too long")
            return HttpResponse(response.status, response.headers, body.decode(errors="replace"))
