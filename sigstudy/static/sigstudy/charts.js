// Draws each <figure class="chart"> from the JSON inside it. Plotly is fetched only by pages that have one.
// An element with data-figure="file-name" and data-figure-title offers its charts as one file.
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
  // A whole figure is as wide as a journal's page. Its other lengths are pixels, which scale to that width.
  const PRINT = { widthMm: 180, dpi: 300, gap: 12, mostInTwoColumns: 6, panelWidths: { 2: 420, 3: 360 } };
  // PNG's pHYs chunk for 300 dpi, with its checksum. A canvas writes none, and the image would have no size.
  const PNG_DPI = Uint8Array.of(0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118);
  const PNG_HEADER_BYTES = 33;
  const PRINT_FONT = "Helvetica, Arial, sans-serif"; // drawing programs do not know system-ui
  const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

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

  function keepRuns() {
    for (const keep of document.querySelectorAll("button.keep-run")) keep.click(); // it may go into a paper
  }

  function chartOf(figure) {
    const chart = JSON.parse(figure.querySelector("script").textContent);
    const layout = { template: TEMPLATE, ...chart.layout };
    if ("synthetic" in figure.dataset) layout.annotations = [...(layout.annotations ?? []), SYNTHETIC_MARK];
    return { ...chart, layout };
  }

  async function download(chart, plot, format) {
    keepRuns();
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

  function svgElement(name, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.append(...children);
    return element;
  }

  function wrapped(text, font, width) {
    const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
    const fits = (line) => ruler.measureText(line).width <= width;
    const lines = [];
    for (const word of text.replace(NOT_XML, "").match(/\S+/g) ?? []) {
      if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines.push(`${lines.pop()} ${word}`);
      else {
        lines.push("");
        for (const letter of word) lines.push(fits(lines.at(-1) + letter) ? lines.pop() + letter : letter);
      }
    }
    return lines;
  }

  // Adds the text to `svg` below `top`, and returns where it ends.
  function addText(svg, text, x, top, width, size, weight) {
    const lines = wrapped(text, `${weight} ${size}px ${PRINT_FONT}`, width);
    const look = { "font-family": PRINT_FONT, "font-size": size, "font-weight": weight, fill: INK };
    const step = Math.round(1.3 * size);
    svg.append(...lines.map((line, row) => svgElement("text", { x, y: top + size + row * step, ...look }, line)));
    return top + lines.length * step;
  }

  // Drawn afresh from the JSON, so that neither the window nor a zoom nor the page's progress matters.
  async function addPlot(svg, chart, x, top, width) {
    const layout = { ...chart.layout, font: { ...chart.layout.font, family: PRINT_FONT } };
    const options = { format: "svg", width, height: chart.height, imageDataOnly: true };
    const source = await Plotly.toImage({ data: chart.data, layout }, options);
    const plot = new DOMParser().parseFromString(source.replace(NOT_XML, ""), "image/svg+xml").documentElement;
    svg.append(svgElement("g", { transform: `translate(${x} ${top})` }, plot));
    return top + chart.height;
  }

  function letterOf(index) {
    return (index < 26 ? "" : letterOf(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
  }

  async function wholeFigure(charts, title) {
    const { gap, widthMm } = PRINT;
    const columns = charts.length > PRINT.mostInTwoColumns ? 3 : 2;
    const panelWidth = PRINT.panelWidths[columns];
    const width = columns * (panelWidth + gap) + gap;
    const paper = svgElement("rect", { width: "100%", height: "100%", fill: "#fff" });
    const svg = svgElement("svg", {}, svgElement("title", {}, title.replace(NOT_XML, "")), paper);
    const left = (column) => gap + column * (panelWidth + gap);
    let height = addText(svg, title, gap, gap, width - 2 * gap, 16, "bold") + gap;
    for (let first = 0; first < charts.length; first += columns) {
      const row = charts.slice(first, first + columns);
      const titles = row.map((chart, column) => `(${letterOf(first + column)}) ${chart.title}`);
      const top = Math.max(...titles.map((text, column) => addText(svg, text, left(column), height, panelWidth, 13, "bold")));
      for (const [column, chart] of row.entries()) {
        const below = await addPlot(svg, chart, left(column), top, panelWidth);
        height = Math.max(height, addText(svg, chart.caption, left(column), below, panelWidth, 11, "normal") + gap);
      }
    }
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("width", `${widthMm}mm`);
    svg.setAttribute("height", `${((widthMm * height) / width).toFixed(2)}mm`);
    return { source: new XMLSerializer().serializeToString(svg), aspect: height / width };
  }

  async function asPng({ source, aspect }) {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
    await image.decode();
    const width = Math.round((PRINT.widthMm / 25.4) * PRINT.dpi);
    const canvas = Object.assign(document.createElement("canvas"), { width, height: Math.round(width * aspect) });
    const context = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const png = await new Promise((done) => canvas.toBlob(done));
    return new Blob([png.slice(0, PNG_HEADER_BYTES), PNG_DPI, png.slice(PNG_HEADER_BYTES)], { type: png.type });
  }

  async function downloadWhole(holder, format) {
    keepRuns();
    const figures = [...holder.querySelectorAll("figure.chart")];
    await loadPlotly(figures[0].dataset.plotly);
    const whole = await wholeFigure(figures.map(chartOf), holder.dataset.figureTitle ?? "");
    const file = format === "png" ? await asPng(whole) : new Blob([whole.source], { type: "image/svg+xml" });
    save(URL.createObjectURL(file), `${holder.dataset.figure}.${format}`);
  }

  function offerWhole(holder) {
    holder.querySelector(":scope > .whole-figure")?.remove();
    if (holder.querySelectorAll("figure.chart").length < 2) return;
    const bar = Object.assign(document.createElement("div"), { className: "downloads whole-figure" });
    const label = Object.assign(document.createElement("span"), { textContent: "Whole figure:", role: "status" });
    bar.append(label);
    for (const format of ["SVG", "PNG"]) {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: format });
      button.setAttribute("aria-label", `Download the whole figure as ${format}`);
      button.addEventListener("click", async () => {
        if (bar.ariaBusy === "true") return;
        [bar.ariaBusy, label.textContent] = ["true", "Drawing the whole figure…"];
        try {
          await downloadWhole(holder, format.toLowerCase());
          label.textContent = "Whole figure:";
        } catch (error) {
          label.textContent = "The whole figure could not be drawn. Reload the page and try again:";
          throw error;
        } finally {
          bar.ariaBusy = "false";
        }
      });
      bar.append(button);
    }
    holder.prepend(bar);
  }

  async function draw(figure) {
    const chart = chartOf(figure);
    const plot = figure.querySelector(".plot");
    await Plotly.newPlot(plot, chart.data, chart.layout, CONFIG);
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
    for (const holder of document.querySelectorAll("[data-figure]")) {
      if (holder.querySelector("figure.chart:not([data-state])")) offerWhole(holder);
    }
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
