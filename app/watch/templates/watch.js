// Shows times in the reader's own zone, and says so loudly if the page has stopped being renewed.
const page = document.getElementById("watch");
const [time, replay, every] = ["time", "replay", "every"].map((name) => Number(page.dataset[name]));
const local = new Intl.DateTimeFormat(undefined, {
  year: replay ? "numeric" : undefined, month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});
for (const node of page.querySelectorAll(".when")) {
  node.textContent = node.textContent.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/g, (text, day, clock) => {
    const moment = new Date(`${day}T${clock}Z`);
    return Math.abs(moment / 1000 - time) < 180 * 86400 ? local.format(moment) : text;
  });
}

function showAge() {
  const minutes = Math.round((Date.now() / 1000 - time) / 60);
  const warning = document.getElementById("old");
  warning.hidden = Boolean(replay) || minutes <= (every ? (2 * every) / 60 + 5 : 60);
  const age = minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
  warning.textContent = `This page is ${age} old. The rivers may have risen since: check that the watch is running.`;
}
showAge();
setInterval(showAge, 30_000);
if (every) setTimeout(() => location.reload(), 1000 * Math.max(every / 2, 60));
