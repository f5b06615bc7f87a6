"""A server's settings. A flag wins over the environment, and that over the file."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from msgspec import Meta, ValidationError, convert

from ecs import Component, EcsError, Game
from ecs.internal import fields_of
from net.errors import NetError
from net.limits import Limits
from net.stored import read_small
from net.transport.address import DEFAULT_PORT, Address
from net.transport.ports import EVERYWHERE
from net.transport.web_access import parse_origin

VERSION = 1
PREFIX = "BACKCOURT_"
Names = Annotated[tuple[Annotated[str, Meta(min_length=1)], ...], Meta(min_length=1)]
Port = Annotated[int, Meta(ge=0, le=65535)]
LogFormat = Literal["plain", "json"]
_FLAGS = {
    "hosts": "host",
    "trusted_proxies": "trusted-proxy",
    "origins": "origin",
    "servers": "server",
    "games": "game",
    "bots": "bots",
    "limits": "limit",
    "settings": "set",
}
"""The flags that may be repeated. In the environment, their values stand between commas."""
_PATHS = ("password_file", "certificate", "key", "data", "record")
_PASSWORD_VARIABLE = re.compile("pass|pwd|^pw$|^secret$")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_BACKSLASHES = (
    "between double quotes a backslash is an escape, so write 'D:\\folder' or \"D:/folder\""
)
RELOADED = (
    "password",
    "password_file",
    "certificate",
    "key",
    "trusted_proxies",
    "origins",
    "keep_replays",
    "keep_bytes",
    "limits",
)
"""The keys that a running server can take up."""


class GivenValue(NamedTuple):
    """One value as it was given."""

    source: str
    key: tuple[str, ...]
    value: Any

    def error(self, cause: object) -> NetError:
        return NetError(f"{self.source}: {'.'.join(self.key)}: {cause}")


@dataclass(frozen=True, kw_only=True)
class Settings:
    hosts: Names = EVERYWHERE
    port: Port = DEFAULT_PORT
    games: Names = ()
    """The games to serve. With none, all that are installed."""
    bots: tuple[str, ...] = ()
    """`[SIDE=]FILE.py` or a level, for the bots that take the free seats of the one game."""
    password: str | None = field(default=None, repr=False)
    password_file: Path | None = None
    """Where `password` was read."""
    certificate: Path | None = None
    key: Path | None = None
    trusted_proxies: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    data: Path | None = None
    record: Path | None = None
    keep_replays: Annotated[int, Meta(ge=1)] = 1000
    keep_bytes: Annotated[int, Meta(ge=1)] = 10 * 2**30
    log_format: LogFormat = "plain"
    metrics_host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"
    metrics_port: Port | None = None
    drain_seconds: Annotated[float, Meta(ge=0, le=86400)] = 540
    workers: Annotated[int, Meta(ge=1, le=256)] | Literal["auto"] | None = None
    servers: tuple[str, ...] = ()
    fleet: Annotated[str, Meta(pattern=r"^([a-z0-9-]+/)?[a-z0-9.-]+\Z")] | None = None
    """Any one of `workers`, `servers` and `fleet` makes the process a front door."""
    door_secret: Annotated[str, Meta(min_length=16)] | None = field(default=None, repr=False)
    announce: bool = True
    open_port: bool = False
    """Whether to ask the router to let the internet reach the ports."""
    limits: Limits = field(default_factory=Limits)
    settings: tuple[GivenValue, ...] = ()
    """The games' own settings, which only the loaded games can check."""
    sources: Mapping[str, GivenValue] = field(default_factory=dict, repr=False, compare=False)
    """Where each key's value was given, for errors that show only once the games are loaded."""

    def after_reload(self, new: "Settings") -> tuple["Settings", list[str]]:
        """Return the settings after a reload to `new`, and the changed keys that need a restart."""
        taken = {key: getattr(new, key) for key in RELOADED}
        taken["limits"] = replace(new.limits, history=self.limits.history)
        left = [key for key in KEYS if key not in taken and getattr(new, key) != getattr(self, key)]
        if new.limits.history != self.limits.history:
            left.append("limits.history")
        return replace(self, **taken), left

    def game_settings(
        self, games: Iterable[Game], others: Iterable[str] = ()
    ) -> dict[str, Component]:
        """Return each game's settings. `others` names games that exist, but are not served."""
        kinds = {game.name: game.settings for game in games}
        values: dict[str, dict[str, Any]] = {name: {} for name in kinds}
        for given in self.settings:
            _, game, name = given.key
            _check_known(given, game, dict.fromkeys([*kinds, *others]), "game")
            if game in kinds:
                _check_known(given, name, fields_of(kinds[game]), "setting")
                declared = fields_of(kinds[game])[name]
                try:
                    if declared.convert(given.value).shape != declared.shape:
                        raise given.error("it takes one value")
                except EcsError as error:
                    raise given.error(error) from None
                values[game][name] = given.value
        return {name: kind(**values[name]) for name, kind in kinds.items()}


