"""Deliver ES modules as one script, so that they need no build step, server or network.

A Streamlit component, a notebook's frame and a file opened from disk all lack an address from
which `./other.js` could be fetched. So the script carries every module's source, and the browser
imports each from a `data:` URL. Modules may use static `import … from "./relative.js"`.
"""

import json
import re
from functools import cache
from pathlib import Path

EVIDENCE = Path(__file__).with_name("evidence")
SHARED_STYLE = EVIDENCE / "shared.css"

_IMPORT = re.compile(r'^((?:import|export|\}) [^;"]*?\bfrom )"(\.[^"]+)";$', re.MULTILINE)
_LOADER = """
const urls = [];
for (const source of sources) {
  const linked = source.replace(/"module:(\\d+)"/g, (_, index) => `"${urls[index]}"`);
  urls.push(`data:text/javascript,${encodeURIComponent(linked)}`);
}
const entry = (await import(urls.at(-1))).default;
export default entry;
"""


@cache
def script(entry: Path) -> str:
    """Return a module that exports, and names `entry`, the default export of this file."""
    sources: dict[Path, str] = {}  # each after all that it imports

    def add(file: Path) -> int:
        def linked(match: re.Match[str]) -> str:
            return f'{match[1]}"module:{add((file.parent / match[2]).resolve())}";'

        if file not in sources:
            source = _IMPORT.sub(linked, file.read_text(encoding="utf-8"))
            sources[file] = f"{source}\n//# sourceURL=rationale/{file.parent.name}/{file.name}"
        return list(sources).index(file)

    add(entry.resolve())
    return f"const sources = {within_script(json.dumps(list(sources.values())))};{_LOADER}"


def style(*files: Path) -> str:
    return "".join(file.read_text(encoding="utf-8") for file in files)


def within_script(json_text: str) -> str:
    """Return JSON in a form that cannot end the `<script>` element that holds it."""
    return json_text.replace("<", r"\u003c")
