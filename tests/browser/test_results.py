CORPORA = ["FCE", "BEA 2019", "IMDB-Pos", "IMDB-Neg"]


def test_map_f1_and_runtime_are_each_in_sight_on_a_projector_after_one_click(app):
    app.page.set_viewport_size({"width": 1280, "height": 720})
    app.open("results")
    for tab, axis in (("F1", "Token F1 on test"), ("Runtime", "Time for"), ("MAP", "MAP on test")):
        app.segment(tab)
        chart = app.page.locator(".js-plotly-plot", has_text=axis).first
        chart.locator(".legendtext", has_text="Published").wait_for()
        assert chart.locator(".annotation-text").all_text_contents() == CORPORA
        box = chart.bounding_box()
        assert box["y"] + box["height"] <= 720
    with app.page.expect_download() as download:
        chart.locator(".modebar-btn").first.click()
    assert "Compositional" in download.value.path().read_text(encoding="utf-8")
