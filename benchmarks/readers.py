"""The time that each reader takes, against extraction's on the same texts in the same run. Use idle cores."""

import csv
import html
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import openpyxl
import typer
from fpdf import FPDF

from relweave import Extractor, read_documents
from relweave.formats.converting import Target, convert

TEXTS, TIMES_MORE = 200, 10


def write_csv(path: Path, texts: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def write_workbook(path: Path, texts: list[str]) -> None:
    book = openpyxl.Workbook()
    for row in [("id", "text"), *enumerate(texts)]:
        book.active.append(row)
    book.save(path)


def write_word(path: Path, texts: list[str]) -> None:
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(path)


def write_pdf(path: Path, texts: list[str]) -> None:
    pdf = FPDF()
    pdf.set_font("Helvetica", size=10)
    for text in texts:
        pdf.add_page()
        plain = text.encode("latin-1", "replace").decode("latin-1")
        for line, start in enumerate(range(0, len(plain), 100)):
            pdf.text(10, 10 + 5 * line, plain[start : start + 100])
    pdf.output(path)


def write_markup(form: str, path: Path, texts: list[str]) -> None:
    path.write_text("".join(form.format(html.escape(text)) for text in texts), encoding="utf-8")


WRITERS: dict[str, Callable[[Path, list[str]], None]] = {
    "csv": write_csv,
    "xlsx": write_workbook,
    "docx": write_word,
    "pdf": write_pdf,
    "html": partial(write_markup, "<h2>Next</h2><div><p>{}</p></div>\n"),
    "md": partial(write_markup, "## Next\n\n{}\n\n"),
}


def main(data: Path) -> None:
    """DATA is the folder that benchmarks/accuracy.py takes. The labelled formats also hold the extracted facts."""
    texts = [document.text for document in islice(read_documents(data / "redocred" / "test_revised.json.gz"), TEXTS)]
    extractor = Extractor.load()
    start = time.perf_counter()
    results = list(extractor.pipe(texts))
    extraction = time.perf_counter() - start
    print(f"| format | {TEXTS} texts | {TIMES_MORE * TEXTS:,} texts |\n|---|---|---|")
    for name in (*WRITERS, *Target):
        shares = []
        for times in (1, TIMES_MORE):
            with TemporaryDirectory() as folder:
                if name in WRITERS:
                    WRITERS[name](path := Path(folder, f"input.{name}"), texts * times)
                else:
                    convert(results * times, path := Path(folder, "input.json"), name)
                start = time.perf_counter()
                list(read_documents(path))
                shares.append((time.perf_counter() - start) / (extraction * times))
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
