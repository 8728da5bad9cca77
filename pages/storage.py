"""Lead the address /storage, of earlier releases, to its place on Runs."""

from rationale.ui import shell
from rationale.ui.widgets import url

shell.arrive("storage")
url.go("runs", {**url.query(), "tab": "storage"})
