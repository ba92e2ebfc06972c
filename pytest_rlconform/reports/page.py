"""One HTML file that needs no network. Its script builds the page from data, as text nodes."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from ..catalogue import bundled_rules
from ..gate.wording import TITLES, grouped, tally
from .merge import Report, changes_of, columns_of, is_complete


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def render(report: Report) -> str:
    changes = changes_of(report)
    data = {
        "complete": is_complete(report),
        "rules": {rule.id: rule.sentence for rule in bundled_rules()},
        "columns": [
            {
                "title": column.title,
                "versions": column.run["versions"],
                "results": column.results,
                "certificate": column.certificate,
                "missing_roles": column.missing_roles,
            }
            for column in columns_of(report)
        ],
        "changes": None
        if changes is None
        else {"tally": tally(changes), "titles": TITLES, "groups": grouped(changes)[::-1]},
    }
    script = _asset("page.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    # With no "<" in it, nothing in the data can end its element.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>RL conformance</title>
<style>{_asset("page.css")}</style>
<noscript>This report needs JavaScript. The Markdown and JSON reports do not.</noscript>
<script type="application/json" id="data">{embedded}</script>
<script type="module">{script}</script>
</html>
"""
