"""CPU time and peak memory of reading a long PDF price list, beside pdfplumber's bare `extract_tables`.

python -m benchmarks.attachments [--pages 100 1000]

Each reading has a process of its own. A page has 38 rows of 7 ruled columns.
"""

import argparse
import io
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pdfplumber

from gleanery.demo.bureaus.office_files import PriceList, pdf_of
from gleanery.tables.documents import read_document

ROWS_PER_PAGE = 38
LABELS = ("楼栋", "房号", "建筑面积", "套内面积", "用途", "单价", "总价")


def price_list(pages: int) -> bytes:
    rows = [
        (
            f"{n // 120 + 1}号楼",
            f"{n % 120 // 4 + 1:02}0{n % 4 + 1}",
            "89.50",
            "72.31",
            "住宅",
            str(price),
            str(price * 90),
        )
        for n in range(pages * ROWS_PER_PAGE)
        for price in [15_000 + n % 977]
    ]
    return pdf_of([PriceList("", "松园一房一价表", LABELS, rows)], ROWS_PER_PAGE)


def gleanery_rows(body: bytes) -> int:
    return sum(len(table.rows) for table in read_document("prices.pdf", body))


def pdfplumber_rows(body: bytes) -> int:
    count = 0
    with pdfplumber.open(io.BytesIO(body)) as pdf:
        for page in pdf.pages:
            count += sum(len(table) - 1 for table in page.extract_tables())
            page.close()
    return count


def measure(read: Callable[[bytes], int], body: bytes) -> tuple[int, float, float]:
    """Rows, CPU-seconds and peak megabytes."""
    started = time.process_time()
    rows = read(body)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return rows, time.process_time() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    for pages in arguments.pages:
        body, own_s = price_list(pages), 0.0
        for read in (gleanery_rows,) if arguments.no_peer else (gleanery_rows, pdfplumber_rows):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                rows, cpu_s, peak_mb = pool.submit(measure, read, body).result()
            own_s = own_s or cpu_s
            figures = f"{cpu_s:.1f} CPU-seconds ({cpu_s / own_s:.2f} of ours), {peak_mb:.0f} MB"
            print(f"{pages} pages, {read.__name__}: {rows} of {pages * ROWS_PER_PAGE}, {figures}", flush=True)


if __name__ == "__main__":
    main()
