"""One module for each computing endpoint: its request, its result and its function."""

import importlib
import pkgutil

from descent_lab.schema.endpoint import REGISTERED, Endpoint


def all_endpoints() -> dict[str, Endpoint]:
    """Every endpoint, by the name of its module and function."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    for name in names:
        importlib.import_module(f"{__name__}.{name}")
    return {name: REGISTERED[name] for name in names}
