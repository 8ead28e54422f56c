"""The page, the API's own documentation, and the files that they load."""

from fastapi import APIRouter, HTTPException, Request, Response

from ..assets import FOREVER, REVALIDATE, Asset
from ..site import current_site, libraries, site_at

router = APIRouter(include_in_schema=False)

_READ = ["GET", "HEAD"]


def _find(assets: dict[str, Asset], name: str) -> Asset:
    if name not in assets:
        raise HTTPException(404)
    return assets[name]


@router.api_route("/", methods=_READ)
async def page(request: Request) -> Response:
    return await _find(current_site().pages, "index.html").respond(request, REVALIDATE)


@router.api_route("/docs", methods=_READ)
async def docs(request: Request) -> Response:
    return await _find(current_site().pages, "docs.html").respond(request, REVALIDATE)


@router.api_route("/static/{version}/{name:path}", methods=_READ)
async def static_file(request: Request, version: str, name: str) -> Response:
    site = site_at(version)
    # A page from before an upgrade gets today's file, but must not keep it under the old name.
    caching = FOREVER if version == site.version else REVALIDATE
    return await _find(site.files, name).respond(request, caching)


@router.api_route("/vendor/{version}/{name}", methods=_READ)
async def library_file(request: Request, version: str, name: str) -> Response:
    asset = _find(libraries(), name)
    return await asset.respond(request, FOREVER if version == asset.digest else REVALIDATE)
