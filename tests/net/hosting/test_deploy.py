"""The files in deploy/ agree with each other and with the server."""

import json
import re
from configparser import ConfigParser
from pathlib import Path

import yaml

from games.hoops import HOOPS
from net.hosting.settings import Settings, load

DEPLOY = Path(__file__).parents[3] / "deploy"
FLEET, AUTOSCALER, ALLOCATION = (
    yaml.safe_load((DEPLOY / "agones" / f"{name}.yaml").read_text())
    for name in ("fleet", "autoscaler", "allocation")
)
SERVER = FLEET["spec"]["template"]["spec"]


def test_the_fleet_starts_a_server_that_fits_its_port_counter_and_grace():
    pod = SERVER["template"]["spec"]
    settings = load(None, {each["name"]: each["value"] for each in pod["containers"][0]["env"]}, {})
    (port,) = SERVER["ports"]
    assert (port["protocol"], port["containerPort"]) == ("TCPUDP", settings.port)
    assert SERVER["counters"]["rooms"]["capacity"] == settings.limits.rooms
    assert settings.drain_seconds < pod["terminationGracePeriodSeconds"] <= 600
    assert SERVER["eviction"] == {"safe": "Always"}


def test_the_autoscaler_and_the_allocation_use_the_fleets_counter():
    name, counter = FLEET["metadata"]["name"], AUTOSCALER["spec"]["policy"]["counter"]
    assert (AUTOSCALER["spec"]["fleetName"], counter["key"]) == (name, "rooms")
    assert counter["bufferSize"] <= counter["minCapacity"] <= counter["maxCapacity"]
    busy, empty = ALLOCATION["spec"]["selectors"]
    assert (busy["gameServerState"], empty["gameServerState"]) == ("Allocated", "Ready")
    assert (
        busy["matchLabels"]["agones.dev/fleet"] == empty["matchLabels"]["agones.dev/fleet"] == name
    )
    assert busy["matchExpressions"][0]["key"] in FLEET["spec"]["allocationOverflow"]["labels"]
    assert ALLOCATION["spec"]["counters"] == {"rooms": {"action": "Increment", "amount": 1}}


def test_the_unit_waits_out_a_drain_and_may_write_where_its_settings_say():
    unit, settings = ConfigParser(), load(DEPLOY / "server.toml", {}, {})
    unit.read(DEPLOY / "backcourt.service")
    assert (
        int(unit["Service"]["TimeoutStopSec"]) > settings.drain_seconds == Settings().drain_seconds
    )
    assert settings.data.name == unit["Service"]["StateDirectory"]
    assert settings.record.is_relative_to(settings.data)
    assert settings.game_settings([HOOPS])["hoops"].winning_score == 11


def test_the_image_runs_the_server_itself_and_not_as_root():
    last_stage = (DEPLOY / "Dockerfile").read_text().rpartition("FROM")[2]
    assert int(re.search(r"^USER (\d+)", last_stage, re.M)[1]) > 0
    assert json.loads(re.search(r"^ENTRYPOINT (.*)", last_stage, re.M)[1]) == ["backcourt", "serve"]
    assert "apt-get" not in last_stage
