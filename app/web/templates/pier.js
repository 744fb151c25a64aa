const byId = (id) => document.getElementById(id);
const NO_SERVER = "scourcast does not answer. Start it again with: scourcast serve";

function say(element, text) {
  element.textContent = text ?? "";
  element.hidden = !text;
}

function showTab() {
  const chosen = location.hash === "#many-piers" ? location.hash : "#one-pier";
  for (const tab of document.querySelectorAll("[data-tab]")) tab.hidden = tab.dataset.tab !== chosen;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === chosen ? "page" : null;
}
addEventListener("hashchange", showTab);
showTab();

const pierForm = byId("pier-form");
const quantities = [...pierForm.querySelectorAll("[data-units]")];
const unitOf = (input, system) => JSON.parse(input.dataset.units)[system];
const isBare = (input) => input.value.trim() !== "" && Number.isFinite(Number(input.value));
let system = "us";

// The pier stays the same pier when the units change.
function changeUnits(next) {
  for (const input of quantities) {
    const [from, to] = [unitOf(input, system), unitOf(input, next)];
    if (from.factor === to.factor) continue;
    if (isBare(input)) input.value = Number(((input.value * from.factor) / to.factor).toPrecision(7));
    input.labels[0].querySelector("[data-unit]").textContent = to.label;
  }
  system = next;
}

function typedPier() {
  const pier = Object.fromEntries(new FormData(pierForm));
  for (const input of quantities.filter(isBare)) pier[input.name] += unitOf(input, system).suffix;
  return JSON.stringify(pier);
}

function showPier({ html = "", spoken = "", beyond = {}, error, input }) {
  byId("pier-result").innerHTML = html; // escaped by the server's template
  byId("pier-spoken").textContent = spoken;
  say(byId("pier-error"), error);
  for (const field of pierForm.querySelectorAll("[aria-describedby]")) {
    field.ariaInvalid = field.name === input;
    field.classList.toggle("beyond", field.name in beyond);
    say(byId(`${field.name}-remark`), beyond[field.name]);
  }
}

// One request at a time, and only the answer to what is now typed is shown.
let asking = false;
async function updatePier() {
  if (asking) return;
  asking = true;
  byId("pier-result").ariaBusy = true;
  let body, view;
  while (body !== typedPier()) {
    body = typedPier();
    view = await fetch("/view/pier", { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((answer) => answer.json())
      .catch(() => ({ error: NO_SERVER }));
  }
  showPier(view);
  byId("pier-result").ariaBusy = asking = false;
}

pierForm.addEventListener("input", ({ target }) => {
  if (target.name === "units") changeUnits(target.value);
  updatePier();
});
pierForm.addEventListener("submit", (event) => event.preventDefault());
updatePier();
