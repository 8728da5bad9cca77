_GAPS = """() => [...document.querySelectorAll('.overview small[title="Published"]')].map(cited => {
    const before = cited.previousElementSibling.getBoundingClientRect();
    const own = cited.getBoundingClientRect();
    return Math.max(own.left - before.right, 0);
})"""
_A_SPACE = 10  # pixels


def test_a_published_value_follows_its_own_datasets_result(app):
    app.page.set_viewport_size({"width": 1920, "height": 1080})
    app.open("results").page.locator(".overview").wait_for()
    gaps = app.page.evaluate(_GAPS)
    assert gaps and max(gaps) < _A_SPACE
