"""`backcourt admin`: commands for a server on this machine."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cyclopts import App, Parameter
from rich.table import Table

from games.cli.arguments import Flag, package_version
from games.cli.serving.check import password_notice
from games.cli.terminal import console, print_json
from games.duration import format_duration
from net import NetError
from net.hosting.admin import running
from net.hosting.settings import load
from net.stored import data_folder

admin = App(
    name="admin",
    version=package_version,
    help="List, kick and ban the players of a server on this machine, or reload it.",
)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    port: int | None = None
    """The server's port, if several are running."""
    config: Path | None = None
    """The server's settings, if they name a data folder."""
    data: Path | None = None
    """The server's data folder, if it is not the user's."""
    json: Flag = False
    """Print one JSON object."""


USUAL = Options()


@admin.command
def rooms(*, options: Options = USUAL) -> None:
    """List the rooms, and who is in them."""
    if not (answer := _ask(options, "rooms")):
        return
    table = Table("room", "game", "time", "player", "name", "address", "place", box=None)
    for room in answer["rooms"]:
        game = room["game"] + (", private" if room["private"] else "")
        for guest in room["guests"]:
            table.add_row(
                room["code"], game, format_duration(room["seconds"]), *_cells(guest, "watching")
            )
    for guest in answer["lobby"]:
        table.add_row("-", "", "", *_cells(guest, "in the lobby"))
    for column in table.columns:
        column.overflow = "fold"
    console().print(table if table.rows else "Nobody is connected.")


@admin.command
def kick(player: str, /, *, options: Options = USUAL) -> None:
    """Remove a player, who may come back.

    Args:
        player: Their number in `admin rooms`, or their name.
    """
    if answer := _ask(options, "kick", player):
        _print_removed(answer)


@admin.command
def ban(target: str, /, *, options: Options = USUAL) -> None:
    """Remove everyone at an address, and keep them out.

    Args:
        target: A player's number or name, an IP address, or a network such as 192.0.2.0/24.
    """
    if answer := _ask(options, "ban", target):
        print(f"Banned {answer['banned']}.")
        _print_removed(answer)
        _warn_if_unsaved(answer)


@admin.command
def unban(address: str, /, *, options: Options = USUAL) -> None:
    """Lift a ban.

    Args:
        address: As `admin bans` lists it.
    """
    if answer := _ask(options, "unban", address):
        print(f"Lifted the ban on {answer['unbanned']}.")
        _warn_if_unsaved(answer)


@admin.command
def bans(*, options: Options = USUAL) -> None:
    """List the banned addresses."""
    if answer := _ask(options, "bans"):
        print("\n".join(answer["banned"]) or "Nobody is banned.")


@admin.command
def reload(*, options: Options = USUAL) -> None:
    """Take up a changed password, limits, bans and certificate, as SIGHUP does."""
    if answer := _ask(options, "reload"):
        print(f"Reloaded. {password_notice(answer['password'])}")
        print(f"The certificate's fingerprint is {answer['fingerprint']}.")
        if answer["warning"]:
            print(f"Warning: {answer['warning']}.")
        if answer["restart_needed"]:
            print(f"These take a restart: {', '.join(answer['restart_needed'])}.")


def _warn_if_unsaved(answer: dict[str, Any]) -> None:
    if cause := answer.get("not_saved"):
        raise NetError(f"this holds until the server restarts, but was not saved: {cause}")


def _ask(options: Options, command: str, target: str = "") -> Any:
    """Return the server's answer, or None if it has been printed as JSON."""
    if options.data:  # Skip the settings file, whose faults are for the server to report.
        folder = options.data.expanduser()
    else:
        folder = data_folder(load(options.config, os.environ, {}, read_password=False).data)
    keys = running(folder, options.port)
    if not keys:
        where = f" on port {options.port}" if options.port else ""
        raise NetError(
            f"no server is running{where} with the data folder {folder}; run this as the "
            "server's user, and with its --data or --config"
        )
    if len(keys) > 1:
        ports = ", ".join(str(key.port) for key in keys)
        raise NetError(f"several servers are running; choose one with --port: {ports}")
    answer = keys[0].ask(command, target)
    for server, cause in answer.get("unreached", {}).items():
        print(f"backcourt: this leaves out the server {server}: {cause}", file=sys.stderr)
    if options.json:
        print_json(answer)
        return None
    return answer


def _cells(guest: dict[str, Any], unseated: str) -> list[str]:
    place = unseated if guest["seat"] is None else f"seat {guest['seat'] + 1}"
    away = "" if guest["connected"] else ", held"
    return [str(guest["number"]), guest["name"], guest["address"], place + away]


def _print_removed(answer: dict[str, Any]) -> None:
    for guest in answer["removed"]:
        print(f"Removed player {guest['number']}, {guest['name']}, at {guest['address']}.")