_TYPES = get_type_hints(Settings, include_extras=True)
del _TYPES["sources"]
_LIMIT_TYPES = get_type_hints(Limits)
KEYS = tuple(_TYPES)


def load(
    config: Path | None,
    environment: Mapping[str, str],
    flags: Mapping[str, Any],
    *,
    read_password: bool = True,
) -> Settings:
    """Check every value, even one that is overridden. A flag that is None was not given."""
    config = config_file(config, environment)
    values: dict[str, Any] = {"limits": Limits(), "settings": (), "sources": {}}
    for level, file in [
        (list(_from_file(config) if config else ()), config),
        (list(_from_environment(environment)), None),
        (list(_from_flags(flags)), None),
    ]:
        # An empty password is none given, so that an unset shell variable opens no server.
        level = [given for given in level if given.key != ("password",) or given.value != ""]
        passwords = [given for given in level if given.key[0] in ("password", "password_file")]
        if len(passwords) > 1:
            raise passwords[0].error("give a password or a password_file, not both")
        if passwords:
            values["password"] = values["password_file"] = None
        for given in level:
            _apply(given, values, file)
    if values.get("password_file") and read_password:
        values["password"] = _password_in(
            values["password_file"], values["sources"]["password_file"]
        )
    _check_front_door(values)
    return Settings(**values)


def _check_front_door(values: dict[str, Any]) -> None:
    pools = [values["sources"][key] for key in ("workers", "servers", "fleet") if values.get(key)]
    if len(pools) > 1:
        raise pools[1].error(f"a front door takes this or {pools[0].key[0]}, not both")
    if pools and not (values.get("workers") or values.get("door_secret")):
        raise pools[0].error("set door_secret too, here and on every server")
    try:
        places = {Address.parse(text).endpoint for text in values.get("servers", ())}
    except NetError as error:
        raise pools[0].error(error) from None
    if len(places) < len(values.get("servers", ())):
        raise pools[0].error("a server is listed twice")


def config_file(named: Path | None, environment: Mapping[str, str]) -> Path | None:
    text = str(named or environment.get(PREFIX + "CONFIG", ""))
    return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111


def _password_in(path: Path, given: GivenValue) -> str:
    """White space around the password is dropped, as nobody can see it in the file."""
    try:
        lines = _read_text(path).strip().splitlines()
    except NetError as error:
        raise given.error(error) from None
    if len(lines) != 1 or _CONTROL.search(lines[0].replace("\t", "")):
        raise given.error(f"{path} must hold one line of text, the password")
    return lines[0]


def _read_text(path: Path) -> str:
    try:
        return read_small(path).decode("utf-8-sig")
    except OSError as error:
        raise NetError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise NetError(f"{path} is not in UTF-8; save it so") from None


def _from_file(path: Path) -> Iterator[GivenValue]:
    text = _read_text(path)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        escape = re.search("Unescaped|hex value|Escaped", str(error))
        hint = f"; {_BACKSLASHES}" if escape else ""
        raise NetError(f"{path} is not TOML: {error}{hint}") from None
    version = GivenValue(str(path), ("version",), table.pop("version", VERSION))
    if version.value != VERSION:
        raise version.error(f"this Backcourt reads version {VERSION}, not {version.value!r}")
    for key, value in table.items():
        yield from _leaves(GivenValue(str(path), (key,), value))


def _leaves(given: GivenValue) -> Iterator[GivenValue]:
    if given.key[0] in ("limits", "settings") and isinstance(given.value, dict):
        for name, value in given.value.items():
            yield from _leaves(GivenValue(given.source, (*given.key, name), value))
    else:
        yield given


def _from_environment(environment: Mapping[str, str]) -> Iterator[GivenValue]:
    for name, text in environment.items():
        key = name.removeprefix(PREFIX).lower()
        if not name.upper().startswith(PREFIX) or not text or name == PREFIX + "CONFIG":
            continue
        if key in KEYS:
            parts = [part.strip() for part in text.split(",")]
            # A secret that was made from a file ends as the file does.
            whole = (text.strip() or text) if key == "password" else text
            yield from _typed(name, key, parts if key in _FLAGS else whole)
        elif meant := _key_meant(name[len(PREFIX) :].lower()):
            raise NetError(f"{name} is no setting; did you mean {PREFIX}{meant.upper()}?")


def _key_meant(name: str) -> str | None:
    """Other variables pass: Kubernetes sets several for a Service that is named `backcourt`."""
    if _PASSWORD_VARIABLE.search(name):
        return "password_file" if name.endswith(("file", "path")) else "password"
    keys, stem = [*KEYS, "config"], re.sub("_(file|path|dir|folder)$", "", name)
    begun = [key for key in keys if len(stem) >= 3 and key.startswith(stem)]
    return next(iter(get_close_matches(name, keys, 1, 0.85) + begun), None)


