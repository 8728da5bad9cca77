"""An uploaded file of texts becomes a spreadsheet of marked phrases."""

import pandas as pd
import pytest

from tests import tiny

pytestmark = pytest.mark.browser


def test_an_upload_is_asked_about_and_downloaded_with_pythons_rows(app, served, tmp_path):
    run, texts = tiny.train(served, "random", None), ["A long,  dull film. " * 9, "It was superb!"]
    pd.DataFrame({"title": ["A", "B"], "story": texts}).to_csv(tmp_path / "new.csv", index=False)
    app.open(f"try?dataset=planted&runs={run.id}").segment("A file of texts")
    app.page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    app.sees("nothing shows which column is the text").choose("Text column", "story")
    app.sees("in 2 texts")
    found = pd.read_excel(app.download("Download as Excel"), engine="openpyxl").dropna(subset="end")
    assert list(found["phrase"]) == list(run.extract(texts)["phrase"].dropna()) != []
