import pytest

from rationale.ui.widgets import evidence


@pytest.fixture
def scenes(monkeypatch):
    """Every scene that the page has shown."""
    shown = []
    monkeypatch.setattr(evidence, "show", lambda scene, **options: shown.append(scene))
    return shown
