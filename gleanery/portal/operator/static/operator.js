// Keys for the review queue, and pointing in a saved page. Every form also works without this file.
"use strict";

let isSending = false;

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (isSending || (question && !confirm(question))) return event.preventDefault();
  if (event.target.method !== "post") return;
  isSending = true;
  setTimeout(() => (isSending = false), 3000); // the person may have stopped the request
  const button = event.submitter;
  if (button?.dataset.waiting) {
    const text = button.textContent;
    button.textContent = button.dataset.waiting;
    addEventListener("pageshow", () => (button.textContent = text), { once: true });
  }
});

for (const input of document.querySelectorAll("input[data-max-mb]")) {
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > input.dataset.maxMb * 1e6;
    input.setCustomValidity(isTooLarge ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

function workQueue(queue) {
  const items = [...queue.querySelectorAll(".proposal")];
  let current = queue.querySelector("[aria-current]") ?? items[0];

  function mark(item) {
    current.removeAttribute("aria-current");
    current = item;
    current.setAttribute("aria-current", "true");
  }
  function focus(item) {
    mark(item);
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }
  function move(step, rel) {
    const next = items[items.indexOf(current) + step];
    if (next) focus(next);
    else document.querySelector(`.pager [rel=${rel}]`)?.click();
  }
  const keys = {
    j: () => move(1, "next"),
    k: () => move(-1, "prev"),
    a: () => current?.querySelector("[value=accept]").click(),
    r: () => current?.querySelector("[value=reject]").click(),
    e: () => current?.querySelector(".fields input, .fields select")?.focus(),
    u: () => document.querySelector(".last button")?.click(),
  };

  queue.addEventListener("focusin", (event) => mark(event.target.closest(".proposal")));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.matches("input, select, textarea")) {
      if (event.key === "Escape" && current) focus(current);
      if (event.key === "Enter" && event.target.matches(".proposal select")) keys.a();
      return;
    }
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(keys, key) || (event.repeat && !"jk".includes(key))) return; // a held key decides only once
    event.preventDefault();
    keys[key]();
  });
  if (current) focus(current);
}

// Raised cents and the number before them are one price, whichever of the two was clicked.
function withCents(element) {
  const isCents = (one) => /^[.,]?\d\d$/.test(one?.innerText?.trim()) && getComputedStyle(one).verticalAlign === "super";
  return isCents(element) || isCents(element.nextSibling) ? element.parentElement : element;
}

function pointInto(frame, form) {
  const page = frame.contentDocument;
  if (!page?.body || page.URL === "about:blank") return;
  const looks = new frame.contentWindow.CSSStyleSheet();
  looks.replaceSync(`* { cursor: crosshair !important }
    body :hover:not(:has(:hover)) { outline: 2px dashed #1d6b4f }
    [data-pointed] { outline: 2px solid #1d6b4f !important; background: #fbe9a8 !important }`);
  page.adoptedStyleSheets = [looks];

  page.onclick = (event) => {
    event.preventDefault();
    const selected = page.getSelection().toString().trim();
    const target = withCents(event.target);
    const text = selected || target.innerText?.trim();
    if (!text || (!selected && target.matches("html, body"))) return;
    const { value } = form.elements;
    const isAdded = event.ctrlKey || event.metaKey;
    if (!isAdded) page.querySelectorAll("[data-pointed]").forEach((one) => one.removeAttribute("data-pointed"));
    if (!selected) target.setAttribute("data-pointed", "");
    value.value = isAdded && value.value ? `${value.value}\n${text}` : text;
  };
}

const queue = document.getElementById("queue");
if (queue) workQueue(queue);

const lesson = document.getElementById("lesson");
if (lesson) {
  const frame = document.querySelector("iframe.saved");
  frame.addEventListener("load", () => pointInto(frame, lesson));
  pointInto(frame, lesson);
}
