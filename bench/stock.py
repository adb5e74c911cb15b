"""Stock programs whose libraries are confined, each with an input that is made here."""

import json
import lzma
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from measuring import Command


@dataclass
class Job:
    library: str
    size: int
    write_input: Callable[[Path, int], object]
    command: Callable[[str], Command]


def write_xml(path: Path, count: int) -> None:
    rows = "".join(f'<row id="{i}"><name>Row {i}</name></row>\n' for i in range(count))
    path.write_text(f"<table>\n{rows}</table>\n")


def write_json(path: Path, count: int) -> None:
    path.write_text("\n".join(json.dumps({"id": i, "name": f"row {i}", "tags": [i / 2, None]})
                              for i in range(count)))


def write_xz(path: Path, count: int) -> None:
    path.write_bytes(lzma.compress(" ".join(str(i * i) for i in range(count)).encode(), preset=0))


def write_database(path: Path, count: int) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table t (k, v)")
        database.executemany("insert into t values (?, ?)",
                             ((i % 101, f"{i * i:x}") for i in range(count)))


def write_pdf(path: Path, pages: int) -> None:
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>",
               f"<< /Type /Pages /Count {pages} /Kids [{kids}] >>".encode(),
               b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    for page in range(pages):
        lines = "".join(f"(Line {line} of page {page}, in plain words) '\n" for line in range(40))
        stream = zlib.compress(f"BT /F 12 Tf 16 TL 50 780 Td\n{lines}ET".encode())
        objects += [f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] "
                    f"/Contents {5 + 2 * page} 0 R ".encode()
                    + b"/Resources << /Font << /F 3 0 R >> >> >>",
                    b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream"
                    % (len(stream), stream)]
    body, index = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    count = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (count, len(body))
    path.write_bytes(body + b"xref\n0 %d\n" % count + index + trailer)


JOBS = [
    Job("liblzma", 2_000_000, write_xz, lambda path: ["xz", "-dc", path]),
    Job("libxml2", 100_000, write_xml, lambda path: ["xmllint", "--nonet", "--format", path]),
    Job("libjq", 100_000, write_json, lambda path: ["jq", "-c", ".name |= ascii_upcase", path]),
    Job("libsqlite3", 500_000, write_database, lambda path: [
        "sqlite3", "-readonly", path, "pragma temp_store = memory",
        "select k, count(distinct v), max(v) from t group by k"]),
    Job("libmagic", 5_000, write_json, lambda path: ["file", "-k", *[path] * 20]),
    Job("libpoppler", 500, write_pdf, lambda path: ["pdftotext", path, "-"]),
    Job("libqpdf", 500, write_pdf, lambda path: ["qpdf", "--qdf", "--static-id", path, "-"]),
]
