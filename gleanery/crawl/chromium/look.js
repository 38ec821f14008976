// Lists the visible table cells and clickable elements with their places. `screen.py` decides what they are.
() => {
  const text = element => (element.innerText || (element.tagName === "INPUT" && element.value) || "").trim();
  const isVisible = element => {
    const box = element.getBoundingClientRect();
    return box.width > 1 && box.height > 1 && element.checkVisibility({visibilityProperty: true});
  };
  const isMask = element => {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    const isSheer = /^rgba\(.*, 0\.\d+\)$/.test(style.backgroundColor) || (style.opacity > 0 && style.opacity < 1);
    return isSheer && box.width > 0.9 * innerWidth && box.height > 0.9 * innerHeight;
  };
  const mask = document.elementsFromPoint(5, innerHeight - 5).find(isMask);
  const isBehindDialog = element => {
    if (!mask) return false;
    const box = element.getBoundingClientRect();
    const stack = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    const level = stack.findIndex(one => element.contains(one));
    return !mask.contains(element) && (level < 0 || level > stack.indexOf(mask));
  };
  const isOpen = element => isVisible(element) && !isBehindDialog(element);
  const isPointer = element => getComputedStyle(element).cursor === "pointer";
  const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader]";
  const CONTROL = "a, button, input[type=button], input[type=submit], [role=button], [role=tab], [onclick]";
  const elements = [], numbers = new Map();
  const number = element => {
    if (!numbers.has(element)) numbers.set(element, elements.push(element) - 1);
    return numbers.get(element);
  };
  const cells = [...document.querySelectorAll(CELL)].filter(one => !one.querySelector(CELL) && isOpen(one)).map(cell => {
    const box = cell.getBoundingClientRect();
    return {
      element: number(cell), text: text(cell), left: box.left, right: box.right, top: box.top, bottom: box.bottom,
      is_header: cell.matches("th, thead td, [role=columnheader]"),
      is_pointer: isPointer(cell) && !cell.querySelector(CONTROL + ", input"),
    };
  });
  const isControl = element => element.matches(CONTROL) ? !element.matches("tr, " + CELL)
    : isPointer(element) && !element.matches("tr, label, " + CELL) && !isPointer(element.parentElement)
      && !element.querySelector(CONTROL);
  const controls = [...document.querySelectorAll("body *")].filter(one => isControl(one) && isOpen(one)).map(control => {
    const cell = control.closest(CELL), around = [control, control.parentElement];
    const hint = one => one.title || one.getAttribute("aria-label");
    const neighbours = text(control).length < 6 ? text(control.parentElement.parentElement || control).slice(0, 200) : "";
    return {
      element: number(control), text: text(control).slice(0, 200), cell: numbers.get(cell) ?? null, neighbours,
      title: around.map(hint).find(Boolean) || "",
      classes: [control, ...control.querySelectorAll("*")].slice(0, 5).map(one => one.getAttribute("class")).join(" "),
      href: /^https?:/.test(control.href) && control.getAttribute("href") !== "#" ? control.href : "",
      is_tab: control.matches("[role=tab]"),
      is_disabled: around.some(one => one.matches(":disabled, [aria-disabled=true], [class*=disabled]"))
        || getComputedStyle(control).cursor === "not-allowed",
    };
  });
  const hidden = mask ? [...document.querySelectorAll("table")].filter(isBehindDialog) : [];
  window.gleaneryScreen = {elements, hidden};
  return {cells, controls};
}
