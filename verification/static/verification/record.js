// Saves or prints the record that came inside the page. Its charts become images, so it holds no script.
(() => {
  "use strict";

  const { name, html } = JSON.parse(document.getElementById("record").textContent);
  const CHART = { format: "svg", width: 440, height: 215 };

  async function imageOf(figure) {
    if (figure.dataset.state !== "drawn") {
      await new Promise((drawn) => figure.addEventListener("chart:drawn", drawn));
    }
    // The axes and bands as they came, whatever a zoom or the replay has done to them since.
    const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
    const { template, annotations } = figure.querySelector(".plot").layout;
    return Plotly.toImage({ data, layout: { ...layout, template, annotations } }, CHART);
  }

  async function recordUrl() {
    const record = new DOMParser().parseFromString(html, "text/html");
    const figures = document.querySelectorAll(".real-time figure.chart");
    for (const [place, image] of record.querySelectorAll(".real-time img").entries()) {
      image.src = await imageOf(figures[place]);
    }
    for (const link of record.querySelectorAll("a")) link.replaceWith(...link.childNodes); // they lead nowhere from a file
    return URL.createObjectURL(new Blob(["<!doctype html>\n", record.documentElement.outerHTML], { type: "text/html" }));
  }

  document.getElementById("save-record").addEventListener("click", async () => {
    Object.assign(document.createElement("a"), { href: await recordUrl(), download: name }).click();
  });
  document.getElementById("print-record").addEventListener("click", async () => {
    const tab = window.open(await recordUrl());
    tab?.addEventListener("load", () => tab.print());
  });
})();
