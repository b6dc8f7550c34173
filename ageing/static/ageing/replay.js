// Writes the recorded and the rebuilt path again on the signature's own clock, with a cursor on the speed chart.
(() => {
  "use strict";

  const panel = document.querySelector(".fit-inspector");
  const [pathPlot, , speedPlot] = panel.querySelectorAll(".stretch .plot");
  let times, paths;

  function prepare() {
    times = pathPlot.data[0].meta; // null between pen strokes
    paths = pathPlot.data.map(({ x, y }) => ({ x, y }));
    offerReplay(panel.querySelector(".replay"), times[0], times.at(-1), show);
  }

  function show(time, finished) {
    const count = times.findLastIndex((t) => t !== null && t <= time) + 1;
    const soFar = (axis) => paths.map((path) => path[axis].slice(0, count));
    const cursor = { type: "line", x0: time, x1: time, yref: "paper", y0: 0, y1: 1, line: { width: 1 } };
    // Without fixed ranges the axes would follow the growing path.
    Plotly.update(pathPlot, { x: soFar("x"), y: soFar("y") }, { "xaxis.autorange": false, "yaxis.autorange": false });
    Plotly.relayout(speedPlot, { shapes: finished ? [] : [cursor] });
  }

  const lastChart = speedPlot.closest("figure");
  if (lastChart.dataset.state === "drawn") prepare();
  else lastChart.addEventListener("chart:drawn", prepare);
})();
