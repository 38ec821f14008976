"""Exports with labels, from the command and from the portal."""

import csv
import re

from gleanery.portal.labelled_export import labelled_table
from gleanery.project.folder import load_project
from gleanery.warehouse.reading import connect


def test_the_command_and_the_portal_give_the_same_labelled_rows(built, portal, cli, tmp_path):
    options = ("--language", "zh", "--project", str(built.root))
    cli("export", "unit", str(path := tmp_path / "units.csv"), "--where", "sale_status = 'sold'", *options)
    assert path.read_bytes() == portal.get("/export/zh/real_estate.unit.csv?sale_status=sold").content
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert {row["销售状态"] for row in rows} == {"已售"}
    assert all(row["项目名称"] and row["建筑面积 (m²)"] for row in rows)
    assert "/export/en/real_estate.unit.xlsx" in portal.get("/records/real_estate/unit").text
    assert portal.get("/export/fr/real_estate.unit.csv").status_code == 404
    assert "needs a table's name" in cli("export", "select 1", str(path), *options).stderr


def test_columns_with_one_label_stay_apart(built):
    with connect(project := load_project(built.root)) as connection:
        for name in (
            "real_estate.event",
            "real_estate.unit_history",
            "real_estate.permit",
            "products.product_offer",
            "news.story",
        ):
            labelled = labelled_table(project, name, f"from {name}", "zh")
            plain, shown = (connection.execute(f"describe {one}").fetchall() for one in (name, labelled))
            plain = [column for column in plain if column[0] != "reason_message"]
            assert len({column[0] for column in shown}) == len(shown) >= len(plain), name


def test_codes_and_reasons_are_in_chinese(built):
    with connect(project := load_project(built.root)) as connection:

        def labelled(name):
            sale = "union all by name select 'unit' as entity, 'sale_status' as attribute, 'sold' as value"
            rows = f"from {name} {sale if name == 'real_estate.event' else ''}"
            return connection.execute(labelled_table(project, name, rows, "zh")).df()

        assert {"套数", "单价 (¥/m²)"} <= set(labelled("real_estate.sale"))
        for name, label in (
            ("real_estate.event", "值"),
            ("news.article", "发布时间精度"),
            ("products.unmatched_offer", "原因"),
        ):
            rows = labelled(name)
            assert not [column for column in rows if re.search("[a-z]{3}", column)]
            words = [word for word in rows[label].dropna() if not word[0].isdigit()]
            assert words, name
            assert not [word for word in words if word.isascii()]
