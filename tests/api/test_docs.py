import re
from pathlib import Path

import livegroove


def test_the_python_pages_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert len(livegroove.read("longer.mid").groove.bars) == 12
    assert len(list((tmp_path / "varied").iterdir())) == 10
