"""The text of a file that is one document: plain, Markdown, HTML, Word or PDF."""

import re
from contextlib import closing

from artm_engine.text.decoding import read_text
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS, too_long
from artm_engine.text.files import File, library_errors, open_office, open_seekable, plain_name
from artm_engine.text.notes import tally

UNSEEN_TAGS = ["script", "style", "noscript", "template", "svg", "nav", "iframe"]
BLOCK_TAGS = (
    "address,article,aside,blockquote,caption,dd,div,dt,figcaption,footer,form,"
    "h1,h2,h3,h4,h5,h6,header,hr,li,main,p,pre,section,summary,title,tr"
)
SPACED_TAGS = "br,button,img,label,option,td,th"
PARAGRAPH = "\u2029"

_FRONT_MATTER = re.compile(r"\A---\s*?[\r\n]+[\w-]+:.*?[\r\n](?:---|\.\.\.)[^\S\r\n]*[\r\n]", re.DOTALL)
# PDFium's marks for a hyphen that breaks a word at the end of a line.
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")


def extract(file: File, encoding: str | None, notes: list[str]) -> str:
    suffix = plain_name(file).suffix
    with library_errors(file):
        if suffix == ".pdf":
            return _of_pdf(file, notes)
        if suffix == ".docx":
            return _of_html(_word_as_html(file))
        text = read_text(file, encoding, notes)
        if suffix in (".md", ".markdown"):
            return _of_html(_markdown_as_html(text))
        return _of_html(text) if suffix in (".html", ".htm", ".xhtml") else text


def _of_html(html: str) -> str:
    """What a reader sees, with a blank line between blocks."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html, scripting=True)
    page.strip_tags(UNSEEN_TAGS)
    for tags, gap in ((BLOCK_TAGS, PARAGRAPH), (SPACED_TAGS, " ")):
        for node in page.css(tags):
            node.insert_before(gap)
            node.insert_after(gap)
    blocks = page.root.text().split(PARAGRAPH) if page.root else []
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in blocks)))


def _markdown_as_html(text: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt("js-default", {"html": True}).render(_FRONT_MATTER.sub("", text)))


def _word_as_html(file: File) -> str:
    import mammoth

    with open_office(file) as content:
        converted = mammoth.convert_to_html(
            content, convert_image=lambda image: [], include_embedded_style_map=False
        )
    return str(converted.value)


def _of_pdf(file: File, notes: list[str]) -> str:
    import pypdfium2

    pages, size = [], 0
    with open_seekable(file) as content, closing(pypdfium2.PdfDocument(content)) as document:
        for page in document:
            with closing(page):
                pages.append(page.get_textpage().get_text_range().strip())
            if (size := size + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                raise too_long(str(file))
    if blank := pages.count(""):
        notes.append(tally("Found no text on {}; a scan needs OCR first.", blank, "PDF page", loss=True))
    return _BROKEN_WORD.sub("", "\n".join(filter(None, pages))).replace("\r\n", "\n")
