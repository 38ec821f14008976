// An invented single-page application with a hash router: projects, then buildings, then units.
const app = document.getElementById("app");
const ask = (url, body) => fetch(url, body && {
  method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body),
}).then(answer => answer.json()).then(found => found.data);

function add(parent, tag, text, onClick) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text ?? "";
  if (onClick) element.addEventListener("click", onClick);
  return element;
}

// `columns` gives each label's key or function. Keys in Chinese are their own labels.
function show(title, columns, rows, open, next) {
  for (const [key, value] of Object.entries(rows[0] ?? {})) {
    if (/[^ -~]/.test(key) && typeof value !== "object") columns[key] = key;
  }
  app.replaceChildren();
  add(app, "h1", title);
  const table = add(app, "table"), head = add(table, "tr");
  for (const label of [...Object.keys(columns), ...(open ? ["操作"] : [])]) add(head, "th", label);
  for (const row of rows) {
    const line = add(table, "tr");
    for (const key of Object.values(columns)) add(line, "td", typeof key === "function" ? key(row) : row[key]);
    if (open) add(add(line, "td"), "button", "查看", () => { location.hash = open + row.id; });
  }
  if (next) add(app, "button", "下一页", next);
}

const views = {
  async projects(_, page = 1, before = 0) {
    const {total, list} = await ask(`/api/projects?page=${page}`), seen = before + list.length;
    const columns = {项目名称: "xmmc", 所在区县: "xzq", 项目地址: "zl", 开发企业: "kfs", 预售许可证号: "xkz"};
    show("预售项目", columns, list, "/buildings/", seen < total && (() => views.projects(_, page + 1, seen)));
  },
  async buildings(id) {
    const columns = {楼栋名称: "buildingName", 总层数: "totalFloors", 总套数: "totalUnits"};
    show("楼栋", columns, await ask(`/api/projects/${id}/buildings`), "/units/");
  },
  async units(id, offset = 0) {
    const {totalCount, rows} = await ask("/api/units", {buildingId: Number(id), offset, limit: 5});
    const columns = {
      房号: "roomNo", 楼层: "floor", 建筑面积: "grossArea", 套内面积: "innerArea", 用途: "usage", 总价: "totalPrice",
      销售状态: row => STATUS_WORDS[row.zt],
    };
    show("房屋", columns, rows, null, offset + 5 < totalCount && (() => views.units(id, offset + 5)));
  },
};
onhashchange = () => {
  const [, view = "projects", id] = location.hash.split("/");
  views[view](id);
};
onhashchange();
