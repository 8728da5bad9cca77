"""Run a page of the app without a browser."""

import html
from unittest.mock import patch
from urllib.parse import parse_qsl

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from rationale.actions.catalogue import action_of
from rationale.jobs.queue import Queue
from rationale.locations import ROOT

_TEXTS = ("markdown", "caption", "subheader", "info", "warning", "error", "success")
_CONTROLS = ("button", "selectbox", "multiselect", "radio", "text_input", "text_area", "expander")


def open_page(link):
    """Open a link such as "analyse?tab=words", in the workspace that RATIONALE_HOME names."""
    page, _, query = link.partition("?")
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
    app.switch_page(f"pages/{page or 'compare'}.py").query_params.update(parse_qsl(query))
    # Streamlit would read every installed package's metadata each time. Our components need none.
    with patch.object(BidiComponentManager, "discover_and_register_components"):
        return run(app)


def run(app_or_widget):
    app = app_or_widget.run()
    assert not app.exception, app.exception[0].message
    return app


def control(app, label):
    (found,) = (
        each for kind in _CONTROLS for each in getattr(app, kind) if _plain(each.label) == label
    )
    return found


def follow(app, label):
    """Open the page that the first link of this label leads to."""
    link = next(each.proto for each in app.get("page_link") if label in each.proto.label)
    return open_page(f"{link.page}?{link.query_string}")


def text_of(app):
    texts = [each.value for kind in _TEXTS for each in getattr(app, kind)]
    labels = [each.label for kind in _CONTROLS for each in getattr(app, kind)]
    return _plain("\n".join(texts + labels))


def _plain(markdown):
    return html.unescape(markdown.replace("\\", ""))


def queued(workspace):
    return [action_of(job.order.task) for job in Queue(workspace).jobs()]


def query_of(app):
    return {
        name: each if isinstance(each, str) else each[0] for name, each in app.query_params.items()
    }
