// Replays a trial: shows the screen of the moment, draws gaze over it, and moves a cursor along the charts.
"use strict";

const SPEEDS = [1, 0.5, 0.25, 2], STEP_S = 0.02, BREAK = -1, EDGE_PX = 24;
const player = {stage: null, trial: "", time: 0, speed: 1, frame: 0};
const byId = (id) => document.getElementById(id);

/** Call this after each change of page. The same trial keeps its time, and goes on playing. */
function loadReplay() {
  const section = byId("replay"), isSame = section?.dataset.trial === player.trial;
  const keepsPlaying = isSame && player.frame;
  pause();
  player.stage = section && JSON.parse(section.dataset.stage);
  player.trial = section?.dataset.trial ?? "";
  if (!section) return;
  Object.assign(byId("slider"), {min: player.stage.start, max: player.stage.end});
  byId("speed").textContent = `${player.speed}×`;
  seek(isSame ? player.time : player.stage.opens);
  if (keepsPlaying) play();
}

function seek(time) {
  const {start, end, onsets} = player.stage;
  player.time = Math.min(Math.max(time, start), end);
  const scene = Math.max(onsets.findLastIndex((onset) => onset <= player.time), 0);
  document.querySelectorAll(".scene").forEach((picture, index) => picture.toggleAttribute("hidden", index !== scene));
  document.querySelectorAll("[data-scene]").forEach((button, index) => { button.ariaCurrent = index === scene ? "step" : null; });
  byId("slider").value = player.time;
  byId("clock").value = byId("slider").ariaValueText = `${player.time.toFixed(2)} s`;
  drawGaze(onsets[scene]);
  for (const {plot, chart} of drawnCharts.values()) {
    const cursor = plot.querySelector(".cursor") ?? plot.appendChild(Object.assign(document.createElement("div"), {className: "cursor"}));
    cursor.style.height = `${chart.chartArea.bottom}px`;
    cursor.style.translate = `${chart.scales.x.getPixelForValue(player.time)}px`;
  }
}

function drawGaze(since) {
  const {seconds, x, y, styles, colours, offset, size: [width, height]} = player.stage;
  // Gaze that is off the screen is drawn at its edge.
  const inside = (value, size) => Math.min(Math.max(value, EDGE_PX), size - EDGE_PX);
  const point = (index, dx = 0, dy = 0) => `${inside(x[index] - dx, width)} ${inside(y[index] - dy, height)}`;
  const last = seconds.findLastIndex((time) => time <= player.time), paths = colours.map(() => "");
  for (let index = last - 1; index >= 0 && seconds[index] >= since; index--) {
    if (styles[index] !== BREAK) paths[styles[index]] += `M${point(index)}L${point(index + 1)}`;
  }
  const line = (path, colour, thickness) => `<path d="${path}" stroke="${colour}" stroke-width="${thickness}"/>`;
  byId("path").innerHTML = line(paths.join(""), "#fff", 12) + paths.map((path, style) => line(path, colours[style], 7)).join("");

  const isSeen = last >= 0 && ((styles[last] ?? BREAK) !== BREAK || player.time - seconds[last] < STEP_S);
  for (const [id, shift] of [["gaze", []], ["raw", offset]]) {
    byId(id).toggleAttribute("hidden", !isSeen);
    if (isSeen) byId(id).setAttribute("transform", `translate(${point(last, ...shift)})`);
  }
  const side = y[last] > height ? "below" : y[last] < 0 ? "above" : x[last] < 0 ? "left of" : x[last] > width ? "right of" : "";
  byId("remark").textContent = !isSeen ? "No eye seen" : side && `Gaze is ${side} the screen`;
}

function play() {
  let before = performance.now();
  const advance = () => {
    const now = performance.now();
    seek(player.time + (player.speed * (now - before)) / 1000);
    before = now;
    if (player.time < player.stage.end) player.frame = requestAnimationFrame(advance);
    else pause();
  };
  byId("play").textContent = "Pause";
  player.frame = requestAnimationFrame(advance);
}

function pause() {
  cancelAnimationFrame(player.frame);
  player.frame = 0;
  if (byId("play")) byId("play").textContent = "Play";
}

function pauseAt(time) {
  pause();
  seek(time);
}

const replayActions = {
  play() {
    if (player.frame) return pause();
    if ([player.stage.opens, player.stage.end].includes(player.time)) seek(player.stage.start);
    play();
  },
  speed(button) {
    player.speed = SPEEDS[(SPEEDS.indexOf(player.speed) + 1) % SPEEDS.length];
    button.textContent = `${player.speed}×`;
  },
  scene(button) {
    pauseAt((player.stage.onsets[Number(button.dataset.scene) + 1] ?? Infinity) - 0.001);
  },
};

document.addEventListener("input", (event) => event.target.id === "slider" && pauseAt(event.target.valueAsNumber));
addEventListener("resize", () => setTimeout(() => player.stage && seek(player.time), 100)); // After the charts have.
for (const type of ["pointerdown", "pointermove"]) {
  document.addEventListener(type, (event) => {
    if (event.buttons === 1 && event.target.matches("#timelines canvas")) {
      pauseAt(Chart.getChart(event.target).scales.x.getValueForPixel(event.offsetX));
    }
  });
}
