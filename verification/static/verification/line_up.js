// Writes all signatures of the line-up again on one clock, with a cursor on the charts in real time.
(() => {
  "use strict";

  const drawings = [...document.querySelectorAll(".specimen svg")].map((svg) => {
    const [, written, tip] = svg.children;
    const whole = written.getAttribute("d");
    const times = svg.dataset.times.split(" ").map((ms) => ms / 1000);
    return { written, tip, whole, times, points: [...whole.matchAll(/\d+ \d+(h0)?/g)] };
  });

  function write({ written, tip, whole, times, points }, time) {
    const point = points[Math.max(times.findLastIndex((t) => t <= time), 0)];
    const [text, lifted] = point;
    written.setAttribute("d", whole.slice(0, point.index + text.length));
    tip.setAttribute("d", lifted ? "" : `M${text}h0`);
  }

  function show(time, finished) {
    for (const drawing of drawings) write(drawing, finished ? Infinity : time);
    const cursor = { name: "cursor", type: "line", x0: time, x1: time, yref: "paper", y0: 0, y1: 1, line: { width: 1 } };
    for (const plot of document.querySelectorAll(".real-time [data-state=drawn] .plot")) {
      const bands = plot.layout.shapes.filter((shape) => shape.name !== cursor.name);
      Plotly.relayout(plot, { shapes: finished ? bands : [...bands, cursor] });
    }
  }

  offerReplay(document.querySelector(".replay"), 0, Math.max(...drawings.map(({ times }) => times.at(-1))), show);
})();
