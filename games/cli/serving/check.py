"""`backcourt serve --check`: what a start would refuse, and what would hold. It writes nothing."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from ecs import Game
from ecs.internal import fields_of
from net import NetError
from net.frontdoor.supervisor import worker_count
from net.hosting.bans import BANS_FILE, read_bans
from net.hosting.settings import KEYS, Settings
from net.stored import data_folder
from net.transport.certificate import KEPT_FILE, Certificate
from net.transport.ports import resolve


def password_notice(has_password: bool) -> str:
    return (
        "Players need the password." if has_password else "There is no password: anyone can join."
    )


def check_settings(settings: Settings, games: list[Game], installed: list[str]) -> str:
    """Return the settings in TOML, without the password, and with remarks as comments."""
    chosen = settings.game_settings(games, installed)
    folder = data_folder(settings.data)
    resolve(settings.hosts)
    worker_count(settings)
    if settings.record:
        _check_writable(settings.record)
    values = {key: getattr(settings, key) for key in KEYS}
    values |= {"games": settings.games or [game.name for game in games], "data": folder}
    del values["password"], values["door_secret"], values["limits"], values["settings"]
    lines = [f"# {remark}" for remark in _remarks(settings, folder)] + _assignments(values)
    lines += ["", "[limits]", *_assignments(asdict(settings.limits))]
    for game in games:
        if names := fields_of(game.settings):
            own = {name: getattr(chosen[game.name], name) for name in names}
            lines += ["", f"[settings.{json.dumps(game.name)}]", *_assignments(own)]
    return "\n".join(lines)


def _remarks(settings: Settings, folder: Path) -> Iterator[str]:
    yield password_notice(bool(settings.password))
    yield f"Bans: {len(read_bans(folder / BANS_FILE))}."
    if settings.certificate or settings.key or (folder / KEPT_FILE).exists():
        certificate = Certificate(settings.certificate, settings.key, folder)
        yield f"The certificate's fingerprint is {certificate.fingerprint}."
        if name := certificate.trusted_name():
            yield f"This system trusts it for {name}, so an invite needs no fingerprint."
        if warning := certificate.warning():
            yield f"Warning: {warning}."
    else:
        _check_writable(folder)
        yield "A certificate will be made."


def _check_writable(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise NetError(
            f"cannot write in {folder}: {nearest} is not a folder that this user may change"
        )


def _assignments(values: dict[str, object]) -> list[str]:
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False, default=_plain)}"
        for key, value in values.items()
        if value is not None
    ]


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
