from rationale.wording import plural


def test_only_a_count_of_one_is_singular():
    assert [plural(count, "document") for count in (0, 1, 1200)] == [
        "0 documents",
        "1 document",
        "1,200 documents",
    ]
