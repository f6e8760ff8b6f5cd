"""A Word document as lines of text."""

import io

import docx
from docx.oxml.xmlchemy import BaseOxmlElement

from mcidash.errors import InputError


def text_of(data: bytes) -> str:
    """Paragraphs and table rows in order, with tabs between cells and tracked changes accepted."""
    try:
        body = docx.Document(io.BytesIO(data)).element.body
        blocks = body.xpath("(.//w:p | .//w:tr)[not(ancestor::w:tr or ancestor::w:p)]")
    except Exception as error:  # whatever the zip, XML and package readers underneath raise
        raise InputError(
            "It is not a Word document, or is damaged or has a password. Save it again as .docx."
        ) from error
    return "\n".join("\t".join(map(_text, block.xpath("./w:tc") or [block])) for block in blocks)


def _text(element: BaseOxmlElement) -> str:
    pieces = "w:r[not(parent::w:moveFrom)]/*[self::w:t or self::w:tab or self::w:br or self::w:cr"
    return "\n".join(
        "".join(map(str, paragraph.xpath(f".//{pieces} or self::w:noBreakHyphen]")))
        for paragraph in element.xpath("descendant-or-self::w:p")
    )
