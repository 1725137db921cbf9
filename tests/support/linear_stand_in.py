"""Linear's GraphQL API, as far as thinkaloud uses it. `linear.env` points any process at it."""

import hmac
import json
import re
import time
import uuid

from tests.support.tracker_stand_in import Reply, TrackerStandIn, on_loopback, stamp

KEY = "lin_api_stand_in_5ecret"
SECRET = "lin_wh_stand_in"
STATES = {
    "triage": "Triage",
    "backlog": "Backlog",
    "unstarted": "Todo",
    "started": "In Progress",
    "completed": "Done",
    "canceled": "Canceled",
    "duplicate": "Duplicate",
}


def error(status, message, kind, code="INPUT_ERROR", headers=None, status_code=400):
    extensions = {"code": code, "type": kind, "statusCode": status_code}
    body = {"errors": [{"message": message, "extensions": extensions}], "data": None}
    return Reply(status, body, headers or {})


class Linear(TrackerStandIn):
    name, token = "linear", KEY

    def __init__(self):
        super().__init__()
        self.teams = [{"id": str(uuid.uuid4()), "key": "ENG", "name": "Engineering"}]
        self.conflict_status = 200
        """Reports differ on whether it is 200 or 400."""

    @property
    def env(self):
        return {
            "THINKALOUD_LINEAR_API_KEY": KEY,
            "THINKALOUD_LINEAR_URL": f"{self.url}/graphql",
            "THINKALOUD_LINEAR_WEBHOOK_SECRET": SECRET,
        }

    def move(self, issue_id, state, at=None):
        [issue] = [each for each in self.issues if each["id"] == issue_id]
        issue["state"] = {"type": state, "name": STATES[state]}
        issue["completedAt"] = stamp(at) if state == "completed" else None

    def complete(self, issue, at=None):
        self.move(issue["id"], "completed", at)

    def text_of(self, issue):
        return issue["title"], issue["description"]

    def rate_limit(self, seconds):
        headers = {
            "x-ratelimit-requests-remaining": 0,
            "x-ratelimit-requests-reset": round((time.time() + seconds) * 1000),
        }
        return error(400, "Rate limit exceeded", "ratelimited", "RATELIMITED", headers, 429)

    def webhook(self, issue, secret=SECRET, age_s=0):
        """The body and the headers."""
        sent_ms = round((time.time() - age_s) * 1000)
        event = {"action": "update", "type": "Issue", "data": issue, "webhookTimestamp": sent_ms}
        body = json.dumps(event).encode()
        return body, {"Linear-Signature": hmac.new(secret.encode(), body, "sha256").hexdigest()}

    def creates(self, request):
        return request.json["query"].startswith("mutation")

    def answer(self, request):
        if (request.method, request.path) != ("POST", "/graphql"):
            return Reply(404)
        if (given := request.headers["Authorization"]) != KEY:  # A personal key has no "Bearer".
            return error(400, f"Not authenticated: {given}", "authentication error", "AUTH")
        query, variables = request.json["query"], request.json["variables"]
        field = re.search(r"{\s*(\w+)", query)[1]
        if field in ("issueCreate", "commentCreate"):
            result = self._create(field, variables["input"])
        else:
            result = self._page(getattr(self, field), query, variables)
        if isinstance(result, Reply):
            return result
        return Reply(200, {"data": {field: _selected(result, set(re.findall(r"\w+", query)))}})

    def _create(self, field, given):
        noun, made = (
            ("Issue", self.issues) if field == "issueCreate" else ("Comment", self.comments)
        )
        parent, parents = ("teamId", self.teams) if noun == "Issue" else ("issueId", self.issues)
        if uuid.UUID(given["id"]).version != 4:
            return error(400, "id must be a UUID", "invalid input")
        if given.get(parent) not in (each["id"] for each in parents):
            return error(200, "Entity not found", "invalid input")
        if any(each["id"] == given["id"] for each in made):
            return error(self.conflict_status, f"conflict on insert of {noun}", "invalid input")
        made.append(dict(given))
        if noun == "Comment":
            return {"success": True}
        identifier = f"ENG-{len(made)}"
        made[-1] |= {"identifier": identifier, "url": f"{self.url}/acme/issue/{identifier}"}
        made[-1] |= {"trashed": None, "archivedAt": None}
        self.move(given["id"], "triage")
        return {"success": True, "issue": made[-1]}

    def _page(self, nodes, query, variables):
        if "ids" in variables:
            nodes = [node for node in nodes if node["id"] in variables["ids"]]
        if "includeArchived: true" not in query:
            nodes = [node for node in nodes if not node.get("archivedAt")]
        after = variables.get("after")
        rest = nodes[[node["id"] for node in nodes].index(after) + 1 :] if after else nodes
        page = rest[:50]
        info = {"hasNextPage": len(rest) > 50, "endCursor": page[-1]["id"] if page else None}
        return {"nodes": page, "pageInfo": info}


def _selected(value, asked):
    """GraphQL gives only what was asked for."""
    if isinstance(value, list):
        return [_selected(each, asked) for each in value]
    if isinstance(value, dict):
        return {name: _selected(each, asked) for name, each in value.items() if name in asked}
    return value


def serving():
    return on_loopback(Linear())
