// uses: app.js
const pierForm = byId("pier-form");
const pierFields = [...pierForm.elements].filter((field) => field.name && field.name !== "units");
const moreInputs = pierForm.querySelector("details");
const quantities = pierFields.filter((field) => field.dataset.units);
const defaults = new Map(pierFields.map((field) => [field, field.value]));
const SLOW = 300; // ms before the last answer is faded
const HUNG = 5000; // ms before it is taken away
const unitOf = (input, system) => JSON.parse(input.dataset.units)[system];
const isNumber = (text) => /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text);
let system = "us";

// A figure stays as it was typed, with its own system of units. The other system only shows it, rounded.
const typedIn = new Map();
function showUnits() {
  pierForm.elements.units.value = system;
  for (const input of quantities) {
    const unit = unitOf(input, system);
    if (unit?.label) input.labels[0].querySelector("[data-unit]").textContent = unit.label;
    const { text, system: own } = typedIn.get(input);
    const ratio = unit ? unitOf(input, own).factor / unit.factor : 1;
    input.value = ratio !== 1 && isNumber(text) ? Number((text * ratio).toPrecision(5)) : text;
  }
}

// For the server every figure has its unit. In the address, only one from the other system needs it.
function pierState(everyUnit) {
  const values = pierFields.map((field) => {
    if (!typedIn.has(field)) return [field.name, field.value];
    const { text, system: own } = typedIn.get(field);
    const { suffix } = unitOf(field, own);
    return [field.name, isNumber(text) && (everyUnit || suffix !== unitOf(field, system).suffix) ? text.trim() + suffix : text];
  });
  return [["units", system], ...values.filter(([, value]) => value.trim())];
}

function showPier({ html = "", brief = "", beyond = {}, error, inputs = [] }) {
  byId("pier-result").innerHTML = html; // escaped by the server's template
  say(byId("pier-brief"), brief);
  say(byId("pier-error"), error);
  for (const field of pierForm.querySelectorAll("[aria-describedby]")) {
    const wrong = inputs.includes(field.name);
    field.ariaInvalid = wrong;
    field.classList.toggle("beyond", field.name in beyond);
    say(byId(`${field.name}-remark`), wrong ? error.replace(/^[^:]*: /, "") : beyond[field.name]);
    if (wrong && moreInputs.contains(field)) moreInputs.open = true;
  }
}

function markStale(stale, slow = false) {
  byId("pier-result").ariaBusy = stale;
  byId("pier-result").classList.toggle("faded", slow);
  byId("pier-waiting").hidden = !(slow && byId("pier-result").firstChild);
  if (slow) say(byId("pier-brief"), "");
}

// One request at a time, and only the answer to what is now typed is shown. Without an answer, it goes on asking.
let asking = false;
async function askAboutPier() {
  if (asking) return;
  asking = true;
  markStale(true);
  const slow = setTimeout(markStale, SLOW, true, true);
  const typed = () => JSON.stringify(Object.fromEntries(pierState(true)));
  let body, view;
  do {
    body = typed();
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body, signal: AbortSignal.timeout(HUNG) };
    view = await fetch("/view/pier", request).then((answer) => answer.json()).catch(() => null);
  } while (view && body !== typed());
  clearTimeout(slow);
  showPier(view ?? { error: NO_SERVER });
  markStale((asking = false));
  if (!view) setTimeout(() => byId("pier-error").textContent === NO_SERVER && askAboutPier(), 2000);
}

function pierChanged() {
  askAboutPier();
  const changed = pierFields.filter((field) => field.value !== defaults.get(field));
  const more = changed.filter((field) => moreInputs.contains(field)).length;
  byId("more-given").textContent = more ? ` (${more} given)` : "";
  byId("pier-example").hidden = changed.length > 0;
  remember("one-pier", new URLSearchParams(pierState(false)));
}

tabs["one-pier"] = (state) => {
  const named = pierFields.some((field) => state.has(field.name)) || state.has("units");
  system = state.get("units") === "si" ? "si" : "us";
  for (const field of pierFields) {
    const text = state.get(field.name) ?? (named && !field.options ? "" : defaults.get(field));
    setValue(field, text);
    if (!quantities.includes(field)) continue;
    const figureIn = (own) => text.endsWith(unitOf(field, own).suffix) && text.slice(0, text.length - unitOf(field, own).suffix.length);
    const own = [system, "us", "si"].find((own) => isNumber(figureIn(own)));
    typedIn.set(field, own ? { text: figureIn(own), system: own } : { text, system });
  }
  const known = ([name, value]) => (name === "units" ? value === system : pierFields.some((field) => field.name === name));
  const unknown = [...state].filter((pair) => !known(pair)).map((pair) => pair.join("="));
  say(byId("pier-unknown"), unknown.length ? `This part of the address was not understood, and is not used: ${unknown.join(", ")}` : "");
  showUnits();
  pierChanged();
  if (byId("more-given").textContent) moreInputs.open = true;
};

pierForm.addEventListener("input", ({ target }) => {
  if (typedIn.has(target)) typedIn.set(target, { text: target.value, system });
  if (target.name === "units") showUnits((system = target.value));
  pierChanged();
});
pierForm.addEventListener("submit", (event) => event.preventDefault());
