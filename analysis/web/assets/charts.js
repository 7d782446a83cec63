// Draws the charts that charts.py describes. Nothing is animated, so an open page costs no CPU until it changes.
"use strict";

const drawnCharts = new Map(); // By title, so that a chart whose data are unchanged is not drawn again.
const SOFT_INK = "#56636f", RULE = "#e6eaee", GUIDE = "#8793a0";

Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.font.size = 11;
Chart.defaults.color = SOFT_INK;

/** Draw every chart of the page, and forget those that have left it. */
function drawCharts() {
  const gone = new Map(drawnCharts);
  for (const figure of document.querySelectorAll("[data-chart]")) {
    const text = figure.dataset.chart, spec = JSON.parse(text);
    let drawn = drawnCharts.get(spec.title);
    gone.delete(spec.title);
    if (drawn) {
      figure.querySelector(".plot").replaceWith(drawn.plot);
      if (drawn.text !== text) {
        Object.assign(drawn.chart, chartSettings(spec), {spec}).update();
        drawn.text = text;
      }
    } else {
      const plot = figure.querySelector(".plot"), canvas = plot.appendChild(document.createElement("canvas"));
      canvas.setAttribute("role", "img");
      canvas.setAttribute("aria-label", spec.title);
      const remember = {id: "spec", beforeInit: (chart) => { chart.spec = spec; }};
      const chart = new Chart(canvas, {type: "scatter", plugins: [remember, annotations], ...chartSettings(spec)});
      drawnCharts.set(spec.title, {plot, chart, text});
    }
  }
  for (const [title, {chart}] of gone) {
    chart.destroy();
    drawnCharts.delete(title);
  }
}

/** Put another page's title and main element in the place of this one's. */
function showPage(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  document.title = page.title;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  drawCharts();
}

function chartSettings(spec) {
  const axis = (name) => {
    const [low, high] = spec[`${name}_span`];
    const span = spec.fixed.includes(name) ? {min: low, max: high} : {suggestedMin: low, suggestedMax: high};
    return {...span, border: {display: false}, ticks: {maxTicksLimit: name === "x" ? 12 : 6, includeBounds: false, maxRotation: 0}};
  };
  // Charts with dividers stand above each other. They name their guides in the margin, and share one x axis.
  const isStacked = spec.dividers.length > 0;
  return {
    data: {datasets: spec.lines.map(dataset)},
    options: {
      animation: false,
      parsing: false,
      locale: "en",
      maintainAspectRatio: false,
      // Small charts are drawn sharp enough for paper. Stacked ones are large, and must be quick to draw again.
      devicePixelRatio: Math.max(isStacked ? 1 : 2, devicePixelRatio),
      layout: {padding: {top: spec.dividers.some((one) => one.label) ? 16 : 4, right: isStacked ? 116 : 8, bottom: isStacked ? 4 : 0}, autoPadding: false},
      interaction: {mode: "nearest", intersect: true},
      plugins: {legend: {display: false}},
      scales: {
        x: {...axis("x"), display: !isStacked || Boolean(spec.x_label), grid: {drawOnChartArea: false}, title: {display: Boolean(spec.x_label), text: spec.x_label, padding: 0}},
        // One width for every y axis lines up the charts that stand above each other.
        y: {...axis("y"), grid: {color: RULE}, reverse: spec.y_grows_down, afterFit: (scale) => { scale.width = 48; }},
      },
    },
  };
}

function dataset(line, index) {
  const colour = line.faint ? `${line.colour}30` : line.colour;
  const radius = {dots: 2.5, line_and_dots: 2.25, crosses: 5}[line.style] ?? 0;
  return {
    label: line.label,
    data: line.points.map(([x, y]) => ({x, y: y ?? NaN})),
    order: -index, // Later lines lie on top.
    showLine: !["dots", "crosses"].includes(line.style),
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: line.width,
    borderJoinStyle: "round",
    borderCapStyle: "round",
    borderDash: line.style === "dashed" ? [4, 4] : [],
    pointStyle: line.style === "crosses" ? "crossRot" : "circle",
    pointRadius: radius,
    pointHitRadius: radius && 5,
  };
}

const annotations = {
  id: "annotations",
  beforeDatasetsDraw({ctx, spec, chartArea: {left, right, top, bottom}, scales: {x, y}}) {
    const across = (value) => Math.min(Math.max(x.getPixelForValue(value), left), right);
    const stroke = (x0, y0, x1, y1) => ctx.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
    ctx.save();
    for (const band of spec.bands) {
      ctx.fillStyle = `${band.colour}38`;
      ctx.fillRect(across(band.start), top, Math.max(across(band.end) - across(band.start), 1), bottom - top);
    }
    Object.assign(ctx, {strokeStyle: GUIDE, fillStyle: SOFT_INK, font: `11px ${Chart.defaults.font.family}`});
    spec.dividers.forEach((divider, index) => {
      const from = across(divider.x), to = across(spec.dividers[index + 1]?.x ?? x.max);
      stroke(from, divider.label ? top - 14 : top, from, bottom);
      if (ctx.measureText(divider.label).width + 4 < to - from) ctx.fillText(divider.label, from + 3, top - 4);
    });
    ctx.setLineDash([4, 3]);
    ctx.textAlign = spec.dividers.length ? "left" : "right";
    for (const guide of spec.guides.filter((guide) => y.min <= guide.y && guide.y <= y.max)) {
      const down = y.getPixelForValue(guide.y);
      stroke(left, down, right, down);
      if (spec.dividers.length) ctx.fillText(guide.label, right + 6, down + 4);
      else ctx.fillText(guide.label, right - 2, down < top + 12 ? down + 12 : down - 3);
    }
    ctx.restore();
  },
};
