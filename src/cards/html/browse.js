// Search, trait filters, links and the theme. Without this script the page shows every card.

/** With more cards than this, only those on the screen are laid out. */
const MANY_CARDS = 1000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(selector, type) {
  return [...document.querySelectorAll(selector)].flatMap((it) => (it instanceof type ? [it] : []));
}

/**
 * Text as a search sees it, without capitals, accents or typographic signs.
 * @param {string} text
 */
function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").replaceAll("−", "-").toLowerCase();
}

const [form] = all("#card-controls", HTMLFormElement);
const [search] = all("#card-search", HTMLInputElement);
const [count] = all("#card-count", HTMLOutputElement);
const [noMatch] = all("#no-match", HTMLElement);
const [theme] = all("#switch-theme", HTMLButtonElement);
const filters = all("input[name=trait]", HTMLInputElement);
const cards = all("main .card", HTMLElement).map((element) => ({
  element,
  text: plain(`${element.id} ${element.textContent}`),
  traits: (element.dataset.traits ?? "").split(" "),
}));

/** Shows the cards that have every word and every ticked trait. */
function filter() {
  const words = plain(search.value).split(/\s+/);
  const ticked = filters.filter((it) => it.checked).map((it) => it.value);
  let shown = 0;
  for (const { element, text, traits } of cards) {
    const matches = words.every((it) => text.includes(it)) && ticked.every((it) => traits.includes(it));
    element.toggleAttribute("hidden", !matches);
    shown += Number(matches);
  }
  for (const section of all("main section", HTMLElement)) {
    section.hidden = !section.querySelector(".card:not([hidden])");
  }
  const total = `${cards.length} ${cards.length === 1 ? "card" : "cards"}`;
  count.textContent = shown === cards.length ? total : `${shown} of ${total}`;
  noMatch.hidden = shown > 0 || cards.length === 0;
}

function clear() {
  search.value = "";
  filters.forEach((it) => (it.checked = false));
  filter();
}

/**
 * A link to a card that is filtered out lifts the filters first.
 * @param {string} hash
 */
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target?.closest("[hidden]")) {
    clear();
    target.scrollIntoView();
  }
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
  theme.ariaPressed = String(dark);
}

form.addEventListener("input", filter);
form.addEventListener("reset", clear);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const shown = cards.map((it) => it.element).filter((it) => !it.hidden);
  const named = shown.find((it) => plain(it.querySelector("h3")?.textContent ?? "").startsWith(plain(search.value)));
  (named ?? shown[0])?.focus();
});
document.addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a[href^='#']");
  if (link instanceof HTMLAnchorElement) reveal(link.hash);
});
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "Escape") {
    clear();
  }
});

const system = matchMedia("(prefers-color-scheme: dark)");
system.addEventListener("change", () => setTheme(system.matches));
theme.addEventListener("click", () => setTheme(theme.ariaPressed !== "true"));
setTheme(system.matches);

document.body.classList.toggle("many", cards.length > MANY_CARDS);
all("#card-controls, .printed", HTMLElement).forEach((it) => (it.hidden = false));
if (matchMedia("(max-width: 40rem)").matches) {
  all("#trait-filters", HTMLDetailsElement).forEach((it) => (it.open = false));
}
filter();
