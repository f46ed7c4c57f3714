"""``simclust plugins``."""

import inspect
import warnings
from argparse import Namespace

from simclust.similarity.registry import registered


def plugins(_args: Namespace) -> None:
    width = max(map(len, registered()), default=0) + 2
    for name, point in registered().items():
        try:
            plugin = point.load()
        except Exception as error:  # one broken package must not hide the others
            warnings.warn(f"the plugin {name} ({point.value}) cannot load: {error}", stacklevel=1)
            continue
        summary = " ".join((inspect.getdoc(plugin) or "").split("\n\n")[0].split())
        print(f"{name:{width}}{summary}")
        if isinstance(plugin, type):
            parameters = list(inspect.signature(plugin).parameters.values())
        elif hasattr(plugin, "function"):
            parameters = list(inspect.signature(plugin.function).parameters.values())[2:]
        else:
            parameters = []
        settings = [p.name if p.default is p.empty else f"{p.name}={p.default}" for p in parameters]
        if settings:
            print(f"{'':{width}}  --param {' '.join(settings)}")
