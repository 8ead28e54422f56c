"""Asks the public API about a scene, with the requests that the page would send."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from app.api.lessons.mistakes import Mistake, inside

Json = dict[str, Any]

_SETTINGS = (
    *("optimizer", "learning_rate", "steps", "options", "schedule"),
    *("noise", "coordinates", "batch_size", "seed", "bounds"),
)
_SAMPLE_SIZE = 30
# These vary one setting themselves, and refuse to be given it.
_VARIED = {"sweep": {"learning_rate"}, "escape-odds": {"noise", "batch_size"}}
# These describe f itself, unless a fact names `bounds` of its own.
_WITHOUT_BOUNDS = ("critical-points", "calculus", "convexity")


def _settings(scene: Json, ball: Json) -> Json:
    """A ball with its own optimizer inherits neither the rate nor the options."""
    own: Json = ball.get("settings", {})
    dropped = ("learning_rate", "options") if "optimizer" in own else ()
    return {name: scene[name] for name in _SETTINGS if name in scene and name not in dropped} | own


@dataclass
class Engine:
    client: httpx.AsyncClient
    schema: Json

    async def _send(self, path: str, body: Json | None = None, query: Json | None = None) -> Json:
        method = "GET" if body is None else "POST"
        try:
            request = self.client.build_request(method, f"/{path}", json=body, params=query)
        except (TypeError, ValueError):
            raise Mistake("A request cannot hold a date, `inf` or `nan`.") from None
        response = await self.client.send(request)
        if response.status_code == httpx.codes.SERVICE_UNAVAILABLE:
            response.raise_for_status()
        if "json" not in response.headers["content-type"]:
            raise Mistake("A lesson can only read JSON.", "format")
        reply: Json = response.json()
        if response.is_error:
            problem = reply["detail"][0]
            raise Mistake(problem["msg"], *problem["loc"][1:2])
        return reply

    def _fields_of(self, endpoint: Any) -> set[str]:
        bodies = {
            path[1:]: body["schema"]["$ref"].rpartition("/")[2]
            for path, methods in self.schema["paths"].items()
            for kind, body in methods.get("post", {})
            .get("requestBody", {})
            .get("content", {})
            .items()
            if kind == "application/json" and "$ref" in body["schema"]
        }
        if not isinstance(endpoint, str) or endpoint not in bodies:
            raise Mistake(f"Name one of these endpoints: {', '.join(bodies)}.", "ask")
        return set(self.schema["components"]["schemas"][bodies[endpoint]]["properties"])

    async def _model(self, scene: Json) -> Json:
        source = dict(scene["data"])
        chosen: Json = scene.get("data_model", {})
        if "generator" in source:
            quick = {"n": _SAMPLE_SIZE, "resamples": 1, "resolution": 2}
            sample: Json = (await self._send("regret", quick | source))["sample"]
            return sample | chosen
        table = await self._send(f"datasets/{quote(source.pop('name'), safe='')}", query=source)
        columns = {column["name"]: column["values"] for column in table["columns"]}
        names = scene.get("data_features") or table["features"]
        label = scene.get("data_label", table["label"])
        if not {*names, label} <= columns.keys():
            raise Mistake(f"The columns of this set are: {', '.join(columns)}.")
        rows = list(zip(*(columns[name] for name in names), strict=True))
        examples = {"model": table["model"], "features": rows, "labels": columns[label]}
        return {**examples, **table["settings"], **chosen}

    async def survey(self, scene: Json) -> tuple[Json, list[Json]]:
        """Every request field that the scene supplies, and the run of each ball."""
        about = {
            name: scene[name] for name in ("function", "parameters", "domain") if name in scene
        }
        if "data" in scene:
            with inside("data"):
                about["function"] = await self._model(scene)
        await self._send("landscape", about | {"resolution": 2, "slice": scene.get("slice")})
        balls = scene.get("balls", [])
        requests = [
            {"ball": index, "start": ball["start"]} | _settings(scene, ball)
            for index, ball in enumerate(balls)
        ]
        if any("learning_rate" not in request for request in requests):
            raise Mistake("Each ball needs one, so that its numbers stay put.", "learning_rate")
        runs = [await self._send("trajectory", about | request) for request in requests]
        selected = scene.get("selected", 0)
        if selected >= max(len(balls), 1):
            raise Mistake("There is no such ball. They count from 0.", "selected")
        supplied = scene | scene.get("chord", {}) | _settings(scene, {}) | about
        if balls:
            supplied |= requests[selected] | {"weights": runs[selected]["points"][-1]}
            supplied["racers"] = [_settings(scene, ball) for ball in balls]
        if "generator" in scene.get("data", {}):
            supplied |= {"seed": 0} | scene["data"] | scene.get("data_model", {})
        if "held_out" in scene:
            supplied["fraction"] = scene["held_out"]
        if "chord" in scene:
            with inside("chord"):
                await self.fact({"ask": "chord"}, supplied)
        return supplied, runs

    async def fact(self, request: Json, supplied: Json) -> Json:
        """The reply of the endpoint in `ask`. The scene supplies what `request` leaves out."""
        own = dict(request)
        endpoint = own.pop("ask", None)
        taken = self._fields_of(endpoint) - _VARIED.get(endpoint, set())
        taken -= {"bounds"} if endpoint in _WITHOUT_BOUNDS else set()
        return await self._send(endpoint, {k: v for k, v in supplied.items() if k in taken} | own)
