// Writes the recorded and the rebuilt path again on the signature's own clock, with a cursor on the speed chart.
(() => {
  "use strict";

  const panel = document.querySelector(".fit-inspector");
  const [pathPlot, , speedPlot] = panel.querySelectorAll(".stretch .plot");
  const [button, slider, clock, pace] = panel.querySelector(".replay").children;
  let times, paths, frame = null;

  function prepare() {
    times = pathPlot.data[0].meta; // null between pen strokes
    paths = pathPlot.data.map(({ x, y }) => ({ x, y }));
    Object.assign(slider, { min: times[0], max: times.at(-1), value: times.at(-1), disabled: false });
    clock.textContent = `${times.at(-1).toFixed(2)} s`;
    button.disabled = false;
  }

  function show(time) {
    const finished = time >= times.at(-1);
    const count = times.findLastIndex((t) => t !== null && t <= time) + 1;
    const soFar = (axis) => paths.map((path) => path[axis].slice(0, count));
    const cursor = { type: "line", x0: time, x1: time, yref: "paper", y0: 0, y1: 1, line: { width: 1 } };
    slider.value = time;
    clock.textContent = `${time.toFixed(2)} s`;
    // Without fixed ranges the axes would follow the growing path.
    Plotly.update(pathPlot, { x: soFar("x"), y: soFar("y") }, { "xaxis.autorange": false, "yaxis.autorange": false });
    Plotly.relayout(speedPlot, { shapes: finished ? [] : [cursor] });
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    button.textContent = "Replay";
  }

  function play() {
    let time = slider.valueAsNumber >= times.at(-1) - 1e-6 ? times[0] : slider.valueAsNumber;
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      time = Math.min(time + ((now - last) / 1000) * pace.value, times.at(-1));
      last = now;
      show(time);
      if (time < times.at(-1)) frame = requestAnimationFrame(advance);
      else pause();
    };
    button.textContent = "Pause";
    advance();
  }

  button.addEventListener("click", () => (frame === null ? play() : pause()));
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  const lastChart = speedPlot.closest("figure");
  if (lastChart.dataset.state === "drawn") prepare();
  else lastChart.addEventListener("chart:drawn", prepare);
})();
