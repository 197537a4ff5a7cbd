// Building the page. Strings become text nodes here, so nothing from a file is ever read as markup.

import { ApiError } from "./api.js";

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** h("button.quiet", { onclick }, "Text"). The properties are optional; those with a hyphen are attributes. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (tag === "button") element.type = "button";
  const { style, ...properties } = children[0]?.constructor === Object ? children.shift() : {};
  Object.assign(element.style, style);
  element.append(...present(children));
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/** A menu of [value, text] pairs. */
export function select(label, options, value, onPick) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("select", { ariaLabel: label, value, onchange: (event) => onPick?.(event.target.value) }, items);
}

export const quietButton = (text, onclick, more) => h("button.quiet", { onclick, ...more }, text);

export const section = (title, ...children) => h("section.stack", h("h2", title), children);

export function form(action, submit, ...children) {
  const onsubmit = (event) => event.preventDefault() ?? submit();
  return h("form.stack", { onsubmit }, children, h("p", h("button.primary", { type: "submit" }, action)));
}

export const failure = (...children) => h("p.note.error", { role: "alert" }, children);

/** A bar whose `show(done)` moves it. At 0 and at 1 nobody knows how long is left, and it says only that work goes on. */
export function progress(label) {
  const bar = h("progress.grow", { ariaLabel: label });
  bar.show = (done) => (done > 0 && done < 1 ? bar.setAttribute("value", done) : bar.removeAttribute("value"));
  return bar;
}

/** Columns of numbers are set to the right. */
export function table(label, header, rows) {
  const isNumber = (cell) => /^([-−+<>]?[\d.,]+%?|–)$/.test(cell?.textContent ?? cell);
  const numeric = header.map((_, i) => rows.filter((row) => isNumber(row[i])).length > rows.length / 2);
  const cell = (tag, text, i) => h(numeric[i] ? `${tag}.number` : tag, text?.length > 40 ? { title: text } : {}, text);
  const line = (tag) => (texts) => h("tr", ...texts.map((text, i) => cell(tag, text, i)));
  const content = h("table", h("thead", line("th")(header)), h("tbody", rows.map(line("td"))));
  return h("div.scroll", { tabIndex: 0, role: "group", ariaLabel: label }, content);
}

export function openDialog(title, ...children) {
  const close = h("button", { onclick: () => $("dialog").close() }, "Close");
  fill($("dialog"), h("div.stack", h("div.row", h("h2.grow", { id: "dialog-title" }, title), close), children));
  if ($("dialog").open) close.focus();
  else $("dialog").showModal();
}

/** Say what went wrong, over the page or in the open dialog. With no error, take the message away. */
export function report(error, retry) {
  $("alert").hidden = !error;
  if (!error) return;
  const button = (text, action) => {
    const onclick = () => {
      report(null);
      action?.();
    };
    return h("button", { onclick }, text);
  };
  fill($("alert"), h("span.grow", error.message), retry && button("Try again", retry), button("Dismiss"));
  $("dialog").querySelector(":scope > * > .error")?.remove();
  if ($("dialog").open) $("dialog").firstChild.appendChild(failure(error.message)).scrollIntoView({ block: "nearest" });
  $("alert").hidden = $("dialog").open;
}

export function saveFile(file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function copyable(label, text) {
  const block = h("pre.grow.scroll", { tabIndex: 0, role: "group", ariaLabel: label }, text);
  const copy = async (event) => {
    getSelection().selectAllChildren(block); // over plain HTTP there is no clipboard, and this is all that we can do
    await navigator.clipboard?.writeText(text);
    event.target.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  return h("div.row", block, h("button", { onclick: copy }, "Copy"));
}

// Any request that nobody catches for ends here. A refusal is then dealt with; anything else also reaches the console.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) event.preventDefault();
  report(event.reason);
});
