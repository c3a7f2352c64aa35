"""Fill the page engine.md with the engine's source, in reading order."""

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from minigrad.debug._engine import engine_files, lines_of_code

SLOT = "<!-- The site's build puts the files of minigrad/core here. -->"


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    if page.file.src_uri != "engine.md":
        return markdown
    paths = engine_files()
    parts = [f"These {len(paths)} files have {sum(map(lines_of_code, paths))} lines of code."]
    for path in paths:
        parts.append(f"## `{path.name}`\n\n````python\n{path.read_text(encoding='utf-8')}````")
    return markdown.replace(SLOT, "\n\n".join(parts))
