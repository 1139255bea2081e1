"""Small files of every input format, made from scratch, for the fuzzer and the tests."""

import gzip
import io
import json
import tarfile
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
from backports import zstd

from artm_engine.text.readers.bigartm import batch_message

OFFICE = "http://schemas.openxmlformats.org"
RELATION = f"{OFFICE}/officeDocument/2006/relationships"

Files = Mapping[str, str | bytes]


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def zip_of(files: Files) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def tar_of(files: Files) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def _relations(kind: str, *targets: str) -> str:
    links = (
        f'<Relationship Id="r{i}" Type="{RELATION}/{kind}" Target="{to}"/>' for i, to in enumerate(targets)
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(links)}</Relationships>'


def xlsx_of(**sheets: Sequence[Sequence[Any]]) -> bytes:
    def cell(place: str, value: Any) -> str:
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    space = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    listed = "".join(f'<sheet name="{name}" sheetId="{i + 1}" r:id="r{i}"/>' for i, name in enumerate(sheets))
    paths = [f"worksheets/sheet{i + 1}.xml" for i in range(len(sheets))]
    files = {
        "_rels/.rels": _relations("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f"<workbook {space}><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations("worksheet", *paths),
    }
    for path, rows in zip(paths, sheets.values(), strict=True):
        data = "".join(
            f'<row r="{r}">{"".join(cell(f"{chr(65 + c)}{r}", value) for c, value in enumerate(row))}</row>'
            for r, row in enumerate(rows, 1)
        )
        files[f"xl/{path}"] = f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>"
    return zip_of(files)


def docx_of(*paragraphs: str) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in paragraphs)
    space = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main"'
    return zip_of(
        {
            "_rels/.rels": _relations("officeDocument", "word/document.xml"),
            "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
        }
    )


def pdf_of(*lines: str) -> bytes:
    """One page of ASCII text."""
    drawing = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<{font}>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
    ]
    text, index = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}{index}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode()


def parquet_of(**columns: Any) -> bytes:
    packed = io.BytesIO()
    pq.write_table(pa.table(columns), packed)
    return packed.getvalue()


def batch_of(terms: Sequence[tuple[str, str]], documents: Mapping[str, Sequence[tuple[int, float]]]) -> bytes:
    """A BigARTM batch; a document is its title and its pairs of a term's number and a count."""
    batch = batch_message()(
        class_id=[name.encode() for name, _ in terms], token=[token.encode() for _, token in terms]
    )
    for title, pairs in documents.items():
        places, counts = [place for place, _ in pairs], [count for _, count in pairs]
        batch.item.add(title=title.encode(), token_id=places, token_weight=counts)
    return bytes(batch.SerializeToString())


def samples() -> dict[str, bytes]:
    """Two documents in each format, or one in a format that holds one. Bags of words use `vocab.txt`."""
    texts = ["Cats chase mice, at night", 'Кошки ловят "мышей"\nпо ночам']
    table = 'id,text,tags\n007,"Cats chase mice, at night",a\n2,"Кошки ловят ""мышей""\nпо ночам",b\n'
    records = [{"id": i, "text": text, "tags": ["a", 1.5], "by": {"n": None}} for i, text in enumerate(texts)]
    folder: Files = {
        "top/a/1.txt": texts[0],
        "top/b/2.txt": texts[1].encode("cp1251"),
        "top/.DS_Store": b"\0",
    }
    files: Files = {
        "a.csv": table,
        "guessed.csv": f"Report\n\nkey;body\n1;{texts[0]}\n2;Dogs bark at the moon\n".encode("utf-16"),
        "a.csv.zst": zstd.compress(table.encode()),
        "a.xlsx": xlsx_of(Data=[["id", "text"], *enumerate(texts)]),
        "a.parquet": parquet_of(id=[1, 2], text=texts, tags=[["a"], []]),
        "a.json": json.dumps(records, indent=1),
        "wrapped.json": json.dumps({"total": 2, "items": records}),
        "a.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
        "a.txt": "Cats chase mice\nКошки ловят мышей по ночам\n".encode("koi8-r"),
        "a.html": "<title>Cats</title><p>Cats <b>chase</b> mice<script>x()</script><table><td>a<td>b",
        "a.md": "---\ntitle: Cats\n---\n# Cats\n\n[chase](http://a.b) *mice*\n",
        "a.docx": docx_of(*texts),
        "a.pdf": pdf_of(texts[0]),
        "a.zip": zip_of(folder),
        "a.tar": tar_of(folder)[:4608],
        "a.tgz": gzip.compress(tar_of({"a.csv": table}), mtime=0),
        "a.vw": "d1 cat dog:2.5 |@who:2 Ann:1e1 | кот\nd2 cat\n",
        "docword.txt": "2\n2\n3\n2 1 1\n1 1 2\n1 2 4\n",
        "a.mtx": "%%MatrixMarket matrix coordinate real general\n%\n2 2 3\n1 1 2\n1 2 0.5\n2 1 1\n",
        "a.ldac": "2 0:2 1:4\n1 0:1\n",
        "a.batch": batch_of(
            [("@default_class", "cat"), ("who", "Ann")], {"a": [(0, 2), (1, 1)], "b": [(0, 1)]}
        ),
    }
    return {name: as_bytes(content) for name, content in files.items()}
