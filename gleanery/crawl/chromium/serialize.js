// The page's HTML, with the values that scripts typed into fields and without the tables behind a dialog.
// Each of `links` is [element's number in look.js, address, text]: a control that is written as a link.
links => {
  const {elements, hidden} = window.gleaneryScreen, root = document.documentElement, copy = root.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  const twins = new Map([...root.querySelectorAll("*")].map((element, index) => [element, copies[index]]));
  for (const [element, twin] of twins) {
    if (element.matches("input:not([type=password], [type=file])")) twin.setAttribute("value", element.value);
    if (element.matches("textarea")) twin.textContent = element.value;
    if (element.matches("option")) twin.toggleAttribute("selected", element.selected);
  }
  for (const [number, address, text] of links) {
    const twin = twins.get(elements[number]), link = document.createElement("a");
    link.setAttribute("href", address);
    link.textContent = text;
    if (twin?.matches("a, button, input")) twin.replaceWith(link);
    else twin?.replaceChildren(link);
  }
  for (const table of hidden) twins.get(table)?.remove();
  return (document.doctype ? "<!DOCTYPE html>" : "") + copy.outerHTML;
}
