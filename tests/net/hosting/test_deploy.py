"""The files in deploy/ agree with each other and with the server."""

import json
import re
from configparser import ConfigParser
from pathlib import Path

import yaml

from games.hoops import HOOPS
from net.hosting.agones import RETIRED_LABEL
from net.hosting.settings import Settings, load
from net.hosting.watchdog import HUNG
from net.server.codes import SHARES

DEPLOY = Path(__file__).parents[3] / "deploy"
FLEET, AUTOSCALER, ALLOCATION = (
    yaml.safe_load((DEPLOY / "agones" / f"{name}.yaml").read_text())
    for name in ("fleet", "autoscaler", "allocation")
)
SERVER = FLEET["spec"]["template"]["spec"]
DOOR = {
    each["kind"]: each
    for each in yaml.safe_load_all((DEPLOY / "agones" / "front-door.yaml").read_text())
}


def settings_of(pod):
    """A secret stands for itself by its name and key."""
    variables = pod["containers"][0]["env"]
    given = {each["name"]: each.get("value") or str(each["valueFrom"]) for each in variables}
    return load(None, given, {})


def test_the_fleet_starts_a_server_that_fits_its_port_counter_and_grace():
    pod = SERVER["template"]["spec"]
    settings = settings_of(pod)
    (port,) = SERVER["ports"]
    assert (port["protocol"], port["containerPort"]) == ("TCPUDP", settings.port)
    assert SERVER["counters"]["rooms"]["capacity"] == settings.limits.rooms
    assert settings.drain_seconds < pod["terminationGracePeriodSeconds"] <= 600
    assert SERVER["eviction"] == {"safe": "Always"}


def test_the_door_fits_the_fleet_and_may_only_watch_allocate_and_keep_bans():
    template, service = DOOR["Deployment"]["spec"]["template"], DOOR["Service"]["spec"]
    settings, server = settings_of(template["spec"]), settings_of(SERVER["template"]["spec"])
    assert settings.fleet == FLEET["metadata"]["name"]
    assert settings.door_secret.removesuffix("}}") in server.door_secret
    assert service["selector"] == template["metadata"]["labels"]
    ports = {(each["protocol"], each["port"]) for each in service["ports"]}
    assert ports == {("TCP", settings.port)}
    assert DOOR["RoleBinding"]["subjects"][0]["name"] == template["spec"]["serviceAccountName"]
    assert [(rule["resources"], rule["verbs"]) for rule in DOOR["Role"]["rules"]] == [
        (["gameservers"], ["list", "watch"]),
        (["gameserverallocations"], ["create"]),
        (["configmaps"], ["get", "patch"]),
    ]
    bans = [f"{settings.fleet}-bans"]
    assert (
        DOOR["Role"]["rules"][2]["resourceNames"] == [DOOR["ConfigMap"]["metadata"]["name"]] == bans
    )


def test_an_upgrade_retires_every_busy_server():
    assert FLEET["spec"]["strategy"] == {"type": "Recreate"}
    assert RETIRED_LABEL in FLEET["spec"]["allocationOverflow"]["labels"]


def test_the_autoscaler_keeps_whole_servers_ready_and_the_allocation_uses_the_counter():
    name, buffer = FLEET["metadata"]["name"], AUTOSCALER["spec"]["policy"]["buffer"]
    assert AUTOSCALER["spec"]["fleetName"] == name
    assert buffer["bufferSize"] <= buffer["minReplicas"] <= buffer["maxReplicas"] < SHARES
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
    assert (unit["Service"]["Type"], float(unit["Service"]["WatchdogSec"])) == ("notify", HUNG)
    assert int(unit["Service"]["LimitNOFILE"]) > 10 * settings.limits.connections
    assert settings.data.name == unit["Service"]["StateDirectory"]
    assert settings.record.is_relative_to(settings.data)
    assert settings.game_settings([HOOPS])["hoops"].winning_score == 11


def test_the_image_runs_the_server_itself_and_not_as_root():
    last_stage = (DEPLOY / "Dockerfile").read_text().rpartition("FROM")[2]
    assert int(re.search(r"^USER (\d+)", last_stage, re.M)[1]) > 0
    assert json.loads(re.search(r"^ENTRYPOINT (.*)", last_stage, re.M)[1]) == ["backcourt", "serve"]
    assert "apt-get" not in last_stage
