"""Short ways to write the invented tables of these tests."""


def row(cells, tag="td", attributes=""):
    """`a|b` as a row. A cell that begins with `<t` is markup already."""
    written = (cell if cell.startswith(("<td", "<th")) else f"<{tag}>{cell}</{tag}>" for cell in cells.split("|"))
    return f"<tr {attributes}>{''.join(written)}</tr>"


def table(*rows):
    return f"<table>{''.join(line if line.startswith(('<tr', '<cap')) else row(line) for line in rows)}</table>"


def shown(found):
    """A table's labels and rows in the same short form."""
    return ["|".join(found.labels) if found.labels else None, *("|".join(cells) for cells in found.rows)]
