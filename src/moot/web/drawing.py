"""Pages from templates, and the files that they load."""

from pathlib import Path
from typing import Any

from fastapi.responses import HTMLResponse
from starlette.requests import HTTPConnection

from moot.reports.html.templating import REPORT_SCRIPTS, REPORT_STYLES, environment

_HERE = Path(__file__).parent
_OWN = _HERE / "assets"

ASSETS = {
    "moot.css": ("text/css", (*REPORT_STYLES, _OWN / "app.css")),
    "moot.js": ("text/javascript", (*REPORT_SCRIPTS, _OWN / "forms.js", _OWN / "live.js")),
    "moot.svg": ("image/svg+xml", (_OWN / "logo.svg",)),
}


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(environment(_HERE / "templates").get_template(template).render(values), status)


def is_page(connection: HTTPConnection) -> bool:
    """Whether a person is looking, who should get a page and not JSON."""
    return "text/html" in connection.headers.get("accept", "") and not connection.scope["path"].startswith("/api/")
