from app.api.routing import new_router
from descent_lab.content.gallery import GALLERY, Entry

router = new_router("Functions")


@router.get("/functions")
async def functions() -> dict[str, list[Entry]]:
    """The gallery. An entry's `name` stands for its formula and window in any request."""
    return {"functions": list(GALLERY.values())}
