// uses: map.css
// Zooms and moves each map that engine.plots.maps drew. Positions are on Mercator's plane, in degrees, and a view is
// [east, north, scale]. Which places and names show at which scale comes with the map.
for (const frame of document.querySelectorAll("[data-map]")) {
  const map = JSON.parse(frame.dataset.map);
  const chart = frame.ownerSVGElement;
  const [width, height] = map.size;
  const part = (name) => frame.querySelector(`[data-part="${name}"]`);
  const places = map.places.map(([east, north, from, mark, rank, label, link]) => ({ east, north, from, mark, rank, label, link }));
  const RADIANS = Math.PI / 180;
  const HALO = { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" };
  const NEAR = 12; // points of the page: a finger is not exact
  const LISTED = 8;
  let [east, north, scale] = map.home;
  let shown = [];
  let chosen;

  const latitudeAt = (northing) => Math.atan(Math.sinh(northing * RADIANS)) / RADIANS;
  const wrapped = (angle) => Number((((((angle + 180) % 360) + 360) % 360) - 180).toFixed(6));
  const degrees = (angle, sides) => `${Math.abs(wrapped(angle))}°${wrapped(angle) % 180 ? sides[+(wrapped(angle) < 0)] : ""}`;
  const xOf = (easting) => width / 2 + (easting - east) * scale;
  const yOf = (northing) => height / 2 - (northing - north) * scale;
  const inFrame = (x, y) => x > -NEAR && x < width + NEAR && y > -NEAR && y < height + NEAR;
  const roundStep = (least) => [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least);
  const ticks = (low, high, most) => {
    const step = roundStep((high - low) / most);
    return Array.from({ length: most + 1 }, (_, at) => (Math.ceil(low / step) + at) * step).filter((tick) => tick <= high);
  };
  const make = (space) => (tag, attributes, ...children) => {
    const element = document.createElementNS(space, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const [shape, html] = [chart.namespaceURI, document.body.namespaceURI].map(make);
  const text = (x, y, words, style = {}) => shape("text", { x, y: y + 4, ...style }, words);

  const grid = function* () {
    const [line, words] = [{ stroke: "#6B7280", opacity: 0.15 }, { fill: "#6B7280", "font-size": 10.5, ...HALO }];
    for (const tick of ticks(east - width / 2 / scale, east + width / 2 / scale, 5)) {
      yield shape("path", { d: `M${xOf(tick)} 0v${height}`, ...line });
      yield text(xOf(tick) + 3, 9, degrees(tick, "EW"), words);
    }
    for (const tick of ticks(latitudeAt(north - height / 2 / scale), latitudeAt(north + height / 2 / scale), 4)) {
      const y = yOf(Math.asinh(Math.tan(tick * RADIANS)) / RADIANS);
      yield shape("path", { d: `M0 ${y}h${width}`, ...line });
      if (y > 28 && y < height - 20) yield text(3, y - 7, degrees(tick, "NS"), words);
    }
  };

  const scaleBar = function* () {
    const perPoint = (map.unit[1] * Math.cos(latitudeAt(north) * RADIANS)) / scale;
    const length = roundStep(45 * perPoint);
    yield shape("path", { d: `M10 ${height - 14}v4h${length / perPoint}v-4`, fill: "none", stroke: "#1F2933", "stroke-width": 1.5 });
    yield text(16 + length / perPoint, height - 13, `${length.toLocaleString("en")} ${map.unit[0]}`, HALO);
  };

  // Apart from the rest, since a mark that is drawn again between two clicks loses the double click.
  const ring = shape("path", { fill: "none", stroke: "#1F2933" });
  const drawRing = () => ring.setAttribute("d", chosen ? `M${chosen.x - 10} ${chosen.y}a10 10 0 0 0 20 0a10 10 0 0 0-20 0` : "");

  const draw = () => {
    part("land").setAttribute("transform", `matrix(${scale} 0 0 ${-scale} ${xOf(0)} ${yOf(0)})`);
    part("grid").replaceChildren(...grid());
    part("scale").replaceChildren(...scaleBar(), ring);
    part("regions").replaceChildren(
      ...map.regions
        .filter(([, x, y, low, high]) => low <= scale && scale <= high && inFrame(xOf(x), yOf(y)))
        .map(([name, x, y]) => text(xOf(x), yOf(y), name, { "text-anchor": "middle" })),
    );
    for (const place of places) [place.x, place.y] = [xOf(place.east), yOf(place.north)];
    shown = places.filter(({ x, y, from }) => from <= scale * 1.001 && inFrame(x, y));
    const marks = shown.toReversed().map(({ x, y, mark, label }) => {
      const drawn = part("marks").children[mark].cloneNode();
      drawn.setAttribute("transform", `translate(${x} ${y}) scale(${shown.length > map.crowd ? 0.6 : 1})`);
      drawn.append(shape("title", {}, label));
      return drawn;
    });
    const numbered = [];
    for (const place of shown.slice(0, map.numbered)) {
      if (numbered.every(({ x, y }) => Math.hypot(x - place.x, y - place.y) > 16)) numbered.push(place);
    }
    const ranks = numbered.map(({ x, y, rank }) => text(x + 8, y - 6, rank, { "font-weight": 700, ...HALO }));
    part("places").replaceChildren(...marks, ...ranks);
    drawRing();
  };

  // The ground under (x, y) stays there, and then moves by (right, down).
  const move = (times, [x, y] = [width / 2, height / 2], right = 0, down = 0) => {
    const next = Math.min(Math.max(scale * times, map.scales[0]), map.scales[1]);
    east += (x - width / 2) / scale - (x + right - width / 2) / next;
    north = Math.min(Math.max(north - (y - height / 2) / scale + (y + down - height / 2) / next, -180), 180);
    scale = next;
    draw();
  };

  const list = html("ul", { class: "map-chosen screen", "aria-live": "polite" });
  const choose = ([x, y]) => {
    const away = (place, from = { x, y }) => Math.hypot(place.x - from.x, place.y - from.y);
    chosen = shown.filter((place) => away(place) < NEAR).sort((a, b) => away(a) - away(b))[0];
    const here = chosen ? places.filter((place) => away(place, chosen) < NEAR) : [];
    const items = here.slice(0, LISTED).map(({ label, link }) => html("li", {}, link ? html("a", { href: link }, label) : label));
    if (here.length > LISTED) items.push(html("li", {}, `${(here.length - LISTED).toLocaleString("en")} more are close by: zoom in.`));
    if (chosen) {
      const [latitude, longitude] = [latitudeAt(chosen.north).toFixed(5), wrapped(chosen.east).toFixed(5)];
      const href = `https://www.openstreetmap.org/?mlat=${latitude}&mlon=${longitude}#map=17/${latitude}/${longitude}`;
      const out = html("a", { href, target: "_blank", rel: "noreferrer" }, "See this spot on OpenStreetMap");
      items.push(html("li", { class: "note" }, `${latitude}, ${longitude}. `, out, " (online)"));
    }
    list.replaceChildren(...items);
    drawRing();
  };

  const pointOf = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(frame.getScreenCTM().inverse());
    return [x, y];
  };
  const pointers = new Map();
  let dragged = false;
  frame.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    dragged = pointers.size > 0;
    pointers.set(event.pointerId, pointOf(event));
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [was, now] = [pointers.get(event.pointerId), pointOf(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    dragged ||= apart(was, now) > 3;
    if (!dragged) return;
    pointers.set(event.pointerId, now);
    if (other) move(apart(now, other) / apart(was, other) || 1, other);
    else move(1, was, now[0] - was[0], now[1] - was[1]);
  });
  frame.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && !dragged) choose(pointOf(event));
    chart.focus({ preventScroll: true });
  });
  frame.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  frame.addEventListener("dblclick", (event) => move(2, pointOf(event)));
  // The wheel scrolls the page until the map is in use. A pinch on a touchpad comes as Ctrl and the wheel.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== chart) return;
    event.preventDefault();
    move(2 ** (-Math.max(-1, Math.min(event.deltaY / 100, 1)) / 2), pointOf(event));
  }, { passive: false });
  const KEYS = { "+": [2], "=": [2], "-": [0.5], ArrowLeft: [1, 60], ArrowRight: [1, -60], ArrowUp: [1, 0, 60], ArrowDown: [1, 0, -60] };
  chart.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(KEYS[event.key][0], undefined, ...KEYS[event.key].slice(1));
  });

  const button = (words, name, act) => Object.assign(html("button", { class: "button", "aria-label": name }, words), { onclick: act });
  const viewButton = (words, view) => button(words, words, () => draw(([east, north, scale] = view)));
  const tools = html(
    "div",
    { class: "map-tools screen" },
    button("+", "Zoom in", () => move(2)),
    button("−", "Zoom out", () => move(0.5)),
    viewButton("First view", map.home),
    map.whole ? viewButton("Show all", map.whole) : "",
    html("span", { class: "note" }, "Drag to move. Choose a mark for its links."),
  );
  chart.tabIndex = 0;
  (chart.closest(".scroll") ?? chart).after(tools, list);
  draw();
}
