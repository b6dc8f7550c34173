// Draws each <figure class="chart"> from the JSON inside it. Plotly is fetched only by pages that have one.
(() => {
  "use strict";

  const INK = "#1c2733";
  const AXIS = {
    automargin: true, gridcolor: "#e9edf2", linecolor: "#8a94a0", showline: true, ticks: "outside",
    tickcolor: "#8a94a0", zerolinecolor: "#8a94a0", title: { standoff: 8, font: { size: 12 } },
  };
  const TEMPLATE = {
    layout: {
      font: { family: "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", size: 12, color: INK },
      colorway: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK],
      margin: { l: 50, r: 12, t: 24, b: 40 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", bgcolor: "rgba(0,0,0,0)" },
      hovermode: "closest",
      xaxis: AXIS,
      yaxis: AXIS,
    },
  };
  // No toolbar, and so no button that sends a chart to Plotly's cloud. Dragging zooms; a double click resets.
  const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
  const SYNTHETIC_MARK = {
    text: "Synthetic data", xref: "paper", yref: "paper", x: 1, y: 1, xanchor: "right", yanchor: "top",
    showarrow: false, font: { size: 10, color: "#744b00" },
  };

  let plotlyLoaded;

  function loadPlotly(src) {
    plotlyLoaded ??= window.Plotly ? Promise.resolve() : new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });
    return plotlyLoaded;
  }

  function linkOf(event) {
    const target = event.points[0].customdata;
    return typeof target === "string" && /^\/\w/.test(target) ? target : null;
  }

  function save(url, name) {
    Object.assign(document.createElement("a"), { href: url, download: name }).click();
  }

  async function download(chart, plot, format) {
    for (const keep of document.querySelectorAll("button.keep-run")) keep.click(); // it may go into a paper
    if (format === "csv") {
      const url = URL.createObjectURL(new Blob([chart.csv], { type: "text/csv" }));
      return save(url, `${chart.name}.csv`);
    }
    const text = chart.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const layout = {
      ...plot.layout,
      title: { text, x: 0.02, y: 1, yanchor: "top", pad: { t: 14 }, font: { size: 14 } },
      margin: { ...plot.layout.margin, t: (plot.layout.margin?.t ?? 24) + 56 },
    };
    const size = { width: Math.max(plot.clientWidth, 640), height: chart.height + 100 };
    const options = { format, ...size, scale: format === "png" ? 3 : 1 };
    save(await Plotly.toImage({ data: plot.data, layout }, options), `${chart.name}.${format}`);
  }

  async function draw(figure) {
    const chart = JSON.parse(figure.querySelector("script").textContent);
    const plot = figure.querySelector(".plot");
    const layout = { template: TEMPLATE, ...chart.layout };
    if ("synthetic" in figure.dataset) layout.annotations = [...(layout.annotations ?? []), SYNTHETIC_MARK];
    await Plotly.newPlot(plot, chart.data, layout, CONFIG);
    plot.on("plotly_click", (event) => linkOf(event) && location.assign(linkOf(event)));
    plot.on("plotly_hover", (event) => plot.classList.toggle("over-link", Boolean(linkOf(event))));
    plot.on("plotly_unhover", () => plot.classList.remove("over-link"));
    for (const button of figure.querySelectorAll("[data-download]")) {
      button.addEventListener("click", () => download(chart, plot, button.dataset.download));
    }
    figure.dataset.state = "drawn";
    figure.dispatchEvent(new CustomEvent("chart:drawn", { bubbles: true }));
  }

  async function drawNewCharts() {
    const figures = document.querySelectorAll("figure.chart:not([data-state])");
    for (const figure of figures) figure.dataset.state = "drawing";
    for (const figure of figures) {
      await loadPlotly(figure.dataset.plotly);
      await draw(figure);
      await new Promise((next) => setTimeout(next)); // lets the browser show this chart before the next
    }
  }

  drawNewCharts();
  document.addEventListener("htmx:afterSettle", drawNewCharts);
})();
