"""Files that are small, but could take much time or memory. Each is made at a given scale."""

import json

import pyarrow as pa
import pyarrow.parquet as parquet


def _lines(folder, *rows):
    path = folder / "data.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def ranges_with_a_trailing_semicolon(folder, scale):
    count = 2000 * scale
    cell = "".join(f"{8 * n}-{8 * n + 3}; " for n in range(count))
    return _lines(folder, {"text": "one two " * count, "label": 1, "evidence": cell.strip()})


def phrases_in_another_case(folder, scale):
    words = [f"word{n}" for n in range(5000 * scale)]
    phrases = [word.upper() for word in words[::2]]
    return _lines(folder, {"text": " ".join(words), "label": 1, "evidence": phrases})


def runs_of_exclamation_marks(folder, scale):
    runs = ["!" * (4990 - n) for n in range(2 * scale)]
    return _lines(folder, {"text": " ".join(["Wow", *runs]), "label": 1, "evidence": ["Wow"]})


def parquet_that_unpacks_hugely(folder, scale):
    column = pa.DictionaryArray.from_arrays([0] * 30_000 * scale, ["word " * 16_000])
    parquet.write_table(
        pa.table({"text": column}), folder / "data.parquet", compression="zstd", store_schema=False
    )
    return folder / "data.parquet"


def an_overlong_id(folder, scale):
    return _lines(folder, {"id": "x" * 500_000 * scale, "text": "A fine film", "label": 1})


READ = {  # each with its number of evidence words at scale 1
    ranges_with_a_trailing_semicolon: 2000,
    phrases_in_another_case: 2500,
    runs_of_exclamation_marks: 1,
}
REFUSED = {parquet_that_unpacks_hugely: "holds more than", an_overlong_id: "longer than 1,000"}
