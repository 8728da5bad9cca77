"""Lead the address /train, of earlier releases, to its place on Runs."""

from rationale.ui import shell
from rationale.ui.widgets import url

shell.arrive("train")
url.go("runs", {"tab": "add", **url.query()})
