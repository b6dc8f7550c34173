import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    """The page's fenced blocks of code."""
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
