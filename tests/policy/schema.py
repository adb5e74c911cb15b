"""Changes a policy in every place, and checks that the schema and the reader agree each time."""
import json
import subprocess
import sys
from pathlib import Path

import jsonschema


def variations(value):
    yield from (None, 7, False, "rw", [], {})
    if isinstance(value, dict):
        yield {**value, "unknown": 1}
        yield {**value, "comment": "text"}
        for key, item in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from ({**value, key: changed} for changed in variations(item))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield from (value[:i] + [changed] + value[i + 1:] for changed in variations(item))


schema, sample = (json.loads(Path(path).read_bytes()) for path in sys.argv[1:])
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
validator.validate(sample)
for policy in variations(sample):
    text = json.dumps(policy)
    reader = subprocess.run(["./canonical", "/dev/stdin"], input=text.encode(), capture_output=True)
    assert reader.returncode == (0 if validator.is_valid(policy) else 1), (text, reader.stderr)
