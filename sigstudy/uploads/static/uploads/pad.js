// Records pointer events on a canvas, and puts them into a file input as a signature_pad JSON file.
"use strict";

for (const pad of document.querySelectorAll(".pad")) {
  const FEWEST_POINTS = 5;
  const SMALLEST_PX = 5;
  const canvas = pad.querySelector("canvas");
  const status = pad.querySelector("[role=status]");
  const input = document.getElementById(pad.dataset.input);
  const context = canvas.getContext("2d");
  const prompt = status.textContent;
  let strokes = [];
  let pointer = null; // the id of the one that is down
  let tool = ""; // "pen", "touch" or "mouse"

  const degrees = (radians) => (radians * 180) / Math.PI;

  // Older browsers give only the tilt along x and y.
  function angles(event) {
    if (event.altitudeAngle !== undefined) {
      return { azimuth: degrees(event.azimuthAngle), altitude: degrees(event.altitudeAngle) };
    }
    const [x, y] = [event.tiltX, event.tiltY].map((tilt) => Math.tan((tilt * Math.PI) / 180));
    return { azimuth: degrees(Math.atan2(y, x)), altitude: degrees(Math.atan2(1, Math.hypot(x, y))) };
  }

  function drawSegment(from, to) {
    context.lineWidth = 1 + 2 * (to.pressure ?? 0.5);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x + 0.01, to.y);
    context.stroke();
  }

  function redraw() {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { lineCap: "round", strokeStyle: "#16325c" });
    for (const { points } of strokes) points.forEach((point, i) => drawSegment(points[i - 1] ?? point, point));
  }

  function record(event) {
    const { left, top } = canvas.getBoundingClientRect();
    const { points } = strokes.at(-1);
    // A pen reports faster than the screen refreshes; the points in between come coalesced.
    const coalesced = event.getCoalescedEvents?.() ?? [];
    for (const each of coalesced.length ? coalesced : [event]) {
      const point = { time: each.timeStamp, x: each.clientX - left, y: each.clientY - top };
      if (tool === "pen") Object.assign(point, { pressure: each.pressure }, angles(each));
      drawSegment(points.at(-1) ?? point, point);
      points.push(point);
    }
  }

  function isSignature(points) {
    const far = (point) => Math.hypot(point.x - points[0].x, point.y - points[0].y) >= SMALLEST_PX;
    return points.length >= FEWEST_POINTS && points.some(far);
  }

  function publish() {
    const points = strokes.flatMap((stroke) => stroke.points);
    const transfer = new DataTransfer();
    if (isSignature(points)) {
      const content = JSON.stringify({ device: `Signing pad (${tool})`, strokes });
      transfer.items.add(new File([content], "signature.json", { type: "application/json" }));
      const seconds = (points.at(-1).time - points[0].time) / 1000;
      status.textContent = `Recorded ${points.length} points in ${seconds.toFixed(1)} s (${tool}).`;
    } else {
      status.textContent = points.length ? "A dot is not a signature. Keep writing." : prompt;
    }
    input.files = transfer.files;
  }

  canvas.addEventListener("pointerdown", (event) => {
    const isPalm = tool === "pen" && event.pointerType === "touch";
    const penTakesOver = event.pointerType === "pen" && tool !== "pen";
    if (event.button !== 0 || isPalm || (pointer !== null && !penTakesOver)) return;
    if (event.pointerType !== tool) {
      strokes = []; // one signature comes from one tool
      redraw();
    }
    [pointer, tool] = [event.pointerId, event.pointerType];
    canvas.setPointerCapture(pointer);
    strokes.push({ points: [] });
    record(event);
  });
  canvas.addEventListener("pointermove", (event) => event.pointerId === pointer && record(event));
  canvas.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId !== pointer) return;
    pointer = null;
    publish();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  function clear() {
    [strokes, pointer, tool] = [[], null, ""];
    status.textContent = prompt;
    redraw();
  }
  pad.querySelector("button").addEventListener("click", () => {
    clear();
    publish();
  });
  input.addEventListener("change", clear); // a file was chosen instead
  new ResizeObserver(redraw).observe(canvas);
}
