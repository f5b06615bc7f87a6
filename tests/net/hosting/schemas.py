"""Checks the Agones manifests against the schemas of the Agones release that a host runs.

python -m tests.net.hosting.schemas FOLDER, which holds the `openAPIV3Schema` of each resource's
definition, as fleet.schema.json and fleetautoscaler.schema.json.
"""

import json
import sys
from pathlib import Path

import yaml
from jsonschema import Draft4Validator

MANIFESTS = Path(__file__).parents[3] / "deploy" / "agones"


def strict(schema):
    """Kubernetes drops an unknown key in silence, and so its schemas let one pass."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: strict(value) for key, value in schema.items()}
    return {"additionalProperties": False} | closed if "properties" in schema else closed


if __name__ == "__main__":
    for name, kind in (("fleet", "fleet"), ("autoscaler", "fleetautoscaler")):
        schema = json.loads((Path(sys.argv[1]) / f"{kind}.schema.json").read_bytes())
        manifest = yaml.safe_load((MANIFESTS / f"{name}.yaml").read_bytes())
        Draft4Validator(strict(schema["properties"]["spec"])).validate(manifest["spec"])
        print(f"{name}.yaml fits")
