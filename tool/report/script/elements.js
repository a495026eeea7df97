/* Makes and finds elements. Markup comes from the templates, and users' text enters it only as text nodes. */

/** In pixels, of the small type that the charts use. */
export const LETTER_WIDTH = 7.5;
export const LINE_HEIGHT = 14;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {ParentNode} root @param {string} name */
export const slot = (root, name) => /** @type {HTMLElement} */ (root.querySelector(`[data-slot="${name}"]`));
/** @param {number} count */
export const numeral = (count) => count.toLocaleString("en");
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
/** Fills each named slot, and hides the part of that name if there is nothing to put in.
 * @param {HTMLElement} root @param {Record<string, Content>} contents */
export function fill(root, contents) {
  for (const [name, content] of Object.entries(contents)) {
    const items = [content ?? []].flat().filter((item) => item !== "");
    slot(root, name)?.append(...items.map((item) => (typeof item === "number" ? numeral(item) : item)));
    root.querySelector(`[data-part="${name}"]`)?.toggleAttribute("hidden", !items.length);
  }
  return root;
}

/** A filled copy of a template.
 * @param {string} id @param {Record<string, Content>} contents */
export function make(id, contents) {
  const template = /** @type {HTMLTemplateElement} */ (byId(id));
  return fill(/** @type {HTMLElement} */ (template.content.children[0].cloneNode(true)), contents);
}

/** @param {string} tag @param {string} text @param {?string} [address] */
export function element(tag, text, address) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (address) made.setAttribute("href", address);
  return made;
}

/** Text in which `this` is code.
 * @param {?string} [text] */
export const prose = (text) =>
  text ? text.split(/`([^`]+)`/).map((part, i) => element(i % 2 ? "code" : "span", part)) : [];

/** Lets a narrow screen break a path or name between its parts.
 * @param {string} text */
export const breakable = (text) =>
  text.split(/(?<=[/._])(?=\D)/).flatMap((part) => [new Text(part), element("wbr", "")]);

/** @param {HTMLElement} target @param {string} group */
export const paint = (target, group) => target.style.setProperty("--colour", `var(--${group}, var(--held))`);

/** @param {HTMLElement} link @param {boolean} current */
export function markCurrent(link, current) {
  if (current) link.setAttribute("aria-current", "true");
  return link;
}

/** What the keyboard can reach in a part of the page.
 * @param {HTMLElement} part */
export const stopsIn = (part) => /** @type {HTMLElement[]} */ ([...part.querySelectorAll("a, summary")]);

/** The Tab key stops at one of a picture's links, and the arrow keys move among them.
 * @param {HTMLElement} picture */
export function makeOneStop(picture) {
  const links = [...picture.querySelectorAll("a")];
  for (const link of links.slice(1)) link.tabIndex = -1;
  picture.onkeydown = (event) => {
    const index = links.indexOf(/** @type {HTMLAnchorElement} */ (event.target));
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    links[index + step]?.focus();
  };
}

/** A command with a button that copies it.
 * @param {string} text */
export function command(text) {
  const made = make("command", { text });
  slot(made, "copy").addEventListener("click", async () => {
    getSelection()?.selectAllChildren(slot(made, "text"));
    await navigator.clipboard?.writeText(text);
    slot(made, "copy").textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  return made;
}
