// Runs the controls of results/replay.html. `show` draws the moment `time`, in seconds from `start` to `end`.
window.offerReplay = (controls, start, end, show) => {
  "use strict";

  const [button, slider, clock, pace] = controls.children;
  let frame = null;

  function goTo(time) {
    slider.value = time;
    clock.textContent = `${time.toFixed(2)} s`;
    show(time, time >= end - 1e-6);
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    button.textContent = "Replay";
  }

  function play() {
    let time = slider.valueAsNumber >= end - 1e-6 ? start : slider.valueAsNumber;
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      time = Math.min(time + ((now - last) / 1000) * pace.value, end);
      last = now;
      goTo(time);
      if (time < end) frame = requestAnimationFrame(advance);
      else pause();
    };
    button.textContent = "Pause";
    advance();
  }

  button.addEventListener("click", () => (frame === null ? play() : pause()));
  slider.addEventListener("input", () => {
    pause();
    goTo(slider.valueAsNumber);
  });
  Object.assign(slider, { min: start, max: end, value: end, disabled: false });
  clock.textContent = `${end.toFixed(2)} s`;
  button.disabled = false;
};
