from . import FOLDER, pages

written = pages()
for old in FOLDER.glob("*.md"):
    old.unlink()
for file, text in written.items():
    (FOLDER / file).write_text(text, "utf-8", newline="\n")
