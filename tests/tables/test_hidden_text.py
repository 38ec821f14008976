import pytest

STYLE = "<style>.h, td .x { display: none }</style>"


def listing(count, hidden=()):
    rows = "".join(
        f"<tr class={'h' if n in hidden else 'r'}><td>花园{n}期</td><td><span class=x>9</span>{100 + n}</td></tr>"
        for n in range(count)
    )
    return f"{STYLE}<table><tr><th>项目名称</th><th>总套数</th></tr>{rows}</table>"


@pytest.mark.parametrize(("count", "hidden"), [(4, [0]), (4, [3]), (6, [1, 2, 5]), (400, []), (400, [40, 200])])
def test_hidden_rows_and_digits_are_left_out(read, count, hidden):
    [table] = read(listing(count, hidden))
    assert [row[1] for row in table.rows] == [str(100 + n) for n in range(count) if n not in hidden]


def test_the_last_rows_of_a_folded_list_are_read(read):
    [table] = read(listing(6, [3, 4, 5]))
    assert [row[1] for row in table.rows] == [str(100 + n) for n in range(6)]


def test_an_invisible_cell_keeps_its_column(read):
    page = listing(3).replace("<td>花园1期", "<td class=v>花园1期")
    [table] = read(f"<style>.v {{ visibility: hidden }}</style>{page}")
    assert table.rows == [["花园0期", "100"], ["", "101"], ["花园2期", "102"]]
