"""What the package index knows of a project: its releases, and their dates where it gives them."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from base64 import b64encode
from contextlib import suppress
from datetime import date
from functools import cache
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from ..errors import UsageError

_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")


@cache
def index_url() -> str:
    """The one that uv or pip has been told to use."""
    if named := next(filter(None, map(os.environ.get, _VARIABLES)), None):
        return named
    ask = [sys.executable, "-m", "pip", "config", "list"]
    told = subprocess.run(ask, capture_output=True, text=True).stdout
    found = re.search(r"^(?:global|install)\.index-url='(.*)'$", told, re.MULTILINE)
    return found[1] if found else "https://pypi.org/simple"


def _listing(name: str) -> str:
    parts = urlsplit(f"{index_url().rstrip('/')}/{canonicalize_name(name)}/")
    login, _, host = parts.netloc.rpartition("@")
    url = parts._replace(netloc=host).geturl() + "index.html" * (parts.scheme == "file")
    request = urllib.request.Request(
        url, headers={"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}
    )
    if login:
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(unquote(login).encode()).decode()}"
        )
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            text: str = response.read().decode()
    except OSError as error:
        raise UsageError(f"the releases of {name} cannot be listed at {url}: {error}") from None
    return text


@cache
def releases(name: str) -> dict[Version, date | None]:
    """In order, each with the day of its first upload."""
    text = _listing(name)
    if text.lstrip().startswith("{"):
        files = [file for file in json.loads(text)["files"] if not file.get("yanked")]
    else:
        files = [{"filename": link.strip()} for link in re.findall(r">([^<>]+)</a>", text)]
    found: dict[Version, date | None] = {}
    for file in sorted(files, key=lambda file: file.get("upload-time") or "", reverse=True):
        parse = parse_wheel_filename if file["filename"].endswith(".whl") else parse_sdist_filename
        with suppress(ValueError):
            uploaded = file.get("upload-time")
            found[parse(file["filename"])[1]] = (
                date.fromisoformat(uploaded[:10]) if uploaded else None
            )
    return dict(sorted(found.items()))
