"""The explorer as a notebook widget."""

from typing import Any

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError("the widget needs anywidget: pip install 'simclust[widget]'") from error

from simclust.explorer.page import asset, script
from simclust.explorer.payload import payload
from simclust.tree import Pruning


class Explorer(anywidget.AnyWidget):
    """Edits made here change ``pruning``, and edits of ``pruning`` show here."""

    _esm = script("widget")
    _css = asset("explorer.css")
    data = traitlets.Dict().tag(sync=True)
    state = traitlets.Dict().tag(sync=True)
    height = traitlets.Int(560).tag(sync=True)

    def __init__(self, pruning: Pruning, height: int = 560) -> None:
        self.pruning = pruning
        self._receiving = False
        super().__init__(data=payload(pruning), state=pruning.to_dict(), height=height)
        self.observe(self._receive, "state")
        pruning.observers.add(self)

    def __repr__(self) -> str:
        return f"<Explorer of {self.pruning!r}>"

    def pruning_changed(self) -> None:
        # Echoing the browser's own edit could overwrite a later one that is on its way.
        if not self._receiving:
            self.state = self.pruning.to_dict()

    def _receive(self, change: Any) -> None:
        self._receiving = True
        try:
            self.pruning.update(change.new["nodes"], change.new["names"])
        finally:
            self._receiving = False
