// Just enough of a browser for a page's small functions: forms, elements by id, `location` and a little jQuery.
// Nothing is fetched or shown. What a script asks for is recorded, and whatever is not modelled answers with `hole`.
(function (global, page) {
  const hole = new Proxy(function () {}, {
    get: (_, key) =>
      key === Symbol.toPrimitive ? () => "" : key === Symbol.iterator ? function* () {} : key === "length" ? 0 : hole,
    set: () => true, apply: (_, __, given) => notice(given), construct: (_, given) => notice(given),
  });
  // Pager plug-ins are not run, but they all take their figures and a function that turns the page.
  let plugin = null;
  const option = (options, names) => Object.keys(options).find((key) => names.test(key));
  const TURN = /^(jump|callback|backFn|getLink|onPage(Click|Change)e?d?|onSelectPage|pageChange)$/i;
  const PAGES = /^(pageCount|totalPages?|pages|pageTotal)$/i, COUNT = /^(count|total(Counts?|Data|Records?)?)$/i;
  const notice = (given) => {
    for (const options of given)
      if (options && typeof options === "object" && option(options, TURN) && (option(options, PAGES) || option(options, COUNT)))
        plugin ??= options;
    return hole;
  };
  const lenient = (object, find = () => undefined) =>
    Object.setPrototypeOf(object, new Proxy({}, { get: (plain, key) => plain[key] ?? find(key) ?? hole }));
  const attempt = (action) => { try { return action(); } catch (error) { return undefined; } };
  const escaped = (text) => String(text).replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/"/g, "&quot;");
  const markup = (content) => (content instanceof Node ? content.outerHTML : content?.jquery === true ? markup(content[0]) : String(content));

  let effects = [], missing = new Set(), written = "", typed = new Map();
  const { parse, stringify } = JSON;
  const filled = new Map(), ready = [], handlers = [], byId = new Map();
  const go = (url, kind = "open") => { if (String(url)) effects.push({ kind, url: String(url) }); };
  const later = (action) => { if (action !== hole) ready.push(typeof action === "function" ? action : () => (0, eval)(action)); };

  class Node {
    constructor(tag, attributes = {}, selector = null) {
      const own = { tag, attributes, selector, parts: [], isReplaced: false, shown: "", form: null, initial: attributes.value ?? "" };
      for (const [name, value] of Object.entries({ ...own, id: "", name: "", href: "", ...attributes }))
        if (!/^(src|style|value)$/.test(name)) Object.defineProperty(this, name, { value, writable: true });
    }
    get value() { return typed.has(this) ? typed.get(this) : this.initial; }
    set value(text) { typed.set(this, text); }
    get innerHTML() { return this.parts.length || this.isReplaced ? this.parts.map(markup).join("") : this.shown; }
    set innerHTML(html) { this.parts = []; this.isReplaced = true; this.appendChild(String(html)); }
    get innerText() { return this.innerHTML; }
    set innerText(text) { this.innerHTML = escaped(text); }
    get textContent() { return this.innerHTML; }
    set textContent(text) { this.innerText = text; }
    get outerHTML() {
      const all = { ...this.attributes, ...(this.href && { href: this.href }) };
      const attributes = Object.entries(all).map(([name, value]) => ` ${name}="${escaped(value)}"`).join("");
      return this.tag ? `<${this.tag}${attributes}>${this.innerHTML}</${this.tag}>` : this.innerHTML;
    }
    get dataset() { return new Proxy({}, { get: (_, key) => this.attributes["data-" + String(key).toLowerCase()] }); }
    get contentWindow() { return global; }
    set className(name) { this.attributes.class = name; }
    set src(url) { if (/frame/.test(this.tag)) go(url); }
    appendChild(child) { this.parts.push(child); if (this.selector) filled.set(this.selector, this); return child; }
    insertRow() { return this.appendChild(new Node("tr")); }
    insertCell() { return this.appendChild(new Node("td")); }
    getAttribute(name) { return this.attributes[name] ?? null; }
    setAttribute(name, value) { this.attributes[name] = this[name] = String(value); }
    addEventListener(event, action) { if (this.selector) handlers.push({ selector: this.selector, event, action }); }
    set onclick(action) { this.addEventListener("click", action); }
    click() { if (this.attributes.type === "submit") this.form?.submit(this); }
    submit(button) {
      const added = this.parts.filter((part) => part instanceof Node && part.name);
      const changed = [...typed.keys()].filter((control) => control.form === this);
      const fields = [...changed, ...added, ...(button instanceof Node ? [button] : [])].filter((control) => control.name);
      effects.push({
        kind: "submit", form: forms.indexOf(this), url: String(this.action), method: String(this.method),
        fields: fields.map((control) => [String(control.name), String(control.value)]),
      });
    }
  }
  lenient(Node.prototype);

  const register = (node) => { for (const key of [node.id, node.name]) if (key && !byId.has(key)) byId.set(key, node); return node; };
  const controls = [], named = new Map();
  const forms = page.forms.map((attributes) => {
    const form = register(new Node("form", attributes));
    return Object.assign(form, { controls: [], elements: form, onsubmit: null });
  });
  for (const [tag, attributes, owner, options] of page.controls) {
    const control = register(new Node(tag, attributes));
    control.options = options.map(([value, text]) => ({ value, text }));
    Object.defineProperty(control, "selectedIndex", { get: () => options.findIndex(([value]) => value == control.value) });
    controls.push(control);
    const key = control.name || control.id;
    if (key) named.set(key, named.get(key) ?? []).get(key).push(control);
    if ((control.form = forms[owner] ?? null)) {
      control.form.controls.push(control);
      for (const key of [control.name, control.id])
        if (key && key !== "submit" && (/^(id|name|value)$/.test(key) || !Object.hasOwn(control.form, key)))
          Object.defineProperty(control.form, key, { value: control });
    }
  }
  for (const form of forms) for (const key of [form.attributes.id, form.attributes.name]) if (key) attempt(() => (forms[key] = form));
  const element = (id) => {
    if (!byId.has(id) && Object.hasOwn(page.ids, id))
      byId.set(id, Object.assign(new Node(page.ids[id][0], { id }, `[id="${id}"]`), { shown: page.ids[id][1] }));
    return byId.get(id) ?? null;
  };
  const select = (selector) => {
    const [, id, name] = /^\w*#([\w$-]+)(?: option:selected)?$|\[name=["']?([^\]"']+)["']?\]$/.exec(selector) ?? [];
    if (id || name) return element(id ?? name) ?? new Node("");
    return selector === "form" && forms[0] ? forms[0] : filled.get(selector) ?? new Node("", {}, selector);
  };

  const location = lenient({
    ...page.location, assign: go, replace: go, toString: () => page.location.href,
    get href() { return page.location.href; }, set href(url) { go(url); },
    get search() { return page.location.search; }, set search(query) { go("?" + String(query).replace(/^\?/, "")); },
  });
  const located = (object) => Object.defineProperty(object, "location", { get: () => location, set: (url) => go(url), configurable: true });
  const write = (...texts) => { written += texts.join(""); };
  const listen = (event, action) => { if (/load/i.test(event)) later(action); };
  const document = lenient(located({
    forms, write, writeln: write, URL: page.location.href, cookie: "", referrer: "", addEventListener: listen,
    all: new Proxy(element, { get: (_, id) => (id === "item" ? element : element(id) ?? hole) }),
    getElementById: (id) => element(String(id)), getElementsByName: (name) => [element(name)].filter(Boolean),
    querySelector: select, createElement: (tag) => new Node(tag), createTextNode: escaped,
  }), element);

  const pairs = (data) => (typeof data === "string" ? data : Object.entries(data ?? {})
    .map((pair) => pair.map(encodeURIComponent).join("=")).join("&"));
  const call = (kind, url, method, data) => { effects.push({ kind, url: String(url), method: String(method ?? "get"), data: pairs(data) }); return hole; };
  function $(target) {
    if (typeof target === "function" && target !== hole) return later(() => target($));
    if (target?.jquery === true) return target;
    let node = target instanceof Node ? target : new Node("");
    if (typeof target === "string") {
      const [, tag] = /^<(\w+)\s*\/?>(?:<\/\w+>)?$/.exec(target) ?? [];
      node = tag ? new Node(tag) : /^\s*</.test(target) ? Object.assign(node, { shown: target }) : select(target);
    }
    const property = (name) => (value) => (value === undefined ? node[name] : ((node[name] = value), wrapped));
    const attribute = (name, value) => (value === undefined ? node.getAttribute(name) ?? undefined : (node.setAttribute(name, value), wrapped));
    const on = (event, ...rest) => {
      const selector = typeof rest[0] === "string" ? rest[0] : target;
      if (typeof selector === "string") handlers.push({ selector, event, action: rest.at(-1) });
      return wrapped;
    };
    const wrapped = lenient({
      0: node, length: 1, jquery: true, get: () => node, ready: later, on, bind: on, live: on,
      val: property("value"), html: property("innerHTML"), text: property("innerText"), attr: attribute, prop: attribute,
      data: (name) => node.dataset[name], empty: () => ((node.innerHTML = ""), wrapped),
      append: (child) => (node.appendChild(child), wrapped), appendTo: (parent) => ($(parent).append(wrapped), wrapped),
      click: (action) => (action ? on("click", action) : node.click()), change: (action) => action && on("change", action),
      submit: (action) => action || node.submit(),
      serialize: () => pairs(Object.fromEntries([...node.controls].filter((one) => one.name).map((one) => [one.name, one.value]))),
      load: (url, data) => (typeof url === "string" ? call("load", url, typeof data === "object" ? "post" : "get", data) : later(url)),
    });
    return wrapped;
  }
  lenient(Object.assign($, {
    ajax: (options) => call(options.dataType === "html" ? "load" : "call", options.url, options.type ?? options.method, options.data),
    get: (url, data) => call("call", url, "get", data), getJSON: (url, data) => call("call", url, "get", data),
    post: (url, data) => call("call", url, "post", data), trim: (text) => String(text).trim(), parseJSON: JSON.parse,
    each: (items, action) => Object.entries(items).forEach(([key, item]) => action.call(item, Array.isArray(items) ? +key : key, item)),
  }));

  // A reading must not depend on when it is made, and an address with a time or a random number in it must not change.
  const RealDate = Date, NOW = 1e12;
  Math.random = () => 0.5;
  Object.assign(located(global), {
    Date: Object.assign(function (...parts) { return parts.length ? new RealDate(...parts) : new RealDate(NOW); },
      { now: () => NOW, parse: RealDate.parse, UTC: RealDate.UTC, prototype: RealDate.prototype }),
    window: global, self: global, top: global, parent: global, document, $, jQuery: $, onload: null, event: hole,
    open: (url) => (go(url ?? ""), hole), showModalDialog: (url) => go(url), navigate: (url) => go(url),
    layer: lenient({ open: (options) => options.type == 2 && go([options.content].flat()[0]) }),
    layui: lenient({ use: (_, action) => later(action), $, jquery: $ }),
    setTimeout: later, addEventListener: listen, attachEvent: listen, alert() {}, confirm: () => true, console: hole,
    setInterval() {}, navigator: lenient({ userAgent: "", appName: "", appVersion: "", platform: "" }),
    fetch: (url, options) => call("call", url, options?.method, options?.body),
    axios: lenient({ get: (url, options) => call("call", url, "get", options?.params), post: (url, data) => call("call", url, "post", data) }),
    XMLHttpRequest: function () {
      return lenient({ open(method, url) { this.asked = [url, method]; }, send(data) { call("call", ...this.asked, data); } });
    },
    __doPostBack: (target, argument) => effects.push({
      kind: "submit", form: Math.max(0, forms.findIndex((form) => Object.hasOwn(form, "__VIEWSTATE"))), url: "", method: "",
      fields: [["__EVENTTARGET", String(target)], ["__EVENTARGUMENT", String(argument ?? "")]],
    }),
  });
  lenient(global, (name) => element(name) ?? void missing.add(String(name)));

  const settle = () => { for (const action of ready.splice(0)) attempt(action); };
  const report = (more) => {
    const answer = stringify({ effects, missing: [...missing], written, ...more });
    effects = []; missing = new Set(); written = "";
    return answer;
  };
  const commands = {
    run(code) { attempt(() => (0, eval)(code)); return report(); },
    finish() {
      if (global.onload) later(global.onload);
      settle(); settle();
      const fills = [...filled].map(([selector, node]) => [selector, attempt(() => node.innerHTML) ?? "", node.isReplaced]);
      return report({ fills, handlers: handlers.map(({ selector, event }) => (/click|change/.test(event) ? selector : "")) });
    },
    turn() {
      const figure = (names) => Number(plugin[option(plugin, names)]);
      const next = plugin && (figure(/^(curr|current(_?Page)?|startPage|page(No|Number|Index)?|pno)$/i) || 1) + 1;
      if (plugin && !(next > (figure(PAGES) || Math.ceil(figure(COUNT) / figure(/^(limit|pageSize|showData)$/i))))) {
        const name = option(plugin, TURN), page = Object.assign(new Number(next), { curr: next, getCurrent: () => next });
        const link = attempt(() => plugin[name](page, name !== "jump" && next, next, next));
        if (typeof link === "string") go(link);
      }
      return report();
    },
    // Runs one control's code, then puts the forms back as they were.
    click({ tag, attributes, text, owner, codes, bound, values }) {
      const before = new Map(typed), actions = forms.map((form) => form.action);
      for (const [name, value] of Object.entries(values)) for (const one of named.get(name) ?? []) one.value = value;
      const node = (tag === "select" && controls.find((one) => one.tag === tag && one.name === (attributes.name ?? "") && one.id === (attributes.id ?? "")))
        || Object.assign(new Node(tag, attributes), { shown: text, form: forms[owner] ?? null });
      if (tag === "select" && Object.hasOwn(values, "")) node.value = values[""];
      for (const code of codes) attempt(() => new Function(code).call(node));
      for (const index of bound) attempt(() => handlers[index].action.call(node, lenient({ target: node, currentTarget: node })));
      settle();
      if (!effects.length && attributes.type === "submit") node.click();
      typed = before;
      forms.forEach((form, index) => (form.action = actions[index]));
      return report();
    },
  };
  return (command, argument) => commands[command](parse(argument));
})
