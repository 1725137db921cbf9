"""GitHub's REST API, as far as thinkaloud uses it. `github.env` points any process at it."""

import hashlib
import hmac
import json
import re
import time
from datetime import datetime
from urllib.parse import urlencode

from tests.support.tracker_stand_in import Reply, TrackerStandIn, on_loopback, stamp

TOKEN = "github_pat_stand_in_5ecret"
SECRET = "stand-in webhook secret"
REPOSITORY = "acme/shop"
MAX_BODY_CHARS = 65_536
MAX_TITLE_CHARS = 256

NOT_FOUND = Reply(404, {"message": "Not Found"})
SECONDARY_LIMIT = Reply(403, {"message": "You have exceeded a secondary rate limit."})


class GitHub(TrackerStandIn):
    name, token = "github", TOKEN

    def __init__(self):
        super().__init__()
        self.private, self.has_issues = True, True
        self.deleted, self.transferred = set(), {}
        """By the issue's path. A transferred one has the address that it redirects to."""

    @property
    def env(self):
        return {
            "THINKALOUD_GITHUB_TOKEN": TOKEN,
            "THINKALOUD_GITHUB_REPOSITORY": REPOSITORY,
            "THINKALOUD_GITHUB_URL": self.url,
            "THINKALOUD_GITHUB_WEBHOOK_SECRET": SECRET,
        }

    def add(self, title, body, repository=REPOSITORY, **fields):
        number = len(self.issues) + 1
        issue = {"id": 1000 + number, "number": number, "title": title, "body": body}
        issue |= {"repository_url": f"{self.url}/repos/{repository}", "assignees": []}
        issue |= {"html_url": f"{self.url}/{repository}/issues/{number}", "updated_at": stamp()}
        self.issues.append(issue | {"state": "open", "closed_at": None} | fields)
        return self.issues[-1]

    def close(self, issue, reason, at=None):
        issue |= {"state": "closed", "state_reason": reason, "closed_at": stamp(at)}

    def complete(self, issue, at=None):
        self.close(issue, "completed", at)

    def reopen(self, issue):
        issue |= {"state": "open", "state_reason": "reopened", "closed_at": None}

    def text_of(self, issue):
        return issue["title"], issue["body"]

    def rate_limit(self, seconds):
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": round(time.time() + seconds)}
        return Reply(403, {"message": "API rate limit exceeded for user ID 1."}, headers)

    def webhook(self, issue, secret=SECRET):
        """The body and the headers."""
        event = {"action": "closed", "issue": issue, "repository": {"full_name": REPOSITORY}}
        body = json.dumps(event).encode()
        signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
        return body, {"X-Hub-Signature-256": f"sha256={signature}"}

    def creates(self, request):
        return request.method == "POST"

    def answer(self, request):
        if (given := request.headers["Authorization"]) != f"Bearer {TOKEN}":
            return Reply(401, {"message": f"Bad credentials: {given}"})
        if request.json and (
            len(request.json["body"]) > MAX_BODY_CHARS
            or len(request.json.get("title", "")) > MAX_TITLE_CHARS
        ):
            return Reply(422, {"message": "Validation Failed", "errors": [{"message": "too long"}]})
        if request.path == f"/repos/{REPOSITORY}":
            flags = {"private": self.private, "has_issues": self.has_issues}
            return Reply(200, {"full_name": REPOSITORY, **flags})
        if request.path == f"/repos/{REPOSITORY}/issues":
            return self._issues(request)
        found = re.fullmatch(r"(/repos/.+/issues/\d+)(/comments)?", request.path)
        return self._issue(request, *found.groups()) if found else NOT_FOUND

    def _issues(self, request):
        if request.method == "GET":
            state = request.query.get("state", "open")
            issues = [each for each in self.issues if state in ("all", each["state"])]
            return self._page(
                request, issues[:: 1 if request.query.get("direction") == "asc" else -1]
            )
        if not self.has_issues:
            return Reply(410, {"message": "Issues are disabled for this repo"})
        return Reply(201, self.add(**request.json))

    def _issue(self, request, path, comments):
        if path in self.deleted:
            return Reply(410, {"message": "This issue was deleted"})
        if path in self.transferred:
            address = self.transferred[path] + (comments or "")
            return Reply(301 if request.method == "GET" else 307, None, {"Location": address})
        by_address = {f"{i['repository_url']}/issues/{i['number']}": i for i in self.issues}
        if (issue := by_address.get(self.url + path)) is None:
            return NOT_FOUND
        if not comments:
            etag = f'W/"{hashlib.sha256(json.dumps(issue).encode()).hexdigest()}"'
            same = request.headers["If-None-Match"] == etag
            return Reply(304) if same else Reply(200, issue, {"ETag": etag})
        if request.method == "GET":
            return self._page(
                request, [each for each in self.comments if each["issue_url"] == path]
            )
        self.comments.append({**request.json, "issue_url": path, "updated_at": stamp()})
        return Reply(201, self.comments[-1])

    def _page(self, request, items):
        since = datetime.fromisoformat(request.query.get("since", "1970-01-01T00:00:00Z"))
        items = [each for each in items if datetime.fromisoformat(each["updated_at"]) >= since]
        size, page = (
            min(int(request.query.get("per_page", 30)), 100),
            int(request.query.get("page", 1)),
        )
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return Reply(200, items[(page - 1) * size : page * size], link)


def serving():
    return on_loopback(GitHub())
