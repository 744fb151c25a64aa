"""What the server refuses before it reads a request: other hosts, other sites' pages, and too many bytes."""

import json
import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

MAX_UPLOAD_MB = 100
MAX_JSON_BYTES = 16_000
UPLOADS, PAGE_UPLOADS = "/api/inventories", "/view/inventories"
# A stored page states its own policy, with the hashes of the scripts that it was written with.
OWN_POLICY = {"Content-Security-Policy": "frame-ancestors 'none'; default-src 'unsafe-inline' data:"}
TOO_LARGE = (
    f"The upload is larger than the limit of {MAX_UPLOAD_MB} MB. For such a file, use `scourcast assess`."
)

# A site can point its own name at 127.0.0.1, but its pages then send that name as the Host.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def refusal(status: int, message: str, **more: object) -> Response:
    """In ASCII, since a message may quote text that UTF-8 cannot hold."""
    return Response(json.dumps({"error": message, **more}), status, media_type="application/json")


def _objection(request: Request) -> Response | None:
    headers, host = request.headers, request.headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return refusal(403, "This server answers only to 127.0.0.1 and localhost.")
    followed_link = (request.method, request.url.path, headers.get("sec-fetch-mode")) == (
        "GET",
        "/",
        "navigate",
    )
    other_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link
    if other_site or headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "Other sites' pages may not use this server.")
    if "transfer-encoding" in headers:
        return refusal(411, "Send a Content-Length, so that the size limit can be checked.")
    size = int(headers.get("content-length", 0))  # the HTTP server has checked it, and reads no further
    if request.url.path in (UPLOADS, PAGE_UPLOADS):
        return refusal(413, TOO_LARGE) if size > MAX_UPLOAD_MB * 2**20 else None
    if size > MAX_JSON_BYTES:
        return refusal(413, f"The request is larger than the limit of {MAX_JSON_BYTES:,} bytes.")
    return None


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _objection(request) or await answer(request)
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", "default-src 'none'")
    return response
