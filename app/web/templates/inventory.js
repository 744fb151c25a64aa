
const uploadForm = byId("upload-form");
const picker = uploadForm.elements.inventory;
const STATES = {
  sending: "Sending the file",
  waiting: "Waiting for an earlier file",
  reading: "Reading the table",
  assessing: "Assessing",
  writing: "Writing the report and the tables",
};
let latest = 0; // a newer upload takes over the page
let inventory;

function showRun(run) {
  const bar = byId("upload-progress").querySelector("progress");
  const counted = run.state === "assessing" && run.records > 0;
  byId("upload-progress").hidden = !(run.state in STATES);
  const records = counted ? `: ${run.records_done.toLocaleString("en")} of ${run.records.toLocaleString("en")} records` : "";
  byId("upload-state").textContent = (STATES[run.state] ?? "") + records;
  if (counted) Object.assign(bar, { max: run.records, value: run.records_done });
  else bar.removeAttribute("value");
  const needsOption = /--(units|sheet)/.test(run.error);
  const renaming = /--column/.test(run.error) ? "\nOn this page, rename the header in your file instead." : "";
  say(byId("upload-error"), run.error && run.error + (needsOption ? "\nOn this page, that choice is under Options." : renaming));
  if (needsOption) byId("upload-options").open = true;
  byId("upload-result").innerHTML = run.html ?? ""; // escaped by the server's template
  if (run.html) byId("upload-result").focus();
}

async function follow(firstAnswer) {
  const mine = ++latest;
  try {
    let run = await (await firstAnswer).json();
    if (run.id) sessionStorage.run = run.id;
    while (mine === latest && run.id && !run.html && !run.error) {
      showRun(run);
      await new Promise((wake) => setTimeout(wake, 200));
      run = await (await fetch(`/view/inventories/${run.id}`)).json();
    }
    if (!run.id) delete sessionStorage.run;
    if (mine === latest) showRun(run);
  } catch {
    // A browser refuses to send a file that was saved again after it was chosen.
    if (mine === latest) showRun({ error: `The file was not sent. If it has changed, choose it again. If not, ${NO_SERVER}` });
  }
}

function upload(file) {
  if (!file) return showRun({ error: "Choose an inventory first." });
  inventory = file;
  byId("chosen").textContent = file.name;
  const body = new FormData();
  for (const [name, value] of new FormData(uploadForm)) if (value.name ?? value) body.set(name, value);
  body.set("inventory", file);
  picker.value = ""; // so that the same file, mended, can be chosen again
  const bytes = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > picker.dataset.limitMb * 2 ** 20) {
    latest++;
    return showRun({ error: picker.dataset.tooLarge });
  }
  showRun({ state: "sending" });
  follow(fetch("/api/inventories", { method: "POST", body }));
}

picker.addEventListener("change", () => picker.files.length && upload(picker.files[0]));
uploadForm.addEventListener("submit", (event) => {
  event.preventDefault();
  upload(inventory);
});
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    location.hash = "#many-piers";
    upload(event.dataTransfer.files[0]);
  });
}
if (sessionStorage.run) follow(fetch(`/view/inventories/${sessionStorage.run}`));
