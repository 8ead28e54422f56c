from descent_lab.content.gallery import GALLERY, Entry

from ..routing import new_router

router = new_router("Functions")


@router.get("/functions")
async def functions() -> dict[str, list[Entry]]:
    """The gallery. An entry's `name` stands for its formula and window in any request."""
    return {"functions": list(GALLERY.values())}