def _from_flags(flags: Mapping[str, Any]) -> Iterator[GivenValue]:
    for key, value in flags.items():
        if value is not None:
            yield from _typed(f"--{_FLAGS.get(key, key).replace('_', '-')}", key, value)


def _typed(source: str, key: str, value: Any) -> Iterator[GivenValue]:
    """Take what was typed. For a table, that is a list of `name=value`, with values as in TOML."""
    if key not in ("limits", "settings"):
        yield GivenValue(source, (key,), str(value) if key in _PATHS else value)
        return
    for pair in value:
        table = {}
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            name, _, word = pair.partition("=")
            is_name = key == "settings" and word.isidentifier() and word not in ("true", "false")
            table = tomllib.loads(f'{name}="{word}"' if is_name else pair)
        if not table:
            raise NetError(f"{source}: write NAME=NUMBER, not {pair!r}")
        yield from _leaves(GivenValue(source, (key,), table))


def _apply(given: GivenValue, values: dict[str, Any], file: Path | None) -> None:
    key, *inner = given.key
    _check_known(given, key, KEYS, "key")
    values["sources"][key] = given
    if key == "settings":
        if len(inner) != 2:
            raise given.error("name a game and one of its settings, as in settings.GAME.NAME")
        values[key] += (given,)
    elif key == "limits":
        if len(inner) != 1:
            raise given.error("name one limit, as in limits.rooms")
        _check_known(given, inner[0], _LIMIT_TYPES, "limit")
        limit = _converted(given, _LIMIT_TYPES[inner[0]], strict=True)
        if not 0 < limit < 2**31:
            raise given.error(f"it must be above 0 and below {2**31}, not {limit}")
        if inner[0] in ("busy", "address_share") and limit > 1:
            raise given.error(f"it is a share, so at most 1, not {limit:g}")
        values[key] = replace(values[key], **{inner[0]: limit})
    elif key in ("trusted_proxies", "origins"):
        read = _origin if key == "origins" else _network
        texts = _converted(given, tuple[str, ...], strict=True)
        values[key] = tuple(read(given, text.strip()) for text in texts)
    elif key in _PATHS:
        text = given.value
        if not isinstance(text, str) or not text:
            raise given.error(f"expected a path, got {text!r}")
        values[key] = _path(given, text, file)
    elif key == "workers":
        text = str(given.value)
        if text != "auto" and not (text.isdecimal() and len(text) < 9):
            raise given.error(f"it is a number or auto, not {given.value!r}")
        count = given if text == "auto" else given._replace(value=int(text))
        values[key] = _converted(count, _TYPES[key], strict=True)
    else:
        values[key] = _converted(given, _TYPES[key], strict=file is not None or key == "password")
        if key in ("games", "bots"):
            values[key] = tuple(_located(given, name, file) for name in values[key])


def _located(given: GivenValue, name: str, file: Path | None) -> str:
    """Find a Python file, which for bots may follow a side's number. Other names stay."""
    if not name.lower().endswith(".py"):
        return name
    side = found[0] if given.key == ("bots",) and (found := re.match(r"\d+=", name)) else ""
    return f"{side}{_path(given, name.removeprefix(side), file)}"


def _path(given: GivenValue, text: str, file: Path | None) -> Path:
    """A path in a file is relative to that file, wherever the server is started."""
    if _CONTROL.search(text):
        raise given.error(
            f"{text!r} has a control character" + (f"; {_BACKSLASHES}" if file else "")
        )
    try:
        return (file.parent if file else Path()) / Path(text).expanduser()
    except RuntimeError:
        raise given.error(f"there is no home folder for {text!r}") from None


def _network(given: GivenValue, text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        raise given.error(f"{text!r} is no IP address, nor a network such as 10.0.0.0/8") from None


def _origin(given: GivenValue, text: str) -> str:
    try:
        return parse_origin(text)
    except NetError as error:
        raise given.error(error) from None


def _converted(given: GivenValue, kind: Any, *, strict: bool) -> Any:
    try:
        return convert(given.value, kind, strict=strict)
    except ValidationError as error:
        cause = str(error).replace("`", "").replace(" | null", "")
        hint = '; it is "plain" or "json"' if given.key == ("log_format",) else ""
        raise given.error(cause[0].lower() + cause[1:] + hint) from None


def _check_known(given: GivenValue, name: str, known: Iterable[str], what: str) -> None:
    if name not in (names := list(known)):
        meant = get_close_matches(name, names, 1, 0.7)
        hint = f"did you mean {meant[0]}?" if meant else f"there are: {', '.join(names) or 'none'}"
        raise given.error(f"there is no such {what}; {hint}")
