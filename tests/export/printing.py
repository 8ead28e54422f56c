import json


def points_in(printed):
    """The points that a script printed: one a line, after its step, until the last line."""
    return [json.loads(line.partition(" ")[2]) for line in printed.splitlines()[:-1]]
