import json

from tests.ui.driver import control, open_page, run, text_of


def test_a_question_about_a_file_of_scores_is_answered_in_one_click(workspace):
    documents = workspace.dataset("planted").split("test")
    rows = [{"id": x.id, "ig": [0.5] * len(x), "lime": [0.25] * len(x)} for x in documents]
    app = open_page("runs?tab=import&dataset=planted")
    run(app.file_uploader[0].upload("two.json", json.dumps(rows).encode()))
    app = run(control(app, "Import them").click())
    assert "Field: ig" in app.code[0].value
    app = run(control(app, "Import them that way").click())
    assert "Stored as the run" in text_of(app)
    (stored,) = workspace.runs.of("planted")
    assert stored.predictions("test")[documents[0].id].scores[0] == 0.5
