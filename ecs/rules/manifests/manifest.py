"""Writes and reads a manifest, as JSON.

A game's classes, natives and files are written as their places in the fingerprint's lists, so
reading a manifest imports nothing of a game's, and finds classes that have no global name.
"""

import json
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

from ecs.extension import ffi, lib
from ecs.queries.changes import Seen, seen
from ecs.rules.compiler import build
from ecs.rules.entry import Entry, EntryFacts, ResultsLayout, step_symbol
from ecs.rules.faults import Raised, Site
from ecs.rules.manifests.fingerprint import ENGINE, Fingerprint, fingerprint_of, library_name
from ecs.rules.native import InboxLink, Link, Native, QueryLink, address_of, name_at
from ecs.rules.types.definitions import Limits


class Linkage(NamedTuple):
    """What running one part of a program takes, and explaining its faults."""

    key: str
    """The name of the part's library among the prebuilt ones."""
    code_digest: str
    """A hash of the C, which no comment and no line number goes into."""
    links: Sequence[Link]
    links_by_step: Sequence[Sequence[Link]]
    sites: Sequence[Site]
    notes: Sequence[object]


class Manifest(NamedTuple):
    facts: Sequence[EntryFacts]
    linkages: Sequence[Linkage]


_RECORDS = Manifest, Linkage, EntryFacts, ResultsLayout, Limits, Raised, QueryLink, InboxLink
_MAKERS: dict[str, Any] = {
    **{each.__name__: each for each in _RECORDS},
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
    "bytes": bytes.fromhex,
    "seen": seen,
    "class": resolve_name,
    "native": lambda name, links: Native(address_of(ffi, lib, name), links),
    "engine file": lambda name: str(ENGINE / name),
    "Site": Site,
}
"""In the JSON, a list is a name from this table, followed by its arguments."""


def _file_name(entries: Sequence[Entry], digest: str) -> str:
    """The name of a function comes first, so a program with no manifest needs no fingerprint."""
    return f"{step_symbol(0, entries[0].function.__code__.co_name)}-{digest}.json"


def find_manifest(entries: Sequence[Entry]) -> Manifest | None:
    """Return the manifest of prebuilt libraries that were made from just these entries."""
    if not (entries and any(build.PREBUILT.glob(_file_name(entries, "*")))):
        return None
    if not (found := fingerprint_of(entries)):
        return None
    makers = _MAKERS | {"object": found.objects.__getitem__, "file": found.files.__getitem__}

    def decoded(value: Any) -> Any:
        return makers[value[0]](*map(decoded, value[1:])) if isinstance(value, list) else value

    try:
        stored = json.loads((build.PREBUILT / _file_name(entries, found.digest)).read_bytes())
    except (OSError, ValueError):
        return None
    manifest: Manifest = decoded(stored)
    whole = all(build.prebuilt_path(each.key).exists() for each in manifest.linkages)
    return manifest if whole else None


def manifest_files(entries: Sequence[Entry], manifest: Manifest) -> dict[str, str]:
    """Return a manifest's text by its file's name; or nothing, if there is no fingerprint."""
    if not (found := fingerprint_of(entries)):
        return {}
    encoded = _Encoder(found, manifest).encode(manifest)
    return {_file_name(entries, found.digest): json.dumps(encoded, separators=(",", ":"))}


class _Encoder:
    def __init__(self, found: Fingerprint, manifest: Manifest) -> None:
        self._watched = {kind for facts in manifest.facts for kind in facts.watches}
        self._files = found.files
        self._places = {id(each): place for place, each in enumerate(found.objects)}

    def encode(self, value: Any) -> Any:
        name = type(value).__name__
        match value:
            case None | bool() | int() | float() | str():
                return value
            case type() | Native() if id(value) in self._places:
                return ["object", self._places[id(value)]]
            case type() if issubclass(value, Seen):
                return ["seen", self.encode(next(k for k in self._watched if seen(k) is value))]
            case type() if library_name(value):
                return ["class", library_name(value)]
            case Native():  # One of the engine's own, which the fingerprint does not follow.
                return ["native", name_at(value.address), self.encode(value.links)]
            case bytes():
                return ["bytes", value.hex()]
            case Site(file) if file in self._files:
                return [name, ["file", self._files.index(file)], *value[1:]]
            case Site(file):
                return [name, ["engine file", file.removeprefix(str(ENGINE))[1:]], *value[1:]]
            case QueryLink() | InboxLink():
                return [name, *map(self.encode, vars(value).values())]
            case frozenset():
                return [name, *sorted(map(self.encode, value), key=repr)]
            case tuple() | list():
                return [name if type(value) in _RECORDS else "tuple", *map(self.encode, value)]
        raise TypeError(f"a manifest cannot hold {value!r:.60}")
